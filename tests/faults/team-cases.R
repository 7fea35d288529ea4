# Conformance cases for teams that own an element's arrays, small enough for Oclgrind.

case("a team sorts, orders and ranks tied values", {
  A <- matrix(round(rnorm(83 * 2), 1), 83)
  A[5, 2] <- NA
  gpuLapply(1:2, function(j) list(sort(A[, j]), order(A[, j], decreasing = TRUE), rank(A[, j])))
})

case("a team sorts inside a function that is written once", tol = 1e-9, {
  A <- matrix(round(rnorm(70 * 3), 1), 70)
  gpuSapply(1:2, function(j) cor(A[, j], A[, j + 1], method = "spearman"))
})

case("a team finds quantiles", {
  x <- rnorm(90)
  gpuSapply(1:2, function(i) c(quantile(x[i:(i + 69)], c(0.1, 0.9)), median(x[-i])))
})

case("a team's draws leave the stream where R does", {
  gpuSapply(c(45, 100), function(n) c(sum(rnorm(n, 1, 2)), runif(1), max(runif(n)), rexp(1)), .seed = 3L)
})

case("a draw that is skipped uses no number", {
  spread <- rep(c(1, 0, 2), 15)
  gpuSapply(1:2, function(i) c(rnorm(45, i, spread), runif(1)), .seed = 3L)
})

case("a team samples with replacement", {
  gpuSapply(c(37L, 70000L), function(n) c(sample.int(n, 90L, replace = TRUE), runif(1)), .seed = 4L)
})

case("a team keeps running totals and filters", {
  x <- rnorm(101)
  gpuLapply(1:2, function(i) list(cumsum(x * i), x[x > i / 4], which(x < -i / 4)))
})

case("a team shares loops inside a sequential one", {
  y <- rnorm(3)
  gpuSapply(c(0.5, 0.9), function(phi) {
    x <- rnorm(50)
    for (value in y) {
      x <- rnorm(50, phi * x)
      weights <- exp(-(x - value)^2)
      x <- x[findInterval((runif(1) + 0:49) / 50, cumsum(weights) / sum(weights)) + 1]
    }
    x
  }, .seed = 5L)
})

case("a team factors and solves", tol = 1e-9, {
  A <- crossprod(matrix(rnorm(30 * 18), 30))
  b <- rnorm(18)
  gpuSapply(1:2, function(i) {
    B <- A + diag(i, 18)
    c(backsolve(chol(B), b, transpose = TRUE), solve(B, b))
  })
})

case("a team fits a resampled regression", tol = 1e-9, {
  X <- cbind(1, rnorm(40))
  y <- rnorm(40)
  gpuSapply(1:2, function(i) {
    rows <- sample(40, replace = TRUE)
    lm.fit(X[rows, ], y[rows])$coefficients
  }, .seed = 6L)
})

case("a team meets a matrix that is not positive definite", errors = TRUE, {
  gpuSapply(1:2, function(i) chol(diag(c(rep(1, 17), 1.5 - i)))[18, 18])
})

case("a team forms cross-products by blocks, and solves with them", tol = 1e-9, {
  X <- matrix(rnorm(37 * 6), 37, dimnames = list(NULL, letters[1:6]))
  counts <- matrix(rpois(37 * 3, 2), 37)
  counts[20, 2] <- NA
  gpuLapply(c(1L, 5L, 37L), function(from) {
    part <- X[-seq_len(from), , drop = FALSE]
    system <- crossprod(part) + diag(6)[6:1, ]
    list(crossprod(part, counts[-seq_len(from), , drop = FALSE]), solve(system, 1:6), det(system))
  })
})
