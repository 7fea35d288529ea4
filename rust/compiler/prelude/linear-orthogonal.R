# Householder's reflections and Givens's rotations, for eigen() and svd(), which first scale a matrix to about 1.
#
# A line is a run of cells at a fixed stride. Vectors have arrays of their own and no checks, so unread ones vanish.

.negligible_square <- function() if (.is_single()) 1e-30 else 1e-280

.matrix_line <- function(a, first, stride, count) {
  .generate(.sure_length(count), function(i) .at(a, first + (i - 1L) * stride))
}

# I - weight * v v' takes a line to (image, 0, 0, ...), where v is that line with `head` in its first cell.
.reflector <- function(a, first, stride, count) {
  lead <- .at(a, first)
  rest <- .plain_sum(.matrix_line(a, first + stride, stride, count - 1L)^2)
  .reflector_from(lead, rest)
}

.reflector_from <- function(lead, rest) {
  is_needed <- rest > .negligible_square()
  size <- sqrt(lead * lead + rest)
  image <- if (!is_needed) lead else if (lead < 0) size else -size
  list(image = image, head = lead - image, weight = if (is_needed) 1 / (image * (image - lead)) else 0)
}

# Reflects `count` lines of `x`, which run `along` from cells that are `across` apart.
.reflect_lines <- function(x, v, weight, first, along, across, count) {
  for (line in .any_order(.sure_length(count))) {
    before <- first + (line - 1L) * across - along
    step <- 0
    for (i in seq_along(v)) step <- step + .at(v, i) * .at(x, before + i * along)
    step <- step * weight
    for (i in seq_along(v)) .at(x, before + i * along) <- .at(x, before + i * along) - step * .at(v, i)
  }
  x
}

# The rotation that takes (x, y) to (size, 0).
.rotation <- function(x, y) {
  is_tiny <- x * x + y * y < .negligible_square()
  boost <- if (.is_single()) 2^70 else 2^600
  if (is_tiny) {
    x <- x * boost
    y <- y * boost
  }
  size <- sqrt(x * x + y * y)
  scale <- 1 / size
  list(
    cosine = if (size == 0) 1 else x * scale, sine = if (size == 0) 0 else y * scale,
    size = if (is_tiny) size * (1 / boost) else size
  )
}

.rotate_columns <- function(z, j, k, rotation) {
  for (i in .any_order(nrow(z))) {
    first <- .at(z, i, j)
    second <- .at(z, i, k)
    .at(z, i, j) <- rotation$cosine * first + rotation$sine * second
    .at(z, i, k) <- rotation$cosine * second - rotation$sine * first
  }
  z
}

# Whether a band's cell `off[k]` couples `diagonal[k]` to the next by more than rounding does.
.band_couples <- function(diagonal, off, k) {
  cell <- abs(.at(off, k))
  cell > .epsilon() / 2 * (abs(.at(diagonal, k)) + abs(.at(diagonal, k + 1L))) && cell * cell > .negligible_square()
}

# Where the coupled block that ends at `high` begins.
.band_block_start <- function(diagonal, off, high) {
  low <- high
  while (low > 1L && .band_couples(diagonal, off, low - 1L)) low <- low - 1L
  low
}

# Wilkinson's shift: the eigenvalue of a symmetric 2 by 2 matrix that is nearer to its `last` cell.
.wilkinson_shift <- function(first, off, last) {
  half <- (first - last) / 2
  root <- .rotation(half, off)$size
  if (root == 0) last else last - off * (off / (if (half < 0) half - root else half + root))
}

.check_sweeps <- function(sweeps, n) if (sweeps > 40L * n + 100L) .leave_to_r("A factorisation did not converge.")

# The positions of the `values` from the greatest down.
.descending_positions <- function(values, later_first) {
  positions <- integer(length(values))
  for (k in .any_order(length(values))) {
    ahead <- 0L
    for (j in seq_along(values)) {
      wins_tie <- if (later_first) j > k else j < k
      if (.at(values, j) > .at(values, k) || (.at(values, j) == .at(values, k) && wins_tie)) ahead <- ahead + 1L
    }
    .at(positions, ahead + 1L) <- k
  }
  positions
}

# A kernel that still calls this after its dead code is gone gives the message about signs. plan.rs knows the name.
.sign_by_rule <- .routine(function(lead) if (lead < 0) -1 else 1)

# The first of the largest among `size(1)` to `size(n)`. Sizes that are equal but for rounding count as tied.
.leading_position <- function(n, size) {
  largest <- 0
  for (i in seq_len(n)) largest <- .greater(largest, size(i))
  least <- largest * (if (.is_single()) 1 - 1e-3 else 1 - 1e-8)
  lead <- n
  for (i in seq_len(n)) if (size(n + 1L - i) >= least) lead <- n + 1L - i
  lead
}

# What makes the largest component of each column positive.
.column_signs <- function(z) {
  signs <- numeric(ncol(z))
  .quietly(for (j in .any_order(ncol(z))) {
    .at(signs, j) <- .sign_by_rule(.at(z, .leading_position(nrow(z), function(i) abs(.at(z, i, j))), j))
  })
  signs
}

.scaled_columns <- function(z, scales) .generate_matrix(nrow(z), ncol(z), function(i, j) .at(z, i, j) * .at(scales, j))

.first_columns <- function(z, count) .generate_matrix(nrow(z), count, function(i, j) .at(z, i, j))
