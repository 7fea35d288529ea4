# Tests that compare several groups.

# The complete observations of values and groups, or of a list of samples. The groups are numbered from 1 to `count`.
.groups_observed <- function(x, g, ...) {
  .lm_no_extras(...)
  if (is.list(x)) {
    if (!is.null(g)) .refuse("A list of samples needs no groups.")
    g <- rep(seq_along(x), .bare(lengths(x)))
    samples <- length(x)
    observed <- .groups_observed(unlist(x, use.names = FALSE), g)
    if (.rarely(observed$count < samples)) .leave_to_r("One of the samples of a test is empty.")
    return(observed)
  }
  if (length(x) != length(g)) stop("'x' and 'g' must have the same length")
  .htest_check_rows(x, g)
  .factor_check_levels(g)
  complete <- !is.na(.bare(x)) & !is.na(.bare(g))
  kept <- .keep(g, complete)
  groups <- if (is.factor(g)) .factor_drop_unused(.factor_like(kept, g)) else factor(kept)
  if (nlevels(groups) < 2L) stop("all observations are in the same group")
  list(values = .keep(.htest_numbers(x), complete), codes = .bare(groups), count = nlevels(groups))
}

.groups_moments <- function(observed, values = observed$values) {
  each <- function(f) .generate(observed$count, function(k) f(.keep(values, observed$codes == k)))
  list(
    n = as.double(.table_count(observed$codes, observed$count)), mean = each(.moment_mean),
    variance = each(.moment_variance)
  )
}

#' @generic @takes factor data.frame
kruskal.test <- function(x, g = NULL, ...) {
  observed <- .groups_observed(x, g, ...)
  ranks <- rank(observed$values)
  centred <- ranks - (length(ranks) + 1) / 2
  groups <- .groups_moments(observed, centred)
  statistic <- (length(ranks) - 1) * .sum(groups$n * groups$mean^2) / .sum(centred^2)
  .htest(
    statistic = c("Kruskal-Wallis chi-squared" = statistic), parameter = c(df = observed$count - 1L),
    p.value = .pchisq(statistic, observed$count - 1, FALSE, FALSE), method = "Kruskal-Wallis rank sum test",
    data.name = if (is.list(x)) .written_text(x) else .both(.written_text(x), .written_text(g))
  )
}

#' @generic @takes factor data.frame
bartlett.test <- function(x, g = NULL, ...) {
  observed <- .groups_observed(x, g, ...)
  groups <- .groups_moments(observed)
  df <- groups$n - 1
  if (.least(df) < 1) stop("there must be at least 2 observations in each group")
  if (.rarely(.count(!is.finite(groups$mean)) > 0L)) .leave_to_r("The data of a test are not finite.")
  total <- .sum(df)
  excess <- total * .log(.sum(df * groups$variance) / total) - .sum(df * .elementwise(.log, groups$variance))
  statistic <- excess / (1 + (.sum(1 / df) - 1 / total) / (3 * (observed$count - 1)))
  .htest(
    statistic = c("Bartlett's K-squared" = statistic), parameter = c(df = observed$count - 1),
    p.value = .pchisq(statistic, observed$count - 1, FALSE, FALSE),
    data.name = if (is.list(x)) .written_text(x) else .both(.written_text(x), .written_text(g)),
    method = "Bartlett test of homogeneity of variances"
  )
}

#' @takes data.frame
oneway.test <- .lazy(function(formula, data = NULL, subset, na.action, var.equal = FALSE) {
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  .oneway_test(.groups_observed(variables$response, variables$group), var.equal, .both(variables$left, variables$right))
})

.oneway_test <- function(observed, var.equal, name) {
  groups <- .groups_moments(observed)
  k <- observed$count
  if (.least(groups$n) < 2) stop("not enough observations")
  weights <- if (var.equal) groups$n else groups$n / groups$variance
  between <- .sum(weights * (groups$mean - .sum(weights * groups$mean) / .sum(weights))^2) / (k - 1)
  if (var.equal) {
    df <- .sum(groups$n) - k
    statistic <- between / (.sum((groups$n - 1) * groups$variance) / df)
  } else {
    # Welch (1951).
    imbalance <- .sum((1 - weights / .sum(weights))^2 / (groups$n - 1)) / (k^2 - 1)
    df <- 1 / (3 * imbalance)
    statistic <- between / (1 + 2 * (k - 2) * imbalance)
  }
  .htest(
    statistic = c(F = statistic), parameter = c("num df" = k - 1, "denom df" = df),
    p.value = .pf(statistic, k - 1, df, FALSE, FALSE),
    method = paste0("One-way analysis of means", if (!var.equal) " (not assuming equal variances)"),
    data.name = name
  )
}
