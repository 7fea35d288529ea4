# Sampling with `prob`.

.sample_weighted <- function(n, count, replace, prob, pick) {
  if (is.na(n) || n < 0L || (n == 0L && !is.na(count) && count > 0L)) stop("invalid first argument")
  if (is.na(count) || count < 0L) stop("invalid 'size' argument")
  if (!replace && count > n) stop("cannot take a sample larger than the population when 'replace = FALSE'")
  weights <- as.double(prob)
  if (length(weights) != n) stop("incorrect number of probabilities")
  positive <- .sample_count_positive(weights)
  if (positive == 0L || (!replace && count > positive)) stop("too few positive probabilities")
  p <- .sample_normalised(weights)
  if (!replace) {
    positions <- .sample_in_turn(p, count)
    .generate(count, function(i) pick(.at(positions, i)))
  } else if (length(p) > 200L && .count(n * p > 0.1) > 200L) {
    .sample_by_alias(p, count, pick)
  } else {
    .sample_by_inversion(p, count, pick)
  }
}

.sample_count_positive <- function(weights) {
  positive <- 0L
  for (i in seq_along(weights)) {
    weight <- .at(weights, i)
    if (!.random_finite(weight)) stop("NA in probability vector")
    if (weight < 0) stop("negative probability")
    if (weight > 0) positive <- .quietly(positive + 1L)
  }
  positive
}

# Summed in order and in plain doubles, because the last bit decides which weights tie.
.sample_normalised <- function(weights) {
  total <- 0
  for (i in seq_along(weights)) total <- total + .at(weights, i)
  weights / total
}

# Positions by falling probability. Ties come out as in R, which uses Williams's heapsort with Floyd's build phase.
.sample_heap_order <- function(p) {
  .quietly({
    end <- length(p)
    heap <- .generate(end, function(i) i)
    root <- end %/% 2L + 1L
    while (end > 1L) {
      if (root > 1L) {
        root <- root - 1L
        moving <- .at(heap, root)
      } else {
        moving <- .at(heap, end)
        .at(heap, end) <- .at(heap, 1L)
        end <- end - 1L
      }
      hole <- root
      while (hole <= end - hole) {
        child <- 2L * hole
        if (child < end && .at(p, .at(heap, child + 1L)) < .at(p, .at(heap, child))) child <- child + 1L
        if (.at(p, moving) <= .at(p, .at(heap, child))) break
        .at(heap, hole) <- .at(heap, child)
        hole <- child
      }
      .at(heap, hole) <- moving
    }
    heap
  })
}

.sample_by_inversion <- function(p, count, pick) {
  n <- length(p)
  ranked <- .sample_heap_order(p)
  below <- .scan(.generate(n, function(i) .at(p, .at(ranked, i))), 0, function(total, mass) total + mass)
  .generate(count, function(i) {
    u <- .uniform()
    low <- 1L
    high <- n
    .quietly(while (low < high) {
      middle <- low + bitwShiftR(high - low, 1L)
      if (u <= .at(below, middle)) high <- middle else low <- middle + 1L
    })
    pick(.at(ranked, low))
  })
}

# Without replacement. Each winner moves to the front, so the first `count` values of the result are the sample.
.sample_in_turn <- function(p, count) {
  n <- length(p)
  ranked <- .sample_heap_order(p)
  remaining <- 1
  .quietly(for (i in seq_len(count)) {
    target <- remaining * .uniform()
    slot <- i
    below <- .at(p, .at(ranked, slot))
    while (slot < n && target > below) {
      slot <- slot + 1L
      below <- below + .at(p, .at(ranked, slot))
    }
    winner <- .at(ranked, slot)
    remaining <- remaining - .at(p, winner)
    while (slot > i) {
      .at(ranked, slot) <- .at(ranked, slot - 1L)
      slot <- slot - 1L
    }
    .at(ranked, i) <- winner
  })
  ranked
}

# Walker's alias method, set up as in Ripley (1987). Poor cells queue from the front and rich ones from the back, so a
# donor that turns poor is already in line.
.sample_by_alias <- function(p, count, pick) {
  n <- length(p)
  kept <- n * p
  alias <- .generate(n, function(i) i)
  queue <- .generate(n, function(i) 0L)
  poor <- 0L
  rich <- n + 1L
  for (i in seq_len(n)) {
    if (.at(kept, i) < 1) {
      poor <- poor + 1L
      .at(queue, poor) <- i
    } else {
      rich <- rich - 1L
      .at(queue, rich) <- i
    }
  }
  turn <- 1L
  while (turn < rich && rich <= n) {
    taker <- .at(queue, turn)
    donor <- .at(queue, rich)
    .at(alias, taker) <- donor
    .at(kept, donor) <- .at(kept, donor) + (.at(kept, taker) - 1)
    if (.at(kept, donor) < 1) rich <- rich + 1L
    turn <- turn + 1L
  }
  mask <- .sample_mask(n - 1L)
  .generate(count, function(i) {
    cell <- .sample_position(n - 1L, mask)
    pick(if (.uniform() < .at(kept, cell)) cell else .at(alias, cell))
  })
}
