# The stable merge sort under all sorting, ordering and ranking.

# Sorts the plain vector `values` by the strict order `before`, in O(n log n) steps whatever the data. Passes
# alternate between the halves of one buffer and each writes its cells in sequence, so work-items stay in step.
.sort_merge <- function(values, before) {
  if (.in_team()) return(.merge_in_team(values, before))
  n <- length(values)
  cells <- c(values, values)
  from <- 0L
  width <- 1L
  .quietly(while (width < n) {
    left <- right <- left_end <- right_end <- from
    for (k in seq_len(n)) {
      if (from + k > right_end) {
        left <- right_end
        left_end <- if (width < from + n - left) left + width else from + n
        right <- left_end
        right_end <- if (width < from + n - right) right + width else from + n
      }
      take_right <- left == left_end || (right < right_end && before(.at(cells, right + 1L), .at(cells, left + 1L)))
      if (take_right) right <- right + 1L else left <- left + 1L
      .at(cells, n - from + k) <- .at(cells, if (take_right) right else left)
    }
    from <- n - from
    width <- width + width
  })
  .generate(n, function(i) .at(cells, from + i))
}

# Zeros of both signs come in any order.
.sort_ascending <- function(values) (if (.in_lanes()) .network_sort else .sort_merge)(values, function(a, b) a < b)
