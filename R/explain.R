# What the compiler makes of a call, without running it.

gpuExplain <- function(X, FUN, ..., .seed = NULL) {
  FUN <- match.fun(FUN)
  explained <- explain_sapply(X, FUN, environment(), sys.call())
  structure(explained, class = "gpuapply_explanation")
}

compileGPUCode <- function(X, FUN, ..., .macroParms = NULL, .options = gpuSapply.getOption()) {
  FUN <- match.fun(FUN)
  explained <- explain_sapply(X, FUN, environment(), sys.call(), .macroParms, .options)
  invisible(list(gpu_code = explained$source, kernel = explained$kernel, varInfo = explained$inputs))
}

explain_sapply <- function(X, FUN, frame, call, macros = NULL, options = sapply_options) {
  task <- sapply_task(X, FUN, TRUE, TRUE)
  if (task$n == 0) stop_argument("`X` is empty, so there is nothing to compile.", call)
  task <- with_dots(task, frame)
  checked(refusal_of(task), call)
  request <- new_request(task, read_compiler_settings(macros, options, call), call)
  found <- find_devices()
  devices <- if (is.null(found[["failure"]])) getDeviceIndex()
  explained <- checked(checked(explain_request(request, devices), call)$explanation, call)
  list(
    inputs = data.frame(name = explained$names, type = explained$types), result = explained$result,
    schedule = explained$schedule, kernel = explained$kernel, source = structure(explained$source, class = "plainText")
  )
}

explain_request <- function(request, devices = NULL) {
  chosen <- request$devices
  request$devices <- devices
  explained <- .Call(wrap__explain_job, request)
  request$devices <- chosen
  pass_on_notes(request)
  explained
}

print.gpuapply_explanation <- function(x, source = TRUE, ...) {
  writeLines(c("Inputs:", sprintf("  %s  %s", format(x$inputs$name), x$inputs$type)))
  writeLines(c(paste("Result:", x$result), paste("Schedule:", x$schedule)))
  if (source) writeLines(c("Kernel:", x$source))
  invisible(x)
}

print.plainText <- function(x, ...) {
  writeLines(x)
  invisible(x)
}

gpuFunctions <- function() {
  functions <- data.frame(checked(.Call(wrap__list_vocabulary), sys.call()))
  functions <- functions[order(functions$topic, functions$name, method = "radix"), ]
  rownames(functions) <- NULL
  functions
}
