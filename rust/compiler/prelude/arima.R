# arima(), and what is read off its fits.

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
  c(.generate(as.integer(has_intercept), function(k) "intercept"), own)
}

# `values` with those of `given` that are not missing in their place.
.arima_overlaid <- function(values, given) {
  if (is.null(given)) return(values)
  .generate(length(values), function(k) if (is.na(.at(given, k))) .at(values, k) else as.double(.at(given, k)))
}

.arima_check_given <- function(values, count, complaint) {
  if (is.null(values)) return(NULL)
  if (!is.numeric(values) && !is.logical(values)) .refuse("The 'fixed' and 'init' of arima() must be numbers.")
  if (length(values) != count) stop(complaint)
}

# The transformation mixes the coefficients of an autoregression, so none of them may be fixed.
.arima_can_transform <- function(pinned, arma) {
  if (is.null(pinned)) return(TRUE)
  if (.count(!pinned) == 0L) return(FALSE)
  is_mixed <- .count(.arima_part(pinned, arma, 1L)) + .count(.arima_part(pinned, arma, 3L)) > 0L
  if (is_mixed) warning("some AR parameters were fixed: setting transform.pars = FALSE")
  !is_mixed
}

# How many observations the conditional squares leave out.
.arima_skipped <- function(arma, differencing, n.cond, n) {
  span <- .at(arma, 1L) + .at(arma, 5L) * .at(arma, 3L)
  if (.rarely(!isTRUE(n.cond == floor(n.cond) && n.cond < n))) .leave_to_r("The 'n.cond' of arima() is not a count.")
  length(differencing) + if (n.cond > span) as.integer(n.cond) else span
}

#' @takes data.frame @ignores ts @makes Arima @forces SSinit x method order seasonal xreg @single n.cond kappa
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
  if (.rarely(.count(is.infinite(y)) + .count(is.infinite(regressors)) > 0L || !isTRUE(kappa >= 1e5 && kappa < 1e9))) {
    .leave_to_r("A series is not finite, or 'kappa' is far from its default.")
  }
  complete <- !is.na(y) & .missing_complete(regressors)
  has_gaps <- .rarely(.count(!complete) > 0L)
  first <- if (method == "ML" || (method == "CSS-ML" && has_gaps)) 2L else 1L

  .arima_check_given(fixed, count, "wrong length for 'fixed'")
  pinned <- if (!is.null(fixed)) !is.na(.bare(fixed))
  free <- if (is.null(fixed)) seq_len(count) else .keep(seq_len(count), !pinned)
  transforms <- transform.pars && .arima_can_transform(pinned, arma) && method != "CSS"
  is_rotated <- !is.null(xreg) && ncol(regressors) > 1L && .count(free > lags) == ncol(regressors)
  rotation <- if (is_rotated) .arima_rotation(regressors) else .linear_identity(ncol(regressors))
  rotated <- if (is.null(xreg)) regressors else regressors %*% rotation
  regression <- .arima_regression(y, rotated, differencing)
  used <- .count(complete) - length(differencing)
  if (used <= 0L) stop("too few non-missing observations")
  .arima_check_given(init, count, "'init' is of the wrong length")
  if (!is.null(init) && (transform.pars && method == "ML" || !is.null(xreg))) {
    .refuse("arima() takes no 'init' with 'xreg', nor with method = \"ML\" unless transform.pars = FALSE.")
  }
  start <- .arima_overlaid(c(numeric(lags), regression$estimates), init)
  if (!is.null(init) && first == 2L) {
    if (transforms) .leave_to_r("arima() was given 'init' for a series with gaps.")
    .arima_check_stationary(start, arma, "")
  }

  last_gap <- if (has_gaps) .greatest(seq_len(n) * !complete) else 0L
  problem <- list(
    y = y, x = rotated, arma = arma, differencing = differencing, kappa = as.double(kappa), pinned = pinned,
    free = free, transforms = transforms, used = used,
    skipped = .arima_skipped(arma, differencing, if (missing(n.cond)) 0 else n.cond, n),
    careful = if (has_gaps) .lesser(last_gap + length(differencing), n) else length(differencing)
  )
  if (!is.null(optim.control$maxit) && .rarely(optim.control$maxit < 1)) .leave_to_r("arima() has no steps to take.")
  if (is.null(optim.control$parscale)) {
    optim.control$parscale <- .values_at(c(rep(1, lags), 10 * regression$errors), free)
  }
  last <- if (method == "CSS") 1L else 2L
  search <- .arima_search(problem, .arima_overlaid(start, fixed), first, last, optim.method, optim.control)
  reported <- function(values) {
    if (transforms) values <- .arima_constrained(values, arma)
    if (is.null(xreg)) values else c(values[seq_len(lags)], rotation %*% values[lags + seq_len(ncol(rotation))])
  }
  coefficients <- reported(search$coefficients)
  labels <- c(.arima_names(arma), .arima_regressor_names(xreg, .written_text(xreg), has_intercept))
  fit <- .arima_summary(problem, coefficients, .arima_errors(y, regressors, coefficients, lags), method == "CSS")
  covariance <- numeric()
  if (.is_single()) {
    covariance <- .unsupported("The variances of arima() are differences, which keep few digits in single precision.")
  } else if (length(free) > 0L) {
    covariance <- .arima_covariance(search, problem, reported, coefficients)
    dimnames(covariance) <- list(.values_at(labels, free), .values_at(labels, free))
  }
  result <- list(
    coef = if (count > 0L) .with_names(coefficients, labels) else numeric(), sigma2 = fit$variance,
    var.coef = covariance, mask = if (is.null(fixed)) rep(TRUE, count) else is.na(fixed), loglik = fit$loglik,
    aic = if (method == "CSS") NA else 2 * length(free) + 2 - 2 * fit$loglik, arma = arma,
    residuals = .as_series(fit$residuals, .series_span(x)),
    call = .unsupported("The call of an arima() fit is not compiled."), series = .written_text(x),
    code = if (length(free) > 0L) search$code else 0,
    n.cond = if (method == "CSS") as.double(problem$skipped) else if (first == 1L) 0L else 0, nobs = used,
    model = fit$model
  )
  class(result) <- "Arima"
  result
}

#' @takes Arima data.frame @ignores ts @forces object newxreg n.ahead @single n.ahead
predict.Arima <- function(object, n.ahead = 1L, newxreg = NULL, se.fit = TRUE, ...) {
  arma <- object$arma
  lags <- .arima_count(arma)
  coefficients <- .bare(object$coef)
  has_intercept <- length(coefficients) > lags && names(object$coef)[lags + 1L] == "intercept"
  if (length(coefficients) - lags - has_intercept != (if (is.null(newxreg)) 0L else NCOL(newxreg))) {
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
