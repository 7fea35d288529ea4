# What the adapters of gpuize() share. Most have the worker compute the elements, and then call the real function over
# the finished values, so that its own rules for names, types and complaints apply.

# Runs the task. An adapter may have set these in the job:
#
#   reword(cause, k)  raises the error that its loop gives when element k fails with `cause`
#   is_silent         whether what the elements print is dropped
#   advances          whether its loop moves R's generator on by two draws, although it has a seed
run_job <- function(job, task) {
  frame <- list2env(lapply(option_defaults(), eval, topenv()), parent = baseenv())
  list2env(job$options, frame)
  if (is.null(task$fixed)) frame[["..."]] <- job$frame[["..."]]
  if (!is.null(job$inspect)) job$inspect(task, frame)
  job$size <- task$n
  around <- if (isTRUE(job$is_silent)) without_output else identity
  value <- tryCatch(around(run_task(task, frame, job$call)), error = function(error) stop(as_plain_error(job, error)))
  if (isTRUE(job$advances) && task$n > 0) sample.int(1L, 2L, replace = TRUE)
  # A total stands in place of whatever the loop would make of its values.
  if (is.null(frame$.reduce)) value else job$finish(value)
}

without_output <- function(expression) {
  sink(nullfile())
  on.exit(sink())
  expression
}

# An element's error in the words and classes of the plain call, and with the package's classes and `element` too.
as_plain_error <- function(job, error) {
  if (inherits(error, "gpuapply_runtime_error") && identical(error$call, brief(job$call))) {
    element <- error$element
    end <- regexpr(sprintf(" [(]element %.0f[)](\n|$)", element), error$message)
    cause <- error$parent %||% simpleError(substr(error$message, 1L, end - 1L), error$call)
  } else if (!inherits(error, "gpuapply_error") && length(state$last_run$failed) == 1L) {
    # R has run the whole call.
    element <- as.integer(state$last_run$failed)
    cause <- error
  } else {
    return(error)
  }
  plain <- if (is.null(job$reword)) cause else tryCatch(job$reword(cause, element), error = identity)
  plain$element <- element
  `class<-`(plain, c(setdiff(class(plain), error_classes), "gpuapply_runtime_error", error_classes))
}

# A task whose result is the bare list of its values. Without `fixed`, FUN also gets the call's `...`.
list_task <- function(FUN, items, fixed = NULL) {
  task <- sapply_task(items, FUN, FALSE, FALSE)
  task$fixed <- fixed
  # Unlike lapply, this passes on arguments named `X` and `FUN`.
  task$loop <- function(f) {
    function(...) {
      FUN <- f
      X <- plain_values(items)
      values <- vector("list", length(X))
      for (i in seq_along(X)) values[i] <- list(forceAndCall(1L, FUN, X[[i]], ...))
      values
    }
  }
  task
}

# The same for several equally long `columns` of arguments.
columns_task <- function(job, FUN, columns, more = NULL) mapply_task(FUN, columns, more, FALSE, FALSE, job$call)

survives_errors <- function(job) identical(job$options[[".on_error"]], "na")

# The list of a task's `values`, and the elements that `failed`, of which `gpuLastRun()` may have only the first.
values_and_failures <- function(job, task) {
  if (!survives_errors(job) || !is.null(job$options[[".reduce"]])) return(list(values = run_job(job, task)))
  task$template <- structure(list(), class = "gpuapply_gap")
  values <- run_job(job, task)
  list(values = values, failed = which(vapply(values, inherits, NA, "gpuapply_gap")))
}

# If the loop `simplifies`, a failed element gives `NA`s in the shape of the others.
values_of <- function(job, task, simplifies) {
  results <- values_and_failures(job, task)
  with_gaps(list(promote = simplifies), results$values, results$failed)
}

# Stands in for FUN, and gives the values in turn.
giving <- function(values) {
  i <- 0
  function(...) values[[i <<- i + 1]]
}

# Stands in for FUN, and gives `value` until it fails at `element`.
failing_at <- function(element, cause, value = NULL) {
  i <- 0
  function(...) {
    if ((i <<- i + 1) < element) return(value)
    is_inner <- is.call(cause$call) && !identical(cause$call[[1L]], quote(FUN))
    if (!is_inner) cause$call <- sys.call()
    stop(cause)
  }
}

# For a loop that cuts up its data by rules of its own. `loop(f)` calls the real function, once to collect the pieces
# and once to put the values together.
in_two_passes <- function(job, FUN, loop, simplifies) {
  pieces <- list()
  loop(function(piece, ...) {
    pieces[length(pieces) + 1L] <<- list(piece)
    NA
  })
  values <- values_of(job, list_task(FUN, pieces), simplifies)
  loop(giving(values))
}

# Makes the seed that the loop was given the job's. One that says only to draw streams gives way to `.seed`.
use_seed <- function(job, seed, name) {
  if (is.null(seed) || isFALSE(seed) || identical(seed, NA)) return(FALSE)
  is_state <- is.integer(seed) && length(seed) == 7L && isTRUE(seed[1L] %% 100L == 7L)
  if (is_state) seed <- as_seed(parallel::nextRNGSubStream(seed)[-1L])
  if (!is_seed(seed)) stop_unhonoured(job, sprintf("this `%s`", name), "Give TRUE, one whole number or one stream.")
  own <- job$options[[".seed"]]
  if (!is.null(own) && !isTRUE(seed) && !identical(as.double(own), as.double(seed))) {
    stop_argument(sprintf("`%s` and `.seed` differ. Give only one of them.", name), job$call)
  }
  job$options$.seed <- own %||% seed
  !isTRUE(seed)
}

use_progress <- function(job, is_wanted) job$options$.progress <- job$options[[".progress"]] %||% is_wanted

# Workers would attach these, and here the session does their work.
attach_packages <- function(packages) for (package in packages) library(package, character.only = TRUE)

refuse_options <- function(job, names, reason) {
  for (name in names) if (!identical(job$options[[name]] %||% option_defaults()[[name]], option_defaults()[[name]])) {
    stop_argument(sprintf("`%s` does not apply %s.", name, reason), job$call)
  }
}
