source("compare-models.R", local = TRUE)

# A solver's result with every point that it tried.
traced <- function(solver, f, ...) {
  points <- list()
  result <- solver(function(x) {
    points[[length(points) + 1L]] <<- x
    f(x)
  }, ...)
  list(result, points)
}

test_that("optimize and uniroot try the very points that R does", {
  set.seed(3)
  for (a in runif(12, 0.2, 4)) {
    expect_like_r(
      traced(optimize, function(x) exp(x) - a * x, c(-5, 5)), traced(optimise, function(x) abs(x - a), c(1, 3)),
      traced(optimize, function(x) sin(a * x) + x / 9, c(0, 9), maximum = TRUE, tol = 1e-9),
      traced(uniroot, function(x) x * exp(x) - a, c(0, 5)), traced(uniroot, function(x) (x - a)^3, c(0, 9), tol = 1e-9),
      tolerance = 0
    )
  }
  expect_like_r(
    optimize(function(x, k) k * x^2, lower = -1, upper = 2, k = c(a = 2)), optimize(function(x) NA_real_, 0:1),
    optimize(function(x) if (x > 1) Inf else -x, c(0, 2)), optimize(function(x) 1:2, 0:1), optimize(sin, c(1, 1)),
    optimize(sin, c(0, Inf)), uniroot(sin, c(0, 1)), uniroot(sin, c(-1, 0)), uniroot(sin, c(1, 2)), uniroot(sin, 1),
    uniroot(log, c(0, 3)), uniroot(log, c(-1, 3)), uniroot(cos, c(0, 3), maxiter = 2), uniroot(sin, c(1, 1)),
    uniroot(cos, c(0, 3), maxiter = 2, check.conv = TRUE), uniroot(function(x) x - 1, c(0, 2)),
    uniroot(function(x) if (x < 2) -Inf else x - 2.5, c(0, 3)), uniroot(function(x) x^9 - 2, c(0, 3), maxiter = 3)
  )
})

test_that("integrate subdivides and extrapolates as R does", {
  for (a in c(0.1, 0.9, 1, 1.7)) {
    for (tol in c(1e-4, 1e-9)) {
      area <- function(integrate, ...) integrate(..., rel.tol = tol, stop.on.error = FALSE)[-c(2, 5)]
      expect_like_r(
        area(integrate, function(x) x^-a, 0, 1), area(integrate, function(x) sin(30 * a * x), 3, 0),
        area(integrate, function(x) log(abs(x - a / 3.1)), 0, 1), area(integrate, function(x) x^-a, 1, Inf),
        area(integrate, dnorm, -Inf, a, sd = 2), area(integrate, dcauchy, -Inf, Inf, location = 9 * a),
        area(integrate, function(x) as.double(x > a), 0, 7),
        tolerance = 1e-8
      )
    }
  }
  expect_like_r(
    traced(integrate, sqrt, 0, 1), traced(integrate, dnorm, -Inf, Inf), integrate(sin, 1, 1), integrate(sin, NA, 1),
    integrate(function(x) 1, 0, 1), integrate(function(x) 1 / x, -1, 1), integrate(function(x) 1 / x, 0, 1),
    integrate(function(x) x > 0, 0, 1), integrate(sqrt, 0, 1, subdivisions = 1), integrate(sin, 0:1, 2),
    integrate(function(x) rep(1L, length(x)), 0, 1), integrate(function(x) sin(x) / x, 0, Inf), tolerance = 1e-7
  )
})

test_that("optim takes the very steps that R does", {
  set.seed(4)
  valley <- function(p) sum(100 * (p[-1] - p[-length(p)]^2)^2 + (1 - p[-length(p)])^2)
  slope <- function(p) c(-400 * p[1] * (p[2] - p[1]^2) - 2 * (1 - p[1]), 200 * (p[2] - p[1]^2))
  rough <- function(p) if (p[1] < -1) NA else sum(abs(p)^0.5 + sin(5 * p))
  draws <- rnorm(20, 3)
  fit <- function(p, x) -sum(stats::dnorm(x, p["m"], exp(p["s"]), log = TRUE))
  for (method in c("Nelder-Mead", "BFGS")) {
    for (n in c(2, 2, 2, 3, 4)) {
      start <- runif(n, -1, 2)
      expect_like_r(optim(start, valley, method = method), optim(start, rough, method = method), tolerance = 0)
    }
    expect_like_r(
      optim(c(-1.2, 1), valley, slope, method = method, hessian = TRUE), optim(1, cos, method = method),
      optim(c(m = 0L, s = 0L), fit, x = draws, method = method, hessian = TRUE),
      optim(1:2, function(p) -valley(p), method = method, control = list(fnscale = -2, parscale = 2:3), hessian = TRUE),
      optim(1:2, valley, method = method, control = list(maxit = 5)), optim(1:2, identity, method = method),
      optim(1:2, valley, method = method, control = list(maxit = 1)), optim(1:2, function(p) NA, method = method),
      optim(1:2, valley, method = method, control = list(abstol = 1)), optim(1:2, function(p) 1, method = method),
      tolerance = 1e-8
    )
  }
})

test_that("optimising over an interval, and interpolation, agree", {
  expect_like_r(
    optim(1, function(x) 3 - (x - 2)^2, method = "Brent", lower = 0, upper = 5, control = list(fnscale = -1)),
    approx(c(3, 1, 2), c(5, 7, 4), c(0, 1, 1.5, 3, NA)), approx(1:3, 3:1, n = 4), approx(1:2, 3:4, c(a = 1.5)),
    approxfun(1:3, c(5, 7, 4), "constant", rule = 2:1, f = 0.25)(seq(0, 4, 0.5)),
    tolerance = 1e-7
  )
})
