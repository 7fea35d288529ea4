# Elementary functions that are not built into the compiler.

.warned_nan <- function() {
  warning("NaNs produced")
  NaN
}

# Some devices turn NA into NaN inside their maths functions, so missing values go round them.
.real_map <- function(x, f) {
  .check_real_operand(x)
  .elementwise(function(v) if (is.na(v)) as.double(v) else f(as.double(v)), x)
}

.log_in_base <- function(x, base) {
  if (is.na(x) || is.na(base)) return(.missing_of(x, base))
  is_base <- function(usual) !.is_differentiated() && base == usual
  value <- if (is_base(10)) .quietly(log10(x)) else if (is_base(2)) .quietly(log2(x)) else .log(x) / .log(base)
  if (is.na(value)) .warned_nan() else value
}

#' @internal Math @primitive
log <- function(x, base = exp(1)) {
  if (missing(base)) {
    if (is.complex(x)) return(.elementwise(.complex_log, x))
    return(.real_map(x, function(v) if (v < 0) .warned_nan() else .log(v)))
  }
  .check_math_operand(x)
  .check_math_operand(base)
  if (is.complex(x) || is.complex(base)) {
    return(.elementwise(function(z, b) .complex_log(as.complex(z)) / .complex_log(as.complex(b)), x, base))
  }
  .real_pairs(.log_in_base, x, base)
}

logb <- function(x, base = exp(1)) if (missing(base)) log(x) else log(x, base)

#' @internal Math
sign <- function(x) .real_map(x, function(v) if (v > 0) 1 else if (v < 0) -1 else 0)

atan2 <- function(y, x) {
  .check_real_operand(y)
  .check_real_operand(x)
  angle <- function(a, b) if (is.na(a) || is.na(b)) .missing_of(a, b) else .atan2(a, b)
  .real_pairs(angle, y, x)
}

# What is left of `x` after whole periods, in (-period / 2, period / 2]. Exact, as the period is 1 or 2.
.centred_turn <- function(x, period) {
  rest <- x - period * .rint(x / period)
  if (rest == -period / 2) -rest else rest
}

#' @internal Math
sinpi <- function(x) {
  .real_map(x, function(v) {
    if (abs(v) == Inf) return(.warned_nan())
    turn <- .centred_turn(v, 2)
    if (.is_differentiated()) return(sin(pi * turn))
    if (turn == 0 || turn == 1) 0 else if (abs(turn) == 0.5) 2 * turn else sin(pi * turn)
  })
}

#' @internal Math
cospi <- function(x) {
  .real_map(x, function(v) {
    if (abs(v) == Inf) return(.warned_nan())
    if (.is_differentiated()) return(cos(pi * .centred_turn(v, 2)))
    turn <- abs(.centred_turn(v, 2))
    if (turn == 0.5) 0 else if (turn == 0 || turn == 1) 1 - 2 * turn else cos(pi * turn)
  })
}

#' @internal Math
tanpi <- function(x) {
  .real_map(x, function(v) {
    if (abs(v) == Inf) return(.warned_nan())
    turn <- .centred_turn(v, 1)
    if (.is_differentiated() && abs(turn) < 0.5) return(tan(pi * turn))
    if (turn == 0.5) .warned_nan() else if (turn == 0 || abs(turn) == 0.25) 4 * turn else tan(pi * turn)
  })
}
