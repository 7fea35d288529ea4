# The result of nls(), and what is read off it. A fit that R made has no `nls_parts`, and is left to R's own methods.

.nls_fit <- function(found, labels, frame, curve) {
  theta <- setNames(found$theta, labels)
  deviance <- found$deviance
  absent <- .unsupported("This part of the result of nls() is not compiled. Use coef(), resid() and their like.")
  m <- list(
    resid = absent, fitted = absent, formula = absent, deviance = function() deviance, lhs = absent, gradient = absent,
    conv = absent, incr = absent, setVarying = absent, setPars = absent, getPars = function() theta,
    getAllPars = function() theta, getEnv = absent, trace = absent, Rmat = absent, predict = absent
  )
  class(m) <- "nlsModel"
  fit <- list(m = m, convInfo = found$report, data = absent, call = absent)
  if (!is.null(found$convergence)) fit <- c(fit, list(convergence = found$convergence, message = absent))
  fit$na.action <- frame$omitted
  fit$dataClasses <- absent
  fit$weights <- frame$weights
  fit$control <- absent
  attr(fit, "nls_parts") <- list(
    theta = theta, deviance = deviance, fitted = found$fitted, residuals = found$residuals, factors = found$qr$qr,
    response = as.double(.bare(frame$response)), curve = curve
  )
  class(fit) <- "nls"
  fit
}

.nls_parts <- function(object) {
  parts <- attr(object, "nls_parts")
  if (is.null(parts)) {
    .refuse("This is compiled only for a fit that nls() made inside the function.", "Compute it from coef(fit).")
  }
  parts
}

.nls_labelled <- function(object, values, label) {
  values <- .lm_padded(object, values)
  attr(values, "label") <- label
  values
}

#' @takes nls
coef.nls <- function(object, ...) .nls_parts(object)$theta

#' @takes nls
deviance.nls <- function(object, ...) .nls_parts(object)$deviance

#' @takes nls
nobs.nls <- function(object, ...) length(.nls_parts(object)$residuals)

#' @takes nls
df.residual.nls <- function(object, ...) nobs.nls(object) - length(coef.nls(object))

.nls_sigma <- function(object, ...) .quietly(sqrt(deviance.nls(object) / df.residual.nls(object)))

#' @takes nls
fitted.nls <- function(object, ...) .nls_labelled(object, .nls_parts(object)$fitted, "Fitted values")

#' @takes nls
residuals.nls <- function(object, type = c("response", "pearson"), ...) {
  parts <- .nls_parts(object)
  if (match.arg(type) == "response") return(.nls_labelled(object, parts$response - parts$fitted, "Residuals"))
  .nls_labelled(object, parts$residuals / .nls_sigma(object), "Standardized residuals")
}

#' @takes nls data.frame @forces object newdata
predict.nls <- function(object, newdata, se.fit = FALSE, scale = NULL, df = Inf,
                        interval = c("none", "confidence", "prediction"), level = 0.95, ...) {
  if (missing(newdata)) return(.bare(fitted.nls(object)))
  if (!is.list(newdata)) .refuse("'newdata' must be a data frame or a list here.")
  parts <- .nls_parts(object)
  parts$curve(.bare(parts$theta), newdata)
}

#' @takes nls @makes logLik
logLik.nls <- function(object, REML = FALSE, ...) {
  if (REML) stop("cannot calculate REML log-likelihood for \"nls\" objects")
  n <- nobs.nls(object)
  scale <- if (is.null(object$weights)) 0 else .sum(.quietly(log(.bare(object$weights))))
  value <- (scale - n * (.log(2 * pi) + 1 - .log(as.double(n)) + .log(deviance.nls(object)))) / 2
  attr(value, "df") <- 1L + length(coef.nls(object))
  attr(value, "nobs") <- n
  attr(value, "nall") <- n
  class(value) <- "logLik"
  value
}

.nls_unscaled <- function(object) {
  parts <- .nls_parts(object)
  unscaled <- .linear_gram_inverse(parts$factors, length(parts$theta))
  dimnames(unscaled) <- list(names(parts$theta), names(parts$theta))
  unscaled
}

#' @takes nls
vcov.nls <- function(object, ...) .nls_unscaled(object) * .nls_sigma(object)^2

#' @takes nls
summary.nls <- function(object, correlation = FALSE, symbolic.cor = FALSE, ...) {
  theta <- coef.nls(object)
  p <- length(theta)
  df <- df.residual.nls(object)
  unscaled <- .nls_unscaled(object)
  sigma <- .nls_sigma(object)
  errors <- .quietly(sqrt(.generate(p, function(i) .at(unscaled, i, i)))) * sigma
  ratios <- .bare(theta) / errors
  tails <- .elementwise(function(t) .htest_t_tail(t, as.double(df), "two.sided"), ratios)
  table <- c(.bare(theta), errors, ratios, tails)
  dim(table) <- c(p, 4L)
  dimnames(table) <- list(names(theta), c("Estimate", "Std. Error", "t value", "Pr(>|t|)"))
  result <- list(
    formula = object$call, residuals = .nls_parts(object)$residuals, sigma = sigma, df = c(p, df),
    cov.unscaled = unscaled, call = object$call, convInfo = object$convInfo, control = object$control,
    na.action = object$na.action, coefficients = table, parameters = table
  )
  if (correlation) {
    result <- c(result, list(correlation = unscaled * sigma^2 / outer(errors, errors), symbolic.cor = symbolic.cor))
  }
  class(result) <- "summary.nls"
  result
}
