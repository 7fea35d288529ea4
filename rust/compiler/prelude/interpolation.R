# Interpolation between points.

#' @forces method rule y x ties na.rm yleft yright f @single yleft yright f
approxfun <- function(x, y = NULL, method = "linear", yleft, yright, rule = 1, f = 0, ties = mean, na.rm = TRUE) {
  method <- match.arg(method, c("linear", "constant"))
  if (is.numeric(ties) || is.logical(ties)) .leave_to_r("'ties' is neither a function nor its name.")
  if (length(rule) < 1L || length(rule) > 2L) .leave_to_r("'rule' has other than one value or two.")
  if (is.null(y) || is.list(x)) .refuse("Interpolation is compiled for two vectors, 'x' and 'y'.")
  if (length(x) != length(y)) stop("'x' and 'y' lengths differ")
  sorted <- .sort_positions(seq_along(x), list(as.double(x)), FALSE, TRUE)
  knots <- as.double(x)[sorted]
  values <- as.double(y)[sorted]
  n <- length(knots)
  if (.rarely(n < 2L || anyNA(knots) || anyNA(values) || is.unsorted(knots, strictly = TRUE) || f < 0 || f > 1)) {
    .leave_to_r("The points to interpolate are too few, tied or missing.")
  }
  if (identical(ties, "ordered") && .rarely(is.unsorted(x))) .leave_to_r("The points to interpolate are not in order.")
  left <- if (!missing(yleft)) as.double(yleft) else if (rule[1L] == 1) NA_real_ else .at(values, 1L)
  right <- if (!missing(yright)) as.double(yright) else if (rule[length(rule)] == 1) NA_real_ else .at(values, n)
  function(v) .interpolate(knots, values, v, method == "constant", left, right, f)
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

#' @forces method y x xout @single yleft yright f
approx <- function(x, y = NULL, xout, method = "linear", n = 50, yleft, yright, rule = 1, f = 0, ties = mean,
                   na.rm = TRUE) {
  interpolate <- approxfun(x, y, method, yleft, yright, rule, f, ties, na.rm)
  points <- if (missing(xout)) as.double(seq(min(x), max(x), length.out = n)) else xout
  list(x = points, y = interpolate(points))
}
