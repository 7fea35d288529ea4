# Usage: Rscript bench/resident.R [COLUMNS]
# Times a warm call on a gpuMatrix, then checks that a GPU and a CPU together give the right answer.
library(gpuapply)

column_t <- function(j, A) {
  a <- A[1:500, j]
  b <- A[501:1000, j]
  (mean(a) - mean(b)) / sqrt(var(a) / length(a) + var(b) / length(b))
}

milliseconds <- function(run, times) {
  run()
  once <- function(i) {
    start <- Sys.time()
    run()
    1000 * as.double(Sys.time() - start, units = "secs")
  }
  vapply(seq_len(times), once, 0)
}

device <- getDeviceInfo()
on_gpu <- device$deviceType == "GPU"
columns <- as.integer(c(commandArgs(TRUE), if (on_gpu) 5e4 else 2e4)[1])
set.seed(1)
A <- matrix(rnorm(1000 * columns), 1000)
resident <- gpuMatrix(A)
expected <- sapply(seq_len(columns), column_t, A)
check <- function(result) stopifnot(isTRUE(all.equal(result, expected, tolerance = 1e-10)))

cat(sprintf("column_t on a 1000 x %d matrix, on %s\n", columns, device$deviceName))
for (data in list(A, resident)) {
  run <- function() gpuSapply(seq_len(columns), column_t, data)
  check(run())
  times <- milliseconds(run, if (on_gpu && isS4(data)) 200 else 10)
  parts <- 1000 * gpuLastRun()$seconds
  cat(sprintf(
    "%-9s  median %7.2f ms, best %7.2f ms  (upload %.2f, kernel %.2f, download %.2f)\n",
    class(data)[1], median(times), min(times), parts[["upload"]], parts[["kernel"]], parts[["download"]]
  ))
}
if (on_gpu) cat("The target of 2 ms for a gpuMatrix is", if (median(times) <= 2) "met.\n" else "missed.\n")

devices <- getDeviceList()
partner <- setdiff(devices$id[devices$deviceType == "CPU"], device$id)[1]
if (is.na(partner)) {
  cat("Two devices were not checked, because there is no other CPU device.\n")
} else {
  both <- c(device$id, partner)
  draw <- function(i) runif(i %% 5L)
  draws <- gpuLapply(1:5000, draw, .seed = 1)
  for (loading in list("auto", c(3, 1))) {
    for (data in list(A, resident)) {
      check(gpuSapply(seq_len(columns), column_t, data, .device = both, .loading = loading))
    }
    stopifnot(identical(gpuLapply(1:5000, draw, .seed = 1, .device = both, .loading = loading), draws))
  }
  cat(paste(devices$deviceName[both], collapse = " and "), "together give the right answers.\n")
}
