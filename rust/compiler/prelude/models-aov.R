# aov(), with or without strata of error, and its summary.

#' @takes data.frame @makes aov aovlist
aov <- .lazy(function(formula, data = NULL, projections = FALSE, qr = TRUE, contrasts = NULL, ...) {
  if (projections || !qr) .refuse("aov() is not compiled with 'projections' or without 'qr'.")
  parts <- .formula(formula, names(.model_data(data)), "Error")
  given <- .repeated(data)
  if (!is.null(parts$strata)) {
    if (...length() > 0L) .refuse("aov() with Error() is compiled for 'formula', 'data' and 'contrasts'.")
    return(.aov_in_strata(parts, given, function() .again(data), contrasts))
  }
  fit <- lm(formula, given, contrasts = contrasts, ...)
  fit$call <- .written_call(.model_absence)
  class(fit) <- c("aov", "lm")
  fit
})

# The reflections that factor the design of the errors turn the data so that each stratum has rows of its own.
.aov_in_strata <- function(parts, data, data_again, contrasts) {
  error_parts <- .formula(parts$strata)
  if (!parts$intercept || !error_parts$intercept || length(parts$offsets) > 0L || length(error_parts$terms) == 0L) {
    .refuse("aov() with Error() is compiled for a model with an intercept and no offset.")
  }
  error_parts$response <- parts$response
  errors <- .model_frame(error_parts, data, list(), "na.pass")
  frame <- .model_frame(parts, data_again(), list(contrasts = contrasts), "na.pass")
  both <- cbind(.linear_matrix(frame$x), .bare(.lm_response(frame)))
  if (.rarely(nrow(both) == 0L || .count(!is.finite(both)) + .count(!is.finite(errors$x)) > 0L)) {
    .leave_to_r("aov() has no finite data.")
  }
  factors <- .qr_factor(.linear_matrix(errors$x), 1e-7)
  if (factors$rank < ncol(errors$x)) warning("Error() model is singular")
  count <- length(error_parts$terms)
  strata <- .generate(nrow(both), function(i) {
    if (i <= factors$rank) .at(attr(errors$x, "assign"), .at(factors$pivot, i)) else count + 1L
  })
  sizes <- .table_count(strata, count + 1L)
  if (.rarely(.count(sizes[seq_len(count)] == 0L) > 0L)) .leave_to_r("A stratum of aov() is empty.")
  tables <- .aov_strata_terms(.qr_reflect(factors, both, TRUE), strata, count + 1L, attr(frame$x, "assign"), parts)
  fits <- function(labels) {
    absent <- .unsupported("The strata of aov() are compiled only for summary().")
    result <- setNames(lapply(as.list(labels), function(label) absent), labels)
    attr(result, "strata") <- tables
    class(result) <- c("aovlist", "listof")
    result
  }
  labels <- c("(Intercept)", error_parts$labels)
  if (.at(sizes, count + 1L) > 0L) fits(c(labels, "Within")) else fits(labels)
}

# The `df` and `squares` of each term and then of the residuals, with a column for each stratum.
.aov_strata_terms <- function(turned, strata, count, assign, parts) {
  terms <- length(parts$labels)
  df <- matrix(0L, terms + 1L, count)
  squares <- matrix(0, terms + 1L, count)
  for (k in seq_len(count)) {
    rows <- .keep(seq_along(strata), strata == k)
    if (length(rows) == 0L) next
    own <- turned[rows, , drop = FALSE]
    # What rounding leaves of a term outside its strata does not count.
    is_present <- .bare(colSums(own^2)) > 1e-5
    factors <- .qr_factor(.generate_matrix(length(rows), length(assign), function(i, j) {
      if (.at(is_present, j)) .at(own, i, j) else 0
    }), 1e-7)
    effects <- .bare(.qr_reflect(factors, own[, length(assign) + 1L, drop = FALSE], TRUE))
    found <- .anova_terms(effects, assign, factors, terms)
    df[, k] <- c(found$df, length(rows) - factors$rank)
    squares[, k] <- c(found$squares, .sum(effects^2 * (seq_along(effects) > factors$rank)))
  }
  list(df = df, squares = squares, labels = parts$labels)
}

# Those of the constant `labels` that are `kept`, padded alike.
.aov_padded <- function(labels, kept, least) {
  widths <- nchar(labels)
  width <- .greatest(c(.keep(widths, kept), least))
  pad <- function(width) {
    vapply(labels, function(label) paste(c(label, rep(" ", max(width - nchar(label), 0L))), collapse = ""), "")
  }
  padded <- pad(least)
  for (other in as.list(unique(widths))) if (other == width) padded <- pad(other)
  .keep(padded, kept)
}

.aov_summary <- function(columns, labels) {
  columns$Df <- as.double(columns$Df)
  result <- list(.anova_table(columns, labels))
  class(result) <- c("summary.aov", "listof")
  result
}

summary.aov <- function(object, ...) {
  .lm_no_extras(...)
  terms <- .anova_fitted_terms(object)
  parts <- .model_parts(object)
  kept <- c(parts$labels %in% terms$labels, TRUE)
  labels <- .aov_padded(c(parts$labels, "Residuals"), kept, if (parts$intercept) nchar("(Intercept)") else 1L)
  result <- .aov_summary(.anova_columns(terms, object$df.residual, deviance(object)), labels)
  attr(result, "na.action") <- object$na.action
  result
}

#' @ignores aovlist listof
summary.aovlist <- function(object, ...) {
  .lm_no_extras(...)
  strata <- attr(object, "strata")
  if (is.null(strata)) .refuse("summary() is compiled only for strata that are fitted in the function.")
  last <- nrow(strata$df)
  result <- lapply(as.list(seq_len(length(object) - 1L)), function(k) {
    df <- strata$df[, k]
    squares <- strata$squares[, k]
    labels <- .aov_padded(c(strata$labels, "Residuals"), df > 0L, 1L)
    terms <- .anova_present(list(df = df[-last], squares = squares[-last]))
    if (.rarely(df[last] == 0L)) {
      return(.aov_summary(list(Df = terms$df, "Sum Sq" = terms$squares, "Mean Sq" = terms$squares / terms$df), labels))
    }
    .aov_summary(.anova_columns(terms, df[last], squares[last]), labels)
  })
  names(result) <- paste("Error:", names(object)[-1L])
  class(result) <- "summary.aovlist"
  result
}
