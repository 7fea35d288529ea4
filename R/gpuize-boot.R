# gpuize() for boot(). R draws the resamples, from the session's generator and in boot's order, and computes `t0`. The
# device computes `t`.

boot_family <- function() list(loops = list(boot = adapt_boot), harmless = c("parallel", "ncpus", "cl"))

adapt_boot <- function(job, data, statistic, R, sim, stype, strata, L, m, weights, ran.gen, mle, simple, further) {
  refuse_options(job, ".reduce", "to boot(), whose result holds every replicate")
  if (identical(sim, "antithetic") && is.null(L)) {
    stop_unhonoured(job, "`sim = \"antithetic\"` without `L`", "Give `L = empinf(data = , statistic = )`.")
  }
  asked <- match.call(job$f, job$call, envir = job$caller)
  settings <- mget(intersect(job$given, boot_settings), job$frame)
  call <- as.call(c(as.list(quote(boot(data, statistic, R))), settings))
  real <- function(statistic, R) eval(call, list(data = data, statistic = statistic, R = R), job$home)
  bound <- eval(as.call(list(with_further, quote(...))), job$frame)(statistic)
  if (!is.null(job$inspect)) {
    generator <- save_generator()
    on.exit(restore_generator(generator))
    if (identical(state$last_boot$call, asked)) set_current_seed(state$last_boot$seed)
  }
  if (is.null(current_seed())) stats::runif(1L)
  seed <- current_seed()
  if (is.null(job$inspect)) state$last_boot <- list(call = asked, seed = seed)
  # With strata, boot 1.3-28 divides the counts by the sizes of other strata, and other versions may not.
  is_ordinary <- identical(sim, "ordinary") && is_count(R) && is.null(weights) && !"m" %in% job$given &&
    isFALSE(simple) && !(identical(stype, "w") && "strata" %in% job$given)
  plan <- if (identical(sim, "parametric") && is_count(R)) {
    parametric_plan(job, real, bound, data, R, ran.gen, mle)
  } else if (is_ordinary && NROW(data) > 0L) {
    ordinary_plan(job, real, bound, data, R, settings$strata)
  } else {
    collected_plan(job, real, bound, data, R)
  }
  if (!is.null(job$options[[".seed"]]) && !identical(sim, "parametric") && is.null(job$inspect)) {
    text <- "`.seed` sets only what `statistic` itself draws. The resamples follow `set.seed()`, as in plain boot()."
    inform("gpuapply_boot_seed", text, job$call)
  }
  result <- plan$result
  result[c("t", "R", "seed", "statistic")] <- list(replicates(job, plan$task, length(result$t0)), R, seed, statistic)
  result$call <- asked
  result
}

boot_settings <- c("sim", "stype", "strata", "L", "m", "weights", "ran.gen", "mle", "simple")

# Gives the statistic the call's `...`, whatever their names.
with_further <- function(...) {
  function(statistic) {
    list(
      of_data = function(data) statistic(data, ...),
      of_sample = function(data, sample) statistic(data, sample, ...),
      of_both = function(data, sample, predicted) statistic(data, sample, predicted, ...)
    )
  }
}

# A *plan* is the `task` of the replicates, and boot's own `result` with all else.
parametric_plan <- function(job, real, bound, data, R, ran.gen, mle) {
  statistic <- bound$of_data
  FUN <- function(...) {
    simulated <- ran.gen(data, mle)
    statistic(simulated)
  }
  list(result = real(statistic, 0), task = replicate_task(R, FUN, FALSE, job$call))
}

# The indices are the rows of one matrix, so no resample is ever an R object.
ordinary_plan <- function(job, real, bound, data, R, strata) {
  n <- NROW(data)
  statistic <- bound$of_sample
  # boot() checks its arguments before it draws, and asks for `t0` afterwards.
  indices <- NULL
  result <- real(function(data, sample) {
    indices <<- ordinary_indices(n, R, strata)
    statistic(data, sample)
  }, 0)
  FUN <- switch(result$stype,
    i = function(i) statistic(data, i),
    f = function(i) statistic(data, tabulate(i, n)),
    w = function(i) statistic(data, tabulate(i, n) / n)
  )
  list(result = result, task = c(apply_task(indices, 1L, FUN, FALSE, job$call), list(fixed = list())))
}

# One stratum after another, each observation's draws for all resamples together.
ordinary_indices <- function(n, R, strata) {
  groups <- if (!is.null(strata)) split(seq_len(n), as.numeric(strata))
  if (length(groups) <= 1L) return(`dim<-`(sample.int(n, n * as.double(R), replace = TRUE), c(R, n)))
  indices <- matrix(0L, R, n)
  for (group in groups) {
    size <- length(group)
    indices[, group] <- if (size == 1L) group else group[sample.int(size, size * as.double(R), replace = TRUE)]
  }
  indices
}

# For the other kinds of resampling, boot() itself runs over a statistic that only keeps what it is given.
collected_plan <- function(job, real, bound, data, R) {
  samples <- predictions <- list()
  t0 <- NULL
  result <- real(function(data, sample, predicted) {
    if (is.null(t0)) {
      t0 <<- list(if (missing(predicted)) bound$of_sample(data, sample) else bound$of_both(data, sample, predicted))
    } else {
      samples[[length(samples) + 1L]] <<- sample
      if (!missing(predicted)) predictions[[length(samples)]] <<- predicted
    }
    t0[[1L]]
  }, R)
  statistic <- if (length(predictions)) bound$of_both else bound$of_sample
  columns <- c(list(samples), if (length(predictions)) list(predictions))
  list(result = result, task = columns_task(job, function(...) statistic(data, ...), columns))
}

# The matrix `t`, which has a row for each element.
replicates <- function(job, task, width) {
  task$promote <- TRUE
  task$shape <- function(dense) if (dense$width == width && is_plain(dense)) list(dim = c(width, task$n))
  values <- run_job(job, task)
  if (is.matrix(values) && is.atomic(values)) return(t(values))
  rows <- matrix(NA, task$n, width)
  for (r in seq_len(task$n)) if (!is.null(values[[r]]) || !survives_errors(job)) rows[r, ] <- values[[r]]
  rows
}
