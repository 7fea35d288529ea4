# Least-squares fits.

.lm_least_squares <- function(x, y, root_weights, tol, singular.ok) {
  if (!is.matrix(x)) stop("'x' must be a matrix")
  if (NCOL(y) != 1L) .refuse("A model is compiled only for one numeric response.")
  a <- .linear_matrix(x)
  right <- .linear_matrix(y)
  n <- nrow(a)
  p <- ncol(a)
  if (n == 0L) stop("0 (non-NA) cases")
  if (.rarely(p == 0L)) .leave_to_r("A model has no coefficients.")
  if (nrow(right) != n) stop("incompatible dimensions")
  if (!is.null(root_weights)) {
    a <- a * root_weights
    right <- right * root_weights
  }
  if (.count(!is.finite(a)) > 0L) stop("NA/NaN/Inf in 'x'")
  if (.count(!is.finite(right)) > 0L) stop("NA/NaN/Inf in 'y'")
  factors <- .qr_factor(a, tol)
  # Full rank is the rule, and with it the sizes downstream stay known.
  rank <- if (.rarely(factors$rank < p)) factors$rank else p
  if (!singular.ok && rank < p) stop("singular fit encountered")
  qr <- list(qr = .qr_labelled(factors, x), qraux = factors$qraux, pivot = factors$pivot, tol = tol, rank = rank)
  class(qr) <- "qr"
  effects <- .qr_reflect(factors, right, TRUE)
  labels <- if (is.null(colnames(x))) paste0("x", seq_len(.constant(p))) else colnames(x)
  residuals <- .bare(.qr_project(factors, effects, FALSE))
  if (!is.null(root_weights)) residuals <- residuals / root_weights
  like_y <- function(values, labels) .with_other_attributes(setNames(values, labels), y)
  list(
    coefficients = setNames(.bare(.qr_coefficients(factors, effects)), labels),
    residuals = like_y(residuals, .linear_row_names(y)),
    effects = like_y(.bare(effects), .generate(n, function(i) if (i <= rank) .at(labels, .at(qr$pivot, i)) else "")),
    rank = rank, fitted.values = like_y(.bare(y) - residuals, .linear_row_names(y)), assign = attr(x, "assign"),
    qr = qr, df.residual = n - rank
  )
}

.lm_check_options <- function(has_offset, method, extra) {
  if (has_offset) .refuse("'offset' is not compiled.", "Subtract it from the response.")
  if (method != "qr" || extra > 0L) .refuse("A linear model is compiled only with its documented arguments.")
}

lm.fit <- function(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  .lm_least_squares(x, y, NULL, tol, singular.ok)
}

lm.wfit <- function(x, y, w, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  if (!is.null(names(w)) || !is.null(dim(w))) .refuse("Weights must be a plain vector here.")
  if (length(w) != NROW(x)) stop("incompatible dimensions")
  if (.count(is.na(w) | w < 0) > 0L) stop("missing or negative weights not allowed")
  if (.rarely(.count(w == 0) > 0L)) .leave_to_r("A model has a weight of zero.")
  fit <- .lm_least_squares(x, y, sqrt(w), tol, singular.ok)
  list(
    coefficients = fit$coefficients, residuals = fit$residuals, fitted.values = fit$fitted.values,
    effects = fit$effects, weights = w, rank = fit$rank, assign = fit$assign, qr = fit$qr, df.residual = fit$df.residual
  )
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
  .lm_check_options(FALSE, method, !is.null(contrasts))
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula),
    offset = if (!missing(offset)) .reader(offset, formula)
  )
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .model_frame(.formula(formula, names(data)), data, readers, action)
  response <- .lm_response(frame)
  target <- if (is.null(frame$offset)) response else response - frame$offset
  fit <- if (is.null(frame$weights)) {
    lm.fit(frame$x, target, singular.ok = singular.ok, ...)
  } else {
    lm.wfit(frame$x, target, frame$weights, singular.ok = singular.ok, ...)
  }
  if (!is.null(frame$offset)) fit$fitted.values <- fit$fitted.values + frame$offset
  if (frame$coded) attr(fit$qr$qr, "contrasts") <- .unsupported("The contrasts of a model are not compiled.")
  fit$na.action <- frame$omitted
  fit$offset <- frame$offset
  absent <- .unsupported(.model_absence)
  if (frame$coded) fit$contrasts <- absent
  if (length(frame$parts$variables) > 0L) fit$xlevels <- absent
  fit$call <- absent
  fit$terms <- absent
  if (model) fit$model <- absent
  if (x) fit$x <- .model_matrix_of(frame)
  if (y) fit$y <- response
  if (!qr) fit$qr <- NULL
  attr(fit, "formula_parts") <- frame$parts
  class(fit) <- "lm"
  fit
})
