# The steps of `.optim_bfgs()` on central differences, arranged around a single call of `f`. A likelihood by the Kalman
# filter is so large that three copies of it would double the time to build, and lanes in different phases share it.

.arima_minimum <- function(f, start, settings) {
  n <- length(start)
  if (length(settings$ndeps) != n) stop("'ndeps' is of the wrong length")
  x <- origin <- start / settings$parscale
  inverse <- .linear_identity(n)
  slopes <- fresh <- step <- direction <- numeric(n)
  best <- latest <- descent <- stride <- 0
  # From 1 to `2 * n`, `probe` counts the values of a gradient. At 0 the value at `x` is wanted.
  probe <- gradients <- age <- 0L
  is_enough <- function() {
    isTRUE(latest > settings$abstol && abs(latest - best) > settings$reltol * (abs(best) + settings$reltol))
  }
  repeat {
    axis <- .greater(.quietly((probe + 1L) %/% 2L), 1L)
    shift <- if (probe == 0L) 0 else (if (probe %% 2L == 1L) 1 else -1) * .at(settings$ndeps, axis)
    point <- .generate(n, function(k) (.at(x, k) + if (k == axis) shift else 0) * .at(settings$parscale, k))
    if (.count(!is.finite(point)) > 0L) stop("non-finite value supplied by optim")
    value <- f(point) / settings$fnscale
    has_failed <- turns <- FALSE
    if (probe > 0L) {
      .at(fresh, axis) <- if (probe %% 2L == 1L) value else (.at(fresh, axis) - value) / (-2 * shift)
      if (probe %% 2L == 0L && !is.finite(.at(fresh, axis))) stop("non-finite finite-difference value [", axis, "]")
      probe <- if (probe < 2L * n) probe + 1L else 0L
      if (probe > 0L) next
      change <- fresh - slopes
      slopes <- fresh
      gradients <- gradients + 1L
      curvature <- .optim_dot(n, function(i) .at(step, i) * .at(change, i))
      age <- if (isTRUE(curvature > 0) && age < 2L * n) age + 1L else 0L
      if (age > 0L) inverse <- .optim_update(inverse, step, change, curvature)
      if (gradients > 1L && gradients >= settings$maxit) break
      turns <- TRUE
    } else {
      latest <- value
      if (gradients == 0L && !is.finite(value)) stop("initial value in 'vmmin' is not finite")
      if (gradients == 0L || (is.finite(value) && value <= best + descent * stride * 1e-4)) {
        has_failed <- gradients > 0L && !is_enough()
        best <- value
        if (!has_failed) probe <- 1L
        if (!has_failed) next
      }
      stride <- stride * 0.2
    }
    # The next point is further back on the line, or on a new one; after a failure, on that of steepest descent.
    while (!has_failed || age > 0L) {
      if (has_failed) age <- 0L
      if (has_failed || turns) {
        if (age == 0L) inverse <- .linear_identity(n)
        direction <- -.optim_times(inverse, slopes)
        descent <- .optim_dot(n, function(i) .at(direction, i) * .at(slopes, i))
        origin <- x
        stride <- 1
      }
      has_failed <- !isTRUE(descent < 0)
      if (has_failed) next
      step <- stride * direction
      x <- origin + step
      has_failed <- .count(10 + origin == 10 + x) == n
      if (!has_failed) break
      if (!is_enough()) best <- latest
    }
    if (has_failed) break
  }
  list(par = x * settings$parscale, convergence = as.integer(gradients >= settings$maxit), steps = gradients)
}
