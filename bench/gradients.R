#!/usr/bin/env Rscript
# Usage: gradients.R [--device=ID]
# What a gradient costs, in evaluations of its function: kernel times for regressions in 10 parameters on 1,000 rows.

source(file.path(dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])), "common.R"))
library(gpuapply)
use_chosen_device()

set.seed(1)
wide <- cbind(1, matrix(rnorm(9000), 1000))
narrow <- wide[, -10]
y <- rnorm(1000)
hit <- rbinom(1000, 1, 0.4)
count <- rpois(1000, 2)
points <- matrix(rnorm(10 * 20000, sd = 0.1), 10)

models <- list(
  "least squares" = function(b) -sum((y - wide %*% b)^2) / 2,
  normal = function(p) sum(dnorm(y, narrow %*% p[1:9], exp(p[10]), log = TRUE)),
  logistic = function(b) sum(dbinom(hit, 1, plogis(wide %*% b), log = TRUE)),
  Poisson = function(b) sum(dpois(count, exp(wide %*% b), log = TRUE))
)

milliseconds <- function(f) {
  once <- function() {
    gpuApply(points, 2, f)
    gpuLastRun()$seconds[["kernel"]]
  }
  1000 * min(replicate(7, once()))
}

cat(sprintf("%-14s %9s %9s %6s\n", "", "value, ms", "gradient", "ratio"))
for (name in names(models)) {
  times <- c(milliseconds(models[[name]]), milliseconds(gpuGrad(models[[name]])))
  cat(sprintf("%-14s %9.1f %9.1f %6.2f\n", name, times[1], times[2], times[2] / times[1]))
}
