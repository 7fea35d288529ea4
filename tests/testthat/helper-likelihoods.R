# Log-likelihoods for the tests of derivatives. `term` is one observation's share in a form that `deriv()` takes, with
# the parameters `a`, `b` and `k`. The points are an ordinary one, whole numbers, and zeros where the model allows them.

likelihood_data <- local({
  set.seed(20)
  x <- c(0, round(rnorm(19), 2))
  list(
    x = x, y = c(0, 1 + x[-1] + rnorm(19)), positive = c(1, rgamma(19, 2)), share = runif(20),
    count = c(0, rpois(19, 3)), hit = rbinom(20, 1, 0.4), size = rep(12, 20)
  )
})

free_points <- list(c(0.3, -0.7, 0.4), c(1, 2, -1), c(0, 0, 0))
positive_points <- list(c(1.7, 0.6, 2.3), c(1, 2, 3), c(2, 1, 1), c(14, 11, 12))

likelihood <- function(code, term = NULL, points = free_points) {
  scope <- list2env(likelihood_data, parent = asNamespace("stats"))
  named <- do.call(substitute, list(substitute(code), alist(a = p[1], b = p[2], k = p[3])))
  list(f = eval(call("function", formals(function(p) NULL), named), scope), term = substitute(term), points = points)
}

likelihoods <- list(
  normal = likelihood(sum(dnorm(y, a + b * x, exp(k), log = TRUE)), -k - (y - a - b * x)^2 / (2 * exp(2 * k))),
  logistic = likelihood(
    sum(dbinom(hit, 1, plogis(a + b * x + k * y), log = TRUE)),
    hit * (a + b * x + k * y) - log(1 + exp(a + b * x + k * y))
  ),
  `logistic by logarithms` = likelihood(
    sum(plogis((2 * hit - 1) * (a + b * x), log.p = TRUE)), -log(1 + exp((1 - 2 * hit) * (a + b * x)))
  ),
  softplus = likelihood(
    sum(hit * (a + b * x) - pmax(0, a + b * x) - log1p(exp(-abs(a + b * x)))),
    hit * (a + b * x) - log(1 + exp(a + b * x))
  ),
  probit = likelihood(
    sum(ifelse(hit == 1, pnorm(a + b * x, log.p = TRUE), pnorm(a + b * x, lower.tail = FALSE, log.p = TRUE))),
    log(pnorm((2 * hit - 1) * (a + b * x)))
  ),
  binomial = likelihood(
    sum(dbinom(count, size, pnorm(a + b * x / 3), log = TRUE)),
    count * log(pnorm(a + b * x / 3)) + (size - count) * log(pnorm(-a - b * x / 3))
  ),
  poisson = likelihood(sum(dpois(count, exp(a + b * x), log = TRUE)), count * (a + b * x) - exp(a + b * x)),
  `negative binomial` = likelihood(
    sum(dnbinom(count, size = exp(k), mu = exp(a + b * x), log = TRUE)),
    lgamma(count + exp(k)) - lgamma(exp(k)) + exp(k) * k + count * (a + b * x) -
      (count + exp(k)) * log(exp(k) + exp(a + b * x))
  ),
  geometric = likelihood(sum(dgeom(count, plogis(a), log = TRUE)), a - (count + 1) * log(1 + exp(a))),
  gamma = likelihood(
    sum(dgamma(positive, a, b, log = TRUE)), a * log(b) - lgamma(a) + (a - 1) * log(positive) - b * positive,
    positive_points
  ),
  beta = likelihood(
    sum(dbeta(share, a, b, log = TRUE)),
    (a - 1) * log(share) + (b - 1) * log(1 - share) + lgamma(a + b) - lgamma(a) - lgamma(b), positive_points
  ),
  `beta-binomial` = likelihood(
    sum(lbeta(count + a, size - count + b) - lbeta(a, b)),
    lgamma(count + a) + lgamma(size - count + b) - lgamma(size + a + b) + lgamma(a + b) - lgamma(a) - lgamma(b),
    positive_points
  ),
  `censored Weibull` = likelihood(
    sum(hit * dweibull(positive, a, b, log = TRUE) + (1 - hit) * pweibull(positive, a, b, FALSE, TRUE)),
    hit * (log(a / b) + (a - 1) * log(positive / b)) - (positive / b)^a, positive_points
  ),
  `censored exponential` = likelihood(
    sum(ifelse(hit == 1, dexp(positive, exp(a + b * x), log = TRUE), log(pexp(positive, exp(a + b * x), FALSE)))),
    hit * (a + b * x) - positive * exp(a + b * x), free_points[-2]
  ),
  lognormal = likelihood(sum(dlnorm(positive, a, exp(b), log = TRUE)), -b - (log(positive) - a)^2 / (2 * exp(2 * b))),
  student = likelihood(
    sum(dt((y - a) / b, k, log = TRUE) - log(b)),
    lgamma((k + 1) / 2) - lgamma(k / 2) - log(k) / 2 - (k + 1) / 2 * log(1 + (y - a)^2 / (k * b^2)) - log(b),
    positive_points
  ),
  cauchy = likelihood(sum(dcauchy(y, a, exp(b), log = TRUE)), -b - log(1 + (y - a)^2 / exp(2 * b))),
  `logistic errors` = likelihood(
    sum(dlogis(y, a, exp(b), log = TRUE)), (a - y) / exp(b) - b - 2 * log(1 + exp((a - y) / exp(b)))
  ),
  `variance ratio` = likelihood(
    sum(df(positive, a, b, log = TRUE)),
    lgamma((a + b) / 2) - lgamma(a / 2) - lgamma(b / 2) + a / 2 * log(a * positive / b) -
      (a + b) / 2 * log(1 + a * positive / b),
    positive_points
  ),
  mixture = likelihood(
    sum(log(plogis(k) * dnorm(y, a) + (1 - plogis(k)) * dnorm(y, b, 2))),
    log((exp(k) * dnorm(y - a) + dnorm((y - b) / 2) / 2) / (1 + exp(k)))
  ),
  `zero-inflated` = likelihood(
    log(prod(plogis(a) * (count == 0) + plogis(-a) * dpois(count, exp(b)))),
    log(exp(a) * 0^count + exp(count * b - exp(b)) / gamma(count + 1)) - log(1 + exp(a))
  ),
  `power curve` = likelihood(-sum((y - a * positive^b - k^3)^2), -(y - a * positive^b - k^3)^2),
  `autoregression in a loop` = likelihood({
    total <- 0
    for (t in 2:20) total <- total + dnorm(y[t], a + b * y[t - 1], exp(k), log = TRUE)
    total
  }),
  garch = likelihood({
    variance <- numeric(20)
    variance[1] <- var(y)
    for (t in 2:20) variance[t] <- exp(a) + plogis(b) * y[t - 1]^2 + plogis(k) * variance[t - 1]
    -sum(log(variance) + y^2 / variance) / 2
  }),
  `Kalman filter` = likelihood({
    level <- total <- 0
    spread <- 10
    for (seen in y) {
      gain <- spread / (spread + exp(a))
      total <- total + dnorm(seen, level, sqrt(spread + exp(a)), log = TRUE)
      level <- tanh(k) * (level + gain * (seen - level))
      spread <- tanh(k)^2 * spread * (1 - gain) + exp(b)
    }
    total
  }),
  `hidden Markov` = likelihood({
    moves <- matrix(plogis(k * c(1, -1, -1, 1)), 2)
    state <- c(0.3, 0.7)
    for (seen in y) state <- drop(state %*% moves) * dnorm(seen, c(a, b))
    log(sum(state))
  }),
  `partial likelihood` = likelihood({
    risk <- (a * x + b * y)[order(-positive)]
    sum(hit * (risk - max(risk) - log(cumsum(exp(risk - max(risk))))))
  }),
  `Gaussian process by chol` = likelihood({
    root <- chol(exp(a) * exp(-outer(x, x, "-")^2 * exp(b)) + diag(exp(k), 20))
    -sum(log(diag(root))) - sum(backsolve(root, y, transpose = TRUE)^2) / 2
  }),
  `correlated errors by solve` = likelihood({
    sigma <- exp(a) * tanh(b)^abs(outer(1:20, 1:20, "-"))
    -(determinant(sigma)$modulus[1] + sum((y - k) * solve(sigma, y - k))) / 2
  }),
  `bivariate normal by solve` = likelihood({
    sigma <- matrix(c(exp(a), k / 2, k / 2, exp(b)), 2)
    -10 * log(det(sigma)) - sum(mahalanobis(cbind(x, y), c(0, 1), sigma)) / 2
  }),
  `ordered probit` = likelihood({
    cuts <- c(-Inf, a, a + exp(b), Inf)
    level <- pmin(count %/% 2, 2) + 1
    sum(log(pnorm(cuts[level + 1] - k * x) - pnorm(cuts[level] - k * x)))
  }, points = list(c(0.3, -0.7, 0.4), c(-1, 1, 1), c(0, 0, 0))),
  `profile by least squares` = likelihood(
    -log(sum(lm.fit(cbind(1, exp(a * x) + x, (share + 1)^(b + 0.5)), y)$residuals^2))
  )
)

exact_derivatives <- function(term, p) {
  found <- eval(deriv(term, c("a", "b", "k"), hessian = TRUE), c(likelihood_data, a = p[1], b = p[2], k = p[3]))
  list(gradient = unname(colSums(attr(found, "gradient"))), hessian = unname(colSums(attr(found, "hessian"))))
}

numerical_derivatives <- function(f, p) {
  steps <- list(eps = 1e-2, d = 1e-2, zero.tol = 0.1)
  list(gradient = numDeriv::grad(f, p), hessian = numDeriv::hessian(f, p, method.args = steps))
}

both_derivatives <- function(f, points) {
  gpuLapply(points, function(p) list(gradient = gpuGrad(f)(p), hessian = gpuHessian(f)(p)))
}

# Each number may be off by `tolerance` times the largest of its kind, or times one.
expect_derivatives <- function(found, wanted, tolerance, label) {
  errors <- mapply(function(ours, theirs) max(abs(ours - theirs)) / max(1, abs(theirs)), found, wanted)
  testthat::expect_lt(max(errors), tolerance, label = label)
}
