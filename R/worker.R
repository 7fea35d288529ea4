# The one worker behind every entry point.

# `frame` is the entry point's own, and holds the settings that all of them share.
run_task <- function(task, frame, call) {
  force(task)
  state$last_run <- NULL
  settings <- read_settings(frame, call)
  if (task$n == 0) {
    record_run(NULL, 0)
    return(loop_in_r(task, task$FUN, frame))
  }
  complete <- with_dots(task, frame)
  request <- new_request(complete, settings, call)
  outcome <- if (settings$distribute) run_on_workers(request) else run_on_devices(request)
  pass_on_notes(request)
  outcome <- check_generator(outcome)
  if (!is.null(outcome[["failure"]])) {
    if (!settings$fallback || !outcome$failure %in% c("refused", "device")) raise_failure(outcome, call)
    return(fall_back(task, frame, request, outcome))
  }
  record_run(outcome, length(outcome$left))
  if (!is.null(settings$report)) report_run(settings$report)
  if (length(outcome$left) || length(outcome$warnings) || !is.null(outcome$error)) {
    complete$FUN <- for_plain_r(complete$FUN, request$arguments)
    outcome <- finish_in_r(complete, request, outcome)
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
  given <- !is.null(request$devices) || !is.null(request$loading)
  if (is.null(request$devices)) request$devices <- state$chosen %||% found$default
  if (given) check_devices(request$devices, request$loading, request$call)
  if (is.null(state$looked_for_drivers)) mention_unregistered_driver(request$devices)
  if (request$progress) on.exit(end_progress(request))
  request$total <- request$range[2L] - request$range[1L] + 1
  outcome <- run_natively(request)
  if (may_fit_in_parts(request, outcome)) outcome <- run_in_parts(request)
  outcome$device <- found$names[request$devices]
  outcome
}

run_natively <- function(request) {
  outcome <- .Call(wrap__run_job, request)
  # A callback that has to stop the run can only do so as if interrupted.
  request$failure %||% outcome
}

fall_back <- function(task, frame, request, failure) {
  inform_fallback(failure, request$call)
  on.exit(record_run(NULL, task$n))
  FUN <- for_plain_r(task$FUN, request$arguments)
  if (is.null(request$seed) && sets_seed(request)) return(loop_in_r(task, FUN, frame))
  with_lent_streams(request, function(run_next) loop_in_r(task, function(...) run_next(FUN(...)), frame))
}

record_run <- function(outcome, in_r) state$last_run <- c(outcome[reported], list(in_r = in_r))

reported <- c("device", "schedule", "cached", "seconds", "scratch")

gpuLastRun <- function() {
  run <- state$last_run
  if (is.null(run)) return(NULL)
  seconds <- stats::setNames(run$seconds %||% numeric(5L), c("compile", "build", "upload", "kernel", "download"))
  list(
    device = run$device %||% NA_character_, schedule = run$schedule %||% NA_character_, cached = run$cached %||% FALSE,
    elements_in_r = as.double(run$in_r), seconds = seconds, scratch_bytes_per_element = run$scratch %||% 0
  )
}
