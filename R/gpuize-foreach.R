# gpuize() for foreach. All the iterations of nested loops make one task, and then each loop combines its own.

foreach_family <- function() {
  list(
    loops = list("%do%" = adapt_foreach, "%dopar%" = adapt_foreach),
    summary = "%do% and %dopar%, with %:%, when() and times()"
  )
}

adapt_foreach <- function(job, obj, ex) {
  if (!inherits(obj, "foreach")) stop_argument("obj must be a foreach object", job$call)
  levels <- foreach_levels(obj)
  for (level in levels) settle_foreach(job, level)
  variables <- Filter(nzchar, unlist(lapply(levels, `[[`, "argnames")))
  if (anyDuplicated(variables)) stop_unhonoured(job, "two variables of one name", "Rename one.")
  space <- iteration_space(levels)
  body <- code_of(job, "ex")
  task <- foreach_task(job, body, space$columns, space$n)
  innermost <- levels[[length(levels)]]
  stop_task <- function(number, cause) {
    stop(simpleError(sprintf("task %d failed - \"%s\"", number, conditionMessage(cause)), body))
  }
  job$reword <- function(cause, element) stop_task(sequence(space$sizes[[length(levels)]])[element], cause)
  # As in foreach, the outermost loop says whether an error ends them all.
  stops <- levels[[1L]]$errorHandling == "stop"
  values <- if (stops && innermost$errorHandling != "pass") {
    if (length(levels) == 1L && !survives_errors(job)) task$shape <- function(x) joined_shape(innermost, x, space$n)
    values_of(job, task, !lists_results(innermost))
  } else {
    values_and_errors(job, task, innermost$errorHandling == "pass")
  }
  if (!is.list(values)) return(finalised(innermost, if (joins_with(innermost, rbind)) t(values) else values))
  for (k in rev(seq_along(levels))) {
    values <- combined_level(levels[[k]], values, space$sizes[[k]], space$scopes[[k]], if (stops) stop_task)
  }
  values[[1L]]
}

# The loops from the outermost in, each with the `filters` of its `when()`.
foreach_levels <- function(obj) {
  if (inherits(obj, "xforeach")) return(c(foreach_levels(obj$e1), foreach_levels(obj$e2)))
  if (!inherits(obj, "filteredforeach")) return(list(unclass(obj)))
  levels <- foreach_levels(obj$e1)
  last <- length(levels)
  levels[[last]]$filters <- c(levels[[last]]$filters, list(obj[c("qcond", "evalenv")]))
  levels
}

settle_foreach <- function(job, level) {
  if (isTRUE(level$verbose)) stop_unhonoured(job, "`.verbose`")
  for (name in setdiff(names(level$options), c("multicore", "snow", "mpi", "nws", "smp"))) {
    stop_unhonoured(job, sprintf("`.options.%s`", name))
  }
  if (!lists_results(level) || !is.null(level$combineInfo$final)) {
    refuse_options(job, ".reduce", "together with `.combine` or `.final`")
  }
  attach_packages(level$packages)
}

# The values, with an error in place of each that failed. Only R has the errors themselves, if they are `wanted`.
values_and_errors <- function(job, task, wanted) {
  job$options$.on_error <- "na"
  if (wanted) refuse_options(job, ".reduce", "together with `.errorhandling = \"pass\"`")
  results <- suppressWarnings(values_and_failures(job, task), classes = "gpuapply_failures")
  failed <- results$failed
  if (!wanted || !length(failed)) return(replace(results$values, failed, list(simpleError("removed"))))
  run <- state$last_run
  sets_seed <- "set.seed" %in% all.names(body(task$FUN))
  errors <- suppressMessages(without_output(lapply(failed, function(element) {
    with_own_stream(list(seed = run$seed), element, sets_seed, replay(task, element))$error$parent
  })))
  if (any(lengths(errors) == 0L)) {
    raise_failure(unshared_failure(list(element = failed[lengths(errors) == 0L][1L], message = "an error")), job$call)
  }
  state$last_run <- replace(run, "in_r", min(run$in_r + length(failed), task$n))
  replace(results$values, failed, errors)
}
