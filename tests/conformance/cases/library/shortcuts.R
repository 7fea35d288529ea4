# Work that the compiler leaves out, or does in another way than it is written.

case("the first few of an order are those of the whole", {
  A <- matrix(round(rnorm(60 * 11), 1), 60)
  A[c(2, 70, 71)] <- c(NA, NaN, NA)
  gpuLapply(1:11, function(j) {
    d <- A[, j]
    ranked <- order(-d)
    list(order(d)[1:j], ranked[2:4], head(order(d, na.last = FALSE), 3), sort(d, decreasing = TRUE)[seq_len(j - 1L)])
  })
})

case("more of a sort is asked for than there is", {
  x <- c(rnorm(17), NA, NA, NA)
  gpuLapply(c(1L, 17L, 18L, 20L, 25L, 200L), function(k) list(sort(x * k)[1:k], order(x * k)[1:k]))
})

case("many of a sort are asked for", {
  x <- sample(300L, replace = TRUE)
  gpuSapply(c(3L, 128L, 129L, 290L), function(k) c(sum(sort(x %% k)[1:k]), order(x %% k)[k]))
})

case("a sort that is also read whole is made whole", {
  x <- rnorm(50)
  gpuSapply(1:3, function(k) {
    sorted <- sort(x^k)
    c(sorted[1:2], sorted[length(sorted)], sum(sorted * seq_along(sorted)))
  })
})

case("the nearest neighbours are found among tied and missing distances", {
  train <- matrix(as.double(sample(3L, 600, replace = TRUE)), ncol = 3)
  train[7, 2] <- NA
  gpuSapply(1:10, function(i) {
    squares <- rowSums(sweep(train, 2, train[i + 7L, ] + 0.1)^2)
    c(order(sqrt(squares))[1:12], order(colSums((t(train) - train[i + 7L, ])^2), decreasing = TRUE)[1:3])
  })
})

case("a search that is written as a loop finds the first of the nearest", {
  sites <- matrix(round(rnorm(400), 1), 4)
  gpuSapply(1:10, function(i) {
    best <- Inf
    at <- 0L
    for (k in 11:100) {
      d <- sqrt(sum((sites[, k] - sites[, i])^2))
      if (d < best) {
        best <- d
        at <- k
      }
    }
    c(best, at)
  })
})

case("a fit has every field whether or not its columns are far from zero", tol = 1e-8, {
  d <- data.frame(year = 1981:2020 + 0, x = rnorm(40), w = runif(40))
  Y <- matrix(rnorm(120) + d$year / 10, 40)
  gpuLapply(1:3, function(j) {
    fit <- lm(Y[, j] ~ year + x, d, weights = w)
    plain <- lm.fit(cbind(d$x, d$year), Y[, j])
    list(summary(fit)$coefficients, residuals(fit), hatvalues(fit), plain$coefficients, plain$effects, plain$qr$qr)
  })
})

case("fits that are nearly or wholly collinear, or perfect, are made as R makes them", tol = 1e-7, {
  x <- rnorm(30)
  noise <- matrix(rnorm(60), 30)
  gpuMapply(function(gap, error) {
    lm.fit(cbind(1, x, x + gap * noise[, 1]), 2 - x + error * noise[, 2])[c("coefficients", "rank")]
  }, c(1, 1e-3, 0, 1e-9, 1), c(1, 1, 1, 1, 1e-4), SIMPLIFY = FALSE)
})

case("a fit of values that are not finite fails", errors = TRUE, {
  x <- rnorm(30)
  gpuSapply(c(1, Inf), function(k) lm.fit(cbind(1, x * k), x^2)$coefficients)
})

case("a summary follows factors that were edited", tol = 1e-8, {
  x <- rnorm(30)
  y <- x + rnorm(30)
  gpuSapply(2:3, function(k) {
    fit <- lm(y ~ x)
    fit$qr$qr <- fit$qr$qr * k
    vcov(fit)
  })
})

case("a generalised fit has the weights and the factors of its last step", tol = 1e-7, {
  x <- rnorm(50, 40, 5)
  Y <- matrix(rpois(100, exp(x / 30)), 50)
  gpuLapply(1:2, function(j) {
    fit <- glm(Y[, j] ~ x, family = poisson)
    share <- glm(pmin(Y[, j], 6) / 6 ~ x, family = binomial, weights = rep(6, 50))
    list(fit$weights, fit$qr$qr, fit$iter, summary(fit)$coefficients, vcov(share), deviance(share), fitted(share))
  })
})

case("a density's set-up is harmless where no pass needs it", {
  x <- c(rexp(30), NA)
  gpuSapply(c(0.5, 3, 50, NA, Inf), function(shape) sum(dgamma(x, shape, 2, log = TRUE), na.rm = TRUE))
})

case("the logs of data are the same in every step, and warn only where they are taken", {
  x <- rnorm(40)
  gpuSapply(1:3, function(k) {
    y <- x * k
    total <- 0
    while (total < 50) total <- total + 9 + sum(sapply(y, function(v) if (v > total / 20) log(v) else exp(v) / 9))
    total
  })
})
