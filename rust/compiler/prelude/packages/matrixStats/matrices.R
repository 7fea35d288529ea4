# matrixStats' functions that give a matrix. Tested against matrixStats 0.63.0 and 1.5.0.

# The `size` values of the type of `empty` that `f()` gives for each line, as the lines of a matrix along `axis`.
.margin_matrix <- function(view, size, axis, empty, labels, f) {
  extents <- c(view$count, size)
  result <- .generate_matrix(extents[axis], extents[3L - axis], function(i, j) empty)
  for (k in seq_len(view$count)) {
    values <- f(view$line(k))
    for (i in .any_order(size)) {
      if (axis == 1L) .at(result, k, i) <- .at(values, i) else .at(result, i, k) <- .at(values, i)
    }
  }
  if (axis == 1L) .with_dimnames(result, view$names, labels) else .with_dimnames(result, labels, view$names)
}

.margin_across <- function(view) .axis_names(view$x, 3L - view$axis)

.margin_ranges <- function(view, na.rm) {
  ends <- c(.margin_values(view, .stat_extreme, na.rm, FALSE), .margin_values(view, .stat_extreme, na.rm, TRUE))
  .with_dimnames(matrix(ends, view$count, 2L), view$names, NULL)
}

.margin_quantiles <- function(view, probs, na.rm, type, useNames, drop) {
  if (!is.double(view$x) && .constant(type) != 7L) .refuse("Quantiles of integers are compiled only for type 7.")
  if (.rarely(.count(probs >= 0 & probs <= 1) < max(length(probs), 1L) || !type %in% 1:9 || length(view$x) == 0L)) {
    .leave_to_r("There are no values, or the probabilities or the type of quantiles are odd.")
  }
  is_labelled <- !isFALSE(useNames) || .package_version("matrixStats") < 100L
  labels <- if (is_labelled) .quantile_names(probs, 7L)
  result <- .margin_matrix(view, length(probs), 1L, 0, labels, function(line) {
    .stat_quantiles(line, as.double(probs), na.rm, type)
  })
  if (drop && (length(probs) == 1L || .rarely(view$count == 1L))) drop(result) else result
}

# `step()` takes the running value and the next, neither missing. Integers stay integers.
.margin_running <- function(view, step) {
  is_whole <- .stored_whole(view$x)
  .margin_matrix(view, view$size, view$axis, if (is_whole) 0L else 0, .margin_across(view), function(line) {
    values <- as.double(line)
    if (.rarely(.count(is.nan(values)) > 0L)) .leave_to_r("A running value met NaN.")
    total <- 0
    for (i in seq_along(values)) {
      value <- .at(values, i)
      total <- if (i == 1L || is.na(value)) value else if (is.na(total)) total else step(total, value)
      if (is_whole && isTRUE(abs(total) > .largest_count())) .leave_to_r("A running value of integers overflows.")
      .at(values, i) <- total
    }
    if (is_whole) as.integer(values) else values
  })
}

.margin_differences <- function(view, lag, differences) {
  are_counts <- isTRUE(lag >= 1 && differences >= 1 && lag == floor(lag) && differences == floor(differences))
  if (.rarely(!are_counts || lag * differences >= view$size)) {
    .leave_to_r("Differences leave no values, or their lag or order is odd.")
  }
  lost <- as.integer(lag * differences)
  labels <- .take(.margin_across(view), view$size - lost, function(i) i + lost)
  .margin_matrix(view, view$size - lost, view$axis, .as_type(0L, typeof(view$x)), labels, function(line) {
    if (is.integer(line) && .rarely(.count(abs(line) > 2^(30 - differences)) > 0L)) {
      .leave_to_r("A difference of integers may overflow.")
    }
    for (pass in seq_len(differences)) line <- .diff_once(line, as.integer(lag))
    line
  })
}

.margin_ranks <- function(view, ties.method, axis) {
  if (is.null(ties.method) && .package_version("matrixStats") >= 103L) {
    .refuse("matrixStats warns now and then if 'ties.method' is not given.", "Pass it.")
  }
  ties <- match.arg(ties.method, c("max", "average", "first", "last", "random", "min", "dense"))
  if (ties == "random") .refuse("matrixStats' random ranks are not compiled.")
  .margin_matrix(view, view$size, axis, if (ties == "average") 0 else 0L, .margin_across(view), function(line) {
    if (ties != "dense") return(.rank_known(line, ties))
    lowest <- .rank_known(line, "min")
    distinct <- .running_count(tabulate(lowest, length(line)) > 0L)
    distinct[lowest]
  })
}

#' @forces x rows cols
`matrixStats::rowRanges` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_ranges(.margin_view(x, rows, cols, 1L, FALSE, na.rm, useNames, ...), na.rm)
}

#' @forces x rows cols
`matrixStats::colRanges` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames) {
  .margin_ranges(.margin_view(x, rows, cols, 2L, FALSE, na.rm, useNames, ...), na.rm)
}

#' @forces x @single type
`matrixStats::rowQuantiles` <- function(x, rows = NULL, cols = NULL, probs = c(0, 0.25, 0.5, 0.75, 1), na.rm = FALSE,
                                        type = 7L, ..., useNames, drop = TRUE) {
  view <- .margin_view(x, rows, cols, 1L, TRUE, na.rm, useNames, ..., was_named = TRUE)
  .margin_quantiles(view, probs, na.rm, type, if (!missing(useNames)) useNames, drop)
}

#' @forces x @single type
`matrixStats::colQuantiles` <- function(x, rows = NULL, cols = NULL, probs = c(0, 0.25, 0.5, 0.75, 1), na.rm = FALSE,
                                        type = 7L, ..., useNames, drop = TRUE) {
  view <- .margin_view(x, rows, cols, 2L, TRUE, na.rm, useNames, ..., was_named = TRUE)
  .margin_quantiles(view, probs, na.rm, type, if (!missing(useNames)) useNames, drop)
}

#' @forces x rows cols
`matrixStats::rowCumsums` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 1L, TRUE, FALSE, useNames, ...), `+`)
}

#' @forces x rows cols
`matrixStats::colCumsums` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 2L, TRUE, FALSE, useNames, ...), `+`)
}

#' @forces x rows cols
`matrixStats::rowCumprods` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 1L, TRUE, FALSE, useNames, ...), `*`)
}

#' @forces x rows cols
`matrixStats::colCumprods` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 2L, TRUE, FALSE, useNames, ...), `*`)
}

#' @forces x rows cols
`matrixStats::rowCummins` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 1L, TRUE, FALSE, useNames, ...), .lesser)
}

#' @forces x rows cols
`matrixStats::colCummins` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 2L, TRUE, FALSE, useNames, ...), .lesser)
}

#' @forces x rows cols
`matrixStats::rowCummaxs` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 1L, TRUE, FALSE, useNames, ...), .greater)
}

#' @forces x rows cols
`matrixStats::colCummaxs` <- function(x, rows = NULL, cols = NULL, ..., useNames) {
  .margin_running(.margin_view(x, rows, cols, 2L, TRUE, FALSE, useNames, ...), .greater)
}

#' @forces x rows cols @single lag differences
`matrixStats::rowDiffs` <- function(x, rows = NULL, cols = NULL, lag = 1L, differences = 1L, ..., useNames) {
  .margin_differences(.margin_view(x, rows, cols, 1L, FALSE, FALSE, useNames, ...), lag, differences)
}

#' @forces x rows cols @single lag differences
`matrixStats::colDiffs` <- function(x, rows = NULL, cols = NULL, lag = 1L, differences = 1L, ..., useNames) {
  .margin_differences(.margin_view(x, rows, cols, 2L, FALSE, FALSE, useNames, ...), lag, differences)
}

#' @forces x rows cols
`matrixStats::rowRanks` <- function(x, rows = NULL, cols = NULL, ties.method, ..., useNames) {
  view <- .margin_view(x, rows, cols, 1L, FALSE, FALSE, useNames, ...)
  .margin_ranks(view, if (!missing(ties.method)) .not_null(ties.method), 1L)
}

#' @forces x rows cols
`matrixStats::colRanks` <- function(x, rows = NULL, cols = NULL, ties.method, ..., preserveShape = FALSE, useNames) {
  view <- .margin_view(x, rows, cols, 2L, FALSE, FALSE, useNames, ...)
  .margin_ranks(view, if (!missing(ties.method)) .not_null(ties.method), if (preserveShape) 2L else 1L)
}
