# The negative binomial dispersion of each gene's counts in 120 samples, by maximum likelihood.

job <- list(
  elements = c(gpu = 5e4, cpu = 3000, tiny = 20),
  tol = 1e-6,
  inputs = function(m) {
    depth <- runif(120, 0.5, 2)
    list(counts = matrix(rnbinom(120 * m, size = 4, mu = 30 * depth), m, byrow = TRUE), depth = depth)
  },
  fun = function(g, counts, depth) {
    y <- counts[g, ]
    mu <- sum(y) / sum(depth) * depth
    loglik <- function(log_size) sum(dnbinom(y, size = exp(log_size), mu = mu, log = TRUE))
    exp(-optimize(loglik, c(-3, 8), maximum = TRUE)$maximum)
  }
)
