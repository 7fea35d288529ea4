# The Moore-Penrose inverse, which no choice of signs changes. Tested against MASS 7.3-58.2.

#' @single tol @forces X tol
`MASS::ginv` <- function(X, tol = sqrt(.Machine$double.eps)) {
  if (is.complex(X)) .refuse("ginv() is compiled only for real numbers.")
  if (!is.numeric(X) || length(dim(X)) > 2L) stop("'X' must be a numeric or complex matrix")
  a <- .svd_matrix(X)
  parts <- .by_r("base::svd", X)
  if (is.null(parts)) parts <- .svd_unsigned(a, .least(dim(a)), .least(dim(a)))
  least <- tol * .at(parts$d, 1L)
  if (is.na(least)) .leave_to_r("The tolerance of ginv() is not a number.")
  scales <- .elementwise(function(d) if (d > least && d > 0) 1 / d else 0, parts$d)
  tcrossprod(parts$v, .scaled_columns(parts$u, scales))
}
