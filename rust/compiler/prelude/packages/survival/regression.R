# Parametric models of censored times. Tested against survival 3.5-3.

.survreg_distributions <- list(
  name = c(
    "extreme", "logistic", "gaussian", "weibull", "exponential", "rayleigh", "loggaussian", "lognormal", "loglogistic"
  ),
  title = c(
    "Extreme value", "Logistic", "Gaussian", "Weibull", "Exponential", "Rayleigh", "Log Normal", "Log Normal",
    "Log logistic"
  ),
  family = c("extreme", "logistic", "gaussian", "extreme", "extreme", "extreme", "gaussian", "gaussian", "logistic"),
  is_logged = c(FALSE, FALSE, FALSE, TRUE, TRUE, TRUE, TRUE, TRUE, TRUE),
  scale = c(NA, NA, NA, NA, 1, 0.5, NA, NA, NA)
)

# One entry of each of those. A `dist` that depends on the element must be written in full.
.survreg_distribution <- function(dist) {
  known <- .survreg_distributions$name
  place <- if (!is.character(dist)) NA else if (.is_fixed(dist)) pmatch(.constant(dist), known) else match(dist, known)
  is_unknown <- length(place) != 1L || is.na(place)
  if (.is_fixed(dist) && is_unknown) .refuse("survreg() is not compiled for this distribution.")
  if (is_unknown) .leave_to_r("survreg() has a distribution that is not compiled.")
  lapply(.survreg_distributions, function(entries) .at(entries, .at(place, 1L)))
}

# The response on the scale of the linear predictor, and the `shift` that this makes to the log likelihood.
.survreg_model <- function(observed, distribution) {
  if (observed$type == "counting") stop("start-stop type Surv objects are not supported")
  status <- .survival_column(observed$y, ncol(observed$y))
  if (observed$type == "left") status <- 2 - status
  times <- .survival_column(observed$y, 1L)
  transformed <- function(values) if (distribution$is_logged) .elementwise(.log, values) else values
  if (distribution$is_logged && .count(times <= 0) > 0L) .leave_to_r("survreg() has a time that is not positive.")
  y <- transformed(times)
  weights <- .survival_weights(observed)
  list(
    y = if (is.null(observed$offset)) y else y - observed$offset, status = status, weights = weights,
    widths = if (observed$type == "interval") (transformed(.survival_column(observed$y, 2L)) - y) * (status == 3),
    has_left = observed$type != "right", family = distribution$family, exact = .plain_sum(weights * (status == 1)),
    shift = if (distribution$is_logged) -.plain_sum(weights * (status == 1) * y) else 0
  )
}

.survreg_fit <- function(observed, distribution, scale, keeps) {
  parts <- observed$parts
  if (length(.survival_places(parts, function(name) .survival_is_strata(name) || .survival_is_cluster(name))) > 0L) {
    .refuse("survreg() is compiled without strata and clusters.")
  }
  model <- .survreg_model(observed, distribution)
  design <- .survival_design(parts, observed)
  x <- design$x
  n <- nrow(x)
  found <- .survreg_estimates(model, x, parts$intercept, scale)
  if (!found$converged) .leave_to_r("The likelihood of survreg() has no single maximum.")
  is_null <- length(parts$terms) == 0L
  null <- if (is_null) found else .survreg_estimates(model, .generate_matrix(n, 1L, function(i, j) 1), TRUE, scale)
  .survreg_check_reach(found, if (!is_null) null)
  variance <- found$variance
  # R labels it unless it has standardised a column.
  if (is_null || !parts$intercept || .count(x != 0 & x != 1) == 0L) {
    dimnames(variance) <- rep(list(c(colnames(x), if (is.null(scale)) "Log(scale)")), 2L)
  }
  eta <- .survival_product(x, found$beta)
  absent <- .unsupported(.survival_absence)
  fit <- list(
    coefficients = setNames(found$beta, colnames(x)),
    icoef = setNames(c(null$beta, .log(null$scale)), c(if (is_null) "(Intercept)" else "Intercept", "Log(scale)")),
    var = variance, loglik = c(null$loglik, found$loglik) + model$shift,
    iter = .unsupported("The number of iterations of a survival model is not compiled."),
    linear.predictors = if (is.null(observed$offset)) eta else eta + observed$offset, df = nrow(variance),
    scale = found$scale, idf = 1 + is.null(scale), df.residual = .quietly(n - nrow(variance)), terms = absent
  )
  if (is_null && !is.null(scale)) fit$icoef <- fit$coefficients
  if (design$is_coded) fit$contrasts <- absent
  if (design$has_levels) fit$xlevels <- absent
  fit$means <- setNames(.generate(ncol(x), function(j) .sum(.survival_column(x, j), n)), colnames(x))
  if (!is.null(observed$weights)) fit$weights <- setNames(observed$weights, observed$rows)
  fit$call <- absent
  fit$dist <- distribution$name
  if (keeps$model) fit$model <- absent
  if (keeps$x) fit$x <- .unsupported("The design of survreg() is not compiled.")
  if (keeps$y) fit$y <- .survival_kept_response(observed, observed$y)
  fit$na.action <- observed$omitted
  attr(fit, "survival_parts") <- list(parts = design$parts)
  class(fit) <- "survreg"
  fit
}

#' @takes any
`survival::survreg` <- .lazy(function(formula, data = NULL, weights, subset, na.action, dist = "weibull", init = NULL,
                                      scale = 0, control, parms = NULL, model = FALSE, x = FALSE, y = TRUE,
                                      robust = FALSE, cluster, score = FALSE, ...) {
  if (!missing(control) || !missing(cluster) || ...length() > 0L || !is.null(init) || !is.null(parms)) {
    .refuse("survreg() is not compiled with 'init', 'control', 'parms' or 'cluster'.")
  }
  if (.survival_flag(robust) || .survival_flag(score)) .refuse("survreg() is not compiled with 'robust' or 'score'.")
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula), weights = if (!missing(weights)) .reader(weights, formula)
  )
  data <- .repeated(data)
  observed <- .survival_observations(.formula(formula, names(data)), data, readers, .model_na_action(na.action, data))
  distribution <- .survreg_distribution(dist)
  fixed <- distribution$scale
  if (!missing(scale)) {
    if (!is.numeric(scale) || !is.null(attributes(scale))) .refuse("'scale' must be a plain number.")
    if (!is.na(fixed) || length(scale) != 1L || !isTRUE(scale >= 0 && scale < Inf)) {
      .leave_to_r("'scale' is odd, or the distribution has its own.")
    }
    if (scale > 0) fixed <- as.double(.at(scale, 1L))
  }
  keeps <- lapply(list(model = model, x = x, y = y), .survival_flag)
  fit <- function(scale) .survreg_fit(observed, distribution, scale, keeps)
  if (is.na(fixed)) fit(NULL) else fit(fixed)
})

.survreg_check <- function(object) {
  if (!identical(class(object), "survreg") || length(object$scale) != 1L || !is.null(object$naive.var)) {
    .refuse("This is compiled for a plain survreg() fit with one scale.")
  }
  .survreg_distribution(object$dist)
}

#' @takes any @forces object
`survival::summary.survreg` <- function(object, correlation = FALSE, ...) {
  .lm_no_extras(...)
  distribution <- .survreg_check(object)
  if (correlation) .refuse("summary() is not compiled with 'correlation = TRUE'.", "Use cov2cor(vcov(fit)).")
  values <- object$coefficients
  if (anyNA(values)) .leave_to_r("A survreg() fit has a missing coefficient.")
  if (object$idf > 1) values <- c(values, "Log(scale)" = .log(object$scale))
  error <- .quietly(sqrt(.generate(length(values), function(j) .at(object$var, j, j))))
  z <- .bare(values) / error
  p <- .elementwise(function(z) .htest_normal_tail(z, "two.sided"), z)
  result <- list(call = .unsupported(.survival_absence), df = object$df, loglik = object$loglik, iter = object$iter)
  result$na.action <- object$na.action
  result <- c(result, list(
    idf = object$idf, scale = object$scale, coefficients = object$coefficients, var = object$var,
    table = .survival_table(list(Value = values, "Std. Error" = error, z = z, p = p), names(values)),
    correlation = NULL, parms = paste(distribution$title, "distribution"), n = length(object$linear.predictors),
    chi = 2 * (.at(object$loglik, 2L) - .at(object$loglik, 1L)), robust = FALSE
  ))
  class(result) <- "summary.survreg"
  result
}

#' @takes any @forces object newdata
`survival::predict.survreg` <- function(object, newdata,
                                        type = c("response", "link", "lp", "linear", "terms", "quantile", "uquantile"),
                                        se.fit = FALSE, terms = NULL, p = c(0.1, 0.9), ...) {
  .lm_no_extras(...)
  distribution <- .survreg_check(object)
  type <- match.arg(type)
  if (se.fit || type == "terms" || !is.null(terms)) .refuse("This prediction of survreg() is not compiled.")
  is_quantile <- type == "quantile" || type == "uquantile"
  eta <- object$linear.predictors
  if (!missing(newdata)) {
    x <- .survival_new_design(.survival_parts_of(object), newdata, FALSE)$x
    if (ncol(x) != length(object$coefficients)) .leave_to_r("'newdata' does not fit its model.")
    eta <- setNames(.survival_product(x, .bare(object$coefficients)), rownames(x))
  }
  if (is_quantile) {
    if (!is.numeric(p) || !is.null(attributes(p))) .refuse("'p' must be a plain numeric vector.")
    standard <- switch(distribution$family, extreme = log(-log(1 - p)), gaussian = qnorm(p), log(p / (1 - p)))
    eta <- if (length(p) == 1L) {
      eta + standard * object$scale
    } else {
      drop(.generate_matrix(length(eta), length(p), function(i, j) .at(eta, i) + .at(standard, j) * object$scale))
    }
  }
  if (distribution$is_logged && (type == "response" || type == "quantile")) eta <- exp(eta)
  if (missing(newdata)) .lm_padded(object, eta) else eta
}
