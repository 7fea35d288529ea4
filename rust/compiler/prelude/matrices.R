# Matrix arithmetic: diagonals, triangles and margins.

.diagonal_of <- function(x, named) {
  n <- .lesser_count(nrow(x), ncol(x))
  values <- .generate(n, function(i) .at(x, i, i))
  if (!named || is.null(rownames(x)) || is.null(colnames(x))) return(values)
  labels <- .take(rownames(x), n, identity)
  if (n > 0L && identical(labels, .take(colnames(x), n, identity))) .with_names(values, labels) else values
}

.diagonal_matrix <- function(values, nrow, ncol) {
  rows <- .matrix_extent(nrow, "nrow")
  columns <- .matrix_extent(ncol, "ncol")
  if (length(values) == 0L && rows > 0L && columns > 0L) stop("'x' must have positive length")
  zero <- .as_type(0L, typeof(values))
  .generate_matrix(rows, columns, function(i, j) if (i == j) .recycled_at(values, i) else zero)
}

#' @forces x nrow ncol
diag <- function(x = 1, nrow, ncol, names = TRUE) {
  if (is.list(x) || is.character(x)) .refuse("diag() can be compiled only for numbers and logicals.")
  if (is.matrix(x)) {
    if (!missing(nrow) || !missing(ncol)) stop("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
    return(.diagonal_of(x, names))
  }
  if (length(dim(x)) > 2L) stop("'x' is an array, but not one-dimensional.")
  if (!missing(nrow)) return(.diagonal_matrix(.bare(x), nrow, if (missing(ncol)) nrow else ncol))
  is_alone <- missing(ncol) && missing(names)
  if (is_alone && (.known_scalar(x) || .rarely(length(x) == 1L))) return(.diagonal_matrix(1, x, x))
  .diagonal_matrix(.bare(x), length(x), if (missing(ncol)) length(x) else ncol)
}

`diag<-` <- function(x, value) {
  if (length(dim(x)) != 2L) stop("only matrix diagonals can be replaced")
  if (is.list(x)) .refuse("The diagonal of a data frame or list cannot be replaced in compiled code.")
  n <- .lesser_count(nrow(x), ncol(x))
  if (length(value) != 1L && length(value) != n) stop("replacement diagonal has wrong length")
  if (.rarely(n == 0L)) return(x)
  type <- .wider_type(typeof(x), typeof(value))
  cell <- function(i, j) if (i == j) .as_type(.recycled_at(value, i), type) else .as_type(.at(x, i, j), type)
  .like(.generate_matrix(nrow(x), ncol(x), cell), x)
}

.matrix_positions <- function(x, as.factor, name, cell) {
  if (as.factor) .refuse("row() and col() cannot be compiled with as.factor = TRUE.")
  if (length(dim(x)) != 2L) stop(paste0("a matrix-like object is required as argument to '", name, "'"))
  .generate_matrix(nrow(x), ncol(x), cell)
}

#' @forces as.factor x
row <- function(x, as.factor = FALSE) .matrix_positions(x, as.factor, "row", function(i, j) i)

#' @forces as.factor x
col <- function(x, as.factor = FALSE) .matrix_positions(x, as.factor, "col", function(i, j) j)

.matrix_mask <- function(x, cell) {
  if (is.null(x)) stop("'data' must be of a vector type, was 'NULL'")
  if (length(dim(x)) == 2L) .generate_matrix(nrow(x), ncol(x), cell) else .generate_matrix(length(x), 1L, cell)
}

upper.tri <- function(x, diag = FALSE) .matrix_mask(x, function(i, j) if (diag) i <= j else i < j)
lower.tri <- function(x, diag = FALSE) .matrix_mask(x, function(i, j) if (diag) i >= j else i > j)

.margin_total <- function(terms, na.rm, average) {
  count <- if (!average) 1L else if (na.rm) .count(!is.na(terms)) else length(terms)
  .sum(if (na.rm) .replace_missing(terms, 0) else terms, count)
}

.margin_totals <- function(x, by_row, na.rm, average) {
  if (by_row) {
    line <- function(i) .generate(ncol(x), function(j) as.double(.at(x, i, j)))
  } else {
    line <- function(j) .generate(nrow(x), function(i) as.double(.at(x, i, j)))
  }
  .generate(if (by_row) nrow(x) else ncol(x), function(k) .margin_total(line(k), na.rm, average))
}

.margin_summary <- function(data, by_row, na.rm, dims, average) {
  x <- .matrix_if_frame(data)
  rank <- length(dim(x))
  if (rank < 2L) stop("'x' must be an array of at least two dimensions")
  if (is.complex(x)) .refuse("Row and column sums cannot be compiled for complex numbers.", "Sum Re() and Im().")
  if (is.character(x) || is.list(x)) stop("'x' must be numeric")
  if (dims < 1L || dims >= rank) stop("invalid 'dims'")
  if (rank == 2L) return(.with_names(.margin_totals(x, by_row, na.rm, average), .axis_names(x, if (by_row) 1L else 2L)))
  leading <- seq_len(.constant(dims))
  flat <- .bare(x)
  dim(flat) <- c(.array_size(dim(x)[leading]), .array_size(dim(x)[-leading]))
  .over_axes(.margin_totals(flat, by_row, na.rm, average), x, if (by_row) leading else seq_len(rank)[-leading])
}

# One value for each cell of those axes of `x`, shaped and labelled like them.
.over_axes <- function(values, x, axes) {
  if (length(axes) == 1L) return(.with_names(values, .axis_names(x, axes)))
  dim(values) <- dim(x)[axes]
  if (!is.null(dimnames(x))) dimnames(values) <- dimnames(x)[axes]
  values
}

#' @takes data.frame @ignores ts @forces x dims na.rm
rowSums <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, TRUE, na.rm, dims, FALSE)

#' @takes data.frame @ignores ts @forces x dims na.rm
colSums <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, FALSE, na.rm, dims, FALSE)

#' @takes data.frame @ignores ts @forces x dims na.rm
rowMeans <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, TRUE, na.rm, dims, TRUE)

#' @takes data.frame @ignores ts @forces x dims na.rm
colMeans <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, FALSE, na.rm, dims, TRUE)

.sweep_check <- function(extents, stats) {
  n <- length(stats)
  size <- .array_size(extents)
  if (n > size) {
    warning("STATS is longer than the extent of 'dim(x)[MARGIN]'")
  } else if (is.array(stats)) {
    if (!identical(.keep(extents, extents > 1L), .keep(dim(stats), dim(stats) > 1L))) {
      warning("length(STATS) or dim(STATS) do not match dim(x)[MARGIN]")
    }
  } else if (n > 1L && n != size) {
    # The values must fill whole leading axes, and then divide the next.
    blocks <- c(.array_strides(extents), size)
    if (.count(n %% blocks != 0L & blocks %% n != 0L) > 0L) warning("STATS does not recycle exactly across MARGIN")
  }
  NULL
}

#' @forces FUN x MARGIN check.margin STATS
sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  combine <- match.fun(FUN)
  if (is.null(dim(x))) stop("'dims' cannot be of length 0")
  axes <- .array_axes(x, MARGIN)
  extents <- dim(x)
  if (length(axes) == 0L || length(STATS) == 0L) .leave_to_r("There is nothing to sweep.")
  if (check.margin) .sweep_check(extents[axes], STATS)
  stats <- .or_missing_value(.array_data(STATS))
  if (length(extents) == 2L && length(axes) == 1L) {
    rows <- extents[[1L]]
    columns <- extents[[2L]]
    complete <- length(stats) == extents[[axes]]
    spread <- .generate_matrix(rows, columns, function(i, j) {
      if (complete) return(.at(stats, if (axes == 1L) i else j))
      .recycled_at(stats, .quietly(if (axes == 1L) (j - 1L) * rows + i else (i - 1L) * columns + j))
    })
  } else {
    layout <- c(axes, seq_along(extents)[-axes])
    strides <- integer(length(extents))
    strides[layout] <- .array_strides(extents[layout])
    spread <- .generate(length(x), function(k) .recycled_at(stats, .array_offset(k, extents, strides) + 1L))
    dim(spread) <- extents
  }
  combine(x, spread, ...)
}

#' @generic
isSymmetric <- function(object, tol = 2.220446049250313e-14, ...) {
  if (!is.matrix(object) || is.complex(object)) .refuse("isSymmetric() can be compiled only for a real matrix.")
  nrow(object) == ncol(object) && isTRUE(all.equal(object, t(object), tolerance = tol, ...))
}

toeplitz <- function(x) {
  if (!is.vector(x) || is.list(x)) .refuse("toeplitz() can be compiled only for a plain vector.")
  .generate_matrix(length(x), length(x), function(i, j) .at(x, abs(i - j) + 1L))
}
