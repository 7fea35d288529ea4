# Autoregressions by the Yule-Walker equations, Burg's method and least squares.

# What all methods start from: the series about its `centre`, and the `largest` order, as given and as an integer.
.ar_sample <- function(x, order.max, demean, least, count_name) {
  .series_check(x)
  if (is.matrix(x) || !is.numeric(x)) .refuse("ar() is compiled for one series, as a numeric vector.")
  values <- .series_admitted(as.double(x), "na.fail")
  n <- length(values)
  centre <- if (demean) .sum(values, n) else 0
  centred <- values - centre
  if (.rarely(!is.finite(.sum(centred^2)))) .leave_to_r("A series is not finite.")
  largest <- if (is.null(order.max)) min(n - 1, floor(10 * log10(n))) else round(order.max)
  if (largest < least) stop(paste("'order.max' must be >=", least))
  if (largest >= n) stop(paste0("'order.max' must be < '", count_name, "'"))
  list(centred = centred, centre = centre, n = n, largest = largest, top = as.integer(largest))
}

.ar_check_options <- function(na.action, ...) {
  .check_no_dots(...)
  if (!missing(na.action) && .library_name(na.action) != "na.fail") .refuse("ar() is compiled only with na.fail.")
}

.ar_residuals <- function(centred, phi, intercept) {
  .generate(length(centred), function(i) {
    if (i <= length(phi)) return(NA_real_)
    rest <- .at(centred, i) - intercept
    .quietly(for (k in seq_along(phi)) rest <- rest - .at(phi, k) * .at(centred, i - k))
    rest
  })
}

# The fields from `n.used` to `call`.
.ar_fields <- function(x, sample, partials, residuals, method, series) {
  list(
    n.used = sample$n, n.obs = sample$n, order.max = sample$largest, partialacf = partials,
    resid = if (is.null(attr(x, "tsp"))) residuals else .as_series(residuals, attr(x, "tsp")), method = method,
    series = series, frequency = .series_span(x)[3L], call = .unsupported("The call of an ar() fit is not compiled.")
  )
}

# The inverse of the Toeplitz matrix of the first `p` autocovariances, by the formula of Gohberg and Semencul.
.ar_precision <- function(covariances, p) {
  fit <- .ar_levinson(covariances, p)
  polynomial <- c(1, -.ar_from_partials(fit$partials))
  .generate_matrix(p, p, function(i, j) {
    total <- 0
    .quietly(for (k in seq_len(.lesser(i, j))) {
      total <- total + .at(polynomial, i - k + 1L) * .at(polynomial, j - k + 1L) -
        .at(polynomial, p - i + k + 1L) * .at(polynomial, p - j + k + 1L)
    })
    total / .at(fit$variances, p + 1L)
  })
}

# The fit of the order that AIC prefers, or of the last. `variance(order)` is that of its predictions.
.ar_by_partials <- function(x, sample, path, aic, variance, covariances, method, series) {
  top <- sample$top
  if (.rarely(.count(path$variances > 0) <= top)) .leave_to_r("An autoregression fits perfectly.")
  scores <- sample$n * .quietly(log(path$variances)) + 2 * (0:top)
  order <- if (aic) .which_least(scores) - 1L else top
  phi <- .ar_from_partials(.generate(order, function(k) .at(path$partials, k)))
  partials <- path$partials
  dim(partials) <- c(top, 1L, 1L)
  spread <- variance(order)
  result <- c(
    list(
      order = if (aic) order else sample$largest, ar = phi, var.pred = spread, x.mean = sample$centre,
      aic = setNames(scores - .least(scores), as.character(0:top))
    ),
    .ar_fields(x, sample, partials, .ar_residuals(sample$centred, phi, 0), method, series),
    list(asy.var.coef = if (order > 0L) .ar_precision(covariances, order) * spread / sample$n)
  )
  class(result) <- "ar"
  result
}

.ar_yule_walker <- function(x, aic, order.max, series, ..., demean = TRUE) {
  .check_no_dots(...)
  sample <- .ar_sample(x, order.max, demean, 1L, "n.obs")
  covariances <- .series_autocovariances(sample$centred, sample$top)
  if (.at(covariances, 1L) == 0) stop("zero-variance series")
  path <- .ar_levinson(covariances, sample$top)
  variance <- function(order) .at(path$variances, order + 1L) * sample$n / (sample$n - order - 1)
  .ar_by_partials(x, sample, path, aic, variance, covariances, "Yule-Walker", series)
}

# Burg (1975): each partial autocorrelation minimises the squared errors of predicting forwards and backwards.
.ar_burg <- function(x, aic, order.max, series, ..., demean = TRUE, var.method = 1L) {
  .check_no_dots(...)
  sample <- .ar_sample(x, order.max, demean, 1L, "n.used")
  is_recursive <- .constant(var.method) == 1L
  n <- sample$n
  # Cell `i` has the errors at both ends of the stretch that starts at `i`.
  ahead <- behind <- sample$centred
  partials <- numeric(sample$top)
  variances <- rep(.plain_sum(ahead^2) / n, sample$top + 1L)
  .quietly(for (k in seq_len(sample$top)) {
    forward <- .generate(n - k, function(i) .at(ahead, i + 1L))
    backward <- .generate(n - k, function(i) .at(behind, i))
    squares <- .plain_sum(forward^2 + backward^2)
    partial <- 2 * .plain_sum(forward * backward) / squares
    ahead <- forward - partial * backward
    behind <- backward - partial * forward
    .at(partials, k) <- partial
    .at(variances, k + 1L) <- (if (is_recursive) .at(variances, k) else squares / (2 * (n - k))) * (1 - partial^2)
  })
  covariances <- .series_autocovariances(.series_centred(sample$centred, FALSE), sample$top)
  path <- list(partials = partials, variances = variances)
  variance <- function(order) .at(variances, order + 1L)
  .ar_by_partials(x, sample, path, aic, variance, covariances, if (is_recursive) "Burg" else "Burg2", series)
}

# Regresses variable 1 of a matrix of cross-products on those from 2 to `size`, by Goodnight's sweep. Column 1 then has
# the coefficients, and the rest is the inverse of the predictors' cross-products.
.series_swept <- function(products, size) {
  swept <- .generate_matrix(size, size, function(i, j) .at(products, i, j))
  for (k in .linear_span(2L, size)) {
    pivot <- .at(swept, k, k)
    if (!isTRUE(pivot > (if (.is_single()) 1e-2 else 1e-6) * .at(products, k, k))) {
      .leave_to_r("The predictors of a series are nearly collinear.")
    }
    swept <- .generate_matrix(size, size, function(i, j) {
      if (i == k) return((if (j == k) 1 else .at(swept, k, j)) / pivot)
      (if (j == k) 0 else .at(swept, i, j)) - .at(swept, i, k) * (if (j == k) 1 else .at(swept, k, j)) / pivot
    })
  }
  swept
}

.ar_least_squares <- function(x, aic, order.max, series, ..., demean = TRUE, intercept = demean) {
  .check_no_dots(...)
  if (!isTRUE(intercept) && !isFALSE(intercept)) .leave_to_r("The 'intercept' of ar.ols() is not TRUE or FALSE.")
  sample <- .ar_sample(x, order.max, demean, 0L, "n.used")
  n <- sample$n
  top <- sample$top
  y <- sample$centred
  lead <- if (intercept) 2L else 1L
  variable <- function(k, t) if (k == 1L) .at(y, t) else if (k == lead) 1 else .quietly(.at(y, t - k + lead))
  products <- .generate_matrix(top + lead, top + lead, function(i, j) {
    .plain_sum(.generate(n - top, function(t) .quietly(variable(i, t + top) * variable(j, t + top))))
  })
  lowest <- if (aic) 0L else top
  scores <- numeric(top - lowest + 1L)
  best <- list(score = Inf, order = 0L, variance = 0, swept = products)
  for (back in seq_along(scores)) {
    order <- top - back + 1L
    size <- order + lead
    # Each lower order has one more observation to fit.
    for (j in seq_len(if (back > 1L) size else 0L)) {
      for (i in seq_len(size)) {
        .at(products, i, j) <- .at(products, i, j) + variable(i, order + 1L) * variable(j, order + 1L)
      }
    }
    swept <- .series_swept(products, size)
    variance <- .at(swept, 1L, 1L) / (n - order)
    if (!isTRUE(.at(swept, 1L, 1L) > 1e-7 * .at(products, 1L, 1L))) .leave_to_r("An autoregression fits perfectly.")
    score <- n * .log(variance) + 2 * (size - 1L)
    .at(scores, order - lowest + 1L) <- score
    if (score <= best$score) best <- list(score = score, order = order, variance = variance, swept = swept)
  }
  phi <- .generate(best$order, function(k) .at(best$swept, k + lead, 1L))
  constant <- if (intercept) .at(best$swept, 2L, 1L)
  error <- function(k) .quietly(sqrt(.at(best$swept, k, k) * best$variance))
  residuals <- .ar_residuals(y, phi, if (intercept) constant else 0)
  dim(phi) <- c(best$order, 1L, 1L)
  result <- c(
    list(
      order = if (aic) best$order else sample$largest, ar = phi, var.pred = best$variance, x.mean = sample$centre,
      x.intercept = constant, aic = setNames(scores - best$score, as.character(lowest + seq_along(scores) - 1L))
    ),
    .ar_fields(x, sample, NULL, residuals, "Unconstrained LS", series),
    list(asy.se.coef = list(
      x.mean = if (intercept) error(2L) else 0, ar = .generate(best$order, function(k) error(k + lead))
    ))
  )
  class(result) <- "ar"
  result
}

#' @ignores ts @forces method x
ar <- function(x, aic = TRUE, order.max = NULL, method = c("yule-walker", "burg", "ols", "mle", "yw"), na.action,
               series = .written_text(x), ...) {
  method <- match.arg(method)
  .ar_check_options(na.action)
  fit <- switch(method,
    burg = .ar_burg, ols = .ar_least_squares,
    mle = .refuse("ar() is not compiled with method = \"mle\".", "Use arima()."), .ar_yule_walker
  )
  fit(x, aic, order.max, series, ...)
}

#' @generic @ignores ts @forces x
ar.yw <- function(x, aic = TRUE, order.max = NULL, na.action, demean = TRUE, series = NULL, ...) {
  .ar_check_options(na.action, ...)
  .ar_yule_walker(x, aic, order.max, if (is.null(series)) .written_text(x) else series, demean = demean)
}

#' @generic @ignores ts @forces x
ar.burg <- function(x, aic = TRUE, order.max = NULL, na.action, demean = TRUE, series = NULL, var.method = 1L, ...) {
  .ar_check_options(na.action, ...)
  label <- if (is.null(series)) .written_text(x) else series
  .ar_burg(x, aic, order.max, label, demean = demean, var.method = var.method)
}

#' @ignores ts @forces series x
ar.ols <- function(x, aic = TRUE, order.max = NULL, na.action, demean = TRUE, intercept = demean, series = NULL, ...) {
  .ar_check_options(na.action, ...)
  label <- if (is.null(series)) .written_text(x) else series
  .ar_least_squares(x, aic, order.max, label, demean = demean, intercept = intercept)
}

# Without `newdata`, R looks the series up by its name, where predict() was called.
#' @takes ar @ignores ts @framed @forces n.ahead object newdata @single n.ahead
predict.ar <- function(object, newdata, n.ahead = 1L, se.fit = TRUE, ...) {
  if (n.ahead < 1L) stop("'n.ahead' must be at least 1")
  if (missing(newdata)) {
    if (!.is_fixed(object$series) || .syntactic_names(.constant(object$series)) != object$series) {
      .refuse("predict() finds the series of an ar() fit only by a plain name.", "Pass it as `newdata`.")
    }
    newdata <- .callers_variable(.constant(object$series))
    if (inherits(newdata, "ts")) newdata <- unclass(newdata)
  }
  .series_check(newdata)
  if (is.matrix(newdata) || length(object$x.mean) != 1L) .refuse("predict() is compiled for an ar() fit of one series.")
  phi <- as.double(object$ar)
  n <- length(newdata)
  if (.rarely(n < length(phi) || n.ahead != floor(n.ahead) || anyNA(.bare(newdata)))) {
    .leave_to_r("predict() has too few values of a series, missing ones, or a fractional horizon.")
  }
  steps <- as.integer(n.ahead)
  centre <- as.double(object$x.mean)
  constant <- if (is.null(object$x.intercept)) 0 else as.double(object$x.intercept)
  recent <- .generate(length(phi), function(k) .at(newdata, n - k + 1L) - centre)
  times <- .series_span(newdata)
  pred <- .series_sequel(.filter_recursive(rep(constant, steps), phi, recent) + centre, times)
  if (!se.fit) return(pred)
  variances <- as.double(object$var.pred) * cumsum(.arma_weights(phi, numeric(), steps)^2)
  list(pred = pred, se = .series_sequel(sqrt(variances), times))
}
