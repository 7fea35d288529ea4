#!/usr/bin/env Rscript
# What handlers, rows and totals cost: warm calls on the default device, as ratios to the plain form, and then memory.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(script), "common.R"))
library(gpuapply)

timed <- function(call) {
  gc()
  seconds(call())
}

# The two take turns, since a host's speed drifts by more than they differ.
report <- function(name, call, plain) {
  times <- replicate(16, c(timed(call), timed(plain)))[, -1]
  cat(sprintf("%-46s %6.2f\n", name, median(times[1, ] / times[2, ])))
}

# A share of the designs is singular, which is an error of the library's.
slope <- function(singular) {
  x <- matrix(rnorm(400), 100)
  if (runif(1) < singular) x[, 4] <- 0
  solve(crossprod(x), crossprod(x, rnorm(100)))[1]
}
guarded <- function(singular) tryCatch(slope(singular), error = function(e) NA_real_)
fits <- function(f, singular, ...) function() suppressWarnings(gpuSapply(rep(singular, 5e4), f, .seed = 1, ...))

bare <- fits(slope, 0)
report("tryCatch, no element fails", fits(guarded, 0), bare)
report("tryCatch, a tenth fail", fits(guarded, 0.1), bare)
report(".on_error = \"na\", a tenth fail", fits(slope, 0.1, .on_error = "na"), bare)

numbers <- function(i) c(a = i, b = i / 2, c = sqrt(i), d = -i, e = 1)
rows <- function(f, simplify) function() gpuSapply(seq_len(1e6), f, simplify = simplify)

as_matrix <- rows(numbers, TRUE)
report("a million named vectors as a data frame", rows(numbers, "data.frame"), as_matrix)
record <- function(i) list(a = i, b = i / 2, c = sqrt(i), d = -i, e = 1)
report("a million lists", rows(record, "data.frame"), as_matrix)
one_row <- function(i) data.frame(a = i, b = i / 2, c = sqrt(i), d = -i, e = 1)
report("a million data frames", rows(one_row, "data.frame"), as_matrix)

# What a call adds to the resident memory at its peak, in MB. Only Linux tells.
megabytes <- function(call) {
  status <- function(name) as.numeric(gsub("\\D", "", grep(name, readLines("/proc/self/status"), value = TRUE))) / 1024
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- status("VmRSS")
  call()
  status("VmHWM") - before
}

if (file.exists("/proc/self/clear_refs")) {
  total <- function(n) function() gpuReplicate(n, runif(1) < 0.5, .reduce = "mean", .seed = 1)
  invisible(total(1e8)())
  calls <- list(
    "the matrix" = rows(numbers, TRUE), "the data frame" = rows(numbers, "data.frame"),
    ".reduce over 10^7" = total(1e7), ".reduce over 10^9" = total(1e9)
  )
  for (name in names(calls)) cat(sprintf("%-46s %6.0f MB\n", name, megabytes(calls[[name]])))
}
