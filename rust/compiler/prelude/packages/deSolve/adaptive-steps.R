# Steps under error control. Tested against deSolve 1.34.
#
# These are not lsoda's steps. One-step methods keep a few vectors where it keeps a history, and let neighbouring
# elements stay in step: the 5(4) pair of Dormand and Prince, and while the problem is stiff the Rosenbrock method
# RODAS, both from Hairer and Wanner, "Solving Ordinary Differential Equations" (1993, 1996). Each output time ends a
# step, so nothing is interpolated.

# The share of the caller's tolerance that a step may use, so that the difference from R is mostly lsoda's own error.
.ode_share_of_tolerance <- 0.1

# A row of six for each stage, with the weight of the latest slope first.
.ode_explicit_weights <- c(
  1 / 5, 0, 0, 0, 0, 0,
  9 / 40, 3 / 40, 0, 0, 0, 0,
  32 / 9, -56 / 15, 44 / 45, 0, 0, 0,
  -212 / 729, 64448 / 6561, -25360 / 2187, 19372 / 6561, 0, 0,
  -5103 / 18656, 49 / 176, 46732 / 5247, -355 / 33, 9017 / 3168, 0,
  11 / 84, -2187 / 6784, 125 / 192, 500 / 1113, 0, 35 / 384
)
.ode_explicit_times <- c(1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1)

# Exactly the end for the last stages, since a model may ask whether an output time has come.
.ode_stage_time <- function(t, end, share) if (share == 1) end else t + share * (end - t)

# A step gives the state `y`, the model's `value` there, the `error` of each state, and `stiffness`, an estimate of
# the step times the largest eigenvalue.
.ode_explicit_step <- function(model, t, end, y, value) {
  h <- end - t
  k1 <- k2 <- k3 <- k4 <- k5 <- k6 <- k7 <- value$slope
  point <- before <- y
  for (stage in 1:6) {
    w <- function(age) .at(.ode_explicit_weights, 6L * (stage - 1L) + age)
    before <- point
    point <- y + h * (w(6L) * k6 + w(5L) * k5 + w(4L) * k4 + w(3L) * k3 + w(2L) * k2 + w(1L) * k1)
    value <- model(.ode_stage_time(t, end, .at(.ode_explicit_times, stage)), point)
    k7 <- k6
    k6 <- k5
    k5 <- k4
    k4 <- k3
    k3 <- k2
    k2 <- k1
    k1 <- value$slope
  }
  error <- h * (71 / 57600 * k7 - 71 / 16695 * k5 + 71 / 1920 * k4 - 17253 / 339200 * k3 + 22 / 525 * k2 - 0.025 * k1)
  stiffness <- abs(h) * .plain_sum(abs(k1 - k2)) / (.plain_sum(abs(point - before)) + .Machine$double.xmin)
  list(y = point, value = value, error = error, stiffness = stiffness)
}

# A row of six for each stage: the weights of the increments so far in the next point, and in its linear system.
.ode_stiff_weights <- c(
  1.544, 0, 0, 0, 0, 0,
  0.9466785280815826, 0.2557011698983284, 0, 0, 0, 0,
  3.314825187068521, 2.896124015972201, 0.9986419139977817, 0, 0, 0,
  1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 0, 0,
  1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1, 0,
  1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1, 1
)
.ode_stiff_couplings <- c(
  0, 0, 0, 0, 0, 0,
  -5.6688, 0, 0, 0, 0, 0,
  -2.430093356833875, -0.2063599157091915, 0, 0, 0, 0,
  -0.1073529058151375, -9.594562251023355, -20.47028614809616, 0, 0, 0,
  7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160, 0, 0,
  8.083246795922521, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054, 0
)
.ode_stiff_times <- c(0.386, 0.21, 0.63, 1, 1, 1)
.ode_stiff_drifts <- c(0.25, -0.1043, 0.1035, -0.0362, 0, 0)

# The derivatives of the slope by each state, and in a last column by time. `least` is the size of a negligible state.
.ode_jacobian <- function(model, t, y, slope, h, least) {
  n <- length(y)
  jacobian <- .generate_matrix(n, n + 1L, function(i, j) 0)
  for (j in seq_len(n + 1L)) {
    from <- if (j > n) t else .at(y, j)
    size <- if (j > n) (abs(t) + abs(h)) * sign(h) else abs(from) + abs(h * .at(slope, j)) + .at(least, j)
    to <- from + sqrt(.epsilon()) * size
    moved <- model(if (j > n) to else t, .generate(n, function(i) if (i == j) to else .at(y, i)))$slope
    for (i in seq_len(n)) .at(jacobian, i, j) <- (.at(moved, i) - .at(slope, i)) / (to - from)
  }
  jacobian
}

.ode_stiff_step <- function(model, t, end, y, value, least) {
  h <- end - t
  n <- length(y)
  jacobian <- .ode_jacobian(model, t, y, value$slope, h, least)
  lu <- .linear_lu(.generate_matrix(n, n, function(i, j) (if (i == j) 4 / h else 0) - .at(jacobian, i, j)))
  increments <- .generate_matrix(n, 6L, function(i, j) 0)
  combined <- function(increments, weights, stage, i) {
    .optim_dot(stage, function(j) .at(weights, 6L * (stage - 1L) + j) * .at(increments, i, j))
  }
  point <- y
  for (stage in 1:6) {
    increment <- .linear_lu_solve(lu, .generate_matrix(n, 1L, function(i, j) {
      .at(value$slope, i) + combined(increments, .ode_stiff_couplings, stage, i) / h +
        h * .at(.ode_stiff_drifts, stage) * .at(jacobian, i, n + 1L)
    }))
    for (i in seq_len(n)) .at(increments, i, stage) <- .at(increment, i, 1L)
    point <- .generate(n, function(i) .at(y, i) + combined(increments, .ode_stiff_weights, stage, i))
    value <- model(.ode_stage_time(t, end, .at(.ode_stiff_times, stage)), point)
  }
  norm <- 0
  for (j in seq_len(n)) norm <- .greater(norm, .optim_dot(n, function(i) abs(.at(jacobian, i, j))))
  list(y = point, value = value, error = .generate(n, function(i) .at(increments, i, 6L)), stiffness = abs(h) * norm)
}

.ode_tolerances <- function(given, n) {
  # deSolve can crash on an empty one, so that is not left to R.
  is_empty <- .is_constant(length(given)) && length(given) == 0L
  if (!is.numeric(given) || is_empty) .refuse("The tolerances of an ODE must be numbers.")
  if (.rarely((length(given) != 1L && length(given) != n) || .count(is.finite(given) & given >= 0) < length(given))) {
    .leave_to_r("A tolerance of an ODE is not valid.")
  }
  .generate(n, function(i) .ode_share_of_tolerance * .at(given, if (length(given) == 1L) 1L else i))
}

# lsoda may misjudge a state by `atol`. If states that start near it grow out of themselves, as an epidemic does,
# that error grows with them to several percent. This gives the size up to which each state is free of that doubt.
.ode_trusted_sizes <- function(model, t, y, atol) {
  is_seed <- .generate(length(y), function(i) isTRUE(.at(y, i) != 0 && abs(.at(y, i)) < 50 * .at(atol, i)))
  is_unfed <- FALSE
  if (.rarely(.count(is_seed) > 0L)) {
    without_seeds <- suppressWarnings(model(t, y * !is_seed))$slope
    is_unfed <- .count(is_seed & without_seeds != 0) == 0L
  }
  .generate(length(y), function(i) if (is_unfed && .at(is_seed, i)) 1000 * abs(.at(y, i)) else Inf)
}

# A step from `t` to `end` has failed badly. If that is for a pulse in time that is over within `reach`, which bounds
# lsoda's step, then luck decides whether R meets it. The state is held still, and no time is tried beyond `final`.
.ode_check_pulse <- function(model, t, y, slope, end, reach, final, tolerance) {
  beyond <- sign(end - t) * .lesser(reach, abs(final - end))
  peak <- 0
  rise <- fall <- t
  calm <- 0L
  for (k in seq_len(50L)) {
    time <- if (k <= 30L) .ode_stage_time(t, end, k / 30) else end + beyond * ((k - 30L) / 20)
    change <- .quietly(.plain_sum(abs(suppressWarnings(model(time, y))$slope - slope) / tolerance))
    if (k <= 30L && isTRUE(change > peak)) {
      if (change > 20 * peak) rise <- time
      peak <- change
    }
    calm <- if (isTRUE(change < peak / 100)) calm + 1L else 0L
    if (calm == 1L) fall <- time
    if (calm == 4L && isTRUE(abs(fall - rise) < 0.9 * reach && peak * abs(end - t) > 100)) {
      .leave_to_r("An ODE has a pulse that R's solver may step over. An 'hmax' below its length avoids this.")
    }
  }
}

.ode_adaptive <- function(problem, type, takes_stiff, rtol, atol, hmax, hini, maxsteps) {
  .refuse_derivative("An adaptive ODE solver")
  model <- function(t, state) {
    .without_acting(problem$model(t, state), "The model of an ODE cannot draw or assign under error control.")
  }
  times <- problem$times
  y <- problem$start
  value <- problem$first
  n <- length(y)
  rtol <- .ode_tolerances(rtol, n)
  atol <- .ode_tolerances(atol, n)
  t <- .at(times, 1L)
  direction <- if (.at(times, length(times)) > t) 1 else -1
  longest <- if (is.null(hmax) || isTRUE(hmax == 0)) Inf else as.double(hmax)
  widest <- .greatest(abs(diff(times)))
  is_in_reach <- hini >= 0 && hini <= abs(.at(times, 2L) - t) && .at(times, 2L) != t
  is_excessive <- !.is_single() && .count(rtol * abs(y) + atol <= .epsilon() * abs(y)) > 0L
  if (.rarely(is_excessive || !isTRUE(longest > 0 && is_in_reach && maxsteps < 2^31))) {
    .leave_to_r("The tolerances or the first step of an ODE are not valid.")
  }
  trusted <- .ode_trusted_sizes(model, t, y, atol / .ode_share_of_tolerance)
  rtol <- rtol + 4 * .epsilon()
  # A cautious start, since an explicit step that is far too long may overflow.
  h <- 1 / (1e4 / abs(.at(times, 2L) - t) + .plain_sum(abs(value$slope) / (rtol * abs(y) + atol)) / 1e3)
  if (hini > 0) h <- as.double(hini)
  cells <- .ode_cells(problem)
  evidence <- 0L
  probed <- t
  for (row in seq_along(times)) {
    target <- .at(times, row)
    gap <- (target - t) * direction
    steps <- 0L
    while (t != target) {
      rest <- abs(target - t)
      h <- .lesser(h, longest)
      is_last <- rest <= h * 1.01
      size <- if (is_last) rest else .lesser(h, rest / 2)
      end <- if (is_last) target else t + size * direction
      is_stiff <- .rarely(evidence >= .ode_evidence_of_stiffness)
      step <- if (is_stiff) {
        if (!takes_stiff) .leave_to_r("An ODE is stiff, and its method is not meant for that.")
        .ode_stiff_step(model, t, end, y, value, atol)
      } else {
        .ode_explicit_step(model, t, end, y, value)
      }
      error <- .quietly(sqrt(.plain_sum((step$error / (rtol * abs(step$y) + atol))^2)))
      steps <- steps + 1L
      # lsoda takes up to three steps for one of these, so beyond this it may be about to give up.
      if (.rarely(!isTRUE(is.finite(error) && gap > 0 && end != t && steps <= maxsteps / 3))) {
        .leave_to_r("The solution of an ODE is not finite or takes very many steps, or its times are out of order.")
      }
      if (error > 100 && (end - probed) * direction > 0) {
        reach <- .lesser(h, if (is.null(hmax)) widest else longest)
        .ode_check_pulse(model, t, y, value$slope, end, reach, .at(times, length(times)), rtol * abs(y) + atol)
        probed <- end
      }
      proposed <- size / .lesser(.greater(.quietly(sqrt(sqrt(error))) / 0.9, 0.15), 5)
      if (error <= 1) {
        t <- end
        y <- step$y
        value <- step$value
        evidence <- .ode_weigh_stiffness(evidence, is_stiff, step$stiffness, size < gap / 10, steps > maxsteps / 20)
      }
      h <- if (size < h && proposed > size) .greater(h, proposed) else proposed
    }
    if (.rarely(.count(abs(y) > trusted) > 0L)) {
      .leave_to_r("A state of an ODE grows from near 'atol', so R's answer is rough. A smaller 'atol' avoids this.")
    }
    for (i in seq_len(n)) .at(cells, row, 1L + i) <- .at(y, i)
    for (i in seq_along(value$outputs)) .at(cells, row, 1L + n + i) <- .at(value$outputs, i)
  }
  .ode_result(problem, cells, type, NULL)
}

.ode_evidence_of_stiffness <- 48L

# The explicit method is stable up to a stiffness of 3.3. A change pays only if its steps are short.
.ode_weigh_stiffness <- function(evidence, is_stiff, stiffness, is_short, is_slow) {
  if (is_stiff) return(if (isTRUE(stiffness < 0.5)) 0L else evidence)
  is_held_back <- is_short && isTRUE(stiffness > if (is_slow) 1 else 2.5)
  if (is_held_back) evidence + 4L else .greater(evidence - 1L, 0L)
}
