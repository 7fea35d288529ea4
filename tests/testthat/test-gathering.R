# .reduce, and rows that go straight into columns.

quietly <- function(code) suppressMessages(suppressWarnings(code))

test_that("each reduction combines cell by cell, on every entry point", {
  needs_device()
  f <- function(i) c(root = sqrt(i), big = i > 3, gap = if (i == 2) NA else 1)
  for (how in c("sum", "mean", "min", "max")) {
    expect_equal(gpuSapply(1:9, f, .reduce = how), apply(sapply(1:9, f), 1, how), tolerance = 1e-15)
  }
  expect_identical(gpuLapply(1:3, function(i) diag(2) * i, .reduce = "sum"), diag(2) * 6)
  expect_identical(gpuVapply(1:3, function(i) c(i, -i), c(a = 0, b = 0), .reduce = "max"), c(a = 3, b = -1))
  expect_identical(gpuMapply(`*`, 1:3, 3:1, .reduce = "min"), 3)
  expect_identical(gpuApply(diag(3), 1, cumsum, .reduce = "sum"), c(1, 2, 3))
  expect_equal(gpuReplicate(50, rnorm(1), .seed = 1, .reduce = "mean"), mean(gpuReplicate(50, rnorm(1), .seed = 1)))
  expect_identical(gpuReplay(gpuSapply(1:9, f, .reduce = "sum"), 4), f(4))
  expect_identical(gpuSapply(integer(), sqrt, .reduce = "sum"), 0)
})

test_that("a device's own totals are exact, and skip failures", {
  needs_device()
  n <- 6e6
  wild <- function(i) c(if (i == 1) 1e300 else if (i == n) -1e300 else 0.25, -i, if (i == 77) NA else 5e-324)
  expect_identical(gpuSapply(seq_len(n), wild, .reduce = "sum"), c((n - 2) / 4, -n * (n + 1) / 2, NA))
  expect_identical(gpuSapply(seq_len(n), wild, .reduce = "min"), c(-1e300, -n, NA))
  picky <- function(i) if (i %% 1000L == 0L) stop("round") else c(i, -1L, 0L)
  expect_identical(quietly(gpuSapply(seq_len(n), picky, .reduce = "mean", .on_error = "na")), c(n / 2, -1, 0))
  expect_length(gpuLastRun()$failed, n / 1000)
})

test_that("a total is the same wherever its elements are computed", {
  needs_device()
  skip_if_not_installed("future")
  x <- c(1e16, 1, -1e16, 0.5, 3, 1e-3)
  # Helpers live in a copy of the namespace, which R sends to workers by name.
  one <- one_from_r
  f <- function(i) sum(x[if (i == 2) -(3:6) else i]) * one(i == 4) - (i == 2) * 1e16
  total <- function(f, ...) quietly(gpuSapply(1:6, f, .reduce = "sum", ...))
  expected <- sum(sapply(c(2, 4:6), f))
  expect_equal(alone <- total(f), expected, tolerance = 1e-15)
  expect_equal(gpuLastRun()$elements_in_r, 1)
  expect_identical(total(function(i) f(i) + 0 * length(environment()), .fallback = TRUE), alone)
  previous <- future::plan(future::multisession, workers = 2)
  on.exit(future::plan(previous))
  expect_identical(total(f, .distribute = TRUE), alone)
  expect_output(gpuSapply(1:4, function(i) cat(i / 2, ""), .distribute = TRUE), "^0.5 1 1.5 2 $")
})

test_that("a total has the shape of its template, even of no elements, but not its class", {
  needs_device()
  expect_identical(gpuVapply(numeric(), range, c(low = 0, high = 0), .reduce = "sum"), c(low = 0, high = 0))
  expect_identical(gpuVapply(1:3, identity, factor("a"), .reduce = "mean"), 2)
})

test_that("uneven lengths draw mapply's warning when the results are combined", {
  needs_device()
  expect_warning(expect_identical(gpuMapply(`+`, 1:3, 1:2, .reduce = "sum"), 10), "not a multiple")
})

test_that("what cannot be combined is an error that names the element", {
  needs_device()
  fails <- function(f, text) expect_error(gpuSapply(1:4, f, .reduce = "sum"), text, class = "gpuapply_runtime_error")
  fails(function(i) seq_len(1 + (i > 2)), "one length.*element 3")
  fails(function(i) if (i == 2) "a" else 1, "plain numbers.*element 2")
  fails(function(i) factor(i), "plain numbers.*element 1")
  fails(function(i) c(a = 1, b = 2)[1 + (i == 4)], "other names.*element 4")
  expect_error(gpuVapply(1:2, sqrt, 0L, .reduce = "sum"), "FUN.VALUE", class = "gpuapply_runtime_error")
  expect_error(gpuSapply(1:2, sqrt, .reduce = "median"), "`.reduce` must be", class = "gpuapply_argument_error")
  expect_error(gpuSapply(1:2, sqrt, .reduce = "sum", simplify = "data.frame"), class = "gpuapply_argument_error")
})

test_that("columns take the types that rbind gives them", {
  needs_device()
  agrees <- function(f, n = 6L) {
    expected <- do.call(rbind, lapply(seq_len(n), function(i) if (!is.null(row <- f(i))) list2DF(as.list(row))))
    expect_identical(quietly(gpuSapply(seq_len(n), f, simplify = "data.frame")), expected)
  }
  agrees(function(i) list(a = i, b = if (i > 2) i / 2 else NA, c = if (i < 4) TRUE else i, s = paste("k", i / 2)))
  agrees(function(i) list(s = if (i == 1) NA else "a", f = factor("b", c("a", "b")), day = as.Date("2020-01-01") + i))
  agrees(function(i) if (i == 2) NULL else data.frame(a = seq_len(1 + (i == 4)), b = i / 2))
  agrees(function(i) list(a = i * one_from_r(i == 3), b = sum((1:3)[if (i == 5) -1 else 1])))
  expect_equal(gpuLastRun()$elements_in_r, 1)
  counted <- gpuSapply(1:3, function(i) list(n = table(rep("a", i))), simplify = "data.frame")
  expect_identical(counted, data.frame(n = 1:3))
  many <- gpuSapply(seq_len(3e5), function(i) data.frame(i, half = i / 2, k = "same"), simplify = "data.frame")
  expect_identical(many, data.frame(i = seq_len(3e5), half = seq_len(3e5) / 2, k = "same"))
})

test_that("long columns, which a CPU writes in place, are those that short ones join up to", {
  needs_device()
  n <- 70000L
  agrees <- function(f, ...) {
    rows <- function(x) suppressWarnings(quietly(gpuSapply(x, f, simplify = "data.frame", ...)))
    parts <- lapply(split(seq_len(n), rep(1:4, each = n / 4)), rows)
    expect_identical(rows(seq_len(n)), do.call(rbind, c(unname(parts), make.row.names = FALSE)))
  }
  agrees(function(i) c(a = i, b = 1, c = sqrt(i), d = -i))
  agrees(function(i) list(x = i / 2, k = "same", odd = i %% 2L == 1L, day = as.Date("2020-01-01") + i, j = -i))
  agrees(function(i) list(x = i / 2, again = i / 2, side = if (i > 5) "a" else "b"))
  agrees(function(i) list(a = i * one_from_r(i == 3), b = sum((1:3)[if (i == 5) -1 else 1])))
  agrees(function(i) if (i %% 1000 == 1) stop("no") else list(a = i / 2, b = -i), .on_error = "na")
  none <- function(i) if (i > 0) stop("no") else list(a = i / 2)
  expect_warning(empty <- gpuSapply(seq_len(n), none, simplify = "data.frame", .on_error = "na"), "failed")
  expect_identical(empty, list2DF(nrow = n))
})
