# The likelihood of a censored location-scale model, and its maximum. Tested against survival 3.5-3.
#
# It is written in the reciprocal of the scale and the coefficients times that, in which it is concave (Pratt 1981).
# A `model` has the design `x`, the response `y`, its `status` as Surv() codes intervals, the `widths` of those or NULL,
# `weights`, a `family`, and the `precision` if that reciprocal is fixed.

# The logarithm of the standard density, and its first two derivatives. The last family is the logistic.
.survreg_density <- function(z, family) {
  switch(family,
    extreme = c(z - exp(z), 1 - exp(z), -exp(z)),
    gaussian = c(-z^2 / 2 - 0.91893853320467274, -z, -1),
    {
      odds <- exp(-abs(z))
      c(-abs(z) - 2 * log1p(odds), sign(z) * (odds - 1) / (1 + odds), -2 * odds / (1 + odds)^2)
    }
  )
}

.survreg_log_tail <- function(z, family, lower) {
  outward <- if (lower) -z else z
  switch(family,
    extreme = if (lower) .log(-expm1(-exp(z))) else -exp(z),
    gaussian = .pnorm(outward, FALSE, TRUE),
    -(outward + abs(z)) / 2 - log1p(exp(-abs(z)))
  )
}

# The first two derivatives of `log_mass` by an end `z` of its interval; `sign` is 1 for the upper end.
.survreg_end <- function(z, family, log_mass, sign) {
  density <- .survreg_density(z, family)
  slope <- sign * exp(.at(density, 1L) - log_mass)
  c(slope, slope * (.at(density, 2L) - slope))
}

# A row's log likelihood and its two derivatives by `z`. For an interval, then those by its `width`, by both, and by
# the width twice.
.survreg_terms <- function(z, width, status, model) {
  family <- model$family
  if (status == 1) return(c(.survreg_density(z, family), 0, 0, 0))
  if (!is.null(model$widths) && status == 3) {
    is_low <- z < 0
    near <- .survreg_log_tail(if (is_low) z + width else z, family, is_low)
    log_mass <- near + .log(-expm1(.survreg_log_tail(if (is_low) z else z + width, family, is_low) - near))
    low <- .survreg_end(z, family, log_mass, -1)
    high <- .survreg_end(z + width, family, log_mass, 1)
    mixed <- -.at(low, 1L) * .at(high, 1L)
    return(c(log_mass, low + high + c(0, 2 * mixed), .at(high, 1L), .at(high, 2L) + mixed, .at(high, 2L)))
  }
  is_low <- model$has_left && status == 2
  if (family == "extreme" && !is_low) return(c(-exp(z), -exp(z), -exp(z), 0, 0, 0))
  log_mass <- .survreg_log_tail(z, family, is_low)
  c(log_mass, .survreg_end(z, family, log_mass, if (is_low) 1 else -1), 0, 0, 0)
}

# Only if it `is_rehearsal` does it give the `squares` of the rows' scores, and the `least` of their log likelihoods.
.survreg_pass <- function(model, parameters, is_rehearsal = FALSE) {
  q <- length(parameters)
  is_free <- is.null(model$precision)
  precision <- if (is_free) .at(parameters, q) else model$precision
  cells <- .survival_triangle(q)
  is_last <- as.double(seq_len(q) == q)
  score <- .generate(q, function(j) 0)
  information <- squares <- .generate(length(cells$rows), function(cell) 0)
  loglik <- least <- 0
  .quietly({
    for (i in seq_along(model$y)) {
      y <- .at(model$y, i)
      a <- .generate(q, function(j) if (is_free && j == q) y else -.at(model$x, i, j))
      width <- if (is.null(model$widths)) 0 else .at(model$widths, i)
      z <- .plain_sum(a * parameters) + if (is_free) 0 else precision * y
      terms <- .at(model$weights, i) * .survreg_terms(z, precision * width, .at(model$status, i), model)
      loglik <- loglik + .at(terms, 1L)
      score <- score + .at(terms, 2L) * a
      information <- information - .at(terms, 3L) * .survival_crossed(cells, a, a)
      if (is_free && !is.null(model$widths)) {
        along <- width * is_last
        score <- score + .at(terms, 4L) * along
        information <- information - .at(terms, 6L) * .survival_crossed(cells, along, along) -
          .at(terms, 5L) * (.survival_crossed(cells, a, along) + .survival_crossed(cells, along, a))
      }
      if (is_rehearsal) {
        own <- .at(terms, 2L) * a +
          is_free * (.at(terms, 4L) * width + .at(model$weights, i) * (.at(model$status, i) == 1) / precision) * is_last
        squares <- squares + .survival_crossed(cells, own, own) / .at(model$weights, i)
        least <- min(least, .at(terms, 1L) / .at(model$weights, i))
      }
    }
    if (is_free) {
      score <- score + model$exact / precision * is_last
      information <- information + model$exact / precision^2 * .survival_crossed(cells, is_last, is_last)
    }
  })
  list(
    loglik = loglik + model$exact * .log(precision), score = score, information = .survival_square(information, q),
    squares = if (is_rehearsal) .survival_square(squares, q), least = least
  )
}

# Newton's method, with steps halved until they gain. It has not `converged` if there is no single maximum.
.survreg_maximise <- function(model) {
  .refuse_derivative("survreg()")
  p <- ncol(model$x)
  q <- .sure_length(p + is.null(model$precision))
  parameters <- accepted <- direction <- .generate(q, function(j) if (j > p) 0.7 else 0)
  best <- -Inf
  passes <- 0L
  .quietly(repeat {
    state <- .survreg_pass(model, parameters)
    variance <- .survival_inverse(state$information, 1e-9)
    step <- .survival_product(variance, state$score)
    gains <- isTRUE(state$loglik >= best - 1e4 * .epsilon() * abs(best) & state$loglik > -Inf)
    converged <- gains & isTRUE(.greatest(abs(step) / (1 + abs(parameters))) < if (.is_single()) 1e-4 else 1e-9)
    passes <- passes + 1L
    if (converged || passes >= 60L) break
    if (gains) {
      accepted <- parameters
      best <- state$loglik
    }
    direction <- if (gains) step else direction / 2
    parameters <- accepted + direction
  })
  converged <- converged & .count(.survival_diagonal(variance) > 0) == q
  list(parameters = parameters, variance = variance, loglik = state$loglik, converged = converged)
}

# The coefficients `beta`, the `scale`, the `variance` of beta and log(scale), and the log likelihood. The fit is
# made on standardised data, which are kept as `search`. `scale` is NULL unless it is fixed.
.survreg_estimates <- function(model, x, has_intercept, scale) {
  n <- nrow(x)
  p <- ncol(x)
  spread_of <- function(values, centre) {
    spread <- .plain_sum(abs(values - centre)) / n
    if (isTRUE(spread > 0)) spread else 1
  }
  centres <- .generate(p, function(j) if (has_intercept && j > 1L) .sum(.survival_column(x, j), n) else 0)
  spreads <- .generate(p, function(j) spread_of(.survival_column(x, j), .at(centres, j)))
  middle <- if (has_intercept) .sum(model$y, n) else 0
  unit <- spread_of(model$y, middle)
  model$x <- .generate_matrix(n, p, function(i, j) (.at(x, i, j) - .at(centres, j)) / .at(spreads, j))
  model$y <- (model$y - middle) / unit
  if (!is.null(model$widths)) model$widths <- model$widths / unit
  if (!is.null(scale)) model$precision <- unit / scale
  found <- .survreg_maximise(model)
  q <- length(found$parameters)
  if (is.null(scale)) scale <- unit / .at(found$parameters, q)
  unscaling <- function(i, j) scale * ((i == j) - (i == 1L) * .at(centres, j)) / .at(spreads, j)
  beta <- .survival_product(.generate_matrix(p, p, unscaling), .generate(p, function(j) .at(found$parameters, j)))
  jacobian <- .quietly(.generate_matrix(q, q, function(i, j) {
    if (j <= p) (if (i <= p) unscaling(i, j) else 0) else -scale / unit * (if (i <= p) .at(beta, i) else 1)
  }))
  half <- .survival_transformed(jacobian, found$variance)
  variance <- .generate_matrix(q, q, function(i, j) {
    .plain_sum(.generate(q, function(k) .at(half, .lesser(i, j), k) * .at(jacobian, .greater(i, j), k)))
  })
  list(
    beta = beta + middle * (seq_len(p) == 1L), scale = scale, variance = variance, converged = found$converged,
    loglik = found$loglik - model$exact * .log(unit), search = list(model = model, unit = unit, top = found$loglik)
  )
}
