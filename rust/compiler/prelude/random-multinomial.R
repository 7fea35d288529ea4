# rmultinom: each count is binomial, given the counts before it.

rmultinom <- function(n, size, prob) {
  columns <- .sample_first_integer(n)
  trials <- .sample_first_integer(size)
  if (is.na(columns) || columns < 0L) stop("invalid first argument 'n'")
  if (is.na(trials) || trials < 0L) stop("invalid second argument 'size'")
  weights <- as.double(prob)
  if (.sample_count_positive(weights) == 0L) stop("no positive probabilities")
  chances <- .multinomial_chances(.sample_normalised(weights))
  rows <- length(weights)
  counts <- .generate_matrix(rows, columns, function(i, j) 0L)
  for (j in seq_len(columns)) {
    left <- trials
    for (i in seq_len(rows)) {
      chance <- if (i == rows) 1 else .at(chances, i)
      count <- if (.rarely(left == 2147483647L)) {
        .random_huge_binomial(as.double(left), chance)
      } else {
        .random_binomial(as.double(left), chance)
      }
      .at(counts, i, j) <- as.integer(count)
      left <- left - as.integer(count)
    }
  }
  if (!is.null(names(prob))) dimnames(counts) <- list(names(prob), NULL)
  counts
}

# Each probability over the mass that is left at its turn. Whether that is just above a half, or just below one,
# changes the draw altogether, and equal or zero weights land exactly there. So this follows R's 64-bit significands
# bit for bit, holding the mass as the sum of two doubles.
.multinomial_chances <- function(p) {
  mass <- c(0, 0)
  for (i in seq_along(p)) mass <- .multinomial_add(mass, .at(p, i))
  for (i in seq_along(p)) {
    own <- .at(p, i)
    if (own > 0) {
      .at(p, i) <- .multinomial_share(own, .at(mass, 1L), .at(mass, 2L))
      mass <- .multinomial_add(mass, -own)
    }
  }
  p
}

.multinomial_add <- function(mass, x) {
  rough <- .at(mass, 1L) + x
  part <- rough - x
  rest <- (.at(mass, 1L) - part) + (x - (rough - part)) + .at(mass, 2L)
  high <- rough + rest
  c(high, .multinomial_round(high, rest - (high - rough)))
}

.multinomial_share <- .routine(function(own, high, low) {
  # Rounding can use up the mass early. R then takes all that is left, or has no valid probability.
  if (high <= 0) return(1)
  rough <- own / high
  rest <- (.fma(-rough, high, own) - rough * low) / high
  share <- rough + rest
  share <- share + .multinomial_round(share, rest - (share - rough))
  if (share < 1) share else 1
})

# `low`, rounded so that `high + low` has 64 significant bits.
.multinomial_round <- .routine(function(high, low) {
  if (low == 0) return(0)
  exponent <- .ilogb(abs(high))
  if (abs(high) == .ldexp(1, exponent) && (low < 0) != (high < 0)) exponent <- exponent - 1L
  .ldexp(.rint(.ldexp(low, 63L - exponent)), exponent - 63L)
})
