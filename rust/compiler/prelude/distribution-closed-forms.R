# Continuous distributions with closed forms: exponential, Weibull, uniform, logistic and Cauchy.

# A tail, from the logarithm of the upper one.
.tail_from_upper <- function(log_upper, lower, log) {
  if (!lower) .tail_scaled(log_upper, log) else if (log) .tail_complement(log_upper) else -expm1(log_upper)
}

.dexp_quick <- function(x, rate, log) {
  # The product spoils an infinite rate too.
  rate <- .distribution_positive(rate + 0 * rate)
  value <- if (log) .log(rate) - x * rate else rate * exp(-x * rate)
  if (!is.na(value) && x < 0) .distribution_zero(log) else value
}

# R works with the scale, 1 / rate, which decides what zero and infinite rates mean.
.dexp_scalar <- .routine(function(x, rate, log) {
  scale <- 1 / rate
  if (scale <= 0) return(NaN)
  if (x < 0) .distribution_zero(log) else if (log) -x / scale - .log(scale) else exp(-x / scale) / scale
})

.pexp_scalar <- .routine(function(q, rate, lower, log) {
  if (1 / rate < 0) return(NaN)
  if (q <= 0) return(.tail_edge(FALSE, lower, log))
  if (is.na(q * rate)) NaN else .tail_from_upper(-q * rate, lower, log)
})

.qexp_scalar <- .routine(function(p, rate, lower, log) {
  if (1 / rate < 0 || .tail_invalid(p, log)) return(NaN)
  if (.tail_at_end(FALSE, p, lower, log)) 0 else -(1 / rate) * .tail_log(p, !lower, log)
})

dexp <- function(x, rate = 1, log = FALSE) .distribution_density(.dexp_scalar, log, x, rate, quick = .dexp_quick)

pexp <- function(q, rate = 1, lower.tail = TRUE, log.p = FALSE) {
  tail <- .distribution_except(.pexp_scalar, function(x, rate, ...) rate == -Inf)
  .distribution_tail(tail, lower.tail, log.p, q, rate)
}

qexp <- function(p, rate = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qexp_scalar, lower.tail, log.p, p, rate)
}

.dweibull_scalar <- .routine(function(x, shape, scale, log) {
  if (shape <= 0 || scale <= 0) return(NaN)
  if (x < 0 || x == Inf) return(.distribution_zero(log))
  if (x == 0 && shape < 1) return(Inf)
  power <- (x / scale)^(shape - 1)
  hazard <- shape * power / scale
  if (log) .log(hazard) - power * (x / scale) else hazard * exp(-power * (x / scale))
})

.pweibull_scalar <- .routine(function(q, shape, scale, lower, log) {
  if (shape <= 0 || scale <= 0 || is.na(q / scale) && q > 0) return(NaN)
  if (q <= 0) .tail_edge(FALSE, lower, log) else .tail_from_upper(-(q / scale)^shape, lower, log)
})

.qweibull_scalar <- .routine(function(p, shape, scale, lower, log) {
  if (shape <= 0 || scale <= 0 || .tail_invalid(p, log)) return(NaN)
  hazard <- -.tail_log(p, !lower, log)
  if (hazard == 0 || hazard == Inf) abs(hazard) else scale * hazard^(1 / shape)
})

dweibull <- function(x, shape, scale = 1, log = FALSE) .distribution_density(.dweibull_scalar, log, x, shape, scale)

pweibull <- function(q, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.pweibull_scalar, lower.tail, log.p, q, shape, scale)
}

qweibull <- function(p, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qweibull_scalar, lower.tail, log.p, p, shape, scale)
}

.dunif_scalar <- function(x, min, max, log) {
  if (max <= min) return(NaN)
  height <- if (log) -.log(max - min) else 1 / (max - min)
  if (x >= min && x <= max) height else .distribution_zero(log)
}

.punif_scalar <- function(q, min, max, lower, log) {
  if (max < min || abs(min) == Inf || abs(max) == Inf) return(NaN)
  if (q >= max || q <= min) return(.tail_edge(q >= max, lower, log))
  share <- (if (lower) q - min else max - q) / (max - min)
  if (log) .log(share) else share
}

.qunif_scalar <- function(p, min, max, lower, log) {
  if (max < min || abs(min) == Inf || abs(max) == Inf || .tail_invalid(p, log)) return(NaN)
  if (max == min) min else min + .tail_plain(p, lower, log) * (max - min)
}

dunif <- function(x, min = 0, max = 1, log = FALSE) .distribution_density(.dunif_scalar, log, x, min, max)

punif <- function(q, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.punif_scalar, lower.tail, log.p, q, min, max)
}

qunif <- function(p, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qunif_scalar, lower.tail, log.p, p, min, max)
}

.dlogis_standard <- function(z, scale, log) {
  odds <- exp(-abs(z))
  spread <- scale * (1 + odds) * (1 + odds)
  if (log) -abs(z) - .log(spread) else odds / spread
}

.dlogis_quick <- function(x, location, scale, log) {
  .dlogis_standard((x - location) * (1 / .distribution_positive(scale)), scale, log)
}

.dlogis_scalar <- function(x, location, scale, log) {
  if (scale <= 0) NaN else .dlogis_standard((x - location) / scale, scale, log)
}

.plogis_standard <- function(z, lower, log) {
  z <- if (lower) z else -z
  if (log) (if (is.na(z) || z < 0) z else 0) - log1p(exp(-abs(z))) else 1 / (1 + exp(-z))
}

.plogis_quick <- function(q, location, scale, lower, log) {
  .plogis_standard((q - location) * (1 / .distribution_positive(scale)), lower, log)
}

.plogis_scalar <- function(q, location, scale, lower, log) {
  if (scale <= 0) NaN else .plogis_standard((q - location) / scale, lower, log)
}

.qlogis_scalar <- function(p, location, scale, lower, log) {
  if (.tail_invalid(p, log)) return(NaN)
  z <- if (log) p - .tail_complement(p) else .log(p / (1 - p))
  z <- if (lower) z else -z
  if (abs(z) == Inf) z else if (scale < 0) NaN else location + scale * z
}

dlogis <- function(x, location = 0, scale = 1, log = FALSE) {
  .distribution_density(.dlogis_scalar, log, x, location, scale, quick = .dlogis_quick)
}

plogis <- function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.plogis_scalar, lower.tail, log.p, q, location, scale, quick = .plogis_quick)
}

qlogis <- function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qlogis_scalar, lower.tail, log.p, p, location, scale)
}

.dcauchy_standard <- function(z, scale, log) {
  spread <- pi * scale * (1 + z * z)
  if (log) -.log(spread) else 1 / spread
}

.dcauchy_quick <- function(x, location, scale, log) {
  .dcauchy_standard((x - location) * (1 / .distribution_positive(scale)), scale, log)
}

.dcauchy_scalar <- function(x, location, scale, log) {
  if (scale <= 0) NaN else .dcauchy_standard((x - location) / scale, scale, log)
}

.pcauchy_scalar <- .routine(function(q, location, scale, lower, log) {
  z <- (q - location) / scale
  if (scale <= 0 || is.na(z)) return(NaN)
  small <- .atan2(1, abs(z)) / pi
  if ((z < 0) == lower) (if (log) .log(small) else small) else (if (log) log1p(-small) else 1 - small)
})

.qcauchy_scalar <- .routine(function(p, location, scale, lower, log) {
  if (scale < 0 || scale == Inf || .tail_invalid(p, log)) return(NaN)
  if (scale == 0) return(location)
  given_is_small <- .tail_plain(p, TRUE, log) < 0.5
  small <- .tail_plain(p, given_is_small, log)
  if (small == 0.5) return(location)
  size <- if (small > 0.25) tan(pi * (0.5 - small)) else if (small == 0.25) 1 else 1 / tan(pi * abs(small))
  location + scale * if (given_is_small == lower) -size else size
})

dcauchy <- function(x, location = 0, scale = 1, log = FALSE) {
  .distribution_density(.dcauchy_scalar, log, x, location, scale, quick = .dcauchy_quick)
}

pcauchy <- function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.pcauchy_scalar, lower.tail, log.p, q, location, scale)
}

qcauchy <- function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qcauchy_scalar, lower.tail, log.p, p, location, scale)
}
