# Distributions of counts: binomial, Poisson, geometric, negative binomial, hypergeometric and multinomial.

# R lets a count miss a whole number by this much.
.count_is_fractional <- function(x) {
  miss <- abs(x - .rint(x))
  slack <- if (.r_version() >= 404L) 1e-9 else 1e-7
  abs(x) < Inf && miss > slack && miss > slack * abs(x)
}

.count_is_invalid <- function(x) x < 0 || .count_is_fractional(x)

.count_floor <- function(q) floor(q + 1e-7)

# A d function, from f(x, parameters, log), which sees only whole x, and -1 in place of any that cannot occur.
.count_density <- function(f, log, ..., warn_if_negative = TRUE, quick = NULL) {
  checked <- function(x, ...) {
    fractional <- .count_is_fractional(x)
    value <- f(if (fractional || x < 0 || x == Inf) -1 else .rint(x), ...)
    if (fractional && !is.na(value) && (warn_if_negative || x > 0)) warning("non-integer x = ", sprintf("%f", x))
    value
  }
  .distribution_density(checked, log, ..., quick = quick)
}

.dbinom_scalar <- .routine(function(x, size, prob, log) {
  if (prob < 0 || prob > 1 || .count_is_invalid(size)) return(NaN)
  size <- .rint(size)
  if (x < 0 || x > size) return(.distribution_zero(log))
  if (size == Inf) {
    is_defined <- prob == 0 || prob == 1 || x == 0 || (.r_version() >= 405L && x < Inf)
    return(if (is_defined) .tail_edge(prob == 0 && x == 0, TRUE, log) else NaN)
  }
  .tail_scaled(.binomial_kernel(x, size - x, prob, 1 - prob), log)
})

.binomial_tail <- function(k, size, prob, lower) {
  if (k < 0 || k >= size) .tail_edge(k >= size, lower, TRUE) else .beta_tail(prob, 1 - prob, k + 1, size - k, !lower)
}

.pbinom_scalar <- function(q, size, prob, lower, log) {
  if (.count_is_fractional(size) && abs(prob) < Inf) {
    warning("non-integer n = ", sprintf("%f", size))
    return(NaN)
  }
  if (size < 0 || size == Inf || prob < 0 || prob > 1) return(NaN)
  .tail_scaled(.binomial_tail(if (q < 0) -1 else .count_floor(q), .rint(size), prob, lower), log)
}

.qbinom_scalar <- .routine(function(p, size, prob, lower, log) {
  size <- .rint(size)
  if (size < 0 || size == Inf || prob < 0 || prob > 1 || .tail_invalid(p, log)) return(NaN)
  if (.tail_at_end(FALSE, p, lower, log)) return(0)
  if (.tail_at_end(TRUE, p, lower, log) || prob == 1) return(size)
  if (prob == 0) return(0)
  log_tail <- function(k, lower) .binomial_tail(k, size, prob, lower)
  .quantile_count(log_tail, p, lower, log, size * prob, sqrt(size * prob * (1 - prob)), 0, size)
})

.dbernoulli_quick <- function(x, size, prob, log) {
  chance <- if (x == 1) prob else 1 - prob
  # What the subtraction lost is all that log1p() would add.
  value <- if (log) .log(chance) + if (x == 1) 0 else (1 - chance) - prob else chance
  is_plain <- (x == 0 | x == 1) & prob >= 0 & prob <= 1
  if (is_plain) value else NaN
}

dbinom <- function(x, size, prob, log = FALSE) {
  is_one_trial <- .is_constant(size) && is.numeric(size) && length(size) == 1L && isTRUE(.at(size, 1L) == 1)
  .count_density(.dbinom_scalar, log, x, size, prob, quick = if (is_one_trial) .dbernoulli_quick)
}

pbinom <- function(q, size, prob, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.pbinom_scalar, lower.tail, log.p, q, size, prob)
}

qbinom <- function(p, size, prob, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qbinom_scalar, lower.tail, log.p, p, size, prob)
}

.dpois_scalar <- .routine(function(x, lambda, log) {
  if (lambda < 0) return(NaN)
  if (x < 0 || lambda == 0 || lambda == Inf) return(.tail_edge(x == 0 && lambda == 0, TRUE, log))
  .tail_scaled(.poisson_kernel(x, lambda), log)
})

.ppois_scalar <- .routine(function(q, lambda, lower, log) {
  if (lambda < 0) return(NaN)
  if (q < 0 || q == Inf) return(.tail_edge(q > 0, lower, log))
  .tail_scaled(.gamma_tail(lambda, .count_floor(q) + 1, !lower), log)
})

.qpois_scalar <- .routine(function(p, lambda, lower, log) {
  if (lambda < 0 || lambda == Inf || .tail_invalid(p, log)) return(NaN)
  if (lambda == 0 || .tail_at_end(FALSE, p, lower, log)) return(0)
  if (.tail_at_end(TRUE, p, lower, log)) return(Inf)
  .quantile_count(function(k, lower) .gamma_tail(lambda, k + 1, !lower), p, lower, log, lambda, sqrt(lambda), 0, Inf)
})

dpois <- function(x, lambda, log = FALSE) .count_density(.dpois_scalar, log, x, lambda)

ppois <- function(q, lambda, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.ppois_scalar, lower.tail, log.p, q, lambda)
}

qpois <- function(p, lambda, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qpois_scalar, lower.tail, log.p, p, lambda)
}

.dgeom_scalar <- .routine(function(x, prob, log) {
  if (prob <= 0 || prob > 1) return(NaN)
  if (x < 0) return(.distribution_zero(log))
  log_failures <- if (x == 0) 0 else x * log1p(-prob)
  if (log) .log(prob) + log_failures else prob * exp(log_failures)
})

.pgeom_scalar <- .routine(function(q, prob, lower, log) {
  if (prob <= 0 || prob > 1) return(NaN)
  if (q < 0) .tail_edge(FALSE, lower, log) else .tail_from_upper((.count_floor(q) + 1) * log1p(-prob), lower, log)
})

.qgeom_scalar <- .routine(function(p, prob, lower, log) {
  if (prob <= 0 || prob > 1 || .tail_invalid(p, log)) return(NaN)
  if (prob == 1) return(0)
  # The allowance keeps a p that is one of the distribution's own steps on that step.
  k <- ceiling(.tail_log(p, !lower, log) / log1p(-prob) - 1 - 1e-12)
  if (k > 0) k else 0
})

dgeom <- function(x, prob, log = FALSE) .count_density(.dgeom_scalar, log, x, prob)

pgeom <- function(q, prob, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.pgeom_scalar, lower.tail, log.p, q, prob)
}

qgeom <- function(p, prob, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qgeom_scalar, lower.tail, log.p, p, prob)
}

# The negative binomial's second parameter, `given`, is its mean if `by_mean`, and otherwise the chance of success.
.nbinom_success <- function(size, given, by_mean) if (by_mean) size / (size + given) else given

.nbinom_failure <- function(size, given, by_mean) {
  if (!by_mean) 1 - given else if (given == Inf) 1 else given / (size + given)
}

.nbinom_is_invalid <- function(size, given, by_mean) size < 0 || if (by_mean) given < 0 else given <= 0 || given > 1

.nbinom_by_mean <- function(has_prob, has_mu) {
  if (has_prob && has_mu) stop("'prob' and 'mu' both specified")
  has_mu
}

.dnbinom_scalar <- .routine(function(x, size, given, log, by_mean) {
  if (.nbinom_is_invalid(size, given, by_mean)) return(NaN)
  if (x < 0 || size == 0) return(.tail_edge(x == 0, TRUE, log))
  if (size == Inf) return(.dpois_scalar(x, if (by_mean) given else if (given == 1) 0 else Inf, log))
  value <- .binomial_kernel(size, x, .nbinom_success(size, given, by_mean), .nbinom_failure(size, given, by_mean))
  .tail_scaled(if (x == 0) value else value + .log(size / (size + x)), log)
})

.nbinom_tail <- function(k, size, given, lower, by_mean) {
  if (by_mean && size == Inf) return(.gamma_tail(given, k + 1, !lower))
  .beta_tail(.nbinom_success(size, given, by_mean), .nbinom_failure(size, given, by_mean), size, k + 1, lower)
}

.pnbinom_scalar <- .routine(function(q, size, given, lower, log, by_mean) {
  if (.nbinom_is_invalid(size, given, by_mean) || (if (by_mean) given else size) == Inf) return(NaN)
  if (q < 0 || q == Inf || size == 0) return(.tail_edge(q >= 0, lower, log))
  .tail_scaled(.nbinom_tail(.count_floor(q), size, given, lower, by_mean), log)
})

.qnbinom_scalar <- .routine(function(p, size, given, lower, log, by_mean) {
  if (by_mean && size == Inf) return(.qpois_scalar(p, given, lower, log))
  if (given == 0 && size == 0 || by_mean && (given == 0 || size == 0)) return(0)
  if (.nbinom_is_invalid(size, given, by_mean)) return(NaN)
  if (size == 0 || !by_mean && given == 1) return(0)
  if (.tail_invalid(p, log)) return(NaN)
  if (.tail_at_end(FALSE, p, lower, log)) return(0)
  if (.tail_at_end(TRUE, p, lower, log) || size == Inf || given == Inf) return(Inf)
  success <- .nbinom_success(size, given, by_mean)
  failure <- .nbinom_failure(size, given, by_mean)
  log_tail <- function(k, lower) .beta_tail(success, failure, size, k + 1, lower)
  .quantile_count(log_tail, p, lower, log, size * failure / success, sqrt(size * failure) / success, 0, Inf)
})

dnbinom <- function(x, size, prob, mu, log = FALSE) {
  by_mean <- .nbinom_by_mean(!missing(prob), !missing(mu))
  is_degenerate <- function(x, size, u, ...) size == Inf || (size == 0 && u == 0)
  density <- .distribution_except(function(...) .dnbinom_scalar(..., by_mean), is_degenerate)
  .count_density(density, log, x, size, if (by_mean) mu else prob)
}

pnbinom <- function(q, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
  by_mean <- .nbinom_by_mean(!missing(prob), !missing(mu))
  .distribution_tail(function(...) .pnbinom_scalar(..., by_mean), lower.tail, log.p, q, size, if (by_mean) mu else prob)
}

qnbinom <- function(p, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
  by_mean <- .nbinom_by_mean(!missing(prob), !missing(mu))
  is_degenerate <- function(p, size, u, ...) size == Inf || u == Inf
  quantile <- .distribution_except(function(...) .qnbinom_scalar(..., by_mean), is_degenerate)
  .distribution_tail(quantile, lower.tail, log.p, p, size, if (by_mean) mu else prob)
}

# A ratio of binomial probabilities, at the chance that keeps each of them near its peak. x must be possible.
.hyper_kernel <- .routine(function(x, m, n, k) {
  p <- k / (m + n)
  q <- (m + n - k) / (m + n)
  .binomial_kernel(x, m - x, p, q) + .binomial_kernel(k - x, n - (k - x), p, q) - .binomial_kernel(k, m + n - k, p, q)
})

# Sums the tail that lies away from the mean. The upper tail of one colour is the lower tail of the other.
.hyper_tail <- .routine(function(x, m, n, k, lower) {
  if (x >= m || x >= k) return(.tail_edge(TRUE, lower, TRUE))
  if (x < 0 || x < k - n) return(.tail_edge(FALSE, lower, TRUE))
  low <- (x + 0.5) * (m + n) <= k * m
  own <- if (low) m else n
  other <- if (low) n else m
  top <- if (low) x else k - x - 1
  term <- 1
  total <- 0
  for (step in 0:10000000) {
    j <- top - step
    term <- term * (j / (own - j + 1)) * ((other - k + j) / (k - j + 1))
    total <- total + term
    if (term <= 1e-17 * total) break
  }
  if (term > 1e-17 * total) return(NaN)
  value <- .hyper_kernel(top, own, other, k) + log1p(total)
  if (low == lower) value else .tail_complement(value)
})

.hyper_is_invalid <- function(m, n, k) m < 0 || n < 0 || k < 0 || m + n == Inf || k > m + n

.dhyper_scalar <- .routine(function(x, m, n, k, log) {
  if (.count_is_invalid(m) || .count_is_invalid(n) || .count_is_invalid(k) || k > m + n) return(NaN)
  m <- .rint(m)
  n <- .rint(n)
  k <- .rint(k)
  if (x < 0 || x > m || x > k || k - x > n) return(.distribution_zero(log))
  if (k == 0) return(.tail_scaled(0, log))
  if (m + n == Inf) NaN else .tail_scaled(.hyper_kernel(x, m, n, k), log)
})

.phyper_scalar <- .routine(function(q, m, n, k, lower, log) {
  if (.hyper_is_invalid(.rint(m), .rint(n), .rint(k))) return(NaN)
  .tail_scaled(.hyper_tail(.count_floor(q), .rint(m), .rint(n), .rint(k), lower), log)
})

.qhyper_scalar <- .routine(function(p, m, n, k, lower, log) {
  m <- .rint(m)
  n <- .rint(n)
  k <- .rint(k)
  if (.hyper_is_invalid(m, n, k) || abs(p) == Inf || .tail_invalid(p, log)) return(NaN)
  least <- if (k > n) k - n else 0
  most <- if (k < m) k else m
  if (least == most || .tail_at_end(FALSE, p, lower, log)) return(least)
  if (.tail_at_end(TRUE, p, lower, log)) return(most)
  mean <- k * m / (m + n)
  sd <- sqrt(mean * n / (m + n) * (m + n - k) / (m + n))
  .quantile_count(function(x, lower) .hyper_tail(x, m, n, k, lower), p, lower, log, mean, sd, least, most)
})

dhyper <- function(x, m, n, k, log = FALSE) {
  density <- .distribution_except(.dhyper_scalar, function(x, m, n, k, ...) k == Inf)
  .count_density(density, log, x, m, n, k, warn_if_negative = FALSE)
}

phyper <- function(q, m, n, k, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.phyper_scalar, lower.tail, log.p, q, m, n, k)
}

qhyper <- function(p, m, n, k, lower.tail = TRUE, log.p = FALSE) {
  .distribution_tail(.qhyper_scalar, lower.tail, log.p, p, m, n, k)
}

#' @forces prob x size log
dmultinom <- function(x, size = NULL, prob, log = FALSE) {
  if (length(x) != length(prob)) stop("x[] and prob[] must be equal length vectors.")
  weights <- as.double(prob)
  total <- .sum(weights)
  if (.count(is.na(weights) | weights < 0 | weights == Inf) > 0L || total == 0) {
    stop("probabilities must be finite, non-negative and not all 0")
  }
  counts <- as.double(as.integer(x + 0.5))
  if (.count(counts < 0) > 0L) stop("'x' must be non-negative")
  if (.count(is.na(counts)) > 0L) stop("missing value where TRUE/FALSE needed")
  draws <- .plain_sum(counts)
  if (!is.null(size) && size != draws) stop("size != sum(x), i.e. one is wrong")
  cell <- function(count, weight) if (count == 0) 0 else count * .log(weight / total) - .lgamma_positive(count + 1)
  .tail_scaled(.lgamma_positive(draws + 1) + .sum(.elementwise(cell, counts, weights)), log)
}
