# Random matrices.

#' @single n df @forces n df Sigma
rWishart <- function(n, df, Sigma) {
  if (!is.matrix(Sigma) || !is.double(Sigma) || nrow(Sigma) != ncol(Sigma)) stop("'scal' must be a square, real matrix")
  p <- nrow(Sigma)
  if (p == 0L || !is.finite(df) || !is.finite(n)) .leave_to_r("rWishart() got an empty matrix, or no finite number.")
  root <- .cholesky_by_columns(.linear_matrix(Sigma), p, function(rest, order) {
    if (is.na(rest) || rest <= 0) stop("'scal' matrix is not positive-definite")
    .quietly(sqrt(rest))
  })
  if (df < p) stop("inconsistent degrees of freedom and dimension")
  count <- if (n < 1) 1L else as.integer(n)
  draws <- numeric(as.double(p) * p * count)
  # Bartlett's triangle. R draws a column's diagonal cell before those above it.
  triangle <- .generate_matrix(p, p, function(i, j) 0)
  .quietly(for (draw in seq_len(count)) {
    for (j in seq_len(p)) {
      .at(triangle, j, j) <- sqrt(.random_chisq(as.double(df) - (j - 1L)))
      for (i in seq_len(j - 1L)) .at(triangle, i, j) <- .random_standard_normal()
    }
    square <- crossprod(triangle %*% root)
    for (k in .any_order(length(square))) .at(draws, (draw - 1L) * length(square) + k) <- .at(square, k)
  })
  dim(draws) <- c(p, p, count)
  draws
}
