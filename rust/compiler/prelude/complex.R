# Complex numbers. The private functions take and give scalars.

# Where no square leaves the range, Borges' corrected root (2019) is rounded as C's `hypot` is, and has a vector form.
.complex_abs <- function(z) {
  if (is.na(z) && !is.infinite(z)) return(Re(z) + Im(z))
  is_wide <- isTRUE(abs(Re(z)) >= abs(Im(z)))
  long <- abs(if (is_wide) Re(z) else Im(z))
  short <- if (is_wide) Im(z) else Re(z)
  limit <- if (.is_single()) 1e12 else 1e140
  if (!isTRUE(long < limit && long > 1 / limit)) return(.hypot(Re(z), Im(z)))
  root <- .quietly(sqrt(.fma(long, long, short * short)))
  square <- root * root
  excess <- .fma(-short, short, square - long * long) + .fma(root, root, -square) - .fma(long, long, -(long * long))
  root - excess / (2 * root)
}

.complex_argument <- function(z) if (is.na(z)) Re(z) + Im(z) else .atan2(Im(z), Re(z))

.complex_polar <- function(modulus, angle) .quietly(.complex(modulus * cos(angle), modulus * sin(angle)))

# Smith's method (1962), which scales by the larger part of the divisor so that no square overflows.
.complex_divide <- function(a, b) {
  re <- Re(b)
  im <- Im(b)
  if (is.na(b)) return(.complex(re + im, re + im))
  if (re == 0 && im == 0) return(.complex(Re(a) / re, Im(a) / re))
  if (is.infinite(b) && is.finite(a)) return(0i)
  if (abs(re) >= abs(im)) {
    ratio <- im / re
    scale <- re + im * ratio
    .complex((Re(a) + Im(a) * ratio) / scale, (Im(a) - Re(a) * ratio) / scale)
  } else {
    ratio <- re / im
    scale <- re * ratio + im
    .complex((Re(a) * ratio + Im(a)) / scale, (Im(a) * ratio - Re(a)) / scale)
  }
}

.complex_whole_power <- function(z, k) {
  if (k == 1L) return(z)
  if (k == 2L) return(z * z)
  result <- .complex(1, 0)
  left <- abs(k)
  while (left > 0L) {
    if (left %% 2L == 1L) result <- result * z
    left <- left %/% 2L
    z <- z * z
  }
  if (k < 0L) .complex_divide(.complex(1, 0), result) else result
}

.complex_power <- function(a, b) {
  if (is.na(b)) return(a * b)
  k <- Re(b)
  if (Im(b) == 0 && k == 0) return(.complex(1, 0))
  if (Im(b) == 0 && k == 2) return(a * a)
  if (!is.na(a) && a == 0i) return(if (Im(b) == 0) .complex(0^k, 0) else .complex(NaN, NaN))
  if (Im(b) == 0 && k == floor(k) && abs(k) <= 65536) return(.complex_whole_power(a, as.integer(k)))
  .complex_exp(b * .complex_log(a))
}

.complex_exp <- function(z) {
  if (!is.na(z) && Im(z) == 0) .complex(exp(Re(z)), Im(z)) else .complex_polar(exp(Re(z)), Im(z))
}

.complex_log <- function(z) if (is.na(z)) z * z else .complex(.log(.complex_abs(z)), .complex_argument(z))

# The larger part comes from a sum of positive terms, and the other from it, so nothing cancels.
.complex_sqrt <- function(z) {
  if (is.na(z)) return(z * z)
  re <- Re(z)
  im <- Im(z)
  if (abs(im) == Inf) return(.complex(Inf, im))
  if (re == 0 && im == 0) return(.complex(0, im))
  larger <- .quietly(sqrt(abs(re) / 2 + .hypot(re, im) / 2))
  smaller <- im / (2 * larger)
  if (re >= 0) .complex(larger, smaller) else .complex(abs(smaller), if (im < 0 || 1 / im < 0) -larger else larger)
}

.complex_sin <- function(z) .quietly(.complex(sin(Re(z)) * cosh(Im(z)), cos(Re(z)) * sinh(Im(z))))
.complex_cos <- function(z) .quietly(.complex(cos(Re(z)) * cosh(Im(z)), -sin(Re(z)) * sinh(Im(z))))
.complex_sinh <- function(z) .quietly(.complex(sinh(Re(z)) * cos(Im(z)), cosh(Re(z)) * sin(Im(z))))
.complex_cosh <- function(z) .quietly(.complex(cosh(Re(z)) * cos(Im(z)), sinh(Re(z)) * sin(Im(z))))

#' @forces length.out real/modulus/argument imaginary/modulus/argument argument modulus
complex <- function(length.out = 0L, real = numeric(), imaginary = numeric(), modulus = 1, argument = 0) {
  least <- .as_count(length.out, "invalid length")
  if (missing(modulus) && missing(argument)) {
    part <- function(x, i) if (length(x) == 0L) 0 else as.double(.recycled_at(x, i))
    n <- .greater_count(least, .greater_count(length(real), length(imaginary)))
    return(.generate(n, function(i) .complex(part(real, i), part(imaginary, i))))
  }
  if (.rarely(length(modulus) == 0L || length(argument) == 0L)) .leave_to_r("A modulus or an argument is empty.")
  n <- .greater_count(least, .greater_count(length(modulus), length(argument)))
  .elementwise(.complex_polar, as.double(rep_len(modulus, n)), as.double(rep_len(argument, n)))
}

#' @internal Complex
Mod <- function(z) if (is.complex(z)) .elementwise(.complex_abs, z) else .real_map(z, abs)

#' @internal Complex
Arg <- function(z) {
  if (is.complex(z)) .elementwise(.complex_argument, z) else .real_map(z, function(v) if (v >= 0) 0 else pi)
}

#' @internal Complex
Conj <- function(z) {
  if (is.complex(z)) .elementwise(function(v) .complex(Re(v), -Im(v)), z) else .real_map(z, identity)
}
