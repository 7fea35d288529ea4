# How matrixStats walks over rows or columns. Tested against matrixStats 0.63.0 and 1.5.0.

# The chosen cells `x`, and the `count` lines along `axis`. Before version 1.0 few functions kept names unasked.
.margin_view <- function(x, rows, cols, axis, takes_logical, na.rm, useNames, ..., was_named = FALSE) {
  .check_no_dots(...)
  if (!is.matrix(x)) .refuse("matrixStats' row and column functions are compiled for a matrix.")
  .stat_check(x, takes_logical)
  .stat_check_flag(na.rm)
  .stat_check_positions(rows)
  .stat_check_positions(cols)
  if (!missing(useNames) && !isTRUE(.constant(useNames)) && !isFALSE(.constant(useNames))) {
    .refuse("'useNames' must be TRUE or FALSE.")
  }
  is_named <- !is.null(dimnames(x)) &&
    if (missing(useNames)) was_named || .package_version("matrixStats") >= 100L else .constant(useNames)
  if (!is_named) dimnames(x) <- NULL
  if (!is.null(rows)) x <- x[rows, , drop = FALSE]
  if (!is.null(cols)) x <- x[, cols, drop = FALSE]
  if (is_named && .rarely(length(x) == 0L)) .leave_to_r("A matrix with names is empty.")
  line <- function(k) if (axis == 1L) .generate(ncol(x), function(j) .at(x, k, j)) else .moment_column(x, k)
  list(x = x, axis = axis, count = dim(x)[axis], size = dim(x)[3L - axis], line = line, names = .axis_names(x, axis))
}

.margin_values <- function(view, f, ...) {
  .with_names(.generate(view$count, function(k) f(view$line(k), ...)), view$names)
}

# Likewise, for `f(line, centre)`.
.margin_spreads <- function(view, center, is_whole, f) {
  if (!is.null(center)) {
    if (!is_whole || !is.numeric(center)) .refuse("'center' is compiled only as numbers, without 'rows' and 'cols'.")
    if (.rarely(length(center) != view$count || anyNA(center))) .leave_to_r("'center' has not a number for each line.")
  }
  values <- .generate(view$count, function(k) f(view$line(k), if (!is.null(center)) as.double(.at(center, k))))
  .with_names(values, view$names)
}

.margin_variances <- function(view, na.rm, center, is_whole) {
  .margin_spreads(view, center, is_whole, function(line, centre) .stat_variance(line, na.rm, centre))
}

.margin_mads <- function(view, na.rm, constant, center, is_whole) {
  .margin_spreads(view, center, is_whole, function(line, centre) .stat_mad(line, na.rm, as.double(constant), centre))
}

.margin_verdicts <- function(view, value, na.rm, otherwise) {
  .margin_values(view, function(line) {
    matches <- .stat_matches(if (is.logical(value) && !is.na(.constant(value))) as.logical(line) else line, value)
    .stat_verdict(matches, na.rm, otherwise)
  })
}

.margin_weighted_means <- function(x, w, rows, cols, axis, na.rm, useNames, ...) {
  view <- .margin_view(x, rows, cols, axis, TRUE, na.rm, useNames, ..., was_named = is.null(w))
  if (is.null(w)) return(.margin_values(view, .stat_mean, na.rm))
  if (missing(useNames) && !is.null(dimnames(x)) && .package_version("matrixStats") < 100L) {
    .refuse("The names of weighted means are compiled only if 'useNames' is given.")
  }
  .stat_check_weights(w, dim(x)[3L - axis])
  weights <- as.double(.stat_vector(w, if (axis == 1L) cols else rows, TRUE))
  if (.rarely(.count(weights > 0) == 0L || .moment_has_na(weights))) .leave_to_r("No weight is positive.")
  .margin_values(view, function(line) .stat_weighted_mean(as.double(line), weights, na.rm))
}
