test_that("skipping streams agrees with parallel::nextRNGStream", {
  seed <- c(10407L, new_stream(42L))
  first <- seed[-1]
  for (count in 0:70) {
    expect_identical(.Call(wrap__skip_streams, first, count), seed[-1])
    seed <- parallel::nextRNGStream(seed)
  }
})

test_that("a seed gives future.apply's draws, on a device and in R", {
  skip_if_not_installed("future.apply")
  draw <- function(i) c(runif(1), rnorm(1), sample(10, 1))
  expected <- future.apply::future_sapply(1:5, draw, future.seed = 42L)
  only_in_r <- function(i) eval(quote(draw(i)))
  expect_identical(suppressMessages(gpuSapply(1:5, only_in_r, .seed = 42L, .fallback = TRUE)), expected)
  needs_device()
  expect_equal(gpuSapply(1:5, draw, .seed = 42L), expected, tolerance = 1e-12)
})

test_that("R's generator advances only for draws that have no seed", {
  needs_device()
  advances <- function(code) {
    set.seed(1)
    before <- .Random.seed
    suppressMessages(code)
    !identical(.Random.seed, before)
  }
  expect_true(advances(gpuReplicate(3, runif(1))))
  expect_false(advances(gpuReplicate(3, runif(1), .seed = 1)))
  expect_false(advances(gpuSapply(1:3, function(i) i)))
  expect_true(advances(gpuReplicate(3, eval(quote(runif(1))), .fallback = TRUE)))
  expect_false(advances(gpuReplicate(3, eval(quote(1)), .fallback = TRUE)))
  expect_identical(RNGkind()[1], "Mersenne-Twister")
})

test_that("set.seed reproduces a run, on a device and in R alike", {
  needs_device()
  set.seed(3)
  first <- gpuReplicate(4, runif(1))
  expect_false(any(gpuReplicate(4, runif(1)) %in% first))
  set.seed(3)
  expect_identical(suppressMessages(gpuReplicate(4, eval(quote(runif(1))), .fallback = TRUE)), first)
})

test_that("set.seed inside a function that falls back gives what sapply gives", {
  f <- function(i) {
    set.seed(i)
    eval(quote(runif(1)))
  }
  expect_identical(suppressMessages(gpuSapply(1:3, f, .fallback = TRUE)), sapply(1:3, f))
})

test_that("a session that has drawn nothing is left that way", {
  seen <- in_new_process({
    suppressMessages(gpuReplicate(2, eval(quote(runif(1))), .seed = 1, .fallback = TRUE))
    list(exists(".Random.seed", globalenv()), RNGkind()[1])
  })
  expect_identical(seen, list(FALSE, "Mersenne-Twister"))
})

test_that("generators that the device lacks are refused, but only for code that draws", {
  needs_device()
  on.exit(RNGkind("default", "default", "default"))
  RNGkind(normal.kind = "Box-Muller")
  expect_error(gpuReplicate(2, rnorm(1), .seed = 1), "Box-Muller", class = "gpuapply_unsupported")
  expect_identical(gpuSapply(1:3, function(i) i), 1:3)
  RNGkind("Wichmann-Hill", "default")
  reseeding <- function(i) {
    set.seed(i)
    runif(1)
  }
  expect_error(gpuSapply(1:2, reseeding), "Wichmann-Hill", class = "gpuapply_unsupported")
})

test_that("a captured promise draws from the caller's generator, also when R runs the elements", {
  needs_device()
  draws <- function(make) {
    set.seed(3)
    suppressMessages(gpuSapply(1:3, make(runif(1)), .seed = 1, .fallback = TRUE))
  }
  expected <- draws(function(shift) function(i) shift + runif(1))
  expect_identical(draws(function(shift) function(i) eval(str2lang("shift + runif(1)"))), expected)
  expect_identical(expected, draws(function(shift) {
    shifted <- function(x) x + shift
    function(i) shifted(tryCatch(runif(1), error = identity))
  }))
})

test_that("falling back evaluates no promise that the function cannot read", {
  count_after <- function(x, n = length(x)) {
    f <- function(i) sapply(list(n = 1)$n, function(n) n + (Sys.time() < 0))
    suppressMessages(gpuSapply(1:2, f, .fallback = TRUE))
    x <- x[-1]
    n
  }
  expect_identical(count_after(1:3), 2L)
})

test_that("falling back leaves every kind of generator as it was in a session that has drawn nothing", {
  kinds <- in_new_process({
    reseeding <- function(i) {
      suppressWarnings(set.seed(i, normal.kind = "Box-Muller", sample.kind = "Rounding"))
      rnorm(1)
    }
    suppressMessages(gpuSapply(1:2, reseeding, .seed = 1, .fallback = TRUE))
    RNGkind()
  })
  expect_identical(kinds, c("Mersenne-Twister", "Inversion", "Rejection"))
})
