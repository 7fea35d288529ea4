# The stable merge sort under all sorting, ordering and ranking.

# The cells that a member of a team merges at a time. It is odd, so that members use different banks of memory.
.merge_run <- 9L

# Sorts the plain vector `values` by the strict order `before`, in O(n log n) steps whatever the data. Passes
# alternate between the halves of one buffer and each writes its cells in sequence, so work-items stay in step.
.sort_merge <- function(values, before) {
  n <- length(values)
  cells <- c(values, values)
  from <- 0L
  width <- 1L
  .quietly(while (width < n) {
    if (.in_team()) {
      for (run in .any_order((n - 1L) %/% .merge_run + 1L)) {
        done <- (run - 1L) * .merge_run
        cursor <- .merge_cursor(cells, before, from, n, width, done)
        cells <- .merge_on(cells, before, from, n, width, cursor, done, .lesser(.merge_run, n - done))
      }
    } else {
      start <- list(left = from, right = from, left_end = from, right_end = from)
      cells <- .merge_on(cells, before, from, n, width, start, 0L, n)
    }
    from <- n - from
    width <- width + width
  })
  .generate(n, function(i) .at(cells, from + i))
}

# Where the merging of a pass stands after `done` cells: the merge path of Odeh, Green, Mwassi, Shmueli and Birk (2012).
.merge_cursor <- function(cells, before, from, n, width, done) {
  .quietly({
    taken <- bitwAnd(done, width + width - 1L)
    start <- from + done - taken
    middle <- .lesser(start + width, from + n)
    end <- .lesser(middle + width, from + n)
    low <- .greater(0L, taken - (end - middle))
    high <- .lesser(taken, middle - start)
    while (low < high) {
      lefts <- bitwShiftR(low + high, 1L)
      is_too_many <- before(.at(cells, middle + taken - lefts), .at(cells, start + lefts + 1L))
      if (is_too_many) high <- lefts else low <- lefts + 1L
    }
    list(left = start + low, right = middle + taken - low, left_end = middle, right_end = end)
  })
}

# Merges `count` more cells into the other half, going on to the next pair of runs as each ends.
.merge_on <- function(cells, before, from, n, width, cursor, done, count) {
  left <- cursor$left
  right <- cursor$right
  left_end <- cursor$left_end
  right_end <- cursor$right_end
  .quietly(for (step in seq_len(count)) {
    k <- done + step
    if (from + k > right_end) {
      left <- right_end
      left_end <- if (width < from + n - left) left + width else from + n
      right <- left_end
      right_end <- if (width < from + n - right) right + width else from + n
    }
    take_right <- left == left_end || (right < right_end && before(.at(cells, right + 1L), .at(cells, left + 1L)))
    if (take_right) right <- right + 1L else left <- left + 1L
    .at(cells, n - from + k) <- .at(cells, if (take_right) right else left)
  })
  cells
}

# Zeros of both signs come in any order.
.sort_ascending <- function(values) (if (.in_lanes()) .network_sort else .sort_merge)(values, function(a, b) a < b)
