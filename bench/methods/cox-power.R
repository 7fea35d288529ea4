# The power of a trial of 200 patients to detect a hazard ratio of 0.65, adjusted for age, with staggered entry and
# dropout.

library(survival)

list(
  X = seq_len(20000),
  FUN = function(trial, n = 200, hazard_ratio = 0.65) {
    arm <- rep(0:1, each = n / 2)
    age <- rnorm(n, 62, 9)
    event <- rweibull(n, shape = 1.3, scale = 24 * (hazard_ratio^arm * exp(0.02 * (age - 62)))^(-1 / 1.3))
    censoring <- pmin(rexp(n, 0.005), 48 - runif(n, 0, 18))
    d <- data.frame(time = pmin(event, censoring), status = as.integer(event <= censoring), arm, age)
    fit <- coxph(Surv(time, status) ~ arm + age, data = d)
    summary(fit)$coefficients["arm", c("exp(coef)", "Pr(>|z|)")]
  },
  draws = TRUE
)
