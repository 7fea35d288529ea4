test_that("each entry point returns what its twin does", {
  needs_device()
  A <- matrix(1:6 / 2, 2, dimnames = list(c("a", "b"), NULL))
  f <- function(x, by = 2) c(low = x[1], high = x[1] * by)
  expect_identical(gpuSapply(c(u = 1, v = 2), f, by = 3), sapply(c(u = 1, v = 2), f, by = 3))
  expect_identical(gpuLapply(1:3, seq_len), lapply(1:3, seq_len))
  expect_identical(gpuVapply(1:3, "-", 0), vapply(1:3, "-", 0))
  expect_identical(gpuMapply(f, 1:4, by = c(2, 3)), mapply(f, 1:4, by = c(2, 3)))
  expect_identical(gpuApply(A, 1, sum), apply(A, 1, sum))
  expect_identical(gpuReplicate(2, A * 2), replicate(2, A * 2))
})

test_that("an empty loop needs no device and evaluates no extra argument", {
  expect_identical(gpuSapply(character(), nchar, stop("unused")), sapply(character(), nchar))
  expect_identical(gpuLapply(NULL, sum), list())
  expect_identical(gpuVapply(list(), range, c(a = 0, b = 0)), vapply(list(), range, c(a = 0, b = 0)))
  expect_identical(gpuMapply(sum, integer(), list()), mapply(sum, integer(), list()))
  expect_identical(gpuApply(matrix(0, 0, 3), 1, sum), numeric())
  expect_identical(gpuReplicate(0, runif(1)), list())
  expect_identical(gpuLastRun()$elements_in_r, 0)
})

test_that("an empty argument is passed on", {
  needs_device()
  matrices <- list(diag(2), matrix(1:4 / 2, 2))
  expect_identical(gpuSapply(matrices, "[", , 2), sapply(matrices, "[", , 2))
})

test_that("bad arguments get a classed error", {
  rejected <- function(code, text) expect_error(code, text, class = "gpuapply_argument_error")
  for (seed in list("a", NA, 1.5, 1:2, 2^31)) rejected(gpuSapply(1, sqrt, .seed = seed), "`.seed`")
  rejected(gpuSapply(1, sqrt, .fallback = NA), "`.fallback`")
  rejected(gpuSapply(1, sqrt, .device = "gpu"), "`.device`")
  rejected(gpuSapply(1, sqrt, loading = c(0, 0)), "`loading`")
  rejected(gpuSapply(1, sqrt, .macroParms = 1), "`.macroParms`")
  rejected(gpuSapply(1, sqrt, .options = TRUE), "`.options`")
  rejected(gpuApply(1:3, 1, sum), "dim\\(X\\)")
  rejected(gpuApply(diag(2), 3, sum), "MARGIN")
  rejected(gpuApply(diag(2), "rows", sum), "dimnames")
  rejected(gpuMapply(sum, 1, MoreArgs = 1), "MoreArgs")
  rejected(gpuReplicate(-1, 1), "length")
})

test_that("a refusal shows the expression, and .fallback runs it in R", {
  needs_device()
  f <- function(i) i + (Sys.time() < 0)
  error <- expect_error(gpuSapply(1:3, f), "Sys.time", class = "gpuapply_unsupported")
  expect_s3_class(error, "gpuapply_error")
  expect_match(error$problems[[1]]$expression, "Sys.time")
  expect_message(result <- gpuSapply(1:3, f, .fallback = TRUE), "Sys.time", class = "gpuapply_fallback")
  expect_identical(result, 1:3)
  expect_identical(gpuLastRun()$elements_in_r, 3)
})

test_that("a function that falls back sees its arguments as base R passes them", {
  written <- function(x, extra, ...) c(deparse(substitute(x)), deparse(substitute(extra)))
  expect_identical(
    suppressMessages(gpuLapply(1:2, written, 1 + 1, f = 3, .fallback = TRUE)), lapply(1:2, written, 1 + 1, f = 3)
  )
})

test_that("errors and warnings carry R's text and the element", {
  needs_device()
  f <- function(i) if (i > 2L) stop("too big: ", i) else i
  error <- expect_error(gpuSapply(1:5, f), "too big: 3", class = "gpuapply_runtime_error")
  expect_identical(error$element, 3L)
  expect_identical(capture_warnings(gpuSapply(c(1, -1, -2), sqrt)), "NaNs produced (element 2)")
  expect_error(gpuSapply(1:2, function(i) i, extra = 1), "unused argument (extra = 1)", fixed = TRUE)
  error <- expect_error(gpuVapply(1:3, seq_len, 0L), "values must be length 1", class = "gpuapply_runtime_error")
  expect_identical(error$element, 2L)
})

test_that("the last run is reported", {
  needs_device()
  for (attempt in 1:2) gpuSapply(1:10, function(i) i * 2)
  run <- gpuLastRun()
  expect_identical(run$device, getDeviceInfo()$deviceName)
  expect_true(run$cached)
  expect_identical(run$elements_in_r, 0)
  expect_named(run$seconds, c("compile", "build", "upload", "kernel", "download", "r"))
})

test_that("an interrupt or a time limit ends an endless loop, and the next call works", {
  needs_device()
  skip_on_os("windows")
  skip_if_not(getDeviceInfo()$deviceType == "CPU")
  seen <- in_new_process({
    spin <- function(x) {
      while (x > 0) x <- x / 2 + 1
      x
    }
    gpuSapply(-1, spin)
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    interrupted <- tryCatch(gpuSapply(1, spin), interrupt = function(interrupt) "interrupted")
    setTimeLimit(elapsed = 1, transient = TRUE)
    limited <- tryCatch(gpuSapply(1, spin), error = conditionMessage)
    setTimeLimit()
    list(interrupted, limited, gpuSapply(-2, spin))
  })
  expect_identical(seen, list("interrupted", "reached elapsed time limit", -2))
})

test_that("too many elements are refused before anything is allocated", {
  too_many <- function(code) expect_error(code, "limit is 2,146,435,071", class = "gpuapply_unsupported")
  too_many(gpuSapply(seq_len(2146435072), function(i) i > 1))
  too_many(gpuMapply(function(i, j) i > j, seq_len(3e9), 1))
  too_many(gpuReplicate(3e9, TRUE))
  too_many(gpuExplain(seq_len(3e9), sqrt))
})
