# What the compiler makes of a call, without running it.

gpuExplain <- function(X, FUN, ..., .seed = NULL) {
  if (missing(FUN)) return(explain_call(substitute(X), parent.frame(), sys.call()))
  FUN <- match.fun(FUN)
  explanation_of(sapply_task(X, FUN, TRUE, TRUE), environment(), sys.call())
}

compileGPUCode <- function(X, FUN, ..., .macroParms = NULL, .options = gpuSapply.getOption()) {
  FUN <- match.fun(FUN)
  explained <- explanation_of(sapply_task(X, FUN, TRUE, TRUE), environment(), sys.call())
  invisible(list(gpu_code = explained$source, kernel = explained$kernel, varInfo = explained$inputs))
}

explain_call <- function(written, caller, call) {
  usage <- "Give `X` and `FUN`, or a whole call, as in `gpuExplain(gpuReplicate(10, max(rnorm(5))))`."
  with_task_of(written, caller, usage, call, function(task, frame) explanation_of(task, frame, call))
}

# `frame` has those of an entry point's settings that the call takes.
explanation_of <- function(task, frame, call) {
  if (task$n == 0) stop_argument("`X` is empty, so there is nothing to compile.", call)
  task <- with_dots(task, frame)
  checked(refusal_of(task), call)
  settings <- c(
    read_compiler_settings(frame$.macroParms, frame$.options %||% sapply_options, call),
    list(seed = frame$.seed, survives_errors = identical(frame$.on_error, "na"))
  )
  request <- new_request(task, settings, call)
  found <- find_devices()
  devices <- if (is.null(found[["failure"]])) getDeviceIndex()
  explained <- checked(checked(explain_request(request, devices), call)$explanation, call)
  # This takes a second, larger compilation, so it waits until it is shown.
  later <- new.env(parent = emptyenv())
  hand_overs <- function() unique(data.frame(checked(.Call(wrap__list_hand_overs, request), call)))
  delayedAssign("hand_overs", hand_overs(), assign.env = later)
  fields <- list(
    inputs = data.frame(name = explained$names, type = explained$types), result = explained$result,
    schedule = explained$schedule, costliest = explained$costliest, kernel = explained$kernel,
    source = structure(explained$source, class = "plainText")
  )
  structure(fields, later = later, class = "gpuapply_explanation")
}

explain_request <- function(request, devices = NULL) {
  chosen <- request$devices
  request$devices <- devices
  explained <- .Call(wrap__explain_job, request)
  request$devices <- chosen
  pass_on_notes(request)
  explained
}

print.gpuapply_explanation <- function(x, source = FALSE, ...) {
  writeLines(c("Inputs:", first_lines(sprintf("%s  %s", format(x$inputs$name), x$inputs$type), 8L)))
  writeLines(c(paste("Result:", x$result), paste("Schedule:", x$schedule)))
  if (length(x$costliest)) writeLines(c(paste("Costliest:", x$costliest[1L]), first_lines(x$costliest[-1L], 2L)))
  left <- attr(x, "later")$hand_overs
  left <- left[!grepl("too long for a device", left$reason, fixed = TRUE), ]
  if (NROW(left)) {
    writeLines("Elements may be left to R:")
    writeLines(first_lines(paste0(left$place, ifelse(nzchar(left$place), ": ", ""), left$reason), 6L))
  }
  size <- sum(charToRaw(x$source) == charToRaw("\n"))
  writeLines(if (source) c("Kernel:", x$source) else sprintf("Kernel: %d lines; print(source = TRUE) shows them", size))
  invisible(x)
}

first_lines <- function(lines, most) {
  if (length(lines) > most) lines <- c(lines[seq_len(most - 1L)], sprintf("and %d more", length(lines) - most + 1L))
  paste0("  ", strtrim(lines, 200L), recycle0 = TRUE)
}

print.plainText <- function(x, ...) {
  writeLines(x)
  invisible(x)
}

# Which of R's own packages defines `name`; ours if none does.
own_package <- function(name) {
  defines <- function(package) exists(name, asNamespace(package), inherits = FALSE)
  Find(defines, own_packages, nomatch = "gpuapply")
}

gpuFunctions <- function() {
  functions <- data.frame(checked(.Call(wrap__list_vocabulary), sys.call()))
  qualifier <- "^([[:alnum:].]+)::"
  package <- ifelse(grepl(qualifier, functions$name), sub("::.*", "", functions$name), NA)
  functions$name <- sub(qualifier, "", functions$name)
  functions$package <- ifelse(is.na(package), vapply(functions$name, own_package, ""), package)
  functions <- functions[order(!is.na(package), package, functions$topic, functions$name, method = "radix"), ]
  rownames(functions) <- NULL
  functions
}
