#!/usr/bin/env Rscript
# Usage: bench/accuracy.R [--device=ID] [--rows=N] [--only=REGEX]
# Compares the d, p and q functions and the gamma family on a device with R's, from the middle of each distribution
# out to tails of 1e-250, with every option. Exits 1 if a value is off by more than a relative 1e-9.
#
# `worst` is the largest relative difference from R. `disputed` counts the values, left out of it, that differ by more
# and yet pass sweep_agrees(): quantiles that R's own p function confirms, and logarithms next to a zero.

library(gpuapply)
self <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
grids <- new.env()
sys.source(file.path(dirname(self), "..", "tests", "prelude", "distribution-grids.R"), grids)

option <- function(name, default) {
  given <- grep(paste0("^--", name, "="), commandArgs(TRUE), value = TRUE)
  if (length(given)) sub("^[^=]*=", "", given[1]) else default
}

# The values of each sweep, from one kernel in which an element is one row, with its options as data.
run_together <- function(sweeps) {
  function_names <- vapply(sweeps, `[[`, "", "name")
  as_call <- function(sweep) {
    columns <- c(names(sweep$arguments), names(sweep$options))
    cells <- lapply(seq_along(columns), function(j) bquote(rows[i, .(j)]))
    as.call(c(as.name(sweep$name), stats::setNames(cells, columns)))
  }
  as_rows <- function(sweep) {
    cells <- as.matrix(data.frame(c(sweep$arguments, sweep$options)))
    unname(cbind(cells, matrix(0, nrow(cells), 6 - ncol(cells))))
  }
  sizes <- vapply(sweeps, function(sweep) nrow(sweep$arguments), 0L)
  choice <- as.call(c(quote(switch), quote(kinds[i]), lapply(sweeps[!duplicated(function_names)], as_call)))
  evaluate <- as.function(c(formals(function(i, kinds, rows) NULL), choice), globalenv())
  kinds <- rep(match(function_names, unique(function_names)), sizes)
  values <- suppressWarnings(gpuSapply(seq_along(kinds), evaluate, kinds, do.call(rbind, lapply(sweeps, as_rows))))
  if (gpuLastRun()$elements_in_r > 0) stop("R computed some of the values of ", toString(unique(function_names)))
  split(values, rep(seq_along(sweeps), sizes))
}

judge <- function(sweep, values) {
  expected <- suppressWarnings(do.call(sweep$name, c(sweep$arguments, sweep$options)))
  error <- grids$sweep_errors(values, expected)
  data.frame(name = sweep$name, error = error, agrees = grids$sweep_agrees(sweep, values))
}

report <- function(rows) {
  disputed <- rows$agrees & rows$error > 1e-9
  worst <- max(rows$error[!disputed])
  cat(sprintf("%-11s %6d %9.1e %9d %6d\n", rows$name[1], nrow(rows), worst, sum(disputed), sum(!rows$agrees)))
}

if (nzchar(option("device", ""))) setDevice(as.integer(option("device")))
cat("device:", getDeviceInfo(getDeviceIndex()[1])$deviceName, "\n")
set.seed(1)
count <- as.integer(option("rows", "500"))
sweeps <- grids$accuracy_sweeps(count)
families <- vapply(sweeps, function(sweep) paste(substring(sweep$name, 2), toString(names(sweep$arguments)[-1])), "")
kernels <- c(split(sweeps, factor(families, unique(families))), list(special = grids$special_sweeps(count)))

cat(sprintf("%-11s %6s %9s %9s %6s\n", "function", "values", "worst", "disputed", "wrong"))
wrong <- 0
for (family in kernels[grepl(option("only", ""), names(kernels))]) {
  judged <- do.call(rbind, Map(judge, family, run_together(family)))
  for (rows in split(judged, factor(judged$name, unique(judged$name)))) report(rows)
  wrong <- wrong + sum(!judged$agrees)
}
quit(status = as.integer(wrong > 0))
