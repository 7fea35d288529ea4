# gpuize() for the parallel package. No worker is started or asked, so FUN sees the session's variables.

parallel_family <- function() {
  list(
    loops = list(
      mclapply = adapt_lapply, mcmapply = adapt_mapply, mcMap = adapt_map, parLapply = adapt_par_lapply,
      parLapplyLB = adapt_par_lapply, parSapply = adapt_sapply, parSapplyLB = adapt_sapply, parApply = adapt_apply,
      clusterApply = adapt_cluster_apply, clusterApplyLB = adapt_cluster_apply, clusterMap = adapt_cluster_map
    ),
    harmless = c(
      "cl", "chunk.size", ".scheduling", "mc.cores", "mc.preschedule", "mc.set.seed", "mc.cleanup",
      "mc.allow.recursive", "affinity.list"
    ),
    forwards = function(name) if (name == "mcMap") "mcmapply",
    settle = function(job, mc.silent = FALSE) job$is_silent <- isTRUE(mc.silent)
  )
}

adapt_par_lapply <- function(job, X, fun, further) run_job(job, sapply_task(X, function_of(job, "fun"), FALSE, FALSE))

adapt_cluster_apply <- function(job, x, fun, further) run_job(job, list_task(function_of(job, "fun"), as_items(x)))

adapt_cluster_map <- function(job, fun, further, MoreArgs, RECYCLE, SIMPLIFY, USE.NAMES) {
  if (!RECYCLE) further <- lapply(further, `[`, seq_len(min(lengths(further))))
  run_job(job, mapply_task(function_of(job, "fun"), further, MoreArgs, SIMPLIFY, USE.NAMES, job$call))
}
