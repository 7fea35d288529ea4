# What R adds to the errors and warnings that a kernel reports.

test_that("one element's warnings come in R's order", {
  needs_device()
  f <- function(i) for (k in 2:1) if (k == i) warning("written first") else warning("written second")
  expect_match(capture_warnings(gpuLapply(1L, f))[1], "written second")
})

test_that("a failure that R does not share is a refusal, which can fall back", {
  needs_device()
  f <- function(i) findInterval(i, NA_real_)
  expect_error(gpuSapply(1:2, f), "but not in R", class = "gpuapply_unsupported")
  expect_identical(suppressMessages(gpuSapply(1:2, f, .fallback = TRUE)), sapply(1:2, f))
  expect_identical(gpuLastRun()$elements_in_r, 2)
})

test_that("an option that is odd for one element leaves that one to R", {
  needs_device()
  f <- function(i) sum(c(1, NA), na.rm = i)
  expect_message(got <- gpuSapply(0:2, f), "`na.rm` of `sum` was not TRUE or FALSE")
  expect_equal(got, sapply(0:2, f))
  expect_identical(gpuLastRun()$elements_in_r, 1)
})

test_that("R computes what depends on its own marks and storage", {
  needs_device()
  left_to_r <- function(X, f) {
    expect_message(values <- gpuLapply(X, f), class = "gpuapply_elements_in_r")
    expect_identical(values, lapply(X, f))
  }
  left_to_r(c(1, NA), function(v) sort(sort(c(3, v, 2), na.last = TRUE)))
  left_to_r(0:2, function(k) k * structure(rep(k, k), unit = "m"))
})
