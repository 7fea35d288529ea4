# Wilcoxon's tests, and the exact null distributions of rank statistics.

# For each value, how many values equal it.
.ranks_tie_sizes <- function(x) as.double(rank(x, ties.method = "max") - rank(x, ties.method = "min") + 1L)

# The p-value of a whole-number statistic that is symmetric on 0..top, from the lower half of its distribution.
# `masses(k)` gives the probabilities of 0..k.
.ranks_exact_p <- function(statistic, top, alternative, masses) {
  q <- switch(alternative, two.sided = .least(c(statistic, top - statistic)), less = statistic, top - statistic)
  mirrored <- q > top / 2
  k <- if (mirrored) top - q - 1 else q
  mass <- if (k < 0) 0 else .plain_sum(masses(as.integer(k)))
  p <- if (mirrored) 1 - mass else mass
  if (alternative == "two.sided") .htest_at_most_one(2 * p) else p
}

# Each rank joins the sum with probability one half.
.ranks_signed_masses <- function(k, n) {
  masses <- numeric(k + 1L)
  .at(masses, 1L) <- 1
  for (rank in seq_len(n)) {
    for (s in (k + 1L):1L) .at(masses, s) <- (.at(masses, s) + if (s > rank) .at(masses, s - rank) else 0) / 2
  }
  masses
}

# The first terms of the product over i in 1..count of (1 - z^(offset + i)) / (1 - z^step(i)), scaled to sum to 1.
.ranks_product_masses <- function(k, count, offset, step) {
  masses <- numeric(k + 1L)
  .at(masses, 1L) <- 1
  for (i in seq_len(count)) {
    up <- offset + i
    down <- step(i)
    for (s in (k + 1L):1L) .at(masses, s) <- (.at(masses, s) - if (s > up) .at(masses, s - up) else 0) * down / up
    for (s in seq_len(k + 1L)) if (s > down) .at(masses, s) <- .at(masses, s) + .at(masses, s - down)
  }
  masses
}

#' @generic @takes data.frame @forces x alternative mu conf.int y paired exact digits.rank @single mu digits.rank
wilcox.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                        exact = NULL, correct = TRUE, conf.int = FALSE, conf.level = 0.95, tol.root = 1e-04,
                        digits.rank = Inf, ...) {
  alternative <- match.arg(alternative)
  if (conf.int) .htest_check_open_level(conf.level)
  if (!is.logical(correct)) .refuse("wilcox.test() is compiled only with 'correct' as TRUE or FALSE.")
  if (length(mu) != 1L || !is.finite(mu)) stop("'mu' must be a single number")
  if (!is.numeric(x)) stop("'x' must be numeric")
  if (!is.null(y) && !is.numeric(y)) stop("'y' must be numeric")
  x <- .htest_numbers(x)
  if (paired) {
    if (is.null(y)) stop("'y' is missing for paired test")
    if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
    x <- x - .htest_numbers(y)
  }
  null <- .bare(mu)
  x <- .keep(x, !is.na(x))
  if (length(x) == 0L) stop("not enough (non-missing) 'x' observations")
  other <- if (!paired && !is.null(y)) .keep(.htest_numbers(y), !is.na(y))
  rounded <- if (missing(digits.rank)) identity else function(values) signif(values, digits.rank)
  if (.rarely(is.na(digits.rank))) .leave_to_r("'digits.rank' is NA.")
  test <- function(x) {
    if (is.null(other)) .wilcox_signed(rounded(x), exact) else .wilcox_sum(rounded(x), rounded(other), exact)
  }
  fit <- test(x - null)
  if (.r_version() >= 406L && fit$wants_exact && (fit$tied || fit$zeroes)) {
    .leave_to_r("From R 4.6 on, wilcox.test() is exact with ties too; `exact = FALSE` stays on the device.")
  }
  is_exact <- fit$wants_exact && !fit$tied && !fit$zeroes
  if (is_exact) {
    p <- .ranks_exact_p(.bare(fit$statistic), fit$top, alternative, fit$masses)
    method <- paste(fit$name, "exact test")
  } else {
    p <- .htest_normal_tail(.wilcox_score(fit, alternative, correct), alternative)
    method <- paste(fit$name, if (correct) "test with continuity correction" else "test")
  }
  result <- .htest(
    statistic = fit$statistic, parameter = NULL, p.value = p,
    null.value = setNames(null, if (is.null(y)) "location" else "location shift"), alternative = alternative,
    method = method, data.name = if (is.null(y)) .written_text(x) else .both(.written_text(x), .written_text(y))
  )
  if (conf.int) {
    if (.r_version() >= 406L) .refuse("The interval of wilcox.test() is compiled as it was up to R 4.5.")
    if (is.null(other)) x <- .keep(x - null, x != null) + null
    if (.rarely(length(x) == 0L || .count(is.infinite(c(x, other))) > 0L)) .leave_to_r("An interval lacks finite data.")
    found <- if (is_exact) {
      .wilcox_exact_interval(x, other, fit$masses, alternative, conf.level)
    } else {
      .wilcox_normal_interval(x, other, function(shift) test(x - shift), alternative, conf.level, correct, tol.root)
    }
    result$conf.int <- .htest_interval(found$lower, found$upper, found$level)
    result$estimate <- setNames(found$estimate, if (is.null(other)) "(pseudo)median" else "difference in location")
  }
  .wilcox_warn_inexact(fit, conf.int, is.null(other))
  result
}

.wilcox_warn_inexact <- function(fit, has_interval, is_signed) {
  if (fit$wants_exact && fit$tied) {
    warning("cannot compute exact p-value with ties")
    if (has_interval && is_signed) warning("cannot compute exact confidence interval with ties")
    if (has_interval && !is_signed) warning("cannot compute exact confidence intervals with ties")
  }
  if (fit$wants_exact && fit$zeroes) {
    warning("cannot compute exact p-value with zeroes")
    if (has_interval) warning("cannot compute exact confidence interval with zeroes")
  }
}

.wilcox_score <- function(fit, alternative, correct) {
  excess <- .bare(fit$statistic) - fit$top / 2
  if (correct) excess <- excess - 0.5 * switch(alternative, two.sided = sign(excess), less = -1, greater = 1)
  excess / .quietly(sqrt(fit$variance))
}

.wilcox_signed <- function(all, exact) {
  x <- .keep(all, all != 0)
  n <- length(x)
  ranks <- rank(abs(x))
  list(
    name = "Wilcoxon signed rank", statistic = c(V = .plain_sum(ranks * (x > 0))), top = n * (n + 1) / 2,
    variance = .plain_sum(ranks^2) / 4, wants_exact = if (is.null(exact)) n < 50L else exact,
    tied = .ranks_tied(ranks), zeroes = n < length(all), masses = function(k) .ranks_signed_masses(k, n)
  )
}

# Sharing a rank lowers the sum of squared ranks, which is exact in doubles at these sizes.
.ranks_tied <- function(ranks) {
  n <- as.double(length(ranks))
  if (.rarely(n > 1e5)) anyDuplicated(ranks) > 0L else 6 * .plain_sum(ranks^2) < n * (n + 1) * (2 * n + 1)
}

.wilcox_sum <- function(x, y, exact) {
  m <- length(x)
  n <- length(y)
  if (n == 0L) stop("not enough 'y' observations")
  fewer <- .least(c(m, n))
  if (!is.null(exact) && exact && .rarely(fewer > 100L)) .leave_to_r("The samples are too large for an exact test.")
  ranks <- rank(c(x, y))
  total <- as.double(m) + n
  pairs <- as.double(m) * n
  list(
    name = "Wilcoxon rank sum", top = pairs,
    statistic = c(W = .plain_sum(.generate(m, function(i) .at(ranks, i))) - m * (m + 1) / 2),
    variance = pairs * .plain_sum((ranks - (total + 1) / 2)^2) / (total * (total - 1)),
    wants_exact = if (is.null(exact)) m < 50L && n < 50L else exact, tied = .ranks_tied(ranks), zeroes = FALSE,
    masses = function(k) .ranks_product_masses(k, fewer, m + n - fewer, identity)
  )
}
