# Nonlinear least squares: Gauss-Newton with step halving and the relative offset as its test, from Bates and Watts,
# "Nonlinear Regression Analysis and Its Applications" (1988), section 2.2.

nls <- .lazy(function(formula, data, start, control = nls.control(),
                      algorithm = c("default", "plinear", "port"), trace = FALSE, subset, weights, na.action,
                      model = FALSE, lower = -Inf, upper = Inf, ...) {
  sides <- .sides(formula)
  algorithm <- match.arg(algorithm)
  if (missing(start)) .refuse("nls() is compiled only with 'start'.", "Take it from a fit made outside the function.")
  if (algorithm == "plinear" || trace || model || ...length() > 0L) {
    .refuse("nls() is not compiled with \"plinear\", 'trace', 'model' or further arguments.")
  }
  if (algorithm != "port" && !(missing(lower) && missing(upper))) .refuse("Bounds in nls() need \"port\".")
  if (length(sides) != 2L) .refuse("nls() is compiled for a formula with a response.")
  if (!missing(data)) force(data)
  layout <- .nls_layout(start)
  given <- if (!missing(data)) .model_data(.repeated(data))
  variables <- .sides(.formula_variables(formula, names(start)))[[1L]](given)
  row_weights <- .model_read(.reader(weights, formula), given)
  frame <- .nls_frame(
    variables, function(variables) sides[[1L]](c(layout$unpack(layout$start), variables)), given,
    .model_read(.reader(subset, formula), given), row_weights,
    .model_na_action(na.action, given), missing(data) && .written_name(formula) != ""
  )
  settings <- .solver_settings(list(
    maxiter = 50, tol = 1e-5, minFactor = 1 / 1024, printEval = FALSE, warnOnly = FALSE, scaleOffset = 0,
    nDcentral = FALSE
  ), control)
  if (settings$printEval) .refuse("A solver cannot print a trace from a device.")
  curve <- function(theta, newdata = NULL) {
    known <- c(layout$unpack(theta), frame$variables)
    if (!is.null(newdata)) known <- c(as.list(newdata), known[!.constant(names(known) %in% names(newdata))])
    .without_acting(sides[[2L]](known), "The formula in nls() cannot draw or assign.")
  }
  linearise <- .nls_lineariser(curve, layout$start, frame, settings$nDcentral)
  p <- length(layout$start)
  found <- if (algorithm == "port") {
    box <- list(upper = .box_side(unlist(upper), p, NaN), lower = .box_side(unlist(lower), p, NaN))
    .nls_in_box(linearise, layout$start, box, settings)
  } else {
    .nls_gauss_newton(linearise, layout$start, settings)
  }
  .nls_fit(found, layout$labels, frame, curve)
})

# The parameters as one vector, `start`, with its `labels` and a way to `unpack` it into a list.
.nls_layout <- function(start) {
  items <- as.list(start)
  if (is.null(names(items)) || is.object(start)) .refuse("The 'start' of nls() must be a named list or vector.")
  for (item in items) if (!is.numeric(item)) .refuse("The starting values of nls() must be numbers.")
  flat <- unlist(items)
  unpack <- function(theta) {
    taken <- 0L
    for (k in as.list(seq_along(items))) {
      items[[k]] <- .like(.generate(length(items[[k]]), function(i) .at(theta, taken + i)), items[[k]])
      taken <- taken + length(items[[k]])
    }
    items
  }
  list(start = as.double(.bare(flat)), labels = names(flat), unpack = unpack)
}

# The `variables`, `response` and `weights` for the rows that are used. Variables of another length are constants,
# which R reads from the caller's frame if there is no data. `may_be_elsewhere` says that this may not be the formula's.
.nls_frame <- function(variables, response_of, data, subset, weights, action, may_be_elsewhere) {
  for (variable in variables) {
    if (is.list(variable) || is.function(variable)) .refuse("The variables in the formula of nls() must be vectors.")
  }
  n <- length(response_of(variables))
  is_odd <- n < 2L || (!is.null(weights) && (length(weights) != n || !is.null(dim(weights))))
  is_ragged <- FALSE
  complete <- if (is.null(weights)) rep(TRUE, n) else !is.na(.bare(weights))
  for (variable in variables) {
    is_column <- NROW(variable) == n
    is_odd <- is_odd || (!is_column && (may_be_elsewhere || length(variable) %% n == 0L))
    is_ragged <- is_ragged || !is_column
    if (is_column) complete <- complete & .missing_complete(unclass(variable))
  }
  has_gaps <- .count(complete) < n
  is_selective <- has_gaps || !is.null(subset)
  if (.rarely(is_odd || (is_selective && is_ragged && !is.null(data) && !inherits(data, "data.frame")))) {
    .leave_to_r("The variables of nls() do not have one value for each observation.")
  }
  omitted <- NULL
  if (!is.null(subset) || .rarely(has_gaps)) {
    rows <- if (is.null(subset)) seq_len(n) else .model_positions(subset, n)
    if (.rarely(anyNA(rows))) .leave_to_r("The subset of a model names rows that do not exist.")
    kept <- complete[rows]
    if (.rarely(!all(kept))) {
      if (!.model_drops_missing(action)) .model_reject_missing(action)
      omitted <- setNames(which(!kept), .model_row_names(data, NULL, n)[rows][!kept])
      class(omitted) <- if (action == "na.omit") "omit" else "exclude"
      rows <- rows[kept]
    }
    variables <- lapply(variables, function(values) if (NROW(values) == n) .model_rows_of(values, rows) else values)
    weights <- weights[rows]
  }
  response <- response_of(variables)
  if (!is.numeric(response) || is.object(response) || !(is.null(weights) || is.numeric(weights))) {
    .refuse("nls() is compiled for a numeric response and weights.")
  }
  if (.rarely(.count(!is.finite(response)) > 0L || (!is.null(weights) && .count(weights > 0) < length(weights)))) {
    .leave_to_r("The response of nls() is not finite, or a weight is not positive.")
  }
  list(variables = variables, response = response, weights = weights, omitted = omitted)
}

# A function of the parameters for the `fitted` values, and the weighted `residuals` and `jacobian`.
.nls_lineariser <- function(curve, start, frame, is_central) {
  response <- as.double(.bare(frame$response))
  n <- length(response)
  p <- length(start)
  weighted <- function(value, i) if (is.null(frame$weights)) value else value * .quietly(sqrt(.at(frame$weights, i)))
  checked <- function(values, count) {
    if (.rarely(!is.double(values) || length(values) != count || n <= p)) {
      .leave_to_r("The formula of nls() does not give one double for each observation, or there are too few.")
    }
    .generate(count, function(i) as.double(.at(values, i)))
  }
  has_gradient <- !is.null(attr(curve(start), "gradient"))
  share <- if (is_central) .epsilon()^(1 / 3) else sqrt(.epsilon())
  function(theta, has_own_steps = FALSE) {
    jacobian <- .generate_matrix(n, p, function(i, j) 0)
    fitted <- numeric(n)
    for (turn in 0:(if (has_gradient) 0L else if (is_central) 2L * p else p)) {
      j <- if (turn > p) turn - p else .greater(turn, 1L)
      step <- if (turn == 0L) 0 else share * if (isTRUE(.at(theta, j) == 0)) 1 else abs(.at(theta, j))
      given <- curve(.nlm_moved(theta, j, if (turn > p) -step else step))
      values <- checked(given, n)
      if (has_gradient) {
        cells <- checked(attr(given, "gradient"), n * p)
        if (.rarely(.count(!is.finite(c(cells, values))) > 0L)) .leave_to_r("The gradient in nls() is not finite.")
        jacobian <- .generate_matrix(n, p, function(i, j) weighted(.at(cells, i + n * (j - 1L)), i))
      } else if (.count(!is.finite(values)) > 0L) {
        if (has_own_steps) .leave_to_r("The formula of nls() is not finite at a point that R may not try.")
        .stop_as_r("Missing value or an infinity produced when evaluating the model")
      }
      if (turn == 0L) fitted <- values
      for (i in .any_order(if (turn == 0L) 0L else n)) {
        slope <- weighted((.at(values, i) - .at(fitted, i)) / step, i)
        .at(jacobian, i, j) <- if (turn > p) (.at(jacobian, i, j) - slope) / 2 else slope
      }
    }
    residuals <- .generate(n, function(i) weighted(.at(response, i) - .at(fitted, i), i))
    list(
      theta = theta, fitted = fitted, residuals = residuals, jacobian = jacobian, deviance = .sum(residuals^2),
      qr = .qr_factor(jacobian, 1e-7)
    )
  }
}

.nls_check_rank <- function(point, is_first) {
  if (point$qr$rank < length(point$theta)) {
    if (is_first) .stop_as_r("singular gradient matrix at initial parameter estimates")
    .stop_as_r("singular gradient")
  }
}

# Each pass evaluates one trial; the first is the start. A trial that is accepted last is the fit.
.nls_gauss_newton <- function(linearise, theta, settings) {
  .refuse_derivative("nls()")
  p <- length(theta)
  tolerance <- if (.is_single()) max(settings$tol, 3e-3) else settings$tol
  increment <- numeric(p)
  deviance <- Inf
  factor <- 1
  steps <- -1L
  is_lenient <- function(fails) {
    if (fails && settings$warnOnly) .leave_to_r("nls() did not converge, and 'warnOnly' asks for its last step.")
    fails
  }
  repeat {
    point <- linearise(theta + factor * increment)
    if (is_lenient(point$qr$rank < p)) .nls_check_rank(point, steps < 0L)
    if (!isTRUE(point$deviance <= deviance)) {
      factor <- factor / 2
      if (is_lenient(factor < settings$minFactor)) {
        stop("step factor ", signif(factor, 6L), " reduced below 'minFactor' of ", signif(settings$minFactor, 6L))
      }
      next
    }
    theta <- point$theta
    deviance <- point$deviance
    factor <- .lesser(2 * factor, 1)
    steps <- steps + 1L
    if (is_lenient(steps >= as.integer(settings$maxiter))) {
      stop("number of iterations exceeded maximum of ", as.integer(settings$maxiter))
    }
    n <- length(point$residuals)
    effects <- .qr_reflect(point$qr, .linear_matrix(point$residuals), TRUE, p)
    squares <- function(from, count) .plain_sum(.generate(count, function(i) .at(effects, from + i, 1L)^2))
    offset <- .quietly(sqrt(squares(0L, p) / (squares(p, .sure_length(n - p)) + (n - p) * settings$scaleOffset^2)))
    if (isTRUE(offset <= tolerance)) break
    solved <- .linear_substitute(function(i, j) .at(point$qr$qr, i, j), effects, p, TRUE)
    increment <- .generate(p, function(i) .at(solved, i, 1L))
  }
  # The last offset is mostly the noise of the differences.
  absent <- .unsupported("The tolerance that nls() achieved is not compiled.")
  report <- list(isConv = TRUE, finIter = steps, finTol = absent, stopCode = 0L, stopMessage = "converged")
  c(point, list(report = report))
}

# Levenberg and Marquardt's steps in a box stand in for PORT's, and whatever does not converge cleanly is left to R.
.nls_in_box <- function(linearise, theta, box, settings) {
  .refuse_derivative("nls()")
  if (.rarely(!isTRUE(all(box$lower <= theta & theta <= box$upper)))) .leave_to_r("nls() starts outside its bounds.")
  p <- length(theta)
  trial <- theta
  slopes <- numeric(p)
  curvature <- .linear_identity(p)
  deviance <- Inf
  damping <- 1e-2
  passes <- 0L
  repeat {
    point <- linearise(trial, TRUE)
    passes <- passes + 1L
    is_better <- isTRUE(point$deviance <= deviance)
    if (is_better) {
      theta <- trial
      deviance <- point$deviance
      column <- function(j) .qr_column(point$jacobian, 1L, j)
      slopes <- .generate(p, function(j) -.plain_sum(column(j) * point$residuals))
      curvature <- .generate_matrix(p, p, function(i, j) .plain_sum(column(i) * column(j)))
    }
    damping <- if (is_better) damping / 10 else .greater(damping * 10, 1e-3)
    damped <- .generate_matrix(p, p, function(i, j) .at(curvature, i, j) * if (i == j) 1 + damping else 1)
    trial <- .box_minimum(damped, theta, slopes, box)$target
    gain <- -.quadratic_dot(slopes, trial - theta)
    if (is_better && damping < 1e-5 && isTRUE(gain <= deviance * if (.is_single()) 1e-5 else 1e-12)) break
    if (.rarely(1.2 * passes + 3 > settings$maxiter || point$qr$rank < p)) {
      .leave_to_r("nls() met a singular gradient, or came near its limit of steps.")
    }
  }
  if (.rarely(point$qr$rank < p)) .leave_to_r("nls() ended at a singular gradient.")
  absent <- .unsupported("The counts and codes of \"port\" are not compiled, since the steps are not R's.")
  report <- list(
    isConv = TRUE, finIter = absent, finTol = absent, nEval = absent, stopCode = absent, stopMessage = absent
  )
  c(point, list(report = report, convergence = 0L))
}
