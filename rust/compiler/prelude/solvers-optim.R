# Minima in several variables: algorithms 19 and 21 of Nash, "Compact Numerical Methods for Computers" (1990).

# The `defaults` with the entries of `control` in their place.
.solver_settings <- function(defaults, control) {
  k <- 0L
  if (length(control) > 0L && is.null(names(control))) .refuse("The entries of 'control' need names.")
  for (value in control) {
    k <- k + 1L
    name <- names(control)[k]
    if (is.null(defaults[[name]])) .refuse("The solver is not compiled with this entry of 'control'.")
    defaults[[name]] <- .bare(value)
  }
  if (!is.null(defaults$trace) && .constant(defaults$trace) > 0) .refuse("A solver cannot print a trace from a device.")
  defaults
}

.optim_settings <- function(control, n, simplex) {
  settings <- .solver_settings(list(
    fnscale = 1, parscale = rep(1, n), ndeps = rep(1e-3, n), maxit = if (simplex) 500L else 100L, abstol = -Inf,
    reltol = sqrt(.Machine$double.eps), alpha = 1, beta = 0.5, gamma = 2, warn.1d.NelderMead = TRUE, trace = 0,
    REPORT = 10, lmm = 5, factr = 1e7, pgtol = 0
  ), control)
  if (length(settings$parscale) != n) stop("'parscale' is of the wrong length")
  if (.rarely(settings$maxit < 1 || settings$REPORT < 1 || n == 0L)) .leave_to_r("optim() has no steps to take.")
  settings
}

# The function and its gradient, of the scaled parameters. `gr` is NULL for differences.
.optim_scaled <- function(par, fn, gr, settings) {
  if (!is.numeric(par)) .refuse("optim() is compiled for a numeric 'par'.")
  n <- length(par)
  scale <- settings$parscale
  objective <- function(x) {
    if (.count(!is.finite(x)) > 0L) stop("non-finite value supplied by optim")
    value <- fn(setNames(x * scale, names(par)))
    if (length(value) != 1L) stop("objective function in optim evaluates to length ", length(value), " not 1")
    as.double(.bare(value)) / settings$fnscale
  }
  gradient <- function(x) {
    if (is.null(gr)) return(.optim_differences(objective, x, settings$ndeps))
    slopes <- gr(setNames(x * scale, names(par)))
    if (length(slopes) != n) stop("gradient in optim evaluated to length ", length(slopes), " not ", n)
    as.double(.bare(slopes)) * scale / settings$fnscale
  }
  list(objective = objective, gradient = gradient, start = as.double(.bare(par)) / scale)
}

# The method that R runs, which is L-BFGS-B whenever there are bounds.
.optim_method <- function(method, lower, upper) {
  if (method == "L-BFGS-B" || method == "Brent") return(method)
  is_bounded <- any(lower > -Inf) || any(upper < Inf)
  if (.is_fixed(is_bounded) && !.constant(is_bounded)) return(method)
  if (.rarely(!is_bounded)) .leave_to_r("The bounds in optim() are all infinite.")
  warning("bounds can only be used with method L-BFGS-B (or Brent)")
  "L-BFGS-B"
}

#' @forces gr method lower upper par control fn
optim <- function(par, fn, gr = NULL, ..., method = c("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent"),
                  lower = -Inf, upper = Inf, control = list(), hessian = FALSE) {
  method <- match.arg(method)
  method <- .optim_method(method, lower, upper)
  if (method == "CG" || method == "SANN") {
    .refuse("optim() is not compiled for the methods \"CG\" and \"SANN\".", "Use \"BFGS\" or \"Nelder-Mead\".")
  }
  settings <- .optim_settings(control, length(par), method == "Nelder-Mead")
  problem <- .optim_scaled(par, function(x) fn(x, ...), if (!is.null(gr)) function(x) gr(x, ...), settings)
  if (method == "Nelder-Mead" && length(par) == 1L && settings$warn.1d.NelderMead) {
    warning("one-dimensional optimization by Nelder-Mead is unreliable:\nuse \"Brent\" or optimize() directly")
  }
  if (method == "L-BFGS-B" && !(is.null(as.list(control)[["reltol"]]) && is.null(as.list(control)[["abstol"]]))) {
    warning("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
  }
  if (method == "Brent") {
    result <- .optim_interval(par, function(x) fn(x, ...), lower, upper, settings)
    if (hessian) result$hessian <- .optim_hessian(problem$gradient, result$par / settings$parscale, settings, NULL)
    return(result)
  }
  found <- switch(method,
    "Nelder-Mead" = .optim_simplex(problem$objective, problem$start, settings),
    BFGS = .optim_bfgs(problem$objective, problem$gradient, problem$start, settings),
    .optim_bounded(problem, !is.null(gr), lower, upper, settings)
  )
  result <- list(
    par = .like(found$x * settings$parscale, par), value = found$value * settings$fnscale,
    counts = found$counts, convergence = found$status, message = found$message
  )
  if (hessian) result$hessian <- .optim_hessian(problem$gradient, found$x, settings, names(par))
  result
}

#' @forces gr par control fn
optimHess <- function(par, fn, gr = NULL, ..., control = list()) {
  settings <- .optim_settings(control, length(par), FALSE)
  problem <- .optim_scaled(par, function(x) fn(x, ...), if (!is.null(gr)) function(x) gr(x, ...), settings)
  .optim_hessian(problem$gradient, problem$start, settings, names(par))
}

.optim_interval <- function(par, f, lower, upper, settings) {
  if (length(par) != 1L) stop("method = \"Brent\" is only available for one-dimensional optimization")
  if (!all(is.finite(c(lower, upper)))) stop("'lower' and 'upper' must be finite values")
  best <- optimize(function(x) f(x) / settings$fnscale, lower = lower, upper = upper, tol = settings$reltol)
  list(
    par = best$minimum, value = best$objective * settings$fnscale, counts = c("function" = NA, gradient = NA),
    convergence = 0L, message = NULL
  )
}

.optim_differences <- function(f, x, steps) {
  if (length(steps) != length(x)) stop("'ndeps' is of the wrong length")
  slopes <- numeric(length(x))
  for (i in seq_along(x)) {
    change <- 0
    for (side in 0:1) {
      moved <- x
      .at(moved, i) <- .at(x, i) + (1 - 2 * side) * .at(steps, i)
      change <- change + (1 - 2 * side) * f(moved)
    }
    .at(slopes, i) <- change / (2 * .at(steps, i))
    if (!is.finite(.at(slopes, i))) stop("non-finite finite-difference value [", i, "]")
  }
  slopes
}

.optim_hessian <- function(gradient, x, settings, labels) {
  .refuse_differences_in_floats()
  n <- length(x)
  scale <- settings$parscale
  if (length(settings$ndeps) != n) stop("'ndeps' is of the wrong length")
  changes <- .generate_matrix(n, n, function(i, j) 0)
  for (i in seq_len(n)) {
    step <- .at(settings$ndeps, i) / .at(scale, i)
    for (side in 0:1) {
      moved <- x
      .at(moved, i) <- .at(x, i) + (1 - 2 * side) * step
      slopes <- (1 - 2 * side) * settings$fnscale * gradient(moved) / (2 * step * .at(scale, i) * scale)
      for (j in seq_len(n)) .at(changes, j, i) <- .at(changes, j, i) + .at(slopes, j)
    }
  }
  result <- (changes + t(changes)) / 2
  if (!is.null(labels)) dimnames(result) <- list(labels, labels)
  result
}

# Nelder and Mead's search. The columns of `points` are the vertices.
.optim_simplex <- function(f, start, settings) {
  .refuse_derivative("optim()")
  n <- length(start)
  step <- .greatest(0.1 * abs(start))
  if (isTRUE(step == 0)) step <- 0.1
  points <- .generate_matrix(n, n + 1L, function(i, j) .at(start, i) + if (j == i + 1L) step else 0)
  vertex <- function(points, j) .generate(n, function(i) .at(points, i, j))
  values <- numeric(n + 1L)
  size <- old_size <- n * step
  low <- 1L
  calls <- status <- 0L
  tolerance <- 0
  moved <- TRUE
  repeat {
    for (j in seq_len(if (moved) n + 1L else 0L)) {
      if (j == low && calls > 0L) next
      value <- f(vertex(points, j))
      if (calls == 0L) {
        if (!is.finite(value)) stop("function cannot be evaluated at initial parameters")
        tolerance <- settings$reltol * (abs(value) + settings$reltol)
      }
      .at(values, j) <- if (is.finite(value)) value else 1e35
      calls <- calls + 1L
    }
    high <- low
    for (j in seq_len(n + 1L)) {
      if (.at(values, j) < .at(values, low)) low <- j
      if (.at(values, j) > .at(values, high)) high <- j
    }
    worst <- .at(values, high)
    if (worst <= .at(values, low) + tolerance || .at(values, low) <= settings$abstol) break
    centre <- -vertex(points, high)
    for (j in seq_len(n + 1L)) centre <- centre + vertex(points, j)
    centre <- centre / n
    trial <- (1 + settings$alpha) * centre - settings$alpha * vertex(points, high)
    # The reflection, then an expansion if that was the best point yet, or else a contraction.
    for (attempt in 1:2) {
      value <- f(trial)
      if (!is.finite(value)) value <- 1e35
      expand <- value < .at(values, low)
      if (value < .at(values, high)) {
        for (i in seq_len(n)) .at(points, i, high) <- .at(trial, i)
        .at(values, high) <- value
      }
      trial <- if (expand) {
        settings$gamma * trial + (1 - settings$gamma) * centre
      } else {
        (1 - settings$beta) * vertex(points, high) + settings$beta * centre
      }
    }
    calls <- calls + 2L
    moved <- .at(values, high) == worst
    if (moved) {
      size <- 0
      for (j in seq_len(n + 1L)) {
        for (i in seq_len(n)) {
          .at(points, i, j) <- settings$beta * (.at(points, i, j) - .at(points, i, low)) + .at(points, i, low)
          size <- size + abs(.at(points, i, j) - .at(points, i, low))
        }
      }
      if (size >= old_size) status <- 10L
      old_size <- size
    }
    if (status != 0L || calls > settings$maxit) break
  }
  list(
    x = vertex(points, low), value = .at(values, low), counts = c("function" = calls, gradient = NA_integer_),
    status = if (calls > settings$maxit) 1L else status
  )
}

# In a fixed order, since the search amplifies rounding.
.optim_dot <- function(n, term) {
  total <- 0
  for (i in seq_len(n)) total <- total + term(i)
  total
}

.optim_times <- function(matrix, x) {
  .generate(length(x), function(i) .optim_dot(length(x), function(j) .at(matrix, i, j) * .at(x, j)))
}

.optim_update <- function(inverse, step, change, curvature) {
  n <- length(step)
  image <- .optim_times(inverse, change)
  weight <- 1 + .optim_dot(n, function(i) .at(image, i) * .at(change, i)) / curvature
  .generate_matrix(n, n, function(row, column) {
    i <- if (row > column) row else column
    j <- row + column - i
    .at(inverse, i, j) +
      (weight * .at(step, i) * .at(step, j) - .at(step, j) * .at(image, i) - .at(step, i) * .at(image, j)) / curvature
  })
}

# The variable-metric method with a backtracking search. `age` counts the gradients since the metric was reset.
.optim_bfgs <- function(f, gradient, x, settings) {
  .refuse_derivative("optim()")
  n <- length(x)
  value <- best <- f(x)
  if (!is.finite(value)) stop("initial value in 'vmmin' is not finite")
  inverse <- .linear_identity(n)
  slopes <- step <- numeric(n)
  calls <- 1L
  gradients <- age <- 0L
  advanced <- TRUE
  repeat {
    if (advanced) {
      fresh <- gradient(x)
      change <- fresh - slopes
      slopes <- fresh
      gradients <- gradients + 1L
      curvature <- .optim_dot(n, function(i) .at(step, i) * .at(change, i))
      age <- if (isTRUE(curvature > 0) && age < 2L * n) age + 1L else 0L
      if (age > 0L) inverse <- .optim_update(inverse, step, change, curvature)
      if (gradients > 1L && gradients >= settings$maxit) break
    }
    if (age == 0L) inverse <- .linear_identity(n)
    direction <- -.optim_times(inverse, slopes)
    descent <- .optim_dot(n, function(i) .at(direction, i) * .at(slopes, i))
    advanced <- FALSE
    if (isTRUE(descent < 0)) {
      origin <- x
      stride <- 1
      repeat {
        step <- stride * direction
        x <- origin + step
        advanced <- .count(10 + origin == 10 + x) < n
        if (!advanced) break
        value <- f(x)
        calls <- calls + 1L
        if (is.finite(value) && value <= best + descent * stride * 1e-4) break
        stride <- stride * 0.2
      }
      enough <- isTRUE(value > settings$abstol && abs(value - best) > settings$reltol * (abs(best) + settings$reltol))
      if (advanced || !enough) best <- value
      advanced <- advanced && enough
    }
    if (!advanced) {
      if (age == 0L) break
      age <- 0L
    }
  }
  counts <- c("function" = calls, gradient = gradients)
  list(x = x, value = best, counts = counts, status = as.integer(gradients >= settings$maxit))
}

.refuse_differences_in_floats <- function() {
  if (.is_single()) .refuse("A Hessian by differences has no correct digits in single precision.", "Use gpuHessian().")
}
