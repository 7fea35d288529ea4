# gpuize() for pbapply, whose loops give what base R's do. The progress bar is the worker's.

pbapply_family <- function() {
  loops <- base_family()$loops
  loops <- loops[setdiff(names(loops), c("apply", "rapply", "outer"))]
  list(
    loops = c(stats::setNames(loops, paste0("pb", names(loops))), pbapply = adapt_apply, pbwalk = adapt_pbwalk),
    harmless = "cl", forwards = function(name) if (name == "pbMap") "pbmapply",
    settle = function(job) use_progress(job, interactive() && pbapply::dopb())
  )
}

adapt_pbwalk <- function(job, X, FUN, further) {
  adapt_lapply(job, X)
  invisible(X)
}
