# Interpolation between points.

# The plain doubles `x` and `y` of points, in any of the forms that `xy.coords()` knows.
.points_given <- function(x, y) {
  if (is.null(y) && inherits(x, "formula")) {
    sides <- .sides(x)
    if (length(sides) != 2L) stop("invalid first argument")
    y <- sides[[1L]](NULL)
    x <- sides[[2L]](NULL)
  } else if (is.null(y) && !is.null(attr(x, "tsp"))) {
    times <- attr(x, "tsp")
    y <- if (is.matrix(x)) .moment_column(x, 1L) else x
    x <- .points_between(times[1L], times[2L], length(y))
  } else if (is.null(y) && (is.matrix(x) || is.data.frame(x))) {
    columns <- .matrix_if_frame(x)
    if (ncol(columns) == 0L) stop("subscript out of bounds")
    y <- .moment_column(columns, .lesser(ncol(columns), 2L))
    x <- if (ncol(columns) == 1L) as.double(seq_along(y)) else as.double(.moment_column(columns, 1L))
  } else if (is.null(y) && is.list(x)) {
    if (!all(c("x", "y") %in% names(x))) stop("'x' is a list, but does not have components 'x' and 'y'")
    y <- x[["y"]]
    x <- x[["x"]]
  } else if (is.null(y)) {
    y <- x
    x <- seq_along(y)
  }
  for (side in list(x, y)) {
    if (is.list(side) || is.character(side) || is.complex(side)) .refuse("The coordinates of points must be numbers.")
  }
  if (length(x) != length(y)) stop("'x' and 'y' lengths differ")
  list(x = as.double(x), y = as.double(y))
}

# `n` evenly spaced doubles.
.points_between <- function(from, to, n) {
  step <- (to - from) / (n - 1L)
  .generate(n, function(i) if (i == 1L) from else if (i == n) to else from + (i - 1L) * step)
}

# Likewise, but integers where `seq.int()` gives them.
.points_grid <- function(from, to, n) {
  points <- .points_between(from, to, n)
  is_whole <- function(v) v == floor(v) && abs(v) <= .largest_count()
  are_whole <- is_whole(from) && (n == 1L || (is_whole(to) && is_whole((to - from) / (n - 1L))))
  if (.rarely(are_whole)) as.integer(points) else points
}

.points_sorted <- function(points) {
  if (!is.unsorted(points$x)) return(points)
  order <- .sort_positions(seq_along(points$x), list(points$x), FALSE, TRUE)
  pick <- function(values) .generate(length(values), function(i) .at(values, .at(order, i)))
  list(x = pick(points$x), y = pick(points$y))
}

# Sorted points with one for each `x`, whose `y` is `collapse()` of theirs.
.points_untied <- function(points, collapse, warns) {
  n <- length(points$x)
  opens <- .generate(n, function(i) i == 1L || .at(points$x, i) != .at(points$x, i - 1L))
  if (.count(opens) == n) return(points)
  if (warns) warning("collapsing to unique 'x' values")
  starts <- c(.keep(seq_len(n), opens), n + 1L)
  values <- numeric(length(starts) - 1L)
  for (k in seq_along(values)) {
    before <- .at(starts, k) - 1L
    tied <- .generate(.at(starts, k + 1L) - before - 1L, function(i) .at(points$y, before + i))
    if (length(tied) > 1L && .rarely(anyNA(tied))) .leave_to_r("A tied point to interpolate has no value.")
    value <- collapse(tied)
    if (length(value) != 1L) .leave_to_r("The function for ties did not give one number.")
    .at(values, k) <- as.double(.at(value, 1L))
  }
  list(x = .keep(points$x, opens), y = values)
}

# The known points in order, with ties as `ties` says.
.points_regular <- function(x, y, ties, warns, na.rm = TRUE) {
  points <- .points_given(x, y)
  if (.rarely(.moment_has_na(points$x) || (na.rm && .moment_has_na(points$y)))) {
    if (!na.rm) .leave_to_r("A point to interpolate has no place.")
    known <- !is.na(points$x) & !is.na(points$y)
    points <- list(x = .keep(points$x, known), y = .keep(points$y, known))
  }
  if (is.numeric(ties) || is.logical(ties)) .leave_to_r("'ties' is neither a function nor its name.")
  is_ordered <- identical(if (is.list(ties)) ties[[1L]] else ties, "ordered")
  if (is.list(ties) && (!is_ordered || length(ties) != 2L)) {
    stop("'ties' is not \"ordered\", a function, or list(<string>, <function>)")
  }
  if (is_ordered && .rarely(is.unsorted(points$x))) .leave_to_r("The points to interpolate are not in order.")
  if (is_ordered && !is.list(ties)) return(points)
  if (is.list(ties)) return(.points_untied(points, match.fun(ties[[2L]]), FALSE))
  .points_untied(.points_sorted(points), match.fun(ties), warns)
}

.interpolator <- function(points, method, yleft, yright, rule, f) {
  if (!is.numeric(rule) || length(rule) < 1L || length(rule) > 2L) .leave_to_r("'rule' is not one number or two.")
  is_constant <- method == "constant"
  known <- .count(!is.na(points$y))
  if (known < 2L && !is_constant) stop("need at least two non-NA values to interpolate")
  if (known == 0L) stop("zero non-NA points")
  left <- if (!is.null(yleft)) as.double(yleft) else if (rule[1L] == 1) NA_real_ else .at(points$y, 1L)
  right <- if (!is.null(yright)) {
    as.double(yright)
  } else if (rule[length(rule)] == 1) {
    NA_real_
  } else {
    .at(points$y, length(points$y))
  }
  if (is_constant && !isTRUE(f >= 0 && f <= 1)) stop("approx(): invalid f value")
  function(v) .interpolate(points$x, points$y, v, is_constant, left, right, f)
}

.interpolation_method <- function(method) {
  choice <- pmatch(method, c("linear", "constant"))
  if (is.na(choice)) stop("invalid interpolation method")
  c("linear", "constant")[choice]
}

#' @takes data.frame density @ignores ts @forces method rule y x ties na.rm yleft yright f @single yleft yright f
approxfun <- function(x, y = NULL, method = "linear", yleft, yright, rule = 1, f = 0, ties = mean, na.rm = TRUE) {
  method <- .interpolation_method(method)
  points <- .points_regular(x, y, ties, missing(ties), na.rm)
  .interpolator(points, method, if (!missing(yleft)) yleft, if (!missing(yright)) yright, rule, f)
}

.interpolate <- function(knots, values, v, is_constant, left, right, f) {
  n <- length(knots)
  .elementwise(function(point) {
    if (is.na(point)) return(point)
    if (point < .at(knots, 1L)) return(left)
    if (point > .at(knots, n)) return(right)
    i <- .bin_search(point, knots, FALSE)
    low <- .at(values, i)
    if (point == .at(knots, i)) return(low)
    high <- .at(values, i + 1L)
    if (is_constant) return((if (f == 1) 0 else low * (1 - f)) + if (f == 0) 0 else high * f)
    low + (high - low) * ((point - .at(knots, i)) / (.at(knots, i + 1L) - .at(knots, i)))
  }, as.double(v))
}

#' @takes data.frame density @ignores ts @forces method y x xout @single yleft yright f n
approx <- function(x, y = NULL, xout, method = "linear", n = 50, yleft, yright, rule = 1, f = 0, ties = mean,
                   na.rm = TRUE) {
  method <- .interpolation_method(method)
  points <- .points_regular(x, y, ties, missing(ties), na.rm)
  interpolate <- .interpolator(points, method, if (!missing(yleft)) yleft, if (!missing(yright)) yright, rule, f)
  if (missing(xout)) {
    if (n <= 0) stop("'approx' requires n >= 1")
    if (.rarely(.count(is.infinite(points$x)) > 0L)) .leave_to_r("The points to interpolate have no finite range.")
    xout <- .points_grid(.at(points$x, 1L), .at(points$x, length(points$x)), .as_count(ceiling(n), "invalid 'n'"))
  }
  list(x = xout, y = interpolate(xout))
}
