# Euler's method, the classical Runge-Kutta method and difference equations. Tested against deSolve 1.34.
# The model is called as often as deSolve calls it, and in that order, so it may draw.

.ode_fixed_step <- function(model, t, y, h, is_rk4) {
  if (!is_rk4) return(y + h * model(t, y)$slope)
  slope <- total <- numeric(length(y))
  for (stage in 1:4) {
    reach <- if (stage == 1L) 0 else if (stage == 4L) h else h / 2
    slope <- model(t + reach, y + reach * slope)$slope
    total <- total + slope * (if (stage == 1L || stage == 4L) 1 else 2)
  }
  y + h * total / 6
}

# `advance(from, to, y)` gives the state at each time from that at the one before.
.ode_states <- function(problem, advance) {
  times <- problem$times
  y <- problem$start
  cells <- .ode_cells(problem)
  for (row in seq_along(times)) {
    if (row > 1L) y <- advance(.at(times, row - 1L), .at(times, row), y)
    for (i in seq_along(y)) .at(cells, row, 1L + i) <- .at(y, i)
  }
  cells
}

.ode_whole_steps <- function(problem, is_rk4) {
  .ode_states(problem, function(from, to, y) .ode_fixed_step(problem$model, from, y, to - from, is_rk4))
}

# Steps of `longest`, and a shorter one up to each time. Rounding decides whether deSolve adds a minute one.
.ode_short_steps <- function(problem, is_rk4, longest) {
  if (.rarely(!isTRUE(longest > 0))) .leave_to_r("The step of an ODE is not positive.")
  model <- function(t, state) {
    .without_acting(problem$model(t, state), "The model of an ODE cannot draw or assign when 'hini' is given.")
  }
  cells <- .ode_states(problem, function(from, to, y) {
    t <- from
    while (t != to) {
      is_last <- abs(to - t) <= longest * (1 + 1e-9)
      h <- if (is_last) to - t else if (to > t) longest else -longest
      if (.rarely(t + h == t)) .leave_to_r("The step of an ODE is lost in rounding.")
      y <- .ode_fixed_step(model, t, y, h, is_rk4)
      t <- if (is_last) to else t + h
    }
    y
  })
  .ode_with_outputs(problem, cells, FALSE)
}

.ode_with_outputs <- function(problem, cells, always_calls) {
  n <- length(problem$start)
  if (!always_calls && length(problem$named_outputs) == 0L) return(cells)
  for (row in seq_along(problem$times)) {
    outputs <- problem$model(.at(problem$times, row), .generate(n, function(i) .at(cells, row, 1L + i)))$outputs
    for (i in seq_along(outputs)) .at(cells, row, 1L + n + i) <- .at(outputs, i)
  }
  cells
}

# The attribute `istate`: the code, the steps, the calls, the rejected steps in place 13 and the order in place 18.
.ode_counts <- function(steps, order, rejected) {
  c(0L, steps, steps * order + 1L, rep(NA_integer_, 9L), rejected, rep(NA_integer_, 4L), order, rep(NA_integer_, 3L))
}

.ode_fixed_counts <- function(problem, is_rk4, rejected) {
  .ode_counts(length(problem$times) - 1L, if (is_rk4) 4L else 1L, rejected)
}

# The model gives the next state itself.
.ode_iteration <- function(y, times, func, parms, ..., ynames = TRUE) {
  .ode_refuse_others(...)
  force(parms)
  problem <- .ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms))
  times <- problem$times
  gaps <- diff(times)
  is_odd <- .count(gaps != .at(gaps, 1L) | gaps <= 0) > 0L
  for (item in problem$items) is_odd <- is_odd || !is.double(item)
  if (.rarely(is_odd)) .leave_to_r("A difference equation has uneven times, or outputs that are not doubles.")
  state <- problem$start
  cells <- .ode_cells(problem)
  for (row in seq_along(times)) {
    for (i in seq_along(state)) .at(cells, row, 1L + i) <- .at(state, i)
    if (row == length(times) && length(problem$named_outputs) == 0L) break
    value <- problem$model(.at(times, row), state)
    for (i in seq_along(value$outputs)) .at(cells, row, 1L + length(state) + i) <- .at(value$outputs, i)
    state <- value$slope
  }
  .ode_result(problem, cells, "iteration", .ode_counts(length(times), 1L, NA_integer_))
}
