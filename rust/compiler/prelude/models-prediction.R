# Predictions of a fit, for its own data or for new data.

.model_absence <- "The call, terms, levels, contrasts and frame of a model are not compiled."

# The parts of a model's formula, whether it was fitted inside the function or passed in.
.model_parts <- function(object) {
  parts <- attr(object, "formula_parts")
  if (!is.null(parts)) {
    for (field in list(object$terms, object$xlevels, object$contrasts, object$model, object$call)) {
      if (.stand_in_reason(field) != .model_absence && !is.null(field)) {
        .refuse("The call, terms, levels, contrasts or frame of this fit have been replaced.")
      }
    }
    return(parts)
  }
  parts <- .formula(object$terms)
  parts$levels <- lapply(parts$names, function(name) object$xlevels[[name]])
  parts$contrasts <- lapply(parts$names, function(name) object$contrasts[[name]])
  parts
}

# The k-th variable on new data, with what poly() or scale() learned from the old.
.model_new_column <- function(parts, k, data) {
  if (parts$fixed) return(parts$variables[[k]](data))
  fitted <- parts$fitted[[k]]
  name <- parts$names[k]
  scope <- as.list(data)
  if (startsWith(name, "poly(") && !is.null(fitted$coefs)) {
    scope$poly <- function(...) poly(..., coefs = fitted$coefs)
  } else if (startsWith(name, "scale(") && !is.null(fitted)) {
    option <- function(value) if (is.null(value)) FALSE else value
    scope$scale <- function(x, ...) scale(x, option(fitted$center), option(fitted$scale))
  }
  column <- parts$variables[[k]](scope)
  learned <- .model_transformation(column)
  has_learned <- !(is.null(learned$coefs) && is.null(learned$center) && is.null(learned$scale))
  if (learned$is_unknown || (has_learned && length(scope) == length(data))) {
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
    column <- .factor_build(codes, known, is.ordered(column))
  }
  attr(column, "contrasts") <- parts$contrasts[[k]]
  column
}

# A design has `x`, an `offset`, and the `columns` of `x` that belong to the coefficients in their pivoted order.
.model_new_design <- function(object, newdata) {
  parts <- .model_parts(object)
  has_offset_argument <- is.null(parts$design) &&
    (!is.null(object$model[["(offset)"]]) || (!is.null(object$offset) && is.null(object$model)))
  if (has_offset_argument) .refuse("A model that is passed in must have its offset in its formula.")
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
  labels <- names(object$coefficients)
  differs <- ncol(x) != length(labels) || (.is_constant(colnames(x)) && .count(colnames(x) != labels) > 0L)
  if (.rarely(differs)) .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  if (.r_version() >= 403L && .rarely(object$rank < ncol(x))) .leave_to_r("A rank-deficient fit is to predict.")
  if (object$rank < ncol(x)) warning("prediction from a rank-deficient fit may be misleading")
  list(x = x, offset = .model_offset(parts, columns, offset), columns = object$qr$pivot)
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
                             type = c("response", "terms"), ...) {
  if (...length() > 0L) .refuse("predict() is compiled without further arguments.")
  interval <- match.arg(interval)
  type <- match.arg(type)
  if (type == "terms" || !is.null(scale)) .refuse("predict() is not compiled with 'scale' or for terms.")
  .lm_predict(object, newdata, missing(newdata), se.fit, interval, if (interval != "none") level)
})

.lm_predict <- function(object, newdata, is_own, se.fit, interval, level) {
  .lm_check(object)
  if (is.null(object$qr)) .refuse("This needs a model fitted with 'qr = TRUE'.")
  plain <- !se.fit && interval == "none"
  if (!plain && (!is.null(object$weights) || (is_own && inherits(object$na.action, "exclude")))) {
    .refuse("Errors of prediction are not compiled for a weighted model, or for rows that na.exclude left out.")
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
  if (plain) return(if (is_own) .lm_padded(object, fit) else fit)
  if (is_own && interval == "prediction") warning("predictions on current data refer to _future_ responses\n")
  basis <- if (is_own) {
    t(.qr_reflect(object$qr, .linear_identity(length(fit), rank), FALSE))
  } else {
    .linear_substitute(function(i, j) .at(object$qr$qr, j, i), x, rank, FALSE)
  }
  variance <- deviance(object) / object$df.residual
  spread <- .bare(colSums(basis^2)) * variance
  rows <- names(fit)
  if (interval != "none") {
    reach <- qt((1 + level) / 2, object$df.residual) * sqrt(spread + if (interval == "prediction") variance else 0)
    fit <- c(.bare(fit), .bare(fit) - reach, .bare(fit) + reach)
    dim(fit) <- c(length(rows), 3L)
    dimnames(fit) <- list(rows, c("fit", "lwr", "upr"))
  }
  if (!se.fit) return(fit)
  error <- sqrt(spread)
  if (!is_own && length(rows) > 1L) names(error) <- rows
  list(fit = fit, se.fit = error, df = object$df.residual, residual.scale = sqrt(variance))
}

#' @takes data.frame
predict.glm <- function(object, newdata = NULL, type = c("link", "response", "terms"), ...) {
  .lm_no_extras(...)
  type <- match.arg(type)
  family <- .glm_family_of(object)
  if (type == "terms") .refuse("predict() is not compiled for terms.")
  if (missing(newdata)) {
    return(.lm_padded(object, if (type == "link") object$linear.predictors else object$fitted.values))
  }
  class(object) <- "lm"
  eta <- .lm_predict(object, newdata, FALSE, FALSE, "none", NULL)
  if (type == "link") return(eta)
  if (.glm_is_stock(family, "linkinv")) .glm_mean(eta, .constant(family$link)) else family$linkinv(eta)
}
