# The lasso by coordinate descent, with 400 rows and 40 predictors, for each penalty on a grid.

job <- list(
  elements = c(gpu = 5000, cpu = 200, tiny = 4),
  inputs = function(m) {
    design <- matrix(rnorm(400 * 40), 400)
    y <- drop(design[, 1:5] %*% c(2, -1, 1, 0.5, 0.5)) + rnorm(400)
    list(design = design, y = y, lambda = seq(0.01, 1, length.out = m))
  },
  fun = function(i, design, y, lambda) {
    beta <- numeric(ncol(design))
    residual <- y
    for (cycle in 1:20) {
      for (j in seq_along(beta)) {
        column <- design[, j]
        residual <- residual + column * beta[j]
        pull <- mean(column * residual)
        beta[j] <- sign(pull) * max(abs(pull) - lambda[i], 0) / mean(column^2)
        residual <- residual - column * beta[j]
      }
    }
    c(size = sum(beta != 0), error = mean(residual^2))
  }
)
