# Factors.

#' @takes any
is.factor <- function(x) inherits(x, "factor")

#' @takes any
is.ordered <- function(x) inherits(x, "ordered")

#' @generic @takes any
levels <- function(x) attr(x, "levels")

#' @takes any
nlevels <- function(x) length(attr(x, "levels"))

#' @makes factor ordered
.factor_build <- function(codes, levels, ordered) {
  attr(codes, "levels") <- levels
  class(codes) <- if (ordered) c("ordered", "factor") else "factor"
  codes
}

.factor_like <- function(codes, x) .factor_build(codes, levels(x), is.ordered(x))

.factor_check_levels <- function(x) {
  if (is.factor(x) && .rarely(anyNA(levels(x)))) .leave_to_r("A factor has NA as a level.")
}

# `as.character()` for labels: fractions get strings that matter only if someone looks at them.
.factor_labels <- function(values) {
  if (is.factor(values)) return(as.character.factor(values))
  if (is.character(values)) return(.bare(values))
  .generate(length(values), function(i) {
    value <- .at(values, i)
    if (is.na(value)) {
      if (is.nan(value)) "NaN" else NA_character_
    } else if (is.logical(value)) {
      if (value) "TRUE" else "FALSE"
    } else if (is.integer(value) || (value == floor(value) && abs(value) <= .largest_count())) {
      as.character(value)
    } else {
      .unknown_strings(1L)
    }
  })
}

# R tells levels apart by their first 15 digits.
.factor_print_alike <- function(a, b) a != b & abs(a - b) < 1e-14 * abs(a)

.factor_leave_close_values <- function(count) {
  if (.rarely(count > 0L)) .leave_to_r("Two values of a factor agree to about 15 digits.")
}

# The codes and sorted levels of `x`, without the values in `exclude`.
.factor_encode <- function(x, exclude) {
  values <- .set_plain(unclass(x))
  shown <- .set_plain(x)
  first <- .set_first(values)
  distinct <- .keep(seq_along(values), first == seq_along(values))
  if (!is.null(exclude)) distinct <- .keep(distinct, .set_match(shown[distinct], exclude) == 0L)
  sorted <- .sort_positions(distinct, list(.sort_key(values)), FALSE, TRUE)
  if (is.double(values)) {
    .factor_leave_close_values(.count(.generate(length(sorted), function(k) {
      k > 1L && .factor_print_alike(.at(values, .at(sorted, k - 1L)), .at(values, .at(sorted, k)))
    })))
  }
  code_at <- .generate(length(values), function(i) NA_integer_)
  for (k in seq_along(sorted)) .at(code_at, .at(sorted, k)) <- k
  list(
    codes = .generate(length(values), function(i) .at(code_at, .at(first, i))),
    levels = .factor_labels(shown[sorted])
  )
}

# The codes of `x` among given levels.
.factor_lookup <- function(x, levels) {
  as_numbers <- .r_version() >= 405L && !is.character(x) && !is.factor(x) && !is.character(levels)
  if (!as_numbers && is.logical(x) != is.logical(levels)) return(match(.factor_labels(x), .factor_labels(levels)))
  # As text, the double 100000 is "1e+05" and the integer is not.
  if (!as_numbers && is.numeric(x) && is.numeric(levels) && typeof(x) != typeof(levels)) {
    is_round <- abs(levels) >= 1e5 & levels == 1e5 * floor(levels / 1e5)
    if (.rarely(.count(is_round) > 0L)) .leave_to_r("Integers and doubles may be written differently as levels.")
  }
  codes <- match(x, levels)
  if (is.numeric(x) && is.numeric(levels) && (is.double(x) || is.double(levels))) {
    .factor_leave_close_values(.count(.generate(length(x), function(i) {
      is.na(.at(codes, i)) && .count(.factor_print_alike(as.double(.at(x, i)), levels)) > 0L
    })))
  }
  codes
}

# Gives the levels new labels, and merges those that get the same one.
.factor_relabel <- function(codes, labels) {
  labels <- .set_plain(labels)
  first <- .set_first(labels)
  fresh <- first == seq_along(labels)
  numbers <- .running_count(fresh)
  list(codes = numbers[first][codes], levels = .factor_labels(.keep(labels, fresh)))
}

#' @takes factor @forces x ordered levels exclude labels
factor <- function(x = character(), levels, labels = levels, exclude = NA, ordered = is.ordered(x), nmax = NA) {
  if (!missing(nmax)) .refuse("`factor()` cannot take `nmax`.", "Leave it out.")
  if (missing(levels)) {
    if (is.logical(exclude) && !is.logical(x) && .count(!is.na(exclude)) > 0L) .leave_to_r("A logical is excluded.")
    coded <- .factor_encode(x, exclude)
  } else {
    given <- .set_plain(levels)
    kept <- .keep(given, .set_match(given, exclude) == 0L)
    if (missing(labels)) {
      repeated <- anyDuplicated(kept)
      if (repeated > 0L) stop("factor level [", repeated, "] is duplicated")
    }
    coded <- list(codes = .factor_lookup(x, kept), levels = .factor_labels(kept))
  }
  if (!missing(labels)) {
    count <- length(coded$levels)
    if (length(labels) == count) {
      coded <- .factor_relabel(coded$codes, labels)
    } else if (length(labels) == 1L) {
      coded <- list(codes = coded$codes, levels = .unknown_strings(count))
    } else {
      stop("invalid 'labels'; length ", length(labels), " should be 1 or ", count)
    }
  }
  codes <- coded$codes
  names(codes) <- names(x)
  .factor_build(codes, coded$levels, ordered)
}

#' @takes factor
as.factor <- function(x) if (is.factor(x)) x else factor(x)

#' @takes factor
ordered <- function(x = character(), ...) factor(x, ..., ordered = TRUE)

#' @internal @takes factor @primitive
`levels<-` <- function(x, value) {
  if (!is.factor(x)) {
    if (anyDuplicated(value) > 0L) .leave_to_r("A new level is repeated.")
    attr(x, "levels") <- value
    return(x)
  }
  if (is.list(value)) .refuse("New levels are compiled only as a vector.")
  if (length(value) < nlevels(x)) stop("number of levels differs")
  if (.rarely(.count(is.na(value)) > 0L)) .leave_to_r("A new level of a factor is missing.")
  coded <- .factor_relabel(.bare(x), value)
  result <- .like(coded$codes, x)
  attr(result, "levels") <- coded$levels
  result
}

# Where R matches a factor's labels again, missing values join a level that is NA.
.factor_missing_as_level <- function(codes, levels) {
  if (.rarely(anyNA(levels))) .replace_missing(codes, match(NA, levels)) else codes
}

.factor_drop_unused <- function(x) {
  old <- .factor_missing_as_level(.bare(x), levels(x))
  used <- .table_count(old, nlevels(x)) > 0L
  codes <- .running_count(used)[old]
  names(codes) <- names(x)
  .factor_build(codes, .keep(levels(x), used), is.ordered(x))
}

#' @generic @takes factor data.frame
droplevels <- function(x, ...) {
  if (...length() > 0L) .refuse("`droplevels()` cannot take further arguments.")
  if (is.factor(x)) return(.factor_drop_unused(x))
  if (!is.data.frame(x)) .refuse("`droplevels()` needs a factor or a data frame.")
  columns <- lapply(.frame_items(x), function(column) if (is.factor(column)) .factor_drop_unused(column) else column)
  .frame_like(columns, x)
}

#' @takes factor
as.character.factor <- function(x, ...) {
  if (!is.factor(x)) stop("attempting to coerce non-factor")
  .bare(levels(x))[.bare(x)]
}

.factor_codes <- function(x) {
  codes <- .bare(x)
  names(codes) <- names(x)
  codes
}

# Part of a factor keeps its contrasts and its class.
.factor_part <- function(codes, x) {
  attr(codes, "contrasts") <- attr(x, "contrasts")
  attr(codes, "levels") <- attr(x, "levels")
  class(codes) <- oldClass(x)
  codes
}

#' @takes factor
`[.factor` <- function(x, i, ..., drop = FALSE) {
  if (...length() > 0L) stop("incorrect number of dimensions")
  result <- if (missing(i)) x else .factor_part(unclass(x)[i], x)
  if (drop) .factor_drop_unused(result) else result
}

#' @takes factor
`[[.factor` <- function(x, i) .factor_part(unclass(x)[[i]], x)

#' @takes factor
`[<-.factor` <- function(x, i, value) {
  replacement <- match(value, levels(x))
  if (.count(is.na(replacement) & !is.na(.set_plain(value))) > 0L) warning("invalid factor level, NA generated")
  codes <- unclass(x)
  if (missing(i)) codes[] <- replacement else codes[i] <- replacement
  class(codes) <- oldClass(x)
  codes
}

#' @takes factor
`[[<-.factor` <- function(x, i, value) {
  if (length(i) != 1L || length(value) != 1L) .leave_to_r("`[[<-` on a factor got other than one value.")
  `[<-.factor`(x, i, value)
}

# The operator named `op`, for the `Ops` methods.
.ops_apply <- function(op, a, b) {
  switch(op,
    "+" = a + b, "-" = a - b, "*" = a * b, "/" = a / b, "^" = a^b, "%%" = a %% b, "%/%" = a %/% b,
    "==" = a == b, "!=" = a != b, "<" = a < b, "<=" = a <= b, ">" = a > b, ">=" = a >= b, "&" = a & b, "|" = a | b
  )
}

.ops_is_ordering <- function(op) op == "<" || op == "<=" || op == ">" || op == ">="

# The operand of `==` as strings, in which a missing level is a value like any other.
.factor_comparand <- function(x) {
  if (!is.factor(x)) return(if (is.character(x)) x else .like(.factor_labels(x), x))
  labels <- levels(x)
  .generate(length(labels), function(k) if (is.na(.at(labels, k))) "  NA " else .at(labels, k))[.bare(x)]
}

.factor_operator <- function(e1, e2, op) {
  ordered <- is.ordered(e1) || (!missing(e2) && is.ordered(e2))
  both <- !missing(e2) && is.factor(e1) && is.factor(e2)
  if (both && is.ordered(e1) != is.ordered(e2)) .refuse("An ordered factor cannot be compared with an unordered one.")
  if (op == "==" || op == "!=") {
    if (both && !setequal(levels(e1), levels(e2))) stop("level sets of factors are different")
    return(.ops_apply(op, .factor_comparand(e1), .factor_comparand(e2)))
  }
  if (ordered && .ops_is_ordering(op)) {
    if (both && (nlevels(e1) != nlevels(e2) || .count(levels(e1) != levels(e2)) > 0L)) {
      stop("level sets of factors are different")
    }
    left <- if (is.factor(e1)) .bare(e1) else match(e1, levels(e2))
    right <- if (is.factor(e2)) .bare(e2) else match(e2, levels(e1))
    return(.ops_apply(op, left, right))
  }
  if (ordered) {
    warning(paste0("'", op, "' is not meaningful for ordered factors"))
  } else {
    warning(paste0("\u2018", op, "\u2019 not meaningful for factors"))
  }
  .generate(if (missing(e2) || length(e1) > length(e2)) length(e1) else length(e2), function(i) NA)
}

#' @takes factor
Ops.factor <- function(e1, e2) .factor_operator(e1, e2, .Generic)

#' @takes factor
Ops.ordered <- function(e1, e2) .factor_operator(e1, e2, .Generic)

#' @takes any
Math.factor <- function(x, ...) stop(paste0("\u2018", .Generic, "\u2019 not meaningful for factors"))

#' @takes factor
as.logical.factor <- function(x, ...) as.logical(levels(x))[.bare(x)]

# c() of a list of factors.
.factor_combine <- function(factors) {
  first <- factors[[1L]]
  all_levels <- unlist(lapply(.bare(factors), function(x) levels(x)))
  joined <- unique(all_levels)
  if (is.ordered(first)) {
    alike <- unlist(lapply(.bare(factors), function(x) is.ordered(x) && identical(levels(x), joined)))
    if (!all(alike)) .leave_to_r("Ordered factors with different levels are combined.")
  }
  codes <- unlist(lapply(.bare(factors), function(x) .with_names(match(levels(x), joined)[.bare(x)], names(x))))
  .factor_build(.factor_missing_as_level(codes, joined), joined, is.ordered(first))
}

gl <- function(n, k, length = n * k, labels = seq_len(n), ordered = FALSE) {
  codes <- rep_len(rep(seq_len(n), each = k), length)
  if (!missing(labels) && anyDuplicated(labels) > 0L) .leave_to_r("A level of a factor is repeated.")
  .factor_build(codes, .factor_labels(labels), ordered)
}

#' @generic @takes factor ordered
relevel <- function(x, ref) {
  if (is.ordered(x)) stop("'relevel' only for unordered factors")
  if (!is.factor(x)) stop("'relevel' only for (unordered) factors")
  first <- if (is.character(ref)) match(ref, levels(x)) else as.integer(ref)
  if (length(first) != 1L || is.na(first) || first < 1L || first > nlevels(x)) .leave_to_r("`ref` is not one level.")
  factor(x, c(levels(x)[first], levels(x)[-first]), exclude = NULL)
}
