# The leave-one-out error of a kernel smoother on 600 points, for each bandwidth on a grid.

job <- list(
  elements = c(gpu = 2000, cpu = 100, tiny = 4),
  inputs = function(m) {
    x <- runif(600, 0, 10)
    list(x = x, y = sin(x) + rnorm(600, sd = 0.4), widths = seq(0.05, 2, length.out = m))
  },
  fun = function(i, x, y, widths) {
    left_out <- sapply(seq_along(x), function(j) weighted.mean(y[-j], dnorm(x[-j], x[j], widths[i])))
    mean((y - left_out)^2)
  }
)
