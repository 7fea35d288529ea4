# The search for the coefficients of an ARIMA model. It starts where R's does and on the same scale, so it takes the
# same steps unless rounding tips one.
#
# A `problem` has the series `y` and its regressors `x`; `arma`, `differencing` and `kappa`; the positions of the `free`
# coefficients, and whether the search `transforms` them; and how many observations are `used` by the likelihood,
# `skipped` by the conditional squares, and given to the `careful` filter.

# The series less its regression, whose coefficients follow the first `skipped`.
.arima_errors <- function(y, x, coefficients, skipped) {
  .generate(length(y), function(t) {
    rest <- .at(y, t)
    .quietly(for (j in seq_len(ncol(x))) rest <- rest - .at(x, t, j) * .at(coefficients, skipped + j))
    rest
  })
}

# As optim() makes it: central differences, in steps of `ndeps`, of central differences in steps of `ndeps * parscale`.
.arima_hessian <- function(f, x, control) {
  n <- length(x)
  outer <- function(i) if (is.null(control$ndeps)) 1e-3 else as.double(.at(control$ndeps, i))
  inner <- function(i) outer(i) * .at(control$parscale, i)
  changes <- .generate_matrix(n, n, function(i, j) 0)
  for (j in .linear_span(1L, n)) {
    for (i in .linear_span(1L, n)) {
      is_known <- i < j && .at(control$parscale, i) == .at(control$parscale, j)
      total <- 0
      for (corner in seq_len(if (is_known) 0L else 4L)) {
        first <- if (corner <= 2L) 1 else -1
        second <- if (corner %% 2L == 1L) 1 else -1
        moved <- x
        .at(moved, i) <- .at(moved, i) + first * outer(i)
        .at(moved, j) <- .at(moved, j) + second * inner(j)
        total <- total + first * second * f(moved)
      }
      if (!is.finite(total)) stop("non-finite finite-difference value [", j, "]")
      .at(changes, i, j) <- if (is_known) .at(changes, j, i) else total / (4 * outer(i) * inner(j))
    }
  }
  .generate_matrix(n, n, function(i, j) (.at(changes, i, j) + .at(changes, j, i)) / 2)
}

# Makes the moving averages invertible. One with a fixed coefficient stays as it is, except as a start.
.arima_inverted <- function(coefficients, problem, is_start) {
  inverted <- .arima_mapped(coefficients, problem$arma, 2L, .ma_invertible)
  if (is.null(problem$pinned)) return(inverted)
  is_pinned <- function(part) .count(.arima_part(problem$pinned, problem$arma, part)) > 0L
  .generate(length(coefficients), function(k) {
    stays <- if (is_start) .at(problem$pinned, k) else is_pinned(2L) && k <= .arima_count(problem$arma, 2L) ||
      is_pinned(4L) && k > .arima_count(problem$arma, 2L)
    if (stays) .at(coefficients, k) else .at(inverted, k)
  })
}

# A long search magnifies rounding, which then decides whether it meets its limit of steps. One by conditional squares
# runs long where a moving average is not invertible, and may end anywhere; if it meets its limit, it is not used.
.arima_sure_minimum <- function(f, start, control, is_last) {
  settings <- .optim_settings(control, length(start), FALSE)
  found <- .arima_minimum(f, start, settings)
  if (found$steps > 60L && (if (is_last) found$steps > 0.75 * settings$maxit else found$convergence == 0L)) {
    .leave_to_r("The search of arima() is so long that rounding decides where it ends.")
  }
  found
}

# Runs the stages from `first` to `last`, of which 1 minimises the conditional squares and 2 the deviance. Gives the
# `coefficients` as the last search saw them, its `code`, and in double precision the `hessian`.
.arima_search <- function(problem, start, first, last, method, control) {
  .refuse_derivative("arima()")
  arma <- problem$arma
  free <- problem$free
  stage <- first
  filled <- function(values) {
    if (is.null(problem$pinned)) return(values)
    whole <- start
    for (k in seq_along(free)) .at(whole, .at(free, k)) <- .at(values, k)
    whole
  }
  objective <- function(values, is_conditional) {
    coefficients <- filled(values)
    if (!is_conditional && problem$transforms) coefficients <- .arima_constrained(coefficients, arma)
    model <- .arima_model(coefficients, arma, problem$differencing)
    errors <- .arima_errors(problem$y, problem$x, coefficients, .arima_count(arma))
    if (is_conditional) return(0.5 * .log(.arima_conditional(model, errors, problem$skipped)$variance))
    .arima_deviance(model, errors, problem$careful, problem$kappa)
  }
  code <- 0L
  repeat {
    is_conditional <- last == 1L || (first == 1L && stage == 1L)
    if (!is_conditional && problem$transforms) start <- .arima_unconstrained(start, arma)
    if (length(free) > 0L) {
      staged <- function(values) objective(values, is_conditional)
      found <- if (identical(method, "BFGS")) {
        .arima_sure_minimum(staged, .values_at(start, free), control, stage == last)
      } else {
        optim(.values_at(start, free), staged, method = method, control = control)
      }
      code <- found$convergence
      if (stage == last || code == 0L) start <- filled(.bare(found$par))
    }
    if (stage < last) .arima_check_stationary(start, arma, " from CSS")
    if (problem$transforms) start <- .arima_inverted(start, problem, stage < last)
    if (stage == last) break
    stage <- stage + 1L
  }
  final <- function(values) objective(values, last == 1L)
  hessian <- if (!.is_single()) .arima_hessian(final, .values_at(start, free), control)
  if (code > 0L) warning(sprintf("possible convergence problem: optim gave code = %d", code))
  list(coefficients = start, code = code, hessian = hessian)
}

# The covariance of the free coefficients, by R's forward differences of the map from those of the search.
.arima_covariance <- function(search, problem, reported, coefficients) {
  free <- problem$free
  slopes <- .series_by_column(length(free), length(free), function(j) {
    moved <- search$coefficients
    .at(moved, .at(free, j)) <- .at(moved, .at(free, j)) + 1e-3
    (.values_at(reported(moved), free) - .values_at(coefficients, free)) / 1e-3
  })
  slopes %*% solve(search$hessian * problem$used, t(slopes))
}

# The innovations at the estimates, their `variance`, the `loglik`, and the `model` that forecasts start from.
.arima_summary <- function(problem, coefficients, errors, is_conditional) {
  model <- .arima_model(coefficients, problem$arma, problem$differencing)
  run <- .arima_filtered(model, errors, .arima_start(model, problem$kappa))
  if (is_conditional) {
    fit <- .arima_conditional(model, errors, problem$skipped)
    deviance <- 0.5 * .log(fit$variance)
  } else {
    fit <- list(residuals = run$residuals, variance = run$totals$squares / problem$used)
    deviance <- .arima_profile(run$totals)
  }
  c(fit, list(loglik = -problem$used * (deviance + (1 + .log(2 * pi)) / 2), model = .arima_state_space(model, run)))
}
