# Making matrices and arrays, and changing their shape and labels.

# An extent has its name, if `dim` has names. The library itself wants only the number.
.array_extent <- function(extents, axis, caller) if (caller == "prelude") .bare(extents)[axis] else extents[axis]

#' @takes any
nrow <- function(x) {
  extents <- dim(x)
  if (!is.null(names(extents))) .array_extent(extents, 1L, .caller()) else if (!is.null(extents)) extents[[1L]]
}

#' @takes any
ncol <- function(x) {
  extents <- dim(x)
  if (!is.null(names(extents))) .array_extent(extents, 2L, .caller()) else extents[2L]
}

#' @takes any
NROW <- function(x) {
  extents <- dim(x)
  if (is.null(extents)) return(length(x))
  if (is.null(names(extents))) extents[[1L]] else .array_extent(extents, 1L, .caller())
}

#' @takes any
NCOL <- function(x) {
  extents <- dim(x)
  if (length(extents) < 2L) return(if (is.null(x) && .r_version() >= 404L) 0L else 1L)
  if (is.null(names(extents))) extents[[2L]] else .array_extent(extents, 2L, .caller())
}

#' @takes data.frame @forces x do.NULL
rownames <- function(x, do.NULL = TRUE, prefix = "row") {
  labels <- .axis_names(x, 1L)
  if (do.NULL || !is.null(labels)) labels else paste0(prefix, seq_len(.constant(NROW(x))))
}

#' @takes data.frame @ignores ts @forces x do.NULL
colnames <- function(x, do.NULL = TRUE, prefix = "col") {
  labels <- if (inherits(x, "data.frame")) names(x) else .axis_names(x, 2L)
  if (do.NULL || !is.null(labels)) labels else paste0(prefix, seq_len(.constant(NCOL(x))))
}

.label_axis <- function(x, axis, value) {
  if (is.null(dimnames(x)) && is.null(value)) return(x)
  labels <- if (is.null(dimnames(x))) vector("list", length(dim(x))) else dimnames(x)
  labels[axis] <- list(value)
  dimnames(x) <- labels
  x
}

#' @takes data.frame
`rownames<-` <- function(x, value) {
  if (inherits(x, "data.frame")) return(.frame_set_row_names(x, value))
  if (is.null(dim(x)) && !is.null(value)) stop("attempt to set 'rownames' on an object with no dimensions")
  .label_axis(x, 1L, value)
}

#' @takes data.frame
`colnames<-` <- function(x, value) {
  if (inherits(x, "data.frame")) return(setNames(x, value))
  if (length(dim(x)) < 2L && !is.null(value)) {
    stop("attempt to set 'colnames' on an object with less than two dimensions")
  }
  .label_axis(x, 2L, value)
}

.matrix_extent <- function(n, name) {
  if (!is.numeric(n) && !is.logical(n)) stop("non-numeric matrix extent")
  if (length(n) > 0L) .leave_if_handled(abs(.at(n, 1L)) > 2147483647L)
  if (length(n) == 0L || is.na(.at(n, 1L)) || .at(n, 1L) > 2147483647L) {
    stop(paste0("invalid '", name, "' value (too large or NA)"))
  }
  .as_count(.at(n, 1L), paste0("invalid '", name, "' value (< 0)"))
}

.matrix_other_extent <- function(n, extent) {
  if (extent == 0L && n > 0L) stop("data is too long")
  if (extent == 0L) 0L else .quietly((n - 1L) %/% extent + 1L)
}

.matrix_check_fill <- function(n, rows, columns) {
  cells <- as.double(rows) * columns
  if (n <= 1L || n == cells) return(NULL)
  misfits <- function(extent) extent > 0L && n %% extent != 0L && extent %% n != 0L
  if (cells == 0) {
    warning("non-empty data for zero-extent matrix")
  } else if (cells %% n != 0) {
    if (misfits(rows)) {
      warning("data length [", n, "] is not a sub-multiple or multiple of the number of rows [", rows, "]")
    } else if (misfits(columns)) {
      warning("data length [", n, "] is not a sub-multiple or multiple of the number of columns [", columns, "]")
    } else {
      warning("data length differs from size of matrix: [", n, " != ", rows, " x ", columns, "]")
    }
  }
  NULL
}

.array_data <- function(data) {
  if (is.null(data)) stop("'data' must be of a vector type, was 'NULL'")
  .bare(as.vector(data))
}

matrix <- function(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL) {
  values <- .array_data(data)
  n <- length(values)
  rows <- if (missing(nrow)) n else .matrix_extent(nrow, "nrow")
  columns <- .matrix_extent(ncol, "ncol")
  if (missing(nrow) && !missing(ncol)) rows <- .matrix_other_extent(n, columns)
  if (missing(ncol) && !missing(nrow)) columns <- .matrix_other_extent(n, rows)
  .matrix_check_fill(n, rows, columns)
  position <- function(i, j) .quietly(if (byrow) (i - 1L) * columns + j else (j - 1L) * rows + i)
  source <- .or_missing_value(values)
  if (is.list(source)) {
    result <- source[.bare(.generate_matrix(rows, columns, function(i, j) .wrap_index(position(i, j), length(source))))]
    dim(result) <- c(rows, columns)
  } else {
    result <- .generate_matrix(rows, columns, function(i, j) .recycled_at(source, position(i, j)))
  }
  if (!is.null(dimnames)) dimnames(result) <- dimnames
  result
}

#' @forces nc nr
mat.or.vec <- function(nr, nc) if (nc == 1L) numeric(nr) else matrix(0, nr, nc)

.array_size <- function(extents) {
  size <- 1L
  for (extent in extents) size <- size * extent
  size
}

array <- function(data = NA, dim = length(data), dimnames = NULL) {
  if (length(dim) == 0L) stop("'dims' cannot be of length 0")
  if (is.object(dim) || is.array(dim)) .leave_to_r("The extents of an array are not a plain vector.")
  result <- rep_len(.array_data(data), .as_count(.product(trunc(dim)), "negative length vectors are not allowed"))
  dim(result) <- dim
  if (!is.null(dimnames)) dimnames(result) <- dimnames
  result
}

#' @generic @takes data.frame dist
as.matrix <- function(x, ...) {
  .check_no_dots(...)
  if (inherits(x, "data.frame")) return(.data_frame_matrix(x))
  if (inherits(x, "dist")) return(.dist_matrix(x))
  if (is.matrix(x)) x else matrix(x, dimnames = if (!is.null(names(x))) list(names(x), NULL))
}

#' @generic
as.array <- function(x, ...) {
  if (is.array(x)) return(x)
  if (!is.null(attr(x, "class"))) .refuse("as.array() can be compiled only for plain vectors.")
  is_named <- !is.null(names(x)) && !.rarely(length(x) == 0L)
  .with_other_attributes(array(x, length(x), if (is_named) list(names(x))), x)
}

#' @generic @takes data.frame
t <- function(x) {
  if (inherits(x, "data.frame")) return(t(.data_frame_matrix(x)))
  if (is.null(x) || length(dim(x)) > 2L) stop("argument is not a matrix")
  if (inherits(x, "factor")) .refuse("t() cannot be compiled for a factor.")
  if (is.matrix(x)) {
    result <- if (is.list(x)) {
      matrix(x, ncol(x), nrow(x), byrow = TRUE)
    } else {
      .generate_matrix(ncol(x), nrow(x), function(i, j) .at(x, j, i))
    }
    if (!is.null(dimnames(x))) dimnames(result) <- dimnames(x)[c(2L, 1L)]
  } else {
    result <- .bare(x)
    dim(result) <- c(1L, length(x))
    if (!is.null(names(x))) dimnames(result) <- if (is.array(x)) c(list(NULL), dimnames(x)) else list(NULL, names(x))
  }
  .with_other_attributes(result, x)
}

# How far apart neighbours along each axis are stored.
.array_strides <- function(extents) {
  .generate(length(extents), function(axis) .array_size(extents[seq_len(axis - 1L)]))
}

# How far from the first cell the k-th cell of a block lies, given the block's extents and strides.
.array_offset <- function(k, extents, strides) {
  offset <- 0L
  rest <- k - 1L
  for (axis in seq_along(extents)) {
    offset <- .quietly(offset + rest %% .at(extents, axis) * .at(strides, axis))
    rest <- rest %/% .at(extents, axis)
  }
  offset
}

# Axes as constant integers, whether they were given by number or by name.
.array_axes <- function(x, axes) {
  if (is.object(axes)) .refuse("A margin is compiled only as numbers or names.")
  if (!is.character(axes)) return(seq_along(dim(x))[.constant(axes)])
  if (is.null(names(dimnames(x)))) stop("'X' must have named dimnames")
  .bare(.with_names(seq_along(dim(x)), names(dimnames(x)))[.constant(axes)])
}

#' @generic @takes table
aperm <- function(a, perm = NULL, resize = TRUE, ...) {
  .check_no_dots(...)
  if (!is.array(a)) stop("invalid first argument, must be an array")
  if (is.list(a)) .refuse("aperm() cannot be compiled for a list.")
  rank <- length(dim(a))
  axes <- if (is.null(perm)) rank:1L else .array_axes(a, perm)
  if (length(axes) != rank) stop("'perm' is of wrong length ", length(axes), " (!= ", rank, ")")
  if (anyNA(axes)) stop("value out of range in 'perm'")
  for (axis in seq_len(rank)) if (.count(axes == axis) != 1L) stop("invalid 'perm' argument")
  extents <- dim(a)[axes]
  strides <- .array_strides(dim(a))[axes]
  result <- .generate(length(a), function(k) .at(a, .array_offset(k, extents, strides) + 1L))
  dim(result) <- if (resize) extents else dim(a)
  if (resize && !is.null(dimnames(a))) dimnames(result) <- dimnames(a)[axes]
  if (inherits(a, "table")) class(result) <- class(a)
  result
}

drop <- function(x) {
  if (!is.array(x) || .count(dim(x) == 1L) == 0L) x else .with_other_attributes(.array_dropped(x), x)
}

.array_dropped <- function(x) {
  result <- .bare(x)
  if (is.matrix(x)) {
    if (is.null(dimnames(x))) return(result)
    if (length(x) == 1L && !is.null(rownames(x)) && !is.null(colnames(x))) return(result)
    by_row <- nrow(x) != 1L || (ncol(x) == 1L && is.null(colnames(x)))
    return(.with_names(result, if (by_row) rownames(x) else colnames(x)))
  }
  kept <- .constant(which(dim(x) != 1L))
  if (length(kept) == 0L) return(.with_names(result, .only_labels(dimnames(x))))
  if (length(kept) == 1L) return(.with_names(result, .axis_names(x, kept)))
  dim(result) <- dim(x)[kept]
  .label_axes(result, dimnames(x)[kept])
}

.only_labels <- function(labels) if (length(unlist(labels)) == 1L) unlist(labels, use.names = FALSE)

.label_axes <- function(x, labels) {
  labelled <- FALSE
  if (!is.null(labels)) for (axis in labels) labelled <- labelled || !is.null(axis)
  if (labelled) dimnames(x) <- labels
  x
}
