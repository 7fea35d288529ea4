# Autocorrelations, partial autocorrelations and cross-correlations.

.series_na_action <- function(na.action) {
  name <- .library_name(na.action)
  if (name != "na.fail" && name != "na.pass" && name != "na.omit") {
    .refuse("The 'na.action' of a time series is compiled for na.fail, na.pass and na.omit.")
  }
  name
}

# The plain vector or matrix `values` after the `na.action` of that name. A series can lose only its ends.
.series_admitted <- function(values, action) {
  if (action == "na.fail" && .moment_has_na(values)) stop("missing values in object")
  if (.count(is.infinite(values)) > 0L) .leave_to_r("A series has an infinite value.")
  if (action != "na.omit") return(values)
  kept <- .keep(seq_len(NROW(values)), .missing_complete(values))
  if (length(kept) == 0L) stop("all times contain an NA")
  if (.at(kept, length(kept)) - .at(kept, 1L) >= length(kept)) stop("time series contains internal NAs")
  if (is.matrix(values)) values[kept, , drop = FALSE] else values[kept]
}

.series_centred <- function(values, has_gaps) values - .margin_total(values, has_gaps, TRUE)

# The covariance of `later`, `lag` steps on, with `earlier`; both are centred.
.series_lagged_product <- function(later, earlier, lag, has_gaps) {
  pairs <- .sure_length(length(later) - lag)
  products <- .generate(pairs, function(i) .quietly(.at(later, i + lag)) * .at(earlier, i))
  if (!has_gaps) return(.plain_sum(products) / length(later))
  known <- .generate(pairs, function(i) !is.na(.quietly(.at(later, i + lag))) && !is.na(.at(earlier, i)))
  count <- .count(known)
  if (count == 0L) return(NA_real_)
  .plain_sum(.elementwise(function(product, counts) if (counts) product else 0, products, known)) / (count + lag)
}

.series_autocovariances <- function(centred, last, has_gaps = FALSE) {
  .generate(last + 1L, function(k) .series_lagged_product(centred, centred, k - 1L, has_gaps))
}

.series_correlation <- function(covariance, one, other) {
  r <- covariance / .quietly(sqrt(one) * sqrt(other))
  if (is.na(r)) r else if (r > 1) 1 else if (r < -1) -1 else r
}

.series_last_lag <- function(lag.max, n, series, least) {
  last <- min(if (is.null(lag.max)) floor(10 * (log10(n) - log10(series))) else lag.max, n - 1)
  .leave_if_handled(last < -2147483647L)
  if (least == 1L && is.na(last)) stop("missing value where TRUE/FALSE needed")
  if (is.na(last) || last < least) stop(paste("'lag.max' must be at least", least))
  as.integer(last)
}

.series_no_plot <- function(plot) {
  if (plot) .refuse("A correlogram cannot be drawn on the device.", "Pass `plot = FALSE`.")
}

.correlogram <- function(estimates, type, n, lags, count, series, label, names) {
  dim(estimates) <- c(count, series, series)
  dim(lags) <- c(count, series, series)
  result <- list(acf = estimates, type = type, n.used = n, lag = lags, series = label, snames = names)
  class(result) <- "acf"
  result
}

#' @takes data.frame @ignores ts mts matrix array @forces type x na.action lag.max demean plot
acf <- function(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE, na.action,
                demean = TRUE, ...) {
  type <- match.arg(type)
  .series_no_plot(plot)
  action <- if (missing(na.action)) "na.fail" else .series_na_action(na.action)
  label <- .written_text(x)
  if (type == "partial") return(.series_partials(x, lag.max, action, label))
  data <- .matrix_if_frame(x)
  .series_check(data)
  if (!is.numeric(data)) stop("'x' must be numeric")
  if (is.matrix(data)) return(.series_cross_correlogram(data, lag.max, type, action, demean, label))
  values <- .series_admitted(as.double(data), action)
  has_gaps <- action == "na.pass"
  n <- length(values)
  last <- .series_last_lag(lag.max, n, 1L, 0L)
  estimates <- .series_autocovariances(if (demean) .series_centred(values, has_gaps) else values, last, has_gaps)
  if (type == "correlation") {
    variance <- .at(estimates, 1L)
    estimates <- .elementwise(function(v) if (n == 1L) 1 else .series_correlation(v, variance, variance), estimates)
  }
  lags <- (seq_len(last + 1L) - 1) * (1 / .series_span(x)[3L])
  .correlogram(estimates, type, n, lags, last + 1L, 1L, label, NULL)
}

.series_cross_correlogram <- function(x, lag.max, type, action, demean, label) {
  values <- .series_admitted(.moment_matrix(x), action)
  has_gaps <- action == "na.pass"
  n <- nrow(values)
  series <- ncol(values)
  if (.rarely(n == 1L || series == 0L)) .leave_to_r("acf() was given one row or no columns.")
  count <- .series_last_lag(lag.max, n, series, 0L) + 1L
  means <- .moment_by_column(values, function(column) if (demean) .margin_total(column, has_gaps, TRUE) else 0)
  centred <- function(j) .moment_column(values, j) - .at(means, j)
  over_cells <- function(f) {
    .generate_matrix(count, series * series, function(k, pair) {
      f(k, (pair - 1L) %% series + 1L, (pair - 1L) %/% series + 1L)
    })
  }
  estimates <- over_cells(function(k, u, v) .series_lagged_product(centred(u), centred(v), k - 1L, has_gaps))
  if (type == "correlation") {
    cell <- function(k, u, v) .at(estimates, k, u + (v - 1L) * series)
    estimates <- over_cells(function(k, u, v) .series_correlation(cell(k, u, v), cell(1L, u, u), cell(1L, v, v)))
  }
  lags <- over_cells(function(k, u, v) (k - 1) * ((if (u > v) -1 else 1) / .series_span(x)[3L]))
  names <- colnames(x)
  if (is.null(dimnames(x)) && is.null(attr(x, "tsp"))) names <- .generate(series, function(j) paste("Series", j))
  .correlogram(estimates, type, n, lags, count, series, label, names)
}

.series_partials <- function(x, lag.max, action, label) {
  .series_check(x)
  if (NCOL(x) != 1L) .refuse("Partial autocorrelations are compiled for a single series.")
  if (!is.numeric(x)) stop("'x' must be numeric")
  values <- .series_admitted(as.double(x), action)
  has_gaps <- action == "na.pass"
  last <- .series_last_lag(lag.max, length(values), 1L, 1L)
  covariances <- .series_autocovariances(.series_centred(values, has_gaps), last, has_gaps)
  variance <- .at(covariances, 1L)
  correlations <- .elementwise(function(v) .series_correlation(v, variance, variance), covariances)
  lags <- seq_len(last) / .series_span(x)[3L]
  .correlogram(.ar_levinson(correlations, last)$partials, "partial", length(values), lags, last, 1L, label, NULL)
}

#' @generic @ignores ts @forces x na.action lag.max plot
pacf <- function(x, lag.max = NULL, plot = TRUE, na.action, ...) {
  .series_no_plot(plot)
  .series_partials(x, lag.max, if (missing(na.action)) "na.fail" else .series_na_action(na.action), .written_text(x))
}

#' @ignores ts @forces type x y na.action lag.max plot
ccf <- function(x, y, lag.max = NULL, type = c("correlation", "covariance"), plot = TRUE, na.action, ...) {
  type <- match.arg(type)
  .series_no_plot(plot)
  if (is.matrix(x) || is.matrix(y)) stop("univariate time series only")
  .series_check(x)
  .series_check(y)
  if (!is.numeric(x) && !is.numeric(y)) stop("'x' must be numeric")
  action <- if (missing(na.action)) "na.fail" else .series_na_action(na.action)
  has_gaps <- action == "na.pass"
  shared <- .series_overlap(x, y)
  both <- .series_admitted(cbind(as.double(shared$x), as.double(shared$y)), action)
  n <- nrow(both)
  if (.rarely(n == 1L)) .leave_to_r("ccf() was given one pair of values.")
  first <- .series_centred(.moment_column(both, 1L), has_gaps)
  second <- .series_centred(.moment_column(both, 2L), has_gaps)
  last <- .series_last_lag(lag.max, n, 2L, 0L)
  lags <- seq_len(2L * last + 1L) - last - 1L
  estimates <- .elementwise(function(lag) {
    if (lag < 0L) return(.series_lagged_product(second, first, -lag, has_gaps))
    .series_lagged_product(first, second, lag, has_gaps)
  }, lags)
  if (type == "correlation") {
    one <- .series_lagged_product(first, first, 0L, has_gaps)
    other <- .series_lagged_product(second, second, 0L, has_gaps)
    estimates <- .elementwise(function(v) .series_correlation(v, one, other), estimates)
  }
  names <- paste(.written_text(x), "&", .written_text(y))
  .correlogram(estimates, type, n, lags * (1 / shared$times[3L]), length(lags), 1L, "X", names)
}
