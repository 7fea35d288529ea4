# Time series as objects: their times, their overlap, and lagged views of them.

# The start, end and frequency of `x`, which need not be a time series.
.series_span <- function(x) if (is.null(attr(x, "tsp"))) c(1, NROW(x), 1) else attr(x, "tsp")

.as_series <- function(values, times) {
  attr(values, "tsp") <- times
  class(values) <- "ts"
  values
}

# `values` as the series that follows one with these `times`.
.series_sequel <- function(values, times) {
  start <- times[2L] + 1 / times[3L]
  .as_series(values, c(start, start + (length(values) - 1L) / times[3L], times[3L]))
}

# How far apart two times may be and count as one. A float cannot tell the hours of a year.
.series_slack <- function(time) if (.is_single()) 1e-5 + 4 * .epsilon() * abs(time) else 1e-5

# What R's own functions are given for the option "ts.eps" in single precision, as a share of one period.
.series_float_tolerance <- function() max(0.01, .option("ts.eps"))

# Whether floats hold the times well within that. Steps of a power of two are exact.
.series_suits_floats <- function(times) {
  periods <- max(abs(times[1:2])) * times[3L]
  !isTRUE(periods * .epsilon() >= if (times[3L] == .ldexp(1, .ilogb(times[3L]))) 0.5 else 0.004)
}

.series_check <- function(x) {
  if (is.list(x) || is.character(x) || is.complex(x) || is.null(x) || length(dim(x)) > 2L) {
    .refuse("A time series is compiled only for a vector or matrix of real numbers.")
  }
  if (NROW(x) == 0L) stop("'ts' object must have one or more observations")
}

# The bare values of two single series at the times that they share, and those `times`.
.series_overlap <- function(x, y) {
  first <- .series_span(x)
  second <- .series_span(y)
  from <- max(first[1L], second[1L])
  to <- min(first[2L], second[2L])
  if (first[3L] != second[3L] || from > to) .leave_to_r("Two time series differ in frequency, or do not overlap.")
  shared <- function(values, times) {
    skipped <- (from - times[1L]) * times[3L]
    if (abs(skipped - round(skipped)) > .series_slack(from * times[3L])) {
      .leave_to_r("Two time series are out of step.")
    }
    unname(unclass(values)[round(skipped) + seq_len(round((to - from) * times[3L]) + 1)])
  }
  list(x = shared(x, first), y = shared(y, second), times = c(from, to, first[3L]))
}

embed <- function(x, dimension = 1) {
  if (is.list(x) || is.factor(x) || (!is.null(dim(x)) && length(dim(x)) != 2L)) {
    .refuse("`embed()` needs a vector or a matrix.")
  }
  n <- NROW(x)
  series <- NCOL(x)
  if (dimension < 1 || dimension > n) stop("wrong embedding dimension")
  if (.rarely(dimension != floor(dimension))) .leave_to_r("The dimension of `embed()` is not a whole number.")
  if (!is.null(names(dimension))) .leave_to_r("The dimension of `embed()` has a name.")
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
  if (.is_single() && !.series_suits_floats(times)) .leave_to_r("A float cannot tell the times of a series apart.")
  if (times[3L] <= 0 || abs(times[2L] - times[1L] - (rows - 1L) / times[3L]) > .series_slack(times[2L])) {
    stop("invalid time series parameters specified")
  }
  times
}

# Two series meet only at the times that they share.
#' @takes any
Ops.ts <- function(e1, e2) {
  if (!missing(e2) && all(nzchar(.Method))) {
    if (!is.null(dim(e1)) || !is.null(dim(e2))) .refuse("Two time series are combined only if each is a single one.")
    shared <- .series_overlap(e1, e2)
    e1 <- ts(shared$x, start = shared$times[1L], frequency = shared$times[3L])[]
    e2 <- .as_series(shared$y, attr(e1, "tsp"))
  }
  NextMethod(.Generic)
}
