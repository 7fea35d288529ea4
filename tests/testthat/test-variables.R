# How the compiler sees R's variables.

test_that("a promise is forced once, even one that starts another run", {
  needs_device()
  scaled <- function(weights) gpuSapply(1:3, function(i) weights[i] * 2)
  count <- 0
  inner <- function() {
    count <<- count + 1
    warning("from the promise")
    gpuSapply(1:3, function(i) i / 2)
  }
  expect_warning(result <- scaled(inner()), "from the promise")
  expect_identical(result, c(1, 2, 3))
  expect_identical(count, 1)
})

test_that("variables with no usable value are refused", {
  uses <- function(extra) gpuExplain(1:3, function(i) i + extra)
  expect_error(uses(), "missing argument", class = "gpuapply_unsupported")
  expect_error(uses(stop("broken")), "broken", class = "gpuapply_unsupported")
  expect_error(uses(globalenv()), "environment", class = "gpuapply_unsupported")
  makeActiveBinding("live", function() stop("must not be called"), environment())
  expect_error(gpuExplain(1:3, function(i) i + live), "active binding", class = "gpuapply_unsupported")
})

test_that("R's functions are known under any name, and captured dots are seen", {
  needs_device()
  middle <- stats::median
  copy <- unserialize(serialize(stats::var, NULL))
  outer <- function(...) gpuSapply(1:3, function(i) middle(c(i, ...)) + copy(c(i, ...)))
  expect_equal(outer(4, 9), sapply(1:3, function(i) median(c(i, 4, 9)) + var(c(i, 4, 9))))
})

test_that("a method defined after the first call is noticed", {
  needs_device()
  f <- function(i) mean(c(i, 2))
  expect_identical(gpuSapply(1:2, f), c(1.5, 2))
  mean.numeric <- function(x, ...) -1
  expect_identical(suppressMessages(gpuSapply(1:2, f, .fallback = TRUE)), c(-1, -1))
})

test_that("strings come back as they went in, in any encoding and locale", {
  needs_device()
  same <- in_new_process(variables = c(LC_ALL = "C"), {
    labels <- c(intToUtf8(233), iconv(intToUtf8(252), "UTF-8", "latin1"), rawToChar(as.raw(c(97, 255))))
    x <- stats::setNames(1:3, labels)
    identical(gpuLapply(1:3, function(i) x[i]), lapply(1:3, function(i) x[i]))
  })
  expect_true(same)
})

test_that("a list that is very deep, or doubles with each level, is refused only where it is read that far", {
  deep <- doubling <- list(1)
  for (level in 1:10000) deep <- list(deep)
  for (level in 1:60) doubling <- list(doubling, doubling)
  expect_s3_class(gpuExplain(1:2, function(i) length(deep[[1]]) + i), "gpuapply_explanation")
  expect_error(gpuExplain(1:2, function(i) deep), "`deep` is nested", class = "gpuapply_unsupported")
  expect_error(gpuExplain(1:2, function(i) doubling), class = "gpuapply_unsupported")
})

test_that("a column whose method is refused is named, and integer64 gets advice that works", {
  skip_if_not_installed("bit64")
  visits <- data.frame(id = 1:20, ticket = bit64::as.integer64(1:20))
  refusal <- tryCatch(gpuExplain(1:2, function(i) visits[i, ]), gpuapply_unsupported = conditionMessage)
  expect_match(refusal, "`visits$ticket`", fixed = TRUE)
  expect_match(refusal, "as.numeric()", fixed = TRUE)
})
