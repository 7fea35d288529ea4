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

# The `df` and `squares` of each term and then of the residuals, with a column for each stratum. The response is the
# last column of `turned`. Gram-Schmidt suits here, since most columns add nothing to a stratum and are just skipped.
.aov_strata_terms <- function(turned, strata, count, assign, parts) {
  last <- length(parts$labels) + 1L
  response <- length(assign) + 1L
  df <- .generate_matrix(last, count, function(i, k) 0L)
  squares <- .generate_matrix(last, count, function(i, k) 0)
  .quietly(for (k in seq_len(count)) {
    a <- .generate_matrix(nrow(turned), response, function(i, j) if (.at(strata, i) == k) .at(turned, i, j) else 0)
    product <- function(j, l) .plain_sum(.qr_column(a, 1L, j) * .qr_column(a, 1L, l))
    left <- as.integer(.count(strata == k))
    for (j in seq_along(assign)) {
      whole <- .plain_sum(.qr_column(turned, 1L, j)^2 * (strata == k))
      own <- product(j, j)
      # What rounding leaves of a term outside its strata does not count.
      if (whole <= 1e-5 || own < 1e-14 * whole || left == 0L) next
      for (l in .linear_span(j + 1L, response)) {
        share <- product(j, l) / own
        for (i in seq_len(nrow(a))) .at(a, i, l) <- .at(a, i, l) - share * .at(a, i, j)
        term <- .at(assign, j)
        if (l == response && term > 0L) {
          .at(df, term, k) <- .at(df, term, k) + 1L
          .at(squares, term, k) <- .at(squares, term, k) + share^2 * own
        }
      }
      left <- left - 1L
    }
    .at(df, last, k) <- left
    .at(squares, last, k) <- product(response, response)
  })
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
