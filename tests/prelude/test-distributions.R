source("load.R")
source("distribution-grids.R")
prelude <- load_prelude(c("distribution", "special"))

run_sweep <- function(sweep) suppressWarnings(do.call(prelude[[sweep$name]], c(sweep$arguments, sweep$options)))

expect_sweeps_agree <- function(sweeps) {
  for (sweep in sweeps) {
    wrong <- sweep$arguments[!sweep_agrees(sweep, run_sweep(sweep)), , drop = FALSE]
    expect(nrow(wrong) == 0, paste(c(sweep$name, deparse(sweep$options), capture.output(wrong)), collapse = "\n"))
  }
}

# The value or error message of a call, and its distinct warnings.
outcome <- function(call, where) {
  warnings <- character()
  note <- function(w) {
    warnings <<- sort(union(warnings, conditionMessage(w)))
    invokeRestart("muffleWarning")
  }
  value <- tryCatch(withCallingHandlers(eval(call, where), warning = note), error = conditionMessage)
  list(value = value, warnings = warnings, nan = if (is.double(value)) is.nan(value))
}

expect_as_in_r <- function(...) {
  for (call in as.list(substitute(list(...)))[-1]) {
    expect_equal(outcome(call, prelude), outcome(call, globalenv()), tolerance = 1e-12, label = deparse(call))
  }
}

test_that("d, p and q functions are within 1e-9 of R's, out to the far tails", {
  set.seed(1)
  expect_sweeps_agree(accuracy_sweeps(20))
})

test_that("boundaries, invalid parameters and missing values give what R gives", {
  set.seed(2)
  expect_sweeps_agree(edge_sweeps(100))
})

test_that("degenerate parameters are left to R", {
  calls <- expression(
    pexp(1, -Inf), pgamma(1, Inf), pchisq(1, Inf), pbeta(1, 1, 0), df(Inf, 1, 1), dnbinom(1, Inf, 0.5),
    qnbinom(0.5, 1, mu = Inf), dhyper(Inf, Inf, 1, Inf)
  )
  for (call in calls) expect_error(eval(call, prelude), class = "prelude_left_to_r", label = deparse(call))
})

test_that("the gamma function and its relatives are within 1e-9 of R's", {
  set.seed(3)
  expect_sweeps_agree(special_sweeps(100))
})

test_that("the normal quantile is R's to the last bit", {
  set.seed(4)
  p <- c(runif(2000), 10^-runif(500, 0, 300))
  expect_identical(vapply(p, prelude$.qnorm, 0, TRUE, FALSE), qnorm(p))
})

test_that("the normal quantile inverts pnorm beyond the range of doubles", {
  z <- -c(39, 100, 1e3, 1e8, 1e150)
  expect_lt(max(sweep_errors(vapply(pnorm(z, log.p = TRUE), prelude$.qnorm, 0, TRUE, TRUE), z)), 1e-13)
})

test_that("small factorials and binomial coefficients are exact", {
  expect_identical(prelude$factorial(0:22), factorial(0:22))
  pairs <- expand.grid(n = -5:45, k = -1:12)
  expect_identical(prelude$choose(pairs$n, pairs$k), choose(pairs$n, pairs$k))
})

test_that("a count is the quantile of its own probability", {
  counts <- as.double(0:12)
  families <- list(
    binom = list(15, 0.5), pois = list(4.5), geom = list(0.2), nbinom = list(3, 0.4), hyper = list(20, 20, 15)
  )
  for (family in names(families)) {
    for (options in distribution_options("p")) {
      for (source in list(prelude, globalenv())) {
        p <- do.call(get(paste0("p", family), source), c(list(counts), families[[family]], options))
        expect_identical(do.call(prelude[[paste0("q", family)]], c(list(p), families[[family]], options)), counts)
      }
    }
  }
})

test_that("the shared scalar routines pass missing values on", {
  with(prelude, for (x in c(NA, NaN)) {
    values <- c(
      .lgamma(x), .pnorm(x, TRUE, FALSE), .qnorm(x, TRUE, FALSE), .pt(x, 2, TRUE, FALSE), .qt(0.3, x, TRUE, FALSE),
      .pchisq(x, 2, TRUE, FALSE), .pf(1, x, 2, TRUE, FALSE)
    )
    expect_true(identical(values, rep(x, 7)))
  })
})

test_that("arguments recycle and lend their attributes", {
  expect_as_in_r(
    dnorm(1:4, c(0, 1), 1:3), dnorm(c(a = 1, b = 2), c(c = 1, d = 2)), pnorm(1, c(a = 1, b = 2)), dexp(TRUE, 2L),
    pt(matrix(1:4, 2), 3L), dbinom(1L, matrix(1:4, 2), 0.5), dhyper(c(a = 1L), 4L, 5L, 3L), gamma(c(a = 3L, b = NA)),
    choose(4L, c(a = 1L, b = 2L)), dnorm(numeric()), qgamma(0.5, numeric()), dnorm(matrix(0, 0, 2)),
    pt(matrix(0, 0, 2), 1), pt(1, matrix(0, 0, 2)), lgamma(matrix(0, 0, 2)), dnorm(1, log = NA),
    pnorm(1, lower.tail = c(FALSE, TRUE)), pexp(1, log.p = 1), dnorm(c(NA, NaN, NaN), c(NaN, NA, 0))
  )
})

test_that("warnings and errors are R's", {
  expect_as_in_r(
    dnorm(0, sd = -1), dnorm(NaN, sd = -1), qnorm(2), dexp(1, -1), plogis(1, 0, 0), dbinom(c(0.5, -0.5), 3, 0.5),
    dbinom(0.5, 3, 2), dpois(1.25, 1), dpois(1 + 1e-9, 1), dgeom(0.5, 0.5), dnbinom(0.5, 1, mu = 2),
    dhyper(c(0.5, -0.5), 3, 3, 2), pbinom(1, 2.5, 0.5), choose(5, 2.5), lchoose(5, 1.2), gamma(0), lgamma(0),
    gamma(172), gamma(1e-310), gamma(-11 + 2^-30) * 0, lgamma(-11 + 2^-30) * 0, digamma(-1), factorial(-1), beta(-1, 1),
    dgamma(1, 2, 2, 0.5), pgamma(1, 2, 2, 3), dnbinom(1, 2, 0.5, 1), dnorm("a"), dnorm(NULL), pt(1, factor(1)),
    gamma("a"), gamma(1i), beta(1, "a")
  )
})

test_that("dmultinom checks and normalises as R does", {
  expect_as_in_r(
    dmultinom(c(1, 2, 1), prob = c(1, 3, 1)), dmultinom(c(10L, 0L, 30L), 40, c(0.2, 0, 0.8), log = TRUE),
    dmultinom(c(1, 1), prob = c(1, 0)), dmultinom(c(a = 3), prob = 2), dmultinom(c(1, NA), prob = 1:2),
    dmultinom(1, prob = 1:2), dmultinom(c(-2, 1), prob = 1:2), dmultinom(c(1, 1), 3, 1:2),
    dmultinom(1:2, prob = c(NA, 1)), dmultinom(numeric(), prob = numeric())
  )
})

test_that("non-central densities and quantiles are refused", {
  for (name in outer(c("d", "q"), c("t", "chisq", "beta", "f"), paste0)) {
    expect_error(prelude[[name]](0.5, 2, ncp = 1), class = "prelude_refusal")
  }
})
