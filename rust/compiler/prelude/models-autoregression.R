# Autoregression by the Yule-Walker equations.

# The Levinson-Durbin recursion. Column k of `coefficients` is the fit of order k.
.ar_recursion <- function(covariances, top) {
  coefficients <- .generate_matrix(top, top, function(i, j) 0)
  variances <- numeric(top + 1L)
  .at(variances, 1L) <- .at(covariances, 1L)
  for (k in seq_len(top)) {
    rest <- .at(covariances, k + 1L)
    for (i in seq_len(k - 1L)) rest <- rest - .at(coefficients, i, k - 1L) * .at(covariances, k + 1L - i)
    partial <- rest / .at(variances, k)
    for (i in seq_len(k - 1L)) {
      .at(coefficients, i, k) <- .at(coefficients, i, k - 1L) - partial * .at(coefficients, k - i, k - 1L)
    }
    .at(coefficients, k, k) <- partial
    .at(variances, k + 1L) <- .at(variances, k) * (1 - partial^2)
  }
  list(coefficients = coefficients, variances = variances)
}

#' @forces method x
ar <- function(x, aic = TRUE, order.max = NULL, method = c("yule-walker", "burg", "ols", "mle", "yw"), na.action,
               series = .unknown_strings(1L), ..., demean = TRUE) {
  method <- match.arg(method)
  if ((method != "yule-walker" && method != "yw") || !missing(na.action) || ...length() > 0L || is.matrix(x)) {
    .refuse("ar() is compiled for one series, by the Yule-Walker method, without 'na.action'.")
  }
  timed <- !is.null(attr(x, "tsp"))
  frequency <- if (timed) attr(x, "tsp")[3L] else 1
  if (anyNA(x)) stop("missing values in object")
  values <- .htest_numbers(x)
  n <- length(values)
  centre <- if (demean) .sum(values, n) else 0
  centred <- values - centre
  if (.rarely(n == 0L || !is.finite(.sum(centred^2)))) .leave_to_r("A series is empty or not finite.")
  largest <- if (is.null(order.max)) min(n - 1, floor(10 * log10(n))) else round(order.max)
  if (largest < 1) stop("'order.max' must be >= 1")
  if (largest >= n) stop("'order.max' must be < 'n.obs'")
  top <- as.integer(largest)
  covariances <- .generate(top + 1L, function(k) .series_covariance(centred, k - 1L))
  if (.at(covariances, 1L) == 0) stop("zero-variance series")
  fits <- .ar_recursion(covariances, top)
  scores <- n * log(fits$variances) + 2 * (0:top)
  order <- if (aic) .which_least(scores) - 1L else top
  coefficients <- .generate(order, function(i) .at(fits$coefficients, i, order))
  residuals <- .generate(n, function(i) {
    if (i <= order) return(NA_real_)
    .at(centred, i) - .plain_sum(.generate(order, function(k) .at(coefficients, k) * .at(centred, i - k)))
  })
  partials <- .generate(top, function(k) .at(fits$coefficients, k, k))
  dim(partials) <- c(top, 1L, 1L)
  absent <- .unsupported("The call and 'asy.var.coef' of an ar() fit are not compiled.")
  result <- list(
    order = if (aic) order else largest, ar = coefficients,
    var.pred = .at(fits$variances, order + 1L) * n / (n - order - 1), x.mean = centre,
    aic = setNames(scores - .least(scores), as.character(0:top)), n.used = n, n.obs = n, order.max = largest,
    partialacf = partials, resid = if (timed) .like(residuals, x) else residuals, method = "Yule-Walker",
    series = series, frequency = frequency, call = absent, asy.var.coef = absent
  )
  class(result) <- "ar"
  result
}
