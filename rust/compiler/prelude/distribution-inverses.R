# Quantiles found by search. Each works on the logarithm of the smaller tail, so that both ends keep their digits.

# The u between `least` and `most` at which log_tail(u) is `target`: Newton's method, with bisection where it strays
# or crawls. The variables are chosen to make log_tail() concave, so it seldom does.
.quantile_solve <- function(log_tail, log_density, target, lower, start, least, most) {
  u <- if (is.na(start) || start < least) least else if (start > most) most else start
  last <- Inf
  before_last <- Inf
  for (pass in 1:200) {
    value <- log_tail(u)
    excess <- if (lower) value - target else target - value
    if (is.na(excess)) return(NaN)
    if (excess > 0) most <- u else least <- u
    # Beyond this the two logarithms are too large for their difference to mean anything.
    step <- if (value > -1e13) excess * exp(value - log_density(u)) else Inf
    if (is.na(step)) step <- Inf
    if (abs(step) < 1e-11 && abs(excess) < 1e-3) return(u - step)
    if (u - step < least || u - step > most || abs(step) >= 0.5 * before_last) step <- u - 0.5 * (least + most)
    if (abs(step) <= .within_reach(2e-16) * abs(u)) break
    before_last <- last
    last <- abs(step)
    u <- u - step
  }
  u
}

# A rough normal quantile to start from (Abramowitz and Stegun 26.2.22).
.quantile_normal_guess <- function(log_tail, lower) {
  t <- sqrt(-2 * log_tail)
  z <- t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))
  if (lower) -z else z
}

# The gamma quantile that has these log probabilities below and above it.
.gamma_quantile <- .routine(function(below, above, a) {
  if (above == -Inf) return(Inf)
  # The first term of the series bounds the quantile, and is all that counts near zero.
  least <- (below + .lgamma_1p(a)) / a
  if (least < -40) return(exp(least))
  lower <- below < above
  target <- if (lower) below else above
  wilson_hilferty <- 1 - 1 / (9 * a) + .quantile_normal_guess(target, lower) / (3 * sqrt(a))
  exp(.quantile_solve(
    function(u) .gamma_tail(exp(u), a, lower), function(u) .poisson_kernel(a, exp(u)) + .log(a),
    target, lower, .log(a) + 3 * .log(wilson_hilferty), least - 1e-9, .log(a - above) + 1
  ))
})

# The log odds of the beta quantile that has these log probabilities below and above it.
.beta_quantile_odds <- .routine(function(below, above, a, b) {
  least <- (below + .lbeta_scaled(a, b)) / a
  most <- -(above + .lbeta_scaled(b, a)) / b
  negligible <- 40 + log1p(a + b)
  if (least < -negligible) return(least)
  if (most > negligible) return(most)
  lower <- below < above
  target <- if (lower) below else above
  .quantile_solve(
    function(u) .beta_tail(1 / (1 + exp(-u)), 1 / (1 + exp(u)), a, b, lower),
    function(u) .beta_kernel(1 / (1 + exp(-u)), 1 / (1 + exp(u)), a, b),
    target, lower, .log(a / b) + .quantile_normal_guess(target, lower) * sqrt(1 / a + 1 / b), least - 1e-9, most + 1e-9
  )
})

# The least whole number from `least` to `most` that has probability p at or below it. log_tail(k, lower) is the
# distribution function. The search strides away from a normal guess until it has passed the answer, then bisects.
.quantile_count <- function(log_tail, p, lower, log, mean, sd, least, most) {
  below <- .tail_log(p, lower, log)
  above <- .tail_log(p, !lower, log)
  from_below <- below < above
  target <- if (from_below) below else above
  # A p that is one of the distribution's own steps, give or take rounding, belongs to that step.
  slack <- .within_reach(2e-14) * (1 - target)
  if (!log && from_below != lower) {
    rounding <- 1.8e-15 / (1 - p)
    slack <- slack + if (lower || rounding < 0.25) log1p(rounding) else 0
  }
  k <- .rint(mean + sd * .quantile_normal_guess(target, from_below))
  k <- if (is.na(k) || k < least) least else if (k > most) most else k
  short <- least - 1
  stride <- 1 + floor(0.01 * sd + .within_reach(1e-15) * k)
  for (pass in 1:2200) {
    value <- log_tail(k, from_below)
    if (is.na(value)) return(NaN)
    reached <- if (from_below) value >= target - slack else value <= target + slack
    if (reached) most <- k else short <- k
    middle <- floor(0.5 * short + 0.5 * most)
    if (most - short > 2 * stride) middle <- if (reached) k - stride else k + stride
    if (middle <= short || middle >= most) break
    k <- middle
    stride <- 2 * stride
  }
  most
}
