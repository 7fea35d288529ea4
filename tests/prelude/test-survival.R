# Whole objects are compared, and other versions of the package give them other fields.
skip_if_not(requireNamespace("survival", quietly = TRUE) && utils::packageVersion("survival") == "3.5.3")
source("compare-models.R", local = TRUE)

twins <- load_prelude(c("packages/survival", "models", "linear", "htest", "operands"))
for (name in setdiff(grep("^[.]", names(prelude), value = TRUE), names(twins))) twins[[name]] <- prelude[[name]]
twins$.frame_build <- function(columns, rows, classes) structure(columns, row.names = rows, class = classes)
qualified <- grep("^survival::", names(twins), value = TRUE)
# R's generics find a method in the scope of the call first.
ours <- stats::setNames(mget(qualified, twins), sub("survival::", "", qualified))
theirs <- mget(getNamespaceExports("survival"), asNamespace("survival"), ifnotfound = list(NULL))

expect_like_survival <- function(..., tolerance = 1e-7) {
  caller <- list2env(theirs, parent = parent.frame())
  without_parts <- function(x) {
    if (!is.null(x)) attr(x, "survival_parts") <- NULL
    x
  }
  for (call in as.list(substitute(list(...)))[-1]) {
    expected <- model_outcome(call, new.env(parent = caller))
    found <- model_outcome(call, list2env(ours, parent = caller))
    expected$value <- unclass(expected$value)
    found$value <- unclass(without_parts(found$value))
    expect_equal(fill_gaps(found, expected), expected, tolerance = tolerance, label = deparse1(call))
  }
}

set.seed(3)
n <- 20
d <- data.frame(
  x = rnorm(n), b = rep(0:1, n / 2), g = factor(sample(c("a", "b", "c"), n, TRUE)), s = rep(1:2, each = n / 2),
  w = runif(n, 0.5, 2), k = rep_len(1:3, n) + 0, m = c(NA, rnorm(n - 1)), e = rbinom(n, 1, 0.8), t = sample(8, n, TRUE)
)
d$t0 <- floor(d$t * runif(n) / 2)

test_that("Surv and strata agree", {
  expect_like_survival(
    Surv(1:3, c(1, 2, 2)), Surv(c(a = 1, b = 2), c(TRUE, NA))[2], Surv(1:3, 0:2), Surv(1:2), Surv(1:3, 1),
    Surv(1:2, c(1, 3), c(1, 3)), Surv(1:2, event = 0:1, type = "left", origin = 1), Surv(matrix(1:2), 0:1),
    Surv(c(1, NA, 2, 3), c(1, 2, Inf, 4), type = "interval2"), Surv(1:4, rep(9, 4), 0:3, type = "interval"),
    Surv(1:2, type = "right"), Surv(d$t, d$e)[, "status"], Surv(d$t, d$e)[2:3, ], Surv("a", 1),
    strata(d$s), strata(d$g[d$g != "a"]), strata(arm = d$g), strata(c(2, NA, 1), shortlabel = TRUE), strata(d$s, d$g)
  )
})

test_that("log-rank tests agree", {
  expect_like_survival(
    survdiff(Surv(t, e) ~ b, d), survdiff(Surv(t, e) ~ g + strata(s), d, rho = 1), survdiff(Surv(t, e) ~ I(t > 0), d),
    survdiff(Surv(t, e) ~ b + I(m > 0), d), survdiff(Surv(t, 0 * e) ~ b, d)[2:5]
  )
})

test_that("Cox models and their summaries agree", {
  expect_like_survival(
    coxph(Surv(t, e) ~ x + g + m + strata(s), d), coxph(Surv(t, e) ~ x * b + offset(w), d, weights = w, ties = "br"),
    coxph(Surv(t0, t, e) ~ x + cluster(k), d, subset = -1), coxph(Surv(t, e) ~ 1, d),
    coxph(Surv(t, e) ~ x + I(2 * x), d), coxph(Surv(t, e) ~ x, d, init = 0.5, iter.max = 0, x = TRUE),
    summary(coxph(Surv(t, e) ~ x + b, d, robust = TRUE), conf.int = 0.9, scale = 2),
    anova(coxph(Surv(t, e) ~ 1, d), coxph(Surv(t, e) ~ g, d)), anova(coxph(Surv(t, e) ~ g + x, d)),
    cox.zph(coxph(Surv(t, e) ~ x + g + strata(s), d, weights = k))$table,
    cox.zph(coxph(Surv(t0, t, e) ~ x, d), "rank")$table
  )
})

test_that("times that differ by rounding are tied, and a step that loses is cut as in R", {
  spike <- data.frame(t = 1:30, e = 1, x = c(0, 1, rep(0, 28)))
  expect_like_survival(
    coxph(Surv(t + 1e-9 * x, e) ~ b, d)[c("loglik", "y")], survfit(Surv(t + 1e-9 * x, e) ~ 1, d)$time,
    coxph(Surv(t, e) ~ x, spike)$coefficients, coxph(Surv(t, e) ~ I(t < 15), spike)$coefficients,
    tolerance = 1e-5
  )
})

test_that("residuals, predictions and concordance agree", {
  expect_like_survival(
    lapply(c("deviance", "score", "dfbetas", "schoenfeld"), function(type, fit) residuals(fit, type),
      coxph(Surv(t0, t, e) ~ x + b + strata(s), d, weights = k)
    ),
    (function(fit) {
      list(
        predict(fit), predict(fit, d[1:3, ], type = "risk", se.fit = TRUE), predict(fit, reference = "zero"),
        predict(fit, type = "expected")
      )
    })(coxph(Surv(t, e) ~ x + g + strata(s), d)),
    concordance(coxph(Surv(t, e) ~ x, d), newdata = d[1:12, ]), concordance(Surv(t, e) ~ k, d, weights = w),
    survfit(coxph(Surv(t, e) ~ x + strata(s), d)), summary(survfit(coxph(Surv(t, e) ~ x, d), d[1:2, ]), 2:3)[1:14]
  )
})

test_that("survival curves and their summaries agree", {
  for (type in c("log", "log-log", "plain", "logit", "arcsin", "none")) {
    expect_like_survival(survfit(Surv(t, e) ~ b, d, conf.type = type))
  }
  expect_like_survival(
    survfit(Surv(t0, t, e) ~ 1, d), survfit(Surv(t, e) ~ I(m > 0), d, weights = w), survfit(Surv(t, e) ~ g, d)[2:3],
    survfit(Surv(t, e) ~ 1, d, weights = k, type = "fh2"), summary(survfit(Surv(t, e) ~ g, d), rmean = 5, scale = 2),
    summary(survfit(Surv(t, e) ~ b, d), c(4, 0, 2.5, 99)), summary(survfit(Surv(t, e) ~ 1, d), 7:9, extend = TRUE),
    quantile(survfit(Surv(t, e) ~ b, d), c(0, 0.1, 0.5, 1)), quantile(survfit(Surv(1:4, c(1, 1, 0, 0)) ~ 1)),
    summary(survfit(Surv(1:4, c(1, 1, 0, 1)) ~ 1))$table, summary(survfit(Surv(1:6) ~ rep(1:2, 3)))$n.censor
  )
})

test_that("parametric models agree", {
  for (dist in c("weibull", "exp", "lognormal", "loglogistic", "gaussian")) {
    expect_like_survival(survreg(Surv(t, e) ~ x, d, dist = dist), tolerance = 1e-5)
  }
  expect_like_survival(
    survreg(Surv(t, e) ~ 1, d), survreg(Surv(t, e, type = "left") ~ b + offset(w), d, weights = k, scale = 2),
    summary(survreg(Surv(t, t + w, k, type = "interval") ~ m, d)),
    predict(survreg(Surv(t, e) ~ g, d), d[1:2, ], type = "quantile"),
    tolerance = 1e-5
  )
})

test_that("what would differ from R is refused or left to it", {
  outcome <- function(call) eval(substitute(call), list2env(ours, parent = list2env(theirs, parent = parent.frame())))
  expect_error(outcome(coxph(Surv(t, e) ~ x, d, ties = "exact")), class = "prelude_refusal")
  expect_error(outcome(coxph(Surv(t, e) ~ x + survival::strata(s), d)), class = "prelude_refusal")
  expect_error(outcome(coxph(Surv(t, e) ~ pspline(x), d)), class = "prelude_refusal")
  expect_error(outcome(survfit(Surv(t, e) ~ 1, d, start.time = 2)), class = "prelude_refusal")
  expect_error(outcome(survreg(Surv(t, e) ~ x + strata(s), d)), class = "prelude_refusal")
  expect_error(outcome(coxph(Surv(t, 0 * e) ~ x, d)), class = "prelude_left_to_r")
  expect_error(outcome(survreg(Surv(t, e * b) ~ b, d)), class = "prelude_left_to_r")
  # R's scale runs away to 1e-148 without a warning, and then R runs out of iterations.
  runaway <- data.frame(
    t = c(0.4, 0.995, 2.5, 0.0991, 0.471, 0.439), e = c(1, 0, 0, 1, 0, 1), x = c(-0.51, 0.45, 0.97, -0.91, 0.93, -0.37)
  )
  slow <- data.frame(
    t = c(0.342, 1.03, 0.995, 0.323, 1.14, 0.0161), e = c(0, 1, 1, 0, 1, 0), x = c(-1.09, 0.73, 0.05, -0.46, 0.49, 0.11)
  )
  for (few in list(runaway, slow)) {
    expect_error(outcome(survreg(Surv(t, e) ~ x, few)), "stop short", class = "prelude_left_to_r")
  }
  wide <- data.frame(t = c(1e-9, 1e-7, 0.01, 3, 50, 900))
  expect_error(outcome(survreg(Surv(t) ~ 1, wide, dist = "exp")), "stop short", class = "prelude_left_to_r")
  # The columns are collinear, and the likelihood has no maximum.
  tangled <- data.frame(t = c(1, 2, 3, 3, 4, 5, 7), e = c(1, 1, 0, 0, 1, 0, 1), b = c(0, 0, 0, 1, 0, 0, 1))
  expect_error(outcome(coxph(Surv(t, e) ~ b + I(1 - b), tangled)), class = "prelude_left_to_r")
})
