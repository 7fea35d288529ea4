# Small symmetric matrices of information. Tested against survival 3.5-3.

.survival_diagonal <- function(a) .generate(nrow(a), function(j) .at(a, j, j))

# Where a cell is in the upper triangle, taken column by column.
.survival_cell <- function(i, j) .quietly(bitwShiftR(.greater(i, j) * (.greater(i, j) - 1L), 1L) + .lesser(i, j))

# The `rows` and `columns` of that triangle's cells.
.survival_triangle <- function(p) {
  .quietly({
    count <- .sure_length(.survival_cell(p, p))
    columns <- .generate(count, function(cell) as.integer((sqrt(8 * cell - 7) + 1.001) / 2))
    rows <- .generate(count, function(cell) cell - .survival_cell(1L, .at(columns, cell)) + 1L)
  })
  list(rows = rows, columns = columns)
}

# The triangle of a b'.
.survival_crossed <- function(cells, a, b) .values_at(a, cells$rows) * .values_at(b, cells$columns)

.survival_square <- function(triangle, p) .generate_matrix(p, p, function(i, j) .at(triangle, .survival_cell(i, j)))

# The inverse by the sweep operator (Goodnight 1979). A column that adds less than `tolerance` times the greatest
# diagonal cell to those before it gets zeros.
.survival_inverse <- function(a, tolerance) {
  p <- nrow(a)
  .quietly({
    least <- .within_reach(tolerance) * .greatest(.survival_diagonal(a))
    for (k in seq_len(p)) {
      reciprocal <- if (.at(a, k, k) > least) 1 / .at(a, k, k) else 0
      column <- .survival_column(a, k)
      a <- .generate_matrix(p, p, function(i, j) {
        if (i != k && j != k) return(.at(a, i, j) - .at(column, i) * .at(column, j) * reciprocal)
        if (i == j) -reciprocal else .at(column, if (i == k) j else i) * reciprocal
      })
    }
  })
  0 - a
}

.survival_product <- function(a, v) {
  .generate(nrow(a), function(i) .plain_sum(.generate(length(v), function(j) .at(a, i, j) * .at(v, j))))
}

# v' a^-1 v.
.survival_distance <- function(a, v, tolerance) .plain_sum(v * .survival_product(.survival_inverse(a, tolerance), v))

.survival_crossproduct <- function(x, weights = 1) {
  .generate_matrix(ncol(x), ncol(x), function(i, j) {
    .plain_sum(weights * (.survival_column(x, i) * .survival_column(x, j)))
  })
}

# The matrix of `count` columns, each of which `make(j)` gives.
.survival_by_column <- function(n, count, make) {
  result <- .generate_matrix(n, count, function(i, j) 0)
  for (j in seq_len(count)) {
    column <- make(j)
    for (i in .any_order(n)) .at(result, i, j) <- .at(column, i)
  }
  result
}

# Each row of `x` times the symmetric matrix `a`.
.survival_transformed <- function(x, a) {
  .generate_matrix(nrow(x), ncol(x), function(i, j) {
    .plain_sum(.generate(ncol(x), function(k) .at(x, i, k) * .at(a, k, j)))
  })
}

.survival_without_na <- function(coefficients) .elementwise(function(b) if (is.na(b)) 0 else b, .bare(coefficients))

.survival_chisq_tail <- function(statistic, df) .quietly(pchisq(statistic, df, lower.tail = FALSE))
