# Functions that reduce vectors to a value. Each reads its argument once, so that it fuses.

.summary_operand <- function(x, name) {
  if (inherits(x, "ordered")) .refuse("Summaries of an ordered factor cannot be compiled.", "Use as.integer().")
  if (inherits(x, "factor")) stop("'", name, "' not meaningful for factors")
  if (inherits(x, "data.frame")) return(.bare(.data_frame_matrix(x)))
  if (is.list(x)) {
    if (length(x) > 0L || (name != "any" && name != "all")) stop("invalid 'type' (list) of argument")
    return(logical(0L))
  }
  if (is.null(x)) logical(0L) else .bare(x)
}

.sum_of <- function(x, na.rm) {
  if (is.character(x)) stop("invalid 'type' (character) of argument")
  if (is.complex(x)) {
    z <- if (na.rm) .replace_missing(x, 0i) else x
    return(.complex(.sum(Re(z)), .sum(Im(z))))
  }
  .sum(if (na.rm) .replace_missing(as.double(x), 0) else as.double(x))
}

# An integer where it fits one, and otherwise a double.
.sum_of_integers <- function(x, na.rm) {
  tally <- .whole_sum(x)
  if (!na.rm && .at(tally, 2L) > 0L) return(NA_integer_)
  if (.rarely(is.na(.at(tally, 1L)))) .sum_of(x, TRUE) else .at(tally, 1L)
}

# R goes on in doubles once the total after any operand is no integer, even if later ones bring it back.
.sum_of_integers_in_turn <- function(operands, na.rm) {
  total <- 0L
  has_missing <- FALSE
  has_overflowed <- FALSE
  for (x in operands) {
    tally <- .whole_sum(c(total, x))
    has_missing <- has_missing || (!na.rm && .at(tally, 2L) > 0L)
    has_overflowed <- has_overflowed || (!has_missing && is.na(.at(tally, 1L)))
    total <- .at(tally, 1L)
  }
  if (.rarely(has_overflowed)) return(.sum_of(unlist(operands, use.names = FALSE), na.rm))
  if (has_missing) NA_integer_ else total
}

#' @internal Summary @takes data.frame @ignores ts @primitive
sum <- function(..., na.rm = FALSE) {
  operands <- lapply(list(...), .summary_operand, "sum")
  if (length(operands) == 0L) return(0L)
  whole <- TRUE
  for (x in operands) whole <- whole && .stored_whole(x)
  if (whole && length(operands) == 1L) return(.sum_of_integers(operands[[1L]], na.rm))
  if (whole) return(.sum_of_integers_in_turn(operands, na.rm))
  total <- NULL
  for (x in operands) total <- if (is.null(total)) .sum_of(x, na.rm) else total + .sum_of(x, na.rm)
  total
}

.trimmed_mean <- function(x, trim) {
  if (is.complex(x)) stop("trimmed means are not defined for complex data")
  n <- length(x)
  if (n == 0L) return(NaN)
  if (anyNA(x)) return(NA_real_)
  if (.rarely(trim >= 0.5)) return(median(x))
  dropped <- as.integer(floor(n * trim))
  sorted <- sort(as.double(x))
  .sum(.generate(n - 2L * dropped, function(i) .at(sorted, i + dropped)), n - 2L * dropped)
}

#' @generic @takes data.frame @ignores ts @forces x na.rm trim
mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!is.numeric(x) && !is.logical(x) && !is.complex(x)) {
    warning("argument is not numeric or logical: returning NA")
    return(NA_real_)
  }
  if (!is.numeric(trim) || length(trim) != 1L) stop("'trim' must be numeric of length one")
  values <- if (isTRUE(na.rm)) .keep(x, !is.na(x)) else .bare(x)
  if (trim > 0) return(.trimmed_mean(values, trim))
  n <- length(values)
  if (is.complex(x)) .complex(.sum(Re(values), n), .sum(Im(values), n)) else .sum(as.double(values), n)
}

.extreme_of <- function(x, greatest) {
  if (.known_scalar(x)) .at(x, 1L) else if (greatest) .greatest(x) else .least(x)
}

.extreme_string <- function(x, na.rm, greatest) {
  keys <- .collation_key(x)
  position <- if (greatest) .which_greatest(keys) else .which_least(keys)
  if (!na.rm && anyNA(x)) return(NA_character_)
  if (position == 0L) .leave_to_r("There are no strings to compare.")
  .at(x, position)
}

.extreme <- function(items, na.rm, greatest) {
  name <- if (greatest) "max" else "min"
  operands <- lapply(items, .summary_operand, name)
  type <- .common_type(operands, "integer")
  if (type == "character") return(.extreme_string(unlist(operands), na.rm, greatest))
  if (type == "complex") stop("invalid 'type' (complex) of argument")
  far_end <- if (type == "integer") 2147483647L else Inf
  neutral <- if (greatest) -far_end else far_end
  best <- NULL
  seen <- FALSE
  for (operand in operands) {
    x <- .as_type(operand, type)
    present <- if (na.rm) .count(!is.na(x)) else length(x)
    seen <- present > 0L || seen
    part <- .extreme_of(if (na.rm) .replace_missing(x, neutral) else x, greatest)
    best <- if (is.null(best)) part else .extreme_of(c(best, part), greatest)
  }
  if (.rarely(!seen)) {
    if (greatest) {
      warning("no non-missing arguments to max; returning -Inf")
      return(-Inf)
    }
    warning("no non-missing arguments to min; returning Inf")
    return(Inf)
  }
  best
}

#' @internal Summary @takes data.frame @ignores ts @primitive
max <- function(..., na.rm = FALSE) .extreme(list(...), na.rm, TRUE)

#' @internal Summary @takes data.frame @ignores ts @primitive
min <- function(..., na.rm = FALSE) .extreme(list(...), na.rm, FALSE)

#' @internal Summary @takes data.frame @ignores ts @primitive
range <- function(..., na.rm = FALSE, finite = FALSE) {
  flatten <- function(x) .summary_operand(if (is.list(x)) unlist(x, use.names = FALSE) else x, "range")
  x <- unlist(lapply(list(...), flatten), use.names = FALSE)
  if (finite) x <- .keep(x, is.finite(x))
  c(min(x, na.rm = na.rm), max(x, na.rm = na.rm))
}

# Three-valued logic as a maximum: 2 where a value equals `decisive`, 1 for NA and 0 otherwise.
.logical_verdict <- function(items, decisive, na.rm) {
  verdict <- 0L
  for (item in items) {
    x <- .summary_operand(item, if (decisive) "any" else "all")
    if (!.stored_whole(x) && verdict < 2L && length(x) > 0L) {
      warning(paste0("coercing argument of type '", typeof(x), "' to logical"))
    }
    grades <- .elementwise(function(v) if (is.na(v)) 1L else if (v == decisive) 2L else 0L, as.logical(x))
    verdict <- .greater_count(verdict, .extreme_of(grades, TRUE))
  }
  if (verdict == 2L) decisive else if (verdict == 1L && !na.rm) NA else !decisive
}

#' @internal Summary @takes data.frame @primitive
any <- function(..., na.rm = FALSE) .logical_verdict(list(...), TRUE, na.rm)

#' @internal Summary @takes data.frame @primitive
all <- function(..., na.rm = FALSE) .logical_verdict(list(...), FALSE, na.rm)

#' @internal @takes factor data.frame @ignores ts @primitive
anyNA <- function(x, recursive = FALSE) {
  if (!is.list(x)) return(!is.null(x) && .count(is.na(.bare(x))) > 0L)
  deep <- recursive || inherits(x, "data.frame")
  found <- FALSE
  for (item in unclass(x)) {
    if (deep || (!is.list(item) && length(item) == 1L)) found <- anyNA(item, recursive) || found
  }
  found
}

.which_extreme <- function(x, greatest) {
  if (is.list(x)) .refuse("which.min() and which.max() cannot be compiled for a list.", "Use unlist() first.")
  values <- if (is.integer(x)) .bare(x) else as.double(x)
  position <- if (greatest) .which_greatest(values) else .which_least(values)
  if (.rarely(position == 0L)) return(integer(0L))
  if (is.null(names(x))) position else .with_names(position, .at(names(x), position))
}

#' @ignores ts
which.min <- function(x) .which_extreme(x, FALSE)

#' @ignores ts
which.max <- function(x) .which_extreme(x, TRUE)
