# Tests of Cox models: against each other, and of proportional hazards by the score test of Grambsch and Therneau
# (1994). Tested against survival 3.5-3.

.cox_deviance_table <- function(loglik, chisq, df, rows) {
  table <- list(
    loglik = loglik, Chisq = c(NA, chisq), Df = c(NA, df), "Pr(>|Chi|)" = c(NA, .survival_chisq_tail(chisq, df))
  )
  table <- .frame_build(table, rows, c("anova", "data.frame"))
  `attr<-`(table, "heading", .unsupported("The heading of anova() is not compiled."))
}

# The terms of one model, added in turn.
.cox_sequential_tests <- function(object) {
  .cox_check(object)
  kept <- .survival_kept(object)
  # R's smaller models would have no weights.
  if (!is.null(object$weights)) .refuse("anova() of one Cox model is compiled without weights.", "Fit each model.")
  if (!is.null(object$naive.var) || anyNA(object$coefficients)) .leave_to_r("anova() has a robust or singular model.")
  count <- length(kept$parts$labels)
  loglik <- .generate(count + 1L, function(k) .at(object$loglik, .lesser(k, 2L)))
  for (k in seq_len(count - 1L)) {
    p <- .sure_length(.count(kept$terms <= k))
    found <- .cox_maximise(.cox_model_of(kept, p), .generate(p, function(j) 0), .cox_control())
    if (.count(abs(found$step) > 1e-5) > 0L) .leave_to_r("A model of anova() may have an infinite coefficient.")
    .at(loglik, k + 1L) <- .at(found$loglik, 2L)
  }
  df <- as.double(.table_count(kept$terms, count))
  .cox_deviance_table(loglik, 2 * diff(loglik), df, c("NULL", kept$parts$labels))
}

#' @takes any
`survival::anova.coxph` <- function(object, ..., test = "Chisq") {
  fits <- list(object, ...)
  if (!is.null(names(fits)) || !identical(test, "Chisq")) .refuse("anova() of Cox models is compiled without options.")
  if (length(fits) == 1L) return(.cox_sequential_tests(object))
  response_of <- function(fit) .survival_parts_of(fit)$left
  for (fit in fits) {
    is_alike <- inherits(fit, "coxph") && !inherits(fit, "coxph.penal") && response_of(fit) == response_of(object)
    if (!is_alike) .refuse("These Cox models are not compiled for anova().")
    if (!is.null(fit$naive.var) || fit$n != object$n || fit$method != object$method) {
      .leave_to_r("The models of anova() are robust, or differ in their sizes or ties.")
    }
    strata_of <- function(parts) parts$names[.survival_places(parts, .survival_is_strata)]
    if (!identical(strata_of(.survival_parts_of(fit)), strata_of(.survival_parts_of(object)))) {
      .refuse("anova() is compiled for Cox models with the same strata.")
    }
  }
  loglik <- unlist(lapply(fits, function(fit) .at(fit$loglik, length(fit$loglik))))
  estimated <- function(fit) if (is.null(fit$coefficients)) 0 else .count(!is.na(fit$coefficients))
  df <- abs(diff(unlist(lapply(fits, estimated))))
  .cox_deviance_table(loglik, abs(2 * diff(loglik)), df, as.character(seq_along(fits)))
}

# For each record, the function of its time that a coefficient is tested to follow. Strata play no part in it.
.cox_time_scale <- function(kept, transform) {
  line <- kept$model$line
  if (transform == "identity") return(line$time)
  if (transform == "log") {
    if (.count(line$time <= 0 & !line$is_entry) > 0L) .leave_to_r("cox.zph() has a time that is not positive.")
    return(.elementwise(function(time, is_entry) if (is_entry) 0 else .log(time), line$time, line$is_entry))
  }
  n <- nrow(line$y)
  pooled <- .timeline(line$y, .generate(n, function(i) 1), NULL, FALSE)
  ends <- as.double(!pooled$is_entry)
  values <- if (transform == "rank") {
    .timeline_so_far(pooled, ends) - (.timeline_tied(pooled, ends) - 1) / 2
  } else {
    risks <- .timeline_tied(pooled, as.double(pooled$dies)) / pmax(.timeline_at_risk(pooled, pooled$weights), 1)
    after <- .scan(1 - risks * .timeline_closes(pooled$opens_tie), 1, function(s, kept) s * kept)
    1 - .generate(length(after), function(k) if (k == 1L) 1 else .at(after, k - 1L))
  }
  .values_at(.timeline_totals(values * ends, pooled$rows, n), line$rows)
}

# The score of the covariates' products with `g`, and its variance given the coefficients.
.cox_trend_scores <- function(object, kept, g) {
  steps <- .cox_steps(kept$model, object$linear.predictors)
  line <- steps$line
  p <- ncol(kept$x)
  x <- .generate_matrix(length(g), p, function(k, j) .at(kept$x, .at(line$rows, k), j) - .at(kept$centres, j))
  means <- .survival_by_column(length(g), p, function(j) .cox_at_risk(steps, .survival_column(x, j)) / steps$total)
  information <- function(weights) {
    .survival_crossproduct(x, line$weights * steps$risk * .cox_accrued(steps, weights * steps$hazard)) -
      .survival_crossproduct(means, weights * steps$share)
  }
  mixed <- information(g)
  explained <- .survival_transformed(.survival_transformed(mixed, .survival_inverse(information(1), 1e-15)), mixed)
  score <- .generate(p, function(j) {
    .plain_sum(g * (line$weights * line$dies * .survival_column(x, j) - steps$share * .survival_column(means, j)))
  })
  list(score = score, variance = information(g^2) - explained)
}

#' @takes any @open transform
`survival::cox.zph` <- function(fit, transform = "km", terms = TRUE, singledf = FALSE, global = TRUE) {
  .cox_check(fit)
  kept <- .survival_kept(fit)
  .cox_check_weights(kept)
  is_known <- is.character(transform) && .count(.constant(transform) == c("km", "rank", "identity", "log")) == 1L
  if (!is_known || singledf) .refuse("cox.zph() is compiled for its own transforms, and without 'singledf'.")
  if (anyNA(fit$coefficients)) .leave_to_r("cox.zph() has a model with a missing coefficient.")
  dies <- kept$model$line$dies
  g <- .quietly(.cox_time_scale(kept, .constant(transform)))
  found <- .cox_trend_scores(fit, kept, (g - .plain_sum(g * dies) / .count(dies)) * dies)
  p <- length(found$score)
  scales <- .quietly(1 / sqrt(.survival_diagonal(found$variance)))
  correlation <- .generate_matrix(p, p, function(i, j) .at(found$variance, i, j) * .at(scales, i) * .at(scales, j))
  # Rows and columns of zeros drop out of a test.
  term_of <- if (terms) kept$terms else seq_len(p)
  labels <- c(if (terms) kept$parts$labels else names(fit$coefficients), if (global) "GLOBAL")
  is_tested <- function(row, j) .at(term_of, j) == row | (global & row == length(labels))
  df <- .generate(length(labels), function(row) as.double(.count(.generate(p, function(j) is_tested(row, j)))))
  chisq <- .generate(length(labels), function(row) {
    part <- .generate_matrix(p, p, function(i, j) .at(correlation, i, j) * (is_tested(row, i) & is_tested(row, j)))
    inverse <- .survival_inverse(part, 1e-7)
    if (.count(.survival_diagonal(inverse) > 0) < .at(df, row)) .leave_to_r("The test of cox.zph() is nearly singular.")
    .plain_sum(found$score * scales * .survival_product(inverse, found$score * scales))
  })
  absent <- .unsupported("Of cox.zph(), only the table is compiled.")
  result <- list(table = .survival_table(list(chisq = chisq, df = df, p = .survival_chisq_tail(chisq, df)), labels))
  result <- c(result, list(x = absent, time = absent), if (!is.null(kept$strata)) list(strata = absent))
  `class<-`(c(result, list(y = absent, var = absent, transform = transform, call = absent)), "cox.zph")
}
