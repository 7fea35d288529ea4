#!/usr/bin/env Rscript
# Usage: overheads.R [--device=ID] [--only=REGEX]
# Measures what a call costs besides its kernel: a warm call, compiling, and how time and memory grow.
# --only picks among the parts: warm, compile, branches, growth.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
for (part in c("common.R", "workloads.R")) source(file.path(dirname(script), part))
library(gpuapply)

#' Runs one measurement in a new process.
in_fresh_process <- function(name, ...) {
  flags <- c(script, paste0("--alone=", name), paste0("--device=", option("device", "")), ...)
  status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(flags))
  if (status != 0) stop("the measurement failed", call. = FALSE)
}

#' The most memory that this process has held, on Linux.
peak_megabytes <- function() {
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
  as.numeric(gsub("\\D", "", grep("^VmHWM", status, value = TRUE)[1])) / 1024
}

#' The median, after a first call that is not counted.
warm_seconds <- function(run, times) {
  run()
  median(replicate(times, seconds(run())))
}

alone <- list(
  growth = function() {
    workload <- workloads[[option("workload")]]
    m <- as.numeric(option("elements"))
    inputs <- make_inputs(workload, m)
    call <- warm_seconds(function() call_workload(workload, m, inputs), 3)
    cat(sprintf("  %-17s %9.0f %9.1f %14.0f %13.0f\n", option("workload"), m, 1e3 * call,
                gpuLastRun()$scratch_bytes_per_element, peak_megabytes()))
  }
)

parts <- list(
  warm = function() {
    x <- runif(10)
    twice <- function(v) 2 * v
    hundred <- warm_seconds(function() for (k in 1:100) gpuSapply(x, twice), 11)
    cat(sprintf("\nA warm call on ten numbers: %.0f microseconds\n", 1e6 * hundred / 100))
  },
  compile = function() {
    cat("\nFrom R to OpenCL C, without the driver's build\n", sprintf("  %-17s %7s\n", "workload", "ms"), sep = "")
    # The first compilation of all reads the library, which belongs to no workload.
    gpuExplain(1:10, function(i) mean(c(i, 1)))
    for (name in names(workloads)) {
      m <- workloads[[name]]$elements[["cpu"]]
      arguments <- c(list(seq_len(m), workloads[[name]]$fun), make_inputs(workloads[[name]], m))
      cat(sprintf("  %-17s %7.1f\n", name, 1e3 * seconds(do.call(gpuExplain, arguments))))
    }
  },
  branches = function() {
    cat("\nCompiling a function of many `if`s, which should take time in proportion to their number\n")
    for (count in c(625, 2500)) {
      steps <- lapply(seq_len(count), function(k) bquote(if (x > .(k)) y <- y + .(k)))
      branching <- as.function(c(formals(function(x) NULL), as.call(c(as.name("{"), quote(y <- 0), steps, quote(y)))))
      cat(sprintf("  %-17d %7.1f ms\n", count, 1e3 * seconds(gpuExplain(c(1.5, 2.5), branching))))
    }
  },
  growth = function() {
    cat("\nTen times the elements, each size in a new process\n")
    cat(sprintf("  %-17s %9s %9s %14s %13s\n", "workload", "elements", "call ms", "scratch B each", "peak host MB"))
    size <- if (getDeviceInfo()$deviceType == "GPU") "gpu" else "cpu"
    for (name in c("bootstrap_median", "asian_option")) {
      # The driver's compiler would set the peak, so the kernel goes into the disk cache beforehand.
      m <- workloads[[name]]$elements[[size]]
      call_workload(workloads[[name]], m, make_inputs(workloads[[name]], m))
      for (elements in m * c(1, 10)) {
        in_fresh_process("growth", paste0("--workload=", name), paste0("--elements=", elements))
      }
    }
  }
)

use_chosen_device()
if (nzchar(option("alone", ""))) {
  alone[[option("alone")]]()
} else {
  cat(sprintf("Device: %s\n", getDeviceInfo()$deviceName))
  for (name in grep(option("only", ""), names(parts), value = TRUE)) parts[[name]]()
}
