# Runs a whole call in R.

fall_back <- function(task, request, failure) {
  inform_fallback(failure, request$call)
  request$events <- request$failed <- NULL
  loop <- if (request$survives_errors || is_in_blocks(request)) one_by_one else in_base_loop
  if (is.null(request$seed) && sets_seed(request, task$FUN)) return(loop(task, request, identity))
  with_lent_streams(request, function(run_next) loop(task, request, run_next))
}

in_base_loop <- function(task, request, run_next) {
  element <- 0
  tally <- new.env(parent = emptyenv())
  on.exit(request$events <- unname(as.list(tally)))
  note <- function(kind, condition) {
    message <- conditionMessage(condition)[1L]
    key <- substr(paste(kind, message), 1L, longest_key)
    event <- tally[[key]] %||% list(kind = kind, message = message, element = element, count = 0)
    if (!identical(event$last, element)) tally[[key]] <- replace(event, c("count", "last"), c(event$count + 1, element))
  }
  run_counted <- function(expression) {
    element <<- element + 1
    run_next(expression)
  }
  withCallingHandlers(
    with_written_dots(task, task$loop(intercepted(task$FUN, max(length(task$varying), 1L), run_counted))),
    warning = function(warning) {
      if (is_restart_warning(warning)) tryInvokeRestart("muffleWarning") else note("warning", warning)
    },
    error = function(error) {
      request$failed <- element
      note("error", error)
    }
  )
}

# R's names have at most 10,000 bytes.
longest_key <- 2000L

# For results that base R's loop would not give.
one_by_one <- function(task, request, run_next) {
  outcome <- list(values = vector("list", if (is_in_blocks(request)) 0L else task$n), left = seq_len(task$n))
  assemble(task, compute_and_signal(request, outcome, function(element) run_next(replay(task, element))), request$call)
}

# Stands in for `f` in base R's loop, and repeats the loop's call of it inside `around()`. That call is made from the
# loop's own frame, so `f` sees the caller and the code that it would see without this.
intercepted <- function(f, forced, around) {
  stand_in <- function(...) {
    caller <- parent.frame()
    caller$FUN <- f
    on.exit(caller$FUN <- stand_in)
    call <- as.call(c(quote(forceAndCall), forced, quote(FUN), as.list(sys.call())[-1L]))
    around(eval(call, caller))
  }
  stand_in
}
