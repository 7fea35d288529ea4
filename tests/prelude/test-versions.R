# The branches for newer versions of R, against values that R 4.6.1 gave.

source("load.R", local = TRUE)
prelude <- load_prelude()
prelude$.r_version <- function() 406L

test_that("small functions give the answers of R 4.6", {
  expect_identical(prelude$NCOL(NULL), 0L)
  expect_false(prelude$is.atomic(NULL))
  expect_identical(prelude$seq.int(1, 0, by = -1L), 1:0)
  expect_identical(as.integer(prelude$factor(c(TRUE, FALSE), 0:1)), 2:1)
  expect_identical(names(prelude$summary(c(1, NA)))[7L], "NAs")
  expect_identical(suppressWarnings(prelude$dpois(1 + 1e-8, 1)), 0)
  expect_identical(prelude$`%||%`(1, stop("unused")), 1)
  expect_identical(prelude$quantile(1:5, 0.5, names = FALSE, type = 1), 3)
})

test_that("fits and roots give the answers of R 4.6", {
  d <- data.frame(x = c(0.3, 1.1, 2.4, 2.9, 4.2, 5), count = c(1, 0, 3, 2, 7, 6))
  expect_identical(prelude$sigma(prelude$glm(count ~ x, poisson, d)), 1)
  expect_identical(attr(prelude$logLik(prelude$glm(count ~ x, quasipoisson, d)), "df"), 3)
  expect_identical(prelude$uniroot(log, c(0, 3))$iter, 7L)
})

test_that("what R 4.6 does otherwise, and the prelude does not, is left to R", {
  prelude$.leave_to_r <- function(reason) stop("left to R")
  expect_error(prelude$wilcox.test(c(1, 2, 2), c(2, 3)), "left to R")
  expect_equal(prelude$wilcox.test(c(1, 2, 2), c(2, 3), exact = FALSE)$p.value, 0.3329216, tolerance = 1e-6)
  expect_error(prelude$diff(diag(2), 2), "left to R")
  expect_error(prelude$optimize(function(x) -Inf, 0:1), "left to R")
})
