# Singular values and vectors, by Golub and Kahan's method: reflections to two diagonals, then shifted rotations.

# The band of the tall `a`, which is left with the reflectors in its columns and, right of the diagonal, its rows.
.bidiagonal_form <- function(a) {
  m <- nrow(a)
  n <- ncol(a)
  # Column k's reflector is the (2k - 1)th, and row k's the (2k)th.
  images <- numeric(2L * n)
  weights <- numeric(2L * n)
  for (step in .linear_span(1L, 2L * n - 1L)) {
    k <- (step + 1L) %/% 2L
    is_left <- step %% 2L == 1L
    line <- .bidiagonal_line(m, n, k, is_left)
    reflector <- .reflector(a, line$first, line$along, line$count)
    .at(a, line$first) <- reflector$head
    .at(images, step) <- reflector$image
    .at(weights, step) <- reflector$weight
    v <- .matrix_line(a, line$first, line$along, line$count)
    across <- if (is_left) m else 1L
    a <- .reflect_lines(a, v, reflector$weight, line$first + across, line$along, across, (if (is_left) n else m) - k)
  }
  list(
    diagonal = .matrix_line(images, 1L, 2L, n), off = .matrix_line(images, 2L, 2L, n), reflectors = a, weights = weights
  )
}

.bidiagonal_line <- function(m, n, k, is_left) {
  list(
    first = k + (if (is_left) k - 1L else k) * m, along = if (is_left) 1L else m,
    count = if (is_left) m - k + 1L else n - k
  )
}

# The band's singular values, in no order and of either sign, and the vectors of each side.
.bidiagonal_svd <- function(diagonal, off) {
  .refuse_derivative("svd()")
  n <- length(diagonal)
  left <- .linear_identity(n)
  right <- .linear_identity(n)
  high <- n
  sweeps <- 0L
  repeat {
    while (high > 1L && !.band_couples(diagonal, off, high - 1L)) high <- high - 1L
    if (high <= 1L) break
    sweeps <- sweeps + 1L
    .check_sweeps(sweeps, n)
    low <- .band_block_start(diagonal, off, high)
    if (low > 1L) .at(off, low - 1L) <- 0
    zero <- 0L
    for (k in .linear_span(low, high - 1L)) if (abs(.at(diagonal, k)) <= .epsilon() * abs(.at(off, k))) zero <- k
    if (zero > 0L) {
      # A shift cannot pass a zero on the diagonal, but the rest of that row can be rotated away.
      bulge <- .at(off, zero)
      .at(off, zero) <- 0
      for (k in .linear_span(zero + 1L, high)) {
        turn <- .rotation(.at(diagonal, k), bulge)
        .at(diagonal, k) <- turn$size
        bulge <- -turn$sine * .at(off, k)
        .at(off, k) <- turn$cosine * .at(off, k)
        left <- .rotate_columns(left, k, zero, turn)
      }
      next
    }
    own <- .at(diagonal, low)
    link <- .at(off, low)
    # The squares are taken in the block's own scale, so that they do not underflow.
    unit <- 1 / (abs(own) + abs(link) + abs(.at(diagonal, high)) + abs(.at(off, high - 1L)))
    lead <- (own * unit)^2 - .bidiagonal_shift(diagonal, off, low, high, unit)
    bulge <- (own * unit) * (link * unit)
    for (k in .linear_span(low, high - 1L)) {
      turn <- .rotation(lead, bulge)
      if (k > low) .at(off, k - 1L) <- turn$size
      right <- .rotate_columns(right, k, k + 1L, turn)
      following <- .at(diagonal, k + 1L)
      above <- turn$cosine * link - turn$sine * own
      below <- turn$cosine * following
      turn <- .rotation(turn$cosine * own + turn$sine * link, turn$sine * following)
      .at(diagonal, k) <- turn$size
      left <- .rotate_columns(left, k, k + 1L, turn)
      lead <- turn$cosine * above + turn$sine * below
      own <- turn$cosine * below - turn$sine * above
      bulge <- turn$sine * .at(off, k + 1L)
      link <- turn$cosine * .at(off, k + 1L)
    }
    .at(diagonal, high) <- own
    .at(off, high - 1L) <- lead
  }
  list(values = diagonal, left = left, right = right)
}

# From the last corner of the block's cross product.
.bidiagonal_shift <- function(diagonal, off, low, high, unit) {
  before <- unit * .at(diagonal, high - 1L)
  link <- unit * .at(off, high - 1L)
  above <- if (high - 1L > low) unit * .at(off, high - 2L) else 0
  .wilkinson_shift(before^2 + above^2, before * link, link^2 + (unit * .at(diagonal, high))^2)
}

# The first `count` vectors of one side of the tall matrix. Those beyond its columns complete the basis.
.singular_vectors <- function(band, found, positions, is_left, count, rows) {
  m <- nrow(band$reflectors)
  n <- ncol(band$reflectors)
  vectors <- .generate_matrix(rows, count, function(i, j) {
    if (i > n || j > n) return(as.double(i == j))
    k <- .at(positions, j)
    if (is_left) .at(found$left, i, k) * (if (.at(found$values, k) < 0) -1 else 1) else .at(found$right, i, k)
  })
  for (step in .linear_span(if (is_left) 1L else 2L, n)) {
    k <- n + 1L - step
    line <- .bidiagonal_line(m, n, k, is_left)
    v <- .matrix_line(band$reflectors, line$first, line$along, line$count)
    weight <- .at(band$weights, 2L * k - is_left)
    vectors <- .reflect_lines(vectors, v, weight, rows - line$count + 1L, 1L, rows, count)
  }
  vectors
}

.svd_unsigned <- function(x, nu, nv) {
  .quietly({
    is_tall <- nrow(x) >= ncol(x)
    n <- .lesser(nrow(x), ncol(x))
    shift <- .moment_shift(.bare(x))
    unit <- .ldexp(1, -shift)
    band <- .bidiagonal_form(.generate_matrix(.greater(nrow(x), ncol(x)), n, function(i, j) {
      unit * .at(x, if (is_tall) i else j, if (is_tall) j else i)
    }))
    found <- .bidiagonal_svd(band$diagonal, band$off)
    positions <- .descending_positions(abs(found$values), FALSE)
    list(
      d = .generate(n, function(j) abs(.at(found$values, .at(positions, j))) / unit),
      u = .singular_vectors(band, found, positions, is_tall, nu, nrow(x)),
      v = .singular_vectors(band, found, positions, !is_tall, nv, ncol(x))
    )
  })
}

# A left vector takes the sign of its right one.
.svd_signed <- function(x, nu, nv) {
  paired <- .lesser(nu, .lesser(nrow(x), ncol(x)))
  parts <- .svd_unsigned(x, nu, .greater(nv, paired))
  signs <- .column_signs(parts$v)
  parts$u <- .scaled_columns(parts$u, .generate(nu, function(j) if (j <= paired) .at(signs, j) else 1))
  parts$v <- .scaled_columns(.first_columns(parts$v, nv), signs)
  parts
}

.svd_matrix <- function(x) {
  a <- .linear_matrix(.matrix_if_frame(x))
  if (.count(!is.finite(a)) > 0L) stop("infinite or missing values in 'x'")
  if (length(a) == 0L) stop("a dimension is zero")
  a
}

.svd_count <- function(count, most) {
  if (!is.numeric(count) || !isTRUE(count >= 0 && count == floor(count))) {
    .leave_to_r("A number of singular vectors is not a count.")
  }
  .sure_length(if (count < most) count else most)
}

.svd <- function(x, nu, nv) {
  known <- .by_r("base::svd", x, nu = nu, nv = nv)
  if (!is.null(known)) return(known)
  a <- .svd_matrix(x)
  n <- .lesser(nrow(a), ncol(a))
  nu <- if (missing(nu)) n else .svd_count(nu, nrow(a))
  nv <- if (missing(nv)) n else .svd_count(nv, ncol(a))
  # Only the numbers of vectors may differ between elements.
  parts <- .by_r("base::svd", x)
  if (is.null(parts)) {
    parts <- .svd_signed(a, nu, nv)
  } else {
    if (nu > n || nv > n) .leave_to_r("An element asks for more singular vectors than there are values.")
    parts$u <- .first_columns(parts$u, nu)
    parts$v <- .first_columns(parts$v, nv)
  }
  if (.rarely(nu == 0L)) parts$u <- NULL
  if (.rarely(nv == 0L)) parts$v <- NULL
  parts
}

#' @takes data.frame @single nu nv @forces x nu nv
svd <- function(x, nu, nv, LINPACK = FALSE) {
  if (!missing(LINPACK)) .refuse("The argument 'LINPACK' is defunct.")
  .svd(x, nu, nv)
}

#' @single nu nv @forces x nu nv
La.svd <- function(x, nu, nv) {
  parts <- .svd(x, nu, nv)
  if (!is.null(parts[["v"]])) parts$vt <- t(parts[["v"]])
  parts[["v"]] <- NULL
  parts
}
