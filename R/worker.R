# The one worker behind every entry point.

# `frame` is the entry point's own, and holds the settings that all of them share.
run_task <- function(task, frame, call) {
  force(task)
  state$last_run <- NULL
  settings <- read_settings(frame, call)
  if (task$n == 0) {
    record_run(in_r = 0)
    return(task$loop(function(...) call_in_r(with_dots(task, frame), list(...))))
  }
  task <- with_dots(task, frame)
  request <- new_request(task, settings, call)
  outcome <- if (settings$distribute) run_on_workers(request) else run_on_devices(request)
  pass_on_notes(request)
  outcome <- check_generator(outcome)
  if (!is.null(outcome[["failure"]])) {
    if (settings$fallback && outcome$failure %in% c("refused", "device")) return(fall_back(task, request, outcome))
    raise_failure(outcome, call)
  }
  record_run(outcome, in_r = length(outcome$left))
  if (!is.null(settings$report)) report_run(settings$report)
  if (length(outcome$left) || length(outcome$warnings) || !is.null(outcome$error)) {
    outcome <- finish_in_r(task, request, outcome)
  }
  assemble(task, outcome, call)
}

# What the native code reads (see rust/bindings/src/request.rs), and where its callbacks keep their notes.
new_request <- function(task, settings, call) {
  fields <- list(
    FUN = task$FUN, arguments = c(task$varying, task$fixed), varying = length(task$varying), margins = task$margins,
    range = c(1, task$n), promote = task$promote, method_tables = state$method_tables, call = call
  )
  list2env(c(fields, settings), parent = topenv())
}

run_on_devices <- function(request) {
  found <- find_devices()
  if (!is.null(found[["failure"]])) return(found)
  request$devices <- request$devices %||% state$chosen %||% found$default
  check_devices(request$devices, request$loading, request$call)
  mention_unregistered_driver(request$devices)
  if (request$progress) on.exit(end_progress(request))
  outcome <- .Call(wrap__run_job, request)
  # A callback that has to stop the run can only do so as if interrupted.
  outcome <- request$failure %||% outcome
  outcome$device <- found$names[request$devices]
  outcome
}

fall_back <- function(task, request, failure) {
  inform_fallback(failure, request$call)
  record_run(in_r = task$n)
  if (is.null(request$seed) && sets_seed(request)) return(task$loop(function(...) call_in_r(task, list(...))))
  with_lent_streams(request, function(run_next) task$loop(function(...) run_next(call_in_r(task, list(...)))))
}

call_in_r <- function(task, varying) do.call(task$FUN, c(varying, task$fixed), quote = TRUE)

record_run <- function(outcome = NULL, in_r) {
  seconds <- outcome$seconds %||% numeric(5L)
  names(seconds) <- c("compile", "build", "upload", "kernel", "download")
  state$last_run <- list(
    device = outcome$device %||% NA_character_, schedule = outcome$schedule %||% NA_character_,
    cached = outcome$cached %||% FALSE, elements_in_r = as.double(in_r), seconds = seconds,
    scratch_bytes_per_element = outcome$scratch %||% 0
  )
}

gpuLastRun <- function() state$last_run
