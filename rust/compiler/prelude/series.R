# Lagged views of a series.

#' @forces type x lag.max na.action demean plot
acf <- function(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE, na.action,
                demean = TRUE, ...) {
  type <- match.arg(type)
  if (plot) .refuse("`acf()` cannot draw on the device.", "Pass `plot = FALSE`.")
  if (type == "partial" || !missing(na.action) || !is.null(dim(x)) || !is.null(attr(x, "tsp"))) {
    .refuse("`acf()` takes one plain vector, without `na.action` or `type = \"partial\"`.")
  }
  if (!is.numeric(x)) stop("'x' must be numeric")
  values <- as.double(x)
  n <- length(values)
  if (n == 0L) stop("'ts' object must have one or more observations")
  if (.moment_has_na(values)) stop("missing values in object")
  last <- min(if (is.null(lag.max)) floor(10 * log10(n)) else lag.max, n - 1)
  .leave_if_handled(last < -2147483647L)
  if (is.na(last) || last < 0) stop("'lag.max' must be at least 0")
  count <- as.integer(last) + 1L
  centred <- if (demean) values - .moment_mean(values) else values
  estimates <- .generate(count, function(k) {
    .plain_sum(.generate(n - k + 1L, function(i) .at(centred, i + k - 1L) * .at(centred, i))) / n
  })
  if (type == "correlation") {
    spread <- sqrt(.at(estimates, 1L))
    estimates <- if (n == 1L) .generate(count, function(k) 1) else pmax(pmin(estimates / (spread * spread), 1), -1)
  }
  lags <- seq_len(count) - 1
  dim(estimates) <- c(count, 1L, 1L)
  dim(lags) <- c(count, 1L, 1L)
  result <- list(acf = estimates, type = type, n.used = n, lag = lags, series = .unknown_strings(1L), snames = NULL)
  class(result) <- "acf"
  result
}

embed <- function(x, dimension = 1) {
  if (is.list(x) || is.factor(x) || (!is.null(dim(x)) && length(dim(x)) != 2L)) {
    .refuse("`embed()` needs a vector or a matrix.")
  }
  n <- NROW(x)
  series <- NCOL(x)
  if (dimension < 1 || dimension > n) stop("wrong embedding dimension")
  if (.rarely(dimension != floor(dimension))) .leave_to_r("The dimension of `embed()` is not a whole number.")
  lags <- as.integer(dimension)
  values <- if (is.null(dim(x))) x else as.double(x)
  .generate_matrix(n - lags + 1L, lags * series, function(i, j) {
    .at(values, ((j - 1L) %% series) * n + i + lags - 1L - (j - 1L) %/% series)
  })
}

# The attribute `tsp` of a series with `rows` observations, checked.
.series_times <- function(times, rows) {
  if (!is.numeric(times) || length(times) != 3L) stop("'tsp' attribute must be numeric of length three")
  times <- c(.at(times, 1L), .at(times, 2L), .at(times, 3L)) + 0
  if (rows == 0L) stop("cannot assign 'tsp' to zero-length vector")
  if (times[3L] <= 0 || abs(times[2L] - times[1L] - (rows - 1L) / times[3L]) > 1e-5) {
    stop("invalid time series parameters specified")
  }
  times
}

# Two series meet only at the times that they share.
#' @takes any
Ops.ts <- function(e1, e2) {
  if (!missing(e2) && all(nzchar(.Method))) {
    if (!is.null(dim(e1)) || !is.null(dim(e2))) .refuse("Two time series are combined only if each is a single one.")
    first <- attr(e1, "tsp")
    second <- attr(e2, "tsp")
    from <- max(first[1L], second[1L])
    to <- min(first[2L], second[2L])
    if (first[3L] != second[3L] || from > to) .leave_to_r("Two time series differ in frequency, or do not overlap.")
    shared <- function(x, times) {
      skipped <- (from - times[1L]) * times[3L]
      if (abs(skipped - round(skipped)) > 1e-5) .leave_to_r("Two time series are out of step.")
      values <- unclass(x)[round(skipped) + seq_len(round((to - from) * times[3L]) + 1)]
      ts(unname(values), start = from, frequency = times[3L])[]
    }
    e1 <- shared(e1, first)
    e2 <- shared(e2, second)
  }
  NextMethod(.Generic)
}
