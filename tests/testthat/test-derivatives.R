needs_device()

test_that("a derivative takes its function's arguments, and leaves the defaults to it", {
  f <- function(x, power = length(x), ...) sum(x^power, ...)
  expect_identical(formals(gpuGrad(f)), formals(f))
  expect_equal(gpuGrad(f)(c(a = 1, b = 3)), c(a = 2, b = 6))
  expect_equal(gpuGrad(f)(power = 3, c(2L, NA), na.rm = TRUE), c(12, 0))
  expect_equal(gpuSapply(1:2, function(i) gpuGrad(f)(power = i, x = 5)), c(1, 10))
  expect_equal(gpuSapply(1:2, gpuGrad(f), power = 3), c(3, 12))
  expect_equal(gpuSapply(3, function(i) gpuGrad(function(theta, t) theta^2 * t)(i, t = 5)), 30)
  expect_equal(gpuSapply(3, function(i) gpuGrad(function(theta, k) theta^2 * k)(5, th = i)), 30)
  expect_equal(gpuGrad("sin")(0), 1)
  expect_equal(gpuGrad(dnorm)(1, sd = 2), -dnorm(1, sd = 2) / 4)
})

test_that("results are shaped and named after the argument and the value", {
  m <- matrix(c(2, 1, 0, 3), 2, dimnames = list(c("a", "b"), NULL))
  expect_equal(gpuGrad(det)(m), structure(t(solve(m)) * 6, dimnames = dimnames(m)))
  polar <- gpuJacobian(function(p) c(x = p[["r"]] * cos(p[["t"]]), y = p[["r"]] * sin(p[["t"]]), one = 1))
  expect_equal(polar(c(r = 2, t = 0)), cbind(r = c(x = 1, y = 0, one = 0), t = c(0, 2, 0)))
  expect_equal(gpuHessian(function(p) p[1]^2 * p[2])(c(u = 3, v = 5)), cbind(u = c(u = 10, v = 6), v = c(6, 0)))
})

test_that("any number of parameters will do, also one that differs by element", {
  f <- function(x) sum(x[-1] * x[-length(x)])
  expect_equal(gpuLapply(c(2, 40), function(n) gpuGrad(f)(seq_len(n))), list(2:1, c(2 * 1:39, 39)))
  expect_equal(gpuHessian(f)(sin(1:20)), (abs(outer(1:20, 1:20, "-")) == 1) + 0)
})

test_that("derivatives nest without mixing up their parameters", {
  expect_equal(gpuGrad(function(x) x * gpuGrad(function(y) x + y)(1))(1), 1)
  expect_equal(gpuGrad(gpuGrad(gpuGrad(lgamma)))(2.5), psigamma(2.5, 2))
  power <- function(x, n) if (n == 0) 1 else x * power(x, n - 1)
  expect_equal(gpuSapply(0:4, function(n) gpuHessian(power)(2, n)), c(0, 0, 2, 12, 48))
})

test_that("a gradient steers optim and a loop of its own", {
  loss <- function(b, y) sum((y - b[1] - b[2] * cars$speed)^2) / 50
  tight <- list(reltol = 1e-14)
  fit <- function(k) optim(c(0, 0), loss, gpuGrad(loss), y = k * cars$dist, method = "BFGS", control = tight)$par
  expect_equal(gpuSapply(1:2, fit), outer(unname(coef(lm(dist ~ speed, cars))), 1:2), tolerance = 1e-4)
  newton <- function(target) {
    miss <- function(x) x^3 - target
    x <- 2
    while (abs(miss(x)) > 1e-12) x <- x - miss(x) / gpuGrad(miss)(x)
    x
  }
  expect_equal(gpuSapply(c(5, 27), newton), c(5^(1 / 3), 3))
})

test_that("at a tie the slope is the mean of both sides, and at the end of a range the inner one", {
  expect_equal(gpuGrad(function(b) sum(abs(b)) + max(b[1], 0))(c(0, 0, -2)), c(0.5, 0, -1))
  squashed <- function(z) ifelse(z > 0, 1, exp(-abs(z))) / (1 + exp(-abs(z)))
  expect_equal(gpuSapply(c(0, 1), gpuGrad(squashed)), dlogis(0:1))
  expect_equal(gpuGrad(function(p) dbinom(1, 3, p) + dpois(0, p, log = TRUE))(0), 2)
  expect_identical(gpuGrad(sqrt)(0), Inf)
})

test_that("a point for which the code has a case of its own is an error", {
  box_cox <- function(lambda) if (lambda == 0) log(2) else (2^lambda - 1) / lambda
  expect_equal(gpuGrad(box_cox)(1), 2 * log(2) - 1)
  expect_error(gpuGrad(box_cox)(0), "cannot be computed at this point.*lambda == 0", class = "gpuapply_runtime_error")
  expect_error(suppressMessages(gpuSapply(1:0, gpuGrad(box_cox))), "at this point.*element 2")
  expect_equal(gpuGrad(function(x) sum(x[x == max(x)]))(c(1, 4)), c(0, 1))
})

test_that("a fixed draw can be shifted and scaled, and any other is refused", {
  noisy <- function(p) sum(rnorm(3, p[1], p[2]) + rexp(3, 1 / p[2]))
  drawn <- gpuSapply(1:2, function(i) sum(rnorm(3), rexp(3)), .seed = 1)
  expect_equal(gpuSapply(1:2, function(i) gpuGrad(noisy)(c(i, 2)), .seed = 1), rbind(3, drawn, deparse.level = 0))
  discrete <- alist(
    rbinom(1, 1, p), rbinom(1, 9, p), rpois(1, p), rgeom(1, p), rnbinom(1, 2, p), rgamma(1, p), runif(1) < p,
    sample(3, 1, prob = c(p, 1, 2)), sample(300, 1, TRUE, rep(p, 300) + 1:300), rmultinom(1, 4, c(p, 1))[1]
  )
  for (draw in discrete) {
    f <- eval(bquote(function(p) p * .(draw)))
    expect_error(gpuGrad(f)(0.3), "no derivative", class = "gpuapply_unsupported", label = deparse(draw))
  }
  expect_error(gpuHessian(function(p) sum(p^2 * rnorm(3)))(1:3), "may not draw", class = "gpuapply_unsupported")
})

test_that("what cannot be differentiated says why", {
  refused <- function(call, why) expect_error(call, why, class = "gpuapply_unsupported")
  refused(gpuGrad(function(shape) pgamma(1, shape))(2), "no derivative.*pgamma")
  refused(gpuGrad(function(a) uniroot(function(x) x^2 - a, c(0, 9))$root)(2), "iterates to a tolerance")
  refused(gpuGrad(function(a) sum(eigen(diag(3) + a)$values^2))(0), "iterates to a tolerance")
  refused(gpuGrad(function(x) x^2)(1:2), "gpuJacobian")
  refused(gpuGrad(function(x) x$a)(list(a = 1)), "must be numeric")
  refused(gpuGrad(function(x) "a")(1), "must give numbers")
  refused(gpuSapply(1:2, function(i) gpuGrad(function(x) i <<- x)(1) + i), "assigns outside")
  for (f in list(3, "no such function", function() 1)) expect_error(gpuGrad(f), class = "gpuapply_argument_error")
})

test_that("the function's own conditions come through, and the last run stays the user's", {
  gpuSapply(1:3, function(i) i)
  before <- gpuLastRun()
  expect_warning(expect_identical(gpuGrad(log)(-1), NaN), "^NaNs produced$")
  expect_error(gpuGrad(function(x) if (x < 0) stop("negative: ", x) else x)(-2), "^negative: -2\nIn `f`")
  expect_identical(gpuLastRun(), before)
})
