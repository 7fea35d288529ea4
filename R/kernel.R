# Hand-written OpenCL kernels.

.kernel <- function(src = "", kernel, parms, .device = "auto", .globalThreadNum = "length(FirstArg)",
                    .options = kernel.getOption()) {
  call <- sys.call()
  source <- kernel_source(src, call)
  if (missing(kernel) || !is_string(kernel)) stop_setting("kernel", "the name of a kernel in `src`", call)
  if (!missing(parms) && is_gpu_matrix(parms)) parms <- list(parms)
  if (missing(parms) || !is.list(parms)) stop_setting("parms", "a list of the kernel's arguments", call)
  settings <- read_kernel_options(.options, call)
  device <- one_device(.device, ".device", call)
  types <- vapply(seq_along(parms), function(i) argument_type(parms[[i]], i, call), "")
  global <- global_size(.globalThreadNum, parms, call)

  limit <- min(settings$group, find_devices()$devices[[device]]$work_group_size)
  repeat {
    local <- greatest_common_divisor(global, limit)
    program <- with_macros(source, types, local, settings)
    build <- function() checked(.Call(wrap__build_kernel, device, program, settings$flags, enc2utf8(kernel)), call)
    built <- build()
    # A driver may know the parameters' types only if it saw the source, so the text is made new to the disk's cache.
    if (is.null(built$types) && built$cached) {
      program <- paste0(program, "// ", basename(tempdir()), "\n")
      built <- build()
    }
    # Only a build shows that a kernel needs too many registers for the device's largest group.
    if (local <= built$group_limit) break
    limit <- built$group_limit
  }
  unalias <- function(name) type_behind(name, program, settings$flags, device, call)
  if (!is.null(built$types)) check_parameter_types(built$types, types, parms, unalias, call)

  arguments <- lapply(seq_along(parms), function(i) kernel_argument(parms[[i]], i, types[i], device, call))
  on.exit(for (pointer in arguments[!vapply(parms, is_gpu_matrix, NA)]) .Call(wrap__free_resident, pointer))
  report_launch(settings$report, built$cached, device, global, local, call)
  outcome <- .Call(wrap__launch_kernel, device, program, settings$flags, enc2utf8(kernel), arguments, c(global, local))
  if (!is.null(outcome$message) && endsWith(outcome$message, "must be a single value")) {
    outcome$message <- paste0(outcome$message, ", but even one number arrives as a buffer. Declare a `global` pointer.")
  }
  checked(outcome, call)
  invisible()
}

getJobStatus <- function(i = getDeviceIndex()[1L]) {
  if (!is.numeric(i) || length(i) != 1L || !i %in% getDeviceIndex()) {
    stop_setting("i", "the id of one of the devices that `setDevice()` has chosen", sys.call())
  }
  checked(.Call(wrap__job_status, as.integer(i)), sys.call())
}

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

read_kernel_options <- function(options, call) {
  if (!is.list(options)) stop_setting(".options", "a list from `kernel.getOption()`", call)
  option <- function(name) options$kernelOption[[name]] %||% kernel_options$kernelOption[[name]]
  group <- option("localThreadNum")
  if (identical(group, "auto")) group <- state$options$default.thread.num
  # A number that is assigned into the column of text, rather than over it, becomes text.
  if (is.character(group)) group <- suppressWarnings(as.double(group))
  if (!is_count(group) || group < 1) stop_setting("localThreadNum", "\"auto\" or a positive whole number", call)
  if (!is_string(option("flag"))) stop_setting("flag", "one string of build flags", call)
  wanted <- function(name) isTRUE(options$verbose) || isTRUE(options$kernelMsg[[name]])
  list(
    group = group, flags = enc2utf8(option("flag")), signature = toString(option("signature")),
    types = isTRUE(option("autoType")), group_macro = isTRUE(option("localThreadNumMacro")),
    report = vapply(c("compilation.msg", "memory.usage.msg", "thread.num.msg"), wanted, NA)
  )
}

is_local_memory <- function(argument) is.list(argument) && !is.data.frame(argument)

argument_type <- function(argument, position, call) {
  if (is_gpu_matrix(argument)) return(argument@type)
  name <- sprintf("parms[[%d]]", position)
  if (is_local_memory(argument)) {
    if (!is_count(argument[["size"]])) stop_setting(paste0(name, "$size"), "a number of bytes of local memory", call)
    check_element_type(argument[["type"]], paste0(name, "$type"), call)
    return(argument[["type"]])
  }
  check_not_hidden(argument, name, call)
  if (!is_numbers(plain_argument(argument))) {
    stop_setting(name, "a gpuMatrix, numbers, or `list(size =, type =)` for local memory", call)
  }
  state$options$default.float
}

plain_argument <- function(argument) if (is.object(argument)) as.matrix(argument) else argument

# A buffer's pointer, or a number of bytes of local memory.
kernel_argument <- function(argument, position, type, device, call) {
  if (is_local_memory(argument)) return(as.double(argument[["size"]]))
  if (!is_gpu_matrix(argument)) {
    values <- plain_argument(argument)
    return(new_buffer(values, length(values), type, device, call))
  }
  pointer <- buffer_of(argument, call, device)
  home <- argument@gpuAddress$device
  if (home != device) {
    stop_argument(sprintf("`parms[[%d]]` is on device %d, but `.device` is %d.", position, home, device), call)
  }
  pointer
}

global_size <- function(size, parms, call) {
  if (identical(size, "length(FirstArg)") && length(parms)) {
    first <- parms[[1L]]
    size <- if (is_local_memory(first)) {
      first[["size"]] %/% element_bytes[[first[["type"]]]]
    } else {
      length(if (is_gpu_matrix(first)) first else plain_argument(first))
    }
  }
  if (!is_count(size) || size < 1 || size > 2^53) stop_setting(".globalThreadNum", "a positive whole number", call)
  as.double(size)
}

greatest_common_divisor <- function(a, b) if (b == 0) a else greatest_common_divisor(b, a %% b)

with_macros <- function(source, types, local, settings) {
  types <- opencl_types(types)
  definitions <- c("auto%d %s", "gAuto%d global %s", "lAuto%d local %s", "auto%d_v4 %s4")
  lines <- c(
    if (settings$types) sprintf(paste("#define", rep(definitions, each = length(types))), seq_along(types), types),
    if (settings$group_macro) sprintf("#define cl_local_thread_num %.0f", local),
    # Programs are cached by their text.
    paste(c("//", charToRaw(settings$signature)), collapse = " "),
    "#line 1"
  )
  paste(c(lines, source, ""), collapse = "\n")
}

report_launch <- function(wanted, cached, device, global, local, call) {
  if (!any(wanted)) return()
  used <- checked(.Call(wrap__bytes_in_use, device), call)
  lines <- c(
    if (cached) "The kernel came from the cache." else "The kernel was built.",
    sprintf("Buffers hold %s on device %d.", format_bytes(used), device),
    sprintf("Launching %.0f work-items in groups of %.0f.", global, local)
  )
  for (line in lines[wanted]) message(line)
}
