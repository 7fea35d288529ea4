# M-estimates by reweighted least squares, after Venables and Ripley (2002), section 6.5. Tested against MASS 7.3-58.2.

# The next scale of the residuals: their MAD about zero, or a step of Huber's proposal 2.
.rlm_scale <- function(residuals, scale, df, k2) {
  if (is.null(k2)) return(median(abs(residuals)) / 0.6745)
  inside <- 2 * .pnorm(k2, TRUE, FALSE) - 1
  expected <- inside + k2^2 * (1 - inside) - 2 * k2 * dnorm(k2)
  sqrt(.sum(pmin(residuals^2, (k2 * scale)^2)) / (df * expected))
}

# The first pass is plain least squares. `k2` is NULL for the MAD.
.rlm_iterate <- function(x, y, psi, k2, maxit, acc) {
  .refuse_derivative("rlm()")
  columns <- if (.gram_applies(x)) .gram_columns(x)
  shifts <- if (!is.null(columns)) .gram_shifts(c(columns, list(y)))
  w <- .generate(length(y), function(i) 1)
  residuals <- y
  changes <- numeric(as.integer(maxit))
  scale <- 0
  steps <- 0L
  repeat {
    products <- if (!is.null(columns)) {
      sums <- .gram_sums(c(columns, list(y)), shifts, w)
      list(columns = columns, shifts = shifts, sums = sums, needs_residuals = TRUE)
    }
    found <- .lm_solve(x, .linear_matrix(y), w, 1e-7, products)
    if (.rarely(found$factors$rank < ncol(x))) .leave_to_r("The design of rlm() is singular.")
    before <- residuals
    residuals <- y - .bare(x %*% found$coefficients)
    change <- .quietly(sqrt(.sum((before - residuals)^2) / max(1e-20, .sum(before^2))))
    if (steps > 0L) .at(changes, steps) <- change
    converged <- steps > 0L && change <= acc
    if (converged || steps >= length(changes)) break
    if (steps == 0L && !is.null(k2)) scale <- 1.4826 * median(abs(residuals))
    scale <- .rlm_scale(residuals, scale, nrow(x) - ncol(x), k2)
    if (.rarely(!isTRUE(scale > 1e-9 * .greatest(abs(y))))) .leave_to_r("rlm() fits most of its data exactly.")
    w <- as.double(psi(residuals / scale))
    if (.rarely(length(w) != length(y) || !isTRUE(all(w >= 0)))) .leave_to_r("'psi' did not give weights.")
    steps <- steps + 1L
  }
  if (!converged) warning(sprintf("'rlm' failed to converge in %d steps", as.integer(maxit)))
  list(
    coefficients = found$coefficients, residuals = residuals, w = w, scale = scale, changes = changes[seq_len(steps)],
    converged = converged
  )
}

# The dots are the constants of `psi`.
.rlm_fit <- function(.x, .y, .weights, ..., psi = MASS::psi.huber, scale.est = c("MAD", "Huber", "proposal 2"),
                     k2 = 1.345, maxit = 20, acc = 1e-04) {
  if (.count(!(.argument_names(...) %in% c("k", "a", "b", "c"))) > 0L) {
    .refuse("rlm() is compiled with 'psi' and its constants, 'scale.est', 'k2', 'maxit' and 'acc'.")
  }
  if (!is.function(psi)) .refuse("'psi' must be a function here.")
  tuned <- function(u, deriv = 0) if (missing(deriv)) psi(u, ...) else psi(u, ..., deriv = deriv)
  x <- .linear_matrix(.x)
  y <- as.double(.y)
  if (!is.null(dim(.y)) || !is.null(dim(.weights))) .refuse("rlm() is compiled for a response and weights as vectors.")
  is_odd <- length(y) != nrow(x) || (!is.null(.weights) && length(.weights) != nrow(x)) || nrow(x) <= ncol(x) ||
    .count(!is.finite(x)) + .count(!is.finite(y)) > 0L
  if (.rarely(is_odd || !isTRUE(all(.weights > 0) && maxit >= 1 && maxit == floor(maxit)))) {
    .leave_to_r("rlm() has invalid data, weights or 'maxit'.")
  }
  roots <- if (is.null(.weights)) 1 else sqrt(.weights)
  .not_null(k2)
  found <- .rlm_iterate(x * roots, y * roots, tuned, if (match.arg(scale.est) != "MAD") k2, maxit, acc)
  fitted <- setNames(.bare(x %*% found$coefficients), rownames(.x))
  absent <- .unsupported("The last least-squares step of rlm() is not kept.")
  list(
    coefficients = setNames(found$coefficients, colnames(.x)), residuals = .y - fitted,
    wresid = setNames(found$residuals, names(.y)), effects = absent, rank = ncol(x), fitted.values = fitted,
    assign = attr(.x, "assign"), qr = absent, df.residual = NA, w = found$w, s = found$scale, psi = tuned, k2 = k2,
    weights = .weights, conv = found$changes, converged = found$converged, x = .x, call = .unsupported(.model_absence)
  )
}

.rlm_check_method <- function(method, wt.method) {
  if (!identical(method, "M") || !identical(wt.method, "inv.var")) {
    .refuse("rlm() is compiled for 'method = \"M\"' and 'wt.method = \"inv.var\"'.")
  }
}

#' @generic @makes rlm
`MASS::rlm` <- function(x, y, weights, ..., w, method = c("M", "MM"), wt.method = c("inv.var", "case")) {
  .rlm_check_method(match.arg(method), match.arg(wt.method))
  if (!missing(w)) .refuse("rlm() is not compiled with starting weights 'w'.")
  if (is.null(colnames(x))) .refuse("rlm() is compiled for a formula, or a matrix with column names.")
  fit <- .rlm_fit(x, y, if (!missing(weights)) .not_null(weights), ...)
  class(fit) <- c("rlm", "lm")
  fit
}

#' @takes data.frame
`MASS::rlm.formula` <- .lazy(function(formula, data = NULL, weights, ..., subset, na.action, method = "M",
                                      wt.method = "inv.var", contrasts = NULL) {
  .rlm_check_method(method, wt.method)
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula), contrasts = contrasts
  )
  given <- .repeated(data)
  action <- .model_na_action(na.action, .model_data(given))
  frame <- .model_frame(.formula(formula, names(given)), given, readers, action)
  if (!is.null(frame$offset)) .refuse("rlm() is not compiled with an offset.")
  fit <- .rlm_fit(.model_matrix_of(frame), .lm_response(frame), frame$weights, ...)
  if (is.null(frame$weights)) fit["weights"] <- list(rep(1, length(frame$rows)))
  fit$terms <- .unsupported(.model_absence)
  fit$contrasts <- .model_contrasts_field(frame)
  fit$xlevels <- .model_levels_field(frame)
  fit$na.action <- frame$omitted
  fit$model <- .unsupported(.model_absence)
  fit <- .lm_marked(fit, frame$parts, NULL)
  class(fit) <- c("rlm", "lm")
  fit
})

# The `unscaled` covariance of the coefficients and its `scale`, with Huber's correction for small samples.
.rlm_errors <- function(object, method) {
  if (.stand_in_reason(object$call) != .model_absence) {
    .refuse("summary() is compiled only for an rlm() that is fitted in the function.")
  }
  residuals <- object$wresid
  n <- length(residuals)
  p <- length(object$coefficients)
  w <- .bare(object$psi(residuals / object$s))
  slopes <- as.double(object$psi(residuals / object$s, deriv = 1))
  slope <- mean(slopes)
  scale <- .quietly(sqrt(.sum(.bare(residuals * w)^2) / (n - p))) * (1 + p * var(slopes) / (n * slope^2)) / slope
  weights <- if (is.null(object$weights)) rep(1, n) else .bare(object$weights)
  if (method == "XtWX") weights <- weights * w / (.sum(weights * w) / sum(weights))
  x <- .linear_matrix(object$x) * .quietly(sqrt(weights))
  unscaled <- .linear_gram_inverse(.qr_factor_whole(x)$qr, p)
  dimnames(unscaled) <- list(names(object$coefficients), names(object$coefficients))
  list(unscaled = unscaled, scale = scale)
}

#' @takes rlm @makes summary.rlm
`MASS::summary.rlm` <- function(object, method = c("XtX", "XtWX"), correlation = FALSE, ...) {
  if (correlation) .refuse("summary() of rlm() is not compiled with 'correlation'.", "Use cov2cor(vcov(fit)).")
  found <- .rlm_errors(object, match.arg(method))
  estimates <- object$coefficients
  p <- length(estimates)
  errors <- found$scale * .quietly(sqrt(.generate(p, function(i) .at(found$unscaled, i, i))))
  table <- c(.bare(estimates), errors, .bare(estimates) / errors)
  dim(table) <- c(p, 3L)
  dimnames(table) <- list(names(estimates), c("Value", "Std. Error", "t value"))
  result <- list(
    call = object$call, na.action = object$na.action, residuals = object$wresid, coefficients = table,
    sigma = object$s, stddev = found$scale, df = c(p, length(object$wresid) - p, p), r.squared = NA,
    cov.unscaled = found$unscaled, terms = NA
  )
  class(result) <- "summary.rlm"
  result
}

#' @takes rlm
`MASS::vcov.rlm` <- function(object, ...) {
  found <- .rlm_errors(object, "XtX")
  found$scale^2 * found$unscaled
}
