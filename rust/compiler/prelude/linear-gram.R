# Least squares for a few columns in one pass over the rows, by the Cholesky factor of their products.
#
# That squares the condition number, so each column first loses the multiple of the first that clears its first row,
# which about centres it. The factor then tells whether the result is as good as Householder's. Triangles are lists of
# columns, so that all of this stays in registers.

.gram_applies <- function(x) {
  has_few_rows <- .is_constant(nrow(x)) && nrow(x) <= 16L
  !.is_single() && .is_constant(ncol(x)) && ncol(x) >= 1L && ncol(x) <= 8L && !has_few_rows
}

.gram_columns <- function(x) {
  lapply(.gram_span(1L, ncol(x)), function(j) .generate(nrow(x), function(i) as.double(.at(x, i, j))))
}

.gram_span <- function(from, to) as.list(seq_len(to - from + 1L) + (from - 1L))

# The multiple of the first column that each loses. There must be a row.
.gram_shifts <- function(columns) {
  lead <- .at(columns[[1L]], 1L)
  scale <- .quietly(if (lead == 0) 0 else 1 / lead)
  c(0, unlist(lapply(columns[-1L], function(column) .at(column, 1L) * scale)))
}

# The last of `columns` is the response.
.gram_sums <- function(columns, shifts, weights) {
  first <- columns[[1L]]
  shifted <- lapply(.gram_span(2L, length(columns)), function(j) {
    .generate(length(first), function(i) .fma(-.at(shifts, j), .at(first, i), .at(columns[[j]], i)))
  })
  .products(c(list(first), shifted), weights)
}

.gram_dot <- function(a, b, from, to) {
  total <- 0
  for (k in .gram_span(from, to)) total <- .fma(.at(a, k), .at(b, k), total)
  total
}

# The columns of the inverse of the upper triangle `r`, given the reciprocals of its diagonal.
.gram_inverse <- function(r, reciprocals) {
  inverse <- list()
  for (j in .gram_span(1L, length(reciprocals))) {
    column <- NULL
    for (i in .gram_span(1L, j - 1L)) {
      total <- 0
      for (k in .gram_span(i, j - 1L)) total <- .fma(.at(inverse[[k]], i), .at(r[[j]], k), total)
      column <- c(column, -total * .at(reciprocals, j))
    }
    inverse[[j]] <- c(column, .at(reciprocals, j))
  }
  inverse
}

.gram_factor <- function(sums) {
  r <- list()
  reciprocals <- NULL
  for (j in .gram_span(1L, length(sums))) {
    column <- NULL
    for (i in .gram_span(1L, j - 1L)) {
      column <- c(column, (.at(sums[[j]], i) - .gram_dot(r[[i]], column, 1L, i - 1L)) * .at(reciprocals, i))
    }
    root <- .quietly(sqrt(.at(sums[[j]], j) - .gram_dot(column, column, 1L, j - 1L)))
    r[[j]] <- c(column, root)
    if (j < length(sums)) reciprocals <- c(reciprocals, 1 / root)
  }
  list(r = r, reciprocals = reciprocals)
}

# The coefficients, and the design's `triangle` as QR would give it but for signs. They are `sound` if they have ten
# digits and QR would surely keep every column. With `residuals`, those must not be lost in the response's rounding.
.gram_solve <- function(sums, shifts, tol, residuals) {
  .quietly({
    p <- length(sums) - 1L
    factor <- .gram_factor(sums)
    inverse <- .gram_inverse(factor$r, factor$reciprocals)
    lead <- .at(factor$r[[1L]], 1L)
    r <- lapply(.gram_span(1L, p + 1L), function(j) {
      c(.at(factor$r[[j]], 1L) + .at(shifts, j) * lead, factor$r[[j]][-1L])
    })
    adds_enough <- function(j) {
      own <- .at(r[[j]], j)^2
      own > (1e-12 + 1e4 * tol^2) * .gram_dot(r[[j]], r[[j]], 1L, j) & own > 1e-200 & own < 1e200
    }
    unexplained <- .at(r[[p + 1L]], p + 1L)^2 / .at(sums[[p + 1L]], p + 1L)
    sound <- if (residuals) adds_enough(p + 1L) & unexplained > 1e-6 else TRUE
    condition <- 0
    coefficients <- NULL
    for (i in .gram_span(1L, p)) {
      row <- unlist(lapply(.gram_span(1L, p), function(j) if (j < i) 0 else .at(inverse[[j]], i)))
      condition <- condition + .at(sums[[i]], i) * .gram_dot(row, row, i, p)
      coefficients <- c(coefficients, .gram_dot(row, factor$r[[p + 1L]], i, p))
      sound <- sound & adds_enough(i)
    }
    .at(coefficients, 1L) <- .at(coefficients, 1L) + (.at(shifts, p + 1L) - .gram_dot(shifts, coefficients, 2L, p))
    list(
      sound = isTRUE(sound & condition < 1e4 & abs(.at(coefficients, 1L)) < Inf), coefficients = coefficients,
      triangle = r[seq_len(p)]
    )
  })
}

# The inverse of R'R, for a triangle as `.gram_solve()` gives it.
.gram_covariance <- function(triangle) {
  span <- .gram_span(1L, length(triangle))
  inverse <- .gram_inverse(triangle, unlist(lapply(span, function(j) 1 / .at(triangle[[j]], j))))
  rows <- lapply(span, function(i) unlist(lapply(span, function(j) if (j < i) 0 else .at(inverse[[j]], i))))
  cell <- function(i, j) .gram_dot(rows[[i]], rows[[j]], max(i, j), length(span))
  covariance <- unlist(lapply(span, function(j) unlist(lapply(span, function(i) cell(min(i, j), max(i, j))))))
  dim(covariance) <- c(length(span), length(span))
  covariance
}

.gram_fitted <- function(columns, coefficients) {
  .generate(length(columns[[1L]]), function(i) {
    total <- 0
    for (j in .gram_span(1L, length(columns))) total <- .fma(.at(columns[[j]], i), .at(coefficients, j), total)
    total
  })
}
