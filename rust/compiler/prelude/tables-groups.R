# Working by groups.

#' @generic @takes factor data.frame
rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE) {
  if (is.list(x) || length(dim(x)) > 2L) .refuse("`rowsum()` is compiled only for a vector or a matrix.")
  if (!is.numeric(x)) stop("'x' must be numeric")
  rows <- NROW(x)
  if (length(group) != rows) stop("incorrect length for 'group'")
  if (.rarely(rows == 0L || anyNA(group))) .leave_to_r("The groups of `rowsum()` are empty or missing.")
  kinds <- if (reorder) sort(unique(group)) else unique(group)
  places <- match(group, kinds)
  sums <- matrix(.as_type(0L, typeof(x)), length(kinds), NCOL(x))
  for (j in seq_len(NCOL(x))) {
    for (i in seq_len(rows)) {
      value <- .at(x, (j - 1L) * rows + i)
      place <- .at(places, i)
      if (!na.rm || !is.na(value)) .at(sums, place, j) <- suppressWarnings(.at(sums, place, j) + value)
    }
  }
  .with_dimnames(sums, as.character(kinds), if (is.matrix(x)) colnames(x))
}

# A counting sort by cell: the size of each group, and a function that gives its positions.
.group_members <- function(cells, size) {
  counts <- .table_count(cells, size)
  starts <- .scan(counts, 0L, function(total, count) total + count) - counts
  filled <- starts
  positions <- integer(length(cells))
  .quietly(for (i in seq_along(cells)) {
    cell <- .at(cells, i)
    if (!is.na(cell)) {
      .at(filled, cell) <- .at(filled, cell) + 1L
      .at(positions, .at(filled, cell)) <- i
    }
  })
  list(counts = counts, of = function(g) .generate(.at(counts, g), function(k) .at(positions, .at(starts, g) + k)))
}

.group_layout <- function(index) {
  variables <- if (is.list(index)) .frame_items(index) else list(index)
  if (.common_length(variables) < 0L) stop("arguments must have same length")
  .table_cells(lapply(variables, function(x) .table_group(x)))
}

#' @generic @takes factor data.frame @forces x f drop
split <- function(x, f, drop = FALSE, ...) {
  if (...length() > 0L || (is.list(f) && length(f) != 1L)) {
    .refuse("`split()` takes one grouping and no further options.", "Combine the groupings into one number.")
  }
  if (is.null(x)) stop("first argument must be a vector")
  if (!inherits(x, "table")) x <- .unshaped(x)
  layout <- .group_layout(f)
  n <- if (is.data.frame(x)) dim(x)[1L] else length(x)
  given <- length(layout$cells)
  if (given == 0L && n > 0L) stop("group length is 0 but data length > 0")
  if (given > 0L && n %% given != 0L) warning("data length is not a multiple of split variable")
  members <- .group_members(rep_len(layout$cells, n), layout$size)
  groups <- seq_len(layout$size)
  if (drop) {
    if (is.list(f)) .factor_check_levels(f[[1L]]) else .factor_check_levels(f)
    groups <- .keep(groups, .table_count(layout$cells, layout$size) > 0L)
  }
  pieces <- lapply(groups, function(g) if (is.data.frame(x)) x[members$of(g), , drop = FALSE] else x[members$of(g)])
  names(pieces) <- layout$margins[[1L]][groups]
  pieces
}

#' @takes factor @forces FUN INDEX X @single default
tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  if (is.data.frame(X)) .refuse("`tapply()` cannot take a data frame.", "Use `sapply(split(X, INDEX), FUN)`.")
  if (!inherits(X, "table")) X <- .unshaped(X)
  layout <- .group_layout(INDEX)
  if (length(layout$cells) != length(X)) stop("arguments must have same length")
  if (is.null(FUN)) return(layout$cells)
  FUN <- match.fun(FUN)
  members <- .group_members(layout$cells, layout$size)
  filled <- .keep(seq_len(layout$size), members$counts > 0L)
  answers <- lapply(filled, function(g) FUN(X[members$of(g)], ...))
  if (simplify && .rarely(length(filled) == 0L)) {
    result <- rep_len(default, layout$size)
  } else if (simplify && .common_length(answers) == 1L) {
    if (is.list(.first_item_with(answers, is.list))) {
      .refuse("`tapply()` cannot simplify lists.", "Use `lapply(split(X, INDEX), FUN)`.")
    }
    result <- rep_len(default, layout$size)
    result[filled] <- .bare(unlist(answers))
  } else {
    result <- vector("list", layout$size)
    result[filled] <- answers
  }
  dim(result) <- layout$extents
  dimnames(result) <- layout$margins
  result
}

#' @takes factor @forces ... x
ave <- function(x, ..., FUN = mean) {
  if (...length() == 0L) {
    x[] <- FUN(x)
    return(x)
  }
  layout <- .group_layout(if (...length() == 1L) ..1 else list(...))
  if (.rarely(length(layout$cells) != length(x))) .leave_to_r("The groups of `ave()` are not as long as its data.")
  members <- .group_members(layout$cells, layout$size)
  result <- x
  for (g in seq_len(layout$size)) {
    positions <- members$of(g)
    result[positions] <- FUN(x[positions])
  }
  result
}

#' @takes factor @forces f value drop
unsplit <- function(value, f) {
  if (is.list(value[[1L]]) || is.factor(value[[1L]])) .refuse("`unsplit()` is compiled only for plain vectors.")
  if (!is.null(names(value[[1L]]))) .refuse("`unsplit()` is not compiled for vectors with names.", "Use unname().")
  layout <- .group_layout(f)
  members <- .group_members(layout$cells, layout$size)
  result <- value[[1L]][rep_len(NA_integer_, length(layout$cells))]
  for (g in seq_len(layout$size)) result[members$of(g)] <- value[[.wrap_index(g, length(value))]]
  result
}
