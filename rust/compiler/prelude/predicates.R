# Questions about values, and comparisons of whole objects.

identity <- function(x) x

is.numeric <- function(x) (is.integer(x) || is.double(x)) && !inherits(x, "factor")
is.atomic <- function(x) if (is.null(x)) .r_version() < 404L else .type_order(typeof(x)) < 6L
is.matrix <- function(x) length(attr(x, "dim")) == 2L
is.array <- function(x) !is.null(attr(x, "dim"))

is.vector <- function(x, mode = "any") {
  if (is.null(x) || is.function(x)) return(FALSE)
  for (name in .attribute_names(x)) if (name != "names") return(FALSE)
  mode == "any" || mode == typeof(x) || (mode == "numeric" && is.numeric(x))
}

mode <- function(x) if (is.integer(x) || typeof(x) == "integer" || is.double(x)) "numeric" else storage.mode(x)
storage.mode <- function(x) if (is.function(x)) "function" else typeof(x)

.classify_each <- function(x, test) {
  if (is.null(x)) return(logical(0L))
  if (is.list(x)) stop("default method not implemented for type 'list'")
  .shaped_as(.elementwise(test, .bare(x)), x)
}

.finite_real <- function(v) !is.na(v) && (!is.double(v) || abs(v) < Inf)
.infinite_real <- function(v) is.double(v) && !is.na(v) && abs(v) == Inf

is.finite <- function(x) {
  .classify_each(x, function(v) {
    if (is.complex(v)) .finite_real(Re(v)) && .finite_real(Im(v)) else !is.character(v) && .finite_real(v)
  })
}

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
      if (anyNA(a) || anyNA(b)) .leave_to_r("Data frames with made-up row names are compared.")
      if (is.numeric(a)) a <- as.double(a)
      if (is.numeric(b)) b <- as.double(b)
    }
    same <- identical(a, b) && same
  }
  same
}

attributes <- function(x) {
  labels <- .attribute_names(x)
  if (is.data.frame(x)) .refuse("attributes() cannot be compiled for a data frame.", "Use names() or rownames().")
  if (length(labels) > 1L && !is.array(x)) .refuse("The order of these attributes is not known.", "Use attr().")
  if (length(labels) > 0L) setNames(lapply(labels, function(name) attr(x, name, exact = TRUE)), labels)
}

identical <- function(x, y, ...) {
  .check_no_dots(...)
  if (is.function(x) && is.function(y)) .refuse("Functions cannot be compared in compiled code.")
  if (typeof(x) != typeof(y)) return(FALSE)
  if (is.null(x)) return(TRUE)
  if (length(x) != length(y) || !.identical_attributes(x, y)) return(FALSE)
  if (!is.list(x)) return(.count(!.elementwise(.identical_cells, .bare(x), .bare(y))) == 0L)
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
