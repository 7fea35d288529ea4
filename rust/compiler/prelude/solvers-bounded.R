# L-BFGS-B, from Byrd, Lu, Nocedal and Zhu, "A limited memory algorithm for bound constrained optimization" (1995),
# and its search, from More and Thuente, "Line search algorithms with guaranteed sufficient decrease" (1994).
# The matrix of the latest pairs is formed in full, which gives the same steps with far less code.

# The value and the central differences, which stay inside the box, from one call site.
.lbfgsb_differences <- function(f, x, steps, box) {
  n <- length(x)
  if (length(steps) != n) stop("'ndeps' is of the wrong length")
  slopes <- numeric(n)
  value <- ahead <- forward <- 0
  for (turn in 0:(2L * n)) {
    i <- .greater((turn + 1L) %/% 2L, 1L)
    is_forward <- turn %% 2L == 1L
    reach <- if (turn == 0L) 0 else as.double(.at(steps, i))
    wanted <- .at(x, i) + if (is_forward) reach else -reach
    bound <- if (is_forward) .at(box$upper, i) else .at(box$lower, i)
    is_cut <- turn > 0L && isTRUE(if (is_forward) wanted > bound else wanted < bound)
    if (is_cut) reach <- abs(bound - .at(x, i))
    found <- f(.generate(n, function(k) if (k != i) .at(x, k) else if (is_cut) bound else wanted))
    if (turn == 0L) {
      value <- .lbfgsb_finite(found)
    } else if (is_forward) {
      ahead <- found
      forward <- reach
    } else {
      .at(slopes, i) <- (ahead - found) / (forward + reach)
      if (!is.finite(.at(slopes, i))) stop("non-finite finite-difference value [", i, "]")
    }
  }
  list(value = value, slopes = slopes)
}

.lbfgsb_finite <- function(value) if (is.finite(value)) value else stop("L-BFGS-B needs finite values of 'fn'")

# A point of a line search is its stride, value and slope. This gives the minimum of the cubic through two as a
# `share` of the way from `a` to `b`, and whether the cubic `turns`.
.search_cubic <- function(a, b) {
  middle <- 3 * (a[2L] - b[2L]) / (b[1L] - a[1L]) + a[3L] + b[3L]
  size <- max(abs(middle), abs(a[3L]), abs(b[3L]))
  root <- sign(b[1L] - a[1L]) * size * .quietly(sqrt(max(0, (middle / size)^2 - a[3L] / size * (b[3L] / size))))
  list(share = (root - a[3L] + middle) / (root - a[3L] + root + b[3L]), turns = root != 0)
}

# The next stride after `now`, by the four cases of More and Thuente's section 4. `best` and `far` end the interval.
.search_trial <- function(best, far, now, is_bracketed, limits) {
  .quietly({
    is_higher <- now[2L] > best[2L]
    is_past <- now[3L] * sign(best[3L]) < 0
    is_flatter <- abs(now[3L]) < abs(best[3L])
    from <- if (is_higher) best else now
    to <- if (is_higher) now else if (is_past || is_flatter) best else far
    fit <- .search_cubic(from, to)
    span <- to[1L] - from[1L]
    cubic <- from[1L] + fit$share * span
    secant <- now[1L] + now[3L] / (now[3L] - best[3L]) * span
    edge <- if (now[1L] > best[1L]) limits[2L] else limits[1L]
    if (is_higher) {
      quadratic <- best[1L] + best[3L] / ((best[2L] - now[2L]) / span + best[3L]) / 2 * span
      if (abs(cubic - best[1L]) < abs(quadratic - best[1L])) cubic else cubic + (quadratic - cubic) / 2
    } else if (is_past) {
      if (abs(cubic - now[1L]) > abs(secant - now[1L])) cubic else secant
    } else if (is_flatter) {
      if (!isTRUE(fit$share < 0 && fit$turns)) cubic <- edge
      stride <- if ((abs(cubic - now[1L]) < abs(secant - now[1L])) == is_bracketed) cubic else secant
      guard <- now[1L] + 0.66 * (far[1L] - now[1L])
      if (!is_bracketed) {
        max(limits[1L], min(limits[2L], stride))
      } else if (now[1L] > best[1L]) {
        min(guard, stride)
      } else {
        max(guard, stride)
      }
    } else if (is_bracketed) {
      cubic
    } else {
      edge
    }
  })
}

# Calls `try_at(stride)` up to 20 times, for a list with the `value` and the `slope` there. Gives the last as `point`,
# with its `stride`, the number of `calls` and whether it `is_found`. Without a `value` to beat, the first is taken.
.search_wolfe <- function(try_at, value, slope, stride, longest) {
  best <- far <- c(0, value, slope)
  required <- 1e-3 * slope
  limits <- c(0, 5 * stride)
  width <- longest
  earlier_width <- 2 * longest
  is_bracketed <- has_turned <- FALSE
  is_stuck <- function(stride) {
    is_bracketed && (stride <= limits[1L] || stride >= limits[2L] || limits[2L] - limits[1L] <= 0.1 * limits[2L])
  }
  calls <- 0L
  repeat {
    point <- try_at(stride)
    calls <- calls + 1L
    now <- c(stride, point$value, point$slope)
    if (is.na(value)) break
    if (.rarely(!is.finite(point$slope))) .leave_to_r("A gradient in optim() is not finite.")
    is_low <- now[2L] <= value + stride * required
    has_turned <- has_turned || (is_low && now[3L] >= 0)
    is_cornered <- if (is_low && now[3L] <= required) stride == longest else stride == 0
    if (is_stuck(stride) || is_cornered || (is_low && abs(now[3L]) <= -0.9 * slope)) break
    if (calls == 20L) return(list(point = point, stride = stride, calls = calls, is_found = FALSE))
    # Until the slope has turned, the search is for a point below the line of sufficient decrease.
    tilt <- if (!has_turned && now[2L] <= best[2L] && !is_low) required else 0
    tilted <- function(point) c(point[1L], point[2L] - point[1L] * tilt, point[3L] - tilt)
    stride <- .search_trial(tilted(best), tilted(far), tilted(now), is_bracketed, limits)
    if (.rarely(is.na(stride))) .leave_to_r("A step of optim() overflowed.")
    is_higher <- tilted(now)[2L] > tilted(best)[2L]
    if (is_higher || (now[3L] - tilt) * sign(best[3L] - tilt) < 0) {
      far <- if (is_higher) now else best
      is_bracketed <- TRUE
    }
    if (!is_higher) best <- now
    if (is_bracketed) {
      if (abs(far[1L] - best[1L]) >= 0.66 * earlier_width) stride <- best[1L] + (far[1L] - best[1L]) / 2
      earlier_width <- width
      width <- abs(far[1L] - best[1L])
    }
    limits <- if (is_bracketed) range(best[1L], far[1L]) else stride + c(1.1, 4) * (stride - best[1L])
    stride <- .lesser(.greater(stride, 0), longest)
    if (is_stuck(stride)) stride <- best[1L]
  }
  list(point = point, stride = stride, calls = calls, is_found = TRUE)
}

# The matrix of the latest of the `count` pairs, which take the columns of `steps` and `changes` in turn.
.lbfgsb_curvature <- function(steps, changes, count, diagonal) {
  n <- nrow(steps)
  curvature <- .quadratic_diagonal(rep(diagonal, n))
  for (pair in .linear_span(.greater(count - ncol(steps), 0L) + 1L, count)) {
    column <- function(pairs) .generate(n, function(i) .at(pairs, i, (pair - 1L) %% ncol(steps) + 1L))
    curvature <- .quadratic_update(curvature, column(steps), column(changes))
  }
  curvature
}

.optim_bounded <- function(problem, has_gradient, lower, upper, settings) {
  n <- length(problem$start)
  side <- function(given, absent) {
    bounds <- .box_side(given, n, absent) / settings$parscale
    .generate(n, function(i) if (is.finite(.at(bounds, i))) .at(bounds, i) else absent)
  }
  box <- list(lower = side(lower, -Inf), upper = side(upper, Inf))
  is_valid <- settings$lmm >= 1 && settings$lmm <= 1000 && settings$factr >= 0 && settings$pgtol >= 0
  if (.rarely(!isTRUE(is_valid) || .count(box$lower > box$upper) > 0L || .count(settings$parscale > 0) < n)) {
    .leave_to_r("The bounds or the settings of L-BFGS-B are not valid.")
  }
  .lbfgsb_minimum(function(x) {
    if (!has_gradient) return(.lbfgsb_differences(problem$objective, x, settings$ndeps, box))
    list(value = .lbfgsb_finite(problem$objective(x)), slopes = problem$gradient(x))
  }, .box_project(problem$start, box), box, settings)
}

# The pass with `iteration` 0 only evaluates the start.
.lbfgsb_minimum <- function(evaluate, x, box, settings) {
  .refuse_derivative("optim()")
  n <- length(x)
  bounds <- .count(is.finite(box$lower)) + .count(is.finite(box$upper))
  steps <- changes <- .generate_matrix(n, as.integer(settings$lmm), function(i, j) 0)
  enough <- .within_reach(settings$factr * .Machine$double.eps)
  slopes <- numeric(n)
  value <- NA_real_
  diagonal <- 1
  iteration <- pairs <- 0L
  last_struggle <- -1L
  repeat {
    model <- .box_minimum(.lbfgsb_curvature(steps, changes, pairs, diagonal), x, slopes, box)
    if (.rarely(!isTRUE(model$firmness > 100 * .epsilon()))) .leave_to_r("The matrix of L-BFGS-B is nearly singular.")
    direction <- model$target - x
    descent <- .quadratic_dot(slopes, direction)
    longest <- if (bounds > 0L && iteration == 1L) 1 else min(max(.least(.box_room(x, direction, box)), 0), 1e10)
    stride <- if (iteration == 1L && bounds < 2L * n) min(1 / .quadratic_length(direction), longest) else 1
    if (.rarely(iteration > 0L && !isTRUE(descent < 0 && stride <= longest))) {
      .leave_to_r("L-BFGS-B found no direction of descent.")
    }
    search <- .search_wolfe(function(stride) {
      trial <- if (stride == 1) model$target else stride * direction + x
      found <- evaluate(trial)
      list(x = trial, value = found$value, slopes = found$slopes, slope = .quadratic_dot(found$slopes, direction))
    }, value, descent, stride, longest)
    if (search$calls >= 15L) last_struggle <- iteration
    if (!search$is_found) {
      if (pairs == 0L) break
      pairs <- 0L
      diagonal <- 1
      next
    }
    point <- search$point
    change <- point$slopes - slopes
    bend <- (point$slope - descent) * search$stride
    if (iteration > 0L && bend > -.epsilon() * descent * search$stride) {
      for (i in seq_len(n)) {
        .at(steps, i, pairs %% ncol(steps) + 1L) <- search$stride * .at(direction, i)
        .at(changes, i, pairs %% ncol(steps) + 1L) <- .at(change, i)
      }
      pairs <- pairs + 1L
      diagonal <- .quadratic_dot(change, change) / bend
    }
    is_level <- iteration > 0L && value - point$value <= enough * max(abs(value), abs(point$value), 1)
    x <- point$x
    value <- point$value
    slopes <- point$slopes
    is_stationary <- .count(abs(pmin(pmax(slopes, x - box$upper), x - box$lower)) <= settings$pgtol) == n
    if (iteration > settings$maxit || is_stationary || is_level) break
    iteration <- iteration + 1L
  }
  # Rounding decides whether R calls such an end abnormal.
  if (.rarely(last_struggle == iteration)) .leave_to_r("The last line search of L-BFGS-B made little headway.")
  absent <- .unsupported("The counts and the message of L-BFGS-B are not compiled, since rounding can change them.")
  list(x = x, value = value, counts = absent, status = as.integer(iteration > settings$maxit), message = absent)
}
