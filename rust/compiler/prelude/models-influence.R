# How much each observation bears on a linear model.

.influence_leverage <- function(model) {
  .lm_check(model)
  if (is.null(model$qr)) .refuse("This needs a model fitted with 'qr = TRUE'.")
  if (inherits(model$na.action, "exclude")) .refuse("Influence is not compiled for rows that na.exclude left out.")
  n <- length(model$residuals)
  if (.rarely(nrow(model$qr$qr) != n)) .leave_to_r("A model has a weight of zero.")
  leverage <- .bare(rowSums(.qr_reflect(model$qr, .linear_identity(n, model$rank), FALSE)^2))
  if (.rarely(.greatest(leverage) > 1 - 1e-10)) .leave_to_r("An observation decides its own fitted value.")
  setNames(leverage, names(model$residuals))
}

#' @generic @takes lm
hatvalues <- function(model, ...) {
  .lm_no_extras(...)
  .influence_leverage(model)
}

.influence_standardised <- function(model, leverage) {
  .lm_weighted(model, model$residuals) / .quietly(sqrt(deviance(model) / model$df.residual * (1 - leverage)))
}

#' @generic @takes lm
rstandard <- function(model, ...) .influence_standardised(model, hatvalues(model, ...))

#' @generic @takes lm
rstudent <- function(model, ...) {
  standardised <- rstandard(model, ...)
  if (.rarely(model$df.residual < 2L)) .leave_to_r("A model has fewer than two residual degrees of freedom.")
  standardised * .quietly(sqrt((model$df.residual - 1) / (model$df.residual - standardised^2)))
}

#' @generic @takes lm
cooks.distance <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  .influence_standardised(model, leverage)^2 * leverage / (1 - leverage) / model$rank
}
