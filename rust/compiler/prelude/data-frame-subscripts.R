# Reading and replacing parts of a data frame.

.frame_select <- function(x, j) {
  positions <- if (is.character(j)) match(j, names(x)) else seq_along(.bare(x))[.bare(j)]
  if (.count(is.na(positions)) > 0L) stop("undefined columns selected")
  columns <- .frame_items(x)[.bare(j)]
  .frame_check_names(columns)
  columns
}

# The columns that a lone subscript picks.
.frame_columns <- function(x, j) {
  if (missing(j)) return(x)
  if (length(dim(j)) == 2L) return(.data_frame_matrix(x)[j])
  .frame_build(.frame_select(x, j), attr(x, "row.names"), oldClass(x))
}

# The one row whose name starts so, as the padded ones of summary.aov() do, or else NA.
.frame_row_starting <- function(x, start) {
  starts <- .if_possible(function() startsWith(.frame_row_labels(x), start))
  is_found <- .stand_in_reason(starts) == "" && isTRUE(start != "") && .count(starts) == 1L
  if (is_found) .which_greatest(as.integer(starts)) else NA_integer_
}

.frame_row_positions <- function(x, i, partial = FALSE) {
  if (!is.character(i)) return(seq_len(.frame_height(x))[.bare(i)])
  rows <- match(i, .frame_row_labels(x))
  if (partial && .known_scalar(i) && .is_constant(i) && .rarely(is.na(rows))) rows <- .frame_row_starting(x, i)
  if (.rarely(.count(is.na(rows)) > 0L)) .leave_to_r("A row name has no exact match.")
  rows
}

# A column whose rows cannot be taken matters only if it is read.
.frame_take <- function(column, rows) {
  .if_possible(function() if (length(dim(column)) == 2L) column[rows, , drop = FALSE] else column[rows])
}

#' @takes any
`[.data.frame` <- .lazy(function(x, i, j, drop = TRUE) {
  if (nargs() - (!missing(drop)) > 2L || !missing(j)) return(.frame_block(x, j, i, drop, !missing(drop)))
  if (!missing(drop)) warning("'drop' argument will be ignored")
  .frame_columns(x, i)
})

# R evaluates the columns before the rows.
.frame_block <- function(x, j, i, drop, is_drop_given) {
  if (!missing(i)) rows <- .frame_row_positions(x, i, partial = TRUE)
  # One column, which may differ from element to element, needs no list of the chosen ones.
  if (!missing(j) && drop && !is.logical(j) && .set_is_short(j, 1L) && length(j) == 1L) {
    if (is.character(j) || !.rarely(is.na(j) || .bare(j) < 1)) {
      if (.rarely(if (is.character(j)) !(j %in% names(x)) else .bare(j) >= length(.bare(x)) + 1)) {
        if (missing(i)) stop("undefined columns selected")
        .leave_to_r("A data frame has no such column.")
      }
      column <- .frame_items(x)[[.bare(j)]]
      return(if (missing(i)) column else .frame_take(column, rows))
    }
  }
  columns <- if (missing(j)) .frame_items(x) else .frame_select(x, j)
  if (missing(i) && missing(j)) .frame_check_names(columns)
  labels <- attr(x, "row.names")
  if (!missing(i)) {
    columns <- lapply(columns, function(column) .frame_take(column, rows))
    labels <- .frame_row_names(x, rows, !is.logical(i))
  }
  if (drop && length(columns) == 1L) return(columns[[1L]])
  if (is_drop_given && drop && length(columns) > 1L && length(labels) == 1L) {
    return(if (missing(j)) .frame_with_extras(columns, x) else columns)
  }
  if (missing(j)) .frame_like(columns, x, labels) else .frame_build(columns, labels, oldClass(x))
}

#' @takes any
`[[.data.frame` <- function(x, i, j, exact = TRUE) {
  column <- .frame_items(x)[[if (missing(j)) i else j, exact = exact]]
  if (missing(j)) column else column[[if (is.character(i)) .frame_row_positions(x, i) else i]]
}

.frame_check_fit <- function(size, n) {
  if (size != n && (size == 0L || size > n || n %% size != 0L)) {
    stop("replacement has ", size, if (size == 1L) " row" else " rows", ", data has ", n)
  }
}

.frame_set_column <- function(x, j, value) {
  columns <- .frame_items(x)
  if (.rarely(length(columns) == 0L)) .leave_to_r("A column is added to a data frame that has none.")
  if (!is.character(j) && (j < 1 || j > length(columns))) .leave_to_r("A column is added to a data frame by number.")
  if (is.null(value)) {
    columns[[j]] <- NULL
  } else {
    .frame_check_fit(NROW(value), .frame_height(x))
    columns[[j]] <- .frame_fill(value, .frame_height(x))
  }
  .frame_like(columns, x)
}

#' @takes any @forces x value name
`$<-.data.frame` <- function(x, name, value) .frame_set_column(x, name, value)

#' @takes any
`[[<-.data.frame` <- function(x, i, j, value) {
  if (!missing(j)) .refuse("`x[[i, j]] <- value` is not supported on a data frame.", "Write `x[i, j] <- value`.")
  result <- .frame_set_column(x, i, value)
  if (length(result) > length(x)) .frame_check_names(result)
  result
}

# What `x[i, j] <- value` puts in the k-th of `width` chosen columns, over `n` rows.
.frame_replacement <- function(value, k, n, width) {
  if (is.list(value)) {
    if (length(value) != width && length(value) != 1L) .leave_to_r("A list does not fit the columns that it replaces.")
    part <- .bare(value)[[if (length(value) == 1L) 1L else k]]
    if (NROW(part) != n && length(part) != 1L) .leave_to_r("A list does not fit the rows that it replaces.")
    return(part)
  }
  size <- length(value)
  if (width == 1L) {
    if (n > 0L || size != 1L) .frame_check_fit(size, n)
  } else if (.rarely(size == 0L || (n * width) %% size != 0L || (length(dim(value)) == 2L && dim(value)[1L] != n))) {
    .leave_to_r("A replacement does not fit the cells of a data frame.")
  }
  if (width == 1L && .frame_is_marked(value)) return(.frame_fill(value, n))
  if (width > 1L && is.factor(value)) .refuse("A factor can replace only one column at a time.")
  values <- .generate(n, function(row) .at(value, ((k - 1L) * n + row - 1L) %% size + 1L))
  if (is.factor(value)) .factor_like(values, value) else values
}

# `x[j] <- value`, which must not be taken for `x[i, ] <- value`.
.frame_replace_columns <- function(x, j, value) {
  if (missing(j)) return(.frame_replace(x, value = value))
  if (length(dim(j)) != 2L) return(.frame_replace(x, j = j, value = value))
  if (!is.logical(j)) .refuse("Cells of a data frame cannot be set through a matrix of positions.")
  if (.rarely(length(value) != 1L || .count(dim(j) != dim.data.frame(x)) > 0L)) {
    .leave_to_r("A mask does not fit its data frame, or is given several values.")
  }
  columns <- lapply(seq_along(.frame_vectors(x)), function(k) {
    column <- .bare(x)[[k]]
    mask <- .moment_column(j, k)
    if (.count(mask) > 0L) column[mask] <- value
    column
  })
  names(columns) <- names(x)
  .frame_like(columns, x)
}

.frame_lengthen <- function(x, n) {
  old <- attr(x, "row.names")
  if (is.character(old) || !isTRUE(all(old == seq_along(old)))) {
    .leave_to_r("Rows are added to a data frame with row names.")
  }
  lengthen <- function(column) {
    if (!is.null(dim(column))) .leave_to_r("Rows are added to a data frame with an array as a column.")
    .with_other_attributes(column[seq_len(n)], column)
  }
  .frame_like(lapply(.frame_vectors(x), lengthen), x, as.double(seq_len(n)))
}

#' @takes any
`[<-.data.frame` <- function(x, i, j, value) {
  if (nargs() < 4L && missing(j)) .frame_replace_columns(x, i, value) else .frame_replace(x, i, j, value)
}

.frame_replace <- function(x, i, j, value) {
  if (is.null(value)) {
    if (!missing(i) || missing(j)) .refuse("Only whole columns can be removed.", "Write `x <- x[-i, ]` for rows.")
    columns <- .frame_items(x)
    columns[.bare(j)] <- NULL
    return(.frame_like(columns, x))
  }
  n <- .frame_height(x)
  if (!missing(i)) {
    if (.count(is.na(i)) > 0L) stop("missing values are not allowed in subscripted assignments of data frames")
    if (is.numeric(i) && .rarely(.count(i >= n + 1L) > 0L)) x <- .frame_lengthen(x, as.integer(.greatest(.bare(i))))
    rows <- .frame_row_positions(x, i)
    if (.rarely(.count(is.na(rows)) > 0L)) .leave_to_r("An assignment adds rows to a data frame by name.")
    n <- length(rows)
  }
  columns <- .frame_items(x)
  targets <- if (missing(j)) seq_along(columns) else if (is.character(j)) .bare(j) else seq_along(columns)[.bare(j)]
  if (.rarely(.count(is.na(targets)) > 0L || anyDuplicated(targets) > 0L)) {
    .leave_to_r("An assignment to a data frame repeats a column or adds one by number.")
  }
  adds_column <- is.character(targets) && !all(targets %in% names(columns))
  # Looping over a list unrolls the loop, so that each column keeps its own type.
  for (k in lapply(seq_along(targets), function(k) k)) {
    part <- .frame_replacement(value, k, n, length(targets))
    if (missing(i)) {
      column <- .frame_fill(part, n)
    } else {
      column <- columns[[targets[k]]]
      if (!is.null(column)) .frame_check_vector(column)
      if (is.null(column) && is.matrix(part)) .refuse("A matrix cannot fill some rows of a new column.")
      if (is.null(column)) column <- .frame_fill(rep(part[NA_integer_], 1L), .frame_height(x))
      # R skips an assignment to no rows, unless it adds a column.
      widens <- !is.factor(column) && .type_order(typeof(part)) > .type_order(typeof(column))
      if (!(widens && .rarely(n == 0L && !adds_column))) column[rows] <- part
    }
    columns[[targets[k]]] <- column
  }
  if (adds_column) .frame_check_names(columns)
  .frame_like(columns, x)
}
