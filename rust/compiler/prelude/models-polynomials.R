# Polynomial bases for a model's formula.

# Orthogonal polynomials by Forsythe's three-term recurrence, whose constants are found here unless they are given.
.poly_orthogonal <- function(x, degree, coefs) {
  n <- length(x)
  alpha <- if (is.null(coefs)) numeric(degree) else as.double(coefs$alpha)
  norm2 <- if (is.null(coefs)) c(1, n, numeric(degree)) else as.double(coefs$norm2)
  if (length(alpha) < degree || length(norm2) < degree + 2L) .leave_to_r("poly() has too few coefficients.")
  basis <- .generate_matrix(n, degree, function(i, j) 0)
  earlier <- numeric(n)
  current <- earlier + 1
  for (j in seq_len(degree)) {
    if (is.null(coefs)) .at(alpha, j) <- .sum(x * current^2) / .at(norm2, j + 1L)
    following <- (x - .at(alpha, j)) * current - .at(norm2, j + 1L) / .at(norm2, j) * earlier
    earlier <- current
    current <- following
    if (is.null(coefs)) .at(norm2, j + 2L) <- .sum(current^2)
    size <- .quietly(sqrt(.at(norm2, j + 2L)))
    for (i in seq_len(n)) .at(basis, i, j) <- .at(current, i) / size
  }
  attr(basis, "coefs") <- list(alpha = alpha, norm2 = norm2)
  basis
}

#' @makes poly
poly <- function(x, ..., degree = 1, coefs = NULL, raw = FALSE, simple = FALSE) {
  # R's basis comes from a factorisation.
  known <- if (is.null(coefs) && !raw) .by_r("stats::poly", x, ..., degree = degree, simple = simple)
  if (!is.null(known)) return(known)
  if (...length() == 1L) degree <- ..1
  if (...length() > 1L || !.known_scalar(degree) || !is.numeric(x) || !is.null(dim(x))) {
    .refuse("poly() is compiled for one numeric vector.")
  }
  if (degree < 1) stop("'degree' must be at least 1")
  count <- .quietly(as.integer(degree))
  values <- as.double(x)
  if (is.na(count)) .leave_to_r("poly() has a degree that is too large.")
  if (raw) {
    basis <- .generate_matrix(length(x), count, function(i, j) .at(values, i)^j)
  } else {
    if (is.null(coefs) && anyNA(x)) stop("missing values are not allowed in 'poly'")
    if (is.null(coefs) && .count(is.infinite(values)) > 0L) stop("NA/NaN/Inf in foreign function call (arg 1)")
    if (is.null(coefs) && degree >= length(unique(values))) stop("'degree' must be less than number of unique points")
    # R's own basis loses digits, and then its rank, at high degrees.
    if (.rarely(count > 12L)) .leave_to_r("poly() has a degree above 12.")
    basis <- .poly_orthogonal(values, count, coefs)
  }
  dimnames(basis) <- list(if ((raw || is.null(coefs)) && !is.object(x)) names(x), as.character(seq_len(count)))
  if (simple) return(`attr<-`(basis, "coefs", NULL))
  attr(basis, "degree") <- seq_len(count)
  class(basis) <- c("poly", "matrix")
  basis
}
