# Order statistics without sorting.
#
# A round counts, in one pass without branches, the values below each of a few sampled pivots, then keeps only those
# strictly between the two pivots that enclose the wanted rank: about a fifth. Work-items that run side by side read
# the same positions at the same time, which quickselect's would not.

.select_pivots <- 8L

# The pivots around rank `k` of the first `n` values: `low` <= the k-th < `high`, with `below` values under `high`.
# If no pivot is above the k-th, the bracket is `open` and `below` is `n`.
.select_bracket <- function(values, n, k) {
  pivots <- .generate(.select_pivots, function(j) .at(values, as.integer((j - 0.5) * n / .select_pivots) + 1L))
  counts <- .generate(.select_pivots, function(j) 0L)
  for (i in seq_len(n)) {
    value <- .at(values, i)
    counts <- .generate(.select_pivots, function(j) .at(counts, j) + (if (value < .at(pivots, j)) 1L else 0L))
  }
  # Plain comparisons, since the tests for NA in .least() and .greatest() would double the code.
  low <- -Inf
  high <- Inf
  below <- n
  for (j in as.list(seq_len(.select_pivots))) {
    pivot <- .at(pivots, j)
    above <- .at(counts, j) >= k
    if (above && pivot <= high) {
      high <- pivot
      below <- .at(counts, j)
    }
    if (!above && pivot > low) low <- pivot
  }
  list(low = low, high = high, below = below, open = below == n)
}

# For a few values: the k-th smallest is the greatest one that has fewer than k below it.
.select_by_counting <- function(values, k) {
  at <- after <- -Inf
  i <- 0L
  .quietly(while (i < length(values)) {
    i <- i + 1L
    value <- .at(values, i)
    below <- .count(values < value)
    if (below < k & value > at) at <- value
    if (below <= k & value > after) after <- value
  })
  c(at, after)
}

.select_sorted <- function(sorted, k) c(.at(sorted, k), .at(sorted, .quietly(.lesser(k + 1L, length(sorted)))))

# The k-th smallest of the plain doubles `values`, which hold no NA, and the next one (meaningless for the last).
# Linear time, or O(n log n) on data that defeats the sampling.
.select_pair <- function(values, k) {
  if (.set_is_short(values, 16L)) return(.select_by_counting(values, k))
  if (.in_team() || .in_lanes()) return(.select_sorted(.sort_ascending(values), k))
  .quietly({
    bracket <- .select_bracket(values, length(values), k)
    low <- bracket$low
    above <- bracket$high
    work <- .keep(values, values > low & (values < above | bracket$open))
    n <- length(work)
    k <- k - (bracket$below - n)
    budget <- 4 * length(values) + 64
    while (k > 0L && budget > 0) {
      budget <- budget - n
      bracket <- .select_bracket(work, n, k)
      low <- bracket$low
      if (!bracket$open) above <- bracket$high
      kept <- 0L
      for (i in seq_len(n)) {
        value <- .at(work, i)
        if (value > low && (value < above || bracket$open)) {
          kept <- kept + 1L
          .at(work, kept) <- value
        }
      }
      k <- k - (bracket$below - kept)
      n <- kept
    }
    # Now `k` is the wanted rank among the `n` values left; from 0 down it falls on `low`.
    rest <- .generate(n, function(i) .at(work, i))
    if (.rarely(k > 0L)) {
      sorted <- .sort_ascending(rest)
      c(.at(sorted, k), if (k < n) .at(sorted, k + 1L) else above)
    } else {
      c(low, if (k < 0L) low else if (n > 0L) .least(rest) else above)
    }
  })
}

# `.select_pair()` for each of `ranks`, as the vectors `at` and `after`. One sort is cheaper than many selections.
.select_pairs <- function(values, ranks) {
  m <- length(ranks)
  at <- numeric(m)
  after <- numeric(m)
  if (.in_team() || .in_lanes() || !.is_constant(m) || m > 8L) {
    sorted <- .sort_ascending(values)
    at <- .generate(m, function(i) .at(sorted, .at(ranks, i)))
    after <- .generate(m, function(i) .at(sorted, .at(ranks, i) + (.at(ranks, i) < length(values))))
  } else {
    # A loop, so that the kernel holds one copy of the selection.
    for (i in seq_len(m)) {
      pair <- .select_pair(values, .at(ranks, i))
      .at(at, i) <- .at(pair, 1L)
      .at(after, i) <- .at(pair, 2L)
    }
  }
  list(at = at, after = after)
}

# The first `count` `keys` of the stable order of `key`, and their `positions`, in one pass that stores no others.
.select_first <- function(key, count, decreasing, na_last) {
  # Nothing is beyond a missing value, so all get in until there are enough.
  worst <- if (is.double(key)) NaN else NA_integer_
  keys <- .generate(count, function(i) worst)
  positions <- .generate(count, function(i) 0L)
  .quietly(for (i in seq_along(key)) {
    value <- .at(key, i)
    if (!isTRUE(if (decreasing) value < worst else worst < value)) {
      place <- .lesser(i, count + 1L)
      while (place > 1L) {
        other <- .at(keys, place - 1L)
        if (!.sort_precedes(value, other, FALSE, decreasing, na_last)) break
        if (place <= count) {
          .at(keys, place) <- other
          .at(positions, place) <- .at(positions, place - 1L)
        }
        place <- place - 1L
      }
      if (place <= count) {
        .at(keys, place) <- value
        .at(positions, place) <- i
      }
      if (i >= count) worst <- .at(keys, count)
    }
  })
  list(keys = keys, positions = positions)
}

# `part(count)` if only the first few of `n` sorted values are read, and else `whole()`. `total` counts the unsorted.
.select_if_few <- function(n, total, part, whole) {
  if (.in_team() || .is_constant(total) && total <= 16L) return(whole())
  count <- .demand(n, total)
  if (count > 0L && !.rarely(count > 128L)) .padded(part(count), n) else whole()
}
