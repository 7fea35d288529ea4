# Elements are pure, so R can run one again: for the full text of its error or warning, or for a value that the
# kernel had no code for.

# The value, error and warnings of one element, none of which reach the caller's handlers.
replay <- function(task, element) {
  seen <- list()
  warnings <- list()
  event <- function(condition) list(element = element, message = conditionMessage(condition), parent = condition)
  tryCatch(
    withCallingHandlers(
      seen["value"] <- list(with_written_dots(task, task$run_one(task$FUN, element))),
      warning = function(warning) {
        if (!is_restart_warning(warning)) warnings[[length(warnings) + 1L]] <<- event(warning)
        tryInvokeRestart("muffleWarning")
      }
    ),
    error = function(error) seen$error <<- c(event(error), exact = TRUE)
  )
  c(seen, list(warnings = distinct(warnings)))
}

distinct <- function(warnings) warnings[!duplicated(vapply(warnings, function(warning) warning$message[1L], ""))]

# Computes what was left to R, and signals the run's warnings and its error. Returns the complete results, or
# a refusal.
finish_in_r <- function(task, request, outcome) {
  rerun <- function(element) with_own_stream(request, element, outcome$sets_seed, replay(task, element))
  error <- outcome$error
  if (length(outcome$left)) inform_left_to_r(length(outcome$left), outcome$reason_left, request$call)
  objects <- if (length(outcome$left) && is.null(error)) as_objects(outcome)
  elements <- sort(unique(c(numeric(), outcome$left, unsure_elements(outcome))))
  is_left <- elements %in% outcome$left
  replayed <- vector("list", length(elements))
  for (k in seq_along(elements)) {
    seen <- rerun(elements[k])
    replayed[[k]] <- seen$warnings
    # Wording a warning can fail too.
    if (!is.null(seen$error)) {
      error <- c(seen$error, error["location"][identical(error$element, elements[k])])
      break
    }
    if (identical(error$element, elements[k]) && !error$exact) return(unshared_failure(error))
    if (is_left[k] && is.null(error)) objects[elements[k]] <- list(seen[["value"]])
  }
  # The kernel's own text stands only for an element in which R found none.
  worded <- c(elements[lengths(replayed) > 0L], if (isTRUE(error$exact) && !is.null(error$parent)) error$element)
  from_kernel <- outcome$warnings[!element_numbers(outcome$warnings) %in% worded]
  warnings <- c(from_kernel, unlist(replayed, recursive = FALSE))
  signal_warnings(warnings, error$element %||% Inf, request$call)
  if (!is.null(error)) stop_runtime(error, request$call)
  if (length(outcome$left)) list(values = objects) else outcome
}

unshared_failure <- function(error) {
  reason <- sprintf("Element %.0f fails on a device (%s), but not in R.", error$element, error$message)
  refusal(paste(c(reason, error$location), collapse = "\n"), "Check that call's arguments, or use `.fallback = TRUE`.")
}

# A kernel knows neither computed text, nor in which order one element gave its warnings.
unsure_elements <- function(outcome) {
  events <- c(outcome$warnings, if (!is.null(outcome$error)) list(outcome$error))
  warned <- element_numbers(distinct(outcome$warnings))
  c(element_numbers(Filter(function(event) !event$exact, events)), warned[duplicated(warned)])
}

element_numbers <- function(events) vapply(events, `[[`, 0, "element")

# Each distinct message once, at its lowest element.
signal_warnings <- function(warnings, last_element, call) {
  elements <- element_numbers(warnings)
  for (warning in distinct(warnings[order(elements)][sort(elements) <= last_element])) warn_runtime(warning, call)
}
