# Sorting for lanes, by the odd-even merges of Batcher (1968). It takes more steps than a merge sort, but which cells
# it compares does not depend on their values, so all lanes load and store together.

# Calls `exchange(state, i, j)`, which gives the next state, for each pair of positions that must be put in order.
.network_run <- function(n, state, exchange) {
  size <- 1L
  .quietly(while (size < n) {
    gap <- size
    while (gap > 0L) {
      offset <- if (gap < size) gap else 0L
      span <- .greater(n - gap - offset, 0L)
      within <- bitwAnd(span, gap + gap - 1L)
      for (pair in .linear_span(0L, bitwShiftR(span - within, 1L) + .lesser(within, gap) - 1L)) {
        low <- pair + bitwAnd(pair, -gap) + offset
        if (bitwXor(low, low + gap) < size + size) state <- exchange(state, low + 1L, low + gap + 1L)
      }
      gap <- bitwShiftR(gap, 1L)
    }
    size <- size + size
  })
  state
}

# Equal values may change places.
.network_sort <- function(values, before) {
  .network_run(length(values), values, function(values, i, j) {
    a <- .at(values, i)
    b <- .at(values, j)
    swaps <- before(b, a)
    .at(values, i) <- if (swaps) b else a
    .at(values, j) <- if (swaps) a else b
    values
  })
}

# The sorted `keys` and their `positions`. `before(a, b, is_earlier)` also decides between equal keys.
.network_order <- function(keys, positions, before) {
  .network_run(length(keys), list(keys = keys, positions = positions), function(state, i, j) {
    keys <- state$keys
    positions <- state$positions
    a <- .at(keys, i)
    b <- .at(keys, j)
    from_a <- .at(positions, i)
    from_b <- .at(positions, j)
    swaps <- before(b, a, from_b < from_a)
    .at(keys, i) <- if (swaps) b else a
    .at(keys, j) <- if (swaps) a else b
    .at(positions, i) <- if (swaps) from_b else from_a
    .at(positions, j) <- if (swaps) from_a else from_b
    list(keys = keys, positions = positions)
  })
}

# Zeros of both signs are equal, so only their order in `values` tells where each belongs in `sorted`.
.network_place_zeros <- function(sorted, values, before) {
  .quietly(if (.count(values == 0 & 1 / values < 0) > 0L) {
    place <- .count(before(values, 0))
    for (value in values) {
      if (value == 0) {
        place <- place + 1L
        .at(sorted, place) <- value
      }
    }
  })
  sorted
}
