# Binds the elements' rows into one data frame, column by column.

binds_rows <- function(simplify) identical(simplify, "data.frame")

bound_rows <- function(results, call) {
  labels <- if (!is.null(results$width) && identical(names(results$attributes), "names")) results$attributes$names
  if (are_column_names(labels)) {
    n <- length(results$values) / results$width
    column <- function(j) results$values[seq.int(j, by = results$width, length.out = n)]
    return(list2DF(stats::setNames(lapply(seq_along(labels), column), labels)))
  }
  rows <- replace(as_objects(results), results$failed, list(NULL))
  elements <- which(lengths(rows) > 0L)
  if (!length(elements)) return(list2DF(nrow = length(results$failed)))
  labels <- names(rows[[elements[1L]]])
  rows[elements] <- lapply(elements, function(element) {
    as_row(rows[[element]], labels, function(text) stop_runtime(list(element = element, message = text), call))
  })
  rows[results$failed] <- list(lapply(rows[[elements[1L]]], function(column) column[NA_integer_]))
  rows <- rows[lengths(rows) > 0L]
  list2DF(stats::setNames(lapply(seq_along(labels), function(j) joined_column(lapply(rows, `[[`, j))), labels))
}

are_column_names <- function(labels) length(labels) && !anyNA(labels) && all(nzchar(labels)) && !anyDuplicated(labels)

# A list of equally long columns in the order of `labels`.
as_row <- function(row, labels, misfit) {
  if (!are_column_names(names(row))) misfit("A row of a data frame needs a different name for each of its values.")
  if (!setequal(names(row), labels)) {
    misfit(sprintf("The row has the columns %s, and the first has %s.", toString(names(row)), toString(labels)))
  }
  columns <- as.list(row)[labels]
  height <- if (is.data.frame(row)) nrow(row) else 1L
  fits <- vapply(columns, function(column) is.atomic(column) && length(column) == height, NA)
  if (!all(fits)) misfit(sprintf("`%s` does not hold one plain value for each row.", labels[!fits][1L]))
  columns
}

# As in `rbind()`, a bare `NA` takes the class of the others, and factors among other values give their labels.
joined_column <- function(pieces) {
  is_object <- vapply(pieces, is.object, NA)
  if (!any(is_object)) return(unlist(pieces, use.names = FALSE))
  is_gap <- !is_object & vapply(pieces, function(piece) all(is.na(piece)), NA)
  model <- pieces[[which(is_object)[1L]]]
  pieces[is_gap] <- lapply(pieces[is_gap], function(gap) model[rep(NA_integer_, length(gap))])
  is_factor <- vapply(pieces, is.factor, NA)
  if (!all(is_factor)) pieces[is_factor] <- lapply(pieces[is_factor], as.character)
  unname(do.call(c, pieces))
}
