# Householder QR in LINPACK's storage, where a column that adds nothing to those before it moves to the end.

.qr_column <- function(a, from, j) {
  .quietly(.generate(.sure_length(nrow(a) - from + 1L), function(i) .at(a, from + i - 1L, j)))
}

.qr_column_norm <- function(a, from, j) {
  column <- .qr_column(a, from, j)
  size <- .quietly(sqrt(.plain_sum(column^2)))
  edge <- if (.is_single()) 1e15 else 1e140
  if (!.rarely_in_step(!isTRUE(size > 1 / edge & size < edge))) return(size)
  # The squares may have left the range of doubles.
  size <- 0
  for (value in column) size <- .hypot(size, value)
  size
}

# Reflects column `k`, whose norm from the diagonal down is `size`, and those after it. Gives `a` and its `lead`.
.qr_eliminate <- function(a, k, size) {
  n <- nrow(a)
  lead <- size
  .quietly(if (k < n && size > 0) {
    if (.at(a, k, k) < 0) size <- -size
    for (i in .linear_span(k, n)) .at(a, i, k) <- .at(a, i, k) * (1 / size)
    lead <- 1 + .at(a, k, k)
    .at(a, k, k) <- lead
    for (j in .linear_span(k + 1L, ncol(a))) {
      step <- .plain_sum(.qr_column(a, k, k) * .qr_column(a, k, j)) / lead
      for (i in .linear_span(k, n)) .at(a, i, j) <- .at(a, i, j) - step * .at(a, i, k)
    }
    .at(a, k, k) <- -size
  })
  list(a = a, lead = lead)
}

.qr_factor <- function(a, tol) {
  n <- nrow(a)
  p <- ncol(a)
  pivot <- .generate(p, identity)
  sizes <- .generate(p, function(j) .qr_column_norm(a, 1L, j))
  qraux <- numeric(p)
  kept <- p
  k <- 1L
  while (k <= p) {
    size <- .qr_column_norm(a, if (k < n) k else n, k)
    original <- .at(sizes, .at(pivot, k))
    if (.rarely_in_step(k <= kept && k <= n && size < tol * if (original == 0) 1 else original)) {
      for (j in .linear_span(k + 1L, p)) {
        for (i in seq_len(n)) {
          cell <- .at(a, i, j)
          .at(a, i, j) <- .at(a, i, j - 1L)
          .at(a, i, j - 1L) <- cell
        }
        column <- .at(pivot, j)
        .at(pivot, j) <- .at(pivot, j - 1L)
        .at(pivot, j - 1L) <- column
      }
      kept <- kept - 1L
      next
    }
    done <- .qr_eliminate(a, k, size)
    a <- done$a
    .at(qraux, k) <- done$lead
    k <- k + 1L
  }
  list(qr = a, rank = if (kept < n) kept else n, qraux = qraux, pivot = pivot)
}

# For columns of moderate size that are all known to be kept. It has no checks, so it vanishes unless it is read.
.qr_factor_whole <- function(a) {
  qraux <- numeric(ncol(a))
  k <- 1L
  .quietly(while (k <= ncol(a)) {
    done <- .qr_eliminate(a, k, sqrt(.plain_sum(.qr_column(a, k, k)^2)))
    a <- done$a
    .at(qraux, k) <- done$lead
    k <- k + 1L
  })
  list(qr = a, rank = ncol(a), qraux = qraux, pivot = .generate(ncol(a), identity))
}

# Q'y if `transpose`, else Qy, from the first `count` reflections.
.qr_reflect <- function(qr, y, transpose, count = qr$rank) {
  a <- qr$qr
  n <- nrow(y)
  .quietly(for (j in seq_len(ncol(y))) {
    for (turn in .linear_span(1L, count)) {
      k <- if (transpose) turn else count + 1L - turn
      lead <- .at(qr$qraux, k)
      if (k < n && lead != 0) {
        below <- .plain_sum(.qr_column(a, k + 1L, k) * .qr_column(y, k + 1L, j))
        step <- (lead * .at(y, k, j) + below) / lead
        .at(y, k, j) <- .at(y, k, j) - step * lead
        for (i in .linear_span(k + 1L, n)) .at(y, i, j) <- .at(y, i, j) - step * .at(a, i, k)
      }
    }
  })
  y
}

# The coefficients in the columns' first order, with NA for those left out.
.qr_coefficients <- function(qr, effects) {
  p <- ncol(qr$qr)
  rank <- qr$rank
  solved <- .generate_matrix(p, ncol(effects), function(i, j) if (i <= rank) .at(effects, i, j) else NA_real_)
  solved <- .linear_substitute(function(i, j) .at(qr$qr, i, j), solved, rank, TRUE)
  result <- solved
  for (j in seq_len(ncol(solved))) {
    for (i in seq_len(p)) .at(result, .at(qr$pivot, i), j) <- .at(solved, i, j)
  }
  result
}

# The part of y inside, or else outside, the span of the first `count` columns.
.qr_project <- function(qr, effects, inside, count = qr$rank) {
  part <- .generate_matrix(nrow(effects), ncol(effects), function(i, j) {
    if ((i <= count) == inside) .at(effects, i, j) else 0
  })
  .qr_reflect(qr, part, FALSE, count)
}

# The factors with the attributes of the matrix that they came from.
.qr_labelled <- function(factors, x) {
  if (!is.matrix(x)) return(.linear_solution(factors$qr, factors$qr, names(x)))
  a <- .like(.bare(factors$qr), x)
  if (!is.null(colnames(x))) colnames(a) <- .values_at(colnames(x), factors$pivot)
  a
}

#' @generic @makes qr @forces x LAPACK tol/LAPACK @single tol
qr <- function(x, tol = 1e-07, LAPACK = FALSE, ...) {
  if (LAPACK) .refuse("qr() is not compiled with 'LAPACK = TRUE'.")
  known <- if (.caller() != "prelude") .by_r("base::qr", x, tol = tol)
  if (!is.null(known)) return(known)
  if (!is.finite(tol)) .leave_to_r("A tolerance is not finite.")
  a <- .linear_matrix(x)
  if (.count(!is.finite(a)) > 0L) stop("NA/NaN/Inf in foreign function call (arg 1)")
  if (.rarely(nrow(a) == 0L)) .leave_to_r("A matrix to be factored has no rows.")
  result <- .qr_factor(a, tol)
  result$qr <- .qr_labelled(result, x)
  class(result) <- "qr"
  result
}

.qr_check <- function(qr) {
  if (!inherits(qr, "qr")) stop("argument is not a QR decomposition")
  if (!is.null(attr(qr, "useLAPACK")) || is.complex(qr$qr)) .refuse("A QR decomposition from LAPACK is not compiled.")
}

.qr_right_side <- function(qr, y, finite = TRUE) {
  .qr_check(qr)
  y <- .linear_matrix(y)
  if (nrow(y) != nrow(qr$qr)) stop("'qr' and 'y' must have the same number of rows")
  if (finite && .rarely(.count(!is.finite(y)) > 0L)) .leave_to_r("A right-hand side is not finite.")
  y
}

qr.qty <- function(qr, y) .like(.bare(.qr_reflect(qr, .qr_right_side(qr, y), TRUE)), y)

qr.qy <- function(qr, y) .like(.bare(.qr_reflect(qr, .qr_right_side(qr, y), FALSE)), y)

qr.coef <- function(qr, y) {
  effects <- .qr_reflect(qr, .qr_right_side(qr, y, FALSE), TRUE)
  labels <- colnames(qr$qr)
  if (!is.null(labels)) labels[qr$pivot] <- colnames(qr$qr)
  .linear_solution(.qr_coefficients(qr, effects), y, labels)
}

qr.resid <- function(qr, y) .like(.bare(.qr_project(qr, .qr_reflect(qr, .qr_right_side(qr, y), TRUE), FALSE)), y)

#' @forces qr k y
qr.fitted <- function(qr, y, k = qr$rank) {
  right <- .qr_right_side(qr, y)
  count <- as.integer(k)
  if (count > qr$rank) stop("'k' is too large")
  if (.rarely(count < 1L)) .leave_to_r("A fit uses no columns.")
  .like(.bare(.qr_project(qr, .qr_reflect(qr, right, TRUE, count), TRUE, count)), y)
}

#' @forces a tol b
qr.solve <- function(a, b, tol = 1e-07) {
  factors <- if (inherits(a, "qr")) a else qr(a, tol = tol)
  n <- nrow(factors$qr)
  p <- ncol(factors$qr)
  if (factors$rank < n && factors$rank < p) stop("singular matrix 'a' in solve")
  if (missing(b) && n != p) stop("only square matrices can be inverted")
  solution <- qr.coef(factors, if (missing(b)) .linear_identity(n) else b)
  .elementwise(function(value) if (is.na(value)) 0 else value, solution)
}

qr.Q <- function(qr, complete = FALSE, Dvec) {
  .qr_check(qr)
  if (!missing(Dvec)) .refuse("qr.Q() is not compiled with 'Dvec'.")
  n <- nrow(qr$qr)
  .qr_reflect(qr, .linear_identity(n, if (complete) n else .least(dim(qr$qr))), FALSE)
}

qr.R <- function(qr, complete = FALSE) {
  .qr_check(qr)
  a <- if (complete) qr$qr else qr$qr[seq_len(.least(dim(qr$qr))), , drop = FALSE]
  .like(.bare(.generate_matrix(nrow(a), ncol(a), function(i, j) if (i <= j) .at(a, i, j) else 0)), a)
}
