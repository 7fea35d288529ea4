# sample and sample.int. The workers take `pick`, which turns a drawn position into the value to return.

#' @takes factor data.frame @ignores ts
sample <- function(x, size, replace = FALSE, prob = NULL) {
  if (.sample_is_range(x)) {
    n <- .at(x, 1L)
    return(.sample(n, if (missing(size)) n else size, missing(size), replace, prob, NULL, function(k) k))
  }
  n <- length(x)
  count <- if (missing(size)) n else size
  if (is.null(x) || is.list(x) || !is.null(names(x)) || !is.null(attr(x, "class")) || length(dim(x)) == 1L) {
    x[.sample(n, count, missing(size), replace, prob, NULL, function(k) k)]
  } else {
    .sample(n, count, missing(size), replace, prob, NULL, function(k) .at(x, k))
  }
}

sample.int <- function(n, size = n, replace = FALSE, prob = NULL, useHash = NULL) {
  if (length(n) != 1L) stop("length(n) == 1L is not TRUE")
  .sample(.at(n, 1L), size, missing(size), replace, prob, useHash, function(k) k)
}

# Whether `x` stands for 1:x. That is the usual case for a scalar, and an accident for a vector.
.sample_is_range <- function(x) {
  if (!is.numeric(x)) return(FALSE)
  if (.is_constant(length(x))) {
    length(x) == 1L && !.rarely(!.sample_is_bound(.at(x, 1L)))
  } else {
    .rarely(length(x) == 1L && .sample_is_bound(.at(x, 1L)))
  }
}

.sample_is_bound <- function(x) !is.na(x) && x >= 1 && x < Inf

.sample_first_integer <- function(x) if (length(x) == 0L) NA_integer_ else as.integer(.at(x, 1L))

# `whole` says that `size` is `n`, which spares a permutation the code for every other way of drawing.
.sample <- function(n, size, whole, replace, prob, use_hash, pick) {
  if (length(replace) != 1L) stop("invalid 'replace' argument")
  replace <- as.logical(.at(replace, 1L))
  if (is.na(replace)) stop("invalid 'replace' argument")
  if (!is.null(use_hash) && use_hash && (replace || !is.null(prob))) {
    .refuse("`useHash = TRUE` needs `replace = FALSE` and no `prob`.", "Leave `useHash` out.")
  }
  if (length(size) != 1L) stop("invalid 'size' argument")
  if (!is.null(prob)) return(.sample_weighted(as.integer(n), as.integer(.at(size, 1L)), replace, prob, pick))
  # R's default for `useHash` trips over a missing `n` first.
  if (is.null(use_hash) && !replace && is.na(n)) stop("missing value where TRUE/FALSE needed")
  count <- .sample_size(.at(size, 1L))
  if (is.na(n) || n < 0 || n > 4.5e15 || (n == 0 && count > 0L)) stop("invalid first argument")
  hashed <- if (is.null(use_hash)) !replace && !whole && .rarely(n > 1e7 && .at(size, 1L) <= n / 2) else use_hash
  if (hashed && count > n / 2) stop("This algorithm is for size <= n/2")
  if (!replace && count > n) stop("cannot take a sample larger than the population when 'replace = FALSE'")
  if (is.double(n) && .rarely(n > .largest_count())) return(.sample_huge(n, count, replace, hashed))
  if (is.double(n) && .rarely(n < 1 && count > 0L)) return(.generate(count, function(i) 1L))
  if (replace) return(.sample_with_replacement(as.integer(n), count, pick))
  positions <- if (hashed) {
    last <- (if (is.double(n)) as.integer(ceiling(n)) else n) - 1L
    .sample_by_rejection(count, 0L, function() .sample_position(last, .sample_mask(last)))
  } else {
    .sample_without_replacement(as.integer(n), count, whole)
  }
  .generate(count, function(i) pick(.at(positions, i)))
}

.sample_size <- function(size) {
  if (is.double(size)) {
    if (is.na(size)) stop("vector size cannot be NA/NaN")
    .leave_if_handled(abs(size) == Inf)
    if (abs(size) == Inf) stop("vector size cannot be infinite")
    if (size > .largest_count()) .leave_to_r("A sample is longer than 2^31 - 1.")
  }
  if (is.na(size) || size <= -1L) stop("invalid 'size' argument")
  as.integer(size)
}

.sample_with_replacement <- function(n, count, pick) {
  last <- if (n > 0L) n - 1L else 0L
  mask <- .sample_mask(last)
  if (!.in_team() || .is_constant(count <= 16L) && count <= 16L) {
    return(.generate(count, function(i) pick(.sample_position(last, mask))))
  }
  positions <- .sample_in_blocks(count, last, mask)
  .generate(count, function(i) pick(.at(positions, i)))
}

# Draws as many candidates as positions are still wanted, which is never too many, and keeps those that are accepted.
.sample_in_blocks <- function(count, last, mask) {
  .quietly({
    positions <- .generate(count, function(i) 0L)
    found <- 0L
    while (count - found > 16L) {
      block <- function(is_wide) .generate(count - found, function(i) .sample_candidate(mask, is_wide))
      candidates <- if (mask > 32767L) block(TRUE) else block(FALSE)
      accepted <- .keep(candidates, candidates <= last)
      for (i in seq_along(accepted)) .at(positions, found + i) <- .at(accepted, i) + 1L
      found <- found + length(accepted)
    }
    for (i in seq_len(.lesser(count - found, 16L))) .at(positions, found + i) <- .sample_position(last, mask)
    positions
  })
}

# The first `count` values of the result are the sample.
.sample_without_replacement <- function(n, count, whole) {
  if (whole) return(.sample_by_shuffling(n, count))
  few <- count <= 16L || as.double(count) * count <= 8 * n
  if (few) .sample_by_tracing(n, count) else .sample_by_shuffling(n, count)
}

# R draws a slot of the pool, then fills it from the last slot. Storing the pool backwards makes that a swap which
# leaves the sample at the front.
.sample_by_shuffling <- function(n, count) {
  .quietly({
    pool <- .generate(n, function(i) n - i + 1L)
    mask <- .sample_mask(n)
    for (i in seq_len(count)) {
      last <- n - i
      if (last <= bitwShiftR(mask, 1L)) mask <- bitwShiftR(mask, 1L)
      slot <- n - .sample_position(last, mask) + 1L
      drawn <- .at(pool, slot)
      .at(pool, slot) <- .at(pool, i)
      .at(pool, i) <- drawn
    }
    pool
  })
}

# The same sample with no pool, for a few out of many: follows each drawn slot back through the earlier refills.
.sample_by_tracing <- function(n, count) {
  .quietly({
    slots <- .generate(count, function(i) {
      last <- if (n > i) n - i else 0L
      .sample_position(last, .sample_mask(last))
    })
    .generate(count, function(i) {
      slot <- .at(slots, i)
      for (back in seq_len(i - 1L)) if (.at(slots, i - back) == slot) slot <- n - (i - back) + 1L
      slot
    })
  })
}

.sample_huge <- function(n, count, replace, hashed) {
  if (.is_single()) .leave_to_r("A float cannot hold the positions in so large a population.")
  if (hashed) return(.sample_by_rejection(count, 0, function() .sample_wide_position(n)))
  if (!replace && count > 1L) .leave_to_r("A sample without replacement lays out more than 2^31 - 1 values.")
  .generate(count, function(i) .sample_wide_position(n))
}

# Draws again on meeting a repeat, which an open-addressed table detects.
.sample_by_rejection <- function(count, zero, draw) {
  buckets <- 2L * count + 1L
  seen <- .generate(buckets, function(i) zero)
  drawn <- .generate(count, function(i) zero)
  i <- 0L
  while (i < count) {
    candidate <- draw()
    bucket <- .hash(candidate) %% buckets + 1L
    while (.at(seen, bucket) != zero && .at(seen, bucket) != candidate) bucket <- bucket %% buckets + 1L
    if (.at(seen, bucket) == zero) {
      i <- i + 1L
      .at(seen, bucket) <- candidate
      .at(drawn, i) <- candidate
    }
  }
  drawn
}

# `x` with every bit below its highest set.
.sample_mask <- .routine(function(x) {
  x <- bitwOr(x, bitwShiftR(x, 1L))
  x <- bitwOr(x, bitwShiftR(x, 2L))
  x <- bitwOr(x, bitwShiftR(x, 4L))
  x <- bitwOr(x, bitwShiftR(x, 8L))
  bitwOr(x, bitwShiftR(x, 16L))
})

# R takes 16 bits from each uniform, and a second one from 16 bits up.
.sample_candidate <- function(mask, is_wide) {
  bits <- as.integer(65536 * .uniform())
  if (is_wide) bits <- bitwAnd(bits, 32767L) * 65536L + as.integer(65536 * .uniform())
  bitwAnd(bits, mask)
}

# Uniform on 1 to `last + 1`, by rejection.
.sample_position <- .routine(function(last, mask) {
  repeat {
    bits <- .sample_candidate(mask, mask > 32767L)
    if (bits <= last) break
  }
  bits + 1L
})

# The same in doubles, on 1 to `ceiling(n)`.
.sample_wide_position <- .routine(function(n) {
  # The width is ceiling(log2(n)), where log2() rounds down to a whole number just above the highest powers of two.
  width <- if (n > 1) .ilogb(ceiling(n * (1 - 2.4626e-15)) - 1) + 1L else 0L
  top <- .ldexp(1, width %% 16L)
  repeat {
    bits <- floor(65536 * .uniform())
    bits <- bits - top * floor(bits / top)
    for (piece in seq_len(width %/% 16L)) bits <- 65536 * bits + floor(65536 * .uniform())
    if (bits < n || n == 0) break
  }
  bits + 1
})
