test_that("a call can be explained without running it", {
  weights <- 1:40 / 2
  f <- function(i) if (weights[i] > 0) stop("ran") else 1
  explained <- gpuExplain(1:3, f)
  expect_true("weights" %in% explained$inputs$name)
  expect_output(print(explained), "Schedule:")
  compiled <- expect_invisible(compileGPUCode(1:3, f))
  expect_match(compiled$gpu_code, compiled$kernel, fixed = TRUE)
})

test_that("an explanation refuses what the call's seed would", {
  seeding <- function(i) c(set.seed(i), runif(1))
  expect_error(gpuExplain(1:2, seeding, .seed = 1), "cannot be combined", class = "gpuapply_unsupported")
})

test_that("the vocabulary holds each package's names, each once", {
  functions <- gpuFunctions()
  expect_true(all(c("sum", "if", "rnorm") %in% functions$name))
  expect_identical(anyDuplicated(functions[c("name", "package")]), 0L)
  expect_identical(functions$package[match(c("sum", "rnorm", "map_dbl"), functions$name)], c("base", "stats", "purrr"))
})

test_that("an explanation fits a screen, and shows its kernel with R's names and lines on request", {
  loss_of <- function(slope) {
    loss <- sum(abs(cars$dist - slope * cars$speed))
    sqrt(loss)
  }
  explained <- gpuExplain(1:3, function(i) loss_of(i))
  expect_lt(length(capture.output(explained)), 24)
  expect_output(print(explained, source = TRUE), "// loss_of, line [0-9]+: +loss <- sum.*(real|Reals) loss_[0-9]+ = ")
})

test_that("a whole call of any entry point, or of its base twin, can be explained", {
  n <- 30
  results <- list(
    gpuExplain(gpuReplicate(5, range(rnorm(n)), .seed = 1)), gpuExplain(replicate(5, range(rnorm(n)))),
    gpuExplain(gpuMapply(function(a, b) c(a, b / 2), 1:3, 4:6)), gpuExplain(apply(diag(3), 1, range)),
    gpuExplain(gpuapply::gpuVapply(1:3, function(i, by) c(i, by), c(0, 0), by = 0.5))
  )
  for (explained in results) expect_identical(explained$result, "double[2]")
  expect_error(gpuExplain(1:3), "whole call", class = "gpuapply_error")
})

test_that("an explanation says where elements may be left to R", {
  shown <- function(f) paste(capture.output(gpuExplain(1:3, f)), collapse = "\n")
  expect_match(shown(function(i) integrate(dnorm, 0, i)$value), "left to R:.*FUN, line 1: An integral overflowed")
  expect_false(grepl("left to R", shown(function(i) i / 2)))
  fit <- function(i) coef(lm(dist^i ~ speed, cars))
  expect_match(shown(fit), "left to R:\\s+FUN, line 1: A model has no complete rows")
})

test_that("an explanation names the costliest line, and what keeps its loop in order", {
  x <- seq(0, 1, length.out = 5000)
  smoothed <- function(rate) {
    level <- rate * 2
    for (value in x) level <- level + rate * sin(value - level)
    level
  }
  explained <- gpuExplain(1:3 / 4, smoothed)
  expect_match(explained$costliest[2], "for (value in x)", fixed = TRUE)
  expect_match(explained$costliest[3], "each pass needs a value from the one before")
  expect_output(print(explained), "Costliest: .*, line [0-9], with about 100% of the work")
  expect_match(gpuExplain(1:3, function(k) sum(rexp(500, k)))$costliest[3], "do not all draw as many")
})
