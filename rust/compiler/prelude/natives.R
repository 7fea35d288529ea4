# What the native code in R's own functions does, for when such a function is compiled from its source. The compiler
# looks for `.internal_NAME` for `.Internal(NAME(...))`, and `.PACKAGE_ROUTINE` for `.Call(ROUTINE, ...)`.

.internal_mean <- function(x) mean(.bare(x))

# R fails if there are more different values than `nmax` allows.
.check_room <- function(nmax, x) {
  if (length(nmax) != 1L || !(is.na(nmax) || (nmax >= length(x) && nmax >= 1L && nmax < 2^30))) {
    .leave_to_r("`nmax` may be too small.")
  }
}

.internal_unique <- function(x, incomparables, fromLast, nmax) {
  .check_room(nmax, x)
  unique(.bare(x), incomparables, fromLast)
}

.internal_duplicated <- function(x, incomparables, fromLast, nmax) {
  .check_room(nmax, x)
  duplicated(.bare(x), incomparables, fromLast)
}

.internal_anyDuplicated <- function(x, incomparables, fromLast) anyDuplicated(.bare(x), incomparables, fromLast)

.internal_pmin <- function(na.rm, ...) pmin.int(..., na.rm = na.rm)

.internal_pmax <- function(na.rm, ...) pmax.int(..., na.rm = na.rm)

.internal_which <- function(x) which(x)

.internal_is.unsorted <- function(x, strictly) is.unsorted(.bare(x), strictly = strictly)

.internal_t.default <- function(x) t(x)

.internal_split <- function(x, f) split(.with_names(.bare(x), names(x)), f)

.internal_rank <- function(x, length, ties.method) rank(.bare(x), ties.method = ties.method)

.internal_tabulate <- function(bin, nbins) tabulate(.bare(bin), nbins)

.internal_findInterval <- function(vec, x, rightmost.closed, all.inside, left.open) {
  findInterval(.bare(x), .bare(vec), rightmost.closed, all.inside, left.open)
}

.internal_bincode <- function(x, breaks, right, include.lowest) {
  edges <- as.double(.bare(breaks))
  if (.rarely(length(edges) < 2L || anyNA(edges) || is.unsorted(edges, strictly = TRUE))) {
    .leave_to_r("The breaks of `.bincode()` are not a rising sequence of numbers.")
  }
  cut(as.double(.bare(x)), edges, labels = FALSE, include.lowest = include.lowest, right = right)
}

.internal_matrix <- function(data, nrow, ncol, byrow, dimnames, lacks_nrow, lacks_ncol) {
  sizes <- list(nrow = nrow, ncol = ncol)[c(!lacks_nrow, !lacks_ncol)]
  do.call(matrix, c(list(.bare(data), byrow = byrow, dimnames = dimnames), sizes))
}

.internal_array <- function(data, dim, dimnames) array(.bare(data), dim, dimnames)

.internal_row <- function(extents) .generate_matrix(extents[[1L]], extents[[2L]], function(i, j) i)

.internal_col <- function(extents) .generate_matrix(extents[[1L]], extents[[2L]], function(i, j) j)

.native_matrix <- function(x, rows, columns) matrix(.bare(x), rows, columns)

.internal_colSums <- function(x, m, n, na.rm) colSums(.native_matrix(x, m, n), na.rm)

.internal_rowSums <- function(x, m, n, na.rm) rowSums(.native_matrix(x, m, n), na.rm)

.internal_colMeans <- function(x, m, n, na.rm) colMeans(.native_matrix(x, m, n), na.rm)

.internal_rowMeans <- function(x, m, n, na.rm) rowMeans(.native_matrix(x, m, n), na.rm)

.internal_shortRowNames <- function(x, type) {
  rows <- attr(x, "row.names")
  automatic <- is.integer(rows)
  switch(type + 1L,
    if (automatic && length(rows) > 0L) c(NA, -length(rows)) else .frame_stored_rows(x),
    if (automatic) -length(rows) else length(rows),
    length(rows)
  )
}

.native_moment <- function(moment, x, y, use, kendall) {
  uses <- c("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
  plain <- function(values) if (!is.null(values)) .shaped_as(.bare(values), values)
  if (is.factor(x) || is.factor(y)) .refuse("A factor has no variance.")
  if (is.null(y) && is.null(dim(x))) y <- x
  moment(plain(x), plain(y), use = uses[[use]], method = if (kendall) "kendall" else "pearson")
}

.stats_C_cov <- function(x, y, use, kendall) .native_moment(cov, x, y, use, kendall)

.stats_C_cor <- function(x, y, use, kendall) .native_moment(cor, x, y, use, kendall)

.stats_C_Approx <- function(x, y, v, method, yleft, yright, f, na.rm) {
  .interpolate(as.double(x), as.double(y), v, .constant(method) == 2L, as.double(yleft), as.double(yright), f)
}

.stats_C_SplineEval <- function(points, z) .spline_values(z, points, 0L)

# Coefficients come in the order of the pivot, with zero for those left out.
.stats_C_Cdqrls <- function(x, y, tol, check) {
  if (!is.matrix(x)) stop("'x' is not a matrix")
  a <- .linear_matrix(x)
  right <- .linear_matrix(y)
  p <- ncol(a)
  if (.rarely(length(a) == 0L || length(right) == 0L || nrow(right) != nrow(a) || length(tol) != 1L || is.na(tol))) {
    .leave_to_r("A least-squares problem is empty, or its sizes or tolerance are odd.")
  }
  is_single <- .is_same(ncol(right), 1L)
  found <- .lm_solve(a, right, NULL, tol, if (is_single) .lm_products(a, right))
  factors <- found$factors
  coefficients <- .generate_matrix(p, ncol(right), function(i, j) {
    if (i <= factors$rank) .at(found$coefficients, (j - 1L) * p + .at(factors$pivot, i)) else 0
  })
  list(
    qr = .like(.bare(factors$qr), x), coefficients = if (ncol(right) == 1L) .bare(coefficients) else coefficients,
    residuals = .like(found$residuals, y), effects = .like(found$effects, y), rank = factors$rank,
    pivot = factors$pivot, qraux = factors$qraux, tol = tol, pivoted = .count(factors$pivot != seq_len(p)) > 0L
  )
}
