# What a model loses without each of its terms.

# The positions of the terms that are part of no other, or else of those that `scope` names.
.drop_scope <- function(parts, scope) {
  if (is.null(scope)) {
    is_inside <- function(term, other) length(other) > length(term) && all(abs(term) %in% abs(other))
    is_free <- function(term) !any(vapply(parts$terms, function(other) is_inside(term, other), NA))
    return(.keep(seq_along(parts$terms), vapply(parts$terms, is_free, NA)))
  }
  if (!is.character(scope) && .count(deparse(scope) == c("~.", ". ~ .")) > 0L) return(seq_along(parts$terms))
  places <- match(if (is.character(scope)) .constant(scope) else .formula(scope)$labels, parts$labels)
  if (anyNA(places)) .refuse("The 'scope' of drop1() must name terms as the model does.")
  places
}

.drop_f_test <- function(deviances, steps, df) {
  f <- pmax(0, deviances - deviances[1L]) / steps / (deviances[1L] / df)
  list("F value" = f, "Pr(>F)" = pf(f, steps, df, lower.tail = FALSE))
}

.drop_linear <- function(object, deviances, ranks, steps, test, k) {
  n <- length(object$residuals)
  losses <- n * log(deviances / n)
  c(
    list("Sum of Sq" = c(NA, deviances[-1L] - deviances[1L]), RSS = deviances, AIC = losses + k * ranks),
    switch(test,
      F = .drop_f_test(deviances, steps, object$df.residual),
      Chisq = list("Pr(>Chi)" = pchisq(losses - losses[1L], steps, lower.tail = FALSE))
    )
  )
}

.drop_general <- function(object, deviances, ranks, steps, test, k) {
  n <- length(object$residuals)
  family <- .glm_name(object$family)
  dispersion <- .glm_dispersion(object)
  losses <- if (family == "gaussian") n * log(deviances / n) else deviances / dispersion
  criteria <- losses + k * ranks
  columns <- list(Deviance = deviances)
  own <- if (inherits(object, "negbin")) -object$twologlik else object$aic - 2 * object$rank
  if (!startsWith(family, "quasi")) columns$AIC <- criteria - criteria[1L] + own + k * object$rank
  is_scaled <- .glm_has_dispersion(object$family) && !inherits(object, "negbin")
  if (test == "none") return(columns)
  if (test == "F") {
    if (!.glm_has_dispersion(object$family)) warning(paste0("F test assumes 'quasi", family, "' family"))
    return(c(columns, .drop_f_test(deviances, steps, object$df.residual)))
  }
  gains <- c(NA, pmax(0, losses[-1L] - losses[1L]))
  columns[[if (is_scaled) "scaled dev." else "LRT"]] <- gains
  c(columns, list("Pr(>Chi)" = pchisq(gains, steps, lower.tail = FALSE)))
}

#' @generic @takes lm glm @single k
drop1 <- function(object, scope, ..., test = c("none", "Chisq"), k = 2) {
  .lm_no_extras(...)
  general <- .lm_is_glm(object)
  .lm_check(object, general)
  test <- if (missing(test)) "none" else match.arg(test, c("none", "Chisq", "F", if (general) "LRT"))
  parts <- .model_parts(object)
  dropped <- .drop_scope(parts, if (!missing(scope)) .not_null(scope))
  smaller <- .anova_refits(object, length(dropped), function(terms, k) terms != .at(dropped, k))
  if (.rarely(.count(smaller$ranks == object$rank) > 0L || object$df.residual == 0L)) {
    .leave_to_r("A model is saturated, or a term adds nothing to it.")
  }
  if (!general && .rarely(deviance(object) < 1e-10 * .plain_sum(.bare(object$fitted.values)^2))) {
    .leave_to_r("A model fits all but perfectly.")
  }
  steps <- c(NA, object$rank - as.double(smaller$ranks))
  deviances <- c(deviance(object), smaller$deviances)
  ranks <- c(object$rank, smaller$ranks)
  columns <- (if (general) .drop_general else .drop_linear)(object, deviances, ranks, steps, test, k)
  heading <- c("Single term deletions", "\nModel:", parts$text)
  .anova_table(c(list(Df = steps), columns), c("<none>", parts$labels[dropped]), heading)
}
