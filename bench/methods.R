#!/usr/bin/env Rscript
# Usage: methods.R [--device=ID] [--only=REGEX]
# Times the studies in methods/ against sapply and mclapply, whose times are scaled up from a sample of the elements.

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))
source(file.path(here, "common.R"))
files <- list.files(file.path(here, "methods"), option("only", ""), full.names = TRUE)
studies <- lapply(stats::setNames(files, sub("[.]R$", "", basename(files))), function(file) source(file)$value)
cores <- parallel::detectCores()

scaled_up <- function(study, loop, count) {
  chosen <- study$X[round(seq(1, length(study$X), length.out = count))]
  seconds(loop(chosen, study$FUN)) * length(study$X) / count
}

# Before a driver is open, since forking is not safe afterwards.
in_r <- lapply(studies, function(study) {
  sapply(study$X[1:5], study$FUN)
  forked <- function(...) parallel::mclapply(..., mc.cores = cores)
  c(scaled_up(study, sapply, 400), scaled_up(study, forked, 800 * cores))
})

library(gpuapply)
use_chosen_device()
cat("seconds             sapply mclapply first call    call over sapply over mclapply\n")
for (name in names(studies)) {
  study <- studies[[name]]
  run <- function() gpuSapply(study$X, study$FUN, .seed = if (study$draws) seed)
  first <- seconds(values <- as.matrix(run()))
  warm <- stats::median(replicate(5, seconds(run())))
  in_plain_r <- gpuLastRun()$elements_in_r
  replayed <- function(k) gpuReplay(gpuSapply(study$X, study$FUN, .seed = seed), k)
  checked <- round(seq(1, length(study$X), length.out = 20))
  ours <- if (ncol(values) == 1) values[checked] else values[, checked]
  is_same <- isTRUE(all.equal(c(ours), c(sapply(checked, replayed)), tolerance = 1e-4))
  verdict <- if (!is_same) "DIFFERS FROM R" else if (in_plain_r > 0) paste(in_plain_r, "in R") else "same as R"
  times <- in_r[[name]]
  template <- "%-18s %7.1f %8.1f %10.2f %7.3f %11.0f %13.1f  %s\n"
  cat(sprintf(template, name, times[1], times[2], first, warm, times[1] / warm, times[2] / warm, verdict))
}
cat("Device:", gpuLastRun()$device, "\n")
