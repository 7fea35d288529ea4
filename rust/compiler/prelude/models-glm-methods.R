# What is read off a generalised linear model.

# The family of a fit, which may have been made outside the function.
.glm_family_of <- function(object) {
  .lm_check(object, TRUE)
  .glm_checked_family(object$family)
}

.glm_dispersion <- function(object, given = NULL) {
  if (!is.null(given)) return(given)
  if (inherits(object, "negbin") || !.glm_has_dispersion(.glm_family_of(object))) 1 else .glm_pearson_dispersion(object)
}

.glm_pearson_dispersion <- function(object) {
  if (is.null(attr(object, "formula_parts")) && .rarely(.count(.bare(object$weights) == 0) > 0L)) {
    .leave_to_r("A model has a weight of zero.")
  }
  if (object$df.residual > 0L) .sum(.bare(object$weights * object$residuals^2)) / object$df.residual else NaN
}

logLik.glm <- function(object, ...) {
  .lm_no_extras(...)
  family <- .glm_family_of(object)
  has_scale <- .count(.glm_name(family) == c("gaussian", "Gamma", "inverse.gaussian")) > 0L
  is_quasi <- .r_version() >= 403L && startsWith(.glm_name(family), "quasi")
  count <- if (has_scale || is_quasi) object$rank + 1 else object$rank
  value <- count - object$aic / 2
  attr(value, "nobs") <- as.integer(.count(!is.na(.bare(object$residuals))))
  attr(value, "df") <- count
  class(value) <- "logLik"
  value
}

#' @forces type object
residuals.glm <- function(object, type = c("deviance", "pearson", "working", "response", "partial"), ...) {
  type <- match.arg(type)
  family <- .glm_family_of(object)
  if (is.null(object$y)) .refuse("This needs a model fitted with 'y = TRUE'.")
  y <- object$y
  mu <- object$fitted.values
  prior <- object$prior.weights
  .lm_padded(object, switch(type,
    deviance = if (.rarely(object$df.residual <= 0L)) {
      numeric(length(mu))
    } else {
      is_stock <- .glm_is_stock(family, "dev.resids")
      shares <- if (is_stock) .glm_deviances(y + 0, mu, prior, family) else family$dev.resids(y, mu, prior)
      .quietly(sqrt(pmax(shares, 0))) * (2 * (y > mu) - 1)
    },
    pearson = if (.glm_is_stock(family, "variance")) {
      (y - mu) * .quietly(sqrt(prior / .glm_variance(mu, family)))
    } else {
      (y - mu) * sqrt(prior) / sqrt(family$variance(mu))
    },
    working = object$residuals,
    response = y - mu,
    .refuse("Partial residuals are not compiled.")
  ))
}

#' @makes summary.glm @single dispersion @forces object dispersion correlation
summary.glm <- function(object, dispersion = NULL, correlation = FALSE, symbolic.cor = FALSE, ...) {
  unscaled <- .lm_unscaled(object)
  is_estimated <- is.null(dispersion) && .glm_has_dispersion(.glm_family_of(object))
  dispersion <- if (is_estimated) .glm_pearson_dispersion(object) else if (is.null(dispersion)) 1 else dispersion
  table <- if (is_estimated) {
    .lm_table(object, unscaled * dispersion, c("t value", "Pr(>|t|)"), function(t) {
      .htest_t_tail(t, as.double(object$df.residual), "two.sided")
    })
  } else {
    .lm_table(object, unscaled * dispersion, c("z value", "Pr(>|z|)"), function(z) .htest_normal_tail(z, "two.sided"))
  }
  dimnames(unscaled) <- list(rownames(table), rownames(table))
  absent <- .unsupported(.model_absence)
  result <- list(
    call = absent, terms = absent, family = object$family, deviance = object$deviance, aic = object$aic,
    contrasts = object$contrasts, df.residual = object$df.residual, null.deviance = object$null.deviance,
    df.null = object$df.null, iter = object$iter
  )
  if (.count(names(object) == "contrasts") == 0L) result$contrasts <- NULL
  result$na.action <- object$na.action
  result <- c(result, list(
    deviance.resid = residuals.glm(object), coefficients = table, aliased = is.na(object$coefficients),
    dispersion = dispersion, df = c(object$rank, object$df.residual, length(object$coefficients)),
    cov.unscaled = unscaled, cov.scaled = unscaled * dispersion
  ))
  if (correlation) result <- c(result, .lm_correlation(unscaled, symbolic.cor))
  class(result) <- "summary.glm"
  result
}
