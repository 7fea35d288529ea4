# The survival curves that a Cox model predicts, with the variance of Tsiatis (1981). Tested against survival 3.5-3.

# The cumulative hazard at each of `places` for each row of the centred covariates `x`, and its standard error.
.cox_hazards <- function(object, kept, x, places) {
  model <- kept$model
  steps <- .cox_steps(model, object$linear.predictors)
  so_far <- function(values) .values_at(.timeline_so_far(model$line, values), places)
  baseline <- so_far(steps$hazard)
  noise <- so_far(steps$hazard / steps$total)
  p <- ncol(x)
  drift <- .survival_by_column(length(places), p, function(j) {
    centred <- .values_at(.survival_column(kept$x, j), model$line$rows) - .at(object$means, j)
    so_far(steps$hazard * .cox_at_risk(steps, centred) / steps$total)
  })
  risk <- exp(.survival_product(x, .survival_without_na(object$coefficients)))
  error <- function(k, i) {
    slope <- .generate(p, function(j) .at(baseline, k) * .at(x, i, j) - .at(drift, k, j))
    .at(risk, i) * .quietly(sqrt(.at(noise, k) + .plain_sum(slope * .survival_product(object$var, slope))))
  }
  list(
    cumhaz = .generate_matrix(length(places), nrow(x), function(k, i) .at(baseline, k) * .at(risk, i)),
    error = .generate_matrix(length(places), nrow(x), error)
  )
}

# The centred covariates `x` of `newdata` and its `rows`, or without it those of the mean.
.cox_curve_subjects <- function(object, kept, newdata) {
  if (is.null(newdata)) {
    for (term in kept$parts$terms) {
      if (length(term) > 1L) .refuse("The curve of a Cox model with interactions needs 'newdata'.")
    }
    return(list(x = .generate_matrix(1L, length(object$means), function(i, j) 0)))
  }
  if (!is.null(kept$strata)) .refuse("The curves of a stratified Cox model are compiled without 'newdata'.")
  given <- .cox_new_covariates(object, newdata, FALSE)
  if (nrow(given$x) == 0L || anyNA(given$x)) .leave_to_r("The new data of survfit() are empty, or have missing values.")
  list(x = .cox_centred(given$x, object$means), rows = given$rows)
}

#' @takes any @forces formula newdata
`survival::survfit.coxph` <- function(formula, newdata, se.fit = TRUE, conf.int = 0.95, ...,
                                      conf.type = c("log", "log-log", "plain", "none", "logit", "arcsin")) {
  if (...length() > 0L) .refuse("survfit() of a Cox model is not compiled with this option.")
  .cox_check(formula)
  kept <- .survival_kept(formula)
  if (kept$has_offset) .refuse("survfit() is not compiled for a Cox model with an offset.")
  .cox_check_weights(kept)
  conf.type <- .constant(match.arg(conf.type))
  subjects <- .cox_curve_subjects(formula, kept, if (!missing(newdata)) newdata)
  counts <- .curve_counts(kept$model$line)
  found <- .cox_hazards(formula, kept, subjects$x, counts$places)
  count <- nrow(subjects$x)
  is_single <- if (.is_constant(count)) count == 1L else .rarely(count == 1L)
  if (is_single) found <- lapply(found, .bare)
  surv <- exp(-found$cumhaz)
  if (!is_single) dimnames(surv) <- list(NULL, subjects$rows)
  strata <- kept$strata
  sizes <- function(codes) .table_count(codes, nlevels(strata))
  if (!is.null(strata) && .count(sizes(.bare(strata)) > 0L) == 1L) .leave_to_r("A Cox model has only one stratum.")
  fit <- c(list(n = if (is.null(strata)) formula$n else sizes(.bare(strata))), counts[.curve_count_fields])
  if (!is.null(strata)) fit$strata <- setNames(sizes(counts$codes), levels(strata))
  fit <- c(fit, list(surv = surv, cumhaz = found$cumhaz))
  if (se.fit) fit <- c(fit, list(std.err = found$error, logse = TRUE, std.chaz = found$error))
  if (se.fit && conf.type != "none") {
    level <- .curve_level(conf.int)
    fit <- c(fit, .curve_limits(surv, found$error, level, conf.type), list(conf.type = conf.type, conf.int = level))
  }
  fit$call <- .unsupported(.survival_absence)
  class(fit) <- c("survfitcox", "survfit")
  fit
}
