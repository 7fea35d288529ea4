# gpuize() for future.apply, whose loops give what base R's do.

future_apply_family <- function() {
  loops <- base_family()$loops
  loops <- loops[setdiff(names(loops), c("rapply", "outer"))]
  list(
    loops = stats::setNames(loops, paste0("future_", names(loops))),
    harmless = paste0("future.", c("envir", "scheduling", "chunk.size", "label", "lazy")),
    forwards = function(name) if (name == "future_Map") "future_mapply" else "future_lapply",
    settle = function(job, future.seed, future.stdout, future.conditions, future.globals, future.packages) {
      settle_future(job, "future.", future.seed, future.stdout, future.conditions, future.globals, future.packages)
    }
  )
}

# The settings of a future, whose names in the call begin with `prefix`.
settle_future <- function(job, prefix, seed, stdout, conditions, globals, packages) {
  if (!identical(as.vector(conditions), "condition") || length(attr(conditions, "exclude"))) {
    stop_unhonoured(job, sprintf("`%sconditions`", prefix), "Use suppressWarnings() or suppressMessages().")
  }
  if (is.list(globals)) {
    stop_unhonoured(job, sprintf("values in `%sglobals`", prefix), "Pass them to the function as arguments.")
  }
  job$advances <- use_seed(job, seed, paste0(prefix, "seed"))
  job$is_silent <- isFALSE(as.vector(stdout))
  attach_packages(packages)
}
