# Generalised linear models, by iteratively reweighted least squares.

# The response and the prior weights. A binomial response becomes proportions, with its trials as weights.
.glm_observations <- function(frame, family) {
  kind <- .glm_kind(family)
  response <- frame$response
  prior <- frame$weights
  if (.count(prior < 0) > 0L) stop("negative weights not allowed")
  if (kind == "binomial" && is.factor(response)) {
    response <- .bare(response) != .least(.bare(response))
  } else if (kind == "binomial" && is.matrix(response) && .constant(ncol(response)) == 2L) {
    if (!is.null(prior)) .refuse("glm() is not compiled with both a two-column response and 'weights'.")
    prior <- as.double(response[, 1L] + response[, 2L])
    response <- response[, 1L] / prior
  }
  y <- .lm_response(list(response = response, rows = frame$rows))
  if (is.null(prior)) prior <- .generate(length(y), function(i) 1)
  if (.rarely(length(y) == 0L || .count(prior <= 0) > 0L)) .leave_to_r("glm() has no data, or a weight of zero.")
  if (kind == "poisson" && any(y < 0)) stop("negative values not allowed for the 'Poisson' family")
  if (kind == "Gamma" && any(y <= 0)) stop("non-positive values not allowed for the 'Gamma' family")
  if (kind == "binomial" && any(y < 0 | y > 1)) stop("y values must be 0 <= y <= 1")
  if (!.glm_has_dispersion(family)) {
    counts <- if (kind == "binomial") c(.bare(y) * prior, prior) else .bare(y)
    if (.rarely(!isTRUE(all(abs(counts - round(counts)) < 1e-9)))) .leave_to_r("The response of glm() is not counts.")
  }
  list(y = if (kind != "binomial" && is.integer(response)) .like(as.integer(y), y) else y, prior = prior)
}

.glm_warn_at_edge <- function(mu, family) {
  edge <- 10 * .Machine$double.eps
  if (family$family == "poisson" && any(mu < edge)) warning("glm.fit: fitted rates numerically 0 occurred")
  if (family$family == "binomial" && any(mu < edge | mu > 1 - edge)) {
    warning("glm.fit: fitted probabilities numerically 0 or 1 occurred")
  }
}

.glm_has_converged <- function(deviance, before, control) {
  abs(deviance - before) / (abs(deviance) + 0.1) < control$epsilon
}

# What a step needs at the linear predictor `eta`. Nothing here is checked, so only what is read is computed.
.glm_state <- function(eta, y, prior, offset, family) {
  kind <- .glm_kind(family)
  link <- .constant(family$link)
  .quietly({
    mu <- .glm_mean(eta, link)
    slope <- .glm_slope(eta, link)
    list(
      eta = eta, mu = mu, weights = prior * slope^2 / .glm_variance(mu, kind), target = eta - offset + (y - mu) / slope,
      deviance = .sum(.glm_deviances(y, mu, prior, kind)),
      is_outside = .count(.glm_is_outside(mu, kind) | (link == "sqrt" & eta <= 0)) > 0L
    )
  })
}

# Only coefficients and sums go from one step to the next. The vectors are made again where they are needed, so a step
# of a small model is one pass over the data that stores nothing.
.glm_iterate <- function(frame, y, prior, offset, family, control) {
  x <- .linear_matrix(frame$x)
  first_means <- switch(.glm_kind(family), poisson = y + 0.1, binomial = (prior * y + 0.5) / (prior + 1), y)
  start <- .glm_predictor(first_means, .constant(family$link))
  columns <- if (.gram_applies(x)) .model_columns(frame)
  shifts <- if (!is.null(columns)) c(.gram_shifts(columns), 0)
  predictor <- function(beta) {
    .quietly((if (is.null(columns)) .bare(x %*% beta) else .gram_fitted(columns, beta)) + offset)
  }
  state_at <- function(eta) .glm_state(eta, y, prior, offset, family)
  sums_at <- function(state) if (!is.null(columns)) .gram_sums(c(columns, list(state$target)), shifts, state$weights)
  tol <- min(1e-7, control$epsilon / 1000)
  state <- state_at(start)
  deviance <- state$deviance
  sums <- sums_at(state)
  if (.rarely(.count(!is.finite(start)) > 0L)) .leave_to_r("glm() has no valid starting values.")
  beta <- numeric(ncol(x))
  iter <- 0L
  repeat {
    latest <- predictor(beta)
    last <- state_at(.generate(length(y), function(i) if (iter == 0L) .at(start, i) else .at(latest, i)))
    products <- if (!is.null(columns)) list(columns = columns, shifts = shifts, sums = sums, needs_residuals = FALSE)
    found <- .lm_solve(x, .linear_matrix(last$target), last$weights, tol, products)
    beta <- .elementwise(function(b) if (is.na(b)) 0 else b, found$coefficients)
    iter <- iter + 1L
    before <- deviance
    state <- state_at(predictor(beta))
    deviance <- state$deviance
    sums <- sums_at(state)
    if (.rarely(state$is_outside || !is.finite(deviance))) .leave_to_r("A step of glm() diverged.")
    converged <- .glm_has_converged(deviance, before, control)
    if (converged || iter + 1L > control$maxit) break
  }
  if (!converged) warning("glm.fit: algorithm did not converge")
  state <- state_at(predictor(beta))
  .glm_warn_at_edge(state$mu, family)
  list(
    step = .lm_fields(found, frame$x, last$target, tol), triangle = found$triangle, eta = state$eta, mu = state$mu,
    weights = last$weights, deviance = deviance, iter = iter, converged = converged
  )
}

# The deviance of an intercept alone beside an offset, starting from the full model's predictor.
.glm_offset_deviance <- function(y, eta, prior, offset, family, control) {
  kind <- .glm_kind(family)
  link <- .constant(family$link)
  mu <- .glm_mean(eta, link)
  deviance <- Inf
  .quietly(for (iter in seq_len(100L)) {
    slope <- .glm_slope(eta, link)
    weights <- prior * slope^2 / .glm_variance(mu, kind)
    eta <- .sum(weights * (eta - offset + (y - mu) / slope)) / .sum(weights) + offset
    mu <- .glm_mean(eta, link)
    before <- deviance
    deviance <- .sum(.glm_deviances(y, mu, prior, kind))
    if (.glm_has_converged(deviance, before, control)) break
  })
  deviance
}

glm.control <- function(epsilon = 1e-8, maxit = 25, trace = FALSE) {
  if (trace) .refuse("glm() cannot print a trace from a device.")
  if (epsilon <= 0) stop("value of 'epsilon' must be > 0")
  if (maxit <= 0) stop("maximum number of iterations must be > 0")
  list(epsilon = epsilon, maxit = maxit, trace = trace)
}

#' @takes data.frame @makes glm
glm <- .lazy(function(formula, family = gaussian, data = NULL, weights, subset, na.action, ..., offset,
                      control = list(...)) {
  if (.count(.argument_names(...) == "epsilon" | .argument_names(...) == "maxit") < ...length()) {
    .refuse("glm() is not compiled with starting values, 'contrasts', 'method' or a choice of fields.")
  }
  family <- .glm_given_family(family)
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula),
    offset = if (!missing(offset)) .reader(offset, formula)
  )
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .model_frame(.formula(formula, names(data)), data, readers, action)
  fit <- .glm_fit(frame, family, do.call(glm.control, control))
  # R evaluates the data again, to keep them in the fit.
  .repeated(data)
  fit
})

.glm_fit <- function(frame, family, control) {
  link <- .constant(family$link)
  intercept <- frame$parts$intercept
  observed <- .glm_observations(frame, family)
  y <- as.double(observed$y)
  prior <- as.double(observed$prior)
  offset <- if (is.null(frame$offset)) 0 else frame$offset
  found <- .glm_iterate(frame, y, prior, offset, family, control)
  step <- found$step
  by_row <- function(values) setNames(.bare(values), names(observed$y))
  null_deviance <- if (intercept && !is.null(frame$offset)) {
    .glm_offset_deviance(y, found$eta, prior, offset, family, control)
  } else {
    null_mean <- if (intercept) .sum(prior * y) / .sum(prior) else .glm_mean(offset, link)
    .sum(.glm_deviances(y, null_mean, prior, .glm_kind(family)))
  }
  absent <- .unsupported("This field of a glm() fit is not compiled.")
  attr(step$qr$qr, "assign") <- NULL
  fit <- list(
    coefficients = step$coefficients, residuals = .like((y - found$mu) / .glm_slope(found$eta, link), observed$y),
    fitted.values = by_row(found$mu), effects = step$effects, R = absent, rank = step$rank,
    qr = list(qr = step$qr$qr, rank = step$rank, qraux = step$qr$qraux, pivot = step$qr$pivot, tol = step$qr$tol),
    family = family, linear.predictors = by_row(found$eta), deviance = found$deviance,
    aic = .glm_criterion(y, found$mu, prior, found$deviance, family) + 2 * step$rank, null.deviance = null_deviance,
    iter = found$iter, weights = by_row(found$weights), prior.weights = by_row(observed$prior),
    df.residual = step$df.residual, df.null = length(y) - intercept, y = observed$y, converged = found$converged,
    boundary = FALSE, model = .unsupported(.model_absence)
  )
  class(fit$qr) <- "qr"
  fit$na.action <- frame$omitted
  absent <- .unsupported(.model_absence)
  fit <- c(fit, list(
    call = absent, formula = absent, terms = absent, data = absent, offset = frame$offset, control = control,
    method = "glm.fit", contrasts = if (frame$coded) absent, xlevels = if (length(frame$parts$variables) > 0L) absent
  ))
  fit <- .lm_marked(fit, frame$parts, found$triangle)
  class(fit) <- c("glm", "lm")
  fit
}

# The family of a fit, which may have been made outside the function.
.glm_family_of <- function(object) {
  .lm_check(object, TRUE)
  .glm_checked_family(object$family)
}

.glm_dispersion <- function(object) {
  if (!.glm_has_dispersion(.glm_family_of(object))) return(1)
  if (is.null(attr(object, "formula_parts")) && .rarely(.count(.bare(object$weights) == 0) > 0L)) {
    .leave_to_r("A model has a weight of zero.")
  }
  if (object$df.residual > 0L) .sum(.bare(object$weights * object$residuals^2)) / object$df.residual else NaN
}

logLik.glm <- function(object, ...) {
  .lm_no_extras(...)
  kind <- .glm_kind(.glm_family_of(object))
  is_quasi <- .r_version() >= 403L && .glm_has_dispersion(.glm_family_of(object))
  count <- if (kind == "gaussian" || kind == "Gamma" || is_quasi) object$rank + 1 else object$rank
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
  kind <- .glm_kind(family)
  if (is.null(object$y)) .refuse("This needs a model fitted with 'y = TRUE'.")
  y <- object$y
  mu <- object$fitted.values
  prior <- object$prior.weights
  .lm_padded(object, switch(type,
    deviance = if (.rarely(object$df.residual <= 0L)) {
      numeric(length(mu))
    } else {
      is_stock <- .glm_is_stock(family, "dev.resids")
      shares <- if (is_stock) .glm_deviances(y + 0, mu, prior, kind) else family$dev.resids(y, mu, prior)
      .quietly(sqrt(pmax(shares, 0))) * (2 * (y > mu) - 1)
    },
    pearson = if (.glm_is_stock(family, "variance")) {
      (y - mu) * .quietly(sqrt(prior / .glm_variance(mu, kind)))
    } else {
      (y - mu) * sqrt(prior) / sqrt(family$variance(mu))
    },
    working = object$residuals,
    response = y - mu,
    .refuse("Partial residuals are not compiled.")
  ))
}

#' @makes summary.glm
summary.glm <- function(object, ...) {
  .lm_no_extras(...)
  unscaled <- .lm_unscaled(object)
  dispersion <- .glm_dispersion(object)
  table <- if (.glm_has_dispersion(object$family)) {
    .lm_table(object, unscaled * dispersion, c("t value", "Pr(>|t|)"), function(t) {
      .htest_t_tail(t, as.double(object$df.residual), "two.sided")
    })
  } else {
    .lm_table(object, unscaled, c("z value", "Pr(>|z|)"), function(z) .htest_normal_tail(z, "two.sided"))
  }
  dimnames(unscaled) <- list(rownames(table), rownames(table))
  absent <- .unsupported("The call and terms of a model are not compiled.")
  result <- list(
    call = absent, terms = absent, family = object$family, deviance = object$deviance, aic = object$aic,
    contrasts = object$contrasts, df.residual = object$df.residual, null.deviance = object$null.deviance,
    df.null = object$df.null, iter = object$iter
  )
  result$na.action <- object$na.action
  result <- c(result, list(
    deviance.resid = residuals.glm(object), coefficients = table, aliased = is.na(object$coefficients),
    dispersion = dispersion, df = c(object$rank, object$df.residual, length(object$coefficients)),
    cov.unscaled = unscaled, cov.scaled = unscaled * dispersion
  ))
  class(result) <- "summary.glm"
  result
}
