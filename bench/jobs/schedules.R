#!/usr/bin/env Rscript
# Usage: schedules.R [--device=ID] [--only=REGEX] [--fraction=0.01] [--jobs=1]
# Times each job on a GPU with a share of its elements, under the schedule that is chosen and under each that can be
# forced; the ratio is the chosen one's time over the best. --jobs is the number of processes that build
# the kernels beforehand.

here <- dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])))
source(file.path(here, "..", "common.R"))
jobs <- grep(option("only", ""), basename(dirname(Sys.glob(file.path(here, "*", "job.R")))), value = TRUE)
schedules <- c(chosen = "", item = "item", lockstep = "lockstep", groups = "groups", prepared = "prepared")
schedules[paste0("team", 2^(5:8))] <- paste0("team", 2^(5:8))

#' The median milliseconds of a warm call under each schedule.
time_job <- function(name, calls) {
  scope <- new.env(parent = globalenv())
  sys.source(file.path(here, name, "job.R"), scope)
  whole <- scope$job$elements[["gpu"]]
  inputs <- make_inputs(scope$job, as.integer(whole))
  launch <- function() call_workload(scope$job, ceiling(whole * as.numeric(option("fraction", "0.01"))), inputs)
  use_chosen_device()
  vapply(schedules, function(schedule) {
    Sys.setenv(GPUAPPLY_SCHEDULE = schedule, GPUAPPLY_BUILD = "optimised")
    launch()
    1e3 * median(vapply(seq_len(calls), function(call) seconds(launch()), 0))
  }, 0)
}

# This process opens no driver before it has forked.
invisible(parallel::mclapply(jobs, time_job, 0, mc.cores = as.integer(option("jobs", "1")), mc.preschedule = FALSE))
show <- function(name, cells) cat(sprintf("%-17s", name), sprintf("%8s", cells), "\n")
show("job (ms)", c(names(schedules), "ratio"))
for (name in jobs) {
  times <- time_job(name, 5)
  show(name, sprintf("%.2f", c(times, times[["chosen"]] / min(times[-1]))))
}
