# Binds the elements' rows into one data frame, column by column.

binds_rows <- function(simplify) identical(simplify, "data.frame")

# Each of the results' blocks has `labels` and `columns`, with a row for each element from its `element` on. A row
# holds anything if its element failed, or is among the `valued`.
bound_rows <- function(results, n, call) {
  blocks <- results$blocks
  failed <- results$failed
  if (length(blocks) == 1L && !length(results[["valued"]]) && length(blocks[[1L]]$columns[[1L]]) == n) {
    finished <- function(column) {
      if (length(failed)) column[failed] <- NA
      if (is.object(column)) joined_column(list(column)) else column
    }
    return(list2DF(stats::setNames(lapply(blocks[[1L]]$columns, finished), blocks[[1L]]$labels)))
  }
  pieces <- lapply(blocks, rows_of_block, c(results[["valued"]], failed))
  rows <- c(lapply(pieces, `[[`, "rows"), results[["values"]])
  owners <- c(lapply(pieces, `[[`, "elements"), as.list(results[["valued"]]))
  firsts <- vapply(owners, `[`, 0, 1L)
  kept <- which(lengths(rows) > 0L & !is.na(firsts))
  kept <- kept[order(firsts[kept])]
  if (!length(kept)) return(list2DF(nrow = length(failed)))
  labels <- names(rows[[kept[1L]]])
  rows <- Map(function(row, element) {
    as_row(row, labels, function(text) stop_runtime(list(element = element, message = text), call))
  }, rows[kept], firsts[kept])
  owners <- Map(function(own, row) rep_len(own, length(row[[1L]])), owners[kept], rows)
  gaps <- lapply(rows[[1L]], function(column) column[rep(NA_integer_, length(failed))])
  places <- order(c(unlist(owners), failed))
  column <- function(j) joined_column(lapply(c(rows, list(gaps)), `[[`, j))[places]
  list2DF(stats::setNames(lapply(seq_along(labels), column), labels))
}

rows_of_block <- function(block, absent) {
  elements <- block$element - 1 + seq_along(block$columns[[1L]])
  is_kept <- !elements %in% absent
  rows <- list2DF(stats::setNames(lapply(block$columns, `[`, is_kept), block$labels))
  list(rows = rows, elements = elements[is_kept])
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
