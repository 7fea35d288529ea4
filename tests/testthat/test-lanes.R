under_schedule <- function(schedule, code) {
  before <- Sys.getenv(c("GPUAPPLY_SCHEDULE", "GPUAPPLY_BUILD"))
  on.exit(do.call(Sys.setenv, as.list(before)))
  Sys.setenv(GPUAPPLY_SCHEDULE = schedule, GPUAPPLY_BUILD = "optimised")
  code
}

test_that("an element has the same bits in any lane, beside any neighbours, and alone", {
  needs_device()
  skip_if_not(identical(getDeviceInfo(getDeviceIndex()[1])$deviceType, "CPU"))
  x <- c(seq(-30, 30, length.out = 37), NA, 1e10)
  f <- function(v) c(sum(exp(sin(v * 1:20))), log1p(abs(v)), abs(v)^0.3, pnorm(v), if (isTRUE(v > 0)) tanh(v) else 0)
  alone <- under_schedule("item", gpuSapply(x, f))
  for (schedule in c("lanes", "lanes4")) {
    expect_identical(under_schedule(schedule, gpuSapply(x, f)), alone)
    expect_match(gpuLastRun()$schedule, "in lanes")
    expect_identical(under_schedule(schedule, gpuSapply(rev(x)[-1], f)), alone[, rev(seq_along(x))[-1]])
  }
})

test_that("groups whose loops run in lanes find the first extreme, whichever has it", {
  needs_device()
  x <- replace(rep(c(2, NA, 3), 100), c(150, 250), 9)
  f <- function(i) c(which.max(x * i), which.min(abs(seq_along(x) - 70 * i) + x))
  expect_identical(under_schedule("groups", gpuSapply(1:4, f)), sapply(1:4, f))
  expect_match(gpuLastRun()$schedule, "groups")
})

test_that("a large result is whole, also where some elements are run again", {
  needs_device()
  x <- c(5L, 7L, 11L)
  picks <- rep(c(1L, 2L, 3L, -1L, 2L), length.out = 100001)
  expect_identical(gpuSapply(picks, function(k) sum(x[k])), c(18L, 0L, 5L, 7L, 11L)[picks + 2L])
  expect_identical(gpuSapply(picks, function(k) c(k, k / 2)), rbind(picks, picks / 2, deparse.level = 0))
})
