# Predictions of a fit, for its own data or for new data.

.model_absence <- "The call, terms and frame of a model are not compiled."

# The parts of a model's formula, whether it was fitted inside the function or passed in.
.model_parts <- function(object) {
  parts <- attr(object, "formula_parts")
  if (is.null(parts)) {
    parts <- .formula(object$terms)
  } else {
    for (field in list(object$terms, object$model, object$call)) {
      if (.stand_in_reason(field) != .model_absence && !is.null(field)) {
        .refuse("The call, terms or frame of this fit have been replaced.")
      }
    }
    if (.stand_in_reason(object$xlevels) == .model_absence) return(parts)
  }
  parts$levels <- lapply(parts$names, function(name) object$xlevels[[name]])
  parts$contrasts <- lapply(parts$names, function(name) object$contrasts[[name]])
  parts
}

# What stands in for the function that a variable calls, so that it uses what it learned from the old data.
.model_learned_basis <- function(head, fitted) {
  option <- function(value) if (is.null(value)) FALSE else value
  if ((head == "poly" || head == "stats::poly") && !is.null(fitted$coefs)) {
    function(...) poly(..., coefs = fitted$coefs)
  } else if (head == "scale" && !is.null(fitted)) {
    function(x, ...) scale(x, option(fitted$center), option(fitted$scale))
  } else if (.count(head == c("ns", "bs", "splines::ns", "splines::bs")) > 0L && !is.null(fitted$spline)) {
    function(x, ...) .basis_again(fitted$spline, x)
  }
}

# The k-th variable on new data.
.model_new_column <- function(parts, k, data) {
  if (parts$fixed) return(parts$variables[[k]](data))
  basis <- .model_learned_basis(parts$heads[k], parts$fitted[[k]])
  if (!is.null(basis)) return(parts$rebased[[k]](c(as.list(data), list("#basis" = basis))))
  column <- parts$variables[[k]](data)
  learned <- .model_transformation(column)
  if (learned$is_unknown || !is.null(c(learned$coefs, learned$center, learned$scale, learned$spline))) {
    .refuse("predict() cannot repeat this use of a basis or of scale() on new data.")
  }
  column
}

# The k-th variable with the levels and contrasts that it was fitted with.
.model_coded_as_fitted <- function(parts, k, column) {
  known <- parts$levels[[k]]
  if (is.null(known) == (is.factor(column) || is.character(column))) {
    .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  }
  if (!is.null(known)) {
    codes <- match(column, known)
    if (.count(is.na(codes) & !is.na(.set_plain(column))) > 0L) stop("factor has new levels")
    is_ordered <- if (is.null(parts$fitted)) is.ordered(column) else isTRUE(parts$fitted[[k]]$is_ordered)
    column <- .factor_build(codes, known, is_ordered)
  }
  attr(column, "contrasts") <- parts$contrasts[[k]]
  column
}

# The matrix `x` of new data, which must have the columns `labels`, and their `offset`.
.model_new_matrix <- function(parts, newdata, labels) {
  data <- .model_data(newdata)
  columns <- list()
  for (k in as.list(seq_along(parts$names))) {
    column <- .model_new_column(parts, k, data)
    if (is.factor(column) && !is.null(attr(column, "contrasts"))) {
      warning(paste("contrasts dropped from factor", parts$names[k]))
    }
    columns <- c(columns, list(.model_coded_as_fitted(parts, k, column)))
  }
  if (length(columns) == 0L && !inherits(data, "data.frame")) .refuse("'newdata' must be a data frame here.")
  n <- if (length(columns) > 0L) NROW(columns[[1L]]) else nrow(data)
  offset <- .model_read(parts$given_offset, data)
  .model_check_lengths(c(columns, list(offset)), c(parts$names, "(offset)"), n)
  x <- .model_design(parts, columns, .model_row_names(data, NULL, n))$x
  differs <- ncol(x) != length(labels) || (.is_constant(colnames(x)) && .count(colnames(x) != labels) > 0L)
  if (.rarely(differs)) .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  list(x = x, offset = .model_offset(parts, columns, offset))
}

# A design has `x`, an `offset`, and the `columns` of `x` that belong to the coefficients in their pivoted order.
.model_new_design <- function(object, newdata) {
  parts <- .model_parts(object)
  has_offset_argument <- is.null(parts$design) &&
    (!is.null(object$model[["(offset)"]]) || (!is.null(object$offset) && is.null(object$model)))
  if (has_offset_argument) .refuse("A model that is passed in must have its offset in its formula.")
  design <- .model_new_matrix(parts, newdata, names(object$coefficients))
  x <- design$x
  if (.r_version() >= 403L && .rarely(object$rank < ncol(x))) .leave_to_r("A rank-deficient fit is to predict.")
  if (object$rank < ncol(x)) warning("prediction from a rank-deficient fit may be misleading")
  c(design, list(columns = object$qr$pivot))
}

.model_own_design <- function(object) {
  x <- object[["x"]]
  if (is.null(x)) {
    can_rebuild <- !is.null(object$model)
    if (is.null(attr(object, "formula_parts"))) {
      for (contrasts in object$contrasts) can_rebuild <- can_rebuild && .model_knows_contrasts(contrasts)
      if (!can_rebuild) return(.model_factored_design(object))
    }
    parts <- .model_parts(object)
    x <- parts$design
    if (is.null(x)) {
      columns <- lapply(as.list(seq_along(parts$names)), function(k) {
        .model_coded_as_fitted(parts, k, .model_frame_column(object$model, parts$names[k]))
      })
      x <- .model_design(parts, columns, rownames(object$model))$x
    }
  }
  if (.rarely(ncol(x) != length(object$qr$pivot))) .leave_to_r("The frame of a fit does not match its coefficients.")
  list(x = x, offset = object$offset, columns = object$qr$pivot)
}

# The design as the product of its factors Q and R, for a fit whose frame cannot give it.
.model_factored_design <- function(object) {
  packed <- object$qr$qr
  if (.rarely(nrow(packed) != length(object$residuals))) .leave_to_r("A model has a weight of zero.")
  triangle <- .generate_matrix(nrow(packed), object$rank, function(i, j) if (i <= j) .at(packed, i, j) else 0)
  x <- .qr_reflect(object$qr, triangle, FALSE)
  if (!is.null(object$weights)) x <- x / sqrt(.bare(object$weights))
  rownames(x) <- names(object$residuals)
  list(x = x, offset = object$offset, columns = seq_len(object$rank))
}

#' @generic @takes data.frame
predict <- function(object, ...) stop("no applicable method for 'predict' applied to an object of this class")

#' @takes data.frame
predict.lm <- .lazy(function(object, newdata = NULL, se.fit = FALSE, scale = NULL, df = Inf,
                             interval = c("none", "confidence", "prediction"), level = 0.95,
                             type = c("response", "terms"), ..., na.action, pred.var, weights) {
  if (...length() > 0L) .refuse("predict() is compiled without further arguments.")
  interval <- match.arg(interval)
  if (match.arg(type) == "terms") .refuse("predict() is not compiled for terms.")
  .lm_check(object, .lm_is_glm(object) || .lm_is_robust(object))
  if (!missing(na.action)) .model_check_passing(na.action)
  spread <- if (se.fit || interval != "none") {
    if (is.null(scale)) list(variance = .lm_squares(object) / object$df.residual, df = object$df.residual)
    else list(variance = scale^2, df = df)
  }
  found <- .lm_predict(object, newdata, missing(newdata), spread$variance)
  fit <- found$fit
  if (interval != "none") {
    noise <- if (interval == "confidence") 0 else if (!missing(pred.var)) pred.var else spread$variance
    if (interval == "prediction") {
      precision <- .lm_future_weights(object, missing(newdata), if (!missing(weights)) weights, !missing(pred.var))
      if (missing(pred.var)) noise <- noise / precision
    }
    reach <- .bare(qt((1 + level) / 2, spread$df) * sqrt(found$variances + noise))
    if (.rarely(length(reach) != length(fit))) .leave_to_r("The arguments of predict() differ in length.")
    fit <- c(.bare(fit), .bare(fit) - reach, .bare(fit) + reach)
    dim(fit) <- c(length(reach), 3L)
    dimnames(fit) <- list(names(found$fit), c("fit", "lwr", "upr"))
  }
  if (!se.fit) return(fit)
  list(fit = fit, se.fit = sqrt(found$variances), df = spread$df, residual.scale = sqrt(spread$variance))
})

.model_check_passing <- function(action) {
  if (.model_na_action(action, NULL) != "na.pass") .refuse("predict() is compiled only with 'na.action = na.pass'.")
}

.lm_future_weights <- function(object, is_own, given, has_variance) {
  if (is_own) warning("predictions on current data refer to _future_ responses\n")
  if (!is.null(given)) return(if (is.numeric(given)) given else .refuse("'weights' must be numbers here."))
  if (is.null(object$weights)) return(1)
  if (is_own) {
    warning("assuming prediction variance inversely proportional to weights used for fitting\n")
    return(object$weights)
  }
  if (!has_variance) warning("Assuming constant prediction variance even though model fit is weighted\n")
  1
}

# The `fit`, and its `variances` given that of the residuals.
.lm_predict <- function(object, newdata, is_own, variance) {
  if (is.null(object$qr)) .refuse("This needs a model fitted with 'qr = TRUE'.")
  if (!is.null(variance) && is_own && inherits(object$na.action, "exclude")) {
    .refuse("Errors of prediction are not compiled for rows that na.exclude left out.")
  }
  rank <- object$rank
  pivot <- object$qr$pivot
  design <- if (is.null(newdata)) .model_own_design(object) else .model_new_design(object, newdata)
  if (.rarely(length(object$coefficients) != length(pivot))) .leave_to_r("A fit has other coefficients than columns.")
  x <- .generate_matrix(rank, nrow(design$x), function(k, i) .at(design$x, i, .at(design$columns, k)))
  fit <- setNames(.generate(ncol(x), function(i) {
    .plain_sum(.generate(rank, function(k) .at(x, k, i) * as.double(.at(object$coefficients, .at(pivot, k)))))
  }), rownames(design$x))
  if (!is.null(design$offset)) fit <- fit + design$offset
  if (is.null(variance)) return(list(fit = if (is_own) .lm_padded(object, fit) else fit))
  basis <- .linear_substitute(function(i, j) .at(object$qr$qr, j, i), x, rank, FALSE)
  variances <- .bare(colSums(basis^2)) * variance
  if (!(is_own && is.null(object$weights)) && length(fit) > 1L) names(variances) <- names(fit)
  list(fit = fit, variances = variances)
}

#' @takes data.frame
predict.glm <- function(object, newdata = NULL, type = c("link", "response", "terms"), se.fit = FALSE,
                        dispersion = NULL, ..., na.action) {
  .lm_no_extras(...)
  type <- match.arg(type)
  family <- .glm_family_of(object)
  if (type == "terms") .refuse("predict() is not compiled for terms.")
  if (!missing(na.action)) .model_check_passing(na.action)
  if (missing(newdata) && !se.fit) {
    return(.lm_padded(object, if (type == "link") object$linear.predictors else object$fitted.values))
  }
  if (se.fit && (is.null(dispersion) || dispersion == 0)) dispersion <- .glm_dispersion(object, dispersion)
  found <- .lm_predict(object, newdata, missing(newdata), if (se.fit) dispersion)
  eta <- found$fit
  is_stock <- .glm_is_stock(family, c("linkinv", "mu.eta"))
  link <- .constant(family$link)
  fit <- if (type == "link") eta else if (is_stock) .glm_mean(eta, link) else family$linkinv(eta)
  if (!se.fit) return(fit)
  error <- sqrt(found$variances)
  if (type == "response") error <- error * abs(if (is_stock) .glm_slope(eta, link) else family$mu.eta(eta))
  list(fit = fit, se.fit = error, residual.scale = sqrt(.bare(dispersion)))
}
