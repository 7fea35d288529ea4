# The r* functions: counts, recycling and warnings around the scalar samplers of the other random-*.R files.

#' @acts
set.seed <- function(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL) {
  if (!.random_default_kind(kind, "Mersenne-Twister") || !.random_default_kind(normal.kind, "Inversion") ||
        !.random_default_kind(sample.kind, "Rejection")) {
    .refuse("`set.seed()` supports only R's default kinds of generator.", "Leave out the `kind` arguments.")
  }
  if (is.null(seed)) .refuse("`set.seed(NULL)` seeds from the clock.", "Give a number, or leave the call out.")
  if (length(seed) == 0L) stop("supplied seed is not a valid integer")
  whole <- as.integer(.at(seed, 1L))
  if (is.na(whole)) stop("supplied seed is not a valid integer")
  .set_seed(whole)
  invisible(NULL)
}

.random_default_kind <- function(kind, default) {
  is.null(kind) || !is.na(pmatch(.constant(kind), c(default, "default")))
}

runif <- function(n, min = 0, max = 1) .random_reals(n, .random_uniform, min, max)

rnorm <- function(n, mean = 0, sd = 1) .random_reals(n, .random_normal, mean, sd)

rlnorm <- function(n, meanlog = 0, sdlog = 1) {
  .random_reals(n, function(meanlog, sdlog) exp(.random_normal(meanlog, sdlog)), meanlog, sdlog)
}

rexp <- function(n, rate = 1) .random_reals(n, function(scale, unused) .random_exponential(scale), 1 / rate, 0)

rweibull <- function(n, shape, scale = 1) .random_reals(n, .random_weibull, shape, scale)

rlogis <- function(n, location = 0, scale = 1) .random_reals(n, .random_logistic, location, scale)

rcauchy <- function(n, location = 0, scale = 1) .random_reals(n, .random_cauchy, location, scale)

rgamma <- function(n, shape, rate = 1, scale = 1 / rate) {
  if (!missing(rate) && !missing(scale)) {
    if (abs(rate * scale - 1) >= .within_reach(1e-15)) stop("specify 'rate' or 'scale' but not both")
    warning("specify 'rate' or 'scale' but not both")
  }
  .random_reals(n, function(shape, scale) .random_checked(.random_gamma(shape, scale)), shape, scale)
}

rchisq <- function(n, df, ncp = 0) {
  if (missing(ncp)) {
    .random_reals(n, function(df, unused) .random_checked(.random_chisq(df)), df, 0)
  } else {
    .random_reals(n, function(df, ncp) .random_checked(.random_noncentral_chisq(df, ncp)), df, ncp)
  }
}

#' @forces n shape1 ncp shape2
rbeta <- function(n, shape1, shape2, ncp = 0) {
  if (missing(ncp)) {
    .random_reals(n, function(a, b) .random_checked(.random_beta(a, b)), shape1, shape2)
  } else {
    first <- rchisq(n, 2 * shape1, ncp)
    second <- rchisq(n, 2 * shape2)
    first / (first + second)
  }
}

#' @forces n ncp df
rt <- function(n, df, ncp) {
  if (missing(ncp)) {
    .random_reals(n, function(df, unused) .random_checked(.random_t(df)), df, 0)
  } else {
    shifted <- rnorm(n, ncp)
    shifted / sqrt(rchisq(n, df) / df)
  }
}

#' @forces n df1 ncp df2
rf <- function(n, df1, df2, ncp) {
  if (missing(ncp)) {
    .random_reals(n, function(df1, df2) .random_checked(.random_f(df1, df2)), df1, df2)
  } else {
    between <- rchisq(n, df1, ncp) / df1
    within <- rchisq(n, df2) / df2
    between / within
  }
}

rbinom <- function(n, size, prob) {
  .random_counts(n, .random_binomial, size, prob, function(size, prob) size >= 2147483647, .random_huge_binomial)
}

rpois <- function(n, lambda) {
  .random_counts(n, function(mu, unused) .random_poisson(mu), lambda, 0, function(mu, unused) mu > 2e9)
}

rgeom <- function(n, prob) {
  .random_counts(n, function(p, unused) .random_geometric(p), prob, 0, function(p, unused) p < 1e-7)
}

rnbinom <- function(n, size, prob, mu) {
  if (missing(mu)) {
    # A gamma variate never comes near 2 * shape + 200 times its scale.
    .random_counts(n, .random_nbinom, size, prob, function(size, p) (2 * size + 200) * (1 - p) > 2e9 * p)
  } else {
    if (!missing(prob)) stop("'prob' and 'mu' both specified")
    # R gives doubles in this form.
    .random_reals(n, function(size, mu) .random_checked(.random_nbinom_by_mean(size, mu)), size, mu)
  }
}

# Doubles from `draw(a, b)`, which does its own warning.
.random_reals <- function(n, draw, a, b) .random_vector(.random_length(n, a, b), draw, a, b, NA_real_)

# Integers from `draw(a, b)`, or doubles if one is too large. That takes parameters for which `is_huge` holds, and
# testing those instead of the values lets ordinary draws fuse with their consumer.
.random_counts <- function(n, draw, a, b, is_huge, draw_huge = draw) {
  count <- .random_length(n, a, b)
  huge <- length(a) > 0L && length(b) > 0L && .random_any(is_huge, count, a, b)
  if (.rarely(huge)) {
    values <- .random_vector(count, function(a, b) .random_checked(draw_huge(a, b)), a, b, NA_real_)
    .random_narrowed(values)
  } else {
    .random_vector(count, function(a, b) as.integer(.random_checked(draw(a, b))), a, b, NA_integer_)
  }
}

.random_any <- function(holds, count, a, b) {
  if (length(a) == 1L && length(b) == 1L) {
    .count(holds(.random_recycled(a, 1L), .random_recycled(b, 1L))) > 0L
  } else {
    .count(.generate(count, function(i) holds(.random_recycled(a, i), .random_recycled(b, i)))) > 0L
  }
}

# R fills an integer vector until a value does not fit, so a failed draw is NA before that point and NaN after it.
.random_narrowed <- function(values) {
  too_large <- .generate(length(values), function(i) !is.na(.at(values, i)) && .at(values, i) > .largest_count())
  if (.count(too_large) == 0L) return(as.integer(values))
  first <- .which_greatest(as.integer(too_large))
  .generate(length(values), function(i) if (i < first && is.na(.at(values, i))) NA_real_ else .at(values, i))
}

.random_vector <- function(count, draw, a, b, absent) {
  if (.rarely(length(a) == 0L || length(b) == 0L)) {
    if (count > 0L) warning("NAs produced")
    .generate(count, function(i) absent)
  } else {
    .generate(count, function(i) draw(.random_recycled(a, i), .random_recycled(b, i)))
  }
}

.random_recycled <- function(x, i) {
  n <- length(x)
  as.double(.at(x, if (n == 1L) 1L else if (i <= n) i else .quietly((i - 1L) %% n + 1L)))
}

# How many values a call with these arguments draws.
.random_length <- function(n, a, b) {
  if (is.null(n) || !.is_real(a) || !.is_real(b)) stop("invalid arguments")
  if (length(n) != 1L) return(length(n))
  if (is.list(n)) stop("invalid arguments")
  count <- .at(n, 1L)
  if (is.na(count) || count < 0 || count > 4503599627370496) stop("invalid arguments")
  if (count > .largest_count()) .leave_to_r("A vector of random numbers is longer than 2^31 - 1.")
  as.integer(count)
}

.random_finite <- function(x) !is.na(x) && abs(x) < Inf

.random_invalid <- function() {
  warning("NAs produced")
  NaN
}

.random_checked <- function(value) {
  if (is.na(value)) warning("NAs produced")
  value
}
