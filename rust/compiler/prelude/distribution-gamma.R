# The gamma and chi-squared distributions.

.dgamma_scalar <- .routine(function(x, shape, scale, log) {
  if (shape < 0 || scale <= 0) return(NaN)
  if (x < 0) return(.distribution_zero(log))
  if (shape == 0 || (x == 0 && shape != 1)) return(.distribution_spike(x == 0 && shape < 1, log))
  if (x == 0) return(if (log) -.log(scale) else 1 / scale)
  z <- x / scale
  if (is.na(z) || z == Inf || shape == Inf) return(.distribution_zero(log))
  if (shape < 1) return(.tail_scaled(.poisson_kernel(shape, z) + .log(shape) - .log(x), log))
  if (z == 0) return(if (shape == 1) .tail_scaled(-.log(scale), log) else .distribution_zero(log))
  .tail_scaled(.poisson_kernel(shape - 1, z) - .log(scale), log)
})

# Where the terms are small, the plain formula loses nothing, and the part without `x` can leave a loop over data.
.dgamma_by_parts <- function(x, shape, scale, log) {
  .quietly({
    is_modest <- shape > 1e-3 && shape < 11 && scale > 1e-6 && scale < 1e6
    constant <- .lgamma_positive(if (is_modest) shape else 2) + shape * .log(scale)
    rate <- 1 / scale
    if (!(is_modest && x > 0 && x < Inf)) return(.dgamma_scalar(x, shape, scale, log))
    .tail_scaled((shape - 1) * .log(x) - x * rate - constant, log)
  })
}

.pgamma_scalar <- .routine(function(q, shape, scale, lower, log) {
  z <- q / scale
  if (shape < 0 || scale <= 0 || is.na(z)) return(NaN)
  if (shape == 0) return(.tail_edge(z > 0, lower, log))
  if (shape == Inf) return(.tail_edge(z == Inf, lower, log))
  .tail_scaled(.gamma_tail(z, shape, lower), log)
})

.qgamma_scalar <- .routine(function(p, shape, scale, lower, log) {
  if (.tail_invalid(p, log)) return(NaN)
  if (.tail_at_end(FALSE, p, lower, log)) return(0)
  if (.tail_at_end(TRUE, p, lower, log)) return(Inf)
  if (shape < 0 || scale <= 0) return(NaN)
  if (shape == 0) return(0)
  if (shape == Inf) return(Inf * scale)
  scale * .gamma_quantile(.tail_log(p, lower, log), .tail_log(p, !lower, log), shape)
})

.gamma_scale <- function(both_given, rate, scale) {
  if (both_given) {
    if (abs(rate * scale - 1) >= .within_reach(1e-15)) stop("specify 'rate' or 'scale' but not both")
    warning("specify 'rate' or 'scale' but not both")
  }
  scale
}

dgamma <- function(x, shape, rate = 1, scale = 1 / rate, log = FALSE) {
  .distribution_density(.dgamma_by_parts, log, x, shape, .gamma_scale(!missing(rate) && !missing(scale), rate, scale))
}

pgamma <- function(q, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
  scale <- .gamma_scale(!missing(rate) && !missing(scale), rate, scale)
  tail <- .distribution_except(.pgamma_scalar, function(x, shape, ...) shape == Inf)
  .distribution_tail(tail, lower.tail, log.p, q, shape, scale)
}

qgamma <- function(p, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
  scale <- .gamma_scale(!missing(rate) && !missing(scale), rate, scale)
  .distribution_tail(.qgamma_scalar, lower.tail, log.p, p, shape, scale)
}

.dchisq <- function(x, df, log) .dgamma_scalar(x, df / 2, 2, log)

.pchisq <- .routine(function(q, df, lower, log) {
  if (is.na(q) || is.na(df)) q + df else .pgamma_scalar(q, df / 2, 2, lower, log)
})

.qchisq <- function(p, df, lower, log) .qgamma_scalar(p, df / 2, 2, lower, log)

dchisq <- function(x, df, ncp = 0, log = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_density(.dchisq, log, x, df)
}

pchisq <- function(q, df, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.distribution_tail(.noncentral_pchisq, lower.tail, log.p, q, df, ncp))
  .distribution_tail(.distribution_except(.pchisq, function(x, df, ...) df == Inf), lower.tail, log.p, q, df)
}

qchisq <- function(p, df, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  .distribution_central(missing(ncp))
  .distribution_tail(.qchisq, lower.tail, log.p, p, df)
}
