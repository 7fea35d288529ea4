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

# From R 4.6 on, a glm's influence rests on its working residuals, and a dispersion that is fixed stays so.
.influence_is_by_working <- function(model) .r_version() >= 406L && .lm_is_glm(model)

.influence_errors <- function(model) {
  if (!.influence_is_by_working(model)) return(residuals(model, type = "deviance"))
  model$residuals * .quietly(sqrt(.bare(model$weights)))
}

# The residual variance without each observation.
.influence_deleted_variance <- function(model, leverage) {
  if (.rarely(model$df.residual < 2L)) .leave_to_r("A model has fewer than two residual degrees of freedom.")
  if (.influence_is_by_working(model) && !.glm_has_dispersion(model$family)) return(rep(1, length(leverage)))
  errors <- .influence_errors(model)
  (.sum(.bare(errors)^2) - errors^2 / (1 - leverage)) / (model$df.residual - 1)
}

#' @generic @takes lm glm
rstandard <- function(model, ..., type = "sd.1") {
  leverage <- hatvalues(model, ...)
  if (.lm_is_glm(model)) {
    kinds <- if (.influence_is_by_working(model)) c("pearson", "deviance") else c("deviance", "pearson")
    return(.influence_standardised(model, leverage, if (missing(type)) kinds[[1L]] else match.arg(type, kinds)))
  }
  if (match.arg(type, c("sd.1", "predictive")) == "sd.1") return(.influence_standardised(model, leverage, "pearson"))
  residuals(model, type = "pearson") / (1 - leverage)
}

#' @generic @takes lm glm
rstudent <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  if (!.lm_is_glm(model) || .influence_is_by_working(model)) {
    variances <- .influence_deleted_variance(model, leverage) * (1 - leverage)
    return(residuals(model, type = "pearson") / .quietly(sqrt(variances)))
  }
  errors <- residuals(model, type = "deviance")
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
  .influence_errors(model) * scale / (1 - leverage)
}

#' @generic @takes lm glm
dfbeta <- function(model, ...) {
  leverage <- hatvalues(model, ...)
  rank <- model$rank
  if (.rarely(rank < length(model$coefficients))) .leave_to_r("A model is rank-deficient.")
  errors <- .bare(.influence_errors(model) / (1 - leverage))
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
