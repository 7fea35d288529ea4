# The derivatives of densities, tails and quantiles. slopes-special.R says how a rule is written. A tail or a quantile
# has none in a shape, unless it has a closed form.

# From `score`, the slope of the density's logarithm. Outside its support a density is flat, and its logarithm has none.
.rule_density <- function(score, value, log) {
  if (log) (if (value > -Inf) score else NaN) else if (value <= 0) 0 else value * score
}

# From the lower tail's slope, which is `factor` times the density whose logarithm is given.
.rule_tail <- function(factor, log_density, value, lower, log) {
  if (log_density <= -Inf) return(if (log && value <= -Inf) NaN else 0)
  (if (lower) factor else -factor) * exp(if (log) log_density - value else log_density)
}

# A quantile's slope in its probability, from the logarithm of the density there.
.rule_quantile <- function(log_density, p, lower, log) {
  (if (lower) 1 else -1) * exp(if (log) p - log_density else -log_density)
}

# `count / x` for a count that no parameter changes, and nothing if that is zero.
.rule_ratio <- function(count, x) if (abs(count) <= 0) 0 else count / x

.rule_log_bell <- function(z) -0.5 * z * z - .log_root_two_pi

.slope_pnorm <- .routine(function(by, value, q, lower, log) .rule_tail(1, .rule_log_bell(q), value, lower, log))

.slope_qnorm <- .routine(function(by, value, p, lower, log) .rule_quantile(.rule_log_bell(value), p, lower, log))

.slope_dnorm_scalar <- .routine(function(by, value, x, mean, sd, log) {
  z <- (x - mean) / sd
  .rule_density(switch(by, x = -z, mean = z, sd = z * z - 1) / sd, value, log)
})

.slope_pnorm_scalar <- .routine(function(by, value, q, mean, sd, lower, log) {
  z <- (q - mean) / sd
  .rule_tail(switch(by, q = 1, mean = -1, sd = -z) / sd, .rule_log_bell(z), value, lower, log)
})

.slope_dlnorm_scalar <- .routine(function(by, value, x, meanlog, sdlog, log) {
  z <- (.log(x) - meanlog) / sdlog
  .rule_density(switch(by, x = -(z + sdlog) / x, meanlog = z, sdlog = z * z - 1) / sdlog, value, log)
})

.slope_dexp_scalar <- .routine(function(by, value, x, rate, log) {
  .rule_density(if (by == "x") -rate else 1 / rate - x, value, log)
})

.slope_pexp_scalar <- .routine(function(by, value, q, rate, lower, log) {
  .rule_tail(if (by == "q") rate else q, if (q < 0) -Inf else -q * rate, value, lower, log)
})

.slope_qexp_scalar <- .routine(function(by, value, p, rate, lower, log) {
  if (by == "p") .rule_quantile(.log(rate) - value * rate, p, lower, log) else -value / rate
})

.slope_dweibull_scalar <- .routine(function(by, value, x, shape, scale, log) {
  excess <- (x / scale)^shape - 1
  score <- switch(by,
    x = -(1 + shape * excess) / x, shape = 1 / shape - .log(x / scale) * excess, scale = shape * excess / scale
  )
  .rule_density(score, value, log)
})

.slope_pweibull_scalar <- .routine(function(by, value, q, shape, scale, lower, log) {
  if (q < 0 || (q <= 0 && by != "q") || q == Inf) return(.rule_tail(0, -Inf, value, lower, log))
  hazard <- (q / scale)^shape
  factor <- switch(by,
    q = shape * (q / scale)^(shape - 1) / scale, shape = hazard * .log(q / scale), scale = -shape * hazard / scale
  )
  .rule_tail(factor, -hazard, value, lower, log)
})

.slope_qweibull_scalar <- .routine(function(by, value, p, shape, scale, lower, log) {
  switch(by,
    p = .rule_quantile(.dweibull_scalar(value, shape, scale, TRUE), p, lower, log),
    shape = -value * .log(value / scale) / shape, scale = value / scale
  )
})

.slope_pcauchy_scalar <- .routine(function(by, value, q, location, scale, lower, log) {
  z <- (q - location) / scale
  .rule_tail(switch(by, q = 1, location = -1, scale = -z), .dcauchy_standard(z, scale, TRUE), value, lower, log)
})

.slope_qcauchy_scalar <- .routine(function(by, value, p, location, scale, lower, log) {
  z <- (value - location) / scale
  switch(by, p = .rule_quantile(.dcauchy_standard(z, scale, TRUE), p, lower, log), location = 1, scale = z)
})

.slope_dgamma_scalar <- .routine(function(by, value, x, shape, scale, log) {
  score <- switch(by,
    x = (shape - 1) / x - 1 / scale, shape = .log(x / scale) - .digamma_scalar(shape),
    scale = (x / scale - shape) / scale
  )
  .rule_density(score, value, log)
})

.slope_pgamma_scalar <- .routine(function(by, value, q, shape, scale, lower, log) {
  if (by == "shape") return(NULL)
  log_density <- if (q <= 0 && by == "scale") -Inf else .dgamma_scalar(q, shape, scale, TRUE)
  .rule_tail(if (by == "q") 1 else -q / scale, log_density, value, lower, log)
})

.slope_qgamma_scalar <- .routine(function(by, value, p, shape, scale, lower, log) {
  switch(by, p = .rule_quantile(.dgamma_scalar(value, shape, scale, TRUE), p, lower, log), scale = value / scale)
})

.slope_pchisq <- .routine(function(by, value, q, df, lower, log) {
  if (by == "q") .rule_tail(1, .dchisq(q, df, TRUE), value, lower, log)
})

.slope_dbeta_scalar <- .routine(function(by, value, x, a, b, log) {
  score <- switch(by,
    x = (a - 1) / x - (b - 1) / (1 - x), a = .log(x) + .digamma_rise(a, b), b = log1p(-x) + .digamma_rise(b, a)
  )
  .rule_density(score, value, log)
})

.slope_pbeta_scalar <- .routine(function(by, value, q, a, b, lower, log) {
  if (by == "q") .rule_tail(1, .dbeta_scalar(q, a, b, TRUE), value, lower, log)
})

.slope_qbeta_scalar <- .routine(function(by, value, p, a, b, lower, log) {
  if (by == "p") .rule_quantile(.dbeta_scalar(value, a, b, TRUE), p, lower, log)
})

.slope_dt_log_peak <- .routine(function(by, value, df) 0.5 * (.digamma_rise(df / 2, 0.5) - 1 / df))

.slope_pt <- .routine(function(by, value, q, df, lower, log) {
  if (by == "q") .rule_tail(1, .dt(q, df, TRUE), value, lower, log)
})

.slope_qt <- .routine(function(by, value, p, df, lower, log) {
  if (by == "p") .rule_quantile(.dt(value, df, TRUE), p, lower, log)
})

.slope_df <- .routine(function(by, value, x, df1, df2, log) {
  odds <- df1 / df2 * x
  shift <- (1 - x) / (df2 + df1 * x)
  score <- switch(by,
    x = 0.5 * df1 * df2 * shift / x - 1 / x,
    df1 = 0.5 * (.digamma_rise(df1 / 2, df2 / 2) - log1p(1 / odds) + df2 * shift),
    df2 = 0.5 * (.digamma_rise(df2 / 2, df1 / 2) - log1p(odds) - df1 * shift)
  )
  .rule_density(score, value, log)
})

.slope_pf <- .routine(function(by, value, q, df1, df2, lower, log) {
  if (by == "q") .rule_tail(1, .df(q, df1, df2, TRUE), value, lower, log)
})

# A mass's own slope is a difference of two masses, which holds at the ends of the parameter's range too.
.slope_dbinom_scalar <- .routine(function(by, value, x, size, prob, log) {
  if (by != "prob") return(NULL)
  if (log) return(.rule_density(.rule_ratio(x, prob) - .rule_ratio(size - x, 1 - prob), value, log))
  if (size < 1) 0 else size * (.dbinom_scalar(x - 1, size - 1, prob, FALSE) - .dbinom_scalar(x, size - 1, prob, FALSE))
})

.slope_dpois_scalar <- .routine(function(by, value, x, lambda, log) {
  if (by != "lambda") return(NULL)
  if (log) .rule_density(.rule_ratio(x, lambda) - 1, value, log) else .dpois_scalar(x - 1, lambda, FALSE) - value
})

.slope_ppois_scalar <- .routine(function(by, value, q, lambda, lower, log) {
  if (by != "lambda") return(NULL)
  mass <- function(log) .dpois_scalar(if (q < 0 || q == Inf) -1 else .count_floor(q), lambda, log)
  if (log) .rule_tail(-1, mass(TRUE), value, lower, log) else if (lower) -mass(FALSE) else mass(FALSE)
})

.slope_dgeom_scalar <- .routine(function(by, value, x, prob, log) {
  if (by != "prob") return(NULL)
  if (log || x < 1) return(.rule_density(1 / prob - .rule_ratio(x, 1 - prob), value, log))
  (1 - prob)^(x - 1) * (1 - prob - x * prob)
})

.slope_pgeom_scalar <- .routine(function(by, value, q, prob, lower, log) {
  if (by != "prob") return(NULL)
  k <- .count_floor(q)
  .rule_tail(k + 1, if (q < 0 || q == Inf) -Inf else if (k < 1) 0 else k * log1p(-prob), value, lower, log)
})

.slope_dnbinom_scalar <- .routine(function(by, value, x, size, given, log, by_mean) {
  if (by == "x") return(NULL)
  score <- if (by == "size") {
    .digamma_rise(size, x) + if (by_mean) (given - x) / (size + given) - log1p(given / size) else .log(given)
  } else if (by_mean) {
    .rule_ratio(x, given) - (size + x) / (size + given)
  } else {
    size / given - .rule_ratio(x, 1 - given)
  }
  # At the end of its range the parameter moves mass to counts that have none.
  if (!log && value <= 0 && x >= 0 && abs(score) == Inf) NaN else .rule_density(score, value, log)
})

.slope_beta_tail <- .routine(function(by, value, x, y, a, b, lower) {
  # Every caller gives 1 - x as y, so x can stand for both.
  switch(by, x = .rule_tail(1, .dbeta_scalar(x, a, b, TRUE), value, lower, TRUE), y = 0)
})

.slope_pnbinom_scalar <- .routine(function(by, value, q, size, given, lower, log, by_mean) {
  if (by != "given") return(NULL)
  k <- if (q < 0 || q == Inf) -1 else .count_floor(q)
  factor <- (size + k) / if (by_mean) -(size + given) else given
  .rule_tail(factor, .dnbinom_scalar(k, size, given, TRUE, by_mean), value, lower, log)
})
