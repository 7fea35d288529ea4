# Square systems: LU factors, triangular solves, determinants.

# from:to, or nothing when `to` is lower. The bounds spare it the checks that would keep an unused loop alive.
.linear_span <- function(from, to) .quietly(seq_len(.sure_length(to - from + 1L)) + (from - 1L))

# A double matrix without dimnames; a vector becomes one column.
.linear_matrix <- function(x) {
  if (!(is.double(x) || is.integer(x) || is.logical(x)) || length(dim(x)) > 2L || inherits(x, "dist")) {
    .refuse("Linear algebra is compiled only for real vectors and matrices.", "Convert a data frame with as.matrix().")
  }
  values <- as.double(.bare(x))
  dim(values) <- c(NROW(x), NCOL(x))
  values
}

.linear_row_names <- function(x) if (is.matrix(x)) rownames(x) else names(x)

.linear_column_names <- function(x) if (is.matrix(x)) colnames(x)

.linear_identity <- function(n, columns = n) .generate_matrix(n, columns, function(i, j) as.double(i == j))

# The solution `x` in the form of the right-hand side `b`, with `labels` for its rows.
.linear_solution <- function(x, b, labels) {
  if (!is.matrix(b)) return(setNames(.bare(x), labels))
  if (!is.null(labels) || !is.null(colnames(b))) dimnames(x) <- list(labels, colnames(b))
  x
}

# Gaussian elimination with partial pivoting. `zero` is the first column without a pivot, or 0.
.linear_lu <- function(a) {
  n <- nrow(a)
  rows <- .generate(n, identity)
  sign <- 1L
  zero <- 0L
  for (k in seq_len(n)) {
    best <- .linear_pivot_row(a, k, n)
    if (best != k) {
      sign <- -sign
      row <- .at(rows, k)
      .at(rows, k) <- .at(rows, best)
      .at(rows, best) <- row
      for (j in seq_len(n)) {
        cell <- .at(a, k, j)
        .at(a, k, j) <- .at(a, best, j)
        .at(a, best, j) <- cell
      }
    }
    pivot <- .at(a, k, k)
    if (!is.na(pivot) && pivot == 0) {
      if (zero == 0L) zero <- k
    } else {
      a <- .linear_eliminate(a, k, n, pivot)
    }
  }
  list(factors = a, rows = rows, sign = sign, zero = zero)
}

.linear_is_shared <- function(n) .in_team() && !(.is_constant(n) && n <= 4L)

.linear_pivot_row <- function(a, k, n) {
  if (.linear_is_shared(n)) {
    sizes <- .quietly(.generate(.sure_length(n - k + 1L), function(i) abs(.at(a, k + i - 1L, k))))
    return(if (is.na(.at(a, k, k))) k else .quietly(k - 1L + .which_greatest(sizes)))
  }
  best <- k
  for (i in .linear_span(k + 1L, n)) if (isTRUE(abs(.at(a, i, k)) > abs(.at(a, best, k)))) best <- i
  best
}

.linear_eliminate <- function(a, k, n, pivot) {
  # Multiplying by the reciprocal, as LAPACK does, makes the same matrices exactly singular.
  scale <- 1 / pivot
  scaled <- function(cell) if (is.finite(scale)) cell * scale else cell / pivot
  if (.linear_is_shared(n)) {
    .quietly({
      rest <- .sure_length(n - k)
      for (i in .any_order(rest)) .at(a, k + i, k) <- scaled(.at(a, k + i, k))
      for (cell in .any_order(.sure_length(rest * rest))) {
        before <- (cell - 1L) %/% .greater(rest, 1L)
        i <- k + cell - before * rest
        j <- k + before + 1L
        .at(a, i, j) <- .at(a, i, j) - .at(a, i, k) * .at(a, k, j)
      }
    })
    return(a)
  }
  for (i in .linear_span(k + 1L, n)) .at(a, i, k) <- scaled(.at(a, i, k))
  for (j in .linear_span(k + 1L, n)) {
    top <- .at(a, k, j)
    for (i in .linear_span(k + 1L, n)) .at(a, i, j) <- .at(a, i, j) - .at(a, i, k) * top
  }
  a
}

# Solves in place for the first `n` rows of `x`, against the triangular matrix whose cells `cell(i, j)` gives.
.linear_substitute <- function(cell, x, n, upper, unit = FALSE) {
  for (j in seq_len(ncol(x))) {
    for (step in seq_len(n)) {
      k <- if (upper) n + 1L - step else step
      value <- .at(x, k, j)
      # A zero that varies still moves the rest.
      if (.is_differentiated() || is.na(value) || value != 0) {
        if (!unit) value <- value / cell(k, k)
        .at(x, k, j) <- value
        for (i in .linear_span(if (upper) 1L else k + 1L, if (upper) k - 1L else n)) {
          .at(x, i, j) <- .at(x, i, j) - value * cell(i, k)
        }
      }
    }
  }
  x
}

.linear_lu_solve <- function(lu, b) {
  n <- nrow(b)
  cell <- function(i, j) .at(lu$factors, i, j)
  x <- .generate_matrix(n, ncol(b), function(i, j) .at(b, .at(lu$rows, i), j))
  .linear_substitute(cell, .linear_substitute(cell, x, n, FALSE, TRUE), n, TRUE)
}

.linear_one_norm <- function(a) {
  .greatest(.generate(ncol(a), function(j) .plain_sum(.generate(nrow(a), function(i) abs(.at(a, i, j))))))
}

# Solving with the factors' comparison matrices bounds the inverse's norm cheaply, which clears most systems.
.linear_check_condition <- function(a, lu, tol) {
  n <- nrow(a)
  size <- .linear_one_norm(a)
  cell <- function(i, j) if (i == j) abs(.at(lu$factors, i, i)) else -abs(.at(lu$factors, j, i))
  ones <- .generate_matrix(n, 1L, function(i, j) 1)
  bound <- .greatest(.bare(.linear_substitute(cell, .linear_substitute(cell, ones, n, FALSE), n, TRUE, TRUE)))
  if (.rarely(!isTRUE(size * bound * tol < 0.5))) {
    reciprocal <- 1 / (size * .linear_one_norm(.linear_lu_solve(lu, .linear_identity(n))))
    if (is.finite(size) && isTRUE(reciprocal < tol / 10)) {
      stop("system is computationally singular: reciprocal condition number = ", reciprocal)
    }
    # R decides by an estimate, which may fall on either side here.
    if (!isTRUE(reciprocal > 2 * tol)) .leave_to_r("A matrix is nearly singular or not finite.")
  }
}

#' @generic @takes qr
solve <- function(a, b, ...) {
  if (inherits(a, "qr")) {
    if (missing(b)) qr.solve(a, ...) else qr.solve(a, b, ...)
  } else if (missing(b)) {
    identity <- .linear_identity(NROW(a))
    if (!is.null(.linear_row_names(a))) dimnames(identity) <- list(NULL, .linear_row_names(a))
    .linear_solve(a, identity, ...)
  } else {
    .linear_solve(a, b, ...)
  }
}

.linear_solve <- function(a, b, tol = .Machine$double.eps, ...) {
  left <- .linear_matrix(a)
  right <- .linear_matrix(b)
  n <- nrow(left)
  if (n == 0L) stop("'a' is 0-diml")
  if (ncol(left) != n) stop("'a' (", n, " x ", ncol(left), ") must be square")
  if (ncol(right) == 0L) stop("no right-hand side in 'b'")
  if (nrow(right) != n) {
    stop("'b' (", nrow(right), " x ", ncol(right), ") must be compatible with 'a' (", n, " x ", n, ")")
  }
  lu <- .linear_lu(left)
  if (lu$zero > 0L) stop("Lapack routine dgesv: system is exactly singular: U[", lu$zero, ",", lu$zero, "] = 0")
  if (tol > 0) .linear_check_condition(left, lu, tol)
  .linear_solution(.linear_lu_solve(lu, right), b, .linear_column_names(a))
}

#' @generic
determinant <- function(x, logarithm = TRUE, ...) {
  if (!is.matrix(x) || (is.object(x) && !inherits(x, "matrix"))) .refuse("A determinant needs a plain matrix.")
  a <- .linear_matrix(x)
  if (nrow(a) != ncol(a)) stop("'x' must be a square matrix")
  lu <- .linear_lu(a)
  sign <- lu$sign
  modulus <- if (logarithm) 0 else 1
  for (k in seq_len(nrow(a))) {
    pivot <- .at(lu$factors, k, k)
    if (isTRUE(pivot < 0)) sign <- -sign
    modulus <- if (logarithm) modulus + .log(abs(pivot)) else modulus * abs(pivot)
  }
  if (lu$zero > 0L) {
    sign <- 1L
    modulus <- if (logarithm) -Inf else 0
  }
  attr(modulus, "logarithm") <- as.logical(logarithm)
  result <- list(modulus = modulus, sign = sign)
  class(result) <- "det"
  result
}

det <- function(x, ...) {
  parts <- determinant(x, logarithm = TRUE, ...)
  parts$sign * exp(.bare(parts$modulus))
}

.linear_first_zero <- function(r, n) {
  .which_least(.generate(n, function(k) if (isTRUE(.at(r, k, k) == 0)) 0L else NA_integer_))
}

# The inverse of R'R, for the leading n by n upper triangle of `r`.
.linear_gram_inverse <- function(r, n) {
  inverse <- .linear_substitute(function(i, j) .at(r, i, j), .linear_identity(n), n, TRUE)
  .generate_matrix(n, n, function(i, j) {
    total <- 0
    for (k in .linear_span(if (i > j) i else j, n)) total <- total + .at(inverse, i, k) * .at(inverse, j, k)
    total
  })
}

chol2inv <- function(x, size = NCOL(x), LINPACK = FALSE) {
  if (!missing(LINPACK)) .refuse("The argument 'LINPACK' is defunct.")
  r <- .linear_matrix(x)
  n <- as.integer(size)
  if (is.na(n) || n < 1L) stop("'size' argument must be a positive integer")
  if (!is.matrix(x) && length(x) != 1L) stop("'a' must be a numeric matrix")
  if (n > ncol(r)) stop("'size' cannot exceed ncol(x) = ", ncol(r))
  if (n > nrow(r)) stop("'size' cannot exceed nrow(x) = ", nrow(r))
  zero <- .linear_first_zero(r, n)
  if (zero > 0L) stop("element (", zero, ", ", zero, ") is zero, so the inverse cannot be computed")
  .linear_gram_inverse(r, n)
}

backsolve <- function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  r <- .linear_matrix(r)
  right <- .linear_matrix(x)
  n <- as.integer(k)
  if (is.na(n) || n < 1L || n > nrow(r) || n > ncol(r) || n > nrow(right)) stop("invalid 'k' argument")
  zero <- .linear_first_zero(r, n)
  if (zero > 0L) stop("singular matrix in 'backsolve'. First zero in diagonal [", zero, "]")
  solution <- .linear_substitute(
    function(i, j) if (transpose) .at(r, j, i) else .at(r, i, j),
    .generate_matrix(n, ncol(right), function(i, j) .at(right, i, j)), n, upper.tri != transpose
  )
  if (is.matrix(x)) solution else .bare(solution)
}

forwardsolve <- function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) {
  l <- .linear_matrix(l)
  backsolve(l, x, k, upper.tri, transpose)
}
