# Questions about values, and comparisons of whole objects.

#' @takes any
identity <- function(x) x

#' @internal @takes any
is.numeric <- function(x) (is.integer(x) || is.double(x)) && !inherits(x, "factor")

#' @takes any
is.atomic <- function(x) if (is.null(x)) .r_version() < 404L else .type_order(typeof(x)) < 6L

#' @takes any
is.recursive <- function(x) !is.null(x) && !is.atomic(x) && !is.name(x)

#' @takes any
is.call <- function(x) typeof(x) == "language"

#' @takes any
is.name <- function(x) typeof(x) == "symbol"

#' @takes any
is.symbol <- function(x) is.name(x)

#' @takes any
is.language <- function(x) is.call(x) || is.name(x)

#' @takes any
is.environment <- function(x) typeof(x) == "environment"

#' @takes any
is.expression <- function(x) typeof(x) == "expression"

#' @takes any
is.raw <- function(x) typeof(x) == "raw"

#' @takes any
is.pairlist <- function(x) is.null(x) || typeof(x) == "pairlist"

#' @takes any
isS4 <- function(object) typeof(object) == "S4"

#' @internal @takes any
is.matrix <- function(x) length(attr(x, "dim")) == 2L

#' @internal @takes any
is.array <- function(x) !is.null(attr(x, "dim"))

#' @takes any
is.vector <- function(x, mode = "any") {
  if (is.null(x) || is.function(x) || is.language(x)) return(FALSE)
  for (name in .attribute_names(x)) if (name != "names") return(FALSE)
  mode == "any" || mode == typeof(x) || (mode == "numeric" && is.numeric(x))
}

#' @takes any
mode <- function(x) {
  switch(typeof(x), integer = , double = "numeric", symbol = "name", language = "call", storage.mode(x))
}

#' @takes any
storage.mode <- function(x) if (is.function(x)) "function" else typeof(x)

.classify_each <- function(x, test) {
  if (is.null(x)) return(logical(0L))
  if (is.list(x)) stop("default method not implemented for type 'list'")
  .shaped_as(.elementwise(test, .bare(x)), x)
}

.finite_real <- function(v) !is.na(v) && (!is.double(v) || abs(v) < Inf)
.infinite_real <- function(v) is.double(v) && !is.na(v) && abs(v) == Inf

#' @internal
is.finite <- function(x) {
  .classify_each(x, function(v) {
    if (is.complex(v)) .finite_real(Re(v)) && .finite_real(Im(v)) else !is.character(v) && .finite_real(v)
  })
}

#' @internal
is.infinite <- function(x) {
  .classify_each(x, function(v) {
    if (is.complex(v)) .infinite_real(Re(v)) || .infinite_real(Im(v)) else .infinite_real(v)
  })
}

isTRUE <- function(x) is.logical(x) && length(x) == 1L && !is.na(.at(x, 1L)) && .at(x, 1L)
isFALSE <- function(x) is.logical(x) && length(x) == 1L && !is.na(.at(x, 1L)) && !.at(x, 1L)

xor <- function(x, y) (x & TRUE) != (y & TRUE)

.identical_cells <- function(a, b) {
  if (is.complex(a)) return(.identical_cells(Re(a), Re(b)) && .identical_cells(Im(a), Im(b)))
  if (!is.na(a) && !is.na(b)) return(a == b)
  is.na(a) && is.na(b) && (!is.double(a) || is.nan(a) == is.nan(b))
}

.identical_attributes <- function(x, y) {
  if (length(.attribute_names(x)) != length(.attribute_names(y))) return(FALSE)
  same <- TRUE
  for (name in .attribute_names(x)) {
    a <- attr(x, name, exact = TRUE)
    b <- attr(y, name, exact = TRUE)
    if (name == "row.names" && !is.null(b)) {
      is_made_up <- function(rows) if (is.double(rows)) .count(.frame_is_text(rows)) > 0L else anyNA(rows)
      if (is_made_up(a) || is_made_up(b)) .leave_to_r("Data frames with made-up row names are compared.")
      if (is.numeric(a)) a <- as.double(a)
      if (is.numeric(b)) b <- as.double(b)
    }
    same <- identical(a, b) && same
  }
  same
}

#' @takes any
attributes <- function(x) {
  labels <- .attribute_names(x)
  # A package takes them by name.
  if (length(labels) > 1L && !is.array(x) && .caller() != "package") {
    .refuse("The order of these attributes is not known.", "Use attr().")
  }
  value_of <- function(name) if (name == "row.names") .frame_stored_rows(x) else attr(x, name, exact = TRUE)
  if (length(labels) > 0L) setNames(lapply(labels, value_of), labels)
}

#' @takes any
identical <- function(x, y, ...) {
  .check_no_dots(...)
  if (is.function(x) && is.function(y)) .refuse("Functions cannot be compared in compiled code.")
  if (typeof(x) != typeof(y)) return(FALSE)
  if (is.null(x)) return(TRUE)
  if (length(unclass(x)) != length(unclass(y)) || !.identical_attributes(x, y)) return(FALSE)
  if (!is.list(x)) return(.count(!.elementwise(.identical_cells, .bare(unclass(x)), .bare(unclass(y)))) == 0L)
  same <- TRUE
  k <- 0L
  for (item in unclass(x)) {
    k <- k + 1L
    same <- identical(item, unclass(y)[[k]]) && same
  }
  same
}

.nearly_equal <- function(target, current, tolerance, scale, countEQ) {
  if (.count(is.na(target) != is.na(current)) > 0L) return(FALSE)
  differs <- !is.na(target) & target != current
  if (.count(differs) == 0L) return(TRUE)
  n <- if (countEQ) length(target) else .count(differs)
  error <- .plain_sum(.keep(abs(target - current), differs)) / n
  size <- if (is.null(scale)) .plain_sum(.keep(abs(target), differs)) / n else as.double(scale)
  relative <- !is.null(scale) || (is.finite(size) && size > tolerance)
  isTRUE((if (relative) error / size else error) <= tolerance)
}

# Compiled code cannot format numbers, so only R can say what a difference is.
#' @generic
all.equal <- function(target, current, tolerance = 1.4901161193847656e-8, scale = NULL, countEQ = FALSE, ...,
                      check.attributes = TRUE, check.names = TRUE) {
  .check_no_dots(...)
  comparable <- function(x) (is.numeric(x) || is.logical(x) || is.complex(x)) && is.null(attr(x, "class"))
  if (!comparable(target) || !comparable(current) || length(scale) > 1L) {
    .refuse("all.equal() can be compiled only for plain numbers and logicals, with at most one `scale`.")
  }
  alike <- mode(target) == mode(current) && length(target) == length(current) &&
    (!is.numeric(target) || is.matrix(target) == is.matrix(current) && is.array(target) == is.array(current))
  if (check.attributes) {
    for (name in c(.attribute_names(target), .attribute_names(current))) {
      if (name != "names" && name != "dim" && name != "dimnames") {
        .refuse("all.equal() compares no attributes but names and dimensions.", "Set check.attributes = FALSE.")
      }
    }
    alike <- alike && identical(dim(target), dim(current)) && identical(dimnames(target), dimnames(current)) &&
      (!check.names || identical(names(target), names(current)))
  }
  close <- alike && if (is.logical(target)) {
    identical(.bare(target), .bare(current))
  } else {
    .nearly_equal(.bare(target) + 0, .bare(current) + 0, tolerance, scale, countEQ)
  }
  if (close) TRUE else .unknown_strings(1L)
}
