# Fits of ARIMA models, and what is read off them. The search starts where R's does and on the same scale, so it takes
# the same steps unless rounding tips one.

# The regressors as a matrix of doubles, led by the intercept if there is one.
.arima_regressors <- function(xreg, n, has_intercept) {
  lead <- as.integer(has_intercept)
  if (is.null(xreg)) return(.generate_matrix(n, lead, function(i, j) 1))
  given <- .linear_matrix(.matrix_if_frame(xreg))
  .generate_matrix(nrow(given), lead + ncol(given), function(i, j) if (j <= lead) 1 else .at(given, i, j - lead))
}

.arima_regressor_names <- function(xreg, label, has_intercept) {
  own <- if (length(dim(xreg)) == 2L) colnames(xreg)
  if (is.null(own) && !is.null(xreg)) {
    own <- if (NCOL(xreg) == 1L) label else .generate(NCOL(xreg), function(k) paste0(label, k))
  }
  c(rep("intercept", as.integer(has_intercept)), own)
}

# The series less its regression, whose coefficients follow the first `skipped`.
.arima_errors <- function(y, x, coefficients, skipped) {
  .generate(length(y), function(t) {
    rest <- .at(y, t)
    .quietly(for (j in seq_len(ncol(x))) rest <- rest - .at(x, t, j) * .at(coefficients, skipped + j))
    rest
  })
}

.arima_control <- function(control, scale) {
  if (is.null(control$parscale)) control$parscale <- scale
  control
}

# As optim() makes it: central differences, in steps of `ndeps`, of central differences in steps of `ndeps * parscale`.
.arima_hessian <- function(f, x, control) {
  n <- length(x)
  outer <- if (is.null(control$ndeps)) rep(1e-3, n) else as.double(control$ndeps)
  inner <- outer * control$parscale
  changes <- .generate_matrix(n, n, function(i, j) 0)
  for (j in seq_len(n)) {
    for (i in seq_len(n)) {
      is_known <- i < j && .at(control$parscale, i) == 1 && .at(control$parscale, j) == 1
      total <- 0
      for (corner in seq_len(if (is_known) 0L else 4L)) {
        first <- if (corner <= 2L) 1 else -1
        second <- if (corner %% 2L == 1L) 1 else -1
        moved <- x
        .at(moved, i) <- .at(moved, i) + first * .at(outer, i)
        .at(moved, j) <- .at(moved, j) + second * .at(inner, j)
        total <- total + first * second * f(moved)
      }
      if (!is.finite(total)) stop("non-finite finite-difference value [", j, "]")
      .at(changes, i, j) <- if (is_known) .at(changes, j, i) else total / (4 * .at(outer, i) * .at(inner, j))
    }
  }
  (changes + t(changes)) / 2
}

# Runs the stages from `first` to `last`, of which 1 minimises the conditional squares and 2 the deviance. Gives the
# coefficients as the last search saw them, its `value` and `code`, and the `hessian`.
.arima_search <- function(problem, start, first, last, method, control) {
  arma <- problem$arma
  free <- problem$free
  stage <- first
  filled <- function(values) {
    whole <- start
    for (k in seq_along(free)) .at(whole, .at(free, k)) <- .at(values, k)
    whole
  }
  objective <- function(values) {
    coefficients <- filled(values)
    if (stage == 2L && problem$transforms) coefficients <- .arima_constrained(coefficients, arma)
    model <- .arima_model(coefficients, arma, problem$differencing)
    errors <- .arima_errors(problem$y, problem$x, coefficients, .arima_count(arma))
    if (last == 1L || (first == 1L && stage == 1L)) {
      return(0.5 * .log(.arima_conditional(model, errors, problem$skipped)$variance))
    }
    .arima_deviance(model, errors, problem$careful, problem$kappa)
  }
  picked <- function() .generate(length(free), function(k) .at(start, .at(free, k)))
  code <- 0L
  repeat {
    if (stage == 2L && problem$transforms) start <- .arima_unconstrained(start, arma)
    if (length(free) > 0L) {
      found <- optim(picked(), objective, method = method, control = control)
      code <- found$convergence
      if (stage == last || code == 0L) start <- filled(.bare(found$par))
    }
    if (stage < last) .arima_check_stationary(start, arma, " from CSS")
    if (problem$transforms) {
      inverted <- .arima_mapped(start, arma, 2L, .ma_invertible)
      start <- ifelse(if (stage < last) problem$mask else problem$is_invertible, inverted, start)
    }
    if (stage == last) break
    stage <- stage + 1L
  }
  hessian <- .arima_hessian(objective, picked(), control)
  if (code > 0L) warning(sprintf("possible convergence problem: optim gave code = %d", code))
  list(coefficients = start, code = code, hessian = hessian)
}

# The covariance of the free coefficients, by R's forward differences of the map from those of the search.
.arima_covariance <- function(search, problem, reported) {
  free <- problem$free
  k <- length(free)
  base <- reported(search$coefficients)
  slopes <- .series_by_column(k, k, function(j) {
    moved <- search$coefficients
    .at(moved, .at(free, j)) <- .at(moved, .at(free, j)) + 1e-3
    changed <- reported(moved)
    .generate(k, function(i) (.at(changed, .at(free, i)) - .at(base, .at(free, i))) / 1e-3)
  })
  slopes %*% solve(search$hessian * problem$used, t(slopes))
}

.arima_given <- function(values, count, complaint) {
  if (is.null(values)) return(rep(NA_real_, count))
  if (!is.numeric(values) && !is.logical(values)) .refuse("The 'fixed' and 'init' of arima() must be numbers.")
  if (length(values) != count) stop(complaint)
  as.double(values)
}

#' @takes data.frame @ignores ts @makes Arima @forces x method order seasonal xreg @single n.cond kappa
arima <- function(x, order = c(0L, 0L, 0L), seasonal = list(order = c(0L, 0L, 0L), period = NA), xreg = NULL,
                  include.mean = TRUE, transform.pars = TRUE, fixed = NULL, init = NULL,
                  method = c("CSS-ML", "ML", "CSS"), n.cond, SSinit = c("Gardner1980", "Rossignol2011"),
                  optim.method = "BFGS", optim.control = list(), kappa = 1e6) {
  # Both ways to the first state's variance are exact, as is the one here.
  match.arg(SSinit)
  method <- match.arg(method)
  if (NCOL(x) > 1L) stop("only implemented for univariate time series")
  .series_check(x)
  if (!is.numeric(x)) stop("'x' must be numeric")
  y <- as.double(x)
  n <- length(y)
  arma <- .arima_layout(order, seasonal, .series_span(x)[3L])
  differencing <- .arima_differencing(arma)
  lags <- .arima_count(arma)
  if (!is.null(xreg) && NROW(xreg) != n) stop("lengths of 'x' and 'xreg' do not match")
  has_intercept <- include.mean && length(differencing) == 0L
  regressors <- .arima_regressors(xreg, n, has_intercept)
  count <- lags + ncol(regressors)
  if (.rarely(.count(is.infinite(y)) + .count(is.infinite(regressors)) > 0L)) .leave_to_r("A series is not finite.")
  complete <- !is.na(y) & .missing_complete(regressors)
  has_gaps <- .rarely(.count(!complete) > 0L)
  first <- if (method == "ML" || (method == "CSS-ML" && has_gaps)) 2L else 1L

  pinned <- .arima_given(fixed, count, "wrong length for 'fixed'")
  mask <- if (is.null(fixed)) rep(TRUE, count) else is.na(pinned)
  is_pinned <- function(part) !is.null(fixed) && .count(!.arima_part(mask, arma, part)) > 0L
  transforms <- transform.pars && (is.null(fixed) || .count(mask) > 0L)
  if (transforms && (is_pinned(1L) || is_pinned(3L))) {
    warning("some AR parameters were fixed: setting transform.pars = FALSE")
    transforms <- FALSE
  }
  transforms <- transforms && method != "CSS"
  is_rotated <- !is.null(xreg) && ncol(regressors) > 1L && .count(!mask & seq_len(count) > lags) == 0L
  rotation <- if (is_rotated) .arima_rotation(regressors) else .linear_identity(ncol(regressors))
  rotated <- if (is.null(xreg)) regressors else regressors %*% rotation
  regression <- .arima_regression(y, rotated, differencing)
  used <- .count(complete) - length(differencing)
  if (used <= 0L) stop("too few non-missing observations")
  start <- c(numeric(lags), regression$estimates)
  if (!is.null(init)) {
    if (transform.pars && method == "ML") {
      .refuse("arima() takes 'init' with method = \"ML\" only if transform.pars = FALSE.")
    }
    chosen <- .arima_given(init, count, "'init' is of the wrong length")
    if (.rarely(is_rotated || (first == 2L && transforms))) .leave_to_r("R reads this 'init' of arima() in its own way.")
    start <- ifelse(is.na(chosen), start, chosen)
    if (first == 2L) .arima_check_stationary(start, arma, "")
  }
  if (!is.null(fixed)) start <- ifelse(mask, start, pinned)

  free <- if (is.null(fixed)) seq_len(count) else .keep(seq_len(count), mask)
  span <- .at(arma, 1L) + .at(arma, 5L) * .at(arma, 3L)
  if (!missing(n.cond) && .rarely(!isTRUE(n.cond == floor(n.cond) && n.cond < n))) .leave_to_r("'n.cond' is not a count.")
  skipped <- length(differencing) + if (missing(n.cond)) span else as.integer(max(n.cond, span))
  last_gap <- if (has_gaps) .greatest(seq_len(n) * !complete) else 0L
  problem <- list(
    y = y, x = rotated, arma = arma, differencing = differencing, free = free, transforms = transforms, used = used,
    skipped = skipped, careful = if (has_gaps) .lesser(last_gap + length(differencing), n) else length(differencing),
    kappa = as.double(kappa), mask = mask,
    is_invertible = .generate(count, function(k) !is_pinned(2L) && k <= .arima_count(arma, 2L) || !is_pinned(4L) && k > .arima_count(arma, 2L))
  )
  control <- .arima_control(optim.control, c(rep(1, lags), 10 * regression$errors)[free])
  search <- .arima_search(problem, start, first, if (method == "CSS") 1L else 2L, optim.method, control)
  reported <- function(values) {
    if (transforms) values <- .arima_constrained(values, arma)
    if (is.null(xreg)) values else c(values[seq_len(lags)], rotation %*% values[lags + seq_len(ncol(rotation))])
  }
  coefficients <- reported(search$coefficients)
  labels <- c(.arima_names(arma), .arima_regressor_names(xreg, .written_text(xreg), has_intercept))
  fit <- .arima_summary(problem, coefficients, .arima_errors(y, regressors, coefficients, lags), method)
  covariance <- numeric()
  if (length(free) > 0L) {
    covariance <- .arima_covariance(search, problem, reported)
    dimnames(covariance) <- list(labels[free], labels[free])
  }
  result <- list(
    coef = if (count > 0L) setNames(coefficients, labels) else numeric(), sigma2 = fit$variance, var.coef = covariance,
    mask = mask, loglik = fit$loglik, aic = if (method == "CSS") NA else 2 * length(free) + 2 - 2 * fit$loglik,
    arma = arma, residuals = .as_series(fit$residuals, .series_span(x)),
    call = .unsupported("The call of an arima() fit is not compiled."), series = .written_text(x),
    code = if (length(free) > 0L) search$code else 0,
    n.cond = if (method == "CSS") as.double(skipped) else if (first == 1L) 0L else 0, nobs = used, model = fit$model
  )
  class(result) <- "Arima"
  result
}

# The innovations at the estimates, their `variance`, the `loglik`, and the `model` that forecasts start from.
.arima_summary <- function(problem, coefficients, errors, method) {
  model <- .arima_model(coefficients, problem$arma, problem$differencing)
  run <- .arima_filtered(model, errors, length(errors), .arima_start(model, problem$kappa))
  totals <- run$totals
  fit <- list(residuals = run$residuals, variance = totals$squares / problem$used)
  deviance <- .log(totals$squares / totals$count) + totals$logs / totals$count
  if (method == "CSS") {
    fit <- .arima_conditional(model, errors, problem$skipped)
    deviance <- .log(fit$variance)
  }
  c(fit, list(loglik = -0.5 * problem$used * (deviance + 1 + .log(2 * pi)), model = .arima_state_space(model, run)))
}

#' @takes Arima data.frame @ignores ts @forces object newxreg n.ahead @single n.ahead
predict.Arima <- function(object, n.ahead = 1L, newxreg = NULL, se.fit = TRUE, ...) {
  arma <- object$arma
  lags <- .arima_count(arma)
  coefficients <- .bare(object$coef)
  has_intercept <- length(coefficients) > lags && names(object$coef)[lags + 1L] == "intercept"
  expected <- length(coefficients) - lags - has_intercept
  if (expected != (if (is.null(newxreg)) 0L else NCOL(newxreg))) {
    stop("'xreg' and 'newxreg' have different numbers of columns")
  }
  if (.rarely(!isTRUE(n.ahead >= 1 && n.ahead == floor(n.ahead) && n.ahead < 1e9))) {
    .leave_to_r("The horizon of predict() is not a count.")
  }
  steps <- as.integer(n.ahead)
  if (!is.null(newxreg) && .rarely(NROW(newxreg) != steps)) .leave_to_r("'newxreg' has not one row for each step.")
  if (!.ar_is_stationary(-.arima_part(coefficients, arma, 2L))) warning("MA part of model is not invertible")
  if (!.ar_is_stationary(-.arima_part(coefficients, arma, 4L))) warning("seasonal MA part of model is not invertible")
  forecast <- .arima_forecast(object$model, steps)
  times <- attr(object$residuals, "tsp")
  regressors <- .arima_regressors(newxreg, steps, has_intercept)
  pred <- .series_sequel(.arima_errors(forecast$means, regressors, -coefficients, lags), times)
  if (se.fit) list(pred = pred, se = .series_sequel(sqrt(forecast$variances * object$sigma2), times)) else pred
}

residuals.Arima <- function(object, ...) object$residuals

nobs.Arima <- function(object, ...) object$nobs
