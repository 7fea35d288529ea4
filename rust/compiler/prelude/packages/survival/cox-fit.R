# Cox's proportional hazards model. Tested against survival 3.5-3.

.cox_control <- function(eps = 1e-09, toler.chol = 1.8189894035458565e-12, iter.max = 20, toler.inf = sqrt(eps),
                         outer.max = 10, timefix = TRUE) {
  for (value in list(eps, toler.chol, iter.max, toler.inf, outer.max)) {
    if (!is.numeric(value) || !is.null(attributes(value))) .refuse("The controls of coxph() must be plain numbers.")
    if (length(value) != 1L || !is.finite(value)) .leave_to_r("A control of coxph() is not one finite number.")
  }
  if (toler.chol <= 0 || eps <= toler.chol || iter.max < 0 || toler.inf <= 0 || outer.max <= 0) {
    .leave_to_r("A control of coxph() is out of range.")
  }
  if (!is.logical(timefix)) .refuse("'timefix' must be TRUE or FALSE.")
  list(
    eps = eps, toler.chol = toler.chol, iter.max = as.integer(iter.max), toler.inf = toler.inf,
    outer.max = as.integer(outer.max), timefix = .constant(timefix)
  )
}

.cox_check_controls <- function(names) {
  for (name in as.list(names)) {
    if (is.na(pmatch(name, c("eps", "toler.chol", "iter.max", "toler.inf", "outer.max", "timefix")))) {
      .refuse("coxph() is compiled only with its documented arguments.")
    }
  }
}

# The covariates without the design's intercept, their `means` as R reports them, and the `centres` and `scales` that
# the fit works with.
.cox_covariates <- function(design, observed, weights, nocenter) {
  n <- nrow(design)
  p <- .sure_length(ncol(design) - 1L)
  x <- .generate_matrix(n, p, function(i, j) .at(design, i, .quietly(j + 1L)))
  dimnames(x) <- list(observed$rows, colnames(design)[-1L])
  by_column <- function(f) .quietly(.generate(p, function(j) f(.survival_column(x, j), j)))
  centres <- by_column(function(column, j) .sum(column, n))
  is_plain <- by_column(function(column, j) .count(column %in% nocenter) == n)
  is_weighted <- !is.null(observed$weights) && observed$type == "right"
  means <- if (is_weighted) by_column(function(column, j) .sum(weights * column) / .sum(weights)) else centres
  scales <- by_column(function(column, j) {
    spread <- .plain_sum(abs(column - .at(centres, j)))
    if (spread > 0) n / spread else 1
  })
  list(x = x, centres = centres, scales = scales, means = setNames(means * !is_plain + 0, colnames(x)))
}

.cox_centred <- function(x, centres) .generate_matrix(nrow(x), ncol(x), function(i, j) .at(x, i, j) - .at(centres, j))

.cox_warn_of_infinity <- function(found, step, beta, control, has_entries) {
  if (control$iter.max <= 1L) return(NULL)
  runs_off <- abs(step) > control$eps & abs(step) > control$toler.inf * (abs(beta) + has_entries)
  # Floats stop elsewhere, and leave a step that is only rounding.
  if (.is_single()) runs_off <- abs(found$step) > 0.02
  if (.count(runs_off) == 0L) return(NULL)
  if (.is_single()) .leave_to_r("A Cox model has an infinite coefficient.")
  is_tangled <- .count(runs_off | .survival_diagonal(found$variance) == 0) > 1L || (has_entries && found$has_cut)
  if (is_tangled) .leave_to_r("A Cox model has several infinite coefficients, or a missing one besides.")
  what <- if (has_entries) " ; beta may be infinite. " else " ; coefficient may be infinite. "
  warning(paste0("Loglik converged before variable  ", .which_greatest(runs_off), what))
}

# The sums of the weighted score residuals within each cluster.
.cox_cluster_scores <- function(kept, eta) {
  scores <- .cox_score_residuals(.cox_steps(kept$model, eta), .cox_centred(kept$x, kept$centres))
  .survival_by_column(kept$clusters$count, ncol(scores), function(j) {
    .timeline_totals(kept$weights * .survival_column(scores, j), kept$clusters$codes, kept$clusters$count)
  })
}

# The sandwich of Lin and Wei (1989), and the robust score test of the starting values.
.cox_robust <- function(kept, variance, eta, start, control) {
  at_start <- .cox_cluster_scores(kept, .survival_product(.cox_centred(kept$x, kept$centres), start))
  total <- .generate(length(start), function(j) .plain_sum(.survival_column(at_start, j)))
  test <- .survival_distance(.survival_crossproduct(at_start), total, control$toler.chol)
  list(
    var = .survival_crossproduct(.survival_transformed(.cox_cluster_scores(kept, eta), variance)),
    rscore = if (length(start) == 1L) .generate_matrix(1L, 1L, function(i, j) test) else test
  )
}

.cox_clusters <- function(cluster, n) {
  if (is.null(cluster)) return(list(codes = seq_len(n), count = n))
  coded <- .survival_encode(cluster)
  list(codes = coded$codes, count = length(coded$levels))
}

.cox_start <- function(init, p) {
  if (is.null(init)) return(.generate(p, function(j) 0))
  if (!is.numeric(init) || !is.null(dim(init))) .refuse("'init' must be a numeric vector.")
  if (length(init) != p || .count(!is.finite(init)) > 0L) .leave_to_r("'init' does not fit its model.")
  .generate(p, function(j) as.double(.at(init, j)))
}

# The model of the first `p` covariates.
.cox_model_of <- function(kept, p) {
  rows <- kept$model$line$rows
  c(kept$model, list(x = .generate_matrix(length(rows), p, function(k, j) {
    (.at(kept$x, .at(rows, k), j) - .at(kept$centres, j)) * .at(kept$scales, j)
  })))
}

# The fields of a model with covariates, up to its `method`.
.cox_estimates <- function(kept, covariates, offset, start, control, singular.ok) {
  scales <- covariates$scales
  found <- .cox_maximise(.cox_model_of(kept, length(scales)), start / scales, control)
  beta <- found$beta * scales
  is_estimable <- .survival_diagonal(found$variance) != 0
  if (!singular.ok && .count(!is_estimable) > 0L) .leave_to_r("The design of a Cox model is singular.")
  .cox_warn_of_infinity(found, found$step * scales, beta, control, kept$model$line$has_entries)
  p <- length(beta)
  list(
    coefficients = setNames(.survival_only_where(is_estimable, beta), colnames(kept$x)),
    var = .generate_matrix(p, p, function(i, j) .at(found$variance, i, j) * (.at(scales, i) * .at(scales, j))),
    loglik = found$loglik, score = found$score_test,
    iter = .unsupported("The number of iterations of a survival model is not compiled."),
    linear.predictors = .survival_product(.cox_centred(kept$x, covariates$means), beta) + offset
  )
}

.cox_wald_test <- function(fit, start, control) {
  is_estimable <- !is.na(.bare(fit$coefficients))
  distance <- .survival_without_na(fit$coefficients - start)
  test <- .survival_distance(fit$var, distance, control$toler.chol)
  if (.count(is_estimable) == 1L) setNames(test, .at(names(fit$coefficients), .which_greatest(is_estimable))) else test
}

.cox_assignment <- function(design, parts) {
  terms <- attr(design, "assign")[-1L]
  setNames(lapply(as.list(seq_along(parts$labels)), function(k) .keep(seq_along(terms), terms == k)), parts$labels)
}

# `options` has coxph()'s arguments, with NULL for `init` and `robust` where they are missing.
.cox_fit <- function(observed, control, options) {
  if (observed$type != "right" && observed$type != "counting") {
    .refuse("coxph() is compiled for right-censored times and for spells.")
  }
  parts <- .survival_covariates(observed$parts)
  parts$intercept <- TRUE
  design <- .survival_design(parts, observed)
  n <- nrow(observed$y)
  status <- .survival_column(observed$y, ncol(observed$y))
  if (.count(status == 1) == 0L) .leave_to_r("A Cox model has no events.")
  weights <- .survival_weights(observed)
  offset <- if (is.null(observed$offset)) .generate(n, function(i) 0) else observed$offset - mean(observed$offset)
  if (.count(observed$offset > 700) > 0L) .leave_to_r("The offset of a Cox model is very large.")
  strata <- .survival_strata(parts, observed$columns)
  line <- .timeline(observed$y, weights, strata, control$timefix)
  model <- list(
    line = line, offset = .values_at(offset, line$rows), is_efron = options$ties == "efron",
    is_stratified = !is.null(strata)
  )
  sampling <- .cox_sampling(observed, status, options)
  kept <- list(
    parts = design$parts, model = model, weights = weights, strata = strata, clusters = sampling$clusters,
    rows = observed$rows, has_offset = !is.null(observed$offset), has_id = options$has_id,
    has_integer_weights = is.integer(observed$weights)
  )
  is_null <- length(parts$terms) == 0L
  if (is_null) {
    if (sampling$is_clustered || isTRUE(options$robust) || !is.null(options$init) || options$x) {
      .refuse("A Cox model without covariates is compiled without further options.")
    }
    nothing <- c(model, list(x = .generate_matrix(length(line$rows), 1L, function(k, j) 0)))
    fit <- list(loglik = .cox_pass(nothing, 0)$loglik, linear.predictors = offset)
  } else {
    covariates <- .cox_covariates(design$x, observed, weights, options$nocenter)
    kept <- c(kept, covariates[c("x", "centres", "scales")], list(terms = attr(design$x, "assign")[-1L]))
    start <- .cox_start(options$init, length(covariates$scales))
    fit <- .cox_estimates(kept, covariates, offset, start, control, options$singular.ok)
  }
  fit$residuals <- setNames(status - .cox_expected(.cox_steps(model, fit$linear.predictors)), observed$rows)
  if (!is_null) fit$means <- covariates$means
  if (!is_null && line$has_entries) fit <- c(fit, list(first = fit$iter, info = fit$iter))
  absent <- .unsupported(.survival_absence)
  fit <- c(fit, list(method = options$ties, n = n, nevent = .plain_sum(status)))
  if (options$has_id && .package_version("survival") >= 307L) fit$n.id <- sampling$subjects
  fit <- c(fit, list(terms = absent, assign = .cox_assignment(design$x, parts)))
  if (!is_null) {
    if (sampling$is_robust) {
      robust <- .cox_robust(kept, fit$var, fit$linear.predictors, start, control)
      fit$naive.var <- fit$var
      fit$var <- robust$var
      fit$rscore <- robust$rscore
    }
    fit$wald.test <- .cox_wald_test(fit, start, control)
  }
  fit$concordance <- .cox_concordance(kept, fit$linear.predictors)
  .cox_finished(fit, kept, observed, design, control, options)
}

# Weights that are not whole are taken for sampling weights, which call for a robust variance.
.survival_is_sampled <- function(observed) {
  is.double(observed$weights) && .count(observed$weights != floor(observed$weights)) > 0L
}

# Whether the variance `is_robust`, and for which `clusters`. The rows of an `id` are one only if it is.
.cox_sampling <- function(observed, status, options) {
  places <- .survival_places(observed$parts, .survival_is_cluster)
  if (length(places) + (!is.null(observed$cluster)) > 1L) .refuse("A Cox model is compiled with one cluster.")
  cluster <- if (length(places) == 1L) observed$columns[[places]] else observed$cluster
  if (!is.null(cluster) && isFALSE(options$robust)) .refuse("A cluster is not compiled with 'robust = FALSE'.")
  clusters <- .cox_clusters(cluster, length(status))
  is_dependent <- !is.null(cluster) &&
    (!options$has_id || .count(.timeline_totals(status, clusters$codes, clusters$count) > 1) > 0L)
  is_robust <- if (is.null(options$robust)) is_dependent || .survival_is_sampled(observed) else options$robust
  subjects <- clusters$count
  if (options$has_id && !is_robust) clusters <- .cox_clusters(NULL, length(status))
  list(clusters = clusters, is_robust = is_robust, is_clustered = !is.null(cluster), subjects = subjects)
}

# The fields that describe the data and the call.
.cox_finished <- function(fit, kept, observed, design, control, options) {
  absent <- .unsupported(.survival_absence)
  fit$na.action <- observed$omitted
  if (options$model) fit$model <- absent
  if (options$x) {
    is_plain <- !design$is_coded && is.null(kept$strata) && is.null(observed$cluster)
    fit$x <- if (is_plain) `attr<-`(kept$x, "assign", attr(design$x, "assign")[-1L]) else absent
  }
  if (options$x && !is.null(kept$strata)) fit$strata <- kept$strata
  if (options$y) fit$y <- .survival_kept_response(observed, kept$model$line$y)
  fit$timefix <- control$timefix
  if (!is.null(observed$weights) && !.rarely(.count(observed$weights != 1) == 0L)) fit$weights <- observed$weights
  fit$formula <- absent
  if (design$has_levels) fit$xlevels <- absent
  if (design$is_coded) fit$contrasts <- absent
  if (kept$has_offset && !.rarely(.count(observed$offset != 0) == 0L)) {
    fit$offset <- observed$offset - mean(observed$offset)
  }
  fit$call <- absent
  attr(fit, "survival_parts") <- kept
  class(fit) <- if (is.null(kept$x)) c("coxph.null", "coxph") else "coxph"
  fit
}

.survival_flag <- function(value) {
  if (!is.logical(value) || !.is_fixed(value) || length(value) != 1L || is.na(.constant(value))) {
    .refuse("This option of a survival model must be TRUE or FALSE, and the same for all elements.")
  }
  .bare(.constant(value))
}

#' @takes any
`survival::coxph` <- .lazy(function(formula, data = NULL, weights, subset, na.action, init, control,
                                    ties = c("efron", "breslow", "exact"), singular.ok = TRUE, robust, model = FALSE,
                                    x = FALSE, y = TRUE, tt, method = ties, id, cluster, istate, statedata,
                                    nocenter = c(-1, 0, 1), ...) {
  if (!missing(tt) || !missing(istate) || !missing(statedata) || (!missing(id) && !missing(cluster))) {
    .refuse("coxph() is not compiled with 'tt', 'istate' or 'statedata', or with both 'id' and 'cluster'.")
  }
  # R reads it only if the design is singular.
  if (!missing(singular.ok) && !.is_harmless(singular.ok, FALSE)) .refuse("'singular.ok' must be TRUE or FALSE.")
  ties <- match.arg(ties)
  ties <- if (.is_fixed(method)) .constant(method) else method
  is_known <- is.character(ties) && length(ties) == 1L && isTRUE(ties == "efron" || ties == "breslow")
  if (.is_fixed(method) && !is_known) .refuse("coxph() is compiled for Efron's and Breslow's ties.")
  if (!is_known) .leave_to_r("A Cox model has ties that are not compiled.")
  if (...length() > 0L && !missing(control)) .refuse("coxph() is compiled with either 'control' or its parts.")
  .cox_check_controls(names(list(...)))
  if (!missing(control) && length(control) != 6L) .refuse("'control' must be made by coxph.control().")
  control <- if (missing(control)) .cox_control(...) else do.call(.cox_control, control)
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula), weights = if (!missing(weights)) .reader(weights, formula),
    cluster = if (!missing(cluster)) .reader(cluster, formula) else if (!missing(id)) .reader(id, formula)
  )
  data <- .repeated(data)
  observed <- .survival_observations(.formula(formula, names(data)), data, readers, .model_na_action(na.action, data))
  if (.shares_operand(formula, c("Surv", "+", "-", "*", ":"))) {
    warning("a variable appears on both the left and right sides of the formula")
  }
  .cox_fit(observed, control, list(
    ties = ties, robust = if (!missing(robust)) .survival_flag(robust),
    init = if (!missing(init)) .not_null(init),
    singular.ok = .survival_flag(singular.ok), model = .survival_flag(model), x = .survival_flag(x),
    y = .survival_flag(y), nocenter = nocenter, has_id = !missing(id)
  ))
})
