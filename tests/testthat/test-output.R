# What elements print.

test_that("messages are conditions, which may be suppressed inside or caught outside", {
  needs_device()
  f <- function(i) {
    suppressMessages(message("never"))
    if (i != 2) message("half is ", i / 2)
    i
  }
  expect_identical(capture_messages(gpuSapply(1:3, f)), c("half is 0.5\n", "half is 1.5\n"))
  expect_identical(gpuLastRun()$elements_in_r, 0)
  caught <- function(i) tryCatch(message(i), message = function(m) 1)
  expect_error(gpuSapply(1:3, caught), "A handler would be given this message", class = "gpuapply_unsupported")
})

test_that("output neither needs nor moves the generator", {
  needs_device()
  set.seed(1)
  before <- .Random.seed
  expect_output(gpuSapply(1:2, function(i) cat(i)), "^12$")
  expect_identical(.Random.seed, before)
})

test_that("an element speaks once, however often and wherever it is run", {
  needs_device()
  x <- 1:5
  f <- function(i) {
    cat("", i)
    if (i == 2) warning("computed ", i)
    if (i == 4) stop("four")
    # The third is run by a second kernel, and the fifth by R.
    sum(x[if (i == 3) -1 else 1]) * one_from_r(i == 5)
  }
  expect_output(suppressMessages(suppressWarnings(gpuSapply(1:6, f, .on_error = "na"))), "^ 1 2 3 4 5 6$")
})

test_that("an element that fails prints just what it would in R, though its check was moved", {
  needs_device()
  x <- c(1, 2)
  f <- function(i) {
    cat("", i)
    values <- sapply(1:20, function(k) x[[i]] * k)
    cat("!")
    sum(values)
  }
  expect_output(suppressWarnings(gpuSapply(c(3, 1, 4, 2, 5), f, .on_error = "na")), "^ 3 1! 4 2! 5$")
  expect_identical(gpuLastRun()[c("elements_in_r", "failed")], list(elements_in_r = 0, failed = c(1L, 3L, 5L)))
})

test_that("an element that fails gives just the output that comes before its error", {
  needs_device()
  x <- c(1:19, -1)
  checked <- function(z) if (z < 0) stop("negative") else z
  dotted <- function(z) {
    cat(".")
    z
  }
  bodies <- expression(
    {
      values <- sapply(x * i, checked)
      dotted(i) + sum(values)
    },
    {
      values <- cumsum(sapply(x * i, checked))
      dotted(i) + sum(values)
    },
    {
      values <- sapply(x * i, dotted)
      checked(x[20] * i) + sum(values)
    },
    sum(sapply(sapply(rev(x) * i, dotted), checked)),
    {
      for (k in 1:20) dotted(k) + checked(x[20] * i)
      i
    }
  )
  for (code in bodies) {
    f <- function(i) NULL
    body(f) <- code
    expect_identical(
      capture_output(suppressWarnings(gpuSapply(1:3, f, .on_error = "na"))),
      capture_output(for (i in 1:3) try(f(i), silent = TRUE))
    )
  }
})

test_that("a warning says where the output was cut", {
  needs_device()
  expect_warning(lines <- capture.output(last <- gpuSapply(1:30000, print)[30000]), "from element 10001 on")
  expect_identical(lines[c(1, 10000, 10001)], c("[1] 1", "[1] 10000", NA))
  expect_identical(last, 30000L)
})

test_that("R computes an element whose text it cannot word quietly", {
  needs_device()
  f <- function(i) format(i / 2, justify = if (i == 2) "sideways" else "left")
  expect_error(suppressMessages(gpuSapply(1:3, f)), "element 2", class = "gpuapply_runtime_error")
})
