source("compare-base.R")

test_that("constants are R's", {
  expect_identical(prelude$.Machine, .Machine[names(prelude$.Machine)])
  for (name in c("pi", "T", "F", "letters", "LETTERS", "month.abb", "month.name")) {
    expect_identical(prelude[[name]], get(name))
  }
})

test_that("reductions keep R's types, missing values and warnings", {
  expect_as_in_r({
    sum(x, na.rm = drop)
    sum(x, 1L, x, na.rm = drop)
    prod(x, 2, na.rm = drop)
    mean(x, na.rm = drop)
    mean(x, 0.3, drop)
    max(x, na.rm = drop)
    min(x, NULL, 2L, na.rm = drop)
    max(0.5, x, na.rm = drop)
    range(x, na.rm = drop)
    range(x, finite = drop)
    any(x, na.rm = drop)
    all(x > 0, TRUE, na.rm = drop)
    anyNA(x)
    which.min(x)
    which.max(x)
  }, x = c(vectors, list(NULL, c(2147483647L, 5L))), drop = flags, tolerance = 1e-15)
  expect_as_in_r({
    sum()
    max()
    sum(list())
    any(list())
    sum("a")
    sum(factor(1))
    mean("a")
    max(NaN, NA)
    max(NA, NaN)
    c(sum(1i, 2), prod(1:2 + 1i), mean(1:2 + 1i))
    anyNA(list(1, NA))
  })
})

test_that("round and signif give R's doubles", {
  set.seed(3)
  values <- c(rnorm(150) * 10^sample(-6:9, 150, TRUE), (sample(2000, 150) + 0.5) / 10^sample(0:4, 150, TRUE))
  for (digits in c(-3, -1, 0:4, 7, 12, 15)) {
    expect_identical(prelude$round(values, digits), round(values, digits))
    expect_identical(prelude$signif(values, digits), signif(values, digits))
  }
  expect_as_in_r({
    round(x)
    round(x, digits)
    signif(x, digits)
  }, x = c(vectors, 1.26e300, 1.234e-310), digits = list(1, NA, 0:1, 400, -400, Inf, 1.6), tolerance = 1e-15)
})

test_that("elementary functions and running totals match", {
  expect_as_in_r({
    log(x)
    log(x, 2)
    logb(x, 3)
    log(10, x)
    sign(x)
    atan2(x, 2)
    c(sinpi(x / 4), cospi(x / 4), tanpi(x / 4))
    zapsmall(c(x[is.finite(x)], 1e-20), 7)
    is.finite(x)
    is.infinite(x)
    cumsum(x)
    cumprod(x)
    cummax(x)
    cummin(x)
    diff(x)
    diff(x, 2)
    diff(x, differences = 2)
    list(Mod(x), Arg(x), Conj(x))
  }, x = c(vectors, list(-9:9, c(2147483647L, 1L, -4L))), tolerance = 1e-15)
})

test_that("complex functions match", {
  points <- list(1 + 2i, -0.5 - 1i, 3 + 0i, -4 + 0i, 0i, 2i, 2 + 0i)
  for (a in points) {
    for (name in c("exp", "sqrt", "abs", "sin", "cos", "sinh", "cosh", "log")) {
      expect_equal(prelude[[paste0(".complex_", name)]](a), get(name)(a), tolerance = 1e-14)
    }
    for (b in points) {
      expect_equal(prelude$.complex_divide(a, b), a / b, tolerance = 1e-14)
      expect_equal(prelude$.complex_power(a, b), a^b, tolerance = 1e-14)
    }
  }
  expect_as_in_r({
    list(Mod(z), Arg(z), Conj(z), round(z / 3, 2), cumsum(z), is.finite(z))
    complex(real = 1:2, imaginary = 3)
    complex(3, modulus = 2, argument = 1:2)
    complex(2)
  }, z = list(c(a = 1 + 2i, b = -3i), NA_complex_), tolerance = 1e-15)
})

test_that("comparisons and selections match", {
  expect_as_in_r({
    identical(x, y)
    isTRUE(all.equal(x, y))
    isTRUE(all.equal(x, x + 1e-9))
    isTRUE(all.equal(x, x + 0.1, tolerance = 0.07, check.attributes = FALSE))
    pmax(x, y)
    pmin(x, y, 2L, na.rm = TRUE)
    ifelse(x > 1, c(y, 1L), 0.5)
    ifelse(x, 1L, runif(2)) + runif(1)
  }, x = vectors, y = vectors[c(1, 2, 4, 8, 10)])
  expect_as_in_r({
    c(is.numeric(x), is.atomic(x), is.vector(x), is.vector(x, "numeric"), is.matrix(x), is.array(x))
    c(isTRUE(x), isFALSE(x), identical(x, x), identical(list(1, x), list(1, x)))
    c(mode(x), storage.mode(x))
  }, x = c(vectors, list(NULL, "a", factor(1), list(1), TRUE, FALSE)))
  expect_as_in_r({
    which(x > 1)
    which(x > 1, arr.ind = TRUE)
    xor(x > 1, TRUE)
  }, x = c(vectors, matrices[-3], arrays[1]))
})
