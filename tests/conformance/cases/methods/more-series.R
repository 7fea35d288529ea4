# Filters, correlograms, simulated series, autoregressions and Fourier transforms, with their options.

case("filters of a quarterly series keep its times", {
  gpuLapply(1:2, function(i) {
    x <- UKgas * i
    list(
      stats::filter(x, c(1, 2, 2, 2, 1) / 8), stats::filter(x, 1:3, sides = 1, circular = TRUE),
      stats::filter(x, c(0.5, -0.2), "recursive", init = c(3, i)), stats::filter(x, rep(0.05, 12), "recursive"),
      diffinv(x, lag = 4), diffinv(as.numeric(x), 2, 2, xi = c(1, 4, 2, i))
    )
  })
})

case("filters of each column, and of missing values", {
  gpuLapply(2:3, function(i) {
    x <- cbind(a = as.numeric(lh), b = i)
    x[i * 5, 1] <- NA
    list(stats::filter(x, c(1, -1, 2, 1)), stats::filter(x, 0.5, "recursive"), diffinv(x[, 2, drop = FALSE]))
  })
})

case("a filter that is longer than its series", errors = TRUE, {
  gpuSapply(c(3, 30), function(width) sum(stats::filter(1:20, rep(1, width)), na.rm = TRUE))
})

case("correlograms are returned whole", tol = 1e-9, {
  gpuLapply(1:2, function(i) {
    x <- mdeaths + i * fdeaths
    y <- fdeaths^i
    list(
      acf(x, plot = FALSE), acf(x, 4, "covariance", FALSE, demean = FALSE), pacf(x, plot = FALSE),
      ccf(x, y, 5, plot = FALSE), acf(y, 3, "partial", plot = FALSE)$acf
    )
  })
})

case("correlograms of series with gaps", tol = 1e-9, {
  gpuSapply(1:3, function(i) {
    ends <- c(rep(NA, i), lh)
    c(
      acf(presidents * i, 4, plot = FALSE, na.action = na.pass)$acf, acf(ends, 2, plot = FALSE, na.action = na.omit)$acf,
      pacf(presidents + i, 3, plot = FALSE, na.action = na.pass)$acf, ccf(ends[-(1:i)], lh[-(1:i)], 1, plot = FALSE)$acf
    )
  })
})

case("two series meet at the times that they share", tol = 1e-9, {
  gpuSapply(1:2, function(i) ccf(mdeaths * i, stats::lag(fdeaths, -3), 2, plot = FALSE)$acf)
})

case("a correlogram fails on a missing value", errors = TRUE, {
  gpuSapply(1:2, function(i) pacf(presidents * i, plot = FALSE)$acf[1])
})

case("arima.sim with differences, other innovations and a burn-in of one's own", tol = 1e-9, {
  gpuLapply(c(0.3, -0.8), function(phi) {
    list(
      arima.sim(list(order = c(1, 1, 1), ar = phi, ma = 0.4), 20),
      arima.sim(list(ar = c(phi, 0.1)), 20, innov = rt(20, 5)),
      arima.sim(list(ma = phi), 20, rand.gen = function(n, ...) rexp(n, ...) - 1, n.start = 5, rate = 2)
    )
  }, .seed = 42L)
})

case("arima.sim of white noise warns as R does", warns = TRUE, {
  gpuSapply(c(0, 0.5), function(phi) mean(arima.sim(list(ar = phi), 20)), .seed = 42L)
})

case("arima.sim of a random walk fails", errors = TRUE, {
  gpuSapply(c(0.5, 1), function(phi) mean(arima.sim(list(ar = phi), 20)), .seed = 42L)
})

case("the moments of ARMA models", tol = 1e-9, {
  gpuLapply(c(0.2, 0.9), function(phi) {
    list(ARMAacf(c(phi, -0.25), 0.5, 20), ARMAacf(phi, c(0.3, 0.1), 6, pacf = TRUE), ARMAtoMA(phi, 0.4, 8))
  })
})

case("the fields and forecasts of autoregressions", tol = 1e-8, needs_doubles = TRUE, {
  gpuLapply(1:2, function(i) {
    x <- log(lynx + i)
    walker <- ar(x)
    burg <- ar.burg(x, order.max = 4, var.method = 2)
    squares <- ar.ols(x, order.max = 5, demean = FALSE, intercept = TRUE)
    list(
      walker[c("order", "aic", "resid", "asy.var.coef")], burg[c("ar", "var.pred", "partialacf", "method")],
      squares[c("ar", "aic", "x.intercept", "asy.se.coef")], predict(walker, n.ahead = 5),
      predict(squares, x[1:50], 3, se.fit = FALSE)
    )
  })
})

case("transforms of every length up to 40, and of large primes", tol = 1e-9, atol = 1e-11, {
  gpuLapply(c(0:40, 131, 262, 1009), function(n) fft(cos(seq_len(n)^2), inverse = n %% 2 == 0))
})

case("transforms of matrices keep their shape", tol = 1e-9, atol = 1e-11, {
  gpuLapply(1:2, function(i) {
    x <- volcano[1:12, 1:10]^(1 / i)
    list(fft(x), mvfft(x * 1i, inverse = TRUE), fft(c(a = 1, b = i, c = 3)), nextn(c(13, 1001) * i), nextn(i + 8, 2))
  })
})

case("convolve as a filter", tol = 1e-9, atol = 1e-10, {
  gpuLapply(1:2, function(i) {
    x <- as.numeric(lh) * i
    convolve(x, c(1, 2, 1) / 4, type = "filter")
  })
})

case("a multiple series is filtered and correlated", tol = 1e-9, {
  gpuLapply(1:2, function(i) {
    x <- EuStockMarkets^i
    list(stats::filter(x, 1:2)[1:3, ], acf(x, 2, plot = FALSE))
  })
})
