# Eigenvalues and vectors of any real matrix: balancing, Hessenberg's form, Francis's double shifts, back-substitution.
#
# Each step takes and gives a matrix `a` and the `basis` in which it stands for the original.

# An order of the variables that makes as much of `a` triangular as can be, so that those eigenvalues come out exact.
# The others are in places `low` to `high`.
.schur_isolate <- function(a) {
  order <- .generate(nrow(a), identity)
  low <- 1L
  high <- nrow(a)
  k <- high
  while (k >= low) {
    own <- .at(order, k)
    in_row <- 0L
    in_column <- 0L
    for (j in .linear_span(low, high)) {
      if (j != k && .at(a, own, .at(order, j)) != 0) in_row <- in_row + 1L
      if (j != k && .at(a, .at(order, j), own) != 0) in_column <- in_column + 1L
    }
    if (in_row > 0L && in_column > 0L) {
      k <- k - 1L
    } else {
      place <- if (in_row == 0L) high else low
      .at(order, k) <- .at(order, place)
      .at(order, place) <- own
      if (in_row == 0L) high <- high - 1L else low <- low + 1L
      k <- high
    }
  }
  list(order = order, low = low, high = high)
}

# Parlett and Reinsch's scaling by powers of two, which makes each row about as long as its column.
.schur_balance <- function(x) {
  n <- nrow(x)
  core <- .schur_isolate(x)
  a <- .generate_matrix(n, n, function(i, j) .at(x, .at(core$order, i), .at(core$order, j)))
  scales <- .generate(n, function(i) 1)
  for (sweep in seq_len(100L)) {
    has_changed <- FALSE
    for (k in .linear_span(core$low, core$high)) {
      row <- 0
      column <- 0
      for (j in .linear_span(core$low, core$high)) {
        row <- row + abs(.at(a, k, j))
        column <- column + abs(.at(a, j, k))
      }
      scale <- if (row > 0 && column > 0) .ldexp(1, as.integer((.ilogb(row) - .ilogb(column)) / 2)) else 1
      if (column * scale + row / scale < 0.95 * (column + row)) {
        has_changed <- TRUE
        .at(scales, k) <- .at(scales, k) * scale
        for (j in seq_len(n)) {
          .at(a, j, k) <- .at(a, j, k) * scale
          .at(a, k, j) <- .at(a, k, j) / scale
        }
      }
    }
    if (!has_changed) break
  }
  basis <- .generate_matrix(n, n, function(i, j) if (i == .at(core$order, j)) .at(scales, j) else 0)
  list(a = a, basis = basis, low = core$low, high = core$high)
}

.schur_hessenberg <- function(a, basis) {
  n <- nrow(a)
  for (k in .linear_span(1L, n - 2L)) {
    count <- .sure_length(n - k)
    reflector <- .reflector(a, k + 1L + (k - 1L) * n, 1L, count)
    v <- .generate(count, function(i) if (i == 1L) reflector$head else .at(a, k + i, k))
    a <- .reflect_lines(a, v, reflector$weight, k + 1L + k * n, 1L, n, count)
    a <- .reflect_lines(a, v, reflector$weight, 1L + k * n, n, 1L, n)
    basis <- .reflect_lines(basis, v, reflector$weight, 1L + k * n, n, 1L, n)
    for (i in .any_order(count)) .at(a, k + i, k) <- if (i == 1L) reflector$image else 0
  }
  list(a = a, basis = basis)
}

# As .reflect_lines(), for a `v` of three cells. Lines with no third cell have it 0, and `third` is then `along`.
.schur_reflect <- function(x, v, weight, first, along, third, across, count) {
  for (line in .any_order(.sure_length(count))) {
    at <- first + (line - 1L) * across
    cells <- c(.at(x, at), .at(x, at + along), .at(x, at + third))
    step <- weight * (v[1L] * cells[1L] + v[2L] * cells[2L] + v[3L] * cells[3L])
    .at(x, at + third) <- cells[3L] - step * v[3L]
    .at(x, at + along) <- cells[2L] - step * v[2L]
    .at(x, at) <- cells[1L] - step * v[1L]
  }
  x
}

# The first column of (A - s1)(A - s2) in a block, for the eigenvalues s1 and s2 of its last corner. Where those have
# made no progress, as for a cycle, made-up ones break the symmetry.
.schur_first_column <- function(a, low, high, is_stuck) {
  stir <- abs(.at(a, high, high - 1L)) + abs(.at(a, high - 1L, high - 2L))
  top <- .at(a, low, low)
  last <- .at(a, high, high) - top + if (is_stuck) 0.7 * stir else 0
  before <- if (is_stuck) last else .at(a, high - 1L, high - 1L) - top
  across <- if (is_stuck) -0.4 * stir * stir else .at(a, high - 1L, high) * .at(a, high, high - 1L)
  below <- .at(a, low + 1L, low)
  c(
    last * before - across + .at(a, low, low + 1L) * below,
    below * (.at(a, low + 1L, low + 1L) - top - last - before), below * .at(a, low + 2L, low + 1L)
  )
}

.schur_couples <- function(a, k) {
  cell <- abs(.at(a, k + 1L, k))
  near <- abs(.at(a, k, k)) + abs(.at(a, k + 1L, k + 1L))
  cell > 4 * .epsilon() * (if (near == 0) .epsilon() else near) && cell * cell > .negligible_square()
}

# Leaves blocks of one or two rows on the diagonal, with exact zeros below.
.schur_iterate <- function(a, basis) {
  .refuse_derivative("eigen()")
  n <- nrow(a)
  high <- n
  sweeps <- 0L
  tries <- 0L
  while (high > 1L) {
    low <- high
    while (low > 1L && .schur_couples(a, low - 1L)) low <- low - 1L
    if (low > 1L) .at(a, low, low - 1L) <- 0
    if (high - low < 2L) {
      high <- low - 1L
      tries <- 0L
      next
    }
    sweeps <- sweeps + 1L
    tries <- tries + 1L
    .check_sweeps(sweeps, n)
    bulge <- .schur_first_column(a, low, high, tries %% 10L == 0L)
    for (k in .linear_span(low, high - 1L)) {
      reach <- if (k + 1L < high) 2L else 1L
      if (k > low) bulge <- c(.at(a, k, k - 1L), .at(a, k + 1L, k - 1L), (reach - 1L) * .at(a, k + reach, k - 1L))
      size <- abs(bulge[1L]) + abs(bulge[2L]) + abs(bulge[3L])
      v <- bulge / if (size == 0) 1 else size
      reflector <- .reflector_from(v[1L], v[2L] * v[2L] + v[3L] * v[3L])
      v <- c(reflector$head, v[2L], v[3L])
      if (k > low) {
        .at(a, k, k - 1L) <- reflector$image * size
        .at(a, k + 1L, k - 1L) <- 0
        .at(a, k + reach, k - 1L) <- 0
      }
      column <- 1L + (k - 1L) * n
      a <- .schur_reflect(a, v, reflector$weight, column + k - 1L, 1L, reach, n, n - k + 1L)
      a <- .schur_reflect(a, v, reflector$weight, column, n, reach * n, 1L, .lesser(k + 3L, high))
      basis <- .schur_reflect(basis, v, reflector$weight, column, n, reach * n, 1L, n)
    }
  }
  list(a = a, basis = basis)
}

# The first and the last row of the diagonal block that row `k` is in.
.schur_top <- function(a, k) if (k > 1L && .at(a, k, k - 1L) != 0) k - 1L else k

.schur_bottom <- function(a, k) if (k < nrow(a) && .at(a, k + 1L, k) != 0) k + 1L else k

.schur_value <- function(a, k) {
  top <- .schur_top(a, k)
  bottom <- .schur_bottom(a, k)
  last <- .at(a, bottom, bottom)
  if (top == bottom) return(.complex(last, 0))
  half <- (.at(a, top, top) - last) / 2
  across <- .at(a, top, bottom) * .at(a, bottom, top)
  square <- half * half + across
  root <- sqrt(abs(square))
  if (square < 0) return(.complex(last + half, if (k == top) root else -root))
  far <- if (half < 0) half - root else half + root
  .complex(if (k == top || far == 0) last + far else last - across / far, 0)
}

.schur_size <- function(z) abs(Re(z)) + abs(Im(z))

# Divides by a pivot that a repeated eigenvalue may have made zero.
.schur_quotient <- function(z, pivot, least) {
  if (.schur_size(pivot) < least) pivot <- .complex(least, 0)
  unit <- 1 / .schur_size(pivot)
  x <- Re(pivot) * unit
  y <- Im(pivot) * unit
  z * .complex(x, -y) * (unit / (x * x + y * y))
}

# The eigenvectors of the block triangle `a`, block by block upwards.
.schur_vectors <- function(a, values) {
  n <- nrow(a)
  vectors <- .generate_matrix(n, n, function(i, j) 0i)
  for (k in .any_order(n)) {
    value <- .at(values, k)
    least <- .epsilon() * .greater(.schur_size(value), .epsilon())
    end <- .schur_bottom(a, k)
    bottom <- end
    while (bottom >= 1L) {
      top <- .schur_top(a, bottom)
      upper <- 0i
      lower <- 0i
      for (j in .linear_span(bottom + 1L, end)) {
        upper <- upper - .at(a, top, j) * .at(vectors, j, k)
        lower <- lower - .at(a, bottom, j) * .at(vectors, j, k)
      }
      pair <- .schur_block_solution(a, top, bottom, value, c(upper, lower), bottom == end, least)
      .at(vectors, top, k) <- pair[1L]
      .at(vectors, bottom, k) <- pair[2L]
      size <- .schur_size(pair[1L]) + .schur_size(pair[2L])
      if (size > 1e4) for (j in .linear_span(top, end)) .at(vectors, j, k) <- .at(vectors, j, k) * (1 / size)
      bottom <- top - 1L
    }
  }
  vectors
}

# Solves (block - value) x = `right` with complete pivoting. For the value's own block, that gives a null vector.
.schur_block_solution <- function(a, top, bottom, value, right, is_own, least) {
  cell <- function(i, j) if (i == j) .at(a, i, j) - value else .complex(.at(a, i, j), 0)
  if (top == bottom) {
    only <- if (is_own) 1 + 0i else .schur_quotient(right[1L], cell(top, top), least)
    return(c(only, only))
  }
  size <- function(i, j) .schur_size(cell(i, j))
  largest <- .which_greatest(c(size(top, top), size(bottom, top), size(top, bottom), size(bottom, bottom)))
  i <- if (largest %% 2L == 1L) top else bottom
  j <- if (largest <= 2L) top else bottom
  if (i != top) right <- c(right[2L], right[1L])
  inverse <- .schur_quotient(1 + 0i, cell(i, j), 0)
  multiple <- cell(top + bottom - i, j) * inverse
  beside <- cell(i, top + bottom - j)
  rest <- cell(top + bottom - i, top + bottom - j) - multiple * beside
  least <- .greater(least, .epsilon() * size(i, j))
  free <- if (is_own) 1 + 0i else .schur_quotient(right[2L] - multiple * right[1L], rest, least)
  bound <- (right[1L] - beside * free) * inverse
  if (j == top) c(bound, free) else c(free, bound)
}

# The columns of `basis %*% own`, each of length one and with its largest component real and positive.
.schur_unit_vectors <- function(basis, own) {
  n <- nrow(basis)
  vectors <- .generate_matrix(n, n, function(i, k) 0i)
  for (k in .any_order(n)) {
    for (i in seq_len(n)) {
      cell <- 0i
      for (j in seq_len(n)) cell <- cell + .at(basis, i, j) * .at(own, j, k)
      .at(vectors, i, k) <- cell
    }
    modulus <- function(i) .hypot(Re(.at(vectors, i, k)), Im(.at(vectors, i, k)))
    lead <- .leading_position(n, modulus)
    unit <- 1 / modulus(lead)
    total <- 0
    for (i in seq_len(n)) total <- total + (modulus(i) * unit)^2
    sign <- .sign_by_rule(Re(.at(vectors, lead, k)))
    phase <- .complex(abs(Re(.at(vectors, lead, k))), -sign * Im(.at(vectors, lead, k))) * unit
    for (i in seq_len(n)) {
      cell <- .at(vectors, i, k) * phase * (sign * unit / sqrt(total))
      .at(vectors, i, k) <- .complex(Re(cell), if (i == lead || Im(cell) == 0) 0 else Im(cell))
    }
  }
  vectors
}

# R sorts by modulus, so rounding decides the order of different values that share one, as 1 and -1 do.
.schur_check_order <- function(values, moduli) {
  largest <- .greatest(moduli)
  is_tied <- FALSE
  for (k in seq_along(values)) {
    for (j in seq_len(k - 1L)) {
      gap <- abs(Re(.at(values, j)) - Re(.at(values, k))) + abs(abs(Im(.at(values, j))) - abs(Im(.at(values, k))))
      is_level <- abs(.at(moduli, j) - .at(moduli, k)) <= 100 * .epsilon() * largest
      if (is_level && gap > 100 * sqrt(.epsilon()) * largest) is_tied <- TRUE
    }
  }
  if (is_tied) .leave_to_r("Different eigenvalues have the same modulus, so rounding decides their order.")
}

# How far rounding may have split the values in places `j` and `k`. It is far if they lack a vector each, which shows
# in their block, or in the growth of the later one's vector among those that are the triangle's `own`.
.schur_split <- function(a, values, own, j, k) {
  top <- .schur_top(a, k)
  gap <- .schur_size(.at(values, j) - .at(values, k))
  if (j == top) return(gap + abs(.at(a, j, k)) + abs(.at(a, k, j)))
  size <- function(i) .schur_size(.at(own, i, k))
  growth <- .greatest(.generate(k, size)) / .greater(size(top), size(.schur_bottom(a, k)))
  growth * (gap + .epsilon() * .greater(.schur_size(.at(values, k)), .epsilon()))
}

# A repeated value comes out as two real ones or as a complex pair, so rounding can decide the type of R's result unless
# another value is clearly complex. Those outside the places `low` to `high` are exact.
.schur_check_type <- function(a, values, own, low, high) {
  reach <- 16 * sqrt(.epsilon()) * .greatest(abs(.bare(a)))
  for (k in .linear_span(low + 1L, if (.count(abs(Im(values)) > reach) == 0L) high else low)) {
    for (j in .linear_span(low, k - 1L)) {
      is_near <- .rarely(.schur_size(.at(values, j) - .at(values, k)) <= reach)
      if (is_near && !isTRUE(.schur_split(a, values, own, j, k) < 20 * .epsilon() * abs(Re(.at(values, k))))) {
        .leave_to_r("An eigenvalue is repeated, so rounding decides whether it is complex. Re() avoids that.")
      }
    }
  }
}

.eigen_general <- function(x, is_taken_as_real) {
  .quietly({
    n <- nrow(x)
    shift <- .moment_shift(.bare(x))
    balanced <- .schur_balance(x * .ldexp(1, -shift))
    form <- .schur_hessenberg(balanced$a, balanced$basis)
    form <- .schur_iterate(form$a, form$basis)
    values <- .generate_matrix(n, 1L, function(i, j) 0i)
    for (k in .any_order(n)) .at(values, k) <- .schur_value(form$a, k)
    moduli <- .generate(n, function(k) .hypot(Re(.at(values, k)), Im(.at(values, k))))
    .schur_check_order(values, moduli)
    own <- .schur_vectors(form$a, values)
    if (!is_taken_as_real) .schur_check_type(form$a, values, own, balanced$low, balanced$high)
    vectors <- .schur_unit_vectors(form$basis, own)
    positions <- .descending_positions(moduli, FALSE)
    unit <- .ldexp(1, shift)
    list(
      is_complex = .count(abs(Im(values)) > 10 * .epsilon() * abs(Re(values))) > 0L,
      values = .generate(n, function(k) .at(values, .at(positions, k)) * unit),
      vectors = .generate_matrix(n, n, function(i, k) .at(vectors, i, .at(positions, k)))
    )
  })
}
