# nlminb(), by other steps than PORT's: BFGS in a box, with a limit on the step that starts and grows as PORT's does.
# A point is given only once the true Hessian confirms it as an isolated minimum; all else is left to R.

#' @forces start control objective gradient hessian lower upper scale
nlminb <- function(start, objective, gradient = NULL, hessian = NULL, ..., scale = 1, control = list(), lower = -Inf,
                   upper = Inf) {
  if (!is.numeric(start)) .refuse("nlminb() is compiled for a numeric 'start'.")
  n <- length(start)
  settings <- .solver_settings(
    list(eval.max = 200, iter.max = 150, trace = 0, abs.tol = 0, rel.tol = 1e-10, x.tol = 1.5e-8), control
  )
  box <- list(lower = .box_side(lower, n, NaN), upper = .box_side(upper, n, NaN))
  if (.rarely(!.nlminb_is_usual(start, scale, box, settings))) {
    .leave_to_r("The start, the bounds or the tolerances of nlminb() are unusual.")
  }
  numbers <- function(f, x, count) {
    values <- .without_acting(f(setNames(x, names(start)), ...), "The functions in nlminb() cannot draw or assign.")
    # R warns of each NA that it meets, and it tries other points.
    if (.rarely(!is.numeric(values) || length(values) != count || anyNA(values))) {
      .leave_to_r("A function in nlminb() gave NA, or the wrong number of values.")
    }
    .generate(count, function(i) as.double(.at(values, i)))
  }
  value_at <- function(x) numbers(objective, x, 1L)
  slopes_at <- function(x, sizes) {
    if (!is.null(gradient)) return(numbers(gradient, x, n))
    .bare(.nlminb_differences(value_at, x, .epsilon()^(1 / 3) * sizes, box, 1L))
  }
  curvature_at <- function(x, sizes) {
    if (is.null(hessian) || is.null(gradient)) {
      changes <- .nlminb_differences(function(x) slopes_at(x, sizes), x, .epsilon()^(1 / 4) * sizes, box, n)
      return((changes + t(changes)) / 2)
    }
    cells <- numbers(hessian, x, n * n)
    .generate_matrix(n, n, function(i, j) .at(cells, .greater(i, j) + n * (.lesser(i, j) - 1L)))
  }
  x <- .box_project(as.double(.bare(start)), box)
  found <- .nlminb_minimum(value_at, slopes_at, curvature_at, x, box, .box_side(scale, n, NaN), settings)
  absent <- .unsupported("The counts and the message of nlminb() are not compiled, since its steps are not R's.")
  list(
    par = setNames(found$x, names(start)), objective = found$value, convergence = 0L, iterations = absent,
    evaluations = absent, message = absent
  )
}

# With a finer tolerance than its default, PORT often ends by saying that it did not converge.
.nlminb_is_usual <- function(start, scale, box, settings) {
  n <- length(start)
  is_plain <- n > 0L && all(is.finite(start)) && all(box$lower <= box$upper) && all(scale > 0 & scale < Inf)
  isTRUE(
    is_plain && (length(scale) == 1L || length(scale) == n) && settings$rel.tol >= 1e-10 && settings$rel.tol <= 1e-3 &&
      settings$x.tol >= 1e-10 && settings$x.tol <= 1e-3 && settings$abs.tol >= 0 && settings$abs.tol <= 1e-10
  )
}

# A column of central differences of the `count` values of `f` for each variable, taken inside the box.
.nlminb_differences <- function(f, x, steps, box, count) {
  changes <- .generate_matrix(count, length(x), function(i, j) 0)
  for (j in seq_along(x)) {
    ends <- c(max(.at(x, j) - .at(steps, j), .at(box$lower, j)), min(.at(x, j) + .at(steps, j), .at(box$upper, j)))
    for (side in seq_len(if (isTRUE(ends[1L] < ends[2L])) 2L else 0L)) {
      values <- f(.generate(length(x), function(k) if (k == j) .at(ends, side) else .at(x, k)))
      for (i in seq_len(count)) {
        .at(changes, i, j) <- if (side == 1L) .at(values, i) else (.at(values, i) - .at(changes, i, j)) / diff(ends)
      }
    }
  }
  changes
}

# The distance in each variable over which the function changes by about its value, within reason.
.nlminb_sizes <- function(x, value, curvature, typical) {
  .generate(length(x), function(i) {
    natural <- .quietly(sqrt(abs(value / .at(curvature, i, i))))
    least <- 0.01 * abs(.at(x, i)) + 1e-6 * .at(typical, i)
    if (isTRUE(natural > least)) .lesser(natural, .greater(abs(.at(x, i)), .at(typical, i))) else least
  })
}

# Powell's damping keeps the matrix positive definite where the function is not convex.
.nlminb_damped <- function(curvature, step, change) {
  image <- .optim_times(curvature, step)
  expected <- .quadratic_dot(step, image)
  seen <- .quadratic_dot(step, change)
  share <- if (isTRUE(seen < 0.1 * expected)) 0.9 * expected / (expected - seen) else 1
  share * change + (1 - share) * image
}

# Each pass evaluates one `trial`; the first is the start. Once the model sees nothing to gain it is replaced by the
# Hessian, and if that agrees, the pass that follows takes a last Newton step.
.nlminb_minimum <- function(value_at, slopes_at, curvature_at, x, box, scale, settings) {
  n <- length(x)
  typical <- .generate(n, function(i) if (.at(x, i) == 0) 1 / .at(scale, i) else abs(.at(x, i)))
  gain_enough <- .lesser(.within_reach(1e-10) * if (.is_single()) 10 else 1, 1e-3)
  curvature <- .quadratic_diagonal(scale^2)
  slopes <- step <- numeric(n)
  trial <- x
  value <- Inf
  radius <- 1
  descent <- 0
  evaluations <- iterations <- 0L
  is_exact <- is_last <- FALSE
  repeat {
    found <- value_at(trial)
    evaluations <- evaluations + 1L
    if (is_last) return(if (found <= value + gain_enough * abs(value)) list(x = trial, value = found) else list(x = x, value = value))
    span <- .quadratic_length(step * scale)
    if (found <= value + 1e-4 * descent) {
      fresh <- slopes_at(trial, .nlminb_sizes(trial, found, curvature, typical))
      if (iterations > 0L) {
        curvature <- .quadratic_update(curvature, step, .nlminb_damped(curvature, step, fresh - slopes))
        radius <- span * if (found <= value + 0.75 * descent) 4 else if (found <= value + 0.05 * descent) 2 else 0.5
      }
      x <- trial
      value <- found
      slopes <- fresh
      iterations <- iterations + 1L
      is_exact <- FALSE
    } else {
      radius <- span * min(max(descent / (2 * (descent - found + value)), 0.1), 0.5)
    }
    # PORT may take half as many steps again, and so meet its limits.
    is_long <- 1.5 * iterations + 3 > settings$iter.max || 1.5 * evaluations + 3 > settings$eval.max
    if (.rarely(!isTRUE(!is_long && is.finite(value) && all(is.finite(slopes))))) {
      .leave_to_r("nlminb() met a value that is not finite, or came near its limit of steps.")
    }
    repeat {
      model <- .box_minimum(curvature, x, slopes, box)
      step <- model$target - x
      descent <- .quadratic_dot(slopes, step)
      move <- .greatest(abs(step) / pmax(abs(x), 0.01 * typical))
      is_settled <- !isTRUE(model$firmness > 0 && -descent > gain_enough * abs(value) && move > .within_reach(1.5e-8))
      if (is_exact || !is_settled) break
      curvature <- curvature_at(x, .nlminb_sizes(x, value, curvature, typical))
      radius <- Inf
      is_exact <- TRUE
    }
    is_last <- is_settled
    if (.rarely(is_exact && !isTRUE(model$firmness > 1e-5 && (!is_last || move < if (.is_single()) 0.1 else 0.01)))) {
      .leave_to_r("nlminb() found no isolated minimum.")
    }
    share <- if (is_last) 1 else min(radius / .quadratic_length(step * scale), 1)
    trial <- if (isTRUE(share < 1)) x + share * step else model$target
    step <- trial - x
    descent <- share * descent
  }
}
