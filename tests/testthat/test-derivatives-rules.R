test_that("log-likelihoods have the gradients and Hessians that deriv() gives, or else numDeriv", {
  needs_device()
  skip_if_not_installed("numDeriv")
  for (name in names(likelihoods)) {
    model <- likelihoods[[name]]
    found <- both_derivatives(model$f, model$points)
    for (k in seq_along(found)) {
      p <- model$points[[k]]
      wanted <- if (is.null(model$term)) numerical_derivatives(model$f, p) else exact_derivatives(model$term, p)
      expect_derivatives(found[[k]], wanted, if (is.null(model$term)) 1e-6 else 1e-10, paste(name, "at", toString(p)))
    }
  }
})

# Each is tried with `u` a share and `a` and `b` positive.
smooth_calls <- list(
  elementary = alist(
    sqrt(a), expm1(u), log1p(a), log2(a), log10(b), log(a, b + 1), sin(a), cos(b), tan(u), asin(u), acos(u), atan(a),
    sinh(u), cosh(a), tanh(b), asinh(a), acosh(a + 1), atanh(u), atan2(a, -b), a^b, a^-3, 2^u, a / b, a %% 0.7,
    round(a, 1) * b, Mod(exp(complex(real = u, imaginary = a)) / (b + 1i)), cospi(u / 3)
  ),
  special = alist(
    gamma(a), lgamma(u - 2), digamma(a), trigamma(b), trigamma(-u), beta(a, b), lbeta(a + 2000, b) * 1000,
    lfactorial(a), lchoose(a + 3.5, 3), choose(b + 2.5, 2)
  ),
  densities = alist(
    dnorm(u, a, b), dlnorm(a, u, b), dexp(a, b), dweibull(u, a, b), dgamma(u, a + 11, b) * 1e9, dchisq(b, a),
    dbeta(u, a, b), dt(u, a), df(u, a, b), dlogis(u, a, b), dcauchy(u, a, b), dunif(0.1, -a, b), dbinom(2, 5, u),
    dbinom(0, 5, u), dpois(0, a), dpois(3, b), dgeom(0, u), dgeom(2, u), dnbinom(3, a, u), dnbinom(0, a, mu = b),
    dmultinom(1:3, prob = c(u, a, b))
  ),
  tails = alist(
    pnorm(u, a, b), pnorm(-40 * a, log.p = TRUE) / 1000, plnorm(a, u, b, FALSE), pexp(a, b), pexp(u, b, log.p = TRUE),
    pweibull(u, a, b), pgamma(a, 2.5, b), pgamma(a, 2, scale = b, lower.tail = FALSE, log.p = TRUE), pchisq(a, 3),
    pbeta(u, 2, 3), pt(a - b, 4, log.p = TRUE), pf(a, 3, 7, lower.tail = FALSE), plogis(u, a, b),
    pcauchy(a, b, u, FALSE, TRUE), punif(u, -a, b + 1), ppois(2, a), ppois(2, b, FALSE, TRUE), pgeom(2, u),
    pbinom(2, 6, u), pnbinom(2, 3, mu = a, log.p = TRUE), pnbinom(1, 2.5, u, lower.tail = FALSE)
  ),
  quantiles = alist(
    qnorm(u, a, b), qnorm(-a, lower.tail = FALSE, log.p = TRUE), qlnorm(u, a, b / 3), qexp(u, a),
    qweibull(u, a, b, FALSE), qgamma(u, 2, b), qchisq(u, 3), qbeta(u, 2, 3), qt(u, 5), qlogis(u, a, b),
    qlogis(-a, log.p = TRUE), qcauchy(u, a, b), qunif(u, -a, b)
  ),
  summaries = alist(
    mean(v), var(v), sd(v), cor(v, 1:20), max(v), min(v), median(v), quantile(v, 0.3, names = FALSE), prod(v / 3),
    prod(u, a, b), cumprod(v / 2)[20], sum(sort(v)[1:3]), sum(v[v > 2.01]^2), weighted.mean(1:20, v), sum(diff(v)^2),
    sum(scale(v)^3), norm(matrix(v, 4), "F"), sum(c(v, NA) * u, na.rm = TRUE), mad(v),
    sum(crossprod(matrix(v, 10))) / 100
  )
)

test_that("every rule agrees with numDeriv to the second order", {
  needs_device()
  skip_if_not_installed("numDeriv")
  points <- list(c(0.3, 1.7, 0.6), c(0.5, 1, 2), c(0.75, 2, 1))
  for (calls in smooth_calls) {
    f <- eval(bquote(function(p) {
      u <- p[1]
      a <- p[2]
      b <- p[3]
      v <- a * (1 + sin(1:20)) + b * exp(u * cos(1:20 * 2))
      .(as.call(c(quote(c), calls)))
    }))
    found <- gpuLapply(points, function(p) list(gpuJacobian(f)(p), gpuJacobian(gpuJacobian(f))(p)))
    for (at in seq_along(points)) {
      # The second order is held to differences of the first, which need smaller steps than those of the function.
      wanted <- list(numDeriv::jacobian(f, points[[at]]), numDeriv::jacobian(gpuJacobian(f), points[[at]]))
      for (k in seq_along(calls)) {
        own <- function(both) list(both[[1]][k, ], both[[2]][k + 0:2 * length(calls), ])
        expect_derivatives(own(found[[at]]), own(wanted), 1e-6, paste(deparse(calls[[k]]), "at point", at))
      }
    }
  }
})
