# Matching, duplicates, sets and runs.

# Equality as `match()` sees it: NA equals NA, and NaN equals NaN.
.set_same <- function(a, b) {
  if (is.na(a) || is.na(b)) is.na(a) && is.na(b) && (!is.double(a) || is.nan(a) == is.nan(b)) else a == b
}

# The slot that holds the position of `value` in `table`, or else the free slot where it belongs.
.set_probe <- function(slots, table, value) {
  size <- length(slots)
  slot <- .hash(value) %% size + 1L
  while (.at(slots, slot) != 0L && !.set_same(.at(table, .at(slots, slot)), value)) {
    slot <- if (slot == size) 1L else slot + 1L
  }
  slot
}

# An open hash table of the first positions in `table`, and for each of its values that first position.
.set_index <- function(table) {
  .quietly({
    slots <- integer(2L * length(table) + 2L)
    first <- integer(length(table))
    for (i in seq_along(table)) {
      slot <- .set_probe(slots, table, .at(table, i))
      if (.at(slots, slot) == 0L) .at(slots, slot) <- i
      .at(first, i) <- .at(slots, slot)
    }
    list(slots = slots, first = first)
  })
}

.set_is_short <- function(x, limit) .is_constant(length(x)) && length(x) <= limit

.set_scan <- function(x, table) {
  # Options are tested this way, so the answer for constants must be one too.
  if (.is_constant(x) && .is_constant(table) && length(table) <= 128L) {
    position <- function(value) {
      same <- .elementwise(.set_same, .bare(table), value)
      if (.count(same) > 0L) .which_greatest(same) else 0L
    }
    return(.elementwise(position, .bare(x)))
  }
  .generate(length(x), function(i) {
    found <- 0L
    j <- 0L
    .quietly(while (found == 0L && j < length(table)) {
      j <- j + 1L
      if (.set_same(.at(table, j), .at(x, i))) found <- j
    })
    found
  })
}

# For each value of a plain vector, the position where it first occurs.
.set_first <- function(x) if (.set_is_short(x, 16L)) .set_scan(x, x) else .set_index(x)$first

.set_plain <- function(x) {
  if (is.list(x) || is.complex(x)) .refuse("Lists and complex numbers cannot be matched or compared as sets.")
  if (is.null(x)) logical(0) else if (is.factor(x)) as.character.factor(x) else .bare(x)
}

.set_as_type_with <- function(x, other) {
  if (is.character(other)) .factor_labels(x) else c(x, vector(typeof(other), 0L))
}

# `match()`, with 0 where there is none.
.set_match <- function(x, table) {
  given <- .set_plain(x)
  table <- .set_as_type_with(.set_plain(table), given)
  x <- .set_as_type_with(given, table)
  if (.set_is_short(x, 2L) || .set_is_short(table, 16L)) return(.set_scan(x, table))
  slots <- .set_index(table)$slots
  .generate(length(x), function(i) .quietly(.at(slots, .set_probe(slots, table, .at(x, i)))))
}

# The positions of many names, as a subscript finds them.
.set_look_up <- function(wanted, names) {
  found <- .set_match(wanted, names)
  .elementwise(function(name, at) if (at == 0L || is.na(name) || name == "") NA_integer_ else at, wanted, found)
}

.set_check_comparable <- function(incomparables) {
  if (!is.null(incomparables) && !(is.logical(incomparables) && identical(incomparables, FALSE))) {
    .refuse("`incomparables` is not supported.", "Remove those values first.")
  }
}

#' @takes factor @single nomatch
match <- function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  .set_check_comparable(incomparables)
  found <- .set_match(x, table)
  otherwise <- as.integer(nomatch)[1L]
  .generate(length(found), function(i) if (.at(found, i) == 0L) otherwise else .at(found, i))
}

#' @takes factor
`%in%` <- function(x, table) .set_match(x, table) > 0L

#' @takes factor
is.element <- function(el, table) .set_match(el, table) > 0L

# One plain value for each item of a vector or row of a matrix or data frame, equal where those are equal.
.set_identities <- function(x) {
  if (length(dim(x)) > 2L) .refuse("Duplicates cannot be found in an array of three or more dimensions.")
  if (length(dim(x)) == 2L && inherits(x, "table")) .refuse("Duplicates cannot be found in a two-way table.")
  if (length(dim(x)) < 2L) return(.set_plain(unclass(x)))
  n <- dim(x)[1L]
  if (.is_single() && n > 4000L) .leave_to_r("A float cannot number the pairs of so many rows.")
  ids <- numeric(n)
  refine <- function(ids, column) as.double(.set_first(ids * n + .set_first(.set_plain(unclass(column)))))
  if (is.data.frame(x)) {
    if (length(.bare(x)) == 0L) .leave_to_r("A data frame with no columns is searched for duplicates.")
    for (column in .frame_vectors(x)) ids <- refine(ids, column)
  } else {
    for (j in seq_len(dim(x)[2L])) ids <- refine(ids, .generate(n, function(i) .at(x, i, j)))
  }
  ids
}

.set_repeats <- function(x, incomparables, fromLast, ...) {
  .set_check_comparable(incomparables)
  if (...length() > 0L) .refuse("Duplicates can be found among values or rows only, with no further options.")
  ids <- .set_identities(x)
  repeats <- .set_first(if (fromLast) rev(ids) else ids) != seq_along(ids)
  if (fromLast) rev(repeats) else repeats
}

#' @generic @takes factor data.frame
duplicated <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  repeats <- .set_repeats(x, incomparables, fromLast, ...)
  if (!is.null(dim(x)) && !is.data.frame(x) && !inherits(x, "table")) {
    if (is.matrix(x) && .rarely(ncol(x) == 1L)) return(.shaped_as(repeats, x))
    dim(repeats) <- length(repeats)
    if (!is.null(dimnames(x))) dimnames(repeats) <- dimnames(x)[1L]
  }
  repeats
}

#' @generic @takes factor data.frame
anyDuplicated <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  repeats <- .set_repeats(x, incomparables, fromLast, ...)
  if (fromLast) .greatest(c(0L, .keep(seq_along(repeats), repeats))) else .set_scan(TRUE, repeats)
}

#' @generic @takes factor data.frame
unique <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  if (is.null(x)) return(NULL)
  fresh <- !.set_repeats(x, incomparables, fromLast, ...)
  if (length(dim(x)) == 2L) return(x[fresh, , drop = FALSE])
  if (length(dim(x)) == 1L && !inherits(x, "table")) return(x[fresh, drop = FALSE])
  values <- .keep(unclass(x), fresh)
  if (is.factor(x)) .factor_like(values, x) else values
}

.set_operand <- function(x) if (is.null(x)) NULL else .set_plain(x)

.set_check_factors <- function(x, y) {
  if (is.factor(x) && is.factor(y)) .refuse("Two factors cannot be combined as sets.", "Use `as.character()` on them.")
}

union <- function(x, y) {
  .set_check_factors(x, y)
  unique(c(.set_operand(x), .set_operand(y)))
}

intersect <- function(x, y) {
  if (is.null(x) || is.null(y)) return(NULL)
  .set_check_factors(x, y)
  values <- .set_plain(x)
  .set_as_type_with(unique(.keep(values, .set_match(values, y) > 0L)), .set_plain(y))
}

setdiff <- function(x, y) {
  if (is.null(x)) return(NULL)
  .set_check_factors(x, y)
  values <- .set_plain(x)
  unique(.keep(values, .set_match(values, y) == 0L))
}

setequal <- function(x, y) .count(.set_match(x, y) == 0L) == 0L && .count(.set_match(y, x) == 0L) == 0L

rle <- function(x) {
  if (is.list(x) || !is.vector(x)) stop("'x' must be a vector of an atomic type")
  n <- length(x)
  ends <- .keep(seq_len(n), .generate(n, function(i) {
    i == n || is.na(.at(x, i)) || is.na(.at(x, i + 1L)) || .at(x, i) != .at(x, i + 1L)
  }))
  lengths <- .generate(length(ends), function(k) if (k == 1L) .at(ends, k) else .at(ends, k) - .at(ends, k - 1L))
  if (!is.null(names(x)) && n > 0L) {
    # R names each length after the first item of the next run.
    labels <- names(x)
    names(lengths) <- .generate(length(ends), function(k) if (.at(ends, k) < n) .at(labels, .at(ends, k) + 1L) else "")
  }
  runs <- list(lengths = lengths, values = x[ends])
  class(runs) <- "rle"
  runs
}

inverse.rle <- function(x, ...) {
  if (is.null(x$lengths) || is.null(x$values) || length(x$lengths) != length(x$values)) stop("invalid 'rle' structure")
  rep.int(x$values, x$lengths)
}
