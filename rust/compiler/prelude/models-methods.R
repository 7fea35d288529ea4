# What is read off a fitted linear model.

.lm_check <- function(object, others = FALSE) {
  if (!(is.list(object) && (class(object)[1L] == "lm" || class(object)[1L] == "aov" || others))) {
    .refuse("This function is compiled only for the result of lm().")
  }
}

# The values of the observations, with NA for each row that na.exclude left out.
.lm_padded <- function(object, values) {
  omitted <- object$na.action
  if (is.null(omitted)) return(values)
  if (!inherits(omitted, "exclude")) {
    if (.has_method("naresid", omitted) || .has_method("napredict", omitted)) {
      .refuse("This kind of 'na.action' is not compiled.")
    }
    return(values)
  }
  if (is.null(values) || !is.null(dim(values))) .refuse("Only a vector can be padded for na.exclude.")
  places <- rep(NA_integer_, length(values) + length(omitted))
  places[-.bare(omitted)] <- seq_along(values)
  padded <- values[places]
  if (!is.null(names(values))) names(padded)[.bare(omitted)] <- names(omitted)
  padded
}

.lm_is_glm <- function(object) class(object)[1L] == "glm" || class(object)[1L] == "negbin"

.lm_is_robust <- function(object) class(object)[1L] == "rlm"

.lm_is_plain <- function(object) is.null(attr(object, "class"))

.lm_weighted <- function(object, values) if (is.null(object$weights)) values else values * sqrt(object$weights)

.lm_squares <- function(object) .sum(.bare(.lm_weighted(object, object$residuals))^2)

.lm_no_extras <- function(...) if (...length() > 0L) .refuse("This function is compiled without further arguments.")

#' @generic @takes aov
coef <- function(object, complete = !inherits(object, "aov"), ...) {
  summarised <- inherits(object, c("summary.lm", "summary.glm", "summary.rlm"))
  .lm_check(object, .lm_is_plain(object) || .lm_is_glm(object) || .lm_is_robust(object) || summarised)
  values <- object$coefficients
  if (complete) values else values[!is.na(values)]
}

#' @alias coef
coefficients <- function(object, ...) coef(object, ...)

#' @generic
residuals <- function(object, ...) .lm_residuals(object, ...)

#' @forces ... object
residuals.lm <- function(object, ...) .lm_residuals(object, ...)

.lm_residuals <- function(object, type = c("working", "response", "deviance", "pearson", "partial"), ...) {
  .lm_check(object, .lm_is_plain(object))
  type <- match.arg(type)
  if (type == "partial") .refuse("Partial residuals are not compiled.")
  is_raw <- .lm_is_plain(object) || type == "working" || type == "response"
  .lm_padded(object, if (is_raw) object$residuals else .lm_weighted(object, object$residuals))
}

#' @alias residuals
resid <- function(object, ...) residuals(object, ...)

#' @generic
fitted <- function(object, ...) {
  .lm_check(object, .lm_is_plain(object) || .lm_is_glm(object))
  .lm_padded(object, if (is.null(object$fitted.values)) object$fitted else object$fitted.values)
}

#' @alias fitted
fitted.values <- function(object, ...) fitted(object, ...)

#' @generic
df.residual <- function(object, ...) {
  .lm_check(object, .lm_is_plain(object) || .lm_is_glm(object))
  object$df.residual
}

deviance.glm <- function(object, ...) object$deviance

#' @generic @takes lm
deviance <- function(object, ...) {
  .lm_check(object)
  .lm_squares(object)
}

#' @generic @takes lm glm @forces object
nobs <- function(object, ...) {
  .lm_check(object, .lm_is_glm(object))
  weights <- if (.lm_is_glm(object)) object$prior.weights else object$weights
  if (is.null(weights)) NROW(object$residuals) else as.integer(.count(.bare(weights) != 0))
}

#' @generic @takes glm @forces object
sigma <- function(object, ...) {
  by_dispersion <- .r_version() >= 403L && .lm_is_glm(object)
  df <- nobs(object) - .count(!is.na(.bare(object$coefficients)))
  .quietly(sqrt(if (by_dispersion) .glm_dispersion(object) else deviance(object) / df))
}

#' @generic @takes lm @makes logLik
logLik <- function(object, REML = FALSE, ...) {
  all <- nobs(object)
  n <- if (REML) all - object$rank else all
  weights <- object$weights
  scale <- if (is.null(weights)) 0 else .sum(.quietly(log(.keep(weights, weights > 0))))
  value <- (scale - n * (.log(2 * pi) + 1 - .log(as.double(n)) + .log(deviance(object)))) / 2
  if (REML) value <- value - .sum(.generate(object$rank, function(i) .log(abs(.at(object$qr$qr, i, i)))))
  attr(value, "nall") <- all
  attr(value, "nobs") <- n
  attr(value, "df") <- object$rank + 1
  class(value) <- "logLik"
  value
}

# A row for each of several fits.
.lm_criteria <- function(fits, labels, heading, penalty) {
  values <- lapply(fits, function(fit) if (inherits(fit, "logLik")) fit else logLik(fit))
  df <- vapply(values, function(value) as.double(attr(value, "df")), 0)
  n <- vapply(values, function(value) if (is.null(attr(value, "nobs"))) NA_real_ else attr(value, "nobs") + 0, 0)
  if (.rarely(anyNA(n))) .leave_to_r("A fit does not tell its number of observations.")
  if (any(n != n[1L])) warning("models are not all fitted to the same number of observations")
  if (!.is_constant(labels) || anyDuplicated(labels) > 0L) .refuse("The fits must have short and different names.")
  table <- setNames(list(df, -2 * vapply(values, .bare, 0) + penalty(n) * df), c("df", heading))
  attr(table, "row.names") <- labels
  class(table) <- "data.frame"
  table
}

#' @generic @takes logLik
AIC <- function(object, ..., k = 2) {
  if (...length() > 0L) {
    labels <- c(.written_text(object), .argument_texts(...))
    return(.lm_criteria(unname(list(object, ...)), labels, "AIC", function(n) k))
  }
  value <- if (inherits(object, "logLik")) object else logLik(object)
  -2 * .bare(value) + k * attr(value, "df")
}

#' @generic
BIC <- function(object, ...) {
  if (...length() > 0L) {
    return(.lm_criteria(unname(list(object, ...)), c(.written_text(object), .argument_texts(...)), "BIC", log))
  }
  value <- logLik(object)
  n <- attr(value, "nobs")
  AIC(value, k = .log(as.double(if (is.null(n)) nobs(object) else n)))
}

.lm_unscaled <- function(object) {
  if (is.null(object$qr)) .refuse("This needs a model fitted with 'qr = TRUE'.")
  if (.rarely(object$rank == 0L)) .leave_to_r("A model has no estimable coefficients.")
  shortcut <- attr(object, "formula_parts")$shortcut
  is_whole <- !is.null(shortcut) && .is_same(object$rank, length(shortcut$triangle))
  if (is_whole && .is_same(object$qr$qr, shortcut$factors)) return(.gram_covariance(shortcut$triangle))
  .linear_gram_inverse(object$qr$qr, object$rank)
}

# The residual variance, with R's warning when it is lost in the rounding of the fitted values.
.lm_variance <- function(object) {
  if (.rarely(nrow(object$qr$qr) - object$rank != object$df.residual)) {
    .leave_to_r("The degrees of freedom of a fit do not match its observations.")
  }
  variance <- deviance(object) / object$df.residual
  fitted <- .htest_moments(.bare(object$fitted.values))
  perfect <- isTRUE(variance < (fitted$mean^2 + fitted$variance) * 1e-30)
  if (perfect) warning("essentially perfect fit: summary may be unreliable")
  variance
}

.lm_table <- function(object, covariance, headings, p_value) {
  rank <- object$rank
  used <- .generate(rank, function(i) .at(object$qr$pivot, i))
  estimate <- .values_at(object$coefficients, used)
  error <- .quietly(sqrt(.generate(rank, function(i) .at(covariance, i, i))))
  table <- c(estimate, error, estimate / error, .elementwise(p_value, estimate / error))
  dim(table) <- c(rank, 4L)
  dimnames(table) <- list(.values_at(names(object$coefficients), used), c("Estimate", "Std. Error", headings))
  table
}

#' @makes summary.lm @forces object correlation
summary.lm <- function(object, correlation = FALSE, symbolic.cor = FALSE, ...) {
  .lm_check(object)
  rank <- object$rank
  df <- object$df.residual
  unscaled <- .lm_unscaled(object)
  variance <- .lm_variance(object)
  table <- .lm_table(object, unscaled * variance, c("t value", "Pr(>|t|)"), function(t) {
    .htest_t_tail(t, as.double(df), "two.sided")
  })
  dimnames(unscaled) <- list(rownames(table), rownames(table))
  absent <- .unsupported(.model_absence)
  result <- list(call = absent, terms = absent)
  result$weights <- object$weights
  result <- c(result, list(
    residuals = .lm_weighted(object, object$residuals), coefficients = table, aliased = is.na(object$coefficients),
    sigma = .quietly(sqrt(variance)), df = c(rank, df, length(object$coefficients))
  ), .lm_explained(object, variance), list(cov.unscaled = unscaled))
  if (correlation) result <- c(result, .lm_correlation(unscaled, symbolic.cor))
  result$na.action <- object$na.action
  class(result) <- "summary.lm"
  result
}

.lm_correlation <- function(covariance, symbolic) {
  errors <- .quietly(sqrt(.generate(nrow(covariance), function(i) .at(covariance, i, i))))
  list(correlation = covariance / outer(errors, errors), symbolic.cor = symbolic)
}

.lm_explained <- function(object, variance) {
  intercept <- .at(object$assign, 1L) == 0L
  slopes <- object$rank - intercept
  if (!(if (.is_constant(slopes)) slopes > 0L else !.rarely(slopes == 0L))) {
    return(list(adj.r.squared = 0, r.squared = 0))
  }
  # Versions of R differ on whether an offset counts as explained.
  if (!is.null(object$offset)) {
    absent <- .unsupported("R squared and the F statistic are not compiled for a model with an offset.")
    return(list(r.squared = absent, adj.r.squared = absent, fstatistic = absent))
  }
  fitted <- .bare(object$fitted.values)
  w <- object$weights
  centre <- if (!intercept) 0 else if (is.null(w)) .sum(fitted, length(fitted)) else .sum(w * fitted) / sum(w)
  explained <- .sum(.lm_weighted(object, fitted - centre)^2)
  share <- explained / (explained + deviance(object))
  df <- object$df.residual
  list(
    r.squared = share, adj.r.squared = 1 - (1 - share) * ((as.double(slopes) + df) / df),
    fstatistic = c(value = explained / slopes / variance, numdf = slopes, dendf = df)
  )
}

#' @generic @takes lm glm aov
vcov <- function(object, complete = !inherits(object, "aov"), ...) {
  .lm_check(object, .lm_is_glm(object))
  .lm_no_extras(...)
  covariance <- .lm_unscaled(object) * if (.lm_is_glm(object)) .glm_dispersion(object) else .lm_variance(object)
  estimable <- !is.na(.bare(object$coefficients))
  labels <- names(object$coefficients)
  if (.rarely(object$rank < length(labels))) {
    place <- ifelse(estimable, cumsum(estimable), NA_integer_)
    if (complete) covariance <- covariance[place, place, drop = FALSE] else labels <- labels[estimable]
  }
  dimnames(covariance) <- list(labels, labels)
  covariance
}

#' @generic @takes lm @single level
confint <- function(object, parm, level = 0.95, ...) {
  .lm_check(object)
  .lm_intervals(object, if (!missing(parm)) .not_null(parm), level, function(p) qt(p, object$df.residual))
}

#' @single level
confint.default <- function(object, parm, level = 0.95, ...) {
  .lm_intervals(object, if (!missing(parm)) .not_null(parm), level, qnorm)
}

.lm_intervals <- function(object, parm, level, quantile) {
  covariance <- vcov(object)
  estimate <- coef(object)
  tails <- c((1 - .constant(level)) / 2, 1 - (1 - .constant(level)) / 2)
  reach <- quantile(.at(tails, 2L)) *
    .quietly(sqrt(.generate(length(estimate), function(i) .at(covariance, i, i))))
  lower <- estimate - reach
  upper <- estimate + reach
  labels <- names(estimate)
  if (!is.null(parm)) {
    if (is.logical(parm)) .leave_to_r("The coefficients of an interval are chosen by logicals.")
    labels <- if (is.character(parm)) parm else labels[parm]
    lower <- lower[parm]
    upper <- upper[parm]
  }
  limits <- c(.bare(lower), .bare(upper))
  dim(limits) <- c(length(labels), 2L)
  # Both percentages take as many decimals as the smaller needs for three digits.
  small <- .format_number(100 * tails[1L], 3L)
  dimnames(limits) <- list(labels, paste(c(small, .format_number(100 - as.double(small), 10L)), "%"))
  limits
}
