# Cholesky's factor.

#' @generic
chol <- function(x, pivot = FALSE, ...) {
  if (pivot) {
    if (...length() > 0L) .refuse("chol() is not compiled with a tolerance for its pivots.")
    # Rounding decides between tied pivots.
    known <- .by_r("base::chol", x, pivot = TRUE)
    if (!is.null(known)) return(known)
  }
  r <- .linear_matrix(x)
  n <- nrow(r)
  if (ncol(r) != n) stop("'a' must be a square matrix")
  if (n == 0L) stop("'a' must have dims > 0")
  if (pivot) return(.cholesky_pivoted(r, x))
  r <- if (.shares_loops()) .cholesky_by_panels(r, n) else .cholesky_by_columns(r, n)
  if (is.matrix(x)) .like(.bare(r), x) else .linear_solution(r, r, names(x))
}

.cholesky_root <- function(rest, order) {
  if (is.na(rest) || rest <= 0) stop("the leading minor of order ", order, " is not positive definite")
  .quietly(sqrt(rest))
}

.cholesky_by_columns <- function(r, n, root_of = .cholesky_root) {
  for (j in seq_len(n)) {
    for (i in seq_len(j)) {
      rest <- .at(r, i, j)
      for (k in seq_len(i - 1L)) rest <- rest - .at(r, k, i) * .at(r, k, j)
      .at(r, i, j) <- if (i == j) root_of(rest, j) else rest / .at(r, i, i)
    }
    for (i in .linear_span(j + 1L, n)) .at(r, i, j) <- 0
  }
  r
}

# Each step takes the greatest of the diagonal cells that are left. `x` has the labels.
.cholesky_pivoted <- function(a, x) {
  n <- nrow(a)
  order <- .generate(n, identity)
  cell <- function(i, j) .at(a, .lesser(i, j), .greater(i, j))
  least <- n * .epsilon() * .greatest(.generate(n, function(i) cell(i, i)))
  # Its columns stay in the order of those of `a`.
  rows <- .generate_matrix(n, n, function(i, j) 0)
  squares <- numeric(n)
  for (k in seq_len(n)) {
    rest_of <- function(place) cell(.at(order, place), .at(order, place)) - .at(squares, .at(order, place))
    best <- k
    for (place in .linear_span(k + 1L, n)) if (isTRUE(rest_of(place) > rest_of(best))) best <- place
    rest <- rest_of(best)
    if (!isTRUE(rest > 4 * abs(least))) .leave_to_r("A pivoted Cholesky factor stops short of full rank.")
    own <- .at(order, best)
    .at(order, best) <- .at(order, k)
    .at(order, k) <- own
    root <- .quietly(sqrt(rest))
    .at(rows, k, own) <- root
    for (place in .linear_span(k + 1L, n)) {
      j <- .at(order, place)
      total <- 0
      for (i in seq_len(k - 1L)) total <- total + .at(rows, i, j) * .at(rows, i, own)
      .at(rows, k, j) <- (cell(own, j) - total) * (1 / root)
      .at(squares, j) <- .at(squares, j) + .at(rows, k, j)^2
    }
  }
  r <- .generate_matrix(n, n, function(i, j) .at(rows, i, .at(order, j)))
  r <- if (is.matrix(x)) .like(.bare(r), x) else .linear_solution(r, r, names(x))
  attr(r, "pivot") <- order
  attr(r, "rank") <- n
  if (!is.null(colnames(r))) colnames(r) <- colnames(r)[order]
  r
}

.cholesky_panel <- 4L

# The same sums in the same order, with the cells of a few rows side by side, so that each cell above them is loaded
# once for all. It works on the transpose, where those are neighbours. The first panel is filled up with an identity.
.cholesky_by_panels <- function(r, n) {
  low <- .triangle_pack(r, n)
  places <- as.list(seq_len(.cholesky_panel))
  panels <- .quietly((n + .cholesky_panel - 1L) %/% .cholesky_panel)
  .quietly(for (panel in seq_len(panels)) {
    before <- n - (panels - panel + 1L) * .cholesky_panel
    done <- .greater(before, 0L)
    place_of <- function(j, i) j + .triangle_start(.lesser(.greater(before + i, 1L), j), n)
    row_of <- function(low, j) .generate(.cholesky_panel, function(i) .at(low, place_of(j, i)))
    is_there <- function(j, i) before + i >= 1L & before + i <= j
    for (offset in .any_order(.sure_length(if (done > 0L) n - done else 0L))) {
      j <- done + offset
      rests <- row_of(low, j)
      for (k in seq_len(done)) {
        start <- .triangle_start(k, n)
        own <- .at(low, j + start)
        rests <- .generate(.cholesky_panel, function(i) .at(rests, i) - .at(low, done + start + i) * own)
      }
      for (i in places) if (i <= offset) .at(low, place_of(j, i)) <- .at(rests, i)
    }
    finished <- function(low, j, corner) {
      cells <- row_of(low, j)
      .cholesky_row(.generate(.cholesky_panel, function(i) if (before + i >= 1L) .at(cells, i) else 0), corner)
    }
    corner <- list()
    for (i in places) {
      cells <- finished(low, .greater(before + i, 1L), corner)
      rest <- .cholesky_rest(cells, cells, i)
      .at(cells, i) <- .cholesky_root(if (before + i >= 1L) rest else 1, before + i)
      corner[[i]] <- cells
    }
    for (offset in .any_order(.sure_length(n - done))) {
      j <- done + offset
      cells <- finished(low, j, corner)
      for (i in places) {
        if (is_there(j, i)) .at(low, place_of(j, i)) <- if (before + i == j) .at(corner[[i]], i) else .at(cells, i)
      }
    }
  })
  .generate_matrix(n, n, function(i, j) if (j >= i) .at(low, .quietly(j + .triangle_start(i, n))) else 0)
}

# The rows of an upper triangle, the first with the last and so on, so that each pair takes n + 1 cells.
.triangle_pack <- function(r, n) {
  .quietly(.generate(.lesser((n + 1L) * bitwShiftR(n + 1L, 1L), length(r)), function(place) {
    pair <- (place - 1L) %/% (n + 1L)
    within <- place - pair * (n + 1L)
    is_first <- within + pair <= n
    .at(r, if (is_first) pair + 1L else n - pair, if (is_first) within + pair else within - 1L)
  }))
}

# What to add to a column of row `i` to find its cell there.
.triangle_start <- function(i, n) if (i + i <= n + 1L) (i - 1L) * n else (n - i) * (n + 1L) + 1L

# Finishes as many of a row's cells in the panel as the `corner` has rows.
.cholesky_row <- function(cells, corner) {
  for (i in as.list(seq_along(corner))) .at(cells, i) <- .cholesky_rest(cells, corner[[i]], i) / .at(corner[[i]], i)
  cells
}

.cholesky_rest <- function(cells, pivots, i) {
  rest <- .at(cells, i)
  for (k in as.list(seq_len(i - 1L))) rest <- rest - .at(pivots, k) * .at(cells, k)
  rest
}
