# Logarithms of the tails of the gamma and beta distributions, on which most other distributions rest.

# From the logarithm of a probability, that of its complement.
.tail_complement <- .routine(function(v) {
  if (v >= 0) -Inf else if (v > -0.693) .log(-expm1(v)) else log1p(-exp(v))
})

.tail_scaled <- function(log_value, log) if (log) log_value else exp(log_value)

# The answer at a point that has all of the distribution below it, or else none.
.tail_edge <- function(all_below, lower, log) {
  if (all_below == lower) (if (log) 0 else 1) else (if (log) -Inf else 0)
}

.tail_invalid <- function(p, log) if (log) p > 0 else p < 0 || p > 1

# Whether p asks for the top of the distribution's range, or else the bottom.
.tail_at_end <- function(top, p, lower, log) p == .tail_edge(top, lower, log)

# The logarithm of the probability that p stands for if `same`, and otherwise of its complement.
.tail_log <- function(p, same, log) {
  if (same) (if (log) p else .log(p)) else (if (log) .tail_complement(p) else log1p(-p))
}

.tail_plain <- function(p, same, log) {
  if (same) (if (log) exp(p) else p) else (if (log) -expm1(p) else 0.5 - p + 0.5)
}

# The logarithm of first + numerator(1) / (denominator(1) + numerator(2) / (denominator(2) + ...)).
.tail_fraction <- function(first, numerator, denominator) {
  value <- first
  previous <- 1
  weight <- 0
  for (step in 1:20000) {
    n <- as.double(step)
    above <- numerator(n)
    below <- denominator(n)
    weight_next <- 1 / (below + above * weight)
    value_next <- below * weight_next * value + above * weight_next * previous
    change <- abs(value_next - value)
    previous <- value * weight_next
    weight <- weight_next
    value <- value_next
    if (is.na(change) || change <= .within_reach(1e-15) * value) break
  }
  .log(value)
}

# The middle of a nearly normal distribution, where continued fractions are slow: the signed root of the deviance,
# corrected for skewness.
.tail_central <- function(deviance, below_mean, skewness, lower) {
  z <- (if (below_mean) -1 else 1) * sqrt(2 * deviance) + skewness / 6
  .log(0.5 * .erfc((if (lower) -z else z) * 0.70710678118654752440))
}

# Whether .beta_fraction() converges quickly for the lower tail. Otherwise it does for the upper.
.beta_is_low <- function(x, y, a, b) .beta_gap(x, y, a, b) > x - y

# The logarithm of the beta kernel over the lower tail: formula 40 of DiDonato and Morris (1992), "Significant digit
# computation of the incomplete beta function ratios".
.beta_fraction <- .routine(function(x, y, a, b) {
  shift <- .beta_gap(x, y, a, b) + 1
  .tail_fraction(
    a / (a + 1) * shift,
    function(n) (a + (n - 1)) / (a + (2 * n - 1)) * ((a + b + (n - 1)) * x / (a + (2 * n - 1))) * n * ((b - n) * x),
    function(n) n + n * ((b - n) * x) / (a + (2 * n - 1)) + (a + n) / (a + (2 * n + 1)) * (shift + n * (1 + y))
  )
})

# The lower tail as a power series. For tiny a it is nearly 1, and this keeps the digits of its complement.
.beta_series <- function(x, y, a, b) {
  term <- 1
  total <- 0
  for (n in 1:100) {
    term <- term * (n - b) * x / n
    total <- total + term / (a + n)
    if (abs(term) <= 1e-16 * abs(total)) break
  }
  a * .beta_log(x, y) - .lbeta_scaled(a, b) + log1p(a * total)
}

# For positive finite shapes.
.beta_tail <- .routine(function(x, y, a, b, lower) {
  if (x <= 0 || y <= 0) return(.tail_edge(y <= 0, lower, TRUE))
  gap <- .beta_gap(x, y, a, b)
  spread <- a / (a + b) * b
  if (spread > 1e8 && gap * gap < 0.1 * spread) {
    return(.tail_central(.beta_deviance(x, y, a, b), gap > 0, 2 * (b - a) / (a + b) / sqrt(spread), lower))
  }
  low <- .beta_is_low(x, y, a, b)
  near <- if (low) x else y
  far <- if (low) y else x
  near_shape <- if (low) a else b
  far_shape <- if (low) b else a
  value <- if (near_shape < 0.01) {
    .beta_series(near, far, near_shape, far_shape)
  } else {
    .beta_kernel(x, y, a, b) - .beta_fraction(near, far, near_shape, far_shape)
  }
  if (low == lower) value else .tail_complement(value)
})

# The limit of .beta_series() as b grows.
.gamma_series <- function(x, a) {
  term <- 1
  total <- 0
  for (n in 1:30) {
    term <- -term * x / n
    total <- total + term / (a + n)
    if (abs(term) <= 1e-16 * abs(total)) break
  }
  a * .log(x) - .lgamma_1p(a) + log1p(a * total)
}

# For a positive finite shape. The fractions are the limits of .beta_fraction() as either shape grows.
.gamma_tail <- .routine(function(x, a, lower) {
  if (x <= 0 || x == Inf) return(.tail_edge(x > 0, lower, TRUE))
  gap <- a - x
  if (a > 1e8 && gap * gap < 0.1 * a) {
    return(.tail_central(.poisson_deviance(a, x, gap), gap > 0, 2 / sqrt(a), lower))
  }
  low <- gap > 0 || x < 2
  value <- if (x < 2) {
    .gamma_series(x, a)
  } else {
    .poisson_kernel(a, x) + .log(a) - .tail_fraction(
      if (low) a / (a + 1) * (gap + 1) else 1 - gap,
      function(n) if (low) (a + n - 1) * n * (x / (a + 2 * n - 1))^2 else n * (a - n),
      function(n) {
        if (low) n + n * x / (a + 2 * n - 1) + (a + n) / (a + 2 * n + 1) * (gap + 1 + 2 * n) else 2 * n + 1 - gap
      }
    )
  }
  if (low == lower) value else .tail_complement(value)
})
