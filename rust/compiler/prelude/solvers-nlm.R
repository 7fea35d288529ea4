# nlm(): the line search, secant updates and stopping rules of Dennis and Schnabel, "Numerical Methods for
# Unconstrained Optimization and Nonlinear Equations" (1983), appendix A.

#' @forces print.level p f
nlm <- function(f, p, ..., hessian = FALSE, typsize = rep(1, length(p)), fscale = 1, print.level = 0, ndigit = 12,
                gradtol = 1e-6, stepmax = max(1000 * sqrt(sum((p / typsize)^2)), 1000), steptol = 1e-6, iterlim = 100,
                check.analyticals = TRUE) {
  if (.constant(print.level) != 0) .refuse("A solver cannot print a trace from a device.")
  if (!is.numeric(p) || !is.numeric(typsize)) .refuse("nlm() is compiled for a numeric 'p' and 'typsize'.")
  n <- length(p)
  limits <- c(fscale, ndigit, gradtol, stepmax, steptol, iterlim)
  is_valid <- length(limits) == 6L && length(typsize) == n && all(is.finite(c(p, typsize, limits)))
  if (.rarely(n == 0L || !is_valid || any(c(typsize, limits) <= 0) || ndigit < 1 || iterlim < 1)) {
    .leave_to_r("The start or a setting of nlm() is not valid.")
  }
  settings <- list(
    size = as.double(.bare(typsize)), fscale = as.double(fscale), gradtol = as.double(gradtol),
    stepmax = as.double(stepmax), steptol = as.double(steptol), iterlim = as.integer(iterlim),
    noise = max(10^-as.integer(ndigit), .epsilon())
  )
  start <- as.double(.bare(p))
  first <- .nlm_point(f(start, ...), n)
  evaluate <- function(x) {
    if (.count(!is.finite(x)) > 0L) stop("non-finite value supplied by 'nlm'")
    .nlm_point(.without_acting(f(x, ...), "The function in nlm() cannot draw or assign."), n)
  }
  if (check.analyticals && !is.null(first$slopes)) .nlm_check_derivatives(evaluate, start, first, settings)
  found <- .nlm_minimum(evaluate, start, first, settings)
  result <- list(minimum = found$value, estimate = found$x, gradient = found$slopes)
  if (hessian) {
    .refuse_differences_in_floats()
    share <- 10^(-as.integer(ndigit) / 3)
    result$hessian <- .nlm_hessian(evaluate, found$x, found$value, share * pmax(found$x, settings$size))
  }
  absent <- .unsupported("The number of iterations of nlm() is not compiled, since rounding can change it.")
  c(result, list(code = found$code, iterations = absent))
}

# What the function gave: its `value`, and its `slopes` and `curvature` if it has them as attributes.
.nlm_point <- function(given, n) {
  if (!.solver_is_number(given)) stop("invalid function value in 'nlm' optimizer")
  slopes <- attr(given, "gradient")
  curvature <- if (!is.null(slopes)) attr(given, "hessian")
  if (.rarely((!is.null(slopes) && length(slopes) != n) || (!is.null(curvature) && length(curvature) != n * n))) {
    .leave_to_r("A derivative in nlm() has the wrong length.")
  }
  value <- as.double(.bare(given))
  if (!is.finite(value)) {
    if (.r_version() >= 404L) .leave_to_r("The function in nlm() is not finite.")
    warning("NA/Inf replaced by maximum positive value")
    value <- .Machine$double.xmax
  }
  list(
    value = value, slopes = if (!is.null(slopes)) .generate(n, function(i) as.double(.at(slopes, i))),
    curvature = if (!is.null(curvature)) {
      .generate_matrix(n, n, function(i, j) as.double(.at(curvature, .greater(i, j) + n * (.lesser(i, j) - 1L))))
    }
  )
}

.nlm_moved <- function(x, i, by) .generate(length(x), function(k) if (k == i) .at(x, k) + by else .at(x, k))

.nlm_differences <- function(evaluate, x, value, is_central, settings) {
  steps <- (if (is_central) settings$noise^(1 / 3) else sqrt(settings$noise)) * pmax(abs(x), settings$size)
  slopes <- numeric(length(x))
  for (i in seq_along(x)) {
    step <- .at(steps, i)
    change <- if (is_central) 0 else -value
    for (side in seq_len(1L + is_central)) {
      change <- change + (3L - 2L * side) * evaluate(.nlm_moved(x, i, (3L - 2L * side) * step))$value
    }
    .at(slopes, i) <- change / ((1L + is_central) * step)
  }
  slopes
}

# R stops at derivatives that are far from the differences, and judges those that are in doubt.
.nlm_check_derivatives <- function(evaluate, x, point, settings) {
  sizes <- pmax(abs(x), settings$size)
  doubts <- 0L
  for (j in seq_along(x)) {
    step <- sqrt(settings$noise) * .at(sizes, j)
    moved <- evaluate(.nlm_moved(x, j, step))
    is_off <- function(given, change, floor) !isTRUE(abs(given - change / step) <= 0.009 * max(abs(given), floor))
    slope <- .at(point$slopes, j)
    doubts <- doubts + is_off(slope, moved$value - point$value, max(abs(point$value), settings$fscale) / .at(sizes, j))
    if (!is.null(point$curvature)) {
      for (i in seq_along(x)) {
        change <- .at(moved$slopes, i) - .at(point$slopes, i)
        doubts <- doubts + is_off(.at(point$curvature, i, j), change, max(abs(slope), 1) / .at(sizes, j))
      }
    }
  }
  if (.rarely(doubts > 0L)) .leave_to_r("The derivatives in nlm() do not match its function.")
}

# The minimum of the cubic through the last two points of a search, given as their excess over the tangent.
.nlm_cubic <- function(slope, stride, excess, earlier, earlier_excess) {
  lead <- 3 * (excess / stride^2 - earlier_excess / earlier^2) / (stride - earlier)
  bend <- (earlier_excess * stride / earlier^2 - excess * earlier / stride^2) / (stride - earlier)
  square <- bend^2 - lead * slope
  .quietly(min((-bend + (if ((square > bend^2) == (lead < 0)) -1 else 1) * sqrt(square)) / lead, stride / 2))
}

# Backtracks along `direction` (A6.3.1).
.nlm_search <- function(evaluate, x, value, slopes, direction, settings) {
  span <- .quadratic_length(direction / settings$size)
  if (isTRUE(span > settings$stepmax)) direction <- direction * (settings$stepmax / span)
  slope <- .quadratic_dot(slopes, direction)
  shortest <- settings$steptol / .greatest(abs(direction) / pmax(abs(x), settings$size))
  stride <- 1
  earlier <- earlier_excess <- 0
  repeat {
    trial <- x + stride * direction
    point <- evaluate(trial)
    is_found <- isTRUE(point$value <= value + slope * 1e-4 * stride)
    if (is_found || isTRUE(stride < shortest)) break
    if (point$value >= .Machine$double.xmax) {
      stride <- stride * 0.1
      earlier <- 0
      next
    }
    excess <- point$value - value - stride * slope
    shorter <- if (earlier == 0) {
      # R's steps show that it fits this parabola as for a whole stride, even after a value that was not finite.
      -stride * slope / ((point$value - value - slope) * 2)
    } else {
      .nlm_cubic(slope, stride, excess, earlier, earlier_excess)
    }
    if (.rarely(is.na(shorter))) .leave_to_r("A step of nlm() overflowed.")
    earlier <- stride
    earlier_excess <- excess
    stride <- .greater(shorter, stride * 0.1)
  }
  list(x = trial, point = point, is_found = is_found, is_longest = stride == 1 && span > 0.99 * settings$stepmax)
}

# The secant update (A9.4.2), which ignores a change that may be noise. Only the first step can scale the matrix.
.nlm_update <- function(curvature, step, slopes, fresh, noise, is_first) {
  change <- fresh - slopes
  bend <- .quadratic_dot(step, change)
  if (!isTRUE(bend >= sqrt(.epsilon()) * .quadratic_length(step) * .quadratic_length(change))) return(curvature)
  image <- .optim_times(curvature, step)
  factor <- if (is_first) bend / .quadratic_dot(step, image) else 1
  curvature <- curvature * factor
  if (.count(abs(change - image * factor) >= noise * pmax(abs(slopes), abs(fresh))) > 0L) {
    curvature <- .quadratic_update(curvature, step, change)
  }
  curvature
}

.nlm_minimum <- function(evaluate, x, point, settings) {
  .refuse_derivative("nlm()")
  n <- length(x)
  has_slopes <- !is.null(point$slopes)
  secant <- .quadratic_diagonal(1 / settings$size^2)
  noise <- if (has_slopes) settings$noise else sqrt(settings$noise)
  slopes <- step <- numeric(n)
  iterations <- longest_run <- code <- 0L
  is_central <- is_retry <- FALSE
  repeat {
    fresh <- if (has_slopes) point$slopes else .nlm_differences(evaluate, x, point$value, is_central, settings)
    if (!is_retry) {
      sizes <- pmax(abs(x), settings$size)
      is_flat <- .count(abs(fresh) * sizes / max(abs(point$value), settings$fscale) > settings$gradtol) == 0L
      is_still <- iterations > 0L && .count(abs(step) / sizes > settings$steptol) == 0L
      code <- match(TRUE, c(is_flat, is_still, FALSE, iterations >= settings$iterlim, longest_run >= 5L), 0L)
      if (iterations > 0L && is.null(point$curvature)) {
        secant <- .nlm_update(secant, step, slopes, fresh, noise, iterations == 1L)
      }
    }
    slopes <- fresh
    if (code != 0L) break
    if (!is_retry) iterations <- iterations + 1L
    curvature <- if (is.null(point$curvature)) secant else point$curvature
    newton <- .quadratic_newton(curvature, slopes, rep(TRUE, n))
    if (.rarely(!.nlm_is_safe(point$curvature, newton$firmness, settings$size) || anyNA(newton$step))) {
      .leave_to_r("The Hessian in nlm() is not safely positive definite.")
    }
    search <- .nlm_search(evaluate, x, point$value, slopes, newton$step, settings)
    is_retry <- !search$is_found
    if (is_retry) {
      code <- 3L
      if (has_slopes || is_central) break
      code <- 0L
      is_central <- TRUE
    } else {
      step <- search$x - x
      x <- search$x
      point <- search$point
      longest_run <- if (search$is_longest) longest_run + 1L else 0L
    }
  }
  # After a long or a stalled search, rounding decides which of the rules ends it.
  if (.rarely(code >= 3L && (is_central || iterations > 30L))) .leave_to_r("nlm() did not converge cleanly.")
  list(x = x, value = point$value, slopes = slopes, code = code)
}

# R perturbs a Hessian of the user's well before it is singular.
.nlm_is_safe <- function(given, firmness, size) {
  if (is.null(given)) return(isTRUE(firmness > 100 * .epsilon()))
  diagonal <- .generate(length(size), function(i) .at(given, i, i)) * size^2
  isTRUE(firmness * .least(diagonal) > 10 * sqrt(.epsilon()) * .greatest(abs(diagonal)))
}

# Forward differences of the values (A5.6.2). Row 0 of the loop moves one variable alone.
.nlm_hessian <- function(evaluate, x, value, steps) {
  n <- length(x)
  steps <- (x + steps) - x
  alone <- numeric(n)
  hessian <- .generate_matrix(n, n, function(i, j) 0)
  for (j in seq_len(n)) {
    for (i in 0:j) {
      found <- evaluate(.generate(n, function(k) .at(x, k) + ((k == i) + (k == j)) * .at(steps, k)))$value
      if (i == 0L) {
        .at(alone, j) <- found
      } else {
        cell <- ((value - .at(alone, i)) + (found - .at(alone, j))) / (.at(steps, i) * .at(steps, j))
        .at(hessian, i, j) <- cell
        .at(hessian, j, i) <- cell
      }
    }
  }
  hessian
}
