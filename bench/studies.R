#!/usr/bin/env Rscript
# What handlers and rows cost: warm calls on the default device, each as a ratio to the plain form.

library(gpuapply)

seconds <- function(call) {
  call()
  min(replicate(5, system.time(call())[["elapsed"]]))
}

report <- function(name, call, plain) cat(sprintf("%-46s %6.2f\n", name, seconds(call) / plain))

# A share of the designs is singular, which is an error of the library's.
slope <- function(singular) {
  x <- matrix(rnorm(400), 100)
  if (runif(1) < singular) x[, 4] <- 0
  solve(crossprod(x), crossprod(x, rnorm(100)))[1]
}
guarded <- function(singular) tryCatch(slope(singular), error = function(e) NA_real_)
fits <- function(f, singular, ...) function() suppressWarnings(gpuSapply(rep(singular, 5e4), f, .seed = 1, ...))

bare <- seconds(fits(slope, 0))
report("tryCatch, no element fails", fits(guarded, 0), bare)
report("tryCatch, a tenth fail", fits(guarded, 0.1), bare)
report(".on_error = \"na\", a tenth fail", fits(slope, 0.1, .on_error = "na"), bare)

numbers <- function(i) c(a = i, b = i / 2, c = sqrt(i), d = -i, e = 1)
rows <- function(f, simplify) function() gpuSapply(seq_len(1e6), f, simplify = simplify)

as_matrix <- seconds(rows(numbers, TRUE))
report("a million named vectors as a data frame", rows(numbers, "data.frame"), as_matrix)
