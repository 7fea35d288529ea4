# Analysis of variance and deviance: of one model term by term, and between nested models.

.anova_table <- function(columns, rows, heading = NULL) {
  attr(columns, "row.names") <- rows
  class(columns) <- c("anova", "data.frame")
  attr(columns, "heading") <- heading
  columns
}

# The `df` and `squares` of each of `count` terms, from the effects of a fit whose columns belong to the terms `assign`.
.anova_terms <- function(effects, assign, qr, count) {
  owners <- .generate(qr$rank, function(i) .at(assign, .at(qr$pivot, i)))
  squares <- .generate(qr$rank, function(i) .at(effects, i)^2)
  list(
    df = .generate(count, function(k) as.integer(.count(owners == k))),
    squares = .generate(count, function(k) .plain_sum(squares * (owners == k)))
  )
}

# The table's columns: a row for each term, then the residuals.
.anova_columns <- function(terms, df, squares) {
  # Cell by cell, since a stratum often has no terms.
  means <- .generate(length(terms$df), function(k) .at(terms$squares, k) / .at(terms$df, k))
  f <- .generate(length(means), function(k) .at(means, k) / (squares / df))
  p <- .generate(length(f), function(k) .pf(.at(f, k), as.double(.at(terms$df, k)), as.double(df), FALSE, FALSE))
  list(
    Df = c(terms$df, df), "Sum Sq" = c(terms$squares, squares), "Mean Sq" = c(means, squares / df),
    "F value" = c(f, NA), "Pr(>F)" = c(p, NA)
  )
}

.anova_present <- function(terms) lapply(terms, .keep, terms$df > 0L)

# The terms of a linear fit with their `labels`, but for those that add nothing.
.anova_fitted_terms <- function(object) {
  .lm_check(object)
  if (.rarely(object$df.residual == 0L)) .leave_to_r("A model is saturated.")
  labels <- .model_parts(object)$labels
  terms <- c(.anova_terms(object$effects, object$assign, object$qr, length(labels)), list(labels = labels))
  if (.rarely(.count(terms$df == 0L) > 0L)) .anova_present(terms) else terms
}

.anova_linear <- function(object) {
  terms <- .anova_fitted_terms(object)
  if (deviance(object) < 1e-10 * .plain_sum(.bare(.lm_weighted(object, object$fitted.values))^2)) {
    warning("ANOVA F-tests on an essentially perfect fit are unreliable")
  }
  heading <- c("Analysis of Variance Table\n", paste("Response:", .model_parts(object)$left))
  .anova_table(.anova_columns(terms, object$df.residual, deviance(object)), c(terms$labels, "Residuals"), heading)
}

# The columns that test steps in the deviance, on the `scale` of a fit with `df` degrees of freedom.
.anova_tests <- function(steps, deviances, scale, df, test) {
  if (is.null(test)) return(NULL)
  statistic <- deviances / scale / if (test == "F") steps else sign(steps)
  statistic[.keep(seq_along(steps), steps == 0 | statistic < 0)] <- NA
  if (test == "F") return(list(F = statistic, "Pr(>F)" = pf(statistic, abs(steps), df, lower.tail = FALSE)))
  list("Pr(>Chi)" = pchisq(statistic, abs(steps), lower.tail = FALSE))
}

.anova_test <- function(test, general) {
  if (is.null(test) && general && .r_version() >= 404L) .refuse("From R 4.4 on, anova() of a glm needs its `test`.")
  if (is.null(test)) return(NULL)
  test <- match.arg(test, c("Rao", "LRT", "Chisq", "F", "Cp"))
  if (test == "Rao" || test == "Cp") .refuse("anova() is compiled with `test` as \"Chisq\", \"LRT\" or \"F\".")
  test
}

# The degrees of freedom of a dispersion, which are infinite where it is known.
.anova_dispersion_df <- function(object, dispersion, df, test) {
  if (!identical(test, "F")) return(df)
  if (.glm_has_dispersion(object$family) && .rarely(dispersion == 1)) .leave_to_r("An F test has a dispersion of 1.")
  if (.glm_has_dispersion(object$family)) return(df)
  warning(paste0("using F test with a '", .glm_name(object$family), "' family is inappropriate"))
  Inf
}

# Each model against the one before it, on the scale of the largest.
.anova_nested <- function(models, test, dispersion) {
  general <- .lm_is_glm(models[[1L]])
  df <- deviances <- dispersions <- formulas <- NULL
  for (model in models) {
    .lm_check(model, general)
    if (.lm_is_glm(model) != general) .refuse("anova() compares models of one kind.")
    if (length(model$residuals) != length(models[[1L]]$residuals)) {
      stop("models were not all fitted to the same size of dataset")
    }
    if (.model_parts(model)$left != .model_parts(models[[1L]])$left) .refuse("anova() needs models of one response.")
    df <- c(df, as.double(model$df.residual))
    deviances <- c(deviances, deviance(model))
    own <- if (general) .glm_dispersion(model, dispersion) else deviance(model) / model$df.residual
    dispersions <- c(dispersions, own)
    formulas <- c(formulas, .model_parts(model)$text)
  }
  columns <- list(df, deviances, c(NA, -diff(df)), c(NA, -diff(deviances)))
  names(columns) <- c("Res.Df", "RSS", "Df", "Sum of Sq")
  if (general) names(columns) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  scale <- .at(dispersions, .which_least(df))
  scale_df <- if (general) .anova_dispersion_df(models[[1L]], scale, .least(df), test) else .least(df)
  heading <- c(
    if (general) "Analysis of Deviance Table\n" else "Analysis of Variance Table\n",
    if (length(df) > 9L) .unknown_strings(1L) else paste0("Model ", seq_along(df), ": ", formulas, collapse = "\n")
  )
  tests <- .anova_tests(columns$Df, columns[[4L]], scale, scale_df, test)
  .anova_table(c(columns, tests), as.character(seq_along(df)), heading)
}

# The `deviances` and `ranks` of `count` smaller models, of which the k-th has the terms for which `keeps(terms, k)`.
.anova_refits <- function(object, count, keeps) {
  x <- .model_own_design(object)$x
  assign <- attr(x, "assign")
  if (is.null(assign) || (.lm_is_glm(object) && is.null(object$y))) .refuse("This needs a fit with its frame and 'y'.")
  deviances <- numeric(count)
  ranks <- integer(count)
  # A model whose width is known is fitted much sooner, but takes code of its own.
  for (k in if (count <= 3L) as.list(seq_len(count)) else seq_len(count)) {
    kept <- .keep(seq_along(assign), keeps(assign, k))
    if (.rarely(length(kept) == 0L)) .leave_to_r("A model has no coefficients.")
    smaller <- .generate_matrix(nrow(x), length(kept), function(i, j) .at(x, i, .at(kept, j)))
    colnames(smaller) <- character(length(kept))
    found <- if (.lm_is_glm(object)) .anova_refit_general(object, smaller) else .anova_refit_linear(object, smaller)
    .at(deviances, k) <- found$deviance
    .at(ranks, k) <- found$rank
  }
  list(deviances = deviances, ranks = ranks)
}

.anova_refit_general <- function(object, x) {
  prior <- as.double(object$prior.weights)
  if (.rarely(.count(prior == 0) > 0L)) .leave_to_r("A model has a weight of zero.")
  offset <- if (is.null(object$offset)) 0 else .bare(object$offset)
  frame <- list(x = x, pieces = list(x))
  found <- .glm_iterate(frame, as.double(object$y), prior, offset, .glm_given_family(object$family), object$control)
  list(deviance = found$deviance, rank = found$step$rank)
}

.anova_refit_linear <- function(object, x) {
  y <- .bare(object$fitted.values + object$residuals - if (is.null(object$offset)) 0 else object$offset)
  fit <- .lm_fit_frame(list(x = x, pieces = list(x), weights = .bare(object$weights)), y, TRUE)$fit
  list(deviance = .lm_squares(fit), rank = fit$rank)
}

.anova_sequential <- function(object, test, dispersion) {
  parts <- .model_parts(object)
  count <- length(parts$labels)
  smaller <- if (count > 1L) .anova_refits(object, count - 1L, function(terms, k) terms <= k)
  df <- c(object$df.null, length(object$residuals) - smaller$ranks, if (count > 0L) object$df.residual)
  deviances <- c(object$null.deviance, smaller$deviances, if (count > 0L) object$deviance)
  columns <- list(
    Df = c(NA, -diff(df)), Deviance = c(NA, pmax(0, -diff(deviances))), "Resid. Df" = df, "Resid. Dev" = deviances
  )
  scale <- .glm_dispersion(object, dispersion)
  scale_df <- .anova_dispersion_df(object, scale, object$df.residual, test)
  heading <- paste0(
    "Analysis of Deviance Table\n\nModel: ", object$family$family, ", link: ", object$family$link, "\n\nResponse: ",
    parts$left, "\n\nTerms added sequentially (first to last)\n\n"
  )
  tests <- .anova_tests(columns$Df, columns$Deviance, scale, scale_df, test)
  .anova_table(c(columns, tests), c("NULL", parts$labels), heading)
}

#' @generic @takes lm glm @single dispersion
anova <- function(object, ..., dispersion = NULL, test = if (!.lm_is_glm(object)) "F") {
  general <- .lm_is_glm(object)
  if (!general && !is.null(dispersion)) .refuse("anova() of a linear model takes no 'dispersion'.")
  if (.count(nzchar(names(list(...)))) > 0L) .refuse("anova() is compiled without further arguments.")
  if (...length() > 0L) return(.anova_nested(list(object, ...), .anova_test(test, general), dispersion))
  if (general) .anova_sequential(object, .anova_test(test, TRUE), dispersion) else .anova_linear(object)
}
