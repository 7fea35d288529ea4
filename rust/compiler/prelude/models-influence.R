# How much each observation bears on a linear model.

.influence_leverage <- function(model) {
  .lm_check(model, .lm_is_glm(model))
  if (is.null(model$qr)) .refuse("This needs a model fitted with 'qr = TRUE'.")
  if (inherits(model$na.action, "exclude")) .refuse("Influence is not compiled for rows that na.exclude left out.")
  n <- length(model$residuals)
  if (.rarely(nrow(model$qr$qr) != n)) .leave_to_r("A model has a weight of zero.")
  leverage <- .bare(rowSums(.qr_reflect(model$qr, .linear_identity(n, model$rank), FALSE)^2))
  if (.rarely(.greatest(leverage) > 1 - 1e-10)) .leave_to_r("An observation decides its own fitted value.")
  setNames(leverage, names(model$residuals))
}

#' @generic @takes lm glm
hatvalues <- function(model, ...) {
  .lm_no_extras(...)
  .influence_leverage(model)
}

.influence_variance <- function(model) {
  if (.lm_is_glm(model)) .glm_dispersion(model) else deviance(model) / model$df.residual
}

.influence_standardised <- function(model, leverage, type) {
  residuals(model, type = type) / .quietly(sqrt(.influence_variance(model) * (1 - leverage)))
}

# The residual variance without each observation.
.influence_deleted_variance <- function(model, leverage) {
  if (.rarely(model$df.residual < 2L)) .leave_to_r("A model has fewer than two residual degrees of freedom.")
  errors <- residuals(model, type = "deviance")
  (.sum(.bare(errors)^2) - errors^2 / (1 - leverage)) / (model$df.residual - 1)
}

#' @generic @takes lm glm
rstandard <- function(model, ..., type = if (.lm_is_glm(model)) "deviance" else "sd.1") {
  leverage <- hatvalues(model, ...)
  if (.lm_is_glm(model)) return(.influence_standardised(model, leverage, match.arg(type, c("deviance", "pearson"))))
  if (match.arg(type, c("sd.1", "predictive")) == "sd.1") return(.influence_standardised(model, leverage, "pearson"))
  residuals(model, type = "pearson") / (1 - leverage)
}

#' @generic @takes lm glm
rstudent <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  errors <- residuals(model, type = "deviance")
  if (!.lm_is_glm(model)) return(errors / .quietly(sqrt(.influence_deleted_variance(model, leverage) * (1 - leverage))))
  errors <- sign(errors) * .quietly(sqrt(errors^2 + leverage * residuals(model, type = "pearson")^2 / (1 - leverage)))
  if (!.glm_has_dispersion(model$family)) return(errors)
  errors / .quietly(sqrt(.influence_deleted_variance(model, leverage)))
}

#' @generic @takes lm glm
cooks.distance <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  .influence_standardised(model, leverage, "pearson")^2 * leverage / (1 - leverage) / model$rank
}

#' @takes lm glm
dffits <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  scale <- .quietly(sqrt(leverage / .influence_deleted_variance(model, leverage)))
  residuals(model, type = "deviance") * scale / (1 - leverage)
}

#' @generic @takes lm glm
dfbeta <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  rank <- model$rank
  if (.rarely(rank < length(model$coefficients))) .leave_to_r("A model is rank-deficient.")
  errors <- .bare(residuals(model, type = "deviance") / (1 - leverage))
  pulls <- t(.qr_reflect(model$qr, .linear_identity(length(errors), rank), FALSE) * errors)
  changes <- t(.linear_substitute(function(i, j) .at(model$qr$qr, i, j), pulls, rank, TRUE))
  dimnames(changes) <- list(names(leverage), names(model$coefficients))
  changes
}

#' @generic @takes lm glm
dfbetas <- function(model, ...) {
  unscaled <- .lm_unscaled(model)
  variances <- .bare(.influence_deleted_variance(model, hatvalues(model, ...)))
  dfbeta(model) / .quietly(sqrt(outer(variances, .generate(model$rank, function(i) .at(unscaled, i, i)))))
}
