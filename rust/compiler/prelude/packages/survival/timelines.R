# Observations in the order of their times, and sums over the risk sets. Tested against survival 3.5-3.
#
# A timeline has a record for each row, sorted by stratum and then by time. A spell (start, stop] has a second record
# at its start, an *entry*, which counts as censored with a negative weight. So the risk set at any time is the sum of
# the stratum's records from that time on. Records of one stratum and time are a *tie*.

# Sorts `items` by their `codes`, from 1 to `count`, and keeps the order of equals.
.timeline_by_code <- function(items, codes, count) {
  sizes <- .table_count(codes, count)
  .quietly({
    filled <- .scan(sizes, 0L, function(total, size) total + size) - sizes
    sorted <- .generate(length(items), function(k) 1L)
    for (k in seq_along(items)) {
      code <- .at(codes, k)
      .at(filled, code) <- .at(filled, code) + 1L
      .at(sorted, .at(filled, code)) <- .at(items, k)
    }
  })
  sorted
}

.timeline_previous <- function(values) .generate(length(values), function(k) .at(values, .greater(k - 1L, 1L)))

.timeline_changes <- function(values) .quietly(seq_along(values) == 1L | values != .timeline_previous(values))

.timeline_reversed <- function(values) {
  .generate(length(values), function(k) .at(values, .quietly(length(values) - k + 1L)))
}

# Sorted times that differ by no more than rounding become the first of their run.
.timeline_fixed <- function(times) {
  .quietly({
    is_new <- .timeline_changes(times)
    reach <- 1.4901161193847656e-8 * .greater(.plain_sum(abs(times) * is_new) / .count(is_new), 1)
    opens <- seq_along(times) == 1L | times - .timeline_previous(times) > reach
    .scan(seq_along(times), 0, function(time, k) if (.at(opens, k)) .at(times, k) else time)
  })
}

# `y` has finite times and then the status, and `strata` is a factor or NULL.
.timeline <- function(y, weights, strata, timefix) {
  n <- nrow(y)
  has_entries <- .constant(ncol(y)) == 3L
  size <- if (has_entries) .sure_length(n + n) else n
  times <- .generate(size, function(k) .at(y, k))
  cells <- .sort_positions(seq_len(size), list(times), FALSE, TRUE)
  sorted <- .values_at(times, cells)
  if (timefix) sorted <- .timeline_fixed(sorted)
  for (k in .any_order(size)) .at(y, .at(cells, k)) <- .at(sorted, k)
  if (has_entries && .count(.survival_column(y, 1L) == .survival_column(y, 2L)) > 0L) {
    .leave_to_r("A spell of a survival model has no length.")
  }
  row_of <- function(cells) if (has_entries) .quietly(cells - n * (cells > n)) else cells
  if (!is.null(strata)) {
    cells <- .timeline_by_code(cells, .values_at(.bare(strata), row_of(cells)), nlevels(strata))
    sorted <- .values_at(y, cells)
  }
  rows <- row_of(cells)
  codes <- if (is.null(strata)) .generate(size, function(k) 1L) else .values_at(.bare(strata), rows)
  opens_stratum <- if (is.null(strata)) seq_len(size) == 1L else .timeline_changes(codes)
  is_entry <- .generate(size, function(k) has_entries && .at(cells, k) <= n)
  list(
    y = y, rows = rows, time = sorted, codes = codes, is_entry = is_entry, has_entries = has_entries,
    weights = .values_at(weights, rows) * (1 - 2 * is_entry), opens_stratum = opens_stratum,
    dies = .generate(size, function(k) isTRUE(.at(y, .at(rows, k), ncol(y)) == 1)) & !is_entry,
    opens_tie = opens_stratum | .timeline_changes(sorted)
  )
}

# Whether each item is the last of the runs that begin at `opens`.
.timeline_closes <- function(opens) {
  size <- length(opens)
  .quietly(.generate(size, function(k) k == size | .at(opens, .lesser(k + 1L, size))))
}

# Running sums that start afresh at `opens`.
.timeline_running <- function(values, opens) {
  .quietly(.scan(seq_along(values), 0, function(total, k) (if (.at(opens, k)) 0 else total) + .at(values, k)))
}

# The sum of each value and those after it in its run.
.timeline_remaining <- function(values, opens) {
  .timeline_reversed(.timeline_running(.timeline_reversed(values), .timeline_reversed(.timeline_closes(opens))))
}

# For each item, the first value of its run.
.timeline_at_first <- function(values, opens) {
  .quietly(.scan(seq_along(values), 0, function(first, k) if (.at(opens, k)) .at(values, k) else first))
}

.timeline_at_last <- function(values, opens) {
  .timeline_reversed(.timeline_at_first(.timeline_reversed(values), .timeline_reversed(.timeline_closes(opens))))
}

# For each record, the sum over its tie.
.timeline_tied <- function(line, values) .timeline_at_first(.timeline_remaining(values, line$opens_tie), line$opens_tie)

# For each record, the sum over the risk set at its time.
.timeline_at_risk <- function(line, values) {
  .timeline_at_first(.timeline_remaining(values, line$opens_stratum), line$opens_tie)
}

# For each record, the sum over its stratum up to and including its time.
.timeline_so_far <- function(line, values) {
  .timeline_at_last(.timeline_running(values, line$opens_stratum), line$opens_tie)
}

.timeline_totals <- function(values, codes, count) {
  totals <- .generate(count, function(i) 0)
  .quietly(for (k in seq_along(codes)) .at(totals, .at(codes, k)) <- .at(totals, .at(codes, k)) + .at(values, k))
  totals
}

# For each row, the value of its record less that of its entry.
.timeline_by_row <- function(line, values) .timeline_totals(values * (1 - 2 * line$is_entry), line$rows, nrow(line$y))
