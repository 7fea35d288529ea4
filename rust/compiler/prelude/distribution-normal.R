# The normal and log-normal distributions.

.pnorm <- .routine(function(q, lower, log) {
  if (is.na(q)) return(q)
  z <- if (lower) q else -q
  # Before 4.5 R gives zero for what would be subnormal.
  if (!log) return(if (.r_version() < 405L && z <= -37.5193) 0 else 0.5 * .erfc(-z * 0.70710678118654752440))
  if (z < -37) {
    w <- 1 / (z * z)
    mills <- w * (-1 + w * (3 + w * (-15 + w * (105 - w * 945))))
    return(-0.5 * z * z - .log(-z) - .log_root_two_pi + log1p(mills))
  }
  small <- 0.5 * .erfc(abs(z) * 0.70710678118654752440)
  if (z > 0) log1p(-small) else .log(small)
})

# The three rational approximations of Wichura (1988), "Algorithm AS 241: the percentage points of the normal
# distribution". rnorm() matches R's bit for bit only while the order of operations stays as it is. The first two are
# one formula, since among draws that are made side by side some nearly always need each.
.qnorm_usual <- function(r, factor, is_middle) {
  term <- function(middle, near) if (is_middle) middle else near
  above <- term(2.5090809287301226727e3, 7.74545014278341407640e-4)
  above <- above * r + term(3.3430575583588128105e4, 2.27238449892691845833e-2)
  above <- above * r + term(6.7265770927008700853e4, 2.41780725177450611770e-1)
  above <- above * r + term(4.5921953931549871457e4, 1.27045825245236838258)
  above <- above * r + term(1.3731693765509461125e4, 3.64784832476320460504)
  above <- above * r + term(1.9715909503065514427e3, 5.76949722146069140550)
  above <- above * r + term(1.3314166789178437745e2, 4.63033784615654529590)
  above <- above * r + term(3.3871328727963666080, 1.42343711074968357734)
  below <- term(5.2264952788528545610e3, 1.05075007164441684324e-9)
  below <- below * r + term(2.8729085735721942674e4, 5.47593808499534494600e-4)
  below <- below * r + term(3.9307895800092710610e4, 1.51986665636164571966e-2)
  below <- below * r + term(2.1213794301586595867e4, 1.48103976427480074590e-1)
  below <- below * r + term(5.3941960214247511077e3, 6.89767334985100004550e-1)
  below <- below * r + term(6.8718700749205790830e2, 1.67638483018380384940)
  below <- below * r + term(4.2313330701600911252e1, 2.05319162663775882187)
  factor * above / (below * r + 1)
}

.qnorm_far <- function(r) {
  above <- ((2.01033439929228813265e-7 * r + 2.71155556874348757815e-5) * r + 1.24266094738807843860e-3) * r
  above <- (((above + 2.65321895265761230930e-2) * r + 2.96560571828504891230e-1) * r + 1.78482653991729133580) * r
  above <- (above + 5.46378491116411436990) * r + 6.65790464350110377720
  below <- ((2.04426310338993978564e-15 * r + 1.42151175831644588870e-7) * r + 1.84631831751005468180e-5) * r
  below <- (((below + 7.86869131145613259100e-4) * r + 1.48753612908506148525e-2) * r + 1.36929880922735805310e-1) * r
  above / ((below + 5.99832206555887937690e-1) * r + 1)
}

# Past the range of AS 241, which only log.p can reach, the tail's asymptotic series is inverted by iteration.
.qnorm_beyond <- function(log_tail) {
  half_square <- -log_tail
  for (pass in 1:5) {
    w <- 0.5 / half_square
    half_square <- -log_tail - .log_root_two_pi + 0.5 * .log(w) + log1p(w * (-1 + w * (3 - 15 * w)))
  }
  sqrt(half_square) * 1.4142135623730950488
}

# A `p` that is drawn needs no checks.
.qnorm_of <- function(p, lower, log, is_drawn) {
  if (!is_drawn && is.na(p)) return(p)
  q <- .tail_plain(p, lower, log) - 0.5
  is_middle <- isTRUE(abs(q) <= 0.425)
  r <- 0.180625 - q * q
  factor <- q
  if (!is_middle) {
    if (!is_drawn && .tail_invalid(p, log)) return(NaN)
    given_is_small <- (q < 0) == lower
    log_tail <- if (log && given_is_small) p else .log(.tail_plain(p, given_is_small, log))
    r <- sqrt(-log_tail)
    factor <- if (q < 0) -1 else 1
    if (r > 5) return(factor * if (r == Inf) Inf else if (log && r > 27) .qnorm_beyond(log_tail) else .qnorm_far(r - 5))
    r <- r - 1.6
  }
  .qnorm_usual(r, factor, is_middle)
}

.qnorm <- .routine(function(p, lower, log) .qnorm_of(p, lower, log, FALSE))
.qnorm_drawn <- .routine(function(p) .qnorm_of(p, TRUE, FALSE, TRUE))

.dnorm_quick <- function(x, mean, sd, log) {
  inverse <- 1 / .distribution_positive(sd)
  z <- (x - mean) * inverse
  if (log) -0.5 * z * z - (.log_root_two_pi + .log(sd)) else exp(-0.5 * z * z) * (0.39894228040143267794 * inverse)
}

.dnorm_scalar <- .routine(function(x, mean, sd, log) {
  if (sd < 0) return(NaN)
  if (sd == Inf) return(.distribution_zero(log))
  if (is.na(x - mean)) return(NaN)
  if (sd == 0) return(.distribution_spike(x == mean, log))
  z <- (x - mean) / sd
  .tail_scaled(-0.5 * z * z - .log_root_two_pi - .log(sd), log)
})

.pnorm_quick <- function(q, mean, sd, lower, log) .pnorm((q - mean) / .distribution_positive(sd), lower, log)

.pnorm_scalar <- .routine(function(q, mean, sd, lower, log) {
  if (sd < 0 || is.na(q - mean)) return(NaN)
  z <- (q - mean) / sd
  if (sd == 0 || is.na(z)) .tail_edge(q >= mean, lower, log) else .pnorm(z, lower, log)
})

.qnorm_scalar <- function(p, mean, sd, lower, log) {
  if (.r_version() < 403L && log && p < -729 && p > -Inf) .leave_to_r("Before R 4.3 qnorm() is rough so far out.")
  z <- .qnorm(p, lower, log)
  if (is.na(z) || abs(z) == Inf) z else if (sd < 0) NaN else mean + sd * z
}

dnorm <- function(x, mean = 0, sd = 1, log = FALSE) {
  .distribution_density(.dnorm_scalar, log, x, mean, sd, quick = .dnorm_quick)
}

pnorm <- function(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.pnorm_scalar, lower.tail, log.p, q, mean, sd, quick = .pnorm_quick)
}

qnorm <- function(p, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qnorm_scalar, lower.tail, log.p, p, mean, sd)
}

.dlnorm_scalar <- .routine(function(x, meanlog, sdlog, log) {
  if (sdlog < 0) return(NaN)
  log_x <- .log(x)
  if (x == Inf && meanlog == Inf) return(NaN)
  if (sdlog == 0) return(.distribution_spike(x >= 0 && log_x == meanlog, log))
  if (x <= 0) return(.distribution_zero(log))
  z <- (log_x - meanlog) / sdlog
  spread <- x * sdlog
  # Where nothing can leave the range, a quotient keeps the digits that the exponential of a sum would lose.
  if (!log && spread > 1e-30 && spread < 1e30 && z * z < 100) return(0.39894228040143267794 * exp(-z * z / 2) / spread)
  .tail_scaled(-0.5 * z * z - .log_root_two_pi - .log(sdlog) - log_x, log)
})

.plnorm_scalar <- function(q, meanlog, sdlog, lower, log) {
  if (sdlog < 0) return(NaN)
  if (q > 0) .pnorm_scalar(.log(q), meanlog, sdlog, lower, log) else .tail_edge(FALSE, lower, log)
}

.qlnorm_scalar <- function(p, meanlog, sdlog, lower, log) exp(.qnorm_scalar(p, meanlog, sdlog, lower, log))

dlnorm <- function(x, meanlog = 0, sdlog = 1, log = FALSE) .distribution_density(.dlnorm_scalar, log, x, meanlog, sdlog)

plnorm <- function(q, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.plnorm_scalar, lower.tail, log.p, q, meanlog, sdlog)
}

qlnorm <- function(p, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qlnorm_scalar, lower.tail, log.p, p, meanlog, sdlog)
}
