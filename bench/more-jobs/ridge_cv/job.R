# The cross-validated error of ridge regression with 30 predictors, for each penalty on a grid.

job <- list(
  elements = c(gpu = 5000, cpu = 200, tiny = 4),
  inputs = function(m) {
    design <- matrix(rnorm(300 * 30), 300)
    y <- drop(design %*% rnorm(30, sd = 0.3)) + rnorm(300)
    list(design = design, y = y, fold = sample(rep(1:5, 60)), lambda = exp(seq(-3, 6, length.out = m)))
  },
  fun = function(i, design, y, fold, lambda) {
    errors <- sapply(1:5, function(k) {
      train <- design[fold != k, ]
      beta <- solve(crossprod(train) + lambda[i] * diag(ncol(design)), crossprod(train, y[fold != k]))
      mean((y[fold == k] - design[fold == k, ] %*% beta)^2)
    })
    mean(errors)
  }
)
