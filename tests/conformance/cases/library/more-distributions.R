# Every d, p and q function and the gamma family, on missing, empty and single values.

case("normal and log-normal functions of missing, empty and single values", {
  gpuLapply(list(c(0, 0.3, NA, NaN, -1, 7), numeric(0), 0.9), function(x) {
    p <- abs(x) / (abs(x) + 1.1)
    c(dnorm(x, 1, 2), pnorm(x, 1, 2, lower.tail = FALSE), qnorm(p, 1, 2),
      dlnorm(x, 0.5, 2), plnorm(x, 0.5, 2, lower.tail = FALSE), qlnorm(p, 0.5, 2))
  })
})

case("exponential, uniform and Weibull functions of missing, empty and single values", {
  gpuLapply(list(c(0, 0.3, NA, NaN, -1, 7), numeric(0), 0.9), function(x) {
    p <- abs(x) / (abs(x) + 1.1)
    c(dexp(x, 3), pexp(x, 3, lower.tail = FALSE), qexp(p, 3),
      dunif(x, -1, 4), punif(x, -1, 4, lower.tail = FALSE), qunif(p, -1, 4),
      dweibull(x, 1.5, 2), pweibull(x, 1.5, 2, lower.tail = FALSE), qweibull(p, 1.5, 2))
  })
})

case("logistic and Cauchy functions of missing, empty and single values", {
  gpuLapply(list(c(0, 0.3, NA, NaN, -1, 7), numeric(0), 0.9), function(x) {
    p <- abs(x) / (abs(x) + 1.1)
    c(dlogis(x, 1, 2), plogis(x, 1, 2, lower.tail = FALSE), qlogis(p, 1, 2),
      dcauchy(x, 1, 2), pcauchy(x, 1, 2, lower.tail = FALSE), qcauchy(p, 1, 2))
  })
})

case("gamma and chi-squared functions of missing, empty and single values", {
  gpuLapply(list(c(0, 0.3, NA, NaN, -1, 7), numeric(0), 0.9), function(x) {
    p <- abs(x) / (abs(x) + 1.1)
    c(dgamma(x, 2.5, 3), pgamma(x, 2.5, 3, lower.tail = FALSE), qgamma(p, 2.5, 3),
      dchisq(x, 3L), pchisq(x, 3L, lower.tail = FALSE), qchisq(p, 3L))
  })
})

case("beta, t and F functions of missing, empty and single values", {
  gpuLapply(list(c(0, 0.3, NA, NaN, -1, 7), numeric(0), 0.9), function(x) {
    p <- abs(x) / (abs(x) + 1.1)
    c(dbeta(x, 2, 0.7), pbeta(x, 2, 0.7, lower.tail = FALSE), qbeta(p, 2, 0.7),
      dt(x, 4.5), pt(x, 4.5, lower.tail = FALSE), qt(p, 4.5),
      df(x, 3, 11), pf(x, 3, 11, lower.tail = FALSE), qf(p, 3, 11))
  })
})

case("binomial, Poisson and geometric functions of missing, empty and single values", {
  gpuLapply(list(c(0, 3, NA, NaN, -1, 7, Inf), numeric(0), 2), function(x) {
    p <- 1 / (abs(x) + 1)
    c(dbinom(x, 12L, 0.3), pbinom(x, 12L, 0.3, lower.tail = FALSE), qbinom(p, 12L, 0.3),
      dpois(x, 2.5), ppois(x, 2.5, lower.tail = FALSE), qpois(p, 2.5),
      dgeom(x, 0.2), pgeom(x, 0.2, lower.tail = FALSE), qgeom(p, 0.2))
  })
})

case("negative binomial and hypergeometric functions of missing, empty and single values", {
  gpuLapply(list(c(0, 3, NA, NaN, -1, 7, Inf), numeric(0), 2), function(x) {
    p <- 1 / (abs(x) + 1)
    c(dnbinom(x, 2.5, 0.4), pnbinom(x, 2.5, 0.4, lower.tail = FALSE), qnbinom(p, 2.5, 0.4),
      dhyper(x, 10, 7, 8), phyper(x, 10, 7, 8, lower.tail = FALSE), qhyper(p, 10, 7, 8))
  })
})

case("the gamma family on missing, empty and single values", {
  gpuLapply(list(c(0.5, 4, NA, NaN, 30), numeric(0), 7), function(x) {
    c(gamma(x), lgamma(x), digamma(x), trigamma(x), factorial(x), lfactorial(x),
      beta(x, 2), lbeta(3L, x), choose(x, 3L), lchoose(x, 2))
  })
})

case("the negative binomial by its mean, and the multinomial", {
  gpuSapply(c(0.5, 4, 60), function(mu) {
    c(dnbinom(c(0, 5, NA), size = 2, mu = mu, log = TRUE), pnbinom(5L, 2, mu = mu), qnbinom(0.9, 2, mu = mu),
      dmultinom(c(1, 2, 0), prob = c(mu, 1, 0)), dmultinom(3, 3, mu, log = TRUE))
  })
})

case("distribution functions keep names and dimensions", {
  gpuLapply(1:2, function(i) list(dnorm(c(a = 1, b = 2), i), pexp(1, matrix(1:4, 2) * i), choose(5, c(k = i, j = 2L))))
})

case("a count that is not whole has no probability, with a warning", warns = TRUE, {
  gpuSapply(c(1, 2.5), function(x) c(dpois(x, 2), dbinom(x, 4, 0.5), choose(6, x), pbinom(1, x, 0.5)))
})

case("a non-central distribution is refused or right", may_refuse = TRUE, tol = 1e-8, {
  gpuSapply(1:3, function(i) pt(1, 5, ncp = i) + pchisq(2, 3, i))
})
