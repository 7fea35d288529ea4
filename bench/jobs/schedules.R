#!/usr/bin/env Rscript
# Usage: schedules.R [--device=ID] [--only=REGEX] [--fraction=0.01] [--jobs=1]
# Times each job on a GPU with a share of its elements, under the schedule that is chosen and under each that can be
# forced; the ratio is the chosen one's time over the best. --jobs is the number of processes that build the kernels
# beforehand.

here <- dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])))
source(file.path(here, "..", "common.R"))
jobs <- grep(option("only", ""), basename(dirname(Sys.glob(file.path(here, "*", "job.R")))), value = TRUE)
forced <- c("item", "local", "lockstep", "groups", "prepared", paste0("team", 2^(5:8)))
schedules <- c(chosen = "", setNames(nm = forced))

#' A function that gives the milliseconds of one call of the job under a schedule.
timer_of <- function(name) {
  scope <- new.env(parent = globalenv())
  sys.source(file.path(here, name, "job.R"), scope)
  whole <- scope$job$elements[["gpu"]]
  inputs <- make_inputs(scope$job, as.integer(whole))
  use_chosen_device()
  function(schedule) {
    Sys.setenv(GPUAPPLY_SCHEDULE = schedule, GPUAPPLY_BUILD = "optimised")
    1e3 * seconds(call_workload(scope$job, ceiling(whole * as.numeric(option("fraction", "0.01"))), inputs))
  }
}

#' The schedules take turns, since a host's speed drifts by more than they differ. The far slower ones run only twice.
time_job <- function(name) {
  timer <- timer_of(name)
  one_round <- function(wanted) vapply(schedules[wanted], timer, 0)
  times <- pmin(one_round(TRUE), one_round(TRUE))
  is_close <- times < 5 * max(min(times), times[["chosen"]])
  replace(times, is_close, apply(replicate(11, one_round(is_close)), 1, median))
}

# This process opens no driver before it has forked.
build <- function(name) lapply(schedules, timer_of(name))
invisible(parallel::mclapply(jobs, build, mc.cores = as.integer(option("jobs", "1")), mc.preschedule = FALSE))
show <- function(name, cells) cat(sprintf("%-17s", name), sprintf("%8s", cells), "\n")
show("job (ms)", c(names(schedules), "ratio"))
for (name in jobs) {
  times <- time_job(name)
  show(name, sprintf("%.2f", c(times, times[["chosen"]] / min(times[-1]))))
}
