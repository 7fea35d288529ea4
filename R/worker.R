# The one worker behind every entry point.

# `frame` is the entry point's own, and holds the settings that all of them share.
run_task <- function(task, frame, call) {
  settle_clashes(frame, sys.function(sys.parent()), call, parent.frame(2L))
  if (is.null(task$fixed)) task$frame <- frame
  # Code that R runs from here on may make calls of its own, so the record is set as this one ends.
  run <- NULL
  on.exit(state$last_run <- run)
  settings <- read_settings(frame, call)
  task$reduce <- settings$reduce
  if (!is.null(task$reduce) && isTRUE(task$binds)) stop_setting(".reduce", "NULL when a data frame is asked for", call)
  if (task$n == 0) {
    run <- list(in_r = 0)
    if (!is.null(task$reduce)) return(reduced(task, list(), call))
    return(if (isTRUE(task$binds)) data.frame() else with_written_dots(task, task$loop(task$FUN)))
  }
  if (isTRUE(settings$seed)) settings$seed <- drawn_seed()
  complete <- with_dots(task, frame, settings$fallback)
  request <- new_request(complete, settings, call)
  started <- elapsed()
  outcome <- refusal_of(complete) %||% if (settings$distribute) run_on_workers(request) else run_on_devices(request)
  pass_on_notes(request)
  outcome <- check_generator(outcome)
  has_failed <- !is.null(outcome[["failure"]])
  if (has_failed && !(settings$fallback && outcome$failure %in% c("refused", "device"))) raise_failure(outcome, call)

  run <- state$last_run <- c(outcome[reported], list(in_r = if (has_failed) task$n else length(outcome$left)))
  elsewhere <- if (has_failed) 0 else if (settings$distribute) sum(outcome$seconds) else elapsed() - started
  on.exit(state$last_run <- c(run, list(seconds_in_r = max(elapsed() - started - elsewhere, 0)), record_of(request)))
  if (has_failed) {
    task <- readied_for_r(task, complete, request, outcome)
    return(fall_back(task, request, outcome))
  }
  if (!is.null(settings$report)) report_run(settings$report)
  if (any(lengths(outcome[c("left", "warnings", "error", "failed", "said")]) > 0L)) {
    if (length(elements_for_r(outcome))) task <- readied_for_r(task, complete, request, outcome)
    outcome <- finish_in_r(task, request, outcome)
  }
  if (!is.null(outcome[["failure"]])) {
    if (!settings$fallback) raise_failure(outcome, call)
    run$in_r <- task$n
    return(fall_back(task, request, outcome))
  }
  assemble(task, outcome, call)
}

# As in rust/compiler/src/ir, which counts elements in 32 bits with some room to spare.
most_elements <- 2^31 - 1 - 2^20

# Why the compiler is not to be asked, if there is a reason.
refusal_of <- function(task) {
  if (task$n <= most_elements) return(task$refusal)
  counts <- formatC(c(task$n, most_elements), format = "f", digits = 0L, big.mark = ",", decimal.mark = ".")
  refusal(sprintf("The call has %s elements, and the limit is %s.", counts[1L], counts[2L]), "Split it into several.")
}

# The task, with a FUN that sees in R what it would on a device. `complete` is the task as it was compiled.
readied_for_r <- function(task, complete, request, outcome) {
  # Without a device nothing has been compiled yet, and so nothing that FUN captures has been evaluated.
  if (identical(outcome[["failure"]], "device")) explain_request(request)
  others <- complete$values %||% complete$fixed
  force_captured(request, c(task$FUN, others))
  task$FUN <- for_plain_r(task$FUN, c(task$varying, others))
  task
}

# What the native code reads (see rust/bindings/src/request.rs), and where its callbacks keep their notes.
new_request <- function(task, settings, call) {
  fields <- list(
    FUN = task$FUN, arguments = c(task$varying, task$fixed), varying = length(task$varying), margins = task$margins,
    range = c(1, task$n), promote = task$promote, binds = isTRUE(task$binds),
    method_tables = state$method_tables, call = call
  )
  list2env(c(fields, settings), parent = topenv())
}

# Whether results come as `blocks` that stand for many elements, beside the `values` of the elements in `valued`.
is_in_blocks <- function(request) isTRUE(request$binds) || !is.null(request$reduce)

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
