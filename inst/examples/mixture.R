# How long are Old Faithful's short and long waits? A search over a grid for the two-normal mixture that fits best.
library(gpuapply)

waits <- faithful$waiting
grid <- as.matrix(expand.grid(
  share = seq(0.2, 0.5, by = 0.02), short = seq(50, 60, by = 0.5), long = seq(75, 85, by = 0.5),
  spread = seq(4, 8, by = 0.1)
))

log_likelihood <- function(i) {
  p <- grid[i, ]
  bell <- function(centre) exp(-((waits - centre) / p[["spread"]])^2 / 2) / (p[["spread"]] * sqrt(2 * pi))
  sum(log(p[["share"]] * bell(p[["short"]]) + (1 - p[["share"]]) * bell(p[["long"]])))
}

seconds <- function(code) system.time(code)[["elapsed"]]
models <- seq_len(nrow(grid))
cat(sprintf("\nScoring %d mixture models of the %d waits in `faithful`.\n\n", nrow(grid), length(waits)))
first <- seconds(gpuSapply(models, log_likelihood))
on_device <- seconds(scores <- gpuSapply(models, log_likelihood))
in_r <- seconds(expected <- sapply(models, log_likelihood))
stopifnot(all(abs(scores - expected) <= 1e-10 * abs(expected)), gpuLastRun()$elements_in_r == 0)

best <- grid[which.max(scores), ]
cat(sprintf(
  "Best fit:   %.0f%% short waits of %.1f minutes, the rest of %.1f, give or take %.1f\n",
  100 * best[["share"]], best[["short"]], best[["long"]], best[["spread"]]
))
cat(sprintf("Device:     %s\n", toString(gpuLastRun()$device)))
cat(sprintf("sapply:     %.3f s\n", in_r))
cat(sprintf("gpuSapply:  %.3f s, %.1f times as fast (first call: %.3f s)\n", on_device, in_r / on_device, first))
cat("Every score agrees with sapply's to 10 digits.\n")
