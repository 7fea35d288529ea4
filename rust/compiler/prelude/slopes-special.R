# The derivatives of the special functions.
#
# `.slope_NAME(by, value, ...)` is the slope of the routine `.NAME(...)`, which gave `value`, in its argument `by`. It
# is refused, or `NULL`, where there is none. A rule's own code is differentiated for higher orders, so each of its
# branches must be a formula that holds on both sides of a point.

# For an order of two or more. It climbs by recurrence to where Abramowitz and Stegun 6.4.11 holds.
.polygamma <- .routine(function(x, order) {
  if (is.na(x) || x < -1e6 || .special_is_pole(x)) return(NaN)
  total <- 0
  while (x < 20 + order) {
    total <- total + order * x^(-order - 1)
    x <- x + 1
  }
  term <- x^-order
  total <- total + term * (1 + order / (2 * x))
  for (k in seq_along(.bernoulli_even)) {
    term <- term * (order + 2 * k - 2) * (order + 2 * k - 1) / ((2 * k - 1) * (2 * k) * x * x)
    total <- total + .at(.bernoulli_even, k) * term
  }
  for (k in seq_len(as.integer(order) - 1L)) total <- -total * k
  total
})

.bernoulli_even <- c(1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)

.slope_polygamma <- .routine(function(by, value, x, order) if (by == "x") .polygamma(x, order + 1))

.slope_trigamma_scalar <- .routine(function(by, value, x) .polygamma(x, 2))

.slope_digamma_scalar <- .routine(function(by, value, x) .trigamma_scalar(x))

.slope_lgamma <- .routine(function(by, value, x) .digamma_scalar(x))

.slope_lgamma_positive <- .routine(function(by, value, x) .digamma_scalar(x))

.slope_gamma_scalar <- .routine(function(by, value, x) value * .digamma_scalar(x))

# digamma(x + k) - digamma(x), without the cancellation for a large `x`.
.digamma_rise <- function(x, k) {
  if (x < 1e3 || x + k < 1e3) return(.digamma_scalar(x + k) - .digamma_scalar(x))
  u <- 1 / x
  v <- 1 / (x + k)
  log1p(k * u) + k * u * v * (0.5 + (u + v) / 12 * (1 - (u * u + v * v) / 10))
}

.slope_lbeta_scalar <- .routine(function(by, value, a, b) if (by == "a") -.digamma_rise(a, b) else -.digamma_rise(b, a))

.slope_lchoose_scalar <- .routine(function(by, value, n, k) if (by == "n") .digamma_rise(n - k + 1, k))

.slope_choose_scalar <- .routine(function(by, value, n, k) if (by == "n") value * .digamma_rise(n - k + 1, k))

.slope_tail_complement <- .routine(function(by, value, v) -exp(v - value))

.slope_round_decimal <- .routine(function(by, value, x, digits) 0)

.slope_round_significant <- .routine(function(by, value, x, digits) 0)

.slope_missing_of <- .routine(function(by, value, a, b) value)
