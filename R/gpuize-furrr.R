# gpuize() for furrr, whose maps give what purrr's do.

furrr_family <- function() {
  loops <- purrr_loops()
  list(
    loops = stats::setNames(loops, paste0("future_", names(loops))), harmless = ".env_globals", settle = settle_furrr,
    summary = "the same, as future_map and so on"
  )
}

settle_furrr <- function(job, .options, .progress) {
  settle_purrr(job, .progress)
  job$purrr_name <- sub("^future_", "", job$name)
  if (!inherits(.options, "furrr_options")) stop_setting(".options", "created from `furrr_options()`", job$call)
  known <- c("seed", "stdout", "conditions", "globals", "packages", "scheduling", "chunk_size", "prefix")
  for (name in setdiff(names(Filter(length, .options)), known)) stop_unhonoured(job, sprintf("the option `%s`", name))
  settle_future(job, "", .options$seed, .options$stdout, .options$conditions, .options$globals, .options$packages)
}
