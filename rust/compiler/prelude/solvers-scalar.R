# Minima and roots in one variable, after Brent, "Algorithms for Minimization without Derivatives" (1973).

.solver_is_number <- function(value) (is.double(value) || is.integer(value)) && length(value) == 1L

#' @forces maximum lower interval/lower upper tol f
optimize <- function(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
                     tol = .Machine$double.eps^0.25) {
  f <- match.fun(f)
  lower <- as.double(.at(lower, 1L))
  upper <- as.double(.at(upper, 1L))
  if (!is.finite(lower)) stop("invalid 'xmin' value")
  if (!is.finite(upper)) stop("invalid 'xmax' value")
  if (lower >= upper) stop("'xmin' not less than 'xmax'")
  if (!is.finite(tol)) stop("invalid 'tol' value")
  if (.rarely(tol <= 0)) .leave_to_r("optimize() has a tolerance that is not positive.")
  best <- .brent_minimum(function(x) {
    value <- if (maximum) -f(x, ...) else f(x, ...)
    if (!.solver_is_number(value)) stop("invalid function value in 'optimize'")
    value <- as.double(.bare(value))
    if (!is.finite(value)) {
      if (.r_version() >= 405L) .leave_to_r("The function in optimize() is not finite.")
      warning("NA/Inf replaced by maximum positive value")
      value <- .Machine$double.xmax
    }
    value
  }, lower, upper, .bare(tol))
  objective <- f(best, ...)
  if (maximum) list(maximum = best, objective = objective) else list(minimum = best, objective = objective)
}

optimise <- .lazy(function(...) optimize(...))

# `x` is the best point so far, `w` the second best and `v` the one that `w` replaced; `u` is tried next.
.brent_minimum <- function(f, lower, upper, tol) {
  .refuse_derivative("A search for a minimum")
  golden <- (3 - sqrt(5)) / 2
  a <- lower
  b <- upper
  u <- a + golden * (b - a)
  x <- w <- v <- u
  fx <- fw <- fv <- step <- earlier <- 0
  first <- TRUE
  repeat {
    fu <- f(u)
    if (first) {
      fx <- fw <- fv <- fu
      first <- FALSE
    } else if (fu <= fx) {
      if (u < x) b <- x else a <- x
      v <- w
      fv <- fw
      w <- x
      fw <- fx
      x <- u
      fx <- fu
    } else {
      if (u < x) a <- u else b <- u
      if (fu <= fw || w == x) {
        v <- w
        fv <- fw
        w <- u
        fw <- fu
      } else if (fu <= fv || v == x || v == w) {
        v <- u
        fv <- fu
      }
    }
    middle <- (a + b) / 2
    least <- .within_reach(sqrt(.Machine$double.eps)) * abs(x) + tol / 3
    if (abs(x - middle) <= 2 * least - (b - a) / 2) return(x)
    p <- q <- limit <- 0
    if (abs(earlier) > least) {
      r <- (x - w) * (fx - fv)
      q <- (x - v) * (fx - fw)
      p <- (x - v) * q - (x - w) * r
      q <- 2 * (q - r)
      if (isTRUE(q > 0)) p <- -p else q <- -q
      limit <- earlier
      earlier <- step
    }
    if (isTRUE(abs(p) >= abs(q * 0.5 * limit) || p <= q * (a - x) || p >= q * (b - x))) {
      earlier <- if (x < middle) b - x else a - x
      step <- golden * earlier
    } else {
      step <- p / q
      if (.rarely(is.na(step))) .leave_to_r("A step of optimize() overflowed.")
      if (x + step - a < 2 * least || b - (x + step) < 2 * least) step <- if (x < middle) least else -least
    }
    u <- x + if (abs(step) >= least) step else if (step > 0) least else -least
  }
}

#' @forces interval lower upper f @single tol
uniroot <- function(f, interval, ..., lower = min(interval), upper = max(interval), f.lower = f(lower, ...),
                    f.upper = f(upper, ...), extendInt = c("no", "yes", "downX", "upX"), check.conv = FALSE,
                    tol = .Machine$double.eps^0.25, maxiter = 1000, trace = 0) {
  f <- match.fun(f)
  extendInt <- match.arg(extendInt)
  if (.constant(trace) != 0) .refuse("A solver cannot print a trace from a device.")
  if (!missing(interval) && length(interval) != 2L) stop("'interval' must be a vector of length 2")
  if (!is.numeric(lower) || !is.numeric(upper) || lower >= upper) stop("lower < upper  is not fulfilled")
  if (is.na(f.lower)) .stop_as_r("f.lower = f(lower) is NA")
  if (is.na(f.upper)) .stop_as_r("f.upper = f(upper) is NA")
  extensions <- NA_integer_
  if (extendInt == "no") {
    if (sign(f.lower) * sign(f.upper) > 0) .stop_as_r("f() values at end points not of opposite sign")
  } else {
    wider <- .uniroot_extend(function(x) f(x, ...), c(lower, upper), c(f.lower, f.upper), extendInt, maxiter)
    lower <- wider$ends[1L]
    upper <- wider$ends[2L]
    f.lower <- wider$values[1L]
    f.upper <- wider$values[2L]
    if (wider$steps > 0L) extensions <- wider$steps
  }
  if (!is.finite(lower)) stop("invalid 'xmin' value")
  if (!is.finite(upper)) stop("invalid 'xmax' value")
  if (!is.finite(tol) || tol == 0) stop("invalid 'tol' value")
  if (maxiter < 1) stop("'maxiter' must be positive")
  ends <- as.double(c(lower, upper, f.lower, f.upper))
  if (.r_version() >= 403L) ends <- pmin(pmax(ends, -.Machine$double.xmax), .Machine$double.xmax)
  found <- .brent_root(function(x) {
    value <- f(x, ...)
    if (!.solver_is_number(value)) stop("invalid function value in 'zeroin'")
    value <- as.double(.bare(value))
    if (is.finite(value)) return(value)
    if (isTRUE(value < 0)) {
      warning("-Inf replaced by maximally negative value")
      return(-.Machine$double.xmax)
    }
    warning("NA/Inf replaced by maximum positive value")
    .Machine$double.xmax
  }, ends[1L], ends[2L], ends[3L], ends[4L], .bare(tol), as.integer(maxiter))
  steps <- found$steps
  if (.rarely(steps < 0L)) {
    steps <- maxiter
    if (check.conv) stop("_NOT_ converged in ", maxiter, " iterations")
    warning("_NOT_ converged in ", maxiter, " iterations")
  }
  list(
    root = found$root, f.root = f(found$root, ...), iter = if (is.na(extensions)) steps else steps + extensions,
    init.it = extensions, estim.prec = found$precision
  )
}

# Moves the ends outwards by doubling strides until the signs suit: both ends at each step, or with a direction
# first the lower and then the upper.
.uniroot_extend <- function(f, ends, values, direction, limit) {
  if (!is.null(names(ends))) .refuse("uniroot() is not compiled to extend an interval that has names.")
  ends <- as.double(ends)
  values <- as.double(values)
  strides <- 0.01 * pmax(1e-4, abs(ends))
  rise <- if (direction == "upX") 1 else -1
  steps <- 0L
  repeat {
    moves <- if (direction == "yes") {
      isTRUE(values[1L] * values[2L] > 0) & is.finite(ends)
    } else {
      c(isTRUE(rise * values[1L] > 0), !isTRUE(rise * values[1L] > 0) && isTRUE(rise * values[2L] < 0))
    }
    if (!any(moves)) break
    steps <- steps + 1L
    if (steps > limit) stop("no sign change found in ", steps - 1L, " iterations")
    for (side in 1:2) {
      if (!.at(moves, side)) next
      end <- .at(ends, side) + (2L * side - 3L) * .at(strides, side)
      value <- f(end)
      if (.rarely(length(value) != 1L || !is.finite(end))) .leave_to_r("uniroot() extended its interval for ever.")
      retreats <- direction == "yes" && is.na(value)
      if (!retreats) {
        .at(ends, side) <- end
        .at(values, side) <- as.double(.at(value, 1L))
      }
      .at(strides, side) <- .at(strides, side) * if (retreats) 0.5 else 2
    }
  }
  if (!isTRUE(sign(values[1L]) * sign(values[2L]) <= 0)) {
    stop("did not succeed extending the interval endpoints for f(lower) * f(upper) <= 0")
  }
  list(ends = ends, values = values, steps = steps)
}

# The root stays between `b`, the best point, and `far`; `a` is the point before `b`.
.brent_root <- function(f, a, b, fa, fb, tol, limit) {
  .refuse_derivative("A search for a root")
  if (fa == 0 || fb == 0) return(list(root = if (fa == 0) a else b, steps = 0L, precision = 0))
  far <- a
  f_far <- fa
  for (steps in 0:limit) {
    previous <- b - a
    if (abs(f_far) < abs(fb)) {
      a <- b
      fa <- fb
      b <- far
      fb <- f_far
      far <- a
      f_far <- fa
    }
    least <- 2 * .epsilon() * abs(b) + tol / 2
    span <- far - b
    step <- span / 2
    if (abs(step) <= least || fb == 0) return(list(root = b, steps = steps, precision = abs(span)))
    if (abs(previous) >= least && abs(fa) > abs(fb)) {
      s <- fb / fa
      if (a == far) {
        p <- span * s
        q <- 1 - s
      } else {
        q <- fa / f_far
        r <- fb / f_far
        p <- s * (span * q * (q - r) - (b - a) * (r - 1))
        q <- (q - 1) * (r - 1) * (s - 1)
      }
      if (isTRUE(p > 0)) q <- -q else p <- -p
      if (isTRUE(p < 0.75 * span * q - abs(least * q) / 2 && p < abs(previous * q / 2))) step <- p / q
    }
    if (abs(step) < least) step <- if (step > 0) least else -least
    a <- b
    fa <- fb
    b <- b + step
    fb <- f(b)
    if ((fb > 0 && f_far > 0) || (fb < 0 && f_far < 0)) {
      far <- a
      f_far <- fa
    }
  }
  list(root = b, steps = -1L, precision = abs(far - b))
}
