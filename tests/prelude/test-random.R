source("load.R")
prelude <- load_prelude(c("random", "sampling"))
# R's own quantile function keeps these tests about the samplers alone.
prelude$.qnorm_drawn <- stats::qnorm
# The model finds the type of an empty result by a trial call, which has to read past the end.
prelude$.at <- function(x, i) if (length(x)) .subset2(x, i) else x[NA_integer_]
prelude$`.at<-` <- function(x, ..., value) {
  stopifnot(typeof(x) == typeof(value))
  `[[<-`(x, ..., value = value)
}
draws <- as.integer(Sys.getenv("GPUAPPLY_TEST_DRAWS", "100"))

#' What a call gives, says and leaves of the stream.
outcome <- function(call, where, kind, seed) {
  set.seed(seed, kind = kind)
  on.exit(RNGkind("default"))
  warnings <- character()
  value <- withCallingHandlers(
    tryCatch(eval(call, where), error = function(e) list(error = conditionMessage(e))),
    warning = function(w) {
      warnings <<- union(warnings, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, nan = if (is.double(value)) is.nan(value), warnings = warnings, following = stats::runif(1))
}

expect_as_r <- function(calls, kinds = c("L'Ecuyer-CMRG", "Mersenne-Twister")) {
  differs <- function(k) {
    any(vapply(kinds, function(kind) {
      !identical(outcome(calls[[k]], prelude, kind, k), outcome(calls[[k]], globalenv(), kind, k))
    }, NA))
  }
  expect_identical(vapply(calls[Filter(differs, seq_along(calls))], deparse1, ""), character())
}

#' A call of `name` for each combination of the arguments.
calls_over <- function(name, ...) {
  choices <- list(...)
  grid <- expand.grid(lapply(choices, seq_along))
  lapply(seq_len(nrow(grid)), function(row) {
    args <- Map(function(values, k) values[[k]], choices, grid[row, ])
    as.call(c(as.name(name), args))
  })
}

test_that("continuous generators match R draw for draw", {
  shapes <- c(0.001, 0.3, 1, 1.2, 3.686, 3.7, 13.022, 14, 500, 1e9)
  expect_as_r(c(
    calls_over("runif", draws, c(0, -3.3), c(1, 1e9)),
    unlist(lapply(c("rnorm", "rlnorm", "rlogis", "rcauchy", "rweibull"), calls_over, draws, c(0.4, 7), c(1, 0.3))),
    calls_over("rexp", draws, c(1, 0.3, 70)),
    calls_over("rgamma", draws, shapes, 0.7),
    calls_over("rchisq", draws, c(0.5, 2, 9)),
    calls_over("rt", draws, c(0.01, 1, 5, Inf)),
    calls_over("rf", draws, c(0.001, 3, Inf), c(0.001, 20)),
    calls_over("rbeta", draws, c(0.001, 0.5, 1, 1.1, 40), c(0.002, 0.5, 1, 3, 1e5))
  ))
})

test_that("discrete generators match R draw for draw", {
  expect_as_r(c(
    calls_over("rpois", draws, c(1e-5, 0.5, 3, 9.99, 10, 11.5, 30, 1e3, 1e7, 2.1e9, 2147483647, 1e12)),
    calls_over("rbinom", draws, c(1, 10, 60, 100, 1000, 1e5, 2e9), c(1e-8, 0.03, 0.31, 0.5, 0.9)),
    calls_over("rbinom", 20, c(2147483647, 1e10), c(0.01, 0.5)),
    calls_over("rgeom", draws, c(1e-10, 1e-7, 0.01, 0.5, 1)),
    calls_over("rnbinom", draws, c(0.2, 5, 1e4), prob = c(1e-9, 0.1, 0.8)),
    calls_over("rnbinom", draws, c(0.2, 5, Inf), mu = c(0.5, 40, 3e9))
  ))
})

test_that("parameters that change with every draw match R", {
  set.seed(3)
  spread <- function(low, high) list(exp(stats::runif(5 * draws, log(low), log(high))))
  expect_as_r(c(
    calls_over("rgamma", 5 * draws, c(spread(0.01, 1e4), spread(1, 15))),
    calls_over("rbeta", 5 * draws, spread(0.01, 100), spread(0.01, 100)),
    calls_over("rpois", 5 * draws, c(spread(0.01, 1e9), spread(8, 40))),
    calls_over("rbinom", 5 * draws, lapply(c(spread(1, 2e9), spread(60, 2000)), round), spread(0.01, 1))
  ))
})

test_that("non-central forms match R", {
  expect_as_r(c(
    calls_over("rchisq", draws, c(0, 0.5, 6), c(0, 1, 50)),
    expression(rt(9, 3, 1), rt(6, c(a = 2, b = 9), 0), rf(9, 3, 8, 2), rbeta(9, 2, 3, 4), rbeta(9, 2, 3, 0))
  ))
})

test_that("invalid and degenerate parameters give R's values and warnings, and draw as R does", {
  odd <- list(NA, NaN, -Inf, -1, 0, 0.5, 1L, 3, Inf, numeric())
  pairs <- c("runif", "rnorm", "rlnorm", "rlogis", "rcauchy", "rweibull", "rgamma", "rbeta", "rf", "rchisq", "rbinom")
  expect_as_r(kinds = "L'Ecuyer-CMRG", c(
    unlist(lapply(c("rexp", "rchisq", "rt", "rpois", "rgeom"), calls_over, 2, odd)),
    unlist(lapply(c(pairs, "rnbinom"), calls_over, 2, odd, odd)),
    calls_over("rnbinom", 2, odd, mu = odd)
  ))
})

test_that("counts and parameters are read as R reads them", {
  counts <- list(0, 2.9, -0.5, -1, NA, Inf, TRUE, c(5, 5, 5), numeric(), NULL, list(1, 2))
  expect_as_r(c(
    unlist(lapply(c("rnorm", "rpois"), calls_over, counts, list(2, numeric()))),
    expression(
      rnorm(7, c(a = 0, b = 100), 1:3), runif(2, 1:5, 9), rbinom(7, c(1, 100), c(0.1, NA, 0.9)), rnorm(1, NULL),
      rpois(6, c(NA, 4, 1e10, -1)), rpois(2, c(1, 2, 1e10)), rbinom(4, c(5, 1e10), 0.5), rnorm(2, "a"),
      rnorm(4, matrix(1:4, 2)), rpois(2, factor(1:2)), rgamma(3, 2, scale = 4), rgamma(3, 2, 4, 0.25),
      rgamma(3, 2, 4, 4), rnbinom(1, 2, 0.5, 3), rbinom(2, 3 + 1e-9, 0.5)
    )
  ))
})

test_that("rmultinom matches R where rounding decides the draw", {
  set.seed(1)
  weights <- c(
    lapply(1:14, function(k) rep(1, k)),
    replicate(min(draws %/% 4, 500), c(round(stats::runif(sample(6, 1)), 1), 0.3, 0.3, numeric(sample(0:1, 1))), FALSE),
    list(c(a = 1, b = 0, c = 3), c(1, 1e-20, 1e-20), c(1e-20, 1, 1e-25, 1e-30), table(c(1, 1, 2)), matrix(1:4, 2))
  )
  expect_as_r(c(
    calls_over("rmultinom", 3, c(7, 1000), weights),
    calls_over("rmultinom", list(0, 1, -1, NA, 2:3), list(0, 2.5, -1, NA, 2147483647), list(1:2)),
    calls_over("rmultinom", 1, 3, list(c(0, 0), c(1, NA), c(1, -1), c(Inf, 1), numeric()))
  ))
})

test_that("uniform samples match R", {
  ranges <- c(1, 2, 3, 16, 17, 256, 257, 32768, 32769, 65536, 65537, 1e7, 1e7 + 1, 2^31 - 1, 2^31, 2^32, 2^32 + 1, 2^47,
              2^48, 2^48 + 1, 2^49 + 1, 2^49 + 2, 2^51 + 5, 2^51 + 6, 4.5e15, 2^32 + 0.5, 2.5, 40.5, 1e8 + 0.5)
  expect_as_r(c(
    calls_over("sample.int", ranges, c(1, 2, 40), c(FALSE, TRUE)),
    calls_over("sample", list(1, 2L, 2.5, 1.5, 64, 65, 1000L)),
    calls_over("sample", 100, c(16, 28, 29, 100)),
    calls_over("sample.int", c(20, 20.5, 1000), c(0, 10, 11, 400), useHash = TRUE),
    expression(sample(32800, 600), sample(2e7, 3000), sample.int(2e7, 5, useHash = FALSE), sample.int(7))
  ))
})

test_that("sample keeps what subsetting keeps", {
  populations <- list(
    c(1.5, NA, 3), c(a = 1L, b = 2L, c = 3L), c(a = 4), letters, "a", TRUE, 0.5, -3, NA_real_, Inf, 1i, matrix(1:6, 2),
    list(1, "b", 3:4), list(5), factor(c("x", "y", "x")), factor("x"), table(c(1, 1, 2)), array(1:3), NULL, numeric(),
    data.frame(a = 1:2, b = 3:4)
  )
  expect_as_r(c(calls_over("sample", populations), calls_over("sample", populations, c(1, 5), c(FALSE, TRUE))))
})

test_that("weighted samples match R, ties and the alias method included", {
  set.seed(2)
  weights <- c(
    lapply(c(1:9, 200, 201, 300), function(n) rep(0.1, n)),
    lapply(c(3:12, 50, 290), function(n) c(1, sample(0:3, n, TRUE))),
    list(stats::runif(250), stats::rexp(300)^4, c(rep(1, 200), 1e-3), c(0.1 + 0.2, 0.3, 0.4), c(TRUE, FALSE, TRUE))
  )
  expect_as_r(kinds = "L'Ecuyer-CMRG", unlist(lapply(weights, function(w) {
    c(calls_over("sample", length(w), c(1, draws), TRUE, list(w)),
      calls_over("sample", length(w), c(1, min(sum(w > 0), 40)), FALSE, list(w)))
  })))
  expect_as_r(expression(sample(c(a = 1, b = 2), prob = 1:2), sample(letters[1:3], 5, TRUE, 3:1)))
})

test_that("bad arguments of sample give R's errors", {
  sizes <- list(0, 2.7, 3.5, 4, -0.5, -1, NA, NA_real_, Inf, 1:2, numeric(), NULL)
  expect_as_r(kinds = "L'Ecuyer-CMRG", c(
    calls_over("sample.int", 3, sizes, c(FALSE, TRUE), list(NULL, 1:3)),
    calls_over("sample.int", list(0, 0.5, -1, NA, Inf, 5e15, 1:2), 0:1, c(FALSE, TRUE)),
    calls_over("sample", 3, c(2, 4), c(FALSE, TRUE), list(1:2, c(1, NA, -1), c(-1, Inf, 1), c(0, 0, 0), c(0, 1, 0))),
    calls_over("sample", 3, 2, list(NA, 1, 0L, c(TRUE, TRUE), logical()))
  ))
})

test_that("set.seed takes R's seeds and only its default generator", {
  expect_as_r(kinds = "Mersenne-Twister", c(
    calls_over("set.seed", list(1L, -7.9, 3:4, TRUE, NA, 1e10, numeric())),
    expression(set.seed(1, "Mersenne", "default", "Rejection"))
  ))
  expect_error(prelude$set.seed(1, "Wichmann-Hill"), class = "prelude_refusal")
  expect_error(prelude$set.seed(1, normal.kind = "Box-Muller"), class = "prelude_refusal")
  expect_error(prelude$set.seed(NULL), class = "prelude_refusal")
})
