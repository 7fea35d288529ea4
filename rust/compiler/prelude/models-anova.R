# Analysis of variance: of one model term by term, and between nested models.

#' @takes data.frame @makes aov
aov <- .lazy(function(formula, data = NULL, ...) {
  if (...length() > 0L) .refuse("aov() is compiled with the arguments 'formula' and 'data'.")
  given <- .repeated(data)
  fit <- lm(formula, given)
  class(fit) <- c("aov", "lm")
  fit
})

# The table's columns: a row for each term, then the residuals.
.anova_columns <- function(object) {
  .lm_check(object)
  parts <- .model_parts(object)
  p <- length(object$coefficients)
  if (.rarely(object$rank < p || object$df.residual == 0L)) .leave_to_r("A model is rank-deficient or saturated.")
  effects <- .generate(p, function(i) .at(object$effects, i))
  count <- length(parts$terms)
  df <- c(.generate(count, function(k) as.integer(.count(object$assign == k))), object$df.residual)
  squares <- c(.generate(count, function(k) .plain_sum(effects^2 * (object$assign == k))), deviance(object))
  means <- squares / df
  f <- .generate(count, function(k) .at(means, k) / .at(means, count + 1L))
  p <- .generate(count, function(k) .pf(.at(f, k), as.double(.at(df, k)), as.double(object$df.residual), FALSE, FALSE))
  list(Df = df, "Sum Sq" = squares, "Mean Sq" = means, "F value" = c(f, NA), "Pr(>F)" = c(p, NA))
}

.anova_table <- function(columns, rows) {
  attr(columns, "row.names") <- rows
  class(columns) <- c("anova", "data.frame")
  columns
}

# Each model against the one before it, on the scale of the largest.
.anova_nested <- function(models, test) {
  general <- .lm_is_glm(models[[1L]])
  df <- deviances <- dispersions <- NULL
  for (model in models) {
    .lm_check(model, general)
    if (.lm_is_glm(model) != general) .refuse("anova() compares models of one kind.")
    if (length(model$residuals) != length(models[[1L]]$residuals)) {
      stop("models were not all fitted to the same size of dataset")
    }
    if (.model_parts(model)$left != .model_parts(models[[1L]])$left) .refuse("anova() needs models of one response.")
    df <- c(df, as.double(model$df.residual))
    deviances <- c(deviances, deviance(model))
    dispersions <- c(dispersions, if (general) .glm_dispersion(model) else deviance(model) / model$df.residual)
  }
  columns <- list(df, deviances, c(NA, -diff(df)), c(NA, -diff(deviances)))
  names(columns) <- c("Res.Df", "RSS", "Df", "Sum of Sq")
  if (general) names(columns) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  largest <- .which_least(df)
  steps <- columns$Df
  statistic <- columns[[4L]] / .at(dispersions, largest) / if (identical(test, "F")) steps else sign(steps)
  statistic[.keep(seq_along(steps), steps == 0 | statistic < 0)] <- NA
  if (identical(test, "F") && (!general || .glm_has_dispersion(models[[1L]]$family))) {
    columns[["F"]] <- statistic
    columns[["Pr(>F)"]] <- pf(statistic, abs(steps), .at(df, largest), lower.tail = FALSE)
  } else if (identical(test, "Chisq") || identical(test, "LRT")) {
    columns[["Pr(>Chi)"]] <- pchisq(statistic, abs(steps), lower.tail = FALSE)
  } else {
    .refuse("anova() of several models is compiled with `test` as \"Chisq\", \"LRT\" or, given a dispersion, \"F\".")
  }
  table <- .anova_table(columns, as.character(seq_along(df)))
  attr(table, "heading") <- .unknown_strings(2L)
  table
}

#' @generic @takes lm
anova <- function(object, ..., test = if (!.lm_is_glm(object)) "F") {
  if (...length() > 0L) return(.anova_nested(list(object, ...), test))
  columns <- .anova_columns(object)
  if (deviance(object) < 1e-10 * .plain_sum(.bare(.lm_weighted(object, object$fitted.values))^2)) {
    warning("ANOVA F-tests on an essentially perfect fit are unreliable")
  }
  table <- .anova_table(columns, c(.model_parts(object)$labels, "Residuals"))
  attr(table, "heading") <- .unknown_strings(2L)
  table
}

summary.aov <- function(object, ...) {
  .lm_no_extras(...)
  columns <- .anova_columns(object)
  columns$Df <- as.double(columns$Df)
  result <- list(.anova_table(columns, .unknown_strings(length(columns$Df))))
  class(result) <- c("summary.aov", "listof")
  attr(result, "na.action") <- object$na.action
  result
}
