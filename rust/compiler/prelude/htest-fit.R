# Tests of whether a sample fits a distribution.

.fit_polynomial <- function(x, ...) {
  total <- 0
  for (coefficient in rev(list(...))) total <- total * x + coefficient
  total
}

# Royston (1992), "Approximating the Shapiro-Wilk W-test for non-normality": the weights of the order statistics.
.shapiro_weights <- function(n) {
  scores <- .generate(n, function(i) .qnorm((i - 0.375) / (n + 0.25), TRUE, FALSE))
  total <- .sum(scores^2)
  u <- 1 / sqrt(n)
  top <- .at(scores, n)
  second <- .at(scores, n - 1L)
  last <- top / sqrt(total) + .fit_polynomial(u, 0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)
  before <- second / sqrt(total) + .fit_polynomial(u, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)
  spread <- (total - 2 * top^2 - if (n > 5L) 2 * second^2 else 0) / (1 - 2 * last^2 - if (n > 5L) 2 * before^2 else 0)
  .generate(n, function(i) {
    depth <- min(i, n + 1L - i)
    side <- if (i == depth) -1 else 1
    if (depth == 1L) side * last else if (depth == 2L && n > 5L) side * before else .at(scores, i) / sqrt(spread)
  })
}

.shapiro_p <- .routine(function(shortfall, n) {
  y <- .log(shortfall)
  if (n > 11) {
    centre <- .fit_polynomial(.log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
    return(.pnorm((y - centre) / exp(.fit_polynomial(.log(n), -0.4803, -0.082676, 0.0030302)), FALSE, FALSE))
  }
  bound <- 0.459 * n - 2.273
  if (y >= bound) return(1e-99)
  centre <- .fit_polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
  .pnorm((-.log(bound - y) - centre) / exp(.fit_polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322)), FALSE, FALSE)
})

shapiro.test <- function(x) {
  if (!is.numeric(x)) stop("is.numeric(x) is not TRUE")
  sorted <- .sort_ascending(.keep(.htest_numbers(x), !is.na(x)))
  n <- length(sorted)
  if (n < 3L || n > 5000L) stop("sample size must be between 3 and 5000")
  range <- .at(sorted, n) - .at(sorted, 1L)
  if (.rarely(!is.finite(range) || range == 0)) .leave_to_r("The data of a test are constant or not finite.")
  centred <- (sorted - .moment_mean(sorted)) / range
  weights <- if (n == 3L) .generate(n, function(i) i - 2) else .quietly(.shapiro_weights(n))
  w <- min(.sum(weights * centred)^2 / (.sum(weights^2) * .sum(centred^2)), 1)
  p <- if (n == 3L) max(6 / pi * .quietly(asin(sqrt(w))) - 2, 0) else .shapiro_p(1 - w, as.double(n))
  .htest(statistic = c(W = w), p.value = p, method = "Shapiro-Wilk normality test", data.name = .written_text(x))
}

# Kolmogorov's limiting distribution. Below 1, R keeps only the first term of the series.
.kolmogorov_limit <- .routine(function(x) {
  if (x <= 0) return(0)
  if (x < 1) return(sqrt(2 * pi) / x * exp(-pi^2 / (8 * x * x)))
  total <- 1
  for (k in 1:100) {
    term <- 2 * exp(-2 * x * x * k * k)
    total <- total + if (k %% 2L == 1L) -term else term
    if (term <= 1e-6) break
  }
  total
})

# P(D < d) by Durbin's matrix, as in Marsaglia, Tsang and Wang (2003), applied n times to one vector.
.kolmogorov_exact <- function(d, n) {
  k <- as.integer(n * d) + 1L
  m <- 2L * k - 1L
  h <- k - n * d
  reciprocals <- .scan(seq_len(m), 1, function(value, i) value / i)
  edges <- reciprocals * (1 - h^seq_len(m))
  corner <- .at(reciprocals, m) * (1 - 2 * h^m + if (h > 0.5) (2 * h - 1)^m else 0)
  entry <- function(i, j) {
    if (j > i) 1 else if (i == m && j == 1L) corner else .at(if (i == m || j == 1L) edges else reciprocals, i - j + 1L)
  }
  state <- .generate(m, function(i) as.double(i == k))
  for (step in seq_len(n)) {
    before <- state
    state <- .generate(m, function(i) {
      .plain_sum(.generate(min(i + 1L, m), function(j) entry(i, j) * .at(before, j))) * step / n
    })
  }
  .at(state, k)
}

# P(D+ >= d), by Birnbaum and Tingey (1951).
.kolmogorov_one_sided <- function(d, n) {
  if (d <= 0 || d >= 1) return(as.double(d <= 0))
  d * .plain_sum(.generate(as.integer(n * (1 - d)) + 1L, function(i) {
    j <- i - 1
    exp(.lchoose_scalar(as.double(n), j) + (n - j) * .log(max(1 - d - j / n, 0)) + (j - 1) * .log(d + j / n))
  }))
}

# P(D >= d) for two samples: the share of lattice paths that leave the band where the `pooled` values change.
.smirnov_exact <- function(d, m, n, pooled, alternative) {
  edge <- .rint(d * m * n)
  left <- numeric(n + 1L)
  for (i in 0:m) {
    for (j in 0:n) {
      gap <- as.double(i) * n - as.double(j) * m
      is_outside <- (gap >= edge || (alternative == "two.sided" && -gap >= edge)) &&
        (i + j == 0L || i + j == m + n || .at(pooled, i + j) != .at(pooled, i + j + 1L))
      reached <- if (i + j == 0L) 0 else (i * .at(left, j + 1L) + j * .at(left, max(j, 1L))) / (i + j)
      .at(left, j + 1L) <- if (is_outside) 1 else reached
    }
  }
  .at(left, n + 1L)
}

.ks_limit <- function(d, size, alternative) {
  if (alternative == "two.sided") 1 - .kolmogorov_limit(.quietly(sqrt(size)) * d) else exp(-2 * size * d^2)
}

.ks_two_samples <- function(sorted, other, alternative, exact) {
  m <- length(sorted)
  n <- length(other)
  if (n < 1L) stop("not enough 'y' data")
  pooled <- .sort_ascending(c(sorted, other))
  gaps <- .elementwise(function(z) .bin_search(z, sorted, FALSE) / m - .bin_search(z, other, FALSE) / n, pooled)
  d <- max(if (alternative != "less") .greatest(gaps), if (alternative != "greater") 0 - .least(gaps))
  if (is.null(exact)) exact <- as.double(m) * n < 10000
  if (!exact && is.unsorted(pooled, strictly = TRUE)) warning("p-value will be approximate in the presence of ties")
  size <- as.double(m) * n / (m + n)
  p <- if (exact) .smirnov_exact(d, m, n, pooled, alternative) else .ks_limit(d, size, alternative)
  list(d = d, p = p, exact = exact, kind = "two-sample", other = "that of y")
}

# `reference` has the distribution function at each of the `sorted` values.
.ks_one_sample <- function(sorted, reference, alternative, exact) {
  n <- length(sorted)
  if (.rarely(length(reference) != n || anyNA(reference))) .leave_to_r("A distribution function gave no probabilities.")
  tied <- is.unsorted(sorted, strictly = TRUE)
  if (tied) warning("ties should not be present for the Kolmogorov-Smirnov test")
  gaps <- reference - (seq_len(n) - 1) / n
  d <- max(if (alternative != "greater") .greatest(gaps), if (alternative != "less") .greatest(1 / n - gaps))
  if (is.null(exact)) exact <- n < 100L && !tied
  p <- if (exact) {
    if (.rarely(n > 500L)) .leave_to_r("The sample is too large for an exact test.")
    if (alternative == "two.sided") 1 - .kolmogorov_exact(d, n) else .kolmogorov_one_sided(d, n)
  } else {
    .ks_limit(d, as.double(n), alternative)
  }
  list(d = d, p = p, exact = exact, kind = "one-sample", other = "the null hypothesis")
}

#' @generic @forces x alternative y exact simulate.p.value
ks.test <- function(x, y, ..., alternative = c("two.sided", "less", "greater"), exact = NULL, simulate.p.value = FALSE,
                    B = 2000) {
  alternative <- match.arg(alternative)
  if (simulate.p.value) .refuse("ks.test() is not compiled with 'simulate.p.value = TRUE'.")
  if (!is.null(exact) && !is.logical(exact)) .refuse("ks.test() is compiled only with 'exact' as TRUE or FALSE.")
  sorted <- .sort_ascending(.keep(.htest_numbers(x), !is.na(x)))
  if (length(sorted) < 1L) stop("not enough 'x' data")
  if (is.numeric(y)) {
    if (...length() > 0L) .refuse("ks.test() of two samples takes no further arguments.")
    found <- .ks_two_samples(sorted, .sort_ascending(.keep(.htest_numbers(y), !is.na(y))), alternative, exact)
  } else {
    found <- .ks_one_sample(sorted, as.double(match.fun(y)(sorted, ...)), alternative, exact)
  }
  side <- paste("the CDF of x lies", if (alternative == "less") "below" else "above", found$other)
  result <- list(
    statistic = setNames(found$d, switch(alternative, two.sided = "D", greater = "D^+", less = "D^-")),
    p.value = min(max(found$p, 0), 1), alternative = if (alternative == "two.sided") "two-sided" else side,
    method = paste(if (found$exact) "Exact" else "Asymptotic", found$kind, "Kolmogorov-Smirnov test"),
    data.name = if (is.numeric(y)) .both(.written_text(x), .written_text(y)) else .written_text(x),
    data = if (is.numeric(y)) {
      list(x = x[!is.na(x)], y = y[!is.na(y)])
    } else {
      .unsupported("The data of ks.test() hold a function. Return the fields that you need.")
    },
    exact = found$exact
  )
  if (.r_version() >= 404L) result$data <- NULL
  class(result) <- c("ks.test", "htest")
  result
}
