# The parametric bootstrap of the Kolmogorov-Smirnov distance to a fitted lognormal, for 800 values.

job <- list(
  elements = c(gpu = 1e5, cpu = 5000, tiny = 20),
  random = TRUE,
  inputs = function(m) list(n = 800),
  fun = function(i, n) {
    x <- sort(rlnorm(n, 1, 0.5))
    fitted <- plnorm(x, mean(log(x)), sd(log(x)))
    max((1:n) / n - fitted, fitted - (0:(n - 1)) / n)
  }
)
