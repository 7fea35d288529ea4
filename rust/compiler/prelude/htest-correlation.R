# Tests of correlation.

#' @generic @takes data.frame @forces x alternative method y
cor.test <- function(x, y, alternative = c("two.sided", "less", "greater"),
                     method = c("pearson", "kendall", "spearman"), exact = NULL, conf.level = 0.95,
                     continuity = FALSE, ...) {
  alternative <- match.arg(alternative)
  method <- match.arg(method)
  name <- .both(.written_text(x), .written_text(y))
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  if (!is.numeric(x)) stop("'x' must be a numeric vector")
  if (!is.numeric(y)) stop("'y' must be a numeric vector")
  .htest_check_rows(x, y)
  x <- .htest_numbers(x)
  y <- .htest_numbers(y)
  complete <- !is.na(x) & !is.na(y)
  if (.rarely(.count(complete) < length(x))) {
    x <- .keep(x, complete)
    y <- .keep(y, complete)
  }
  if (length(x) < if (method == "pearson") 3L else 2L) stop("not enough finite observations")
  if (method == "pearson") return(.cor_test_pearson(x, y, alternative, conf.level, name))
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
    data.name = name
  )
}

.cor_test_pearson <- function(x, y, alternative, level, name) {
  n <- length(x)
  r <- cor(x, y)
  t <- .quietly(sqrt(n - 2) * r / sqrt(1 - r^2))
  result <- .htest(
    statistic = c(t = t), parameter = c(df = n - 2L), p.value = .htest_t_tail(t, n - 2, alternative),
    estimate = c(cor = r), null.value = c(correlation = 0), alternative = alternative,
    method = "Pearson's product-moment correlation", data.name = name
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
