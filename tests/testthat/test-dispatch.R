refusal <- function(code) expect_error(code, class = "gpuapply_unsupported")

test_that("a refusal inside a package points at the user's line and names the package's function", {
  problem <- refusal(gpuExplain(1:3, function(i) 1 + line(c(i, 2, 5))$residuals))$problems[[1]]
  expect_identical(problem$expression, "line(c(i, 2, 5))")
  expect_match(problem$reason, "stats::line", fixed = TRUE)
})

test_that("a column is refused only if it is read, and by its name", {
  d <- data.frame(x = 1:3)
  d$bytes <- as.raw(1:3)
  expect_s3_class(gpuExplain(1:3, function(i) d[i, ]$x), "gpuapply_explanation")
  expect_match(conditionMessage(refusal(gpuExplain(1:3, function(i) d$bytes[i] == 1))), "`d$bytes`", fixed = TRUE)
})

test_that("what R evaluates once is listed among the inputs", {
  labels <- c("x1", "y", "x2")
  inputs <- gpuExplain(1:3, function(i) i * sum(grepl("^x", labels)))$inputs
  expect_identical(inputs$type[startsWith(inputs$name, "grepl")], "logical[3]")
})

test_that("work that depends on the element, or has an effect, is not moved to R", {
  labels <- c("x1", "y", "x2")
  refusal(gpuExplain(1:3, function(i) grepl("^x", labels[i])))
  noisy <- function() nchar(format(print(1)))
  expect_silent(refusal(gpuExplain(1:3, function(i) i + noisy())))
  set.seed(1)
  before <- .Random.seed
  refusal(gpuExplain(1:3, function(i) i + r2dtable(1, c(30, 20), c(25, 25))[[1]][1]))
  expect_identical(.Random.seed, before)
})

test_that("a method that is defined or removed between calls is noticed", {
  needs_device()
  f <- function(i) mad(c(i, 5, 11))
  plain <- gpuSapply(1:3, f)
  assign("median.numeric", function(x, ...) x[1], globalenv())
  on.exit(suppressWarnings(rm("median.numeric", envir = globalenv())))
  expect_equal(gpuSapply(1:3, f), sapply(1:3, f))
  expect_false(isTRUE(all.equal(plain, sapply(1:3, f))))
  rm("median.numeric", envir = globalenv())
  expect_identical(gpuSapply(1:3, f), plain)
})

test_that("a package's branch that cannot be compiled matters only to the elements that take it", {
  needs_device()
  halve <- function(x) if (x < 0) length(strsplit(format(x), "")[[1]]) else x / 2
  environment(halve) <- asNamespace("splines")
  f <- function(x) halve(x)
  expect_silent(expect_identical(gpuSapply(1:20, f), 1:20 / 2))
  expect_message(rare <- gpuSapply(c(1:19, -10), f), "strsplit")
  expect_identical(rare, c(1:19 / 2, 3))
  expect_equal(gpuLastRun()$elements_in_r, 1)
  expect_match(conditionMessage(refusal(gpuSapply(-5:14, f))), "strsplit")
})

test_that("R is asked only once about a call that turns out to draw", {
  needs_device()
  asked <- 0
  count <- function() asked <<- asked + 1
  suppressMessages(trace("watch_evaluation", bquote(.(count)()), print = FALSE, where = asNamespace("gpuapply")))
  on.exit(suppressMessages(untrace("watch_evaluation", where = asNamespace("gpuapply"))))
  f <- function(i) t.test(rnorm(23))$p.value
  gpuSapply(1:2, f, .seed = 1)
  while_compiling <- asked
  gpuSapply(1:2, f, .seed = 2)
  expect_identical(asked, while_compiling)
})
