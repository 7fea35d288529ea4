# .on_error, the record of conditions, seeds, gpuReplay and rows.

picky <- function(i) {
  if (i %% 5 == 0) stop("a multiple of five")
  if (i == 7) stop("unlucky ", i / 2)
  if (i %% 2 == 0) warning("even")
  c(root = sqrt(i - 3), draw = runif(1))
}

in_r_too <- function(i) {
  environment()
  picky(i)
}

quietly <- function(code) suppressMessages(suppressWarnings(code))

picky_conditions <- data.frame(
  kind = c("warning", "warning", "error", "error"),
  message = c("NaNs produced", "even", "a multiple of five", "unlucky 3.5"),
  count = c(2L, 8L, 4L, 1L), first = c(1L, 2L, 5L, 7L)
)

test_that("failed elements give NA, and are counted with the warnings", {
  needs_device()
  for (f in list(picky, in_r_too)) {
    given <- quietly(gpuSapply(1:20, f, .seed = 1, .on_error = "na", .fallback = TRUE))
    run <- gpuLastRun()
    expect_identical(run$elements_in_r, if (identical(f, picky)) 0 else 20)
    expect_identical(run$failed, c(5L, 7L, 10L, 15L, 20L))
    expect_identical(run$conditions, picky_conditions)
    expect_identical(given[, 5], c(root = NA_real_, draw = NA_real_))
    expect_identical(given[, 9], gpuReplay(gpuSapply(1:20, picky, .seed = 1), 9))
  }
  expect_warning(
    gpuSapply(4:6, function(i) if (i == 5) stop("five") else i, .on_error = "na"),
    "1 of 3 elements failed, first element 2: five", class = "gpuapply_failures"
  )
})

test_that("every schedule counts an element's warning once", {
  needs_device()
  on.exit(Sys.unsetenv("GPUAPPLY_SCHEDULE"))
  x <- seq_len(3000)
  f <- function(i) sum(log(x - i)) + sum(sqrt(x - 2 * i)) + x[[3000 + (i == 8)]]
  for (schedule in c("item", "lanes", "loop-lanes", "team", "groups")) {
    Sys.setenv(GPUAPPLY_SCHEDULE = schedule)
    quietly(gpuSapply(c(0, 0, 1, 0, 4, 5, 0, 0, 0, 9), f))
    expect_identical(gpuLastRun()$conditions[3:4], data.frame(count = 4L, first = 3L), label = schedule)
    sums <- quietly(gpuSapply(c(0, 8, 0, 8), f, .on_error = "na"))
    expect_identical(gpuLastRun()$failed, c(2L, 4L), label = schedule)
    expect_equal(sums, c(f(0), NA, f(0), NA))
  }
})

test_that("a gap has the shape of the other results", {
  needs_device()
  checked <- function(i) if (i == 2) stop("two") else i
  na <- function(entry, ...) quietly(entry(..., .on_error = "na"))
  expect_identical(na(gpuLapply, 1:3, checked), list(1L, NULL, 3L))
  expect_identical(na(gpuSapply, 1:3, function(i) seq_len(checked(i))), list(1L, NULL, 1:3))
  expect_identical(na(gpuSapply, 1:3, function(i) letters[checked(i)]), c("a", NA, "c"))
  expect_identical(na(gpuSapply, c(2, 2), checked), c(NA, NA))
  expect_identical(na(gpuVapply, c(2L, 2L), function(i) c(checked(i), 1), c(0, 0)), matrix(NA_real_, 2, 2))
  expect_identical(na(gpuMapply, function(a, b) checked(a) * b, 1:3, 2), c(2, NA, 6))
  expect_identical(na(gpuApply, cbind(1:3, 0L), 1, function(row) checked(sum(row))), c(1L, NA, 3L))
  records <- na(gpuSapply, 1:2, function(i) list(a = checked(i), b = "x"))
  expect_identical(records[, 2], list(a = NA_integer_, b = NA_character_))
  expect_error(gpuSapply(1:3, checked, .on_error = "skip"), "`.on_error` must", class = "gpuapply_argument_error")
})

test_that("a gap has NA for a function, and keeps a NULL", {
  gaps <- with_gaps(list(promote = TRUE), list(list(n = 1L, f = sqrt, note = NULL), NULL), 2L)
  expect_identical(gaps[[2L]], list(n = NA_integer_, f = NA, note = NULL))
})

test_that("the record survives an error, and its seed repeats the call", {
  needs_device()
  f <- function(i) if (runif(1) < 0.1) stop("rare") else i
  set.seed(4)
  error <- expect_error(gpuSapply(1:200, f), "gpuReplay", class = "gpuapply_runtime_error")
  run <- gpuLastRun()
  expect_identical(run$failed, error$element)
  expect_identical(run$conditions, data.frame(kind = "error", message = "rare", count = 1L, first = error$element))
  expect_error(gpuReplay(gpuSapply(1:200, f, .seed = run$seed), run$failed), "^rare$")
  draws <- gpuReplicate(3, rnorm(1))
  expect_identical(gpuReplicate(3, rnorm(1), .seed = gpuLastRun()$seed), draws)
  gpuSapply(1:3, sqrt)
  expect_null(gpuLastRun()$seed)
  expect_identical(nrow(gpuLastRun()$conditions), 0L)
})

test_that("a call that falls back keeps a record too", {
  set.seed(1)
  expect_error(quietly(gpuSapply(1:20, in_r_too, .fallback = TRUE)), "a multiple of five")
  run <- gpuLastRun()
  expect_identical(run$conditions[3:4], data.frame(count = c(2L, 2L, 1L), first = c(1L, 2L, 5L)))
  expect_s3_class(run$seed, "gpuapply_seed")
})

test_that(".seed = TRUE draws as future.seed = TRUE does", {
  skip_if_not_installed("future.apply")
  on.exit(RNGkind("default"))
  for (kind in c("Mersenne-Twister", "L'Ecuyer-CMRG")) {
    set.seed(8, kind)
    wanted <- c(future.apply::future_sapply(1:3, function(i) runif(1), future.seed = TRUE), runif(1))
    set.seed(8, kind)
    expect_identical(c(quietly(gpuSapply(1:3, function(i) runif(1), .seed = TRUE, .fallback = TRUE)), runif(1)), wanted)
  }
})

test_that("gpuReplay needs a seed only for draws, and leaves the generator alone", {
  set.seed(2)
  before <- .Random.seed
  expect_identical(gpuReplay(gpuMapply(rep, 1:3, 3:1), 2), c(2L, 2L))
  expect_identical(gpuReplay(quote(gpuApply(diag(2), 2, rev)), 1), c(0, 1))
  expect_error(gpuReplay(gpuReplicate(5, runif(1)), 2), "needs its `.seed`", class = "gpuapply_argument_error")
  expect_error(gpuReplay(gpuReplicate(5, runif(1), .seed = 1), 6), "from 1 to 5", class = "gpuapply_argument_error")
  expect_error(gpuReplay(sum(1), 1), "whole call", class = "gpuapply_argument_error")
  expect_identical(.Random.seed, before)
})

test_that("rows are bound into a data frame", {
  needs_device()
  rows <- function(f, ...) gpuSapply(1:4, f, simplify = "data.frame", ...)
  expect_identical(rows(function(i) c(a = i, b = i / 2)), data.frame(a = c(1, 2, 3, 4), b = 1:4 / 2))
  arms <- factor(c("x", "y"))
  mixed <- function(i) {
    if (i != 3) list(i = i, arm = if (i == 1) NA else arms[i %% 2 + 1], word = letters[i], ok = i > 1)
  }
  wanted <- data.frame(i = c(1L, 2L, 4L), arm = arms[c(NA, 1, 1)], word = c("a", "b", "d"), ok = c(FALSE, TRUE, TRUE))
  expect_identical(rows(mixed), wanted)
  several <- function(i) data.frame(i, k = seq_len(if (i == 3) stop("three") else i))
  wanted <- data.frame(i = c(1L, 2L, 2L, NA, rep(4L, 4)), k = c(1L, 1:2, NA, 1:4))
  expect_identical(quietly(rows(several, .on_error = "na")), wanted)
  expect_identical(gpuReplicate(2, list(a = 1), simplify = "data.frame"), data.frame(a = c(1, 1)))
  expect_identical(gpuMapply(function(a) c(a = a), 1:2, SIMPLIFY = "data.frame"), data.frame(a = 1:2))
  expect_identical(gpuApply(diag(2), 1, function(r) c(a = r[1]), simplify = "data.frame"), data.frame(a = c(1, 0)))
  expect_error(rows(function(i) i), "needs a different name", class = "gpuapply_runtime_error")
  expect_error(rows(function(i) if (i < 3) c(a = 1) else c(b = 1)), "columns b.*element 3")
  expect_error(rows(function(i) list(a = 1:2)), "`a` does not hold")
})

test_that("workers report their failures", {
  needs_device()
  skip_if_not_installed("future")
  old <- future::plan(future::multisession, workers = 2)
  on.exit(future::plan(old))
  alone <- quietly(gpuSapply(1:20, picky, .seed = 1, .on_error = "na", simplify = "data.frame"))
  spread <- quietly(gpuSapply(1:20, picky, .seed = 1, .on_error = "na", simplify = "data.frame", .distribute = TRUE))
  expect_identical(spread, alone)
  expect_identical(gpuLastRun()$conditions, picky_conditions)
})
