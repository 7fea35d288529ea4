# Conformance cases that each schedule has a use for, small enough for Oclgrind. No size fills a team or a tile.

case("folds over a column, beside one that no element changes", {
  A <- matrix(rnorm(131 * 5), 131)
  A[7, 2] <- NA
  w <- runif(131)
  gpuSapply(1:5, function(j) c(sum(A[, j] * w) / sum(exp(w)), max(A[, j]), which.min(A[, j]), var(A[, j])))
})

case("a long fold", {
  x <- runif(4500)
  gpuSapply(1:3 / 2, function(p) sum((x - p)^2))
})

case("a matrix times each column", {
  A <- matrix(rnorm(37 * 21), 37)
  B <- matrix(rnorm(21 * 19), 21)
  gpuSapply(1:19, function(j) A %*% B[, j])
})

case("an error in the middle of a fold", errors = TRUE, {
  x <- c(runif(100), NA, runif(30))
  gpuSapply(1:3, function(i) sum(vapply(x, function(v) if (v > i / 4) v else 0, 0)))
})

case("a product of several tiles keeps NA and Inf to their rows and columns", {
  A <- matrix(rnorm(133 * 33), 133)
  B <- matrix(rnorm(33 * 67), 33)
  A[130, 33] <- NA
  B[1, 65] <- Inf
  gpuSapply(1:67, function(j) A %*% B[, j])
})
