# nlminb(): BFGS in a trust region, after Gay, "Algorithm 611" (1983). The first steps are R's, so the same minimum is
# approached, but not the differences or the rules for stopping, nor all later steps.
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
    if (.rarely(!(is.numeric(values) || is.logical(values)) || length(values) != count)) {
      .leave_to_r("A function in nlminb() did not give the right number of numbers.")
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
.nlminb_damped <- function(image, step, change) {
  expected <- .quadratic_dot(step, image)
  seen <- .quadratic_dot(step, change)
  share <- if (isTRUE(seen < 0.1 * expected)) 0.9 * expected / (expected - seen) else 1
  share * change + (1 - share) * image
}

# The double dogleg step of Dennis and Mei (1979) in the `free` variables, at most `radius` long. The `reach`
# and the `gain` are those of Newton's step.
.nlminb_dogleg <- function(curvature, slopes, free, scale, radius) {
  newton <- .quadratic_newton(curvature, slopes, free)
  reach <- .quadratic_length(newton$step * scale)
  newton$reach <- reach
  newton$gain <- -.quadratic_dot(slopes, newton$step) / 2
  if (!isTRUE(reach > radius)) return(newton)
  downhill <- .generate(length(slopes), function(i) if (.at(free, i)) -.at(slopes, i) / .at(scale, i)^2 else 0)
  fall <- -.quadratic_dot(slopes, downhill)
  cauchy <- downhill * (fall / .quadratic_dot(downhill, .optim_times(curvature, downhill)))
  relaxed <- 0.2 + 0.8 * .quadratic_dot(slopes, cauchy) / .quadratic_dot(slopes, newton$step)
  near <- .quadratic_length(cauchy * scale)
  newton$step <- if (isTRUE(radius >= relaxed * reach)) {
    newton$step * (radius / reach)
  } else if (isTRUE(near >= radius)) {
    cauchy * (radius / near)
  } else {
    leg <- relaxed * newton$step - cauchy
    along <- .quadratic_dot(leg * scale, cauchy * scale)
    spare <- radius^2 - near^2
    cauchy + leg * (spare / (along + .quietly(sqrt(along^2 + .quadratic_length(leg * scale)^2 * spare))))
  }
  newton
}

# A variable that meets its bound stays there, and the others go on with what is left of the radius. R's steps
# show that it then moves the slopes against the model, and so does this until the model `is_exact`.
.nlminb_step <- function(curvature, x, slopes, box, scale, radius, is_exact) {
  free <- .box_free(x, slopes, box)
  target <- x
  reach <- gain <- NA_real_
  repeat {
    rest <- .greater(radius - .quadratic_length((target - x) * scale), 0)
    dogleg <- .nlminb_dogleg(curvature, slopes, free, scale, rest)
    if (is.na(reach)) {
      reach <- dogleg$reach
      gain <- dogleg$gain
    }
    leg <- .box_advance(target, dogleg$step, 1, box)
    target <- leg$x
    if (leg$blocked == 0L) break
    slopes <- slopes + (if (is_exact) leg$stride else -leg$stride) * .optim_times(curvature, dogleg$step)
    .at(free, leg$blocked) <- FALSE
  }
  list(
    target = .box_project(target, box), firmness = dogleg$firmness, is_newton = !isTRUE(dogleg$reach > rest),
    reach = reach, gain = gain
  )
}

# The rules for the radius, from Dennis, Gay and Welsch (1981): the `factor` for it after a `gain` where the model
# `expected` one and the tangent promised `descent`.
.nlminb_factor <- function(gain, expected, descent) {
  fitted <- descent / (2 * (descent + gain))
  if (!isTRUE(gain >= 0.1 * expected)) return(if (isTRUE(fitted > 0.1)) min(fitted, 0.5) else 0.1)
  if (gain < -0.75 * descent) 1 else if (gain < -0.875 * descent) max(2, fitted) else 4
}

# Each pass evaluates one `trial`; the first is the start. A very good step is kept as `spare` while a longer one is
# tried, if that promises enough. Once the model sees nothing to gain it is replaced by the Hessian, and if that agrees,
# a last step follows.
.nlminb_minimum <- function(value_at, slopes_at, curvature_at, x, box, scale, settings) {
  .refuse_derivative("nlminb()")
  n <- length(x)
  typical <- .generate(n, function(i) if (.at(x, i) == 0) 1 / .at(scale, i) else abs(.at(x, i)))
  negligible <- if (.is_single()) 2e-6 else 1e-10
  curvature <- .quadratic_diagonal(scale^2)
  slopes <- numeric(n)
  trial <- spare <- x
  value <- spare_value <- Inf
  radius <- 1
  reach <- gain <- 0
  has_bounds <- .count(is.finite(c(box$lower, box$upper))) > 0L
  has_met_bound <- logical(n)
  evaluations <- iterations <- 0L
  is_exact <- is_last <- has_shrunk <- is_newton <- FALSE
  repeat {
    is_futile <- spare_value < Inf && !is_last &&
      isTRUE(-.quadratic_dot(slopes + .optim_times(curvature, trial - x) / 2, trial - x) < 1.2 * (value - spare_value))
    found <- if (is_futile) Inf else value_at(trial)
    evaluations <- evaluations + !is_futile
    if (is.na(found)) {
      is_on_path <- iterations > 0L && !is_exact && (!has_bounds || iterations <= 5L)
      if (.rarely(!is_on_path)) .leave_to_r("nlminb() met NA at a point that R may not try.")
      warning("NA/NaN function evaluation")
      found <- Inf
    }
    if (is_last) break
    if (has_bounds) has_met_bound <- has_met_bound | (trial != x & (trial <= box$lower | trial >= box$upper))
    falls_back <- spare_value < Inf && found >= spare_value
    if (falls_back) {
      trial <- spare
      found <- spare_value
    }
    step <- trial - x
    span <- .quadratic_length(step * scale)
    image <- .optim_times(curvature, step)
    descent <- .quadratic_dot(slopes, step)
    expected <- -descent - .quadratic_dot(step, image) / 2
    factor <- if (falls_back) 1 else .nlminb_factor(value - found, expected, descent)
    if (has_shrunk) factor <- min(factor, 1)
    has_more <- isTRUE(!is_newton && reach >= 1.2 * span && gain >= 1.2 * (value - found))
    if (iterations > 0L && !isTRUE(value - found > 1e-4 * max(expected, 0))) {
      radius <- factor * span
      has_shrunk <- TRUE
    } else if (iterations > 0L && factor > 1 && has_more) {
      spare <- trial
      spare_value <- found
      radius <- factor * span
    } else {
      fresh <- slopes_at(trial, .nlminb_sizes(trial, found, curvature, typical))
      if (iterations > 0L) {
        # Once two variables have met bounds the path may not be R's, which matters if there are hills to fall off.
        if (.rarely(.count(has_met_bound) > 1L && isTRUE(.quadratic_dot(fresh, step) < 1.01 * descent))) {
          .leave_to_r("nlminb() met several bounds where its function is not convex, so R may reach another minimum.")
        }
        is_foreseen <- !has_bounds &&
          .quadratic_length((fresh - slopes - image) / scale) <= 0.5 * .quadratic_length(fresh / scale)
        if (factor == 1 && isTRUE(is_foreseen || .quadratic_dot(fresh, step) < 0.75 * descent)) factor <- 2
        radius <- if (factor < 1 || !has_bounds) factor * span else max(radius, factor * span)
        curvature <- .quadratic_update(curvature, step, .nlminb_damped(image, step, fresh - slopes))
      }
      x <- trial
      value <- found
      slopes <- fresh
      spare_value <- Inf
      iterations <- iterations + 1L
      is_exact <- has_shrunk <- FALSE
    }
    # PORT may take more steps, and so meet its limits.
    is_long <- 1.25 * iterations + 3 > settings$iter.max || 1.25 * evaluations + 3 > settings$eval.max
    if (.rarely(!isTRUE(!is_long && is.finite(value) && all(is.finite(slopes))))) {
      .leave_to_r("nlminb() met a value that is not finite, or came near its limit of steps.")
    }
    repeat {
      model <- .nlminb_step(curvature, x, slopes, box, scale, radius, is_exact)
      trial <- model$target
      move <- .greatest(abs(trial - x) / pmax(abs(x), 0.01 * typical))
      has_gain <- -.quadratic_dot(slopes, trial - x) > negligible * abs(value)
      is_last <- !isTRUE(model$firmness > 0 && has_gain && move > .within_reach(1.5e-8))
      if (is_exact || !is_last) break
      curvature <- curvature_at(x, .nlminb_sizes(x, value, curvature, typical))
      radius <- Inf
      is_exact <- TRUE
    }
    is_newton <- model$is_newton
    reach <- model$reach
    gain <- model$gain
    is_isolated <- model$firmness > 1e-5 && (!is_last || (is_newton && move < if (.is_single()) 0.1 else 0.01))
    if (.rarely(is_exact && !isTRUE(is_isolated))) .leave_to_r("nlminb() found no isolated minimum.")
  }
  if (found <= value + negligible * abs(value)) list(x = trial, value = found) else list(x = x, value = value)
}
