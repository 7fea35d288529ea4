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
  if (kind == "negbin" && any(y < 0)) stop("negative values not allowed for the negative binomial family")
  if (kind == "inverse.gaussian" && any(y <= 0)) {
    stop("positive values only are allowed for the 'inverse.gaussian' family")
  }
  if (kind == "binomial" && any(y < 0 | y > 1)) stop("y values must be 0 <= y <= 1")
  if (!.glm_has_dispersion(family)) {
    counts <- if (kind == "binomial") c(.bare(y) * prior, prior) else .bare(y)
    if (.rarely(!isTRUE(all(abs(counts - round(counts)) < 1e-9)))) .leave_to_r("The response of glm() is not counts.")
  }
  list(y = if (kind != "binomial" && is.integer(response)) .like(as.integer(y), y) else y, prior = prior)
}

.glm_warn_at_edge <- function(mu, family) {
  edge <- 10 * .Machine$double.eps
  if (.glm_name(family) == "poisson" && any(mu < edge)) warning("glm.fit: fitted rates numerically 0 occurred")
  if (.glm_name(family) == "binomial" && any(mu < edge | mu > 1 - edge)) {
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
      eta = eta, mu = mu, weights = prior * slope^2 / .glm_variance(mu, family),
      target = eta - offset + (y - mu) / slope,
      deviance = .sum(.glm_deviances(y, mu, prior, family)),
      is_outside = .count(.glm_is_outside(mu, kind) | ((link == "sqrt" || link == "1/mu^2") & eta <= 0)) > 0L
    )
  })
}

.glm_first_predictor <- function(y, prior, family) {
  means <- switch(.glm_kind(family),
    poisson = y + 0.1, binomial = (prior * y + 0.5) / (prior + 1), negbin = y + (y == 0) / 6, y
  )
  .glm_predictor(means, .constant(family$link))
}

# The predictor that the arguments `start`, `etastart` or `mustart` give, or NULL.
.glm_given_predictor <- function(frame, family, start, etastart = NULL, mustart = NULL) {
  x <- frame$x
  given <- if (!is.null(etastart)) etastart else if (!is.null(start)) start else mustart
  if (is.null(given)) return(NULL)
  by_columns <- is.null(etastart) && !is.null(start)
  if (.rarely(!is.numeric(given) || length(given) != if (by_columns) ncol(x) else nrow(x))) {
    .leave_to_r("The starting values of glm() do not fit the model.")
  }
  if (by_columns) return(.bare(.linear_matrix(x) %*% as.double(start)) + if (is.null(frame$offset)) 0 else frame$offset)
  if (is.null(etastart)) .glm_predictor(as.double(mustart), .constant(family$link)) else as.double(etastart)
}

# Only coefficients and sums go from one step to the next. The vectors are made again where they are needed, so a step
# of a small model is one pass over the data that stores nothing.
.glm_iterate <- function(frame, y, prior, offset, family, control, start = NULL) {
  .refuse_derivative("glm()")
  x <- .linear_matrix(frame$x)
  if (is.null(start)) start <- .glm_first_predictor(y, prior, family)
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
  if (.rarely(.count(!is.finite(start)) > 0L || state$is_outside)) .leave_to_r("glm() has no valid starting values.")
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
  link <- .constant(family$link)
  mu <- .glm_mean(eta, link)
  deviance <- Inf
  .quietly(for (iter in seq_len(100L)) {
    slope <- .glm_slope(eta, link)
    weights <- prior * slope^2 / .glm_variance(mu, family)
    eta <- .sum(weights * (eta - offset + (y - mu) / slope)) / .sum(weights) + offset
    mu <- .glm_mean(eta, link)
    before <- deviance
    deviance <- .sum(.glm_deviances(y, mu, prior, family))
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
glm <- .lazy(function(formula, family = gaussian, data = NULL, weights, subset, na.action, start = NULL, ..., offset,
                      control = list(...), model = TRUE, x = FALSE, y = TRUE, singular.ok = TRUE, contrasts = NULL) {
  .glm_check_dots(.argument_names(...))
  family <- .glm_given_family(family)
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula),
    offset = if (!missing(offset)) .reader(offset, formula), contrasts = contrasts
  )
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .model_frame(.formula(formula, names(data)), data, readers, action)
  settings <- do.call(glm.control, control)
  found <- .glm_solve(frame, family, settings, .glm_given_predictor(frame, family, start), singular.ok)
  fit <- .glm_fields(frame, found, family, settings, frame$parts$intercept)
  if (!y) fit$y <- NULL
  absent <- .unsupported(.model_absence)
  if (model) fit$model <- absent
  fit$na.action <- frame$omitted
  if (x) fit$x <- .model_matrix_of(frame)
  fit <- c(fit, list(
    call = absent, formula = absent, terms = absent, data = absent, offset = frame$offset, control = settings,
    method = "glm.fit", contrasts = .model_contrasts_field(frame), xlevels = .model_levels_field(frame)
  ))
  fit <- .lm_marked(fit, frame$parts, found$triangle)
  class(fit) <- c("glm", "lm")
  # R evaluates the data again, to keep them in the fit.
  .repeated(data)
  fit
})

.glm_check_dots <- function(names) {
  if (.count(names != "epsilon" & names != "maxit") > 0L) {
    .refuse("A generalised linear model is not compiled with 'etastart', 'mustart' or 'method'.")
  }
}

#' @takes factor family @forces control x y weights offset family start etastart mustart
glm.fit <- function(x, y, weights = NULL, start = NULL, etastart = NULL, mustart = NULL, offset = NULL,
                    family, control = list(), intercept = TRUE, singular.ok = TRUE) {
  if (missing(family)) family <- gaussian()
  if (!is.matrix(x) || !is.list(family)) .refuse("glm.fit() is compiled for a matrix and a family object.")
  if (!is.null(attributes(weights)) || !is.null(attributes(offset))) .refuse("Weights and offsets must be plain here.")
  if (length(dim(y)) == 1L) .leave_to_r("The response of glm.fit() is an array of one dimension.")
  for (values in list(y, weights, offset)) {
    if (!is.null(values) && .rarely(NROW(values) != nrow(x) || anyNA(values))) {
      .leave_to_r("The arguments of glm.fit() differ in length, or hold NA.")
    }
  }
  if (.rarely(ncol(x) == 0L || .count(!is.finite(x)) > 0L)) .leave_to_r("glm.fit() has no finite design.")
  family <- .glm_given_family(family)
  control <- do.call(glm.control, control)
  design <- .linear_matrix(x)
  colnames(design) <- if (is.null(colnames(x))) character(ncol(x)) else colnames(x)
  frame <- list(
    x = design, pieces = list(design), response = y, weights = weights, offset = offset, rows = .linear_row_names(y)
  )
  first <- .glm_given_predictor(frame, family, start, etastart, mustart)
  found <- .glm_solve(frame, family, control, first, singular.ok)
  fit <- .glm_fields(frame, found, family, control, intercept, FALSE)
  names(fit$coefficients) <- colnames(x)
  if (is.null(colnames(x))) fit$effects <- .unsupported("The effects of glm.fit() need a matrix with column names.")
  dimnames(fit$qr$qr) <- if (!is.null(dimnames(x))) list(rownames(x), colnames(x)[fit$qr$pivot])
  fit
}

.glm_solve <- function(frame, family, control, start, singular.ok) {
  observed <- .glm_observations(frame, family)
  offset <- if (is.null(frame$offset)) 0 else frame$offset
  found <- .glm_iterate(frame, as.double(observed$y), as.double(observed$prior), offset, family, control, start)
  if (!singular.ok && found$step$rank < ncol(frame$x)) stop("singular fit encountered")
  c(found, list(observed = observed))
}

# What glm.fit() gives. Beside an offset, the null model's intercept is fitted only if it `refits`.
.glm_fields <- function(frame, found, family, control, intercept, refits = TRUE) {
  link <- .constant(family$link)
  observed <- found$observed
  y <- as.double(observed$y)
  prior <- as.double(observed$prior)
  offset <- if (is.null(frame$offset)) 0 else frame$offset
  step <- found$step
  by_row <- function(values) setNames(.bare(values), names(observed$y))
  null_deviance <- if (refits && intercept && !is.null(frame$offset)) {
    .glm_offset_deviance(y, found$eta, prior, offset, family, control)
  } else {
    null_mean <- if (intercept) .sum(prior * y) / .sum(prior) else .glm_mean(offset, link)
    .sum(.glm_deviances(y, null_mean, prior, family))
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
    boundary = FALSE
  )
  class(fit$qr) <- "qr"
  fit
}
