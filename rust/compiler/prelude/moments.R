# Variances, correlations and other moments of vectors, matrices and data frames.

.moment_column <- function(x, j) .generate(dim(x)[1L], function(i) .at(x, i, j))

.moment_by_column <- function(x, f) .generate(dim(x)[2L], function(j) f(.moment_column(x, j)))

# A double matrix with no other attributes; a vector is one column.
.moment_matrix <- function(x) {
  values <- as.double(.bare(x))
  dim(values) <- if (length(dim(x)) == 2L) dim(x) else c(length(x), 1L)
  values
}

# The columns of `x`, or of their ranks, with what every cell of a covariance matrix needs of them. For a matrix with
# itself, R takes the roots of the rounded variances.
.moment_columns <- function(x, method, alone) {
  if (method == "spearman") for (j in seq_len(dim(x)[2L])) x[, j] <- .rank_known(.moment_column(x, j), "average")
  spread <- function(v) {
    if (method == "kendall") return(sqrt(.moment_concordance(v, v)))
    own <- .moment_summary(v)
    if (!alone) return(.moment_spread(own))
    sqrt(.ldexp(.at(.moment_scaled_covariance(v, own, NULL, own), 1L), .quietly(2L * own$shift)))
  }
  list(
    values = x, absent = .moment_by_column(x, .moment_has_na), means = .moment_by_column(x, .moment_mean),
    shifts = .moment_by_column(x, .moment_shift), spreads = .quietly(.moment_by_column(x, spread))
  )
}

.moment_cell <- function(a, i, b, j, method, correlate) {
  if (.at(a$absent, i) || .at(b$absent, j)) return(NA_real_)
  x <- .moment_column(a$values, i)
  y <- .moment_column(b$values, j)
  covariance <- if (method == "kendall") {
    .moment_concordance(x, y)
  } else {
    side <- function(columns, k) list(centre = .at(columns$means, k), shift = .at(columns$shifts, k))
    scaled <- .moment_scaled_covariance(x, side(a, i), y, side(b, j))
    .ldexp(.at(scaled, 1L), .quietly(.at(a$shifts, i) + .at(b$shifts, j)))
  }
  if (correlate) .moment_correlation(covariance, .at(a$spreads, i), .at(b$spreads, j)) else covariance
}

# With many cells, each member of a team sums its own, so that no partial sums need be joined. Columns j and p + 1 - j
# of a triangle together have p + 1 cells.
.moment_cells_apart <- function(cells, is_triangle, cell) {
  p <- nrow(cells)
  run <- p + is_triangle
  for (k in .any_order(.quietly(.sure_length(if (is_triangle) p * (p + 1) / 2 else length(cells))))) {
    place <- .quietly({
      j <- (k - 1L) %/% run + 1L
      i <- k - (j - 1L) * run
      if (is_triangle && i > j) c(i - j, run - j) else c(i, j)
    })
    value <- cell(place[1L], place[2L])
    .at(cells, place[1L], place[2L]) <- value
    if (is_triangle) .at(cells, place[2L], place[1L]) <- value
  }
  cells
}

# `y` is NULL for the symmetric matrix of `x` alone, of which one triangle is computed.
.moment_cells <- function(x, y, pairwise, method, correlate) {
  other <- if (is.null(y)) x else y
  if (!pairwise) {
    a <- .moment_columns(x, method, is.null(y))
    b <- if (is.null(y)) a else .moment_columns(y, method, FALSE)
  }
  cells <- .generate_matrix(dim(x)[2L], dim(other)[2L], function(i, j) NA_real_)
  cell <- function(i, j) if (correlate && is.null(y) && i == j) 1 else .moment_cell(a, i, b, j, method, correlate)
  if (!pairwise && length(cells) >= 100L && .in_team() && dim(x)[1L] >= 2L) {
    return(.moment_cells_apart(cells, is.null(y), cell))
  }
  for (j in seq_len(if (dim(x)[1L] < 2L) 0L else dim(other)[2L])) {
    for (i in seq_len(if (is.null(y)) j else dim(x)[2L])) {
      value <- if (pairwise) {
        .moment_complete_pair(.moment_column(x, i), .moment_column(other, j), method, correlate, TRUE)
      } else {
        cell(i, j)
      }
      .at(cells, i, j) <- value
      if (is.null(y)) .at(cells, j, i) <- value
    }
  }
  cells
}

.moment_matrices <- function(x, y, use, method, correlate) {
  left <- .moment_matrix(x)
  right <- if (!is.null(y)) .moment_matrix(y)
  if (!is.null(y) && dim(left)[1L] != dim(right)[1L]) stop("incompatible dimensions")
  if (use == "complete.obs" || use == "na.or.complete") {
    rows <- if (is.null(y)) complete.cases(left) else complete.cases(left, right)
    if (use == "complete.obs" && .count(rows) == 0L) stop("no complete element pairs")
    left <- left[rows, , drop = FALSE]
    if (!is.null(y)) right <- right[rows, , drop = FALSE]
  }
  if (method != "pearson" && .rarely(dim(left)[1L] < 2L)) .leave_to_r("A rank correlation got fewer than two rows.")
  cells <- .moment_cells(left, right, use == "pairwise.complete.obs", method, correlate)
  row_labels <- if (length(dim(x)) == 2L) dimnames(x)[[2L]]
  column_labels <- if (is.null(y)) row_labels else if (length(dim(y)) == 2L) dimnames(y)[[2L]]
  if (!is.null(row_labels) || !is.null(column_labels)) dimnames(cells) <- list(row_labels, column_labels)
  cells
}

.moment_use <- function(use) {
  choices <- c("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
  choice <- pmatch(use, choices)
  if (is.na(choice)) stop("invalid 'use' argument")
  choices[choice]
}

.moment_covariance <- function(x, y, use, method, correlate) {
  if (is.list(x) || is.list(y) || is.character(x) || is.character(y) || is.complex(x) || is.complex(y)) {
    .refuse("Variances and correlations need real numbers.")
  }
  if (use == "all.obs" && (.moment_has_na(x) || .moment_has_na(y))) stop("missing observations in cov/cor")
  if ((use == "all.obs" || use == "pairwise.complete.obs") && length(x) == 0L) {
    if (method == "pearson") stop("'x' is empty") else .leave_to_r("A rank correlation got no values.")
  }
  if (length(dim(x)) == 2L || length(dim(y)) == 2L) return(.moment_matrices(x, y, use, method, correlate))
  x <- as.double(.bare(x))
  whole <- use == "everything" || use == "all.obs"
  if (is.null(y)) {
    if (use == "complete.obs" && .count(!is.na(x)) == 0L) stop("no complete element pairs")
    return(.moment_variance(if (whole) x else .keep(x, !is.na(x))))
  }
  y <- as.double(.bare(y))
  if (length(x) != length(y)) stop("incompatible dimensions")
  if (use == "complete.obs" && .count(!is.na(x) & !is.na(y)) == 0L) stop("no complete element pairs")
  if (whole) return(.moment_pair(x, y, method, correlate))
  .moment_complete_pair(x, y, method, correlate, use == "pairwise.complete.obs")
}

.moment_check_not_factor <- function(x) {
  if (is.factor(x)) {
    stop(paste0(
      "Calling var(x) on a factor x is defunct.\n",
      "  Use something like 'all(duplicated(x)[-1L])' to test for a constant vector."
    ))
  }
}

#' @takes data.frame @ignores ts @forces use na.rm/use x y
var <- function(x, y = NULL, na.rm = FALSE, use) {
  if (is.null(x)) stop("'x' is NULL")
  .moment_check_not_factor(x)
  .moment_check_not_factor(y)
  rule <- if (!missing(use)) .moment_use(use) else if (na.rm) "na.or.complete" else "everything"
  .moment_covariance(.matrix_if_frame(x), .matrix_if_frame(y), rule, "pearson", FALSE)
}

#' @ignores ts @forces na.rm x
sd <- function(x, na.rm = FALSE) {
  .moment_check_not_factor(x)
  if (is.list(x) || is.character(x) || is.complex(x)) .refuse("`sd()` needs a numeric vector.")
  values <- as.double(.bare(x))
  .quietly(sqrt(.moment_variance(if (na.rm) .keep(values, !is.na(values)) else values)))
}

.moment_check_two <- function(x, y) {
  if (is.null(y) && length(dim(x)) != 2L) stop("supply both 'x' and 'y' or a matrix-like 'x'")
}

#' @takes data.frame @ignores ts @forces use method y x
cov <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  method <- match.arg(method)
  use <- .moment_use(use)
  .moment_check_two(x, y)
  if (is.factor(x) || is.factor(y)) .refuse("`cov()` cannot take a factor.")
  if (method != "pearson" && use == "pairwise.complete.obs") stop("cannot handle 'pairwise.complete.obs'")
  .moment_covariance(.matrix_if_frame(x), .matrix_if_frame(y), use, method, FALSE)
}

#' @takes data.frame @ignores ts @forces use method y x
cor <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  method <- match.arg(method)
  use <- .moment_use(use)
  .moment_check_two(x, y)
  if (is.null(x) || is.factor(x) || is.character(x)) stop("'x' must be numeric")
  if (is.factor(y) || is.character(y)) stop("'y' must be numeric")
  .moment_covariance(.matrix_if_frame(x), .matrix_if_frame(y), use, method, TRUE)
}

#' @generic
weighted.mean <- function(x, w, ..., na.rm = FALSE) {
  if (is.list(x) || is.factor(x) || is.complex(x)) .refuse("`weighted.mean()` needs real numbers.")
  values <- as.double(.bare(x))
  if (missing(w)) {
    if (na.rm) values <- .keep(values, !is.na(values))
    return(.sum(values) / length(values))
  }
  if (length(w) != length(x)) stop("'x' and 'w' must have the same length")
  given <- as.double(.bare(w))
  weights <- .generate(length(values), function(i) if (na.rm && is.na(.at(values, i))) 0 else .at(given, i))
  terms <- .generate(length(values), function(i) {
    weight <- .at(weights, i)
    if (is.na(weight)) NA_real_ else if (weight == 0) 0 else .at(values, i) * weight
  })
  total <- .sum(terms)
  if (is.na(total)) total else total / .sum(weights)
}

# One statistic of the known values in each column, named as the columns are.
.scale_statistic <- function(x, f) {
  result <- .moment_by_column(x, function(column) {
    known <- .generate(length(column), function(i) if (is.na(.at(column, i))) 0 else as.double(.at(column, i)))
    f(known, .count(!is.na(column)))
  })
  names(result) <- dimnames(x)[[2L]]
  result
}

.scale_spread_over <- function(x, by) .generate(length(x), function(k) .at(by, (k - 1L) %/% dim(x)[1L] + 1L))

#' @generic @takes data.frame @open center scale
scale <- function(x, center = TRUE, scale = TRUE) {
  if (is.complex(x)) .refuse("scale() cannot be compiled for complex numbers.")
  x <- as.matrix(.matrix_if_frame(x))
  if (is.logical(center)) center <- if (center) .scale_statistic(x, function(v, n) .sum(v, n))
  if (!is.null(center)) {
    if (length(center) != dim(x)[2L]) stop("length of 'center' must equal the number of columns of 'x'")
    x <- x - .scale_spread_over(x, center)
  }
  if (is.logical(scale)) scale <- if (scale) .scale_statistic(x, function(v, n) sqrt(.sum(v * v) / max(1L, n - 1L)))
  if (!is.null(scale)) {
    if (length(scale) != dim(x)[2L]) stop("length of 'scale' must equal the number of columns of 'x'")
    x <- x / .scale_spread_over(x, scale)
  }
  if (!is.null(center)) attr(x, "scaled:center") <- center
  if (!is.null(scale)) attr(x, "scaled:scale") <- scale
  x
}
