# Every error, warning and message that the package signals.

stop_gpuapply <- function(class, message, call, ...) {
  stop(structure(list(message = message, call = brief(call), ...), class = c(class, error_classes)))
}

error_classes <- c("gpuapply_error", "error", "condition")

# Under `do.call()` the call holds the function and the data themselves, which would take long to print.
brief <- function(call) if (is.call(call) && !is.function(call[[1L]])) call

stop_argument <- function(message, call) stop_gpuapply("gpuapply_argument_error", message, call)

stop_setting <- function(name, wanted, call) stop_argument(sprintf("`%s` must be %s.", name, wanted), call)

# Gives base R's complaint about an argument the package's class.
with_argument_errors <- function(call, expression) {
  withCallingHandlers(expression, error = function(error) stop_argument(conditionMessage(error), call))
}

# Failures are values, as the native code returns them, until it is known that `.fallback` does not apply.
refusal <- function(reason, hint) {
  list(failure = "refused", message = paste0(reason, "\n", hint), problems = list(list(reason = reason, hint = hint)))
}

device_failure <- function(message) list(failure = "device", message = message)

stop_edited_slots <- function(call) {
  stop_argument("The slots of this gpuMatrix do not fit its buffer. Make a new one with `gpuMatrix()`.", call)
}

stop_device <- function(message, call) raise_failure(device_failure(message), call)

stop_unsupported <- function(reason, hint, call) raise_failure(refusal(reason, hint), call)

with_manual <- function(text) paste0(text, "\n`gpuManual(\"language\")` says what compiles.")

raise_failure <- function(failure, call) {
  switch(failure$failure,
    refused = stop_gpuapply("gpuapply_unsupported", with_manual(failure$message), call, problems = failure$problems),
    device = stop_gpuapply("gpuapply_device_error", failure$message, call),
    condition = stop(failure$condition),
    interrupted = resume_interrupt(),
    stop_gpuapply("gpuapply_internal_error", paste("This is a bug in gpuapply, which", failure$message), call)
  )
}

# The value of a native call, unless it is a failure.
checked <- function(value, call) {
  if (is.list(value) && !is.null(value[["failure"]])) raise_failure(value, call)
  value
}

# Does what R would have done with the interrupt that the native code caught.
resume_interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

# An `event` has a `message`, an `element`, and perhaps a `location` and the `parent` condition that R gave for it.
event_condition <- function(event, call, classes) {
  message <- paste(c(sprintf("%s (element %.0f)", event$message, event$element), event$location), collapse = "\n")
  element <- if (event$element <= .Machine$integer.max) as.integer(event$element) else event$element
  fields <- list(message = message, call = brief(call), element = element, parent = event$parent)
  # Handlers for a class of the user's own expect its fields too.
  own <- unclass(event$parent)
  own_classes <- setdiff(oldClass(event$parent), c("simpleError", "simpleWarning", "warning", error_classes))
  structure(c(fields, own[setdiff(names(own), names(fields))]), class = c(own_classes, classes))
}

stop_runtime <- function(event, call, hint = NULL) {
  event$location <- c(event$location, hint)
  stop(event_condition(event, call, c("gpuapply_runtime_error", error_classes)))
}

replay_hint <- function(element) sprintf("`gpuReplay(call, %.0f)` runs that element in R.", element)

# For a call whose one element the user knows nothing of.
without_element <- function(condition) {
  text <- sub(paste0("\n", replay_hint(1)), "", conditionMessage(condition), fixed = TRUE)
  text <- sub("\nIn `FUN`:.*", "", sub(" (element 1)", "", text, fixed = TRUE))
  replace(condition, c("message", "call"), list(text, NULL))
}

# `note` is the message that R was to compute the element, which for a derivative it cannot.
stop_underivable <- function(note) {
  why <- trimws(sub("^[^\n]*\n(Element 1: )?", "", conditionMessage(note)))
  stop_gpuapply("gpuapply_runtime_error", paste("The derivative cannot be computed at this point:", why), NULL)
}

warn_failures <- function(count, total, first, call) {
  text <- c(
    sprintf("%.0f of %.0f elements failed, first element %.0f: %s", count, total, first$element, first$message[1L]),
    paste("`gpuLastRun()$conditions` has all the errors, and", replay_hint(first$element))
  )
  classes <- c("gpuapply_failures", "gpuapply_warning")
  warning(warningCondition(paste(text, collapse = "\n"), class = classes, call = brief(call)))
}

warn_runtime <- function(event, call) {
  event$location <- NULL
  warning(event_condition(event, call, c("gpuapply_warning", "warning", "condition")))
}

warn_gpuapply <- function(message, call) {
  warning(warningCondition(message, class = "gpuapply_warning", call = brief(call)))
}

warn_output_cut <- function(element, call) {
  text <- "Only the first %.0f calls for output are given. What came later, from element %.0f on, is left out."
  warn_gpuapply(sprintf(text, most_output_calls, element), call)
}

# In the words of `mapply()`.
warn_uneven <- function(call) warn_gpuapply("longer argument not a multiple of length of shorter", call)

warn_misfits <- function(count, type, call) {
  text <- "The type \"%s\" cannot hold %.0f of these values, so the device has others in their place."
  warn_gpuapply(sprintf(text, type, count), call)
}

new_message <- function(class, text, call) {
  classes <- c(class, "gpuapply_message", "message", "condition")
  structure(list(message = paste0(text, "\n"), call = brief(call)), class = classes)
}

inform <- function(class, text, call = NULL) message(new_message(class, text, call))

chosen_signs_message <- function(call) {
  text <- c(
    "Eigenvectors or singular vectors were computed on the device, where each has its largest component positive.",
    "R may choose other signs. Loadings and scores can then be negated, and draws differ but have R's distribution."
  )
  new_message("gpuapply_chosen_signs", paste(text, collapse = "\n"), call)
}

inform_fallback <- function(failure, call) {
  inform("gpuapply_fallback", paste0("Running in R, because:\n", failure$message), call)
}

inform_loading_kept <- function(call) {
  text <- "`loading` sets the devices' shares here, and does not reach the `...` of `FUN`. Write `.loading` for that."
  inform("gpuapply_loading_kept", text, call)
}

inform_left_to_r <- function(count, reason, call) {
  text <- sprintf("R computed %.0f %s that the device could not.", count, if (count == 1) "element" else "elements")
  why <- if (!is.null(reason)) c(sprintf("Element %.0f: %s", reason$element, reason$message), reason$location)
  inform("gpuapply_elements_in_r", paste(c(text, why), collapse = "\n"), call)
}

inform_unregistered <- function(remedies) {
  inform("gpuapply_unregistered_driver", paste(c("gpuapply is running on the CPU.", remedies), collapse = "\n"))
}
