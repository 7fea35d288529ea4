# Making, converting, labelling and cutting vectors.

logical <- function(length = 0L) vector("logical", length)
integer <- function(length = 0L) vector("integer", length)
numeric <- function(length = 0L) vector("double", length)
double <- function(length = 0L) vector("double", length)
character <- function(length = 0L) vector("character", length)

#' @generic @takes factor data.frame
as.list <- function(x, ...) {
  if (is.null(x)) return(list())
  if (is.call(x)) return(.call_parts(x))
  if (inherits(x, "data.frame")) return(.with_names(.bare(x), names(x)))
  if (is.list(x)) x else .each(x, identity)
}

#' @internal @takes factor @ignores ts
as.vector <- function(x, mode = "any") {
  if (mode == "list") return(as.list(x))
  if (mode != "any") return(.as_type(x, if (mode == "numeric") "double" else mode))
  if (inherits(x, "factor")) as.character(x) else if (is.list(x)) as.list(x) else if (!is.null(x)) .bare(x)
}

#' @primitive
`storage.mode<-` <- function(x, value) {
  if (!is.character(value)) stop("'value' must be non-null character string")
  if (inherits(x, "factor")) stop("invalid to change the storage mode of a factor")
  .like(.as_type(x, if (value == "numeric") "double" else value), x)
}

`mode<-` <- function(x, value) {
  if (!is.character(value)) .refuse("A mode is compiled only as text.")
  if (mode(x) != value) storage.mode(x) <- value
  x
}

#' @takes any @forces nm object
setNames <- function(object = nm, nm) {
  names(object) <- nm
  object
}

#' @takes factor data.frame @forces obj
unname <- function(obj, force = FALSE) {
  if (inherits(obj, "data.frame")) .refuse("unname() cannot be compiled for a data frame.", "Use as.matrix() first.")
  if (is.array(obj)) dimnames(obj) <- NULL
  if (!is.null(names(obj))) names(obj) <- NULL
  obj
}

.with_attribute <- function(x, name, value) {
  if (name == "row.names") return(.frame_store_rows(x, value))
  if (name == "class" && is.double(x) && any(value == "factor")) storage.mode(x) <- "integer"
  attr(x, name) <- value
  x
}

#' @takes any
structure <- function(.Data, ...) {
  values <- list(...)
  if (is.null(.Data)) .leave_to_r("structure() is given NULL.")
  # R sets the old attributes again, after which row names no longer count as automatic.
  if (length(values) > 0L && .caller() != "prelude" && is.integer(attr(.Data, "row.names", exact = TRUE))) {
    .Data <- .frame_store_rows(.Data, attr(.Data, "row.names"))
  }
  # Setting `dim` removes dimnames, so it goes first.
  for (shape in list(TRUE, FALSE)) {
    k <- 0L
    for (value in values) {
      k <- k + 1L
      given <- names(values)[[k]]
      name <- switch(given, .Dim = "dim", .Dimnames = "dimnames", .Names = "names", .Label = "levels",
                     .Tsp = "tsp", given)
      if ((name == "dim") == shape) .Data <- .with_attribute(.Data, name, value)
    }
  }
  .Data
}

modifyList <- function(x, val, keep.null = FALSE) {
  stopifnot(is.list(x), is.list(val))
  if (is.null(names(val))) return(x)
  k <- 0L
  for (value in val) {
    k <- k + 1L
    name <- names(val)[[k]]
    if (name == "") next
    merged <- if (is.list(value) && is.list(x[[name]])) modifyList(x[[name]], value, keep.null) else value
    if (keep.null) x[name] <- list(merged) else x[[name]] <- merged
  }
  x
}

#' @internal @takes factor @primitive
`length<-` <- function(x, value) {
  n <- .as_count(value, "invalid value")
  if (is.null(x)) return(if (n > 0L) .leave_to_r("NULL is given a length."))
  if (!is.vector(x) && .rarely(n == length(x))) return(x)
  resized <- .grown_to(.bare(x), names(x), n)
  if (!inherits(x, "factor")) return(resized)
  attr(resized, "levels") <- attr(x, "levels")
  class(resized) <- oldClass(x)
  resized
}

#' @generic @takes factor data.frame
rev <- function(x) {
  n <- length(x)
  if (!is.null(x) && !is.vector(x) && .rarely(n == 0L)) return(x)
  .take(x, n, function(i) .quietly(n - i + 1L))
}

#' @forces x after values
append <- function(x, values, after = length(x)) {
  if (missing(after)) return(c(x, values))
  if (after < 0 || after != floor(after)) .leave_to_r("append() was given a negative or fractional position.")
  n <- length(x)
  before <- if (after < n) as.integer(after) else n
  c(.take(x, before, identity), values, .take(x, n - before, function(i) i + before))
}

# How many of `extent` values head() or tail() keeps.
.end_count <- function(n, extent) {
  if (is.na(n)) return(extent)
  if (n >= extent) extent else if (n >= 0) as.integer(n) else if (-n >= extent) 0L else as.integer(extent + n)
}

.end_check <- function(x, n) {
  if (length(dim(x)) > 2L) .refuse("head() and tail() cannot be compiled for arrays of three or more dimensions.")
  if (.count(!is.na(n)) == 0L) stop("invalid 'n' -  must contain at least one non-missing element, got none.")
  if (length(n) > .greater_count(length(dim(x)), 1L)) {
    stop("invalid 'n' - must have length one when dim(x) is NULL, got ", length(n))
  }
}

#' @generic @takes factor data.frame matrix
head <- function(x, n = 6L, ...) {
  .check_no_dots(...)
  .end_check(x, n)
  if (length(dim(x)) == 1L) return(x[seq_len(.end_count(.at(n, 1L), length(x))), drop = FALSE])
  if (is.null(dim(x))) return(.take(x, .end_count(.at(n, 1L), length(x)), identity))
  rows <- seq_len(.end_count(.at(n, 1L), nrow(x)))
  if (length(n) == 1L) x[rows, , drop = FALSE] else x[rows, seq_len(.end_count(n[[2L]], ncol(x))), drop = FALSE]
}

.tail_count <- function(n, extent) {
  if (is.double(n) && !is.na(n) && n < 0 && n > -1) extent else .end_count(ceiling(n), extent)
}

.tail_positions <- function(n, extent) {
  count <- .tail_count(n, extent)
  .generate(count, function(i) extent - count + i)
}

# Labels such as "[ 9,]" and "[10,]", which are as wide as the last one.
.tail_row_labels <- function(rows) {
  widths <- nchar(as.character(rows))
  padding <- c("", " ", "  ", "   ", "    ", "     ", "      ", "       ")[widths[length(rows)] - widths + 1L]
  paste0(padding, "[", rows, ",]")
}

#' @generic @takes factor data.frame table matrix @forces x n
tail <- function(x, n = 6L, keepnums = TRUE, ...) {
  .check_no_dots(...)
  .end_check(x, n)
  if (length(dim(x)) == 1L) {
    if (is.null(names(x)) && keepnums) .refuse("tail() cannot number a one-dimensional array.", "Use as.vector().")
    return(x[.tail_positions(.at(n, 1L), length(x)), drop = FALSE])
  }
  if (is.null(dim(x))) {
    count <- .tail_count(.at(n, 1L), length(x))
    skipped <- length(x) - count
    return(.take(x, count, function(i) .quietly(skipped + i)))
  }
  if (length(n) > 1L) .refuse("tail() can be compiled only for one count.", "Subscript the columns instead.")
  rows <- .tail_positions(.at(n, 1L), nrow(x))
  kept <- x[rows, , drop = FALSE]
  if (!is.matrix(x) || !keepnums || !is.null(rownames(x))) return(kept)
  numbers <- .tail_positions(.constant(.at(n, 1L)), .constant(nrow(x)))
  if (is.null(dimnames(kept))) dimnames(kept) <- list(NULL, NULL)
  if (length(numbers) > 0L) rownames(kept) <- .tail_row_labels(numbers)
  kept
}

#' @acts
gc <- function(...) .unsupported("The report of gc() is not available on a device.")

# `x[positions] <- items` for a list, which the compiler calls when it does not know how many positions there are.
.replace_in_turn <- function(x, positions, items) {
  for (k in seq_along(positions)) x <- .with_item(x, .at(positions, k), items[[.wrap_index(k, length(items))]])
  x
}
