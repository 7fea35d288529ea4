# The G-rho family of tests of Harrington and Fleming (1982). Tested against survival 3.5-3.

# `observed` and `expected` have a row for each group and a column for each stratum.
.log_rank_sums <- function(line, groups, count, strata, rho) {
  observed <- expected <- at_risk <- .generate_matrix(count, strata, function(i, j) 0)
  variance <- .generate_matrix(count, count, function(i, j) 0)
  closes <- .timeline_closes(line$opens_tie)
  group_at <- function(k) .at(groups, .at(line$rows, k))
  .quietly({
    for (k in seq_along(closes)) {
      .at(at_risk, group_at(k), .at(line$codes, k)) <- .at(at_risk, group_at(k), .at(line$codes, k)) + 1
    }
    survival <- weight <- 1
    deaths <- 0
    gone <- 0L
    for (k in seq_along(closes)) {
      stratum <- .at(line$codes, k)
      if (.at(line$opens_stratum, k)) survival <- weight <- 1
      if (.at(line$dies, k)) {
        deaths <- deaths + 1
        .at(observed, group_at(k), stratum) <- .at(observed, group_at(k), stratum) + weight
      }
      if (.at(closes, k)) {
        if (deaths > 0) {
          total <- .plain_sum(.survival_column(at_risk, stratum))
          spread <- if (total > 1) weight^2 * deaths * (total - deaths) / (total * (total - 1)) else 0
          for (j in seq_len(count)) {
            share <- .at(at_risk, j, stratum) / total
            .at(expected, j, stratum) <- .at(expected, j, stratum) + weight * deaths * share
            for (i in seq_len(count)) {
              .at(variance, i, j) <- .at(variance, i, j) + spread * .at(at_risk, i, stratum) * ((i == j) - share)
            }
          }
          survival <- survival * (total - deaths) / total
          if (rho != 0) weight <- survival^rho
        }
        for (past in .linear_span(gone + 1L, k)) {
          .at(at_risk, group_at(past), stratum) <- .at(at_risk, group_at(past), stratum) - 1
        }
        gone <- k
        deaths <- 0
      }
    }
  })
  list(observed = observed, expected = expected, variance = variance)
}

# Groups that expect no deaths are left out, and so is the first of the rest.
.log_rank_statistic <- function(sums) {
  count <- nrow(sums$expected)
  ones <- .generate(ncol(sums$expected), function(j) 1)
  expected <- .survival_product(sums$expected, ones)
  compared <- .keep(seq_len(count), expected > 0 & .running_count(expected > 0) > 1L)
  df <- length(compared)
  if (df == 0L && .count(expected > 0) == 0L) warning("NaNs produced")
  variance <- .generate_matrix(df, df, function(i, j) .at(sums$variance, .at(compared, i), .at(compared, j)))
  inverse <- .survival_inverse(variance, 1e-7)
  if (.count(.survival_diagonal(inverse) > 0) < df) .leave_to_r("The variance of a log-rank test is nearly singular.")
  excess <- .values_at(.survival_product(sums$observed, ones) - expected, compared)
  chisq <- .plain_sum(excess * .survival_product(inverse, excess))
  list(chisq = chisq, pvalue = .survival_chisq_tail(chisq, .count(expected > 0) - 1))
}

#' @takes any
`survival::survdiff` <- .lazy(function(formula, data = NULL, subset, na.action, rho = 0, timefix = TRUE) {
  if (!isTRUE(.constant(timefix))) .refuse("survdiff() is compiled only with 'timefix = TRUE'.")
  readers <- list(subset = if (!missing(subset)) .reader(subset, formula))
  data <- .repeated(data)
  parts <- .formula(formula, names(data))
  observed <- .survival_observations(parts, data, readers, .model_na_action(na.action, data))
  places <- integer()
  for (term in parts$terms) {
    if (length(term) > 1L) .refuse("survdiff() is compiled without interactions.")
    if (!.survival_is_strata(parts$names[term])) places <- c(places, term)
  }
  if (observed$type != "right" || !is.null(observed$offset) || length(places) == 0L) {
    .refuse("survdiff() is compiled to compare groups of right-censored times.")
  }
  if (!is.numeric(rho) || !is.null(attributes(rho))) .refuse("'rho' must be a plain number.")
  if (length(rho) != 1L || !is.finite(rho)) .leave_to_r("'rho' is not one finite number.")
  groups <- .survival_groups(observed$columns[places], parts$titles[places])
  if (nlevels(groups) == 1L) stop("There is only 1 group")
  strata <- .survival_strata(parts, observed$columns)
  line <- .timeline(observed$y, .survival_weights(observed), strata, TRUE)
  sums <- .log_rank_sums(line, .bare(groups), nlevels(groups), if (is.null(strata)) 1L else nlevels(strata), rho[[1L]])
  shaped <- function(x) if (is.null(strata) || .rarely(ncol(x) == 1L)) .bare(x) else x
  test <- c(
    list(n = .survival_counts(groups, "groups"), obs = shaped(sums$observed), exp = shaped(sums$expected)),
    list(var = sums$variance), .log_rank_statistic(sums)
  )
  if (!is.null(strata)) test$strata <- .survival_counts(strata, "strata.keep")
  test$na.action <- observed$omitted
  test$call <- .unsupported(.survival_absence)
  class(test) <- "survdiff"
  test
})
