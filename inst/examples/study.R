# How often does a logistic fit's 95% interval cover the true slope in a small trial? Some fits fail, and are counted.
library(gpuapply)

one_trial <- function(n, slope) {
  dose <- rnorm(n)
  toxic <- rbinom(n, 1, plogis(-1 + slope * dose))
  if (all(toxic == toxic[1])) stop("every outcome is the same")
  fit <- tryCatch(glm(toxic ~ dose, family = binomial), warning = function(w) stop("the outcomes are separated"))
  c(covered = abs(coef(fit)[["dose"]] - slope) < 1.96 * sqrt(vcov(fit)[2, 2]))
}

design <- expand.grid(n = c(15, 30, 60), slope = c(0.5, 2), replicate = 1:2000)
design$covered <- suppressWarnings(gpuMapply(one_trial, design$n, design$slope, .seed = 1, .on_error = "na"))
print(gpuLastRun()$conditions)

summarise <- function(covered) {
  coverage <- mean(covered, na.rm = TRUE)
  c(failed = sum(is.na(covered)), coverage = coverage, mcse = sqrt(coverage * (1 - coverage) / sum(!is.na(covered))))
}
print(aggregate(covered ~ n + slope, design, summarise, na.action = na.pass), digits = 2)
