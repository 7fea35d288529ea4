# Binomial and Poisson regression by iteratively reweighted least squares.

.glm_family <- function(family, link) {
  absent <- .unsupported("The functions of a model's family are not compiled.")
  result <- list(
    family = family, link = link, linkfun = absent, linkinv = absent, variance = absent, dev.resids = absent,
    aic = absent, mu.eta = absent, initialize = absent, validmu = absent, valideta = absent, simulate = absent
  )
  class(result) <- "family"
  result
}

binomial <- function(link = "logit") .glm_family("binomial", link)

poisson <- function(link = "log") .glm_family("poisson", link)

.glm_checked_family <- function(family) {
  if (is.character(family)) family <- switch(family, binomial = binomial, poisson = poisson, NULL)
  if (is.function(family)) family <- family()
  kind <- if (inherits(family, "family")) paste(.constant(family$family), .constant(family$link)) else ""
  if (kind != "binomial logit" && kind != "binomial probit" && kind != "poisson log") {
    .refuse("glm() is compiled for the binomial family with a logit or probit link, and for poisson with a log link.")
  }
  family
}

# The mean for a linear predictor, kept off the edge of its range as R keeps it.
.glm_mean <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    log = pmax(exp(eta), eps),
    probit = .elementwise(function(x) {
      edge <- -.qnorm(eps, TRUE, FALSE)
      .pnorm(max(min(x, edge), -edge), TRUE, FALSE)
    }, eta),
    logit = .elementwise(function(x) {
      odds <- if (is.na(x) || abs(x) <= 30) exp(x) else if (x < 0) eps else 1 / eps
      odds / (1 + odds)
    }, eta)
  )
}

.glm_slope <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    log = pmax(exp(eta), eps),
    probit = pmax(exp(-eta^2 / 2) / sqrt(2 * pi), eps),
    logit = .elementwise(function(x) if (abs(x) > 30) eps else exp(x) / (1 + exp(x))^2, eta)
  )
}

.glm_variance <- function(mu, link) if (link == "log") mu else mu * (1 - mu)

# Each observation's share of the deviance.
.glm_deviances <- function(y, mu, prior, link) {
  gain <- function(y, mu) if (y == 0) 0 else y * .log(y / mu)
  2 * prior * .elementwise(function(y, mu) gain(y, mu) + if (link == "log") mu - y else gain(1 - y, 1 - mu), y, mu)
}

# The frame, with a binomial response as proportions and its numbers of trials as weights.
.glm_frame <- function(parts, data, link) {
  response <- parts$response(data)
  trials <- NULL
  if (link != "log" && inherits(response, "factor")) {
    response <- setNames(.bare(response) != .least(.keep(response, !is.na(response))), names(response))
  } else if (link != "log" && is.matrix(response) && .constant(ncol(response)) == 2L) {
    trials <- as.double(response[, 1L] + response[, 2L])
    if (.rarely(.count(!is.na(trials) & trials <= 0) > 0L)) .leave_to_r("A binomial response has no trials.")
    response <- response[, 1L] / trials
  }
  parts$response <- function(data) response
  frame <- .model_frame(parts, data, trials)
  y <- .bare(frame$y)
  if (is.null(trials)) frame$weights <- .generate(length(y), function(i) 1)
  if (link == "log") {
    if (any(y < 0)) stop("negative values not allowed for the 'Poisson' family")
  } else if (is.null(trials) && any(y < 0 | y > 1)) {
    stop("y values must be 0 <= y <= 1")
  }
  counts <- c(y * frame$weights, frame$weights)
  if (.rarely(length(y) == 0L || !isTRUE(all(counts >= 0 & abs(counts - round(counts)) < 1e-9)))) {
    .leave_to_r("The response of glm() is empty or does not hold counts.")
  }
  if (link == "log" && is.integer(response)) frame$y <- .like(as.integer(y), frame$y)
  frame
}

.glm_iterate <- function(x, y, prior, link, epsilon, maxit) {
  mu <- if (link == "log") y + 0.1 else (prior * y + 0.5) / (prior + 1)
  eta <- .elementwise(function(m) {
    switch(link, log = .log(m), logit = .log(m / (1 - m)), probit = .qnorm(m, TRUE, FALSE))
  }, mu)
  deviance <- .sum(.glm_deviances(y, mu, prior, link))
  iter <- 0L
  repeat {
    iter <- iter + 1L
    slope <- .glm_slope(eta, link)
    root <- sqrt(prior * slope^2 / .glm_variance(mu, link))
    step <- .lm_least_squares(x, eta + (y - mu) / slope, root, min(1e-7, epsilon / 1000), TRUE)
    eta <- .bare(x %*% .elementwise(function(b) if (is.na(b)) 0 else b, .bare(step$coefficients)))
    mu <- .glm_mean(eta, link)
    before <- deviance
    deviance <- .sum(.glm_deviances(y, mu, prior, link))
    if (.rarely(!is.finite(deviance))) .leave_to_r("A step of glm() diverged.")
    converged <- abs(deviance - before) / (abs(deviance) + 0.1) < epsilon
    if (converged || iter >= maxit) break
  }
  if (!converged) warning("glm.fit: algorithm did not converge")
  edge <- 10 * .Machine$double.eps
  if (link == "log") {
    if (any(mu < edge)) warning("glm.fit: fitted rates numerically 0 occurred")
  } else if (any(mu < edge | mu > 1 - edge)) {
    warning("glm.fit: fitted probabilities numerically 0 or 1 occurred")
  }
  list(step = step, eta = eta, mu = mu, weights = root^2, deviance = deviance, iter = iter, converged = converged)
}

.glm_log_density <- function(y, mu, prior, link) {
  if (link == "log") return(y * .log(mu) - mu - .lgamma(y + 1))
  hits <- .rint(y * prior)
  ways <- if (prior == 1) 0 else .lgamma(prior + 1) - .lgamma(hits + 1) - .lgamma(prior - hits + 1)
  ways + hits * .log(mu) + (prior - hits) * .quietly(log1p(-mu))
}

glm <- .lazy(function(formula, family = NULL, data, ..., epsilon = 1e-8, maxit = 25) {
  if (...length() > 0L) .refuse("glm() is compiled with the arguments 'formula', 'family', 'data', 'epsilon', 'maxit'.")
  family <- .glm_checked_family(family)
  link <- .constant(family$link)
  if (epsilon <= 0) stop("value of 'epsilon' must be > 0")
  if (maxit <= 0) stop("maximum number of iterations must be > 0")
  parts <- .formula(formula)
  frame <- .glm_frame(parts, .htest_frame(if (!missing(data)) data, FALSE), link)
  y <- as.double(frame$y)
  prior <- frame$weights
  found <- .glm_iterate(frame$x, y, prior, link, epsilon, floor(maxit))
  step <- found$step
  by_row <- function(values) .like(values, frame$y)
  null_mean <- if (parts$intercept) .sum(prior * y) / .sum(prior) else .glm_mean(0, link)
  likelihood <- .sum(.elementwise(function(y, mu, n) .glm_log_density(y, mu, n, link), y, found$mu, prior))
  absent <- .unsupported("This field of a glm() fit is not compiled.")
  attr(step$qr$qr, "assign") <- NULL
  fit <- list(
    coefficients = step$coefficients, residuals = by_row((y - found$mu) / .glm_slope(found$eta, link)),
    fitted.values = by_row(found$mu), effects = step$effects, R = absent, rank = step$rank,
    qr = list(qr = step$qr$qr, rank = step$rank, qraux = step$qr$qraux, pivot = step$qr$pivot, tol = step$qr$tol),
    family = family, linear.predictors = by_row(found$eta), deviance = found$deviance,
    aic = 2 * (step$rank - likelihood), null.deviance = .sum(.glm_deviances(y, null_mean, prior, link)),
    iter = found$iter, weights = by_row(found$weights), prior.weights = by_row(prior), df.residual = step$df.residual,
    df.null = length(y) - parts$intercept, y = frame$y, converged = found$converged, boundary = FALSE, model = absent
  )
  class(fit$qr) <- "qr"
  fit$na.action <- frame$omitted
  fit <- c(fit, list(
    call = absent, formula = absent, terms = absent, data = absent, offset = NULL,
    control = list(epsilon = epsilon, maxit = maxit, trace = FALSE), method = "glm.fit",
    contrasts = if (frame$coded) absent, xlevels = if (length(parts$terms) > 0L) absent
  ))
  attr(fit, "formula_parts") <- frame$parts
  class(fit) <- c("glm", "lm")
  fit
})

# The link of a fit, which may have been made outside the function; other families are refused.
.glm_link <- function(object) {
  .lm_check(object, TRUE)
  .constant(.glm_checked_family(object$family)$link)
}

# It is 1 for each family that passes the check.
.glm_dispersion <- function(object) {
  .glm_link(object)
  1
}

.glm_likelihood <- function(object) {
  .glm_link(object)
  value <- object$rank - object$aic / 2
  attr(value, "nobs") <- length(object$residuals)
  attr(value, "df") <- object$rank
  class(value) <- "logLik"
  value
}

.glm_residuals <- function(object, type = c("deviance", "pearson", "working", "response", "partial"), ...) {
  type <- match.arg(type)
  link <- .glm_link(object)
  if (is.null(object$y)) .refuse("This needs a model fitted with 'y = TRUE'.")
  mu <- object$fitted.values
  prior <- object$prior.weights
  switch(type,
    deviance = .quietly(sqrt(pmax(.glm_deviances(object$y + 0, mu, prior, link), 0))) * (2 * (object$y > mu) - 1),
    pearson = (object$y - mu) * .quietly(sqrt(prior / .glm_variance(mu, link))),
    working = object$residuals,
    response = object$y - mu,
    .refuse("Partial residuals are not compiled.")
  )
}

.glm_summary <- function(object, ...) {
  .lm_no_extras(...)
  covariance <- .lm_unscaled(object) * .glm_dispersion(object)
  table <- .lm_table(object, covariance, c("z value", "Pr(>|z|)"), function(z) .htest_normal_tail(z, "two.sided"))
  dimnames(covariance) <- list(rownames(table), rownames(table))
  absent <- .unsupported("The call and terms of a model are not compiled.")
  result <- list(
    call = absent, terms = absent, family = object$family, deviance = object$deviance, aic = object$aic,
    contrasts = object$contrasts, df.residual = object$df.residual, null.deviance = object$null.deviance,
    df.null = object$df.null, iter = object$iter
  )
  result$na.action <- object$na.action
  result <- c(result, list(
    deviance.resid = .glm_residuals(object), coefficients = table, aliased = is.na(object$coefficients),
    dispersion = 1, df = c(object$rank, object$df.residual, length(object$coefficients)), cov.unscaled = covariance,
    cov.scaled = covariance
  ))
  class(result) <- "summary.glm"
  result
}

.glm_predict <- function(object, newdata = NULL, type = c("link", "response", "terms"), ...) {
  .lm_no_extras(...)
  type <- match.arg(type)
  link <- .glm_link(object)
  if (type == "terms") .refuse("predict() is not compiled for terms.")
  if (is.null(newdata)) return(if (type == "link") object$linear.predictors else object$fitted.values)
  class(object) <- "lm"
  eta <- .lm_predict(object, newdata)
  if (type == "link") eta else .glm_mean(eta, link)
}
