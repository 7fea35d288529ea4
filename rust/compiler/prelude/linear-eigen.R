# eigen(), and its method for a symmetric matrix: reflections to three diagonals, then implicit shifted rotations.

# The band of the symmetric `a`. Column k of `a` is left with the k-th reflector below its diagonal.
.tridiagonal_form <- function(a) {
  n <- nrow(a)
  off <- numeric(n)
  weights <- numeric(n)
  pulls <- numeric(n)
  for (k in .linear_span(1L, n - 1L)) {
    count <- .sure_length(n - k)
    reflector <- .reflector(a, k + 1L + (k - 1L) * n, 1L, count)
    .at(a, k + 1L, k) <- reflector$head
    .at(off, k) <- reflector$image
    .at(weights, k) <- reflector$weight
    for (j in .any_order(count)) {
      pull <- 0
      for (i in seq_len(count)) pull <- pull + .at(a, k + i, k + j) * .at(a, k + i, k)
      .at(pulls, j) <- pull * reflector$weight
    }
    excess <- .plain_sum(.generate(count, function(i) .at(pulls, i) * .at(a, k + i, k))) * reflector$weight / 2
    for (i in .any_order(count)) .at(pulls, i) <- .at(pulls, i) - excess * .at(a, k + i, k)
    for (j in .any_order(count)) {
      own <- .at(a, k + j, k)
      pull <- .at(pulls, j)
      for (i in seq_len(count)) {
        .at(a, k + i, k + j) <- .at(a, k + i, k + j) - (.at(a, k + i, k) * pull + .at(pulls, i) * own)
      }
    }
  }
  list(diagonal = .matrix_line(a, 1L, n + 1L, n), off = off, reflectors = a, weights = weights)
}

# The band's eigenvalues and vectors, in no order. Each sweep chases a bulge down the last block that is still coupled.
.tridiagonal_eigen <- function(diagonal, off) {
  .refuse_derivative("eigen()")
  n <- length(diagonal)
  vectors <- .linear_identity(n)
  high <- n
  sweeps <- 0L
  repeat {
    while (high > 1L && !.band_couples(diagonal, off, high - 1L)) high <- high - 1L
    if (high <= 1L) break
    sweeps <- sweeps + 1L
    .check_sweeps(sweeps, n)
    low <- .band_block_start(diagonal, off, high)
    own <- .at(diagonal, low)
    link <- .at(off, low)
    lead <- own - .wilkinson_shift(.at(diagonal, high - 1L), .at(off, high - 1L), .at(diagonal, high))
    bulge <- link
    for (k in .linear_span(low, high - 1L)) {
      turn <- .rotation(lead, bulge)
      following <- .at(diagonal, k + 1L)
      beyond <- .at(off, k + 1L)
      mixed <- (following - own) * turn$sine + 2 * turn$cosine * link
      if (k > low) .at(off, k - 1L) <- turn$size
      .at(diagonal, k) <- own + turn$sine * mixed
      own <- following - turn$sine * mixed
      lead <- turn$cosine * mixed - link
      bulge <- turn$sine * beyond
      link <- turn$cosine * beyond
      vectors <- .rotate_columns(vectors, k, k + 1L, turn)
    }
    .at(diagonal, high) <- own
    .at(off, high - 1L) <- lead
    if (low > 1L) .at(off, low - 1L) <- 0
  }
  list(values = diagonal, vectors = vectors)
}

# Of the symmetric matrix in the lower triangle of `x`. The vectors have any signs.
.eigen_symmetric <- function(x) {
  .quietly({
    n <- nrow(x)
    a <- .generate_matrix(n, n, function(i, j) .at(x, .greater(i, j), .lesser(i, j)))
    shift <- .moment_shift(.bare(a))
    band <- .tridiagonal_form(a * .ldexp(1, -shift))
    found <- .tridiagonal_eigen(band$diagonal, band$off)
    vectors <- found$vectors
    for (step in .linear_span(2L, n - 1L)) {
      k <- n - step
      v <- .matrix_line(band$reflectors, k + 1L + (k - 1L) * n, 1L, step)
      vectors <- .reflect_lines(vectors, v, .at(band$weights, k), k + 1L, 1L, n, n)
    }
    positions <- .descending_positions(found$values, TRUE)
    unit <- .ldexp(1, shift)
    list(
      values = .generate(n, function(j) .at(found$values, .at(positions, j)) * unit),
      vectors = .generate_matrix(n, n, function(i, j) .at(vectors, i, .at(positions, j)))
    )
  })
}

# The eigenvectors of a symmetric 2 by 2 matrix, with the signs of LAPACK's closed form.
.eigen_pair <- function(first, off, second) {
  gap <- first - second
  lead <- gap + (if (gap >= 0) 1 else -1) * .hypot(gap, 2 * off)
  slope <- if (abs(lead) > abs(2 * off)) c(-2 * off / lead, 1) else c(1, if (off == 0) 0 else -lead / (2 * off))
  unit <- slope / .hypot(slope[1L], slope[2L])
  turn <- function(v) c(-v[2L], v[1L])
  positive <- first + second >= 0
  if (positive == (gap >= 0)) unit <- turn(unit)
  vectors <- if (positive) c(unit, turn(unit)) else c(turn(unit), unit)
  dim(vectors) <- c(2L, 2L)
  vectors
}

# As isSymmetric() decides: by the mean relative difference of the cells that differ from their mirror images.
.is_nearly_symmetric <- function(a) {
  gaps <- abs(.bare(a) - .bare(t(a)))
  count <- .count(gaps > 0)
  size <- .plain_sum(abs(.bare(a)) * (gaps > 0))
  tolerance <- 100 * .epsilon()
  .plain_sum(gaps) <= tolerance * (if (size > tolerance * count) size else count)
}

# Most matrices are symmetric, but not those that are written with unequal constants across the diagonal.
.takes_as_symmetric <- function(a) {
  differs <- .count(.bare(a) != .bare(t(a))) > 0L
  if (.is_constant(differs) && differs) .rarely(.is_nearly_symmetric(a)) else !.rarely(!.is_nearly_symmetric(a))
}

.eigen_result <- function(values, vectors, only.values) {
  if (only.values) return(list(values = values, vectors = NULL))
  result <- list(values = values, vectors = vectors)
  class(result) <- "eigen"
  result
}

#' @takes data.frame @forces x symmetric only.values @single symmetric
eigen <- function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  if (!only.values) {
    known <- .by_r("base::eigen", x, symmetric = symmetric)
    if (!is.null(known)) return(known)
  }
  a <- .linear_matrix(.matrix_if_frame(x))
  n <- nrow(a)
  if (n == 0L) stop("0 x 0 matrix")
  if (n != ncol(a)) stop("non-square matrix in 'eigen'")
  if (.count(!is.finite(a)) > 0L) stop("infinite or missing values in 'x'")
  if (if (missing(symmetric)) !.takes_as_symmetric(a) else !symmetric) {
    found <- .eigen_general(a, .is_taken_as_real())
    if (found$is_complex) return(.eigen_result(found$values, found$vectors, only.values))
    return(.eigen_result(Re(found$values), Re(found$vectors), only.values))
  }
  found <- .eigen_symmetric(a)
  vectors <- if (.is_constant(n) && n <= 2L) {
    if (n == 1L) .linear_identity(1L) else .eigen_pair(.at(a, 1L, 1L), .at(a, 2L, 1L), .at(a, 2L, 2L))
  } else {
    .scaled_columns(found$vectors, .column_signs(found$vectors))
  }
  .eigen_result(found$values, vectors, only.values)
}
