# Whether R's search would reach the maximum that survreg() has found here. Tested against survival 3.5-3.
#
# R works in the logarithm of the scale, where the likelihood is not concave, and starts from least squares on censored
# and exact times alike. If the scale is small beside the spread of the times, it can stall or run away, with or without
# a warning. Its steps are rehearsed here, closely enough to tell. The `model` is a standardised one.

# Least squares on each row's quadratic approximation at a residual of zero.
.survreg_first_point <- function(model, precision) {
  rows <- .survival_by_column(2L, length(model$y), function(i) {
    width <- if (is.null(model$widths)) 0 else precision * .at(model$widths, i)
    terms <- .at(model$weights, i) * .survreg_terms(-width / 2, width, .at(model$status, i), model)
    c(-.at(terms, 3L), -.at(terms, 3L) * (precision * .at(model$y, i) + width / 2) - .at(terms, 2L))
  })
  row <- function(k) .generate(length(model$y), function(i) .at(rows, k, i))
  pulls <- .generate(ncol(model$x), function(j) .plain_sum(.survival_column(model$x, j) * row(2L)))
  slopes <- .survival_product(.survival_inverse(.survival_crossproduct(model$x, row(1L)), 1e-9), pulls)
  if (is.null(model$precision)) c(slopes, precision) else slopes
}

# Newton's step in R's parameters, to first order in these. Where their information is not positive definite, the sum
# of the squares of the rows' scores stands for it.
.survreg_step_as_r <- function(model, state, parameters) {
  q <- length(parameters)
  information <- state$information
  if (is.null(model$precision)) {
    pull <- state$score / .at(parameters, q)
    bend <- .plain_sum(pull * parameters) / .at(parameters, q)
    information <- information - .generate_matrix(q, q, function(i, j) {
      (i == q) * .at(pull, j) + (j == q) * .at(pull, i) - (i == q && j == q) * bend
    })
  }
  variance <- .survival_inverse(information, 1e-10)
  if (.count(.survival_diagonal(variance) > 0) < q) variance <- .survival_inverse(state$squares, 1e-10)
  .survival_product(variance, state$score)
}

# Whether those steps, from the reciprocal `precision` of a scale, come briskly to the greatest log likelihood `top`.
.survreg_is_in_reach <- function(model, precision, top) {
  .quietly({
    parameters <- accepted <- step <- .survreg_first_point(model, precision)
    q <- length(parameters)
    best <- -Inf
    # The step is held as that of the coefficients, and the fall in the logarithm of the scale.
    fall <- 0
    for (pass in seq_len(20L)) {
      state <- .survreg_pass(model, parameters, TRUE)
      if (isTRUE(state$loglik > best)) {
        # R's steps go astray where a row's likelihood underflows.
        if (state$least < -700) break
        accepted <- parameters
        best <- state$loglik
        step <- .survreg_step_as_r(model, state, parameters)
        if (is.null(model$precision)) fall <- .at(step, q) / .at(accepted, q)
        step <- step - fall * accepted
        if (best > top - 0.01 || !isTRUE(abs(fall) < 100)) break
      } else {
        step <- step / 2
        fall <- .lesser(fall / 2, 1.1)
      }
      parameters <- (accepted + step) * exp(fall)
    }
    best > top - 0.01
  })
}

# `found` is the fit, and `null` that of an intercept alone, or NULL if they are one. R starts from the scale of that.
.survreg_check_reach <- function(found, null) {
  search <- found$search
  # R was not seen to fail below 2.1.
  if (!.rarely(search$unit > 1.8 * found$scale)) return(NULL)
  model <- search$model
  precision <- if (!is.null(model$precision)) {
    model$precision
  } else if (!is.null(null)) {
    search$unit / null$scale
  } else {
    variance <- switch(model$family, extreme = 1.64, gaussian = 1, 3.2)
    .quietly(sqrt(variance / .sum(model$y^2, length(model$y))) / 2)
  }
  if (!.survreg_is_in_reach(model, precision, search$top)) .leave_to_r("R's survreg() may stop short of the maximum.")
}
