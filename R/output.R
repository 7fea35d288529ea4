# Makes the calls of `message()`, `cat()` and their kin that elements noted on a device.

# rust/gpuapply/src/transcript.rs keeps one more.
most_output_calls <- 10000

# Functions that go through the run's output in order.
new_output <- function(outcome, call) {
  elements <- outcome[["said_by"]]
  done <- 0L
  is_next <- function(test) done < min(length(elements), most_output_calls + 1) && test(elements[done + 1L])
  give_next <- function() {
    done <<- done + 1L
    if (done > most_output_calls) return(warn_output_cut(elements[done], call))
    withCallingHandlers(
      do.call(outcome$said_with[done], outcome[["said"]][[done]], quote = TRUE, envir = baseenv()),
      error = function(error) stop_runtime(list(element = elements[done], message = conditionMessage(error)), call)
    )
  }
  list(
    give_before = function(element) while (is_next(function(own) own < element)) give_next(),
    skip = function(element) while (done < most_output_calls && is_next(function(own) own == element)) done <<- done + 1L
  )
}
