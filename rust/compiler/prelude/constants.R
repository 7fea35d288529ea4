# R's built-in constants, and the small questions that every topic may ask.

pi <- 3.141592653589793
`T` <- TRUE # nolint: T_and_F_symbol_linter.
`F` <- FALSE # nolint: T_and_F_symbol_linter.

letters <- c(
  "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m",
  "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z"
)
LETTERS <- c(
  "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M",
  "N", "O", "P", "Q", "R", "S", "T", "U", "V", "W", "X", "Y", "Z"
)
month.abb <- c("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
month.name <- c(
  "January", "February", "March", "April", "May", "June",
  "July", "August", "September", "October", "November", "December"
)

# The fields that IEEE 754 doubles and 32-bit integers fix on every platform.
.Machine <- list(
  double.eps = 2.220446049250313e-16, double.neg.eps = 1.1102230246251565e-16,
  double.xmin = 2.2250738585072014e-308, double.xmax = 1.7976931348623157e308,
  double.base = 2L, double.digits = 53L, double.rounding = 5L, double.guard = 0L,
  double.ulp.digits = -52L, double.neg.ulp.digits = -53L, double.exponent = 11L,
  double.min.exp = -1022L, double.max.exp = 1024L, integer.max = 2147483647L
)

# The spacing of the reals that a kernel computes with, which are floats in single precision.
.epsilon <- function() if (.is_single()) 1.1920928955078125e-7 else 2.220446049250313e-16

# A relative tolerance, or the finest that floats can meet.
.within_reach <- function(tolerance) if (.is_single() && tolerance < 2 * .epsilon()) 2 * .epsilon() else tolerance

# The greatest real that fits an integer. As a float, 2^31 - 1 would be rounded up.
.largest_count <- function() if (.is_single()) 2147483520 else 2147483647

.in_team <- function() .crew() == "team"

.in_lanes <- function() .crew() == "lanes"

.shares_loops <- function() .crew() == "team" || .crew() == "loop lanes"

# For an odd case that would put members or lanes out of step, as a draw that is skipped does.
.rarely_in_step <- function(condition) if (.crew() == "alone") condition else .rarely(condition)

# A length that is known to be valid, in a form that needs no check.
.sure_length <- function(n) .lesser(.greater(as.integer(n), 0L), 2146435071L)

# For an odd case in which R gives a warning ahead of its error. Only a handler could tell.
.leave_if_handled <- function(condition) {
  if (.has_handlers() && isTRUE(condition)) .leave_to_r("A handler is owed a warning about an argument.")
}

# An iteration stops once its value is close enough, however far off its slopes still are.
.refuse_derivative <- function(what) {
  if (.is_differentiated()) {
    .refuse(paste(what, "iterates to a tolerance, and has no exact derivative."), "Use numDeriv for this function.")
  }
}

# `values[places]` for plain values, and places that are known to be in range.
.values_at <- function(values, places) .generate(length(places), function(k) .at(values, .at(places, k)))

.is_real <- function(x) (is.double(x) || is.integer(x) || is.logical(x)) && !inherits(x, "factor")
