source("load.R", local = TRUE)
ours <- load_prelude(c("solvers", "linear", "packages/deSolve"))

# The points at which a solver calls `f`, one in each row.
points_tried <- function(solve, f) {
  points <- NULL
  suppressWarnings(solve(function(x) {
    points <<- rbind(points, x, deparse.level = 0)
    f(x)
  }))
  points
}

valley <- function(p) 100 * (p[2] - p[1]^2)^2 + (1 - p[1])^2
valley_slope <- function(p) c(-400 * p[1] * (p[2] - p[1]^2) - 2 * (1 - p[1]), 200 * (p[2] - p[1]^2))

test_that("L-BFGS-B, nlm and nlminb begin with R's steps, and so approach R's minimum", {
  set.seed(5)
  for (turn in 1:3) {
    start <- runif(2, -1.5, 0.5)
    solvers <- list(
      function(from, f) from$optim(start, f, method = "L-BFGS-B", lower = -1.5, upper = c(0.8, Inf)),
      function(from, f) from$nlm(f, start),
      function(from, f) from$nlminb(start, f, valley_slope)
    )
    # The first two also try points for their differences.
    counts <- c(30, 30, 10)
    for (k in seq_along(solvers)) {
      first_points <- function(from) unique(points_tried(function(f) solvers[[k]](from, f), valley))[1:counts[k], ]
      expect_equal(first_points(ours), first_points(asNamespace("stats")), tolerance = 1e-6)
    }
  }
})

expect_same_start <- function(solve, f, count) {
  first_points <- function(from) unique(points_tried(function(f) solve(from, f), f))[seq_len(count), ]
  testthat::expect_equal(first_points(ours), first_points(asNamespace("stats")), tolerance = 1e-5)
}

test_that("nlm takes R's steps from a hilltop, and after a value that is not finite", {
  hills <- function(p) sum(cos(p) + p^2 / 20) + p[1] * p[2] / 10
  expect_same_start(function(from, f) from$nlm(f, c(0.2, 0.1)), hills, 30)
  skip_if(getRversion() >= "4.4")
  expect_same_start(function(from, f) from$nlm(f, 1), function(x) if (abs(x) < 20) 30 * x^2 + x^4 else Inf, 8)
})

test_that("nlminb takes R's steps along a bound, and after a step that gains more than a longer one promises", {
  bowl <- function(p) sum(c(0.5, 0.2) * (p - 2:1)^2 + cos(p))
  slope <- function(p) c(1, 0.4) * (p - 2:1) - sin(p)
  for (most in c(0.3, 1.5)) {
    expect_same_start(function(from, f) from$nlminb(c(0, 0), f, slope, upper = c(most, 5)), bowl, 6)
  }
  cliff <- function(x) -8 * x - 16 * x^2 + x^4
  expect_same_start(function(from, f) from$nlminb(0, f, function(x) -8 - 32 * x + 4 * x^3), cliff, 5)
})

test_that("uniroot extends an interval by R's steps", {
  gap <- function(x) if (x < -0.0405) NA else x - 1.1
  for (way in c("yes", "upX")) {
    tried <- function(uniroot) points_tried(function(f) uniroot(f, c(-0.04, 1), extendInt = way), gap)
    expect_identical(tried(ours$uniroot), tried(uniroot))
  }
})

test_that("what may end otherwise in R is left to R", {
  left <- function(code, reason) expect_error(code, reason, class = "prelude_left_to_r")
  left(ours$nlminb(c(1, 2), function(p) (p[1] * p[2] - 3)^2 + 1), "no isolated minimum")
  left(ours$nlminb(0, function(p) 1 + exp(p)), "no isolated minimum|limit of steps")
  left(ours$nlminb(c(-1.2, 1), valley, control = list(iter.max = 20)), "limit of steps")
  left(ours$nlminb(c(0.3, 0.2, 0.1), function(p) sum(cos(p)), upper = c(0.5, 0.5, 5)), "several bounds")
  ode <- ours$`deSolve::ode`
  left(ode(0, 0:3, function(t, y, p) list((t >= 1 && t < 1.2) - y), NULL), "pulse")
  left(ode(1, c(0, 2), function(t, y, p) list(y^2), NULL, maxsteps = 150), "very many steps")
  left(ode(1e-6, 0:10, function(t, y, p) list(y), NULL), "grows from near 'atol'")
  left(ode(0, 0:1, function(t, y, p) list(-1e6 * (y - 1)), NULL, method = "ode45"), "stiff")
})

test_that("the steps of the ODE solver have orders five and four", {
  model <- function(t, y) list(slope = cos(t) * y^2)
  exact <- function(t) 1 / (2 - sin(t))
  order_of <- function(step, ...) {
    error <- function(h) abs(step(model, 1, 1 + h, exact(1), model(1, exact(1)), ...)$y - exact(1 + h))
    log2(error(0.1) / error(0.05)) - 1
  }
  expect_gt(order_of(ours$.ode_explicit_step), 4.5)
  expect_gt(order_of(ours$.ode_stiff_step, 1e-6), 3.5)
})
