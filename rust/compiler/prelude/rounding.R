# Rounding to decimal places and to significant digits.

# Exact up to 10^22, which a device's pow() need not be. Beyond that, `low` carries the rounding errors.
.power_of_ten <- .routine(function(exponent) {
  high <- 1
  low <- 0
  left <- abs(exponent)
  while (left > 0) {
    step <- if (left >= 4) 1e4 else 10
    left <- left - if (left >= 4) 4 else 1
    product <- high * step
    low <- low * step + .fma(high, step, -product)
    high <- product
  }
  if (exponent < 0) 1 / (high + low) else high + low
})

# Of the decimals on either side of `x`, the one whose double is nearer; the even one if they tie.
.round_decimal <- .routine(function(x, digits) {
  if (is.na(x) || is.na(digits)) return(.missing_of(x, digits))
  size <- abs(x)
  places <- floor(digits + 0.5)
  if (size == Inf || size == 0 || places > 323) return(x)
  if (places < -308) return(0)
  if (places == 0) return(.rint(x))
  # A double has no digits to lose beyond its fifteenth.
  if (places + (.ilogb(size) + 0.5) * 0.3010299956639812 > 15) return(x)
  scale <- .power_of_ten(if (places > 308) 308 else places)
  extra <- if (places > 308) .power_of_ten(places - 308) else 1
  scaled <- size * scale * extra
  below <- floor(scaled) / scale / extra
  above <- ceiling(scaled) / scale / extra
  down <- size - below < above - size || (size - below == above - size && floor(scaled) %% 2 == 0)
  nearest <- if (down) below else above
  if (x < 0) -nearest else nearest
})

.round_significant <- .routine(function(x, digits) {
  if (is.na(x) || is.na(digits)) return(.missing_of(x, digits))
  kept <- if (digits < 1) 1 else floor(digits + 0.5)
  if (abs(x) == Inf || x == 0 || kept > 22) return(x)
  places <- kept - 1 - floor(log10(abs(x)))
  scale <- .power_of_ten(if (places > 308) 308 else abs(places))
  if (places <= 0) return(.rint(x / scale) * scale)
  extra <- if (places > 308) .power_of_ten(places - 308) else 1
  .rint(x * scale * extra) / scale / extra
})

.round_each <- function(x, digits, rule) {
  .check_real_operand(x)
  .check_real_operand(digits)
  if (length(digits) == 0L && length(x) > 0L) .leave_to_r("There are no digits to round to.")
  .elementwise(function(v, d) rule(as.double(v), as.double(d)), x, digits)
}

#' @internal Math @primitive
round <- function(x, digits = 0) {
  if (is.complex(x)) return(.elementwise(.complex, round(Re(x), digits), round(Im(x), digits)))
  if (!missing(digits)) return(.round_each(x, digits, .round_decimal))
  .check_math_operand(x)
  .elementwise(function(v) if (!is.double(v) || is.na(v)) as.double(v) else .rint(v), x)
}

#' @internal Math @primitive
signif <- function(x, digits = 6) {
  .round_each(x, digits, .round_significant)
}

#' @forces digits x @single digits
zapsmall <- function(x, digits) {
  if (missing(digits)) .refuse("zapsmall() reads options(\"digits\") by default.", "Pass `digits`.")
  largest <- .greatest(.replace_missing(as.double(abs(x)), 0))
  if (largest == Inf && digits == Inf) .leave_to_r("zapsmall() is given infinite values and digits.")
  round(x, if (largest > 0) max(0, digits - log10(largest)) else as.double(digits))
}
