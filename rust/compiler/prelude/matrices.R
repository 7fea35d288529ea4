# Matrix arithmetic: diagonals, triangles, margins and products.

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

.outer_extents <- function(x) if (is.array(x)) dim(x) else length(x)

.outer_labels <- function(x) {
  if (!is.array(x)) list(names(x)) else if (is.null(dimnames(x))) vector("list", length(dim(x))) else dimnames(x)
}

outer <- function(X, Y, FUN = "*", ...) {
  if (is.list(X) || is.list(Y)) .refuse("outer() cannot be compiled for lists or data frames.")
  if ((is.null(X) || is.null(Y)) && identical(FUN, "*")) stop("requires numeric/complex matrix/vector arguments")
  rows <- length(X)
  columns <- length(Y)
  if (is.character(FUN) && FUN == "*") {
    if (...length() > 0L) stop("using ... with FUN = \"*\" is an error")
    # R takes this for a matrix product, so it is never an integer.
    result <- .generate_matrix(rows, columns, function(i, j) 1 * .at(X, i) * .at(Y, j))
  } else {
    spread <- function(x, position) {
      if (inherits(x, "factor")) return(x[.bare(.generate_matrix(rows, columns, position))])
      values <- .bare(.generate_matrix(rows, columns, function(i, j) .at(x, position(i, j))))
      .with_names(values, if (!is.null(names(x))) names(x)[.bare(.generate_matrix(rows, columns, position))])
    }
    result <- match.fun(FUN)(spread(X, function(i, j) i), spread(Y, function(i, j) j), ...)
  }
  dim(result) <- c(.outer_extents(X), .outer_extents(Y))
  .label_axes(result, c(.outer_labels(X), .outer_labels(Y)))
}

`%o%` <- function(X, Y) outer(X, Y)

#' @forces X Y make.dimnames FUN
kronecker <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  if (make.dimnames || length(dim(X)) > 2L || length(dim(Y)) > 2L) {
    .refuse("kronecker() can be compiled only for vectors and matrices, without make.dimnames.")
  }
  blocks <- outer(.bare(X), .bare(Y), FUN, ...)
  rows <- NROW(Y)
  columns <- NCOL(Y)
  result <- .generate_matrix(NROW(X) * rows, NCOL(X) * columns, function(i, j) {
    in_x <- (j - 1L) %/% columns * NROW(X) + (i - 1L) %/% rows + 1L
    .at(blocks, in_x, (j - 1L) %% columns * rows + (i - 1L) %% rows + 1L)
  })
  if (!is.matrix(X) && !is.matrix(Y)) dim(result) <- length(result)
  result
}

`%x%` <- function(X, Y) kronecker(X, Y)

.product_operand <- function(x) {
  if (is.list(x) || is.character(x)) stop("requires numeric/complex matrix/vector arguments")
  if (is.matrix(x)) unclass(x) else .bare(x)
}

crossprod <- function(x, y = NULL) {
  left <- .product_operand(x)
  right <- if (is.null(y)) left else .product_operand(y)
  if (!is.matrix(left) && !is.matrix(right)) return(t(left) %*% if (length(left) == 1L) t(right) else as.matrix(right))
  product <- t(left) %*% right
  is_small <- .is_constant(length(product)) && length(product) <= 16L
  if (!.in_team() || .is_single() || !is.matrix(left) || !is.matrix(right) || is_small) return(product)
  .like(.crossprod_by_blocks(left, right, is.null(y)), product)
}

# The same sums in the same order. Neighbours in a team would read cells a column apart, so some rows at a time are
# first laid side by side.
.crossprod_by_blocks <- function(left, right, is_square) {
  .quietly({
    rows <- nrow(left)
    width <- ncol(left)
    sums <- .generate(.sure_length(width * ncol(right)), function(cell) 0)
    for (block in seq_len(.sure_length((rows + 15L) %/% 16L))) {
      done <- (block - 1L) * 16L
      height <- .lesser(.sure_length(rows - done), 16L)
      # It stores, since what is generated would be fused into its reader.
      turned <- function(x) {
        cells <- .generate(.sure_length(ncol(x) * 16L), function(cell) 0)
        for (cell in .any_order(.sure_length(ncol(x) * height))) {
          before <- (cell - 1L) %/% .greater(ncol(x), 1L)
          .at(cells, cell) <- as.double(.at(x, done + before + 1L, cell - before * ncol(x)))
        }
        cells
      }
      a <- turned(left)
      b <- if (is_square) a else turned(right)
      for (cell in .any_order(length(sums))) {
        before <- (cell - 1L) %/% .greater(width, 1L)
        total <- .at(sums, cell)
        for (k in seq_len(height)) {
          total <- .fma(.at(a, cell + (k - 1L - before) * width), .at(b, before + 1L + (k - 1L) * ncol(right)), total)
        }
        .at(sums, cell) <- total
      }
    }
    sums
  })
}

tcrossprod <- function(x, y = NULL) {
  left <- .product_operand(x)
  right <- if (is.null(y)) left else .product_operand(y)
  if (is.matrix(right)) return(left %*% t(right))
  if (!is.matrix(left)) return(as.matrix(left) %*% t(right))
  left %*% if (nrow(left) == 1L) as.matrix(right) else t(right)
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
