# What the benchmark scripts share.

args <- commandArgs(TRUE)
option <- function(name, default) {
  hit <- grep(paste0("^--", name, "="), args, value = TRUE)
  if (length(hit)) sub("^[^=]*=", "", hit[1]) else default
}

seconds <- function(expr) {
  start <- Sys.time()
  force(expr)
  as.numeric(Sys.time() - start, units = "secs")
}

use_chosen_device <- function() {
  if (nzchar(option("device", ""))) gpuapply::setDevice(as.integer(option("device")))
}

#' The arguments of a workload with `m` elements, the same on every run.
make_inputs <- function(workload, m) {
  set.seed(1, kind = "Mersenne-Twister")
  workload$inputs(m)
}

seed <- 42L

call_workload <- function(workload, m, inputs) {
  seeding <- if (isTRUE(workload$random)) list(.seed = seed)
  do.call(gpuapply::gpuSapply, c(list(seq_len(m), workload$fun), inputs, seeding))
}
