test_that("conditions that only R can bring to their handlers still give R's values", {
  needs_device()
  as_r <- function(f) {
    expect_message(values <- gpuSapply(1:4, f, .seed = 1L), class = "gpuapply_elements_in_r")
    expect_equal(values, future.apply::future_sapply(1:4, f, future.seed = 1L))
  }
  skip_if_not_installed("future.apply")
  as_r(function(i) c(tryCatch(sum(rnorm(20, sd = c(1, i - 2))), warning = function(w) -1), runif(1)))
  countdown <- function(n) if (n == 0) stop("at the bottom") else if (n > 3) n else countdown(n - 1)
  as_r(function(i) tryCatch(countdown(i), error = function(e) -1))
  as_r(function(i) tryCatch(withCallingHandlers(c(1, 2)[[i]], error = function(e) NULL), error = function(e) 0))
  as_r(function(i) tryCatch(as.character(c(1, 2)[[i]]), error = conditionMessage))
  as_r(function(i) {
    n <- 0
    count <- function(w) {
      n <<- n + 1
      invokeRestart("muffleWarning")
    }
    withCallingHandlers(dpois(1:20 / i, 1), warning = count)
    n
  })
})

test_that("handlers are refused while warnings are errors", {
  needs_device()
  old <- options(warn = 2)
  on.exit(options(old))
  f <- function(v) tryCatch(sqrt(v), error = function(e) -5)
  expect_error(gpuSapply(c(4, -1), f), "warn = 2", class = "gpuapply_unsupported")
  expect_identical(suppressMessages(gpuSapply(c(4, -1), f, .fallback = TRUE)), c(2, -5))
})

test_that("a clean-up that could end an error is refused", {
  needs_device()
  f <- function(i) {
    on.exit(return(0))
    stop("lost")
  }
  expect_error(gpuSapply(1:2, f), "`return` cannot be compiled in", class = "gpuapply_unsupported")
})
