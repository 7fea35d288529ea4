# The merge sort for a team. Each member sorts a run in its registers, and then makes one run's cells of each merge.

# It is odd, so that members use different banks of memory.
.merge_run <- 9L

.merge_in_team <- function(values, before) {
  n <- length(values)
  if (n > 1000000000L) .leave_to_r("A vector is too long to sort.")
  .quietly({
    runs <- .sure_length((n + .merge_run - 1L) %/% .merge_run)
    # Each half has room for the last run to be whole.
    half <- n + .merge_run
    cells <- .lengthened(values, .sure_length(half + half))
    for (run in .any_order(runs)) cells <- .merge_first(cells, before, (run - 1L) * .merge_run, n)
    from <- 0L
    size <- 1L
    while (size < runs) {
      for (run in .any_order(runs)) {
        start <- bitwAnd(run - 1L, -size - size) * .merge_run
        middle <- .lesser(start + size * .merge_run, n)
        end <- .lesser(middle + size * .merge_run, n)
        done <- (run - 1L) * .merge_run
        lefts <- .merge_lefts(cells, before, from + start, from + middle, from + end, done - start)
        cursor <- from + c(left = start + lefts, middle = middle, right = middle + done - start - lefts, end = end)
        cells <- .merge_next(cells, before, cursor, half - from + done)
      }
      from <- half - from
      size <- size + size
    }
    .generate(n, function(i) .at(cells, from + i))
  })
}

# Sorts the run after `done` cells by exchanging neighbours, which keeps ties in order.
.merge_first <- function(cells, before, done, n) {
  own <- .generate(.merge_run, function(i) .at(cells, .lesser(done + i, n)))
  for (round in seq_len(5L)) {
    for (i in list(1L, 3L, 5L, 7L, 2L, 4L, 6L, 8L)) {
      a <- .at(own, i)
      b <- .at(own, i + 1L)
      swaps <- done + i < n & isTRUE(before(b, a))
      .at(own, i) <- if (swaps) b else a
      .at(own, i + 1L) <- if (swaps) a else b
    }
  }
  for (i in as.list(seq_len(.merge_run))) .at(cells, done + i) <- .at(own, i)
  cells
}

# How many of a merge's first `taken` cells come from its left side: the merge path of Odeh, Green, Mwassi, Shmueli and
# Birk (2012).
.merge_lefts <- function(cells, before, start, middle, end, taken) {
  low <- .greater(0L, taken - (end - middle))
  high <- .lesser(taken, middle - start)
  while (low < high) {
    lefts <- bitwShiftR(low + high, 1L)
    is_too_many <- before(.at(cells, middle + taken - lefts), .at(cells, start + lefts + 1L))
    if (is_too_many) high <- lefts else low <- lefts + 1L
  }
  low
}

# Writes one run of a merge after the cell `to`. A side that is used up reads a cell that it will not take.
.merge_next <- function(cells, before, cursor, to) {
  left <- cursor[["left"]]
  right <- cursor[["right"]]
  head_at <- function(cells, used) .at(cells, .lesser(used + 1L, cursor[["end"]]))
  a <- head_at(cells, left)
  b <- head_at(cells, right)
  for (step in seq_len(.merge_run)) {
    takes_right <- right < cursor[["end"]] & (left >= cursor[["middle"]] | isTRUE(before(b, a)))
    .at(cells, to + step) <- if (takes_right) b else a
    if (takes_right) right <- right + 1L else left <- left + 1L
    following <- head_at(cells, if (takes_right) right else left)
    if (takes_right) b <- following else a <- following
  }
  cells
}
