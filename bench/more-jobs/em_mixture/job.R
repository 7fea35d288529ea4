# A mixture of two normals, fitted by EM to 1,000 values from each of many random starts.

job <- list(
  elements = c(gpu = 2e4, cpu = 200, tiny = 6),
  random = TRUE,
  inputs = function(m) list(y = c(rnorm(600), rnorm(400, 3, 0.7))),
  fun = function(i, y) {
    mu <- sort(sample(y, 2))
    sigma <- rep(sd(y), 2)
    share <- 0.5
    for (step in 1:40) {
      first <- share * dnorm(y, mu[1], sigma[1])
      second <- (1 - share) * dnorm(y, mu[2], sigma[2])
      w <- first / (first + second)
      share <- mean(w)
      mu <- c(weighted.mean(y, w), weighted.mean(y, 1 - w))
      sigma <- sqrt(c(weighted.mean((y - mu[1])^2, w), weighted.mean((y - mu[2])^2, 1 - w)))
    }
    sum(log(first + second))
  }
)
