# Sequential analysis of variance.

aov <- .lazy(function(formula, data = NULL, ...) {
  if (...length() > 0L) .refuse("aov() is compiled with the arguments 'formula' and 'data'.")
  fit <- lm(formula, data)
  class(fit) <- c("aov", "lm")
  fit
})

# The table's columns: a row for each term, then the residuals.
.anova_columns <- function(object) {
  .lm_check(object)
  parts <- attr(object, "formula_parts")
  if (is.null(parts)) .refuse("An analysis of variance is compiled only for a model fitted inside the function.")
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

anova <- function(object, ...) {
  .lm_no_extras(...)
  columns <- .anova_columns(object)
  if (deviance(object) < 1e-10 * .plain_sum(.bare(.lm_weighted(object, object$fitted.values))^2)) {
    warning("ANOVA F-tests on an essentially perfect fit are unreliable")
  }
  table <- .anova_table(columns, c(attr(object, "formula_parts")$labels, "Residuals"))
  attr(table, "heading") <- .unknown_strings(2L)
  table
}

.aov_summary <- function(object, ...) {
  .lm_no_extras(...)
  columns <- .anova_columns(object)
  columns$Df <- as.double(columns$Df)
  result <- list(.anova_table(columns, .unknown_strings(length(columns$Df))))
  class(result) <- c("summary.aov", "listof")
  attr(result, "na.action") <- object$na.action
  result
}
