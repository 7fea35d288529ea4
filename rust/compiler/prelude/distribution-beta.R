# The beta distribution, and the t and F distributions, which are transforms of it.

.beta_is_degenerate <- function(a, b) a == 0 || b == 0 || a == Inf || b == Inf

# Where a degenerate beta distribution has its mass. If both shapes are zero, it is split between the ends instead.
.beta_mass_point <- function(a, b) if (a == b) 0.5 else if (a < b) 0 else 1

.dbeta_scalar <- .routine(function(x, a, b, log) {
  if (a < 0 || b < 0) return(NaN)
  if (x < 0 || x > 1) return(.distribution_zero(log))
  if (a == 0 && b == 0) return(.distribution_spike(x == 0 || x == 1, log))
  if (.beta_is_degenerate(a, b)) return(.distribution_spike(x == .beta_mass_point(a, b), log))
  if (x == 0 || x == 1) {
    near_shape <- if (x == 0) a else b
    far_shape <- if (x == 0) b else a
    return(if (near_shape != 1) .distribution_spike(near_shape < 1, log) else if (log) .log(far_shape) else far_shape)
  }
  if (a == 1 && b == 1) return(.tail_scaled(0, log))
  if (a >= 10 && b >= 10) return(.tail_scaled(.beta_kernel(x, 1 - x, a, b) - .log(x) - log1p(-x), log))
  .tail_scaled((a - 1) * .log(x) + (b - 1) * log1p(-x) - .lbeta_positive(a, b), log)
})

.pbeta_scalar <- .routine(function(q, a, b, lower, log) {
  if (a < 0 || b < 0) return(NaN)
  if (q <= 0 || q >= 1) return(.tail_edge(q >= 1, lower, log))
  if (a == 0 && b == 0) return(if (log) .log(0.5) else 0.5)
  if (.beta_is_degenerate(a, b)) return(.tail_edge(q >= .beta_mass_point(a, b), lower, log))
  .tail_scaled(.beta_tail(q, 1 - q, a, b, lower), log)
})

.qbeta_scalar <- .routine(function(p, a, b, lower, log) {
  if (a < 0 || b < 0 || .tail_invalid(p, log)) return(NaN)
  below <- .tail_log(p, lower, log)
  above <- .tail_log(p, !lower, log)
  if (below == -Inf || above == -Inf) return(if (below == -Inf) 0 else 1)
  if (a == 0 && b == 0) return(.beta_mass_point(.tail_plain(p, TRUE, log), 0.5))
  if (.beta_is_degenerate(a, b)) return(.beta_mass_point(a, b))
  odds <- .beta_quantile_odds(below, above, a, b)
  if (!is.na(odds) && odds < -700) exp(odds) else 1 / (1 + exp(-odds))
})

dbeta <- function(x, shape1, shape2, ncp = 0, log = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_density(.dbeta_scalar, log, x, shape1, shape2)
}

pbeta <- function(q, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.distribution_tail(.noncentral_pbeta, lower.tail, log.p, q, shape1, shape2, ncp))
  tail <- .distribution_except(.pbeta_scalar, function(x, a, b, ...) {
    (x >= 1 && (b == 0 || a == Inf)) || (.r_version() >= 403L && x <= 0 && (a == 0 || b == Inf))
  })
  .distribution_tail(tail, lower.tail, log.p, q, shape1, shape2)
}

qbeta <- function(p, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_tail(.qbeta_scalar, lower.tail, log.p, p, shape1, shape2)
}

# log(1 + t^2 / df), even where the square overflows.
.t_log_spread <- function(t, df) {
  ratio <- t / df * t
  if (ratio < 1e100) log1p(ratio) else 2 * .log(abs(t)) - .log(df)
}

.dt_log_peak <- .routine(function(df) .lgamma_rise(df / 2, 0.5) - 0.5 * (.log(pi) + .log(df)))

# Not a routine, so that the peak is computed once for a whole vector.
.dt <- function(x, df, log) {
  if (df <= 0) return(NaN)
  peak <- .dt_log_peak(df)
  if (df == Inf) return(.tail_scaled(-0.5 * x * x - .log_root_two_pi, log))
  .tail_scaled(peak - (df + 1) / 2 * .t_log_spread(x, df), log)
}

# With one shape a half, the continued fraction is enough, which keeps the kernel of a t test small.
.pt <- .routine(function(q, df, lower, log) {
  if (is.na(q) || is.na(df)) return(q + df)
  if (df <= 0) return(NaN)
  if (df == Inf || abs(q) == Inf) return(.pnorm(q, lower, log))
  a <- df / 2
  ratio <- q / df * q
  x <- 1 / (1 + ratio)
  y <- 1 / (1 + 1 / ratio)
  outer <- .beta_is_low(x, y, a, 0.5)
  kernel <- 0.5 * .beta_log(y, x) - a * .t_log_spread(q, df) + .lgamma_rise(a, 0.5) - 0.5 * .log(pi)
  part <- kernel -
    .beta_fraction(if (outer) x else y, if (outer) y else x, if (outer) a else 0.5, if (outer) 0.5 else a)
  small <- 0.5 * if (outer) exp(part) else -expm1(part)
  if ((q < 0) != lower) return(if (log) log1p(-small) else 1 - small)
  if (!log) small else if (outer) part + .log(0.5) else .log(small)
})

.qt <- .routine(function(p, df, lower, log) {
  if (is.na(p) || is.na(df)) return(p + df)
  if (.tail_invalid(p, log)) return(NaN)
  if (.tail_at_end(FALSE, p, lower, log)) return(-Inf)
  if (.tail_at_end(TRUE, p, lower, log)) return(Inf)
  if (df <= 0) return(NaN)
  if (df > 1e20) return(.qnorm(p, lower, log))
  given_is_small <- p < if (log) .log(0.5) else 0.5
  outside <- if (log) .tail_log(p, given_is_small, TRUE) - .log(0.5) else .log(2 * if (given_is_small) p else 1 - p)
  if (outside >= 0) return(0)
  size <- exp(0.5 * (.log(df) + .beta_quantile_odds(.tail_complement(outside), outside, 0.5, df / 2)))
  if (given_is_small == lower) -size else size
})

dt <- function(x, df, ncp, log = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_density(.dt, log, x, df)
}

pt <- function(q, df, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.distribution_tail(.noncentral_pt, lower.tail, log.p, q, df, ncp))
  .distribution_tail(.pt, lower.tail, log.p, q, df)
}

qt <- function(p, df, ncp, lower.tail = TRUE, log.p = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_tail(.qt, lower.tail, log.p, p, df)
}

.df <- .routine(function(x, df1, df2, log) {
  if (df1 <= 0 || df2 <= 0) return(NaN)
  if (x < 0 || x == Inf) return(.distribution_zero(log))
  if (x == 0) return(if (df1 == 2) .tail_scaled(0, log) else .distribution_spike(df1 < 2, log))
  if (df1 == Inf && df2 == Inf) return(.distribution_spike(x == 1, log))
  kernel <- if (df1 == Inf || df2 == Inf) {
    shape <- 0.5 * if (df1 == Inf) df2 else df1
    z <- if (df1 == Inf) shape / x else shape * x
    if (z == Inf) -Inf else .poisson_kernel(shape, z) + .log(shape)
  } else {
    odds <- df1 / df2 * x
    if (odds == 0 || odds == Inf) -Inf else .beta_kernel(odds / (1 + odds), 1 / (1 + odds), df1 / 2, df2 / 2)
  }
  .tail_scaled(kernel - .log(x), log)
})

.pf <- .routine(function(q, df1, df2, lower, log) {
  if (is.na(q) || is.na(df1) || is.na(df2)) return(q + df1 + df2)
  if (df1 <= 0 || df2 <= 0) return(NaN)
  if (q <= 0 || q == Inf) return(.tail_edge(q > 0, lower, log))
  if (df1 == Inf && df2 == Inf) return(if (q != 1) .tail_edge(q > 1, lower, log) else if (log) .log(0.5) else 0.5)
  if (df1 / df2 > 1e100 || df2 / df1 > 1e100) {
    shape <- 0.5 * if (df1 > df2) df2 else df1
    return(.tail_scaled(.gamma_tail(if (df1 > df2) shape / q else shape * q, shape, lower == (df2 > df1)), log))
  }
  odds <- df1 / df2 * q
  if (odds > 1e290 || odds < 1e-290) {
    # The odds may be out of range, and the first term of the series is all that counts.
    near <- 0.5 * if (odds > 1) df2 else df1
    tail <- -near * abs(.log(df1 / df2) + .log(q)) - .lbeta_scaled(near, 0.5 * if (odds > 1) df1 else df2)
    return(.tail_scaled(if (lower == (odds < 1)) tail else .tail_complement(tail), log))
  }
  .tail_scaled(.beta_tail(odds / (1 + odds), 1 / (1 + odds), df1 / 2, df2 / 2, lower), log)
})

.qf <- .routine(function(p, df1, df2, lower, log) {
  if (df1 <= 0 || df2 <= 0 || .tail_invalid(p, log)) return(NaN)
  below <- .tail_log(p, lower, log)
  above <- .tail_log(p, !lower, log)
  if (below == -Inf || above == -Inf) return(if (below == -Inf) 0 else Inf)
  if (df1 == Inf && df2 == Inf) return(1)
  # R takes the larger degrees of freedom as infinite from here on.
  if (df1 <= df2 && df2 > 4e5) return(2 * .gamma_quantile(below, above, df1 / 2) / df1)
  if (df1 > 4e5) return(df2 / (2 * .gamma_quantile(above, below, df2 / 2)))
  exp(.beta_quantile_odds(below, above, df1 / 2, df2 / 2) + .log(df2 / df1))
})

df <- function(x, df1, df2, ncp, log = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_density(.distribution_except(.df, function(x, ...) x == Inf), log, x, df1, df2)
}

pf <- function(q, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.distribution_tail(.noncentral_pf, lower.tail, log.p, q, df1, df2, ncp))
  .distribution_tail(.pf, lower.tail, log.p, q, df1, df2)
}

qf <- function(p, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_tail(.qf, lower.tail, log.p, p, df1, df2)
}
