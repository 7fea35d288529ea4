# matrixStats' summaries of each row or column. Tested against matrixStats 0.63.0 and 1.5.0.
#
# Versions differ in the order of the later formals, so those are taken only by name.

#' @forces x rows cols
`matrixStats::rowSums2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), .stat_sum, na.rm)
}

#' @forces x rows cols
`matrixStats::colSums2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), .stat_sum, na.rm)
}

#' @forces x rows cols
`matrixStats::rowMeans2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), .stat_mean, na.rm)
}

#' @forces x rows cols
`matrixStats::colMeans2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), .stat_mean, na.rm)
}

#' @forces x rows cols
`matrixStats::rowVars` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., center = NULL, useNames) {
  view <- .margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ..., was_named = !is.null(center))
  .margin_variances(view, na.rm, center, is.null(rows) && is.null(cols))
}

#' @forces x rows cols
`matrixStats::colVars` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., center = NULL, useNames) {
  view <- .margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ..., was_named = !is.null(center))
  .margin_variances(view, na.rm, center, is.null(rows) && is.null(cols))
}

#' @forces x rows cols
`matrixStats::rowSds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., center = NULL, useNames) {
  view <- .margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ..., was_named = !is.null(center))
  sqrt(.margin_variances(view, na.rm, center, is.null(rows) && is.null(cols)))
}

#' @forces x rows cols
`matrixStats::colSds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., center = NULL, useNames) {
  view <- .margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ..., was_named = !is.null(center))
  sqrt(.margin_variances(view, na.rm, center, is.null(rows) && is.null(cols)))
}

#' @forces x rows cols
`matrixStats::rowMedians` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ...), .stat_median, na.rm)
}

#' @forces x rows cols
`matrixStats::colMedians` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ...), .stat_median, na.rm)
}

#' @forces x rows cols @single constant
`matrixStats::rowMads` <- function(x, rows = NULL, cols = NULL, center = NULL, constant = 1.4826, na.rm = FALSE, ...,
                                   useNames) {
  view <- .margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ...)
  .margin_mads(view, na.rm, constant, center, is.null(rows) && is.null(cols))
}

#' @forces x rows cols @single constant
`matrixStats::colMads` <- function(x, rows = NULL, cols = NULL, center = NULL, constant = 1.4826, na.rm = FALSE, ...,
                                   useNames) {
  view <- .margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ...)
  .margin_mads(view, na.rm, constant, center, is.null(rows) && is.null(cols))
}

#' @forces x rows cols
`matrixStats::rowIQRs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), .stat_iqr, na.rm)
}

#' @forces x rows cols
`matrixStats::colIQRs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), .stat_iqr, na.rm)
}

#' @forces x rows cols
`matrixStats::rowMins` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ...), .stat_extreme, na.rm, FALSE)
}

#' @forces x rows cols
`matrixStats::colMins` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ...), .stat_extreme, na.rm, FALSE)
}

#' @forces x rows cols
`matrixStats::rowMaxs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ...), .stat_extreme, na.rm, TRUE)
}

#' @forces x rows cols
`matrixStats::colMaxs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ...), .stat_extreme, na.rm, TRUE)
}

#' @forces x rows cols
`matrixStats::rowProds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), .stat_product, na.rm)
}

#' @forces x rows cols
`matrixStats::colProds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), .stat_product, na.rm)
}

#' @forces lx rows cols
`matrixStats::rowLogSumExps` <- function(lx, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  view <- .margin_view(lx, rows, cols, 1L, TRUE, na.rm, useNames, ..., was_named = TRUE)
  .margin_values(view, .stat_log_sum_exp, na.rm)
}

#' @forces lx rows cols
`matrixStats::colLogSumExps` <- function(lx, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  view <- .margin_view(lx, rows, cols, 2L, TRUE, na.rm, useNames, ..., was_named = TRUE)
  .margin_values(view, .stat_log_sum_exp, na.rm)
}

#' @forces x w
`matrixStats::rowWeightedMeans` <- function(x, w = NULL, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_weighted_means(x, w, rows, cols, 1L, na.rm, useNames, ...)
}

#' @forces x w
`matrixStats::colWeightedMeans` <- function(x, w = NULL, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_weighted_means(x, w, rows, cols, 2L, na.rm, useNames, ...)
}

#' @forces x rows cols @open value
`matrixStats::rowCounts` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), .stat_count, value, na.rm)
}

#' @forces x rows cols @open value
`matrixStats::colCounts` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), .stat_count, value, na.rm)
}

#' @forces x rows cols @open value
`matrixStats::rowAnys` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_verdicts(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), value, na.rm, FALSE)
}

#' @forces x rows cols @open value
`matrixStats::colAnys` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_verdicts(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), value, na.rm, FALSE)
}

#' @forces x rows cols @open value
`matrixStats::rowAlls` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_verdicts(.margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ...), value, na.rm, TRUE)
}

#' @forces x rows cols @open value
`matrixStats::colAlls` <- function(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, ..., useNames) {
  .margin_verdicts(.margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ...), value, na.rm, TRUE)
}

#' @forces x rows cols
`matrixStats::rowAnyNAs` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 1L, TRUE, FALSE, useNames, ...), .moment_has_na)
}

#' @forces x rows cols
`matrixStats::colAnyNAs` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_values(.margin_view(x, rows, cols, 2L, TRUE, FALSE, useNames, ...), .moment_has_na)
}
