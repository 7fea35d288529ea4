# Time series and smoothers on seeded random data.

source("compare-models.R", local = TRUE)
own <- load_prelude(c("series", "arima", "fourier", "smoothers", "complex", "matrices"))
is_wanted <- function(name) !name %in% names(prelude) && (startsWith(name, ".") || name %in% ls("package:stats"))
for (name in Filter(is_wanted, names(own))) prelude[[name]] <- own[[name]]
# The functions that were loaded apart must see the rest.
for (name in names(prelude)) {
  if (is.function(prelude[[name]]) && any(vapply(list(own, helpers), identical, NA, environment(prelude[[name]])))) {
    environment(prelude[[name]]) <- prelude
  }
}

test_that("filters and smoothers agree on short series with ties", {
  set.seed(1)
  for (n in c(3, 4, 7, 24)) {
    x <- round(rnorm(n), 1)
    y <- rnorm(n)
    expect_like_r(
      filter(y, 1:3, circular = TRUE), filter(y, rep(0.1, 9), "recursive", init = 1:9), diffinv(y, 2, 3, xi = 1:6 / 2),
      runmed(x, 3), runmed(x, 7), runmed(x, n, "constant"), lowess(x, y), lowess(x, y, 0.3, 1, 0.4),
      spline(x, y, 9), spline(x, y, method = "periodic", xout = -3:3), approx(x, y, n = 5, ties = min),
      tolerance = 1e-8
    )
  }
})

test_that("lowess is left to R where its weights would come from rounding errors", {
  expect_error(prelude$lowess(c(0.1, 0.7, 1.6, 2), c(3, -1, 4, 1), f = 0.75), class = "prelude_left_to_r")
})

test_that("transforms agree for each kind of factor", {
  set.seed(2)
  for (n in c(1, 2, 12, 25, 49, 131)) {
    x <- matrix(rnorm(2 * n), n)
    expect_like_r(fft(x[, 1]), fft(t(x), inverse = TRUE), mvfft(x))
  }
})

test_that("a modulus is rounded as R's is", {
  set.seed(3)
  z <- complex(real = rnorm(200) * 10^runif(200, -3, 3), imaginary = rnorm(200))
  expect_equal(own$Mod(z), Mod(z), tolerance = 2^-52)
  expect_identical(own$Mod(c(3 + 4i, -5 + 12i, 1e-200i, 0i, -7 + 0i)), c(5, 13, 1e-200, 0, 7))
})

test_that("arima agrees, also where a moving average ends up inverted or is fixed", {
  set.seed(4)
  x <- diff(rnorm(25))
  trend <- cbind(time = 1:24)
  expect_like_r(
    arima(x, c(0, 0, 1), include.mean = FALSE), arima(x, c(0, 0, 1), fixed = c(1.5, NA)),
    arima(x, c(1, 0, 0), xreg = trend, method = "CSS"), arima(x, c(0, 1, 0))[1:9],
    tolerance = 1e-5
  )
})

test_that("arima is left to R where a long search meets its limit", {
  x <- c(2.3, -1.2, -0.7, -0.4, -1, -0.9, 0.7, -0.1, 0.2, 2.2, 0.4, 2.7, 2.3, 0.3, 1.9, 0.5, -0.9, -0.3, 0, 1)
  expect_error(prelude$arima(x, c(1, 0, 1), include.mean = FALSE, method = "CSS"), "long", class = "prelude_left_to_r")
  expect_like_r(arima(x, c(1, 0, 1), method = "CSS", optim.control = list(maxit = 5))$coef, tolerance = 1e-6)
})

test_that("density has the grid of R 4.4 from that version on", {
  prelude$.r_version <- function() 405L
  # As R 4.5.3 gave them.
  heights <- c(0.0014271080579, 0.124399768255, 0.00137173425904)
  expect_equal(prelude$density(c(1, 2, 5), n = 3)$y, heights, tolerance = 1e-9)
  expect_equal(prelude$density(c(1, 2, 5), n = 3, ext = 2)$y[1], 0.0014271453, tolerance = 1e-7)
})
