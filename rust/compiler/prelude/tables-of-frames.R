# Tables that are made from the rows of a data frame.

#' @makes xtabs
xtabs <- .lazy(function(formula, data, ..., drop.unused.levels = FALSE) {
  if (...length() > 0L) .refuse("xtabs() is compiled with `formula`, `data` and `drop.unused.levels` only.")
  # R evaluates the data for the terms, to see whether it is a matrix, and for the table.
  if (!missing(data)) .repeated(data)
  frame <- if (!missing(data)) .model_data(.repeated(data))
  parts <- .formula(formula, names(frame))
  if (parts$left == "." || length(parts$variables) == 0L || length(parts$terms) != length(parts$variables)) {
    .refuse("xtabs() is compiled for a formula such as `n ~ a + b`.")
  }
  for (term in parts$terms) if (length(term) > 1L) stop("interactions are not allowed")
  weights <- .model_read(parts$response, frame)
  if (!is.null(weights) && (!is.numeric(weights) || is.object(weights) || !is.null(dim(weights)))) {
    .refuse("The left side of xtabs() must be a numeric vector.")
  }
  keys <- lapply(parts$variables, function(variable) variable(frame))
  for (key in keys) if (is.list(key) || !is.null(dim(key))) .refuse("The groups of xtabs() must be vectors.")
  .model_check_lengths(c(keys, list(weights)), c(parts$names, parts$left), length(keys[[1L]]))
  # Versions of R differ on what becomes of NA.
  if (.rarely(.model_gaps(c(keys, list(weights))) > 0L)) .leave_to_r("The data of xtabs() hold NA.")
  if (drop.unused.levels) keys <- lapply(keys, function(key) if (is.factor(key)) droplevels(key) else key)
  layout <- .group_layout(setNames(keys, parts$titles))
  if (.rarely(layout$size == 0L)) .leave_to_r("xtabs() was given no data.")
  totals <- if (is.null(weights)) {
    .table_count(layout$cells, layout$size)
  } else {
    members <- .group_members(layout$cells, layout$size)
    unlist(lapply(seq_len(layout$size), function(g) sum(.bare(weights)[members$of(g)])))
  }
  result <- .table_build(totals, layout$extents, layout$margins)
  class(result) <- c("xtabs", "table")
  attr(result, "call") <- .written_call("The call of xtabs() is not kept on a device.")
  result
})

#' @generic @takes data.frame factor @makes by
by <- .lazy(function(data, INDICES, FUN, ..., simplify = TRUE) {
  if (!is.data.frame(data)) .refuse("by() is compiled only for a data frame.", "Use tapply().")
  groups <- if (is.list(INDICES)) INDICES else setNames(list(INDICES), deparse(substitute(INDICES))[1L])
  of_rows <- function(rows) FUN(data[rows, , drop = FALSE], ...)
  result <- tapply(seq_len(nrow(data)), groups, of_rows, simplify = simplify)
  attr(result, "call") <- .unsupported("The call of by() is not kept on a device.")
  class(result) <- "by"
  result
})
