in_floats <- function(code) {
  needs_device()
  with_options(default.float = "float", code = suppressMessages(code))
}

test_that("integers never pass through floats", {
  f <- function(i) c(sum(c(i, 2L)), cumsum(c(i, 2L)), max(i, 3L), i %/% 3L, i %% 7L)
  x <- c(16777217L, 123456789L)
  expect_identical(in_floats(gpuSapply(x, f)), sapply(x, f))
})

test_that("remainders of large floats are exact", {
  x <- c(2^30, 2^35, 3 * 2^31, 1e9)
  expect_identical(in_floats(gpuSapply(x, function(v) v %% 7)), x %% 7)
})

test_that("a long sum does not stall", {
  f <- function(i) mean(rep(1, 4e7) * i)
  expect_equal(in_floats(gpuSapply(1:2, f)), c(1, 2), tolerance = 1e-6)
})

test_that("a search ends where floats can get no closer", {
  f <- function(centre) optimize(function(x) (x - centre)^2, c(0, 4 * centre))$minimum
  centres <- 1:3 * 10000.3
  expect_equal(in_floats(gpuSapply(centres, f)), centres, tolerance = 1e-3)
})

test_that("samples from populations that a float cannot count are those of double precision", {
  needs_device()
  draw <- function() gpuSapply(c(1e9, 2^31), function(n) sample.int(n, 3), .seed = 1)
  expect_identical(in_floats(draw()), draw())
})

test_that("the months of a series are told apart, and R is left with its days", {
  monthly <- function(i) c(window(ts(1:40 * i, start = c(1949, 2), frequency = 12), c(1950, 3), c(1951, i)))
  expect_identical(in_floats(gpuLapply(4:5, monthly)), lapply(4:5, monthly))
  expect_equal(gpuLastRun()$elements_in_r, 0)
  daily <- function(i) c(diff(ts(1:40 * i, start = c(2020, 5), frequency = 365)))
  expect_identical(in_floats(gpuLapply(1:2, daily)), lapply(1:2, daily))
  expect_equal(gpuLastRun()$elements_in_r, 2)
})

test_that("the variances of arima are refused", {
  variance <- function(i) arima(lh * i, c(1, 0, 0))$var.coef
  expect_error(in_floats(gpuSapply(1:2, variance)), "differences", class = "gpuapply_unsupported")
})

test_that("numDeriv's differences are refused, and its complex step is not", {
  skip_if_not_installed("numDeriv")
  differences <- function(k) numDeriv::grad(function(x) exp(k * x), 1)
  expect_error(in_floats(gpuSapply(1:2, differences)), "differences", class = "gpuapply_unsupported")
  complex_step <- function(k) numDeriv::grad(function(x) exp(k * x), 1, method = "complex")
  expect_equal(in_floats(gpuSapply(1:2, complex_step)), 1:2 * exp(1:2), tolerance = 1e-5)
})
