# The gamma function and its relatives.

.special_check <- function(x) {
  if (is.complex(x)) stop("unimplemented complex function")
  if (!.is_real(x)) stop("non-numeric argument to mathematical function")
}

# Maps scalar `f`, which sees no missing value, over `x`.
.special_map <- function(f, x) {
  .special_check(x)
  .elementwise(function(x) {
    x <- as.double(x)
    if (is.na(x)) return(x)
    value <- f(x)
    if (is.na(value)) warning("NaNs produced")
    value
  }, x)
}

.special_map_pair <- function(f, a, b) {
  .special_check(a)
  .special_check(b)
  .distribution(f, a, b)
}

.special_is_pole <- function(x) x <= 0 && x == floor(x)

.special_is_odd <- function(k) k != 2 * floor(k / 2)

.gamma_sign <- function(x) if (x < 0 && .special_is_odd(floor(x))) -1 else 1

# R warns within about this distance of a pole, where the argument's own rounding spoils the answer.
.gamma_is_imprecise <- function(x) x < -10 && x != floor(x) && abs((x - .rint(x)) / x) < 1.49e-8

.gamma_scalar <- .routine(function(x) {
  if (.special_is_pole(x)) return(NaN)
  if (x != floor(x) || x > 171) return(.gamma_sign(x) * exp(.lgamma(x)))
  product <- 1
  for (k in seq_len(as.integer(x) - 1L)) product <- product * k
  product
})

#' @internal Math
gamma <- function(x) {
  .special_map(function(x) {
    if (.gamma_is_imprecise(x)) warning("full precision may not have been achieved in 'gammafn'")
    if (x != 0 && abs(x) < 5e-309) warning("value out of range in 'gammafn'")
    .gamma_scalar(x)
  }, x)
}

#' @internal Math
lgamma <- function(x) {
  .special_map(function(x) {
    if (.gamma_is_imprecise(x)) warning("full precision may not have been achieved in 'lgamma'")
    .lgamma(x)
  }, x)
}

factorial <- function(x) gamma(x + 1)

lfactorial <- function(x) lgamma(x + 1)

# Both climb by recurrence to where the asymptotic series holds (Abramowitz and Stegun 6.3.18 and 6.4.12), and reflect
# negative arguments.
.digamma_scalar <- .routine(function(x) {
  if (.special_is_pole(x)) return(NaN)
  total <- if (x < 0) -pi / tan(pi * (x - .rint(x))) else 0
  if (x < 0) x <- 1 - x
  for (k in 1:10) {
    if (x >= 10) break
    total <- total - 1 / x
    x <- x + 1
  }
  w <- 1 / (x * x)
  series <- w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - w * (1 / 240 - w * (1 / 132 - w * (691 / 32760 - w / 12))))))
  total + .log(x) - 0.5 / x - series
})

.trigamma_scalar <- .routine(function(x) {
  if (.special_is_pole(x)) return(Inf)
  z <- if (x < 0) 1 - x else x
  total <- 0
  for (k in 1:15) {
    if (z >= 15) break
    total <- total + 1 / (z * z)
    z <- z + 1
  }
  w <- 1 / (z * z)
  series <- w * (1 / 6 - w * (1 / 30 - w * (1 / 42 - w * (1 / 30 - w * (5 / 66 - w * 691 / 2730)))))
  total <- total + (1 + 0.5 / z + series) / z
  if (x < 0) (pi / sin(pi * (x - .rint(x))))^2 - total else total
})

#' @internal Math
digamma <- function(x) .special_map(.digamma_scalar, x)

#' @internal Math
trigamma <- function(x) .special_map(.trigamma_scalar, x)

.lbeta_scalar <- .routine(function(a, b) {
  if (a < 0 || b < 0) return(NaN)
  if (a == 0 || b == 0) return(Inf)
  if (a == Inf || b == Inf) return(-Inf)
  if (a == 1 || b == 1) -.log(a * b) else .lbeta_positive(a, b)
})

beta <- function(a, b) .special_map_pair(function(a, b) exp(.lbeta_scalar(a, b)), a, b)

lbeta <- function(a, b) .special_map_pair(.lbeta_scalar, a, b)

# The logarithm of the size of choose(n, k), for whole k.
.lchoose_scalar <- .routine(function(n, k) {
  if (k < 2) return(if (k < 0) -Inf else if (k == 0) 0 else .log(abs(n)))
  if (n < 0) n <- k - n - 1
  if (!.count_is_fractional(n)) {
    n <- .rint(n)
    if (is.na(n - k)) return(NaN)
    if (n - k < 2) return(if (n < k) -Inf else if (n == k) 0 else .log(n))
  } else if (n < k - 1) {
    return(.lgamma(n + 1) - .lgamma(k + 1) - .lgamma(n - k + 1))
  }
  -.log(n + 1) - .lbeta_scalar(n - k + 1, k + 1)
})

.choose_scalar <- .routine(function(n, k) {
  whole <- !.count_is_fractional(n)
  sign <- 1
  if (k >= 30 && n < 0) {
    if (.special_is_odd(k)) sign <- -1
    n <- k - n - 1
  }
  if (is.na(n - k) && n > 0) return(NaN)
  if (whole && n >= 0 && .rint(n) - k < k) k <- .rint(n) - k
  if (k < 0) return(0)
  value <- 1
  if (k < 30) {
    for (j in seq_len(as.integer(k))) value <- value * ((n - (j - 1L)) / j)
  } else {
    value <- .gamma_sign(n - k + 1) * exp(.lchoose_scalar(n, k))
  }
  sign * if (whole && k > 0) .rint(value) else value
})

.choose_map <- function(f, n, k) {
  .special_map_pair(function(n, k) {
    whole <- .rint(k)
    if (abs(k) < Inf && abs(k - whole) > 1e-7) {
      warning("'k' (", sprintf("%.2f", k), ") must be integer, rounded to ", sprintf("%.0f", whole))
    }
    f(n, whole)
  }, n, k)
}

choose <- function(n, k) .choose_map(.choose_scalar, n, k)

lchoose <- function(n, k) .choose_map(.lchoose_scalar, n, k)
