# The entry points' `...`. tests/conformance/cases/traps/entry-points.R has the calls that compile.

in_r <- function(code) {
  testthat::expect_message(value <- code, class = "gpuapply_fallback")
  value
}

test_that("a function's text shows what it does with an argument", {
  use <- function(f, of = "data.frame") sort(unique(argument_use(f, list(the_element, the_argument), list(of))))
  expect_identical(use(function(d, a) a), "value")
  expect_identical(use(function(d, a) missing(a)), "value")
  expect_identical(use(function(d, a, b = a) b), "value")
  expect_identical(use(function(d, a) get("a")), "value")
  expect_identical(use(function(d, ...) ..1), "value")
  expect_length(use(function(d, a) d), 0)
  expect_identical(use(function(d, a) deparse(substitute(a))), "label")
  expect_identical(use(function(d, a) eval(substitute(a), d)), "code")
  embracing <- function(d, a) keep(d, {{ a }})
  expect_identical(use(embracing), "code")
  expect_identical(use(function(d, ...) base::with(d, ...)), "code")
  expect_identical(use(subset), "code")
  expect_identical(use(subset, "numeric"), "value")
  expect_identical(use(function(d, ...) subset(d, ...)), c("code", "value"))
  endless <- function(d, ...) endless(d, ...)
  expect_identical(use(endless), "value")
})

test_that("code is never evaluated in the caller's frame", {
  needs_device()
  records <- list(list(a = 1), list(a = 2))
  expect_identical(gpuSapply(records, with, (doubled <- 2 * a) + doubled), c(4, 8))
  expect_false(exists("doubled"))
  set.seed(1)
  before <- .Random.seed
  gpuSapply(c(2, 2), replicate, runif(1), .seed = 1)
  expect_identical(.Random.seed, before)
})

test_that("an argument that may be code or a value is refused, and falls back", {
  x <- c(5, 0, 0)
  frames <- list(data.frame(x = c(0, 2, 3)))
  rows <- function(d, ...) subset(d, ...)
  expect_error(gpuLapply(frames, rows, x > 1), "`x > 1` as code", class = "gpuapply_unsupported")
  expect_error(gpuExplain(frames, rows, x > 1), "`x > 1` as code", class = "gpuapply_unsupported")
  expect_identical(in_r(gpuLapply(frames, rows, x > 1, .fallback = TRUE)), lapply(frames, rows, x > 1))
})

test_that("falling back leaves arguments as lazy as the base twin does", {
  refused <- function(i, extra) if (Sys.time() < 0) extra else i
  expect_silent(value <- suppressMessages(gpuSapply(1:2, refused, stop("never"), .fallback = TRUE)))
  expect_identical(value, 1:2)
  expect_error(gpuSapply(1:2, function(i, extra) extra, stop("needed")), "needed")
  expect_warning(expect_error(in_r(gpuSapply(1:2, function(i, extra) extra, stop("needed"), .fallback = TRUE))), NA)
  ignoring <- function(i, unused) i + (Sys.time() < 0)
  expect_identical(in_r(gpuSapply(1:2, ignoring, evaluated <- TRUE, .fallback = TRUE)), 1:2)
  expect_false(exists("evaluated"))
})

test_that("a function that falls back sees the frame and the call of the base twin", {
  whereabouts <- function(x, ...) list(sys.call()[-1], parent.frame()$i, exists("run_next", parent.frame()))
  expect_identical(in_r(gpuLapply(3:4, whereabouts, a + b, .fallback = TRUE)), lapply(3:4, whereabouts, a + b))
  expect_identical(in_r(gpuApply(diag(2), 1, whereabouts, .fallback = TRUE)), apply(diag(2), 1, whereabouts))
  adders <- in_r(gpuMapply(function(a, b) function() a + b, 1:2, 3:4, .fallback = TRUE))
  expect_identical(c(adders[[1]](), adders[[2]]()), c(4L, 6L))
})

test_that("arguments named as the base twin's are passed on where it would pass them on", {
  given <- function(x, ...) list(Sys.time() < 0, ...)
  expect_identical(in_r(gpuLapply(1, given, simplify = 2, .fallback = TRUE)), lapply(1, given, simplify = 2))
  expect_identical(in_r(gpuSapply(X = 1, FUN = given, F = 2, .fallback = TRUE)), sapply(X = 1, FUN = given, F = 2))
})

test_that("an element that R computes gets its arguments as they were written", {
  needs_device()
  telling <- function(x, k) if (x > 1) stop(deparse(substitute(x)), " and ", deparse(substitute(k)), k) else x
  y <- 1
  expect_error(gpuLapply(1:2, telling, y + 1), "X[[i]] and y + 12", fixed = TRUE)
  expect_error(gpuMapply(telling, 1:2, y), "dots[[1L]][[2L]] and dots[[2L]][[1L]]1", fixed = TRUE)
  expect_error(gpuApply(diag(2)[1, , drop = FALSE] + 1, 2, telling, y), "newX[, i] and y1", fixed = TRUE)
})

test_that("a setting that is newer than the first release goes to a FUN that takes it", {
  scaled <- function(i, .reduce, .on_error, .loading, loading) i * .reduce + .on_error + .loading + loading
  expect_identical(gpuSapply(1:2, scaled, .reduce = 10L, .on_error = 1L, .loading = 2L, loading = 3L), c(16L, 26L))
  expect_identical(gpuSapply(1:2, function(i, .on_error) i * .on_error, .on_error = 2L, .reduce = "max"), 4)
  expect_error(gpuSapply(1:2, function(i, .seed) i, .seed = 1), "Both", class = "gpuapply_argument_error")
})

test_that("`loading` gives the devices' shares unless FUN takes it", {
  needs_device()
  expect_silent(expect_identical(gpuSapply(c(1, 4), sqrt, loading = 1), c(1, 2)))
  expect_silent(expect_identical(gpuSapply(1:2, function(i, ...) i, loading = 1), 1:2))
  expect_identical(gpuSapply(1:2, function(i, loadings) i * loadings, loadings = 2L, loading = 1), c(2L, 4L))
  expect_message(expect_identical(gpuSapply(1:2, sum, loading = 1), 1:2), class = "gpuapply_loading_kept")
  expect_identical(gpuSapply(1:2, sum, loading = 5L, .loading = 1), 6:7)
  forwarding <- function(...) gpuSapply(1:2, function(i, loading) i * loading, ...)
  expect_identical(forwarding(loading = 3L), c(3L, 6L))
  expect_error(gpuSapply(1, sqrt, .loading = -1), "`.loading`", class = "gpuapply_argument_error")
  expect_error(gpuSapply(1, function(i, .seed = 0) .seed, .seed = 1), "Both", class = "gpuapply_argument_error")
})
