# What R has changed since 4.2. The answer is that of the R that runs.

case("base functions follow the version of R", {
  gpuLapply(1:2, function(k) list(
    NCOL(NULL), is.atomic(NULL), seq.int(k, 0, by = -1L), factor(c(TRUE, k > 1L), 0:1), Im(c(NA, k * 1i)),
    Im(c(NA_real_, k * 1i)), unclass(summary(c(k, NA))), suppressWarnings(dpois(k + 1e-8, 1))
  ))
})

case("quantiles follow the version of R", {
  probs <- seq(0, 1, 0.01)
  gpuLapply(1:9, function(type) quantile(1:25, probs, names = FALSE, type = type))
})

case("fits and roots follow the version of R", {
  d <- data.frame(x = c(0.3, 1.1, 2.4, 2.9, 4.2, 5), count = c(1, 0, 3, 2, 7, 6))
  gpuSapply(1:2, function(k) {
    fit <- glm(count * k ~ x, quasipoisson, d)
    c(sigma(fit), attr(logLik(fit), "df"), uniroot(log, c(0, 2 + k))$iter)
  })
}, tol = 1e-8)
