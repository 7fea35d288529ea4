# The parts of `%%` and `%/%` on doubles that the compiler calls for each pair of values.

# Beyond this quotient, R's result depends on the rounding of the host's extended precision.
.largest_exact_quotient <- 9007199254740992

# Whether `rest` lies on the other side of zero from `b`, as it does when the quotient was rounded up.
.overshoots <- function(rest, b) .quietly(if (b > 0) rest < 0 else rest > 0)

.real_modulo <- function(a, b) {
  .quietly({
    if (b == 0) return(NaN)
    quotient <- floor(a / b)
    if (abs(quotient) > .largest_exact_quotient && abs(a) < Inf) .leave_to_r("a modulus lost its accuracy")
    # A float may hold only the leading digits of the quotient, but what they leave is exact.
    while (.is_single() && abs(quotient) > 8388608 && abs(a) < Inf) {
      a <- .fma(-quotient, b, a)
      quotient <- floor(a / b)
    }
    rest <- if (abs(b) == Inf && abs(a) < Inf) a else .fma(-quotient, b, a)
    if (.overshoots(rest, b)) rest + b else rest
  })
}

.real_quotient <- function(a, b) {
  .quietly({
    quotient <- floor(a / b)
    rest <- if (abs(b) == Inf) a else .fma(-quotient, b, a)
    # Adding zero drops the sign of a zero, which R's quotient never has.
    if (abs(quotient) <= 2 / .epsilon() && .overshoots(rest, b)) quotient - 1 else quotient + 0
  })
}
