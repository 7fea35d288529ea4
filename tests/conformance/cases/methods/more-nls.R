# Options, accessors and failures of nls.

case("all that is read off a weighted nls fit on a subset", tol = 1e-6, {
  gpuLapply(c(1, 1.5), function(k) {
    d <- Puromycin
    d$rate <- d$rate * k + 3
    fit <- nls(rate ~ top * conc / (half + conc), d, list(top = 200, half = 0.05), subset = state == "treated",
               weights = 1 / sqrt(conc))
    s <- summary(fit, correlation = TRUE)
    list(
      coef(fit), vcov(fit), fitted(fit), resid(fit), residuals(fit, "pearson"), predict(fit), deviance(fit),
      sigma(fit), df.residual(fit), nobs(fit), logLik(fit), AIC(fit), BIC(fit), coef(s), s$sigma, s$df, s$correlation,
      s$residuals, confint.default(fit), predict(fit, data.frame(conc = c(0.1, 2))), fit$convInfo$isConv,
      fit$convInfo$finIter, fit$m$getPars(), weights(fit)
    )
  })
})

case("nls drops or pads the rows with NA", tol = 1e-6, atol = 1e-7, {
  x <- 1:20
  Y <- 5 * exp(-0.2 * x) + matrix(rnorm(60, sd = 0.1), 20)
  Y[c(3, 27, 28)] <- NA
  gpuLapply(1:3, function(j) {
    d <- data.frame(x, y = Y[, j])
    fit <- nls(y ~ a * exp(-b * x), d, c(a = 4, b = 0.1), na.action = na.exclude)
    list(coef(fit), resid(fit), nobs(fit))
  })
})

case("nls with a parameter for each group, a constant and a function of the user's", tol = 1e-6, {
  saturating <- function(x, top, half) top * x / (half + x)
  gpuSapply(c(1, 1.1), function(power) {
    fit <- nls(log(rate) ~ log(saturating(conc^power, top[state], half)), Puromycin,
               start = list(top = c(200, 160), half = 0.05), control = nls.control(maxiter = 100, nDcentral = TRUE))
    coef(fit)
  })
})

case("a handler sees why nls failed", tol = 1e-6, {
  x <- 1:10
  y <- 2 * sqrt(x) + rnorm(10, sd = 0.1)
  gpuLapply(list(c(1, 0.4), c(0, 1), c(1, 400), c(1, -9)), function(s) {
    tryCatch(coef(nls(y ~ a * x^b, start = list(a = s[1], b = s[2]))), error = function(e) conditionMessage(e))
  })
})

case("a failed nls fit is skipped by try", tol = 1e-6, {
  x <- 1:10
  y <- 2 * sqrt(x) + rnorm(10, sd = 0.1)
  gpuSapply(c(1, 50), function(most) {
    fit <- try(nls(y ~ a * x^b, start = list(a = 1, b = 1), control = list(maxiter = most)), silent = TRUE)
    if (inherits(fit, "try-error")) NA else predict(fit, list(x = 20))
  })
})

case("nls stops at its limit of steps", errors = TRUE, {
  x <- 1:10
  gpuSapply(1:2, function(k) {
    y <- k * sqrt(x) + sin(x)
    coef(nls(y ~ a * x^b, start = list(a = 5, b = 2), control = list(maxiter = 2)))
  })
})

case("nls with bounds by the port algorithm", tol = 1e-4, {
  gpuSapply(c(150, 185, 400), function(most) {
    fit <- nls(rate ~ top * conc / (half + conc), Puromycin, list(top = 100, half = 1), algorithm = "port",
               lower = c(0, 0.001), upper = c(most, Inf))
    c(coef(fit), sqrt(diag(vcov(fit))), deviance(fit))
  })
})

case("nls with a model that gives its own gradient", tol = 1e-8, {
  curve <- function(x, a, b) structure(a * exp(b * x), gradient = cbind(a = exp(b * x), b = a * x * exp(b * x)))
  x <- 1:8
  gpuSapply(1:2, function(k) {
    y <- k * exp(0.3 * x) + cos(x)
    coef(nls(y ~ curve(x, a, b), start = c(a = 1, b = 0.2)))
  })
})
