# One draw from each continuous distribution. Constants keep the digits that the papers print, since any other
# rounding would now and then accept a different candidate than R does.

.random_uniform <- function(low, high) {
  if (.rarely_in_step(!.random_finite(low) || !.random_finite(high) || high < low)) return(.random_invalid())
  if (.rarely_in_step(low == high)) low else low + (high - low) * .uniform()
}

# Inversion. One uniform has too few bits for the tails, so a second refines the first's top 27.
.random_standard_normal <- function() {
  coarse <- floor(134217728 * .uniform())
  .qnorm_drawn((coarse + .uniform()) / 134217728)
}

.random_normal <- function(mean, sd) {
  if (.rarely_in_step(is.na(mean) || !.random_finite(sd) || sd < 0)) return(.random_invalid())
  if (.rarely_in_step(sd == 0 || abs(mean) == Inf)) mean else mean + sd * .random_standard_normal()
}

.random_logistic <- function(location, scale) {
  if (.rarely_in_step(is.na(location) || !.random_finite(scale))) return(.random_invalid())
  if (.rarely_in_step(scale == 0 || abs(location) == Inf)) return(location)
  u <- .uniform()
  location + scale * .log(u / (1 - u))
}

.random_cauchy <- function(location, scale) {
  if (.rarely_in_step(is.na(location) || !.random_finite(scale) || scale < 0)) return(.random_invalid())
  if (.rarely_in_step(scale == 0 || abs(location) == Inf)) return(location)
  location + scale * .quietly(tan(pi * .uniform()))
}

.random_weibull <- function(shape, scale) {
  if (.rarely_in_step(!is.na(scale) && scale == 0)) return(0)
  is_invalid <- !.random_finite(shape) || !.random_finite(scale) || shape <= 0 || scale < 0
  if (.rarely_in_step(is_invalid)) return(.random_invalid())
  scale * (-.log(.uniform()))^(1 / shape)
}

.random_exponential <- function(scale) {
  if (!.random_finite(scale) || scale < 0) return(.random_invalid())
  if (scale == 0) 0 else scale * .random_standard_exponential()
}

# Algorithm SA of Ahrens and Dieter (1972).
.random_standard_exponential <- .routine(function() {
  ln2 <- 0.6931471805599453
  whole <- 0
  u <- 2 * .uniform()
  while (u <= 1) {
    whole <- whole + ln2
    u <- 2 * u
  }
  u <- u - 1
  if (u <= ln2) return(whole + u)
  least <- .uniform()
  k <- 1L
  repeat {
    another <- .uniform()
    if (another < least) least <- another
    if (u <= .at(.random_ln2_series, k)) break
    k <- k + 1L
  }
  whole + least * ln2
})

# The sums of log(2)^j / j! over j from 1 up to 2, 3, ..., 16.
.random_ln2_series <- c(
  0.9333736875190459, 0.9888777961838675, 0.9984959252914960, 0.9998292811061389, 0.9999833164100727,
  0.9999985691438767, 0.9999998906925558, 0.9999999924734159, 0.9999999995283275, 0.9999999999728814,
  0.9999999999985597, 0.9999999999999289, 0.9999999999999967, 0.9999999999999998, 1.0000000000000000
)

.random_gamma <- .routine(function(shape, scale) {
  if (is.na(shape) || is.na(scale)) return(NaN)
  if (shape == 0 || scale == 0) return(0)
  if (shape < 0 || scale < 0) return(NaN)
  if (shape == Inf || scale == Inf) return(Inf)
  if (shape < 1) scale * .random_small_gamma(shape) else .random_large_gamma(shape, scale)
})

# Algorithm GS of Ahrens and Dieter (1974), for a shape below one.
.random_small_gamma <- function(shape) {
  b <- 1 + 0.36787944117144233 * shape
  repeat {
    p <- b * .uniform()
    x <- if (p < 1) exp(.log(p) / shape) else -.log((b - p) / shape)
    hurdle <- if (p < 1) x else (1 - shape) * .log(x)
    if (.random_standard_exponential() >= hurdle) break
  }
  x
}

# Algorithm GD of Ahrens and Dieter (1982), whose square root is nearly normal.
.random_large_gamma <- function(shape, scale) {
  s2 <- shape - 0.5
  s <- sqrt(s2)
  t <- .random_standard_normal()
  root <- s + 0.5 * t
  candidate <- scale * (root * root)
  if (t >= 0) return(candidate)
  u <- .uniform()
  if ((5.656854 - 12 * s) * u <= t * t * t) return(candidate)
  r <- 1 / shape
  q0 <- r * (0.04166669 + r * (0.02083148 + r * (0.00801191 + r * (0.00144121 +
    r * (-0.00007388 + r * (0.00024511 + r * 0.0002424))))))
  if (root > 0 && .log(1 - u) <= q0 + .random_gamma_quotient(t, s, s2)) return(candidate)
  root <- s + 0.5 * .random_gamma_laplace(shape, s, s2, q0)
  scale * root * root
}

# GD's last resort: rejection from a double exponential hat.
.random_gamma_laplace <- function(shape, s, s2, q0) {
  if (shape <= 3.686) {
    centre <- 0.463 + s + 0.178 * s2
    spread <- 1.235
    height <- 0.195 / s - 0.079 + 0.16 * s
  } else if (shape <= 13.022) {
    centre <- 1.654 + 0.0076 * s2
    spread <- 1.68 / s + 0.275
    height <- 0.062 / s + 0.024
  } else {
    centre <- 1.77
    spread <- 0.75
    height <- 0.1515 / s
  }
  repeat {
    e <- .random_standard_exponential()
    u <- 2 * .uniform() - 1
    t <- if (u < 0) centre - spread * e else centre + spread * e
    if (t >= -0.71874483771719) {
      q <- q0 + .random_gamma_quotient(t, s, s2)
      if (q > 0 && height * abs(u) <= expm1(q) * exp(e - 0.5 * t * t)) break
    }
  }
  t
}

# The log of the target density over the normal one, less its value at zero.
.random_gamma_quotient <- .routine(function(t, s, s2) {
  v <- t / (2 * s)
  if (abs(v) > 0.25) return(0.25 * t * t - s * t + 2 * s2 * .log(1 + v))
  0.5 * t * t * v * (0.3333333 + v * (-0.250003 + v * (0.2000062 + v * (-0.1662921 +
    v * (0.1423657 + v * (-0.1367177 + v * 0.1233795))))))
})

.random_chisq <- function(df) if (.random_finite(df)) .random_gamma(df / 2, 2) else NaN

# A central part, plus one whose degrees of freedom are twice a Poisson count.
.random_noncentral_chisq <- .routine(function(df, ncp) {
  if (is.na(df) || !.random_finite(ncp) || df < 0 || ncp < 0) return(NaN)
  mixed <- .random_gamma(.random_poisson(ncp / 2), 2)
  mixed + .random_gamma(df / 2, 2)
})

.random_t <- .routine(function(df) {
  if (is.na(df) || df <= 0) return(NaN)
  z <- .random_standard_normal()
  z / sqrt(.random_mean_square(df))
})

.random_f <- .routine(function(df1, df2) {
  if (is.na(df1) || is.na(df2) || df1 <= 0 || df2 <= 0) return(NaN)
  between <- .random_mean_square(df1)
  between / .random_mean_square(df2)
})

.random_mean_square <- function(df) if (df == Inf) 1 else .random_gamma(df / 2, 2) / df

# Algorithms BB and BC of Cheng (1978).
.random_beta <- .routine(function(a, b) {
  if (is.na(a) || is.na(b) || a < 0 || b < 0) return(NaN)
  if (a == Inf && b == Inf) return(0.5)
  if (a == 0 && b == 0) return(if (.uniform() < 0.5) 0 else 1)
  if (a == Inf || b == 0) return(1)
  if (b == Inf || a == 0) return(0)
  small <- if (a <= b) a else b
  large <- if (a <= b) b else a
  if (small > 1) {
    w <- .random_beta_bb(small, large)
    (if (a <= b) w else large) / (large + w)
  } else {
    w <- .random_beta_bc(small, large)
    (if (a <= b) small else w) / (small + w)
  }
})

.random_beta_bb <- function(small, large) {
  total <- small + large
  spread <- sqrt((total - 2) / (2 * small * large - total))
  slope <- small + 1 / spread
  repeat {
    u1 <- .uniform()
    z <- u1 * u1 * .uniform()
    v <- spread * .log(u1 / (1 - u1))
    w <- .random_beta_odds(small, v)
    r <- slope * v - 1.3862944
    s <- small + r - w
    if (s + 2.609438 >= 5 * z) break
    t <- .log(z)
    if (s > t) break
    bound <- r + total * .log(total / (large + w))
    if (is.na(bound) || bound >= t) break
  }
  w
}

.random_beta_bc <- function(small, large) {
  total <- small + large
  spread <- 1 / small
  delta <- 1 + large - small
  k1 <- delta * (0.0138889 + 0.0416667 * small) / (large * spread - 0.777778)
  k2 <- 0.25 + (0.5 + 0.25 / delta) * small
  w <- 0
  repeat {
    u1 <- .uniform()
    u2 <- .uniform()
    z <- u1 * u1 * u2
    certain <- u1 >= 0.5 && z <= 0.25
    hopeless <- if (u1 < 0.5) 0.25 * u2 + z - u1 * u2 >= k1 else z >= k2
    if (certain || !hopeless) {
      v <- spread * .log(u1 / (1 - u1))
      w <- .random_beta_odds(large, v)
      if (certain || total * (.log(total / (small + w)) + v) - 1.3862944 >= .log(z)) break
    }
  }
  w
}

# Kept finite, so that the variate becomes 0 or 1 and not NaN.
.random_beta_odds <- function(shape, v) {
  w <- shape * exp(v)
  if (w < Inf) w else .Machine$double.xmax
}
