# gpuize() for BiocParallel.

biocparallel_family <- function() {
  list(loops = list(bplapply = adapt_lapply, bpmapply = adapt_mapply), settle = settle_biocparallel)
}

settle_biocparallel <- function(job, BPREDO, BPPARAM, BPOPTIONS = list()) {
  if (length(BPREDO)) stop_unhonoured(job, "`BPREDO`")
  if (!methods::is(BPPARAM, "BiocParallelParam")) stop_unhonoured(job, "this `BPPARAM`", "Give one BiocParallelParam.")
  setting <- function(name, of_param) BPOPTIONS[[name]] %||% of_param(BPPARAM)
  if (!setting("stop.on.error", BiocParallel::bpstopOnError)) {
    stop_unhonoured(job, "`stop.on.error = FALSE`", "Use `gpuize(.on_error = \"na\")`.")
  }
  writes_files <- setting("log", BiocParallel::bplog) || !is.na(setting("resultdir", BiocParallel::bpresultdir))
  if (writes_files) stop_unhonoured(job, "`log` or `resultdir`")
  use_seed(job, setting("RNGseed", BiocParallel::bpRNGseed), "RNGseed")
  if (setting("progressbar", BiocParallel::bpprogressbar)) use_progress(job, TRUE)
  attach_packages(BPOPTIONS[["packages"]])
  job$reword <- function(cause, element) stop(bplist_error(job$size, cause, element))
}

# The results that such an error carries are not known here, so all are marked as still to do.
bplist_error <- function(n, cause, element) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  error <- tryCatch(
    BiocParallel::bplapply(seq_len(n), failing_at(element, cause), BPPARAM = BiocParallel::SerialParam()),
    error = identity
  )
  undone <- errorCondition("gpuize() keeps no results of a call that fails", class = c("unevaluated_error", "bperror"))
  attr(error, "result") <- replace(c(attr(error, "result")), seq_len(element - 1L), list(undone))
  error
}
