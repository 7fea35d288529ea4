# Least-squares fits.

.lm_weighted_rows <- function(x, weights) {
  if (is.null(weights)) return(x)
  roots <- .quietly(sqrt(weights))
  .generate_matrix(nrow(x), ncol(x), function(i, j) .at(x, i, j) * .at(roots, i))
}

.lm_by_reflections <- function(x, y, weights, tol) {
  a <- .lm_weighted_rows(x, weights)
  right <- .lm_weighted_rows(y, weights)
  if (.count(!is.finite(a)) > 0L) stop("NA/NaN/Inf in 'x'")
  if (.count(!is.finite(right)) > 0L) stop("NA/NaN/Inf in 'y'")
  factors <- .qr_factor(a, tol)
  # Full rank is the rule, and with it the sizes downstream stay known.
  if (!.rarely(factors$rank < ncol(a))) factors$rank <- ncol(a)
  effects <- .qr_reflect(factors, right, TRUE)
  residuals <- .bare(.qr_project(factors, effects, FALSE))
  list(
    factors = factors, effects = .bare(effects), coefficients = .bare(.qr_coefficients(factors, effects)),
    residuals = if (is.null(weights)) residuals else .quietly(residuals / sqrt(weights))
  )
}

# `products` has the design's `columns`, and the `sums` of products after their `shifts`. Where those do, the factors
# and effects are computed only if they are read, and there is a `triangle` if every element is known to have one.
.lm_solve <- function(x, y, weights, tol, products) {
  if (is.null(products)) return(.lm_by_reflections(x, y, weights, tol))
  quick <- .gram_solve(products$sums, products$shifts, tol, products$needs_residuals)
  is_unsound <- .rarely(!quick$sound)
  found <- if (is_unsound) {
    .lm_by_reflections(x, y, weights, tol)
  } else {
    factors <- .qr_factor_whole(.lm_weighted_rows(x, weights))
    list(
      factors = factors, effects = .bare(.qr_reflect(factors, .lm_weighted_rows(y, weights), TRUE)),
      coefficients = quick$coefficients,
      residuals = .quietly(.bare(y) - .gram_fitted(products$columns, quick$coefficients))
    )
  }
  if (.is_constant(is_unsound) && !is_unsound) found$triangle <- quick$triangle
  found
}

# What `.lm_solve()` takes as `products`, or NULL where they do not apply.
.lm_products <- function(x, y, weights = NULL, columns = NULL) {
  if (!.gram_applies(x)) return(NULL)
  if (is.null(columns)) columns <- .gram_columns(x)
  both <- c(columns, list(.bare(y)))
  shifts <- .gram_shifts(both)
  list(columns = columns, shifts = shifts, sums = .gram_sums(both, shifts, weights), needs_residuals = TRUE)
}

# The `fit`, and what spares a summary its factors. `columns` are those of `x`, if they are at hand.
.lm_least_squares <- function(x, y, weights, tol, singular.ok, columns = NULL) {
  if (is.na(tol)) .leave_to_r("A tolerance is missing.")
  if (!is.matrix(x)) stop("'x' must be a matrix")
  if (NCOL(y) != 1L) .refuse("A model is compiled only for one numeric response.")
  a <- .linear_matrix(x)
  right <- .linear_matrix(y)
  if (nrow(a) == 0L) stop("0 (non-NA) cases")
  if (.rarely(ncol(a) == 0L)) .leave_to_r("A model has no coefficients.")
  if (nrow(right) != nrow(a)) stop("incompatible dimensions")
  found <- .lm_solve(a, right, weights, tol, .lm_products(a, right, weights, columns))
  if (!singular.ok && found$factors$rank < ncol(a)) stop("singular fit encountered")
  list(fit = .lm_fields(found, x, y, tol), triangle = found$triangle)
}

.lm_fields <- function(found, x, y, tol) {
  factors <- found$factors
  rank <- factors$rank
  qr <- list(qr = .qr_labelled(factors, x), qraux = factors$qraux, pivot = factors$pivot, tol = tol, rank = rank)
  class(qr) <- "qr"
  labels <- if (is.null(colnames(x))) paste0("x", seq_len(.constant(ncol(x)))) else colnames(x)
  like_y <- function(values, labels) .with_other_attributes(setNames(values, labels), y)
  effect_labels <- .generate(nrow(x), function(i) if (i <= rank) .at(labels, .at(qr$pivot, i)) else "")
  list(
    coefficients = setNames(found$coefficients, labels), residuals = like_y(found$residuals, .linear_row_names(y)),
    effects = like_y(found$effects, effect_labels),
    rank = rank, fitted.values = like_y(.bare(y) - found$residuals, .linear_row_names(y)), assign = attr(x, "assign"),
    qr = qr, df.residual = nrow(x) - rank
  )
}

.lm_check_options <- function(has_offset, method, extra) {
  if (has_offset) .refuse("'offset' is not compiled.", "Subtract it from the response.")
  if (method != "qr" || extra > 0L) .refuse("A linear model is compiled only with its documented arguments.")
}

#' @single tol
lm.fit <- function(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  .lm_least_squares(x, y, NULL, tol, singular.ok)$fit
}

#' @single tol
lm.wfit <- function(x, y, w, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  .lm_weighted_squares(x, y, w, tol, singular.ok)$fit
}

.lm_weighted_squares <- function(x, y, w, tol, singular.ok, columns = NULL) {
  if (!is.null(names(w)) || !is.null(dim(w))) .refuse("Weights must be a plain vector here.")
  if (length(w) != NROW(x)) stop("incompatible dimensions")
  if (.count(is.na(w) | w < 0) > 0L) stop("missing or negative weights not allowed")
  if (.rarely(.count(w == 0) > 0L)) .leave_to_r("A model has a weight of zero.")
  found <- .lm_least_squares(x, y, as.double(w), tol, singular.ok, columns)
  fit <- found$fit
  found$fit <- list(
    coefficients = fit$coefficients, residuals = fit$residuals, fitted.values = fit$fitted.values,
    effects = fit$effects, weights = w, rank = fit$rank, assign = fit$assign, qr = fit$qr, df.residual = fit$df.residual
  )
  found
}

# The dots are those of lm(), which R hands to lm.fit().
.lm_fit_frame <- function(frame, target, singular.ok, tol = 1e-07, ...) {
  .lm_check_options(FALSE, "qr", ...length())
  columns <- if (.gram_applies(frame$x)) .model_columns(frame)
  if (is.null(frame$weights)) return(.lm_least_squares(frame$x, target, NULL, tol, singular.ok, columns))
  .lm_weighted_squares(frame$x, target, frame$weights, tol, singular.ok, columns)
}

# What a fit made here knows beyond its fields. The triangle holds for as long as the factors are the same.
.lm_marked <- function(fit, parts, triangle) {
  if (!is.null(triangle)) parts$shortcut <- list(triangle = triangle, factors = fit$qr$qr)
  attr(fit, "formula_parts") <- parts
  fit
}

.lm_response <- function(frame) {
  response <- frame$response
  if (!(is.numeric(response) || is.logical(response)) || NCOL(response) != 1L) {
    .refuse("A model is compiled only for one numeric response.")
  }
  values <- setNames(as.double(.bare(response)), frame$rows)
  # Attributes such as those of scale() reach the residuals.
  if (!is.null(attr(response, "tsp"))) return(values)
  .with_other_attributes(values, if (inherits(response, "AsIs")) unclass(response) else response)
}

#' @takes data.frame @makes lm
lm <- .lazy(function(formula, data = NULL, subset, weights, na.action, method = "qr", model = TRUE, x = FALSE,
                     y = FALSE, qr = TRUE, singular.ok = TRUE, contrasts = NULL, offset, ...) {
  .lm_check_options(FALSE, method, 0L)
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula),
    offset = if (!missing(offset)) .reader(offset, formula), contrasts = contrasts
  )
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .model_frame(.formula(formula, names(data)), data, readers, action)
  response <- .lm_response(frame)
  target <- if (is.null(frame$offset)) response else response - frame$offset
  found <- .lm_fit_frame(frame, target, singular.ok, ...)
  fit <- found$fit
  if (!is.null(frame$offset)) fit$fitted.values <- fit$fitted.values + frame$offset
  attr(fit$qr$qr, "contrasts") <- .model_contrasts_field(frame)
  fit$na.action <- frame$omitted
  fit$offset <- frame$offset
  absent <- .unsupported(.model_absence)
  fit$contrasts <- .model_contrasts_field(frame)
  fit$xlevels <- .model_levels_field(frame)
  fit$call <- absent
  fit$terms <- absent
  if (model) fit$model <- absent
  if (x) fit$x <- .model_matrix_of(frame)
  if (y) fit$y <- response
  if (!qr) fit$qr <- NULL
  fit <- .lm_marked(fit, frame$parts, found$triangle)
  class(fit) <- "lm"
  fit
})
