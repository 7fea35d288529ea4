# Wilcoxon's tests and the tests of correlation, with the exact null distributions of their statistics.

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

#' @generic @takes data.frame @forces x alternative mu conf.int y paired exact digits.rank
wilcox.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                        exact = NULL, correct = TRUE, conf.int = FALSE, conf.level = 0.95, tol.root = 1e-04,
                        digits.rank = Inf, ...) {
  alternative <- match.arg(alternative)
  if (conf.int) .refuse("wilcox.test() is not compiled with 'conf.int = TRUE'.")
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
  x <- .keep(x, !is.na(x)) - null
  if (length(x) == 0L) stop("not enough (non-missing) 'x' observations")
  rounded <- if (missing(digits.rank)) identity else function(values) signif(values, digits.rank)
  fit <- if (paired || is.null(y)) {
    .wilcox_signed(rounded(x), exact)
  } else {
    .wilcox_sum(rounded(x), rounded(.keep(.htest_numbers(y), !is.na(y))), exact)
  }
  if (.r_version() >= 406L && fit$wants_exact && (fit$tied || fit$zeroes)) {
    .leave_to_r("From R 4.6 on, wilcox.test() is exact with ties too; `exact = FALSE` stays on the device.")
  }
  if (fit$wants_exact && fit$tied) warning("cannot compute exact p-value with ties")
  if (fit$wants_exact && fit$zeroes) warning("cannot compute exact p-value with zeroes")
  if (fit$wants_exact && !fit$tied && !fit$zeroes) {
    p <- .ranks_exact_p(.bare(fit$statistic), fit$top, alternative, fit$masses)
    method <- paste(fit$name, "exact test")
  } else {
    excess <- .bare(fit$statistic) - fit$top / 2
    if (correct) excess <- excess - 0.5 * switch(alternative, two.sided = sign(excess), less = -1, greater = 1)
    p <- .htest_normal_tail(excess / .quietly(sqrt(fit$variance)), alternative)
    method <- paste(fit$name, if (correct) "test with continuity correction" else "test")
  }
  names(null) <- if (is.null(y)) "location" else "location shift"
  .htest(
    statistic = fit$statistic, parameter = NULL, p.value = p, null.value = null, alternative = alternative,
    method = method, data.name = .unknown_strings(1L)
  )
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

#' @generic @takes data.frame @forces x alternative method y
cor.test <- function(x, y, alternative = c("two.sided", "less", "greater"),
                     method = c("pearson", "kendall", "spearman"), exact = NULL, conf.level = 0.95,
                     continuity = FALSE, ...) {
  alternative <- match.arg(alternative)
  method <- match.arg(method)
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  if (!is.numeric(x)) stop("'x' must be a numeric vector")
  if (!is.numeric(y)) stop("'y' must be a numeric vector")
  x <- .htest_numbers(x)
  y <- .htest_numbers(y)
  complete <- !is.na(x) & !is.na(y)
  if (.rarely(.count(complete) < length(x))) {
    x <- .keep(x, complete)
    y <- .keep(y, complete)
  }
  if (length(x) < if (method == "pearson") 3L else 2L) stop("not enough finite observations")
  if (method == "pearson") return(.cor_test_pearson(x, y, alternative, conf.level))
  kendall <- method == "kendall"
  x <- rank(x)
  y <- rank(y)
  r <- if (kendall) cor(x, y, method = "kendall") else cor(x, y)
  fit <- if (.rarely(is.na(r))) {
    list(statistic = if (kendall) c(T = NA) else c(S = NA), p = NA_real_)
  } else {
    wants_exact <- if (is.null(exact)) !kendall || length(x) < 50L else exact
    tied <- .ranks_tied(x) || .ranks_tied(y)
    if (wants_exact && tied) warning("Cannot compute exact p-value with ties")
    (if (kendall) .cor_test_kendall else .cor_test_spearman)(x, y, r, wants_exact && !tied, alternative, continuity)
  }
  .htest(
    statistic = fit$statistic, parameter = NULL, p.value = fit$p, estimate = if (kendall) c(tau = r) else c(rho = r),
    null.value = if (kendall) c(tau = 0) else c(rho = 0), alternative = alternative,
    method = if (kendall) "Kendall's rank correlation tau" else "Spearman's rank correlation rho",
    data.name = .unknown_strings(1L)
  )
}

.cor_test_pearson <- function(x, y, alternative, level) {
  n <- length(x)
  r <- cor(x, y)
  t <- .quietly(sqrt(n - 2) * r / sqrt(1 - r^2))
  result <- .htest(
    statistic = c(t = t), parameter = c(df = n - 2L), p.value = .htest_t_tail(t, n - 2, alternative),
    estimate = c(cor = r), null.value = c(correlation = 0), alternative = alternative,
    method = "Pearson's product-moment correlation", data.name = .unknown_strings(1L)
  )
  if (.rarely(n == 3L)) return(result)
  .htest_check_level(level)
  z <- .quietly(atanh(r))
  reach <- .qnorm(if (alternative == "two.sided") (1 + level) / 2 else level, TRUE, FALSE) / .quietly(sqrt(n - 3))
  result$conf.int <- .htest_interval(
    if (alternative == "less") -1 else .quietly(tanh(z - reach)),
    if (alternative == "greater") 1 else .quietly(tanh(z + reach)), level
  )
  result
}

.cor_test_kendall <- function(x, y, tau, exact, alternative, continuity) {
  n <- length(x)
  pairs <- n * (n - 1) / 2
  if (exact) {
    if (.rarely(n > 170L)) .leave_to_r("The sample is too large for an exact test.")
    value <- .rint((tau + 1) * pairs / 2)
    p <- .ranks_exact_p(value, pairs, alternative, function(k) .ranks_product_masses(k, n, 0L, function(i) 1L))
  } else {
    # Kendall's variance under ties. A sum over groups of t * g(t) is a sum over values of g(t).
    t <- .ranks_tie_sizes(x)
    u <- .ranks_tie_sizes(y)
    tied_x <- .plain_sum(t - 1)
    tied_y <- .plain_sum(u - 1)
    variance <- (2 * pairs * (2 * n + 5) - .plain_sum((t - 1) * (2 * t + 5) + (u - 1) * (2 * u + 5))) / 18 +
      tied_x * tied_y / (4 * pairs) +
      .plain_sum((t - 1) * (t - 2)) * .plain_sum((u - 1) * (u - 2)) / (18 * pairs * (n - 2))
    score <- .rint(tau * .quietly(sqrt((pairs - tied_x / 2) * (pairs - tied_y / 2))))
    value <- (if (continuity) score - sign(score) else score) / .quietly(sqrt(variance))
    p <- .htest_normal_tail(value, alternative)
  }
  names(value) <- if (exact) "T" else "z"
  list(statistic = value, p = p)
}

.cor_test_spearman <- function(x, y, rho, exact, alternative, continuity) {
  n <- length(x)
  middle <- (n^3 - n) / 6
  s <- (n^3 - n) * (1 - rho) / 6
  low <- if (alternative == "two.sided") s <= middle else alternative == "greater"
  if (exact && n <= 1290L) {
    bound <- .rint(s) + if (low) 2 else 0
    p <- if (bound <= 0 || bound > 2 * middle) {
      as.double((bound <= 0) != low)
    } else if (n <= 9L) {
      .spearman_enumerate(bound, n, low)
    } else {
      .spearman_series(bound, as.double(n), if (low) -1 else 1)
    }
  } else {
    r <- 1 - s / (middle + continuity)
    t <- r / .quietly(sqrt((1 - r^2) / (n - 2)))
    p <- pt(if (low) -t else t, n - 2)
  }
  list(statistic = c(S = s), p = if (alternative == "two.sided") .htest_at_most_one(2 * p) else p)
}

# The share of permutations whose S is below `bound` (if `low`) or not below it. Heap's order swaps one pair a step.
.spearman_enumerate <- function(bound, n, low) {
  order <- .generate(n, identity)
  turns <- rep(1L, n)
  s <- 0L
  below <- 1
  total <- 1
  i <- 2L
  while (i <= n) {
    if (.at(turns, i) < i) {
      j <- if (i %% 2L == 1L) 1L else .at(turns, i)
      moved <- .at(order, i)
      s <- s + 2L * (i - j) * (moved - .at(order, j))
      .at(order, i) <- .at(order, j)
      .at(order, j) <- moved
      below <- below + (s < bound)
      total <- total + 1
      .at(turns, i) <- .at(turns, i) + 1L
      i <- 2L
    } else {
      .at(turns, i) <- 1L
      i <- i + 1L
    }
  }
  (if (low) below else total - below) / total
}

# The Edgeworth series of Best and Roberts (1975), algorithm AS 89; `side` is 1 for the upper tail, -1 for the lower.
.spearman_series <- .routine(function(bound, n, side) {
  b <- 1 / n
  x <- (6 * (bound - 1) * b / (n * n - 1) - 1) * sqrt(n - 1)
  y <- x * x
  high <- 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
  series <- x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * (b * (0.1033 + 0.3932 * b) - 0.0758 - y * b * high))
  p <- side * series / exp(y / 2) + .pnorm(side * x, FALSE, FALSE)
  if (p < 0) 0 else if (p > 1) 1 else p
})
