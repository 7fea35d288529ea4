# Fits of ARIMA models. The search stops at a relative 1e-8 of the likelihood, and the variances come from differences.

case("coefficients and standard errors of simulated ARMA series", tol = 1e-5, needs_doubles = TRUE, {
  gpuReplicate(4, {
    fit <- arima(10 + arima.sim(list(ar = 0.6, ma = 0.3), 100), order = c(1, 0, 1))
    c(coef(fit), sqrt(diag(vcov(fit))), fit$sigma2, fit$loglik, AIC(fit), BIC(fit), nobs(fit), residuals(fit)[c(1, 100)])
  }, .seed = 42L)
})

case("choosing the orders by AIC", tol = 1e-6, needs_doubles = TRUE, {
  orders <- expand.grid(p = 0:2, d = 0:1, q = 0:1)
  gpuMapply(function(p, d, q) arima(lh, order = c(p, d, q), method = "ML")$aic, orders$p, orders$d, orders$q)
})

case("forecasts of the airline model from each origin", tol = 1e-4, needs_doubles = TRUE, {
  y <- log(as.numeric(AirPassengers))
  gpuLapply(c(100, 120), function(n) {
    fit <- arima(ts(y[1:n], start = 1949, frequency = 12), c(0, 1, 1), seasonal = c(0, 1, 1))
    list(fit$coef, predict(fit, n.ahead = 3))
  })
})

case("a trend with autoregressive errors and gaps", tol = 1e-4, needs_doubles = TRUE, {
  year <- seq_along(LakeHuron) - 45
  gpuLapply(c(10, 50), function(gap) {
    level <- LakeHuron
    level[gap] <- NA
    fit <- arima(level, c(2, 0, 0), xreg = year)
    list(fit$coef, fit$var.coef, fit$nobs, predict(fit, 2, newxreg = 54:55)$pred)
  })
})

case("conditional sums of squares, with a coefficient that is fixed", tol = 1e-5, needs_doubles = TRUE, {
  gpuLapply(c(0, -0.2), function(second) {
    fit <- arima(lh, c(3, 0, 0), method = "CSS", fixed = c(NA, second, NA, NA), transform.pars = FALSE)
    fit[c("coef", "sigma2", "var.coef", "mask", "loglik", "aic", "arma", "residuals", "code", "n.cond")]
  })
})

case("forecasts from a fit that is passed in", tol = 1e-9, needs_doubles = TRUE, {
  fit <- arima(USAccDeaths, c(0, 1, 1), c(0, 1, 1))
  gpuLapply(2:3, function(steps) predict(fit, n.ahead = steps))
})

case("an explosive series fails in arima, and a handler sees that", tol = 1e-5, needs_doubles = TRUE, {
  gpuSapply(c(0.5, 1.2), function(rate) {
    x <- rate^(1:30) + sin((1:30)^2)
    tryCatch(arima(x, c(1, 0, 0), include.mean = FALSE)$coef[[1]], error = function(e) NA_real_)
  })
})
