# The options, accessors and odd data of the survival package. tests/prelude/test-survival.R compares whole objects.

case("a robust Cox model of spells, with its concordance and influences", tol = 1e-6, atol = 1e-8, {
  heart <- survival::heart
  gpuLapply(1:3, function(i) {
    fit <- survival::coxph(survival::Surv(start, stop, event) ~ age + transplant, heart[-i, ], cluster = id)
    list(vcov(fit), summary(fit)$concordance, AIC(fit), residuals(fit, "dfbeta")[1:3, ])
  })
})

case("a Cox model warns of an infinite coefficient, and stops where R does", warns = TRUE, tol = 1e-5, {
  gpuSapply(c(8, 12, 15), function(cutoff) {
    time <- 1:30
    coef(survival::coxph(survival::Surv(time, time > 0) ~ I(time < cutoff)))
  })
})

case("a Cox model warns of a variable on both sides, but only as R finds one", tol = 1e-6, {
  library(survival)
  on.exit(detach("package:survival"))
  gpuSapply(1:2, function(i) {
    d <- veteran[-i, ]
    warns <- function(fit) tryCatch(is.null(fit), warning = function(w) TRUE)
    c(warns(coxph(Surv(time + age, status) ~ log(age), d)), warns(coxph(Surv(d$time, d$age > 50) ~ d$age)))
  })
})

case("a Cox model draws its data twice, as R does", tol = 1e-6, {
  veteran <- survival::veteran
  gpuReplicate(3, {
    coef(survival::coxph(survival::Surv(time, status) ~ karno, veteran[sample(137, replace = TRUE), ]))
  }, .seed = 42L)
})

case("fits that are passed in predict for each element's rows", tol = 1e-9, {
  veteran <- survival::veteran
  cox <- survival::coxph(survival::Surv(time, status) ~ karno + celltype, veteran)
  weibull <- survival::survreg(survival::Surv(time, status) ~ karno, veteran)
  curves <- survival::survfit(survival::Surv(time, status) ~ trt, veteran)
  gpuLapply(1:3, function(i) {
    rows <- veteran[20 * i + 0:2, ]
    list(predict(cox, rows, type = "risk"), predict(weibull, rows), quantile(curves, i / 5, conf.int = FALSE))
  })
})

case("the baseline hazard and the test of proportional hazards", tol = 1e-6, {
  veteran <- survival::veteran
  gpuLapply(1:2, function(i) {
    fit <- survival::coxph(survival::Surv(time, status) ~ karno, veteran[-i, ])
    list(survival::basehaz(fit, centered = FALSE)$hazard, survival::cox.zph(fit)$table)
  })
})

case("one group's curve, with times that differ by rounding", tol = 1e-9, {
  aml <- survival::aml
  gpuLapply(1:2, function(k) {
    curves <- survival::survfit(survival::Surv(time + 1e-10 * seq_along(time), status) ~ x, aml, conf.type = "log-log")
    list(curves[k]$time, curves[k]$lower)
  })
})

case("a lognormal model of intervals", tol = 1e-5, atol = 1e-7, {
  gpuSapply(1:3, function(i) {
    time <- rlnorm(40, 1)
    seen <- survival::Surv(ifelse(time < 1, NA, floor(time)), ifelse(time > 6, NA, ceiling(time)), type = "interval2")
    fit <- survival::survreg(seen ~ 1, dist = "lognormal")
    c(summary(fit)$table[, 1:2], logLik(fit))
  }, .seed = 42L)
})

case("survdiff of one group is an error", errors = TRUE, {
  aml <- survival::aml
  gpuSapply(c(20, 200), function(limit) survival::survdiff(survival::Surv(time, status) ~ I(time > limit), aml)$chisq)
})

case("exact ties are not taken for Efron's, even under a handler", may_refuse = TRUE, tol = 1e-6, {
  aml <- survival::aml
  gpuSapply(1:2, function(i) {
    fit <- function() survival::coxph(survival::Surv(time, status) ~ x, aml[-i, ], ties = "exact")
    tryCatch(coef(fit()), error = function(e) NA)
  })
})

case("missing() of one of the dots, as the subscripts of survival curves ask", {
  absent <- function(...) c(missing(..1), missing(..2), missing(..3))
  handing_on <- function(x, y) absent(x, y)
  gpuLapply(1:2, function(i) list(absent(i), absent(, i), handing_on(i), absent()))
})

case("each element chooses its distribution", tol = 1e-6, {
  ovarian <- survival::ovarian
  gpuSapply(c("weibull", "exponential", "lognormal", "loglogistic"), function(dist) {
    AIC(survival::survreg(survival::Surv(futime, fustat) ~ age, ovarian, dist = dist))
  })
})

case("survreg with a scale that is small beside the spread of the times", tol = 1e-5, needs_doubles = TRUE, {
  gpuReplicate(3, {
    x <- rnorm(60)
    event <- rweibull(60, 3, exp(x))
    fit <- survival::survreg(survival::Surv(pmin(event, 4), event < 4) ~ x)
    c(coef(fit), fit$scale)
  }, .seed = 42L)
})
