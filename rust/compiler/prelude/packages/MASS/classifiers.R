# Predictions of discriminants and ordinal models that are passed in. Tested against MASS 7.3-58.2.

# The design of `newdata` without its intercept, which must have the columns `labels`.
.classifier_design <- function(object, newdata, labels) {
  if (is.null(object$terms) || !inherits(newdata, "data.frame")) {
    .refuse("predict() is compiled for this fit with a formula and a data frame.")
  }
  parts <- .model_parts(object)
  if (!parts$intercept || length(parts$offsets) > 0L) .refuse("This fit needs an intercept and no offset here.")
  x <- .model_new_matrix(parts, newdata, c("(Intercept)", labels))$x[, -1L, drop = FALSE]
  if (.rarely(nrow(x) == 0L || .count(!is.finite(x)) > 0L)) .leave_to_r("'newdata' is empty or not finite.")
  x
}

#' @takes lda data.frame
`MASS::predict.lda` <- function(object, newdata, prior = object$prior, ...) {
  .lm_no_extras(...)
  if (missing(newdata)) .refuse("predict() of a discriminant is compiled for 'newdata'.")
  if (.rarely(length(prior) != length(object$lev) || !isTRUE(all(prior >= 0) && round(sum(prior), 5) == 1))) {
    .leave_to_r("'prior' does not have a probability for each class.")
  }
  centre <- .bare(colSums(.bare(prior) * object$means))
  project <- function(x) (x - rep(centre, each = nrow(x))) %*% object$scaling
  scores <- project(.classifier_design(object, newdata, colnames(object$means)))
  centroids <- project(object$means)
  nearness <- scores %*% t(centroids) + rep(.bare(log(prior) - rowSums(centroids^2) / 2), each = nrow(scores))
  posterior <- exp(nearness - .generate(nrow(nearness), function(i) .greatest(.bare(nearness[i, ]))))
  posterior <- posterior / .bare(rowSums(posterior))
  list(class = .factor_build(max.col(posterior), object$lev, FALSE), posterior = posterior, x = scores)
}

#' @takes polr data.frame
`MASS::predict.polr` <- function(object, newdata, type = c("class", "probs"), ...) {
  if (missing(newdata)) .refuse("predict() of an ordinal model is compiled for 'newdata'.")
  type <- match.arg(type)
  eta <- .bare(.classifier_design(object, newdata, names(object$coefficients)) %*% .bare(object$coefficients))
  link <- switch(.constant(object$method),
    logistic = plogis, probit = pnorm, cauchit = pcauchy, loglog = function(q) exp(-exp(-q)),
    cloglog = function(q) -expm1(-exp(q))
  )
  below <- link(.generate_matrix(length(eta), length(object$zeta), function(i, k) .at(object$zeta, k) - .at(eta, i)))
  chances <- cbind(below, 1) - cbind(0, below)
  dimnames(chances) <- list(rownames(newdata), object$lev)
  if (type == "class") .factor_build(max.col(chances), object$lev, FALSE) else drop(chances)
}
