# The spline bases of the package splines, by the recurrence of Cox and de Boor.

# The piece of the knots `t` that each of `x` lies in, or else the nearest. Piece k starts at `t[k]`.
.basis_pieces <- function(x, t, order) {
  last <- length(t) - order
  .generate(length(x), function(i) .lesser(.greater(.bin_search(.at(x, i), t, FALSE), order), last))
}

# All B-splines of this order at `x`, a column for each, or their derivatives. Beyond the ends the outer pieces go on.
.basis_splines <- function(x, t, order, derivative = 0L) {
  pieces <- .basis_pieces(x, t, order)
  basis <- .generate_matrix(length(x), length(t) - order, function(i, j) as.double(j == .at(pieces, i)))
  .quietly(for (i in .any_order(length(x))) {
    point <- .at(x, i)
    piece <- .at(pieces, i)
    for (degree in seq_len(order - 1L)) {
      is_slope <- degree >= order - derivative
      for (j in .linear_span(piece - degree + 1L, piece)) {
        share <- .at(basis, i, j) / (.at(t, j + degree) - .at(t, j))
        .at(basis, i, j - 1L) <- .at(basis, i, j - 1L) + share * if (is_slope) -degree else .at(t, j + degree) - point
        .at(basis, i, j) <- share * if (is_slope) degree + 0 else point - .at(t, j)
      }
    }
  })
  basis
}

# The `inner` knots, the `ends` and `all` of them in order. `count` inner ones are put at quantiles unless it is NULL.
.basis_knots <- function(x, count, knots, ends, order) {
  if (!is.numeric(x) || NCOL(x) != 1L) .refuse("A spline basis is compiled for a numeric vector.")
  if (.rarely(length(ends) != 2L || !isTRUE(all(is.finite(ends))) || .count(is.infinite(x)) > 0L)) {
    .leave_to_r("A spline basis has ends or data that are not finite.")
  }
  ends <- if (ends[[1L]] > ends[[2L]]) ends[2:1] else ends[1:2]
  if (!is.null(count)) {
    if (.rarely(!isTRUE(count >= 0 && count == floor(count)))) .leave_to_r("'df' is too small for a spline basis.")
    inside <- .keep(as.double(x), !is.na(x) & x >= ends[[1L]] & x <= ends[[2L]])
    shares <- seq_len(as.integer(count)) * (1 / (count + 1))
    knots <- quantile(inside, shares, names = FALSE)
  }
  inner <- if (is.null(knots)) numeric() else knots
  if (.rarely(!isTRUE(ends[[1L]] < ends[[2L]] && all(inner > ends[[1L]] & inner < ends[[2L]])))) {
    .leave_to_r("A knot of a spline basis is not between its ends.")
  }
  all <- c(rep(as.double(ends[[1L]]), order), .sort_ascending(as.double(inner)), rep(as.double(ends[[2L]]), order))
  # Before R 4.3 the knots are named for their shares.
  list(inner = inner, ends = ends, all = all, shares = if (!is.null(count) && .r_version() < 403L) shares)
}

# Rows for NA have been computed at some other point.
.basis_object <- function(values, x, degree, knots, intercept, kind) {
  cell <- function(i, j) if (is.na(.at(x, i))) NA_real_ else .at(values, i, j)
  basis <- .generate_matrix(nrow(values), ncol(values), cell)
  dimnames(basis) <- list(names(x), as.character(seq_len(ncol(basis))))
  attr(basis, "degree") <- degree
  with_knots <- function(inner) {
    attr(basis, "knots") <- inner
    attr(basis, "Boundary.knots") <- knots$ends
    attr(basis, "intercept") <- intercept
    class(basis) <- c(kind, "basis", "matrix")
    basis
  }
  count <- length(knots$inner)
  if (is.null(knots$shares) || (.is_constant(count) && count == 0L)) return(with_knots(knots$inner))
  # No knots should have no names, but that cannot differ between elements.
  if (!.is_constant(count)) attr(basis, "df") <- .unsupported("A basis whose size varies cannot be returned whole.")
  with_knots(setNames(knots$inner, .quantile_names(knots$shares, 7)))
}

.basis_without_first <- function(basis, skipped) {
  .generate_matrix(nrow(basis), ncol(basis) - skipped, function(i, j) .at(basis, i, j + skipped))
}

.basis_range <- function(x) if (is.integer(x)) range(x, na.rm = TRUE) else range(as.double(x), na.rm = TRUE)

#' @makes bs basis @forces degree x Boundary.knots df knots @single df degree
`splines::bs` <- function(x, df = NULL, knots = NULL, degree = 3, intercept = FALSE, Boundary.knots = range(x)) {
  degree <- as.integer(degree)
  if (.rarely(is.na(degree) || degree < 1L)) .leave_to_r("bs() has an invalid degree.")
  ends <- if (missing(Boundary.knots)) .basis_range(x) else Boundary.knots
  count <- if (!is.null(df) && is.null(knots)) df - degree - intercept
  .basis_cubic(x, .basis_knots(x, count, knots, ends, degree + 1L), degree, intercept)
}

.basis_cubic <- function(x, knots, degree, intercept) {
  if (.count(x < knots$ends[[1L]] | x > knots$ends[[2L]]) > 0L) {
    warning("some 'x' values beyond boundary knots may cause ill-conditioned bases")
  }
  points <- .elementwise(function(point) if (is.na(point)) .at(knots$all, 1L) else point, as.double(x))
  basis <- .basis_without_first(.basis_splines(points, knots$all, degree + 1L), as.integer(!intercept))
  .basis_object(basis, x, degree, knots, intercept, "bs")
}

#' @makes ns basis @forces x Boundary.knots df knots @single df
`splines::ns` <- function(x, df = NULL, knots = NULL, intercept = FALSE, Boundary.knots = range(x)) {
  ends <- if (missing(Boundary.knots)) .basis_range(x) else Boundary.knots
  count <- if (!is.null(df) && is.null(knots)) df - 1L - intercept
  .basis_natural(x, .basis_knots(x, count, knots, ends, 4L), intercept)
}

# Cubic B-splines, straight beyond the ends, turned by QR to the combinations that have no curvature there.
.basis_natural <- function(x, knots, intercept) {
  t <- knots$all
  low <- .at(t, 1L)
  high <- .at(t, length(t))
  count <- length(t) - 4L
  skipped <- as.integer(!intercept)
  points <- .elementwise(function(point) if (is.na(point)) low else .lesser(.greater(point, low), high), as.double(x))
  inside <- .basis_splines(points, t, 4L)
  basis <- .generate_matrix(count - skipped, length(x), function(k, i) {
    j <- k + skipped
    beyond <- as.double(.at(x, i)) - .at(points, i)
    slope <- if (isTRUE(beyond < 0)) {
      ((j == 2L) - (j == 1L)) * 3 / (.at(t, 5L) - low)
    } else {
      ((j == count) - (j == count - 1L)) * 3 / (high - .at(t, count))
    }
    .at(inside, i, j) + slope * beyond
  })
  curvatures <- t(.basis_without_first(.basis_splines(c(low, high), t, 4L, 2L), skipped))
  turned <- .qr_reflect(.qr_factor_whole(curvatures), basis, TRUE)
  .basis_object(.basis_without_first(t(turned), 2L), x, 3L, knots, intercept, "ns")
}

# The same basis at other points.
.basis_again <- function(basis, x) {
  degree <- attr(basis, "degree")
  knots <- .basis_knots(x, NULL, attr(basis, "knots"), attr(basis, "Boundary.knots"), as.integer(degree) + 1L)
  intercept <- attr(basis, "intercept")
  if (inherits(basis, "ns")) .basis_natural(x, knots, intercept) else .basis_cubic(x, knots, degree, intercept)
}

predict.ns <- function(object, newx, ...) if (missing(newx)) object else .basis_again(object, newx)

predict.bs <- function(object, newx, ...) if (missing(newx)) object else .basis_again(object, newx)
