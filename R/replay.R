# Elements are pure, so R can run one again: for the full text of its error or warning, or for a value that the
# kernel had no code for.

# The value, error and warnings of one element, none of which reach the caller's handlers.
replay <- function(task, element) {
  seen <- list(warnings = list())
  event <- function(condition) list(element = element, message = conditionMessage(condition), parent = condition)
  tryCatch(
    withCallingHandlers(
      {
        value <- do.call(task$FUN, lapply(c(task$element(element), task$fixed), as_argument))
        seen["value"] <- list(value)
      },
      warning = function(warning) {
        seen$warnings[[conditionMessage(warning)]] <<- event(warning)
        tryInvokeRestart("muffleWarning")
      }
    ),
    error = function(error) seen$error <<- event(error)
  )
  seen
}

# Only code is quoted, since R's messages show the arguments as they are written.
as_argument <- function(value) if (is.language(value)) enquote(value) else value

# Computes what was left to R, and signals the run's warnings and its error. Returns the complete results.
finish_in_r <- function(task, request, outcome) {
  rerun <- function(element) with_own_stream(request, element, outcome$sets_seed, replay(task, element))
  error <- outcome$error
  warnings <- list()
  if (length(outcome$left)) {
    inform_left_to_r(length(outcome$left), outcome$reason_left, request$call)
    objects <- if (is.null(error)) as_objects(outcome)
    for (element in outcome$left) {
      seen <- rerun(element)
      warnings <- c(warnings, seen$warnings[setdiff(names(seen$warnings), names(warnings))])
      if (!is.null(seen$error)) {
        error <- c(seen$error, exact = TRUE)
        break
      }
      if (is.null(error)) objects[element] <- list(seen$value)
    }
  }
  for (warning in outcome$warnings) {
    replayed <- if (!warning$exact) rerun(warning$element)$warnings
    warnings <- c(warnings, if (length(replayed)) replayed else list(warning))
  }
  signal_warnings(warnings, error$element %||% Inf, request$call)
  if (!is.null(error)) {
    replayed <- if (!error$exact) rerun(error$element)$error
    error[names(replayed)] <- replayed
    stop_runtime(error, request$call)
  }
  if (length(outcome$left)) list(values = objects) else outcome
}

# Each distinct message once, at its lowest element.
signal_warnings <- function(warnings, last_element, call) {
  elements <- vapply(warnings, `[[`, 0, "element")
  warnings <- warnings[order(elements)][sort(elements) <= last_element]
  for (warning in warnings[!duplicated(vapply(warnings, `[[`, "", "message"))]) warn_runtime(warning, call)
}
