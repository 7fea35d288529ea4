# Normal draws by the symmetric square root, which no choice of signs changes. Tested against mvtnorm 1.1-3.
#
# The other methods, and rmvt(), dmvnorm() and dmvt(), compile from their source.

.mvtnorm_root <- function(sigma) {
  a <- .linear_matrix(sigma)
  if (length(a) == 0L || nrow(a) != ncol(a) || .count(!is.finite(a)) > 0L) {
    .leave_to_r("A covariance matrix is empty, not square or not finite.")
  }
  parts <- .by_r("base::eigen", sigma, symmetric = TRUE)
  if (is.null(parts)) parts <- .eigen_symmetric(a)
  if (.least(parts$values) < -sqrt(.epsilon()) * abs(.at(parts$values, 1L))) {
    warning("sigma is numerically not positive semidefinite")
  }
  roots <- .elementwise(function(value) .quietly(sqrt(.greater(value, 0))), parts$values)
  tcrossprod(.scaled_columns(parts$vectors, roots), parts$vectors)
}

#' @single n @forces sigma/checkSymmetry mean/checkSymmetry
`mvtnorm::rmvnorm` <- function(n, mean = rep(0, nrow(sigma)), sigma = diag(length(mean)),
                               method = c("eigen", "svd", "chol"), pre0.9_9994 = FALSE, checkSymmetry = TRUE) {
  method <- match.arg(method)
  if (method != "eigen" || !is.matrix(sigma) || !is.numeric(mean) || !is.null(dim(mean))) {
    .refuse("rmvnorm() cannot be compiled for these arguments.", "Give it a vector of means and a matrix.")
  }
  if (checkSymmetry && !isSymmetric(.linear_matrix(sigma), tol = sqrt(.epsilon()))) {
    stop("sigma must be a symmetric matrix")
  }
  p <- nrow(sigma)
  if (length(mean) != p) stop("mean and sigma have non-conforming size")
  root <- .mvtnorm_root(sigma)
  if (!isTRUE(n >= 1 && n == floor(n))) .leave_to_r("The number of draws is not a positive count.")
  draws <- matrix(rnorm(n * p), n, p, byrow = !pre0.9_9994) %*% root
  draws <- .generate_matrix(nrow(draws), p, function(i, j) .at(draws, i, j) + .at(mean, j))
  if (!is.null(names(mean))) dimnames(draws) <- list(NULL, names(mean))
  draws
}
