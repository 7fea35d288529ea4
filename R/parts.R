# A device is given all of a run's arguments at once. When those that differ between elements do not fit, the run is
# halved until they do.

# Below this, the shortage has another cause.
smallest_part_bytes <- 2^15

# The outcome for the request's range of elements, with the device given only its own part of the arguments.
run_in_parts <- function(request) {
  whole <- mget(c("arguments", "range", "promote"), request, ifnotfound = list(NULL))
  on.exit(list2env(c(whole, list(skipped = NULL, finished = NULL)), request))
  # Only all the parts together show whether their types may be merged.
  request$promote <- FALSE
  varying <- seq_len(request$varying)
  pieces <- list()
  first <- whole$range[1L]
  size <- ceiling((diff(whole$range) + 1) / 2)
  while (first <= whole$range[2L]) {
    elements <- first:min(first + size - 1, whole$range[2L])
    request$arguments[varying] <- lapply(whole$arguments[varying], part_of, elements, request$margins)
    request$range <- c(1, length(elements))
    request$skipped <- first - 1
    request$finished <- first - whole$range[1L]
    piece <- run_natively(request)
    if (may_fit_in_parts(request, piece, 2)) {
      size <- ceiling(length(elements) / 2)
      next
    }
    if (!is.null(piece[["failure"]])) return(piece)
    pieces <- c(pieces, list(renumbered(piece, first - 1)))
    if (!is.null(piece$error)) break
    first <- first + length(elements)
  }
  outcome <- merge_pieces(pieces)
  outcome$seconds <- Reduce(`+`, lapply(pieces, `[[`, "seconds"))
  outcome
}

may_fit_in_parts <- function(request, outcome, fewest_elements = 1) {
  isTRUE(outcome[["out_of_memory"]]) && length(request$margins) <= 1L && diff(request$range) + 1 >= fewest_elements &&
    utils::object.size(request$arguments[seq_len(request$varying)]) > smallest_part_bytes
}

part_of <- function(x, elements, margin) {
  x <- plain_values(x)
  if (is.null(margin)) return(x[(elements - 1) %% length(x) + 1])
  subscripts <- lapply(dim(x), seq_len)
  subscripts[[margin]] <- elements
  do.call(`[`, c(list(x), subscripts, drop = FALSE))
}

renumbered <- function(piece, skipped) {
  moved <- function(event) if (!is.null(event)) replace(event, "element", event$element + skipped)
  piece[c("error", "reason_left")] <- list(moved(piece$error), moved(piece$reason_left))
  events <- c("warnings", "survived", "blocks")
  piece[events] <- lapply(piece[events], lapply, moved)
  numbers <- c("left", "failed", "valued", "said_by")
  piece[numbers] <- lapply(piece[numbers], `+`, skipped)
  piece
}
