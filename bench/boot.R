#!/usr/bin/env Rscript
# Usage: bench/boot.R [--device=ID] [--resamples=100000] [--plain=2000]
# boot() on a regression with 200 rows, with gpuize() and without. The plain time is extrapolated from fewer resamples.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(script), "common.R"))
library(gpuapply)
library(boot)
use_chosen_device()

set.seed(1)
d <- data.frame(x1 = rnorm(200), x2 = runif(200))
d$y <- 1 + 2 * d$x1 - d$x2 + rnorm(200)
coefficients_of <- function(d, i) coef(lm(y ~ x1 + x2, data = d[i, ]))

resamples <- as.numeric(option("resamples", "100000"))
fewer <- as.numeric(option("plain", "2000"))

gpuized <- function(R) {
  set.seed(seed)
  boot(d, coefficients_of, R = R) |> gpuize()
}

first <- seconds(gpuized(resamples))
warm <- median(replicate(3, seconds(gpuized(resamples))))
run <- gpuLastRun()
indices <- seconds(sample.int(nrow(d), nrow(d) * resamples, replace = TRUE))

set.seed(seed)
plain <- seconds(expected <- boot(d, coefficients_of, R = fewer)) * resamples / fewer
stopifnot(run$elements_in_r == 0, all.equal(gpuized(fewer)$t, expected$t, tolerance = 1e-10))

cat(sprintf("%.0f resamples on %s\n", resamples, toString(run$device)))
cat(sprintf("plain boot  %7.2f s\n", plain))
cat(sprintf("first call  %7.2f s  %5.1f times as fast\n", first, plain / first))
cat(sprintf("warm call   %7.2f s  %5.1f times as fast\n", warm, plain / warm))
cat(sprintf("  of which about %.2f s draws the indices and %.2f s is the kernel's\n", indices, run$seconds[["kernel"]]))
