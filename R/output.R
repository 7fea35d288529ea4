# Makes the calls of `message()`, `cat()` and their kin that elements noted on a device.

# rust/gpuapply/src/transcript.rs keeps one more.
most_output_calls <- 10000

# Functions that go through the run's output in order.
new_output <- function(outcome, call) {
  elements <- as.double(outcome[["said_by"]])
  done <- 0L
  known <- min(length(elements), most_output_calls + 1)
  give_next <- function() {
    done <<- done + 1L
    if (done > most_output_calls) return(warn_output_cut(elements[done], call))
    withCallingHandlers(
      do.call(outcome$said_with[done], outcome[["said"]][[done]], quote = TRUE, envir = baseenv()),
      error = function(error) stop_runtime(list(element = elements[done], message = conditionMessage(error)), call)
    )
  }
  list(
    give_before = function(element) while (done < known && elements[done + 1L] < element) give_next(),
    skip = function(element) done <<- max(done, min(sum(elements <= element), most_output_calls))
  )
}
