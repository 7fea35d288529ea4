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

distinct <- function(warnings) warnings[!duplicated(event_messages(warnings))]

# Computes what was left to R, and signals the run's warnings and its error. Returns the complete results, or
# a refusal.
finish_in_r <- function(task, request, outcome) {
  if (length(outcome$left)) inform_left_to_r(length(outcome$left), outcome$reason_left, request$call)
  compute_and_signal(request, outcome, function(element) {
    with_own_stream(request, element, outcome$sets_seed, replay(task, element))
  })
}

compute_and_signal <- function(request, outcome, rerun) {
  error <- outcome$error
  elements <- elements_for_r(outcome)
  seen <- vector("list", length(elements))
  first_failures <- match(elements, element_numbers(outcome$survived))
  output <- new_output(outcome, request$call)
  for (k in seq_along(elements)) {
    # An element that R runs gives its own output.
    output$give_before(elements[k])
    output$skip(elements[k])
    seen[[k]] <- rerun(elements[k])
    # Wording a warning can fail too.
    if (!is.null(seen[[k]]$error)) {
      if (request$survives_errors) next
      error <- c(seen[[k]]$error, error["location"][identical(error$element, elements[k])])
      break
    }
    if (identical(error$element, elements[k]) && !error$exact) return(unshared_failure(error))
    if (!is.na(first_failures[k])) return(unshared_failure(outcome$survived[[first_failures[k]]]))
  }
  output$give_before((error$element %||% Inf) + 1)
  is_left <- elements %in% outcome$left
  errors <- if (is.null(error)) worded_errors(outcome, elements, seen) else list(replace(error, "count", 1))
  warnings <- worded_warnings(outcome, elements, lapply(seen, `[[`, "warnings"), is_left, error)
  request$events <- c(lapply(warnings, c, kind = "warning"), lapply(errors, c, kind = "error"))
  failed <- request$failed <- sort(union(outcome$failed, element_numbers(errors)))
  for (warning in distinct(warnings)) warn_runtime(warning, request$call)
  if (!is.null(error)) stop_runtime(error, request$call, replay_hint(error$element))
  if (length(failed)) warn_failures(length(failed), request$range[2L], errors[[1L]], request$call)
  if (!any(is_left) && length(failed) == length(outcome$failed)) return(outcome)
  with_values(request, outcome, elements[is_left], lapply(seen[is_left], `[[`, "value"), failed)
}

# The results, with the `values` that R has computed for some `elements`.
with_values <- function(request, outcome, elements, values, failed) {
  if (!is_in_blocks(request)) return(list(values = replace(as_objects(outcome), elements, values), failed = failed))
  if (!is.null(request$reduce) && !all(failed %in% c(outcome$failed, elements))) {
    return(refusal("An element that is in the total fails when R words its warning.", "Leave `.reduce` out."))
  }
  valued <- c(outcome[["valued"]], elements)
  is_kept <- !valued %in% failed
  values <- c(outcome[["values"]], values)
  list(blocks = outcome$blocks, values = values[is_kept], valued = valued[is_kept], failed = failed)
}

# R's words for each place where elements failed on a device, and the errors that only R met.
worded_errors <- function(outcome, elements, seen) {
  counts <- as.double(!elements %in% outcome$failed)
  counts[match(element_numbers(outcome$survived), elements)] <- vapply(outcome$survived, `[[`, 0, "count")
  errors <- Map(function(own, count) if (!is.null(own$error) && count > 0) c(own$error, count = count), seen, counts)
  errors[lengths(errors) > 0L]
}

# In order, up to the error. `replayed` has those that R gave for each of `elements`.
worded_warnings <- function(outcome, elements, replayed, is_left, error) {
  # The kernel's own text stands only for an element in which R found none.
  worded <- c(elements[lengths(replayed) > 0L], if (isTRUE(error$exact) && !is.null(error$parent)) error$element)
  from_kernel <- lapply(outcome$warnings[!element_numbers(outcome$warnings) %in% worded], replace, "count", 0)
  from_r <- Map(function(own, is_left) lapply(own, c, count = as.double(is_left)), replayed, is_left)
  warnings <- c(from_kernel, unlist(from_r, recursive = FALSE))
  warnings <- warnings[order(element_numbers(warnings))]
  warnings <- warnings[element_numbers(warnings) <= (error$element %||% Inf)]
  # Elements after an error may or may not have run.
  counted <- if (is.null(error)) outcome$warnings else lapply(outcome$warnings, replace, "count", NA_real_)
  with_kernel_counts(warnings, counted)
}

# A kernel has `counted` the elements that gave each of its own texts, in which "..." stands for what is computed. Each
# count goes to the warning with that very text, or else to one that its first element gave.
with_kernel_counts <- function(warnings, counted) {
  messages <- event_messages(warnings)
  texts <- event_messages(counted)
  is_exact <- vapply(counted, `[[`, NA, "exact")
  is_free <- !messages %in% texts[is_exact]
  for (text in unique(texts)) {
    own <- texts == text
    same <- if (is_exact[own][1L]) which(messages == text)
    of_first <- which(is_free & element_numbers(warnings) == min(element_numbers(counted[own])))
    begin_alike <- of_first[startsWith(messages[of_first], sub("[.]{3}.*", "", text))]
    at <- c(same, begin_alike, of_first)[1L]
    if (is.na(at)) next
    is_free[at] <- FALSE
    warnings[[at]]$count <- warnings[[at]]$count + sum(vapply(counted[own], `[[`, 0, "count"))
  }
  warnings
}

unshared_failure <- function(error) {
  reason <- sprintf("Element %.0f fails on a device (%s), but not in R.", error$element, error$message)
  refusal(paste(c(reason, error$location), collapse = "\n"), "Check that call's arguments, or use `.fallback = TRUE`.")
}

# Those that were left, and those whose conditions need R's words: a kernel knows neither computed text, nor in which
# order one element gave its warnings.
elements_for_r <- function(outcome) {
  events <- c(outcome$warnings, if (!is.null(outcome$error)) list(outcome$error))
  warned <- element_numbers(distinct(outcome$warnings))
  inexact <- Filter(function(event) !event$exact, events)
  sort(unique(c(outcome$left, element_numbers(c(inexact, outcome$survived)), warned[duplicated(warned)])))
}

event_messages <- function(events) vapply(events, function(event) event$message[1L], "", USE.NAMES = FALSE)

element_numbers <- function(events) vapply(events, `[[`, 0, "element", USE.NAMES = FALSE)
