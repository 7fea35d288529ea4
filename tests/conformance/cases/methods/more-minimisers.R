# Options, accessors and failures of optim, nlm, nlminb and uniroot.

case("L-BFGS-B maximises with scales, a short memory and a limit on its steps", tol = 1e-5, {
  hill <- function(p, top) -sum(100 * (p[["b"]] - p[["a"]]^2)^2, (top - p[["a"]])^2)
  gpuSapply(c(3, 8, 100, 200), function(most) {
    control <- list(fnscale = -2, parscale = c(0.5, 2), maxit = most, lmm = 3, factr = 1e9, ndeps = c(1e-4, 1e-5))
    fit <- optim(c(a = -1, b = 1), hill, top = 1.5, method = "L-BFGS-B", upper = c(1.2, NA), control = control)
    c(fit$par, fit$value, fit$convergence)
  })
})

case("bounds turn optim's default method into L-BFGS-B, with R's warning", warns = TRUE, tol = 1e-7, {
  gpuSapply(c(-1, 0.5, 3), function(m) optim(c(1, 1), function(p) sum((p - m)^2) + p[1] * p[2], lower = 0)$par)
})

case("L-BFGS-B stops at a value that is not finite, and a handler goes on", tol = 1e-5, {
  x <- c(0.3, 1.1, 0.2, 0.7)
  gpuSapply(c(0, 0.01), function(least) {
    tryCatch(
      optim(5, function(rate) -sum(log(rate) - rate * x * 50), method = "L-BFGS-B", lower = least)$par,
      error = function(e) NA_real_
    )
  })
})

case("L-BFGS-B with 25 parameters in a box", tol = 1e-6, {
  chain <- function(x) sum(c(1, rep(4, length(x) - 1)) * (x - c(1, x[-length(x)])^2)^2)
  gpuSapply(c(2.5, 3), function(s) optim(rep(s, 25), chain, NULL, method = "L-BFGS-B", lower = 2, upper = 4)$par)
})

case("the counts of L-BFGS-B are R's or refused", may_refuse = TRUE, {
  gpuSapply(1:2, function(m) optim(c(0, 0), function(p) sum((p - m)^2), method = "L-BFGS-B")$counts)
})

case("optimHess with a gradient, names and scales, and Brent's Hessian", tol = 1e-7, {
  f <- function(p, k) sum(exp(k * p)) + p[1] * p[2]^2
  slope <- function(p, k) k * exp(k * p) + c(p[2]^2, 2 * p[1] * p[2])
  gpuLapply(c(0.5, 2), function(k) {
    list(
      optimHess(c(u = 1, v = -1), f, slope, k = k, control = list(parscale = c(2, 0.1), fnscale = -3)),
      optim(c(u = 1), function(x) cosh(x - k), method = "Brent", lower = -5, upper = 5, hessian = TRUE)$hessian
    )
  })
})

case("nlm with derivatives as attributes", tol = 1e-6, atol = 1e-8, {
  f <- function(x, a) {
    structure(sum(exp(x - a) - x), gradient = exp(x - a) - 1, hessian = diag(exp(x - a)))
  }
  gpuSapply(c(0.5, 2), function(a) unlist(nlm(f, c(1, 2), a = a * 1:2)[c("minimum", "estimate", "gradient", "code")]))
})

case("nlm with typical sizes and a limit on its steps", tol = 1e-5, {
  gpuSapply(c(2, 5, 100), function(most) {
    fit <- nlm(function(p) cosh(p[1] / 50 - 2) + (p[2] - p[1] / 100)^2, c(30, 3), typsize = c(50, 1), iterlim = most)
    c(fit$estimate, fit$code)
  })
})

case("nlm replaces a value that is not finite, with R's warning", warns = TRUE, tol = 1e-4, {
  gpuSapply(c(20, 40), function(n) nlm(function(rate) if (rate > 0) n * (3 * rate - log(rate)) else Inf, 1)$estimate)
})

case("nlminb with a gradient, a Hessian, names, a fixed parameter and settings", tol = 1e-5, {
  f <- function(p, y) sum(exp(p) - y * p) + p[["a"]] * p[["b"]] / 10
  slope <- function(p, y) exp(p) - y + c(p[["b"]], p[["a"]], 0) / 10
  bend <- function(p, y) diag(exp(p)) + rbind(c(0, 0.1, 0), c(0.1, 0, 0), 0)
  gpuSapply(c(2, 9), function(y) {
    fit <- nlminb(c(a = 0, b = 1, c = 1), f, slope, bend, y = y * 1:3, lower = c(-5, -5, 1), upper = c(5, 2, 1),
                  control = list(iter.max = 500, eval.max = 500))
    c(fit$par, value = fit$objective, code = fit$convergence)
  })
})

case("nlminb reaches the same of many minima as R", tol = 1e-5, atol = 1e-6, {
  starts <- matrix(runif(24, -6, 6), 2)
  gpuApply(starts, 2, function(s) nlminb(s, function(p) 5 + sum(p^2 / 20 + sin(2 * p)) + cos(p[1] - p[2]))$par)
})

case("nlminb steps back from NA, with R's warning", warns = TRUE, tol = 1e-5, {
  x <- rnorm(30)
  gpuSapply(c(0.05, 0.1), function(s) nlminb(c(0, 0.5), function(p) -sum(dnorm(1 + s * x, p[1], p[2], log = TRUE)))$par)
})

case("nlminb takes data that are drawn in the call of a wrapper", tol = 1e-5, may_refuse = TRUE, {
  rate_of <- function(x) nlminb(1, function(rate) -sum(dexp(x, rate, log = TRUE)), lower = 0.01)$par
  gpuReplicate(3, rate_of(rexp(20, 2)), .seed = 42L)
})

case("a function that counts the calls of nlminb gives R's count or is refused", may_refuse = TRUE, {
  gpuSapply(1:2, function(m) {
    calls <- 0
    nlminb(0, function(p) {
      calls <<- calls + 1
      cosh(p - m)
    })
    calls
  })
})

case("uniroot extends its interval in each way", {
  gpuLapply(c(-30, 0.5, 7), function(a) {
    list(
      uniroot(function(x) atan(x - a), c(0, 1), extendInt = "yes"),
      uniroot(function(x) a - x - x^3, lower = 0, upper = 1, extendInt = "down", tol = 1e-9)[c("root", "init.it")]
    )
  })
})

case("uniroot finds no change of sign", errors = TRUE, {
  gpuSapply(1:2, function(a) uniroot(function(x) x^2 + a, c(0, 1), extendInt = "yes", maxiter = 20)$root)
})

case("numDeriv's jacobian, with arguments and a simple method", tol = 1e-7, needs_doubles = TRUE, {
  f <- function(p, k) c(sum(p^k), prod(sin(p)))
  gpuLapply(2:3, function(k) {
    list(numDeriv::jacobian(f, c(1, 2, 0), k = k), numDeriv::grad(function(p) f(p, k)[1], c(1, 2), method = "simple"))
  })
})
