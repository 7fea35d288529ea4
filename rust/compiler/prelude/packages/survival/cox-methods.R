# What is read off a fitted Cox model. Tested against survival 3.5-3.

.cox_check <- function(object) {
  if (!identical(class(object), "coxph")) .refuse("This is compiled for a plain Cox model with covariates.")
}

# With these, R's curves have integer counts and its cox.zph() fails.
.cox_check_weights <- function(kept) {
  if (kept$has_integer_weights) .refuse("This is not compiled for integer weights.", "Convert them with as.numeric().")
}

.survival_table <- function(columns, rows) {
  table <- unlist(lapply(unname(columns), .bare))
  dim(table) <- c(length(columns[[1L]]), length(columns))
  dimnames(table) <- list(rows, names(columns))
  table
}

.cox_limits <- function(beta, error, level) {
  level <- .constant(level)
  if (!is.numeric(level) || length(level) != 1L || !isTRUE(level > 0 && level < 1)) {
    .refuse("'conf.int' must be a number between 0 and 1.")
  }
  reach <- qnorm((1 + level) / 2) * error
  limits <- list(exp(beta), exp(-beta), exp(beta - reach), exp(beta + reach))
  percent <- .format_number(round(100 * level, 2), 4L)
  setNames(limits, c("exp(coef)", "exp(-coef)", paste0(c("lower .", "upper ."), percent)))
}

#' @takes any @single scale @forces object
`survival::summary.coxph` <- function(object, conf.int = 0.95, scale = 1, ...) {
  .cox_check(object)
  .lm_no_extras(...)
  labels <- names(object$coefficients)
  beta <- .bare(object$coefficients) * scale
  error_of <- function(variance) .quietly(sqrt(.survival_diagonal(variance))) * scale
  error <- error_of(object$var)
  z <- beta / error
  is_robust <- !is.null(object$naive.var)
  errors <- list("se(coef)" = error)
  if (is_robust) errors <- list("se(coef)" = error_of(object$naive.var) / scale, "robust se" = error)
  p_values <- .elementwise(function(z) if (is.na(z)) z else .htest_normal_tail(z, "two.sided"), z)
  columns <- c(list(coef = beta, "exp(coef)" = exp(beta)), errors, list(z = z, "Pr(>|z|)" = p_values))
  loglik <- object$loglik
  result <- list(
    call = .unsupported(.survival_absence), fail = NULL, na.action = object$na.action, n = object$n, loglik = loglik,
    nevent = object$nevent, coefficients = .survival_table(columns, labels)
  )
  if (!isFALSE(conf.int)) result$conf.int <- .survival_table(.cox_limits(beta, error, conf.int), labels)
  df <- as.double(.count(!is.na(beta)))
  test <- function(statistic, shown = statistic) c(test = shown, df = df, pvalue = .survival_chisq_tail(statistic, df))
  ratio <- 2 * (.at(loglik, 2L) - .at(loglik, 1L))
  wald <- .at(object$wald.test, 1L)
  result <- c(result, list(
    logtest = test(ratio), sctest = test(.at(object$score, 1L)),
    rsq = c(rsq = 1 - exp(-ratio / object$n), maxrsq = 1 - exp(2 * .at(loglik, 1L) / object$n)),
    waldtest = test(wald, round(wald, 2))
  ))
  if (is_robust) result$robscore <- test(.at(object$rscore, 1L))
  result$used.robust <- is_robust
  result$concordance <- c(C = .at(object$concordance, 6L), "se(C)" = .at(object$concordance, 7L))
  class(result) <- "summary.coxph"
  result
}

# The covariates `x` of new data, and the variables as `columns`.
.cox_new_covariates <- function(object, newdata, needs_strata) {
  parts <- .survival_parts_of(object)
  parts$intercept <- TRUE
  design <- .survival_new_design(parts, newdata, needs_strata)
  p <- length(object$coefficients)
  if (ncol(design$x) != p + 1L) .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  x <- .generate_matrix(nrow(design$x), p, function(i, j) .at(design$x, i, .quietly(j + 1L)))
  list(x = x, rows = rownames(design$x), columns = design$columns, parts = parts)
}

# The covariates less the weighted means of the fitted rows in their stratum.
.cox_within_strata <- function(object, given) {
  kept <- .survival_kept(object)
  fitted <- .bare(kept$strata)
  codes <- fitted
  if (!is.null(given$columns)) {
    places <- .survival_places(given$parts, .survival_is_strata)
    if (length(places) > 1L) .refuse("predict() is compiled for one strata() term, or with reference = \"sample\".")
    codes <- match(given$columns[[places]], levels(kept$strata))
    if (anyNA(codes)) .leave_to_r("A stratum of 'newdata' is missing, or was not fitted.")
  }
  totals <- function(values) .timeline_totals(kept$weights * values, fitted, nlevels(kept$strata))
  sizes <- totals(1)
  .survival_by_column(nrow(given$x), ncol(given$x), function(j) {
    .survival_column(given$x, j) - .values_at(totals(.survival_column(kept$x, j)) / sizes, codes)
  })
}

.cox_expected_events <- function(object) {
  if (is.null(object$y)) .refuse("This needs a model fitted with 'y = TRUE'.")
  kept <- attr(object, "survival_parts")
  y <- if (is.null(kept)) unclass(object$y) else kept$model$line$y
  .survival_column(y, ncol(y)) - object$residuals
}

#' @takes any @forces object newdata
`survival::predict.coxph` <- function(object, newdata, type = c("lp", "risk", "expected", "terms", "survival"),
                                      se.fit = FALSE, ..., reference = c("strata", "sample", "zero")) {
  .cox_check(object)
  .lm_no_extras(...)
  type <- match.arg(type)
  reference <- match.arg(reference)
  is_own <- missing(newdata)
  if (type != "lp" && type != "risk") {
    if (type == "terms" || !is_own || se.fit) .refuse("This prediction of a Cox model is not compiled.")
    expected <- .cox_expected_events(object)
    return(.lm_padded(object, if (type == "survival") exp(-expected) else expected))
  }
  finished <- function(values) if (is_own) .lm_padded(object, values) else values
  scaled <- function(eta) finished(if (type == "risk") exp(eta) else eta)
  parts <- .survival_parts_of(object)
  by_strata <- reference == "strata" && length(.survival_places(parts, .survival_is_strata)) > 0L
  if (is_own && !se.fit && !by_strata && reference != "zero") return(scaled(object$linear.predictors))
  if (length(parts$offsets) > 0L) .refuse("This prediction is not compiled for a Cox model with an offset.")
  given <- if (is_own) .survival_kept(object)[c("x", "rows")] else .cox_new_covariates(object, newdata, by_strata)
  x <- if (by_strata) .cox_within_strata(object, given) else .cox_centred(given$x, object$means * (reference != "zero"))
  eta <- .survival_product(x, .survival_without_na(object$coefficients))
  # R makes no design for its own rows if that would change nothing.
  is_named <- !is_own || se.fit || by_strata || .count(object$means != 0) > 0L
  if (is_named) names(eta) <- given$rows
  if (!se.fit) return(scaled(eta))
  ones <- .generate(ncol(x), function(j) 1)
  error <- .quietly(sqrt(.survival_product(.survival_transformed(x, object$var) * x, ones)))
  list(fit = scaled(eta), se.fit = finished(setNames(error * if (type == "risk") sqrt(exp(eta)) else 1, given$rows)))
}

.cox_schoenfeld_residuals <- function(kept, steps, weighted) {
  line <- steps$line
  deaths <- .keep(seq_along(line$dies), line$dies)
  residuals <- .survival_by_column(length(deaths), ncol(kept$x), function(j) {
    found <- .cox_covariate_residuals(steps, .survival_column(kept$x, j) - .at(kept$centres, j))$schoenfeld
    .values_at(if (weighted) found * line$weights else found, deaths)
  })
  residuals <- .cox_residual_table(residuals, .factor_labels(.values_at(line$time, deaths)), colnames(kept$x))
  if (is.null(kept$strata)) return(residuals)
  if (.constant(ncol(kept$x)) == 1L) .refuse("Stratified Schoenfeld residuals are compiled for several covariates.")
  `attr<-`(residuals, "strata", .survival_counts(.factor_like(.values_at(line$codes, deaths), kept$strata), ""))
}

.cox_residual_table <- function(values, rows, columns) {
  if (ncol(values) == 1L) return(setNames(.bare(values), rows))
  dimnames(values) <- list(rows, columns)
  values
}

#' @takes any @open weighted @forces object
`survival::residuals.coxph` <- function(object,
                                        type = c(
                                          "martingale", "deviance", "score", "schoenfeld", "dfbeta", "dfbetas",
                                          "scaledsch", "partial"
                                        ),
                                        collapse = FALSE, weighted = type == "dfbeta" || type == "dfbetas", ...) {
  .lm_no_extras(...)
  type <- match.arg(type)
  weighted <- .survival_flag(weighted)
  if (!missing(collapse) || type == "scaledsch" || type == "partial") .refuse("These residuals are not compiled.")
  .cox_check(object)
  if (type == "martingale" || type == "deviance") {
    values <- object$residuals
    if (type == "deviance") {
      if (weighted) .refuse("Weighted deviance residuals are not compiled.")
      expected <- .cox_expected_events(object)
      died <- .elementwise(function(total, events) if (total > 0.5) .log(events) else 0, expected + values, expected)
      values <- sign(values) * sqrt(-2 * (values + died))
    }
    return(.lm_padded(object, if (weighted && !is.null(object$weights)) values * object$weights else values))
  }
  kept <- .survival_kept(object)
  steps <- .cox_steps(kept$model, object$linear.predictors)
  if (type == "schoenfeld") return(.cox_schoenfeld_residuals(kept, steps, weighted))
  values <- .cox_score_residuals(steps, .cox_centred(kept$x, kept$centres))
  if (weighted) values <- values * kept$weights
  if (type != "score") {
    variance <- if (is.null(object$naive.var)) object$var else object$naive.var
    values <- .survival_transformed(values, variance)
    errors <- .generate_matrix(nrow(values), ncol(values), function(i, j) .quietly(sqrt(.at(variance, j, j))))
    if (type == "dfbetas") values <- values / errors
  }
  .lm_padded(object, .cox_residual_table(values, kept$rows, if (type == "score") colnames(kept$x)))
}
