# The likelihood of an ARIMA model by the Kalman filter (Durbin and Koopman 2012, section 3.4), and its conditional
# sum of squares.
#
# A `model` has the polynomials `phi`, `theta` and `Delta`. Its state has `r` cells for the ARMA process, the first
# being its value, and then the last `length(Delta)` observations. A `state` has their mean `a` and variance `P`.

.arima_rank <- function(model) .greater(length(model$phi), length(model$theta) + 1L)

.arima_phi <- function(model, i) if (i <= length(model$phi)) .at(model$phi, i) else 0

# The observation that a state with these cells gives.
.arima_observed <- function(model, cell) {
  total <- cell(1L)
  .quietly(for (j in seq_along(model$Delta)) total <- total + .at(model$Delta, j) * cell(.arima_rank(model) + j))
  total
}

# Cell `i` of the state that follows it, without the shock.
.arima_following <- function(model, i, cell) {
  r <- .arima_rank(model)
  .quietly({
    if (i <= r) return(.arima_phi(model, i) * cell(1L) + if (i < r) cell(i + 1L) else 0)
    if (i == r + 1L) .arima_observed(model, cell) else cell(i - 1L)
  })
}

.arima_shock_variance <- function(model, i, j) .ma_weight(model$theta, i - 1L) * .ma_weight(model$theta, j - 1L)

# The stationary state. Its first column follows from the autocovariances, and the rest from `P = T P T' + V`.
.arima_start <- function(model, kappa) {
  .quietly({
    r <- .arima_rank(model)
    size <- r + length(model$Delta)
    covariances <- .arma_autocovariances(model$phi, model$theta, length(model$phi))
    psi <- .arma_weights(model$phi, model$theta, r)
    first <- .generate(r + 1L, function(j) {
      total <- 0
      for (k in .linear_span(j, r)) {
        if (k <= length(model$phi)) total <- total + .at(model$phi, k) * .at(covariances, k - j + 2L)
        total <- total + .ma_weight(model$theta, k - 1L) * .at(psi, k - j + 1L)
      }
      total
    })
    variance <- .generate_matrix(size, size, function(i, j) if (i == j && i > r) kappa else 0)
    for (column in seq_len(r)) {
      j <- r - column + 1L
      for (i in seq_len(r)) {
        .at(variance, i, j) <- .arima_phi(model, i) * (.arima_phi(model, j) * .at(first, 1L) + .at(first, j + 1L)) +
          .arima_phi(model, j) * .at(first, i + 1L) + .arima_shock_variance(model, i, j) +
          if (i < r && j < r) .at(variance, i + 1L, j + 1L) else 0
      }
    }
    list(a = numeric(size), P = variance)
  })
}

.arima_advanced <- function(model, state) {
  size <- length(state$a)
  half <- .generate_matrix(size, size, function(i, j) .arima_following(model, j, function(k) .at(state$P, i, k)))
  list(
    a = .generate(size, function(i) .arima_following(model, i, function(k) .at(state$a, k))),
    P = .generate_matrix(size, size, function(i, j) {
      .arima_following(model, i, function(k) .at(half, k, j)) + .arima_shock_variance(model, i, j)
    })
  )
}

# The `mean` and `variance` of the observation, and its `covariances` with the state.
.arima_expected <- function(model, state) {
  covariances <- .generate(length(state$a), function(i) .arima_observed(model, function(k) .at(state$P, i, k)))
  list(
    mean = .arima_observed(model, function(k) .at(state$a, k)), covariances = covariances,
    variance = .arima_observed(model, function(k) .at(covariances, k))
  )
}

.arima_corrected <- function(state, expected, error) {
  gain <- expected$covariances / expected$variance
  size <- length(gain)
  list(
    a = state$a + gain * error,
    P = .generate_matrix(size, size, function(i, j) .at(state$P, i, j) - .at(gain, i) * .at(expected$covariances, j))
  )
}

# The `squares` of the standardised innovations, the `logs` of their variances and their `count`, with one more. One
# whose variance still comes from the diffuse prior does not count.
.arima_tallied <- function(totals, error, variance) {
  if (!isTRUE(variance < 1e4)) return(totals)
  list(squares = totals$squares + error^2 / variance, logs = totals$logs + .log(variance), count = totals$count + 1L)
}

# Minus the profile log-likelihood of each observation, less a constant.
.arima_profile <- function(totals) 0.5 * (.log(totals$squares / totals$count) + totals$logs / totals$count)

# Filters `y`. Gives the `totals`, the `residuals`, and the last `state` and its `prior`.
.arima_filtered <- function(model, y, start) {
  n <- length(y)
  totals <- list(squares = 0, logs = 0, count = 0L)
  state <- prior <- start
  residuals <- numeric(n)
  for (t in seq_len(n)) {
    if (t > 1L) state <- .arima_advanced(model, state)
    prior <- state
    expected <- .arima_expected(model, state)
    error <- .at(y, t) - expected$mean
    if (!is.na(.at(y, t))) {
      state <- .arima_corrected(state, expected, error)
      totals <- .arima_tallied(totals, error, expected$variance)
    }
    .at(residuals, t) <- if (is.na(.at(y, t))) NA_real_ else error / .quietly(sqrt(expected$variance))
  }
  list(totals = totals, residuals = residuals, state = state, prior = prior$P)
}

# The totals of the values of `y` after the first `done`, none missing, from the `state` expected of the first. Earlier
# observations are known by then, so only the ARMA cells are uncertain; and once those are known too, nothing is.
.arima_totals_after <- function(model, y, done, state, totals) {
  .quietly({
    r <- .arima_rank(model)
    phi <- .generate(r, function(i) .arima_phi(model, i))
    shock <- .generate(r, function(i) .ma_weight(model$theta, i - 1L))
    a <- .generate(r, function(i) .at(state$a, i))
    spread <- .generate_matrix(r, r, function(i, j) .at(state$P, i, j))
    gain <- shock
    variance <- doubt <- 1
    for (t in .linear_span(done + 1L, length(y))) {
      value <- .at(y, t)
      for (j in seq_along(model$Delta)) value <- value - .at(model$Delta, j) * .at(y, t - j)
      error <- value - .at(a, 1L)
      if (doubt > 1e-14) {
        variance <- .at(spread, 1L, 1L)
        gain <- .generate(r, function(i) .at(spread, i, 1L) / variance)
        left <- function(i, j) {
          if (i < r && j < r) .at(spread, i + 1L, j + 1L) - .at(gain, i + 1L) * .at(spread, j + 1L, 1L) else 0
        }
        doubt <- 0
        for (i in seq_len(r - 1L)) doubt <- doubt + abs(left(i, i))
        spread <- .generate_matrix(r, r, function(i, j) left(i, j) + .at(shock, i) * .at(shock, j))
        totals <- .arima_tallied(totals, error, variance)
      } else {
        gain <- shock
        totals <- list(squares = totals$squares + error^2, logs = totals$logs, count = totals$count + 1L)
      }
      a <- .generate(r, function(i) .at(phi, i) * value + if (i < r) .at(a, i + 1L) + .at(gain, i + 1L) * error else 0)
    }
    totals
  })
}

# The profile of `y`, of which the general filter takes the first `careful` values.
.arima_deviance <- function(model, y, careful, kappa) {
  state <- .arima_start(model, kappa)
  totals <- list(squares = 0, logs = 0, count = 0L)
  for (t in seq_len(careful)) {
    if (!is.na(.at(y, t))) {
      expected <- .arima_expected(model, state)
      error <- .at(y, t) - expected$mean
      state <- .arima_corrected(state, expected, error)
      totals <- .arima_tallied(totals, error, expected$variance)
    }
    state <- .arima_advanced(model, state)
  }
  .arima_profile(.arima_totals_after(model, y, careful, state, totals))
}

# The innovations after the first `skipped`, with earlier ones taken for zero, and their mean square.
.arima_conditional <- function(model, y, skipped) {
  .quietly({
    d <- length(model$Delta)
    changes <- .generate(length(y), function(t) {
      value <- .at(y, t)
      for (j in seq_len(if (t > d) d else 0L)) {
        if (.at(model$Delta, j) != 0) value <- value - .at(model$Delta, j) * .at(y, t - j)
      }
      value
    })
    residuals <- numeric(length(y))
    squares <- 0
    count <- 0L
    for (t in .linear_span(skipped + 1L, length(y))) {
      error <- .at(changes, t)
      for (j in seq_along(model$phi)) error <- error - .at(model$phi, j) * .at(changes, t - j)
      for (j in seq_along(model$theta)) if (j < t) error <- error - .at(model$theta, j) * .at(residuals, t - j)
      .at(residuals, t) <- error
      if (!is.na(error)) {
        squares <- squares + error^2
        count <- count + 1L
      }
    }
    list(residuals = residuals, variance = squares / count)
  })
}

# The model in the form of R's `makeARIMA()`, after the filter has run.
.arima_state_space <- function(model, run) {
  size <- length(run$state$a)
  unit <- function(j) function(k) as.double(k == j)
  list(
    phi = model$phi, theta = .generate(.arima_rank(model) - 1L, function(k) .ma_weight(model$theta, k)),
    Delta = model$Delta, Z = .generate(size, function(j) .arima_observed(model, unit(j))), a = run$state$a,
    P = run$state$P, T = .generate_matrix(size, size, function(i, j) .arima_following(model, i, unit(j))),
    V = .generate_matrix(size, size, function(i, j) .arima_shock_variance(model, i, j)), h = 0, Pn = run$prior
  )
}

# The `means` of the next `steps` observations, and their `variances` for shocks of unit variance.
.arima_forecast <- function(model, steps) {
  state <- list(a = .bare(model$a), P = .moment_matrix(model$P))
  means <- variances <- numeric(steps)
  for (step in seq_len(steps)) {
    state <- .arima_advanced(model, state)
    expected <- .arima_expected(model, state)
    .at(means, step) <- expected$mean
    .at(variances, step) <- expected$variance + model$h
  }
  list(means = means, variances = variances)
}
