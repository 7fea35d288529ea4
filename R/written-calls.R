# Calls of the entry points that are given as code.

entry_points <- c(
  sapply = "gpuSapply", lapply = "gpuLapply", vapply = "gpuVapply", mapply = "gpuMapply", apply = "gpuApply",
  replicate = "gpuReplicate"
)

# Evaluates the call with a copy of its entry point that has `use(task, frame)` where the original would run the task.
with_task_of <- function(written, caller, usage, call, use) {
  name <- if (is.call(written)) sub("^(base|gpuapply)::", "", deparse1(written[[1L]]))
  if (identical(name, "gpuize")) {
    inspect <- function(expr, ...) gpuized(substitute(expr), caller, list(...), written, use)
    return(eval(as.call(c(inspect, as.list(written)[-1L])), caller))
  }
  name <- entry_points[entry_points %in% name | names(entry_points) %in% name]
  if (!length(name)) stop_argument(usage, call)
  use_task <- function(task, frame, ...) {
    settle_clashes(frame, entry, written, caller)
    use(task, frame)
  }
  entry <- get(name, topenv())
  environment(entry) <- list2env(list(run_task = use_task), parent = topenv())
  eval(as.call(c(entry, as.list(written)[-1L])), caller)
}

gpuReplay <- function(call, k) {
  own_call <- sys.call()
  usage <- "`call` must be a whole call and `k` an element, as in `gpuReplay(gpuSapply(X, f, .seed = 1), 7)`."
  if (missing(call) || missing(k)) stop_argument(usage, own_call)
  written <- substitute(call)
  if (is.symbol(written) || (is.call(written) && identical(written[[1L]], quote(quote)))) written <- call
  with_task_of(written, parent.frame(), usage, own_call, function(task, frame) {
    if (!is_count(k) || k < 1 || k > task$n) stop_setting("k", sprintf("an element from 1 to %.0f", task$n), own_call)
    if (is.null(task$fixed)) task$frame <- frame
    request <- new_request(task, read_settings(frame, own_call), own_call)
    if (isTRUE(request$seed)) request$seed <- NULL
    task$FUN <- for_plain_r(task$FUN, c(task$varying, task$fixed))
    run <- function() with_written_dots(task, task$run_one(task$FUN, k))
    if (is.null(request$seed)) return(without_draws(run, task$FUN, own_call))
    with_own_stream(request, k, FALSE, run())
  })
}

# Draws from another stream would show an element that never was. A function that sets its own seed needs none.
without_draws <- function(run, FUN, call) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  seeds_itself <- "set.seed" %in% all.names(body(FUN))
  check <- function(...) {
    if (seeds_itself || identical(current_seed(), generator$seed)) return()
    stop_argument("The element draws random numbers, so the call needs its `.seed`: see `gpuLastRun()$seed`.", call)
  }
  value <- withCallingHandlers(run(), error = check)
  check()
  value
}
