# matrixStats' functions of a vector. Tested against matrixStats 0.63.0 and 1.5.0.

# The values that count, and their weights.
.stat_weighted_sample <- function(x, w, idxs, na.rm) {
  values <- as.double(.stat_vector(x, idxs, FALSE))
  if (!is.null(w)) .stat_check_weights(w, length(x))
  weights <- if (is.null(w)) rep(1, length(values)) else as.double(.stat_vector(w, idxs, TRUE))
  counts <- weights > 0 & !(na.rm & is.na(values))
  if (.rarely(.count(counts) < 2L || .count(!is.finite(values) & (counts | !na.rm)) + .count(is.na(weights)) > 0L)) {
    .leave_to_r("A weighted statistic has fewer than two values, or one that is not finite.")
  }
  list(x = .keep(values, counts), y = .keep(weights, counts))
}

.stat_vector <- function(x, idxs, takes_logical) {
  .stat_check(x, takes_logical)
  .stat_check_positions(idxs)
  if (is.null(idxs)) .bare(x) else .bare(x)[.bare(idxs)]
}

#' @forces lx idxs
`matrixStats::logSumExp` <- function(lx, idxs = NULL, na.rm = FALSE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  .stat_log_sum_exp(.stat_vector(lx, idxs, TRUE), na.rm)
}

#' @forces x idxs
`matrixStats::sum2` <- function(x, idxs = NULL, na.rm = FALSE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  total <- .stat_sum(.stat_vector(x, idxs, TRUE), na.rm)
  if (is.double(x)) return(total)
  if (.rarely(isTRUE(abs(total) > .largest_count()))) .leave_to_r("A sum of integers overflows.")
  as.integer(total)
}

#' @forces x idxs
`matrixStats::mean2` <- function(x, idxs = NULL, na.rm = FALSE, refine = TRUE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  .stat_check_flag(refine)
  .stat_mean(.stat_vector(x, idxs, TRUE), na.rm)
}

#' @forces x idxs
`matrixStats::count` <- function(x, idxs = NULL, value = TRUE, na.rm = FALSE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  if (!is.null(dim(x))) .refuse("count() is compiled for a vector.")
  .stat_count(.stat_vector(x, idxs, TRUE), value, na.rm)
}

#' @forces x idxs
`matrixStats::anyMissing` <- function(x, idxs = NULL, ...) {
  .check_no_dots(...)
  .moment_has_na(.stat_vector(x, idxs, TRUE))
}

#' @forces x idxs
`matrixStats::weightedMean` <- function(x, w = NULL, idxs = NULL, na.rm = FALSE, refine = FALSE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  .stat_check_flag(refine)
  values <- as.double(.stat_vector(x, idxs, TRUE))
  if (is.null(w)) return(.stat_mean(values, na.rm))
  .stat_check_weights(w, length(x))
  weights <- as.double(.stat_vector(w, idxs, TRUE))
  if (.rarely(.moment_has_na(weights))) .leave_to_r("A position is beyond the weights.")
  .stat_weighted_mean(values, weights, na.rm)
}

#' @forces x w idxs
`matrixStats::weightedVar` <- function(x, w = NULL, idxs = NULL, na.rm = FALSE, center = NULL, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  if (!is.null(center)) .refuse("weightedVar() is not compiled with 'center'.")
  sample <- .stat_weighted_sample(x, w, idxs, na.rm)
  total <- .sum(sample$y)
  .sum(sample$y * (sample$x - .sum(sample$y * sample$x) / total)^2) / (total - 1)
}

# Each value stands in the middle of its weight, and the median is read off the line between them.
#' @forces x idxs
`matrixStats::weightedMedian` <- function(x, w = NULL, idxs = NULL, na.rm = FALSE, ...) {
  .check_no_dots(...)
  .stat_check_flag(na.rm)
  sample <- .points_sorted(.stat_weighted_sample(x, w, idxs, na.rm))
  n <- length(sample$x)
  middles <- cumsum(sample$y) - sample$y / 2
  half <- .sum(sample$y) / 2
  below <- .lesser(.greater(.bin_search(half, middles, FALSE), 1L), n - 1L)
  is_unsettled <- function(i) .count(sample$x == .at(sample$x, i) & sample$y != .at(sample$y, i)) > 0L
  # The package's sort is not stable.
  if (is_unsettled(below) || is_unsettled(below + 1L)) .leave_to_r("Tied values at a weighted median differ in weight.")
  .interpolate(middles, sample$x, half, FALSE, .at(sample$x, 1L), .at(sample$x, n), 0)
}
