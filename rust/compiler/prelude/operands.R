# Checks, coercions and index maps that the rest of the library shares.

# Known while compiling, so a branch on it costs nothing.
.known_scalar <- function(x) .is_constant(length(x)) && length(x) == 1L

.stored_whole <- function(x) typeof(x) == "integer" || typeof(x) == "logical"

# The place of a type in R's order of coercion.
.type_order <- function(type) {
  switch(type, "NULL" = 0L, logical = 1L, integer = 2L, double = 3L, complex = 4L, character = 5L, 6L)
}

.wider_type <- function(a, b) if (.type_order(b) > .type_order(a)) b else a

.common_type <- function(items, type) {
  for (x in items) type <- .wider_type(type, typeof(x))
  type
}

# The items of a list may differ in form. Where they cannot, a test of form is answered while compiling.
.items_marked <- function(items, test) .each(.bare(items), function(x) if (test(x)) TRUE)

.has_item <- function(items, test) length(items) > 0L && .common_length(.items_marked(items, test)) != 0L

# The first item of a non-empty list that passes the test, or else the first of all.
.first_item_with <- function(items, test) {
  marks <- .items_marked(items, test)
  if (.rarely(.common_length(marks) < 0L)) items[[.which_greatest(lengths(marks))]] else items[[1L]]
}

.as_type <- function(x, type) {
  switch(type,
    logical = as.logical(x), integer = as.integer(x), double = as.double(x), complex = as.complex(x),
    character = as.character(x), list = as.list(x),
    .refuse("Only logical, integer, double, complex, character and list vectors can be compiled.")
  )
}

.matrix_if_frame <- function(x) if (inherits(x, "data.frame")) .data_frame_matrix(x) else x

.check_math_operand <- function(x) {
  if (inherits(x, "data.frame") || inherits(x, "factor")) {
    .refuse("This function cannot be compiled for a data frame or a factor.", "Convert it to numbers first.")
  }
  if (is.null(x) || is.character(x) || is.list(x)) stop("non-numeric argument to mathematical function")
}

.check_real_operand <- function(x) {
  if (is.complex(x)) .refuse("This function cannot be compiled for complex numbers.")
  .check_math_operand(x)
}

# An empty second operand lends the result no attributes.
.real_pairs <- function(f, x, y) {
  if (!is.null(attributes(y)) && .rarely(length(y) == 0L)) y <- .bare(y)
  .elementwise(function(a, b) f(as.double(a), as.double(b)), x, y)
}

# For an optional argument, where the library's own code takes NULL for one that is not given.
.not_null <- function(x) if (is.null(x)) .leave_to_r("An argument is NULL.") else x

.check_no_dots <- function(...) {
  if (...length() > 0L) .refuse("This function cannot be compiled with these extra arguments.")
}

# `n` as an integer, or the error `complaint` if it is not one count.
.as_count <- function(n, complaint) {
  if (length(n) != 1L) stop(complaint)
  value <- .at(n, 1L)
  if (is.na(value) || value <= -1L) stop(complaint)
  if (is.double(value) && value > .largest_count()) .leave_to_r("A vector has more than 2^31 - 1 values.")
  as.integer(value)
}

.lesser_count <- function(a, b) if (a < b) a else b
.greater_count <- function(a, b) if (a > b) a else b

# Position `i` in a vector of `n` values that is recycled. The test spares most calls a division.
.wrap_index <- function(i, n) if (n == 1L) 1L else if (i <= n) i else .quietly((i - 1L) %% n + 1L)

.recycled_at <- function(x, i) .at(x, .wrap_index(i, length(x)))

# R recycles an empty vector as NA.
.or_missing_value <- function(x) if (.rarely(length(x) == 0L)) .bare(x)[NA_integer_] else x

# `x[index(1:n)]`, for positions that are in range.
.take <- function(x, n, index) {
  if (is.null(x)) return(NULL)
  if (is.list(x) || !is.null(attr(x, "class")) || length(dim(x)) == 1L) return(x[.generate(n, index)])
  values <- .generate(n, function(i) .at(x, index(i)))
  labels <- names(x)
  if (!is.null(labels)) names(values) <- .generate(n, function(i) .at(labels, index(i)))
  values
}

.with_names <- function(x, labels) {
  if (!is.null(labels)) names(x) <- labels
  x
}

# A one-dimensional array or table as a vector with names, and anything else as it is.
.unshaped <- function(x) if (length(dim(x)) == 1L) .with_names(.bare(x), names(x)) else x

# The values with whatever attributes of `x` do not describe its shape.
.with_other_attributes <- function(values, x) {
  for (name in .attribute_names(x)) {
    if (name != "names" && name != "dim" && name != "dimnames") attr(values, name) <- attr(x, name, exact = TRUE)
  }
  values
}

.with_dimnames <- function(x, rows, columns) {
  if (!is.null(rows) && .rarely(length(rows) == 0L)) return(.with_dimnames(x, NULL, columns))
  if (!is.null(rows) || !is.null(columns)) dimnames(x) <- list(rows, columns)
  x
}

.axis_names <- function(x, axis) if (is.null(dimnames(x))) NULL else dimnames(x)[[axis]]

# The values with the names, dim and dimnames of `x`, but not its class.
.shaped_as <- function(values, x) {
  if (is.null(dim(x))) return(.with_names(values, names(x)))
  dim(values) <- dim(x)
  if (!is.null(dimnames(x))) dimnames(values) <- dimnames(x)
  values
}

# The result of a function of two doubles, one of which is missing: NA wins over NaN.
.missing_of <- .routine(function(a, b) if (!is.na(b) || (is.na(a) && !is.nan(a))) a else b)

.replace_missing <- function(x, filler) .elementwise(function(v) if (is.na(v)) filler else v, x)
