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

# P(D >= d) for two samples without ties: the share of lattice paths that leave the band.
.smirnov_exact <- function(d, m, n, both) {
  edge <- .rint(d * m * n)
  left <- numeric(n + 1L)
  for (i in 0:m) {
    for (j in 0:n) {
      gap <- as.double(i) * n - as.double(j) * m
      reached <- if (i + j == 0L) 0 else (i * .at(left, j + 1L) + j * .at(left, max(j, 1L))) / (i + j)
      .at(left, j + 1L) <- if (gap >= edge || (both && -gap >= edge)) 1 else reached
    }
  }
  .at(left, n + 1L)
}

#' @generic @forces x alternative y exact simulate.p.value
ks.test <- function(x, y, ..., alternative = c("two.sided", "less", "greater"), exact = NULL, simulate.p.value = FALSE,
                    B = 2000) {
  alternative <- match.arg(alternative)
  if (simulate.p.value) .refuse("ks.test() is not compiled with 'simulate.p.value = TRUE'.")
  sorted <- .sort_ascending(.keep(.htest_numbers(x), !is.na(x)))
  n <- length(sorted)
  if (n < 1L) stop("not enough 'x' data")
  two_samples <- is.numeric(y)
  if (two_samples) {
    if (...length() > 0L) .refuse("ks.test() of two samples takes no further arguments.")
    other <- .sort_ascending(.keep(.htest_numbers(y), !is.na(y)))
    m <- length(other)
    if (m < 1L) stop("not enough 'y' data")
    reference <- .generate(n, function(i) .bin_search(.at(sorted, i), other, FALSE) / m)
    shared <- .count(reference != .generate(n, function(i) .bin_search(.at(sorted, i), other, TRUE) / m)) > 0L
    tied <- shared || is.unsorted(other, strictly = TRUE)
  } else {
    reference <- as.double(match.fun(y)(sorted, ...))
    tied <- length(reference) != n || anyNA(reference)
  }
  if (.rarely(tied || is.unsorted(sorted, strictly = TRUE))) .leave_to_r("The data of ks.test() have ties.")
  gaps <- reference - (seq_len(n) - 1) / n
  d <- max(if (alternative != "greater") .greatest(gaps), if (alternative != "less") .greatest(1 / n - gaps))
  size <- if (two_samples) as.double(n) * m / (n + m) else as.double(n)
  if (is.null(exact)) exact <- if (two_samples) as.double(n) * m < 10000 else n < 100L
  both <- alternative == "two.sided"
  p <- if (!exact) {
    if (both) 1 - .kolmogorov_limit(.quietly(sqrt(size)) * d) else exp(-2 * size * d^2)
  } else if (two_samples) {
    .smirnov_exact(d, n, m, both)
  } else {
    if (.rarely(n > 500L)) .leave_to_r("The sample is too large for an exact test.")
    if (both) 1 - .kolmogorov_exact(d, n) else .kolmogorov_one_sided(d, n)
  }
  result <- list(
    statistic = setNames(d, switch(alternative, two.sided = "D", greater = "D^+", less = "D^-")),
    p.value = min(max(p, 0), 1), alternative = if (both) "two-sided" else .unknown_strings(1L),
    method = .unknown_strings(1L), data.name = .unknown_strings(1L),
    data = .unsupported("The data of ks.test() are not kept."), exact = exact
  )
  class(result) <- c("ks.test", "htest")
  result
}
