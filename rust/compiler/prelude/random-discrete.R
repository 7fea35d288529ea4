# One draw from each discrete distribution, as a double that is NaN for invalid parameters. Constants keep the digits
# that the papers print, since any other rounding would now and then accept a different candidate than R does.

.random_geometric <- .routine(function(prob) {
  if (is.na(prob) || prob <= 0 || prob > 1) return(NaN)
  .random_poisson(.random_standard_exponential() * ((1 - prob) / prob))
})

.random_nbinom <- .routine(function(size, prob) {
  if (is.na(size) || is.na(prob) || size <= 0 || prob <= 0 || prob > 1) return(NaN)
  .random_poisson(.random_gamma(.random_nbinom_shape(size), (1 - prob) / prob))
})

.random_nbinom_by_mean <- .routine(function(size, mu) {
  if (is.na(size) || !.random_finite(mu) || size <= 0 || mu < 0) return(NaN)
  shape <- .random_nbinom_shape(size)
  .random_poisson(.random_gamma(shape, mu / shape))
})

.random_nbinom_shape <- function(size) if (size == Inf) .Machine$double.xmax / 2 else size

# Algorithm PD of Ahrens and Dieter (1982).
.random_poisson <- .routine(function(mu) {
  if (!.random_finite(mu) || mu < 0) return(NaN)
  if (mu == 0) 0 else if (mu < 10) .random_poisson_by_inversion(mu) else .random_poisson_from_normal(mu)
})

.random_poisson_by_inversion <- function(mu) {
  at_zero <- exp(-mu)
  repeat {
    u <- .uniform()
    k <- 0
    mass <- at_zero
    below <- at_zero
    while (u > below && k < 35) {
      k <- k + 1
      mass <- mass * (mu / k)
      below <- below + mass
    }
    if (u <= below) break
  }
  k
}

.random_poisson_from_normal <- function(mu) {
  s <- sqrt(mu)
  k <- floor(mu + s * .random_standard_normal())
  if (k >= floor(mu - 1.1484)) return(k)
  if (k >= 0) {
    u <- .uniform()
    gap <- mu - k
    if (6 * mu * mu * u >= gap * gap * gap || .random_poisson_excess(k, mu, 0, 1 - u) >= 0) return(k)
  }
  repeat {
    e <- .random_standard_exponential()
    u <- 2 * .uniform() - 1
    t <- if (u < 0) 1.8 - e else 1.8 + e
    k <- floor(mu + s * t)
    if (t > -0.6744 && 0.1069 / mu * abs(u) <= .random_poisson_excess(k, mu, e, 1)) break
  }
  k
}

# PD's procedure F: exp(lift) times the Poisson mass at k less `share` of the discrete normal's.
.random_poisson_excess <- .routine(function(k, mu, lift, share) {
  gap <- mu - k
  if (k < 10) {
    exponent <- -mu
    factor <- 1
    for (j in seq_len(as.integer(k))) factor <- factor * mu / j
  } else {
    delta <- 1 / (12 * k)
    delta <- delta - 4.8 * delta * delta * delta
    v <- gap / k
    exponent <- if (abs(v) > 0.25) {
      k * .log(1 + v) - gap - delta
    } else {
      k * v * v * (-0.5 + v * (0.3333333 + v * (-0.2500068 + v * (0.2000118 + v * (-0.1661269 +
        v * (0.1421878 + v * (-0.1384794 + v * 0.125006))))))) - delta
    }
    factor <- 0.3989422804014327 / sqrt(k)
  }
  b1 <- 1 / (24 * mu)
  b2 <- 0.3 * b1 * b1
  c3 <- b1 * b2 / 7
  x2 <- (0.5 - gap) * (0.5 - gap) / mu
  series <- 1 - b1 + 3 * b2 - 15 * c3 + x2 * (b1 - 6 * b2 + 45 * c3 + x2 * (b2 - 15 * c3 + x2 * c3))
  factor * exp(exponent + lift) - share * 0.3989422804014327 / sqrt(mu) * series * exp(lift - 0.5 * x2)
})

.random_binomial_valid <- function(size, prob) {
  .random_finite(size) && !is.na(prob) && size >= 0 && size == floor(size) && prob >= 0 && prob <= 1
}

# Algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988), for a size below the largest integer.
.random_binomial <- .routine(function(size, prob) {
  if (!.random_binomial_valid(size, prob)) return(NaN)
  if (size == 0 || prob == 0) return(0)
  if (prob == 1) return(size)
  p <- if (prob > 0.5) 1 - prob else prob
  k <- if (size * p < 30) .random_binomial_by_inversion(size, p) else .random_binomial_by_rejection(size, p)
  if (prob > 0.5) size - k else k
})

.random_huge_binomial <- function(size, prob) {
  if (.random_binomial_valid(size, prob) && size >= 2147483647 && prob > 0 && prob < 1) {
    qbinom(.uniform(), size, prob, lower.tail = FALSE)
  } else {
    .random_binomial(size, prob)
  }
}

.random_binomial_by_inversion <- function(n, p) {
  at_zero <- .random_whole_power(1 - p, as.integer(n))
  repeat {
    u <- .uniform()
    k <- 0
    mass <- at_zero
    while (u >= mass && k <= 110) {
      u <- u - mass
      k <- k + 1
      mass <- mass * ((n + 1 - k) * p / (k * (1 - p)))
    }
    if (u < mass) break
  }
  k
}

.random_whole_power <- function(x, n) {
  power <- 1
  while (n > 0L) {
    if (bitwAnd(n, 1L) == 1L) power <- power * x
    x <- x * x
    n <- bitwShiftR(n, 1L)
  }
  power
}

# The hat is a triangle, two parallelograms and two exponential tails, with running areas p1 to p4.
.random_binomial_by_rejection <- function(n, p) {
  q <- 1 - p
  peak <- n * p + p
  mode <- floor(peak)
  middle <- mode + 0.5
  p1 <- floor(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
  left <- middle - p1
  right <- middle + p1
  height <- 0.134 + 20.5 / (15.3 + mode)
  slope <- (peak - left) / (peak - left * p)
  left_rate <- slope * (1 + 0.5 * slope)
  slope <- (right - peak) / (right * q)
  right_rate <- slope * (1 + 0.5 * slope)
  p2 <- p1 * (1 + 2 * height)
  p3 <- p2 + height / left_rate
  p4 <- p3 + height / right_rate
  repeat {
    u <- .uniform() * p4
    v <- .uniform()
    if (u <= p1) return(floor(middle - p1 * v + u))
    if (u <= p2) {
      x <- left + (u - p1) / height
      v <- v * height + 1 - abs(middle - x) / p1
    } else if (u <= p3) {
      x <- left + .log(v) / left_rate
      v <- v * (u - p2) * left_rate
    } else {
      x <- right - .log(v) / right_rate
      v <- v * (u - p3) * right_rate
    }
    k <- trunc(x)
    if (v > 0 && v <= 1 && k >= 0 && k <= n && .random_binomial_accepts(k, v, n, p, mode)) break
  }
  k
}

# Whether v is at most the mass at k over the mass at the mode.
.random_binomial_accepts <- function(k, v, n, p, mode) {
  q <- 1 - p
  variance <- n * p * q
  distance <- abs(k - mode)
  if (distance <= 20 || distance >= variance / 2 - 1) {
    odds <- p / q
    from <- if (k < mode) k else mode
    ratio <- 1
    for (j in seq_len(as.integer(distance))) ratio <- ratio * (odds * (n + 1) / (from + j) - odds)
    return(if (k < mode) v * ratio <= 1 else v <= ratio)
  }
  level <- .log(v)
  # R squares the distance in 32 bits, which wraps around once it passes 46,340.
  square <- distance * distance
  normal <- (4294967296 * ceiling(square / 4294967296 - 0.5) - square) / (2 * variance)
  margin <- distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
  if (level < normal - margin) return(TRUE)
  if (level > normal + margin) return(FALSE)
  level <= (mode + 0.5) * .log((mode + 1) / (k + 1)) + (n - mode + 0.5) * .log((n - mode + 1) / (n - k + 1)) +
    (k - mode) * .log((n - k + 1) * p / ((k + 1) * q)) +
    .random_stirling(mode + 1) + .random_stirling(n - mode + 1) + .random_stirling(k + 1) + .random_stirling(n - k + 1)
}

.random_stirling <- function(x) {
  r <- 1 / (x * x)
  (13860 - r * (462 - r * (132 - r * (99 - r * 140)))) / (166320 * x)
}
