# Usage: Rscript bench/endurance.R [CALLS]
# Makes many calls, a third of which fail or are interrupted, and checks that host and device memory stay flat.
# It needs Linux: the stand-in loader of tests/stand-ins counts the device's buffers and causes its faults.

root <- dirname(dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))))
calls <- as.integer(c(commandArgs(TRUE), 10000L)[1L])
stand_ins <- tempfile()
stopifnot(system2(file.path(root, "tests", "stand-ins", "build"), shQuote(stand_ins)) == 0L)
Sys.setenv(OPENCL_DYLIB_PATH = file.path(stand_ins, "faulty-loader.so"))
source(file.path(root, "tests", "faults", "child.R"))
library(gpuapply)

checked_root <- function(v) if (v < 0) stop("negative: ", v) else sqrt(v)
settle <- function(v) {
  while (v > 0) v <- v / 2 + 1
  v
}
data <- function() as.double(seq_len(sample(1000:5000, 1L)))
fails <- function(outcome, class) stopifnot(inherits(outcome, class))

successes <- list(
  function(x = data()) stopifnot(identical(gpuSapply(x, checked_root), sqrt(x))),
  function(n = sample(50L)) stopifnot(identical(gpuLapply(n, seq_len), lapply(n, seq_len))),
  function(x = data()) stopifnot(identical(gpuSapply(1:20, function(i) sort(-x)[i]), sort(-x)[1:20])),
  function() stopifnot(length(gpuReplicate(100, runif(1))) == 100L)
)
failures <- list(
  function() fails(attempt(gpuSapply(c(data(), -1), checked_root)), "gpuapply_runtime_error"),
  function() fails(attempt(gpuSapply(data(), function(v) Sys.getenv(v))), "gpuapply_unsupported"),
  function() fails(attempt_with("fail-launch", gpuSapply(data(), checked_root)), "gpuapply_device_error"),
  function() stopifnot(!is.na(seconds_to_interrupt(gpuSapply(data(), settle), delay = 0.01)))
)
lose_device <- function() fails(attempt_with("lose-device", gpuSapply(data(), checked_root)), "gpuapply_device_error")

usage <- function(call) {
  heap <- sum(gc()[, 2L])
  resident <- as.double(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
  device <- device_usage()
  data.frame(
    calls = call, resident_mb = round(resident, 1), r_heap_mb = heap, device_buffers = device[["buffers"]],
    device_mb = round(device[["bytes"]] / 2^20, 2), open_files = length(dir("/proc/self/fd"))
  )
}

set.seed(1)
invisible(gpuSapply(c(-1, -2), settle))
table <- NULL
for (call in seq_len(calls)) {
  sample(if (call %% 3L == 0L) failures else successes, 1L)[[1L]]()
  if (call %% (calls %/% 10L) == calls %/% 20L) lose_device()
  if (call %% (calls %/% 10L) == 0L) table <- rbind(table, usage(call))
}
print(table, row.names = FALSE)

# The first fifth fills the caches, and the pool of idle buffers varies a little.
growth <- unlist(table[nrow(table), ] - table[2L, ])
allowed <- c(resident_mb = 10, r_heap_mb = 1, device_buffers = 64, device_mb = 2, open_files = 0)
grown <- names(which(growth[names(allowed)] > allowed))
if (length(grown)) stop("these kept growing: ", toString(grown), call. = FALSE)
cat("Host and device memory are flat.\n")
