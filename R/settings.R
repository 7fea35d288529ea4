# The arguments that every entry point shares.

read_settings <- function(frame, call) {
  for (name in c(".fallback", ".progress", ".distribute")) {
    flag <- frame[[name]]
    if (!is.logical(flag) || length(flag) != 1L || is.na(flag)) stop_setting(name, "TRUE or FALSE", call)
  }
  seed <- frame$.seed
  if (!is.null(seed) && !is_seed(seed)) {
    stop_setting(".seed", "NULL or one whole number, as for `set.seed()`, or TRUE, or `gpuLastRun()$seed`", call)
  }
  survives_errors <- identical(frame$.on_error, "na")
  if (!survives_errors && !identical(frame$.on_error, "stop")) stop_setting(".on_error", "\"stop\" or \"na\"", call)
  reduce <- frame$.reduce
  if (!is.null(reduce) && !any(vapply(reductions, identical, NA, reduce))) {
    stop_setting(".reduce", "NULL, \"sum\", \"mean\", \"min\" or \"max\"", call)
  }
  devices <- if (!identical(frame$.device, "auto")) frame$.device
  if (!is.null(devices) && !is.numeric(devices)) stop_setting(".device", "\"auto\" or ids from `getDeviceList()`", call)
  name <- if (identical(frame$loading, "auto")) ".loading" else "loading"
  loading <- if (!identical(frame[[name]], "auto")) frame[[name]]
  if (!is.null(loading)) {
    if (!is_loading(loading)) stop_setting(name, "\"auto\" or a weight for each device", call)
    if (frame$.distribute) stop_setting(name, "\"auto\" when `.distribute = TRUE`", call)
  }
  c(
    list(
      seed = seed, fallback = frame$.fallback, progress = frame$.progress, distribute = frame$.distribute,
      survives_errors = survives_errors, reduce = reduce, devices = devices, loading = loading,
      started = if (frame$.progress) elapsed()
    ),
    read_compiler_settings(frame$.macroParms, frame$.options, call)
  )
}

read_compiler_settings <- function(macros, options, call) {
  if (!is.null(macros) && !is.character(macros)) stop_setting(".macroParms", "names of arguments", call)
  settings <- list(single_precision = state$options$default.float == "float")
  if (identical(options, sapply_options)) return(settings)
  if (!is.list(options)) stop_setting(".options", "a list from `gpuSapply.getOption()`", call)
  given <- function(text) any(nzchar(as.character(text)))
  if (given(options$sapplyOption$debugCode) || given(options$kernelOption$flag)) {
    stop_unsupported(
      "`.options` sets `debugCode` or `flag`, which would change the generated kernel.",
      "Leave both empty. `compileGPUCode()` shows the kernel.", call
    )
  }
  wanted <- function(...) isTRUE(options$verbose) || any(as.logical(c(...)), na.rm = TRUE)
  report <- c(
    compiling = wanted(options$kernelMsg$compilation.msg, unlist(options$sapplyMsg)),
    memory = wanted(options$kernelMsg$memory.usage.msg),
    threads = wanted(options$kernelMsg$thread.num.msg)
  )
  c(settings, list(recompile = isTRUE(options$sapplyOption$compileEveryTime), report = report))
}

is_seed <- function(x) {
  isTRUE(x) || is_stream(x) || (is.numeric(x) && is_count(abs(x)) && abs(x) <= .Machine$integer.max)
}

is_loading <- function(x) is.numeric(x) && !hides_numbers(x) && all(is.finite(x) & x >= 0) && any(x > 0)

report_run <- function(wanted) {
  run <- gpuLastRun()
  lines <- c(
    compiling = if (run$cached) {
      "The kernel came from the cache."
    } else {
      sprintf("Compiling took %.3f s and building %.3f s.", run$seconds[["compile"]], run$seconds[["build"]])
    },
    memory = sprintf("Each element in flight had %.0f bytes of scratch memory.", run$scratch_bytes_per_element),
    threads = sprintf("Schedule on %s: %s.", toString(run$device), run$schedule)
  )
  for (line in lines[names(which(wanted))]) message(line)
}
