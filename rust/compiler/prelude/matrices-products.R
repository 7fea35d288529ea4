# Outer, Kronecker and cross products.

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

#' @positional 404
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

#' @positional 404
tcrossprod <- function(x, y = NULL) {
  left <- .product_operand(x)
  right <- if (is.null(y)) left else .product_operand(y)
  if (is.matrix(right)) return(left %*% t(right))
  if (!is.matrix(left)) return(as.matrix(left) %*% t(right))
  left %*% if (nrow(left) == 1L) as.matrix(right) else t(right)
}
