# The entry points. Each describes its base twin's loop as a task (see worker.R) and hands it to the one worker.

gpuSapply <- function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE, .seed = NULL, .fallback = FALSE,
                      .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                      .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                      .reduce = NULL) {
  FUN <- match.fun(FUN)
  run_task(sapply_task(X, FUN, simplify, USE.NAMES), environment(), sys.call())
}

gpuLapply <- function(X, FUN, ..., .seed = NULL, .fallback = FALSE,
                      .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                      .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                      .reduce = NULL) {
  FUN <- match.fun(FUN)
  run_task(sapply_task(X, FUN, FALSE, FALSE), environment(), sys.call())
}

gpuVapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE, .seed = NULL, .fallback = FALSE,
                      .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                      .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                      .reduce = NULL) {
  FUN <- match.fun(FUN)
  run_task(vapply_task(X, FUN, FUN.VALUE, USE.NAMES), environment(), sys.call())
}

gpuMapply <- function(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE, .seed = NULL, .fallback = FALSE,
                      .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                      .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                      .reduce = NULL) {
  FUN <- match.fun(FUN)
  run_task(mapply_task(FUN, list(...), MoreArgs, SIMPLIFY, USE.NAMES, sys.call()), environment(), sys.call())
}

gpuApply <- function(X, MARGIN, FUN, ..., simplify = TRUE, .seed = NULL, .fallback = FALSE,
                     .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                     .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                     .reduce = NULL) {
  FUN <- match.fun(FUN)
  run_task(apply_task(X, MARGIN, FUN, simplify, sys.call()), environment(), sys.call())
}

gpuReplicate <- function(n, expr, simplify = "array", .seed = NULL, .fallback = FALSE,
                         .progress = interactive(), .distribute = FALSE, .device = "auto", loading = "auto",
                         .macroParms = NULL, .options = gpuSapply.getOption(), .loading = "auto", .on_error = "stop",
                         .reduce = NULL) {
  if (missing(expr)) stop_setting("expr", "the code to evaluate in each replication", sys.call())
  FUN <- eval(call("function", only_dots, substitute(expr)), parent.frame())
  run_task(replicate_task(n, FUN, simplify, sys.call()), environment(), sys.call())
}

# Made once, because a function's text is remembered by the addresses of its formals and body.
only_dots <- formals(function(...) NULL)
