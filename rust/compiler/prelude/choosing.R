# Choosing values, position by position.

.ifelse_cell <- function(x, i, type) .as_type(.recycled_at(x, i), type)

.ifelse_branch <- function(x) {
  if (is.list(x)) .refuse("ifelse() cannot be compiled for lists.", "Use if and else.")
  if (is.null(x)) stop("replacement has length zero")
  if (.rarely(length(x) == 0L)) .as_type(NA, typeof(x)) else .bare(unclass(x))
}

.ifelse_one_sided <- function(test, branch) {
  x <- .ifelse_branch(branch)
  .generate(length(test), function(i) if (is.na(.at(test, i))) .as_type(NA, typeof(x)) else .recycled_at(x, i))
}

.ifelse_two_sided <- function(test, yes, no) {
  type <- .wider_type(typeof(yes), typeof(no))
  .generate(length(test), function(i) {
    chosen <- .at(test, i)
    if (is.na(chosen)) return(.as_type(NA, type))
    if (chosen) .ifelse_cell(yes, i, type) else .ifelse_cell(no, i, type)
  })
}

.ifelse_alike <- function(yes, no) typeof(yes) == typeof(no) && !is.list(yes) && length(yes) > 0L && length(no) > 0L

# A branch that no value selects is not evaluated, so it neither draws, nor warns, nor widens the type.
ifelse <- .lazy(function(test, yes, no) {
  if (is.factor(test)) stop("invalid to change the storage mode of a factor")
  mask <- as.logical(test)
  if (.known_scalar(mask)) {
    if (.rarely(is.na(mask))) return(.like(NA, test))
    return(.like(if (mask) .at(.ifelse_branch(yes), 1L) else .at(.ifelse_branch(no), 1L), test))
  }
  uses_yes <- .count(mask) > 0L
  uses_no <- .count(!mask) > 0L
  # Branches of one type that leave no trace can be computed whether or not they are selected.
  eager <- .is_harmless(yes, uses_yes) && .is_harmless(no, uses_no) && .ifelse_alike(yes, no)
  if (.rarely(if (eager) !uses_yes && !uses_no else !uses_yes || !uses_no)) {
    values <- if (uses_yes) .ifelse_one_sided(mask, yes) else if (uses_no) .ifelse_one_sided(mask, no) else mask
    return(.like(values, test))
  }
  .like(.ifelse_two_sided(mask, .ifelse_branch(yes), .ifelse_branch(no)), test)
})

.parallel_pair <- function(a, b, na.rm, greatest) {
  if (is.na(a)) return(if (na.rm || is.na(b)) b else a)
  if (is.na(b)) return(if (na.rm) a else b)
  if (if (greatest) b > a else b < a) b else a
}

.parallel_extreme <- function(items, na.rm, greatest) {
  if (length(items) == 0L) stop("no arguments")
  type <- .common_type(items, "integer")
  if (type != "integer" && type != "double") .refuse("pmin() and pmax() can be compiled only for real numbers.")
  if (length(items) == 1L) return(items[[1L]])
  n <- 0L
  for (x in items) {
    if (inherits(x, "factor")) .refuse("pmin() and pmax() cannot be compiled for factors.")
    n <- .greater_count(n, length(x))
  }
  for (x in items) if (length(x) == 0L) n <- 0L
  for (x in items) if (n > 0L && n %% length(x) != 0L) warning("an argument will be fractionally recycled")
  operands <- lapply(items, .as_type, type)
  values <- .generate(n, function(i) {
    best <- NULL
    for (x in operands) {
      value <- .recycled_at(x, i)
      best <- if (is.null(best)) value else .parallel_pair(best, value, na.rm, greatest)
    }
    best
  })
  first <- items[[1L]]
  if (length(.attribute_names(first)) == 0L) return(values)
  if (.rarely(length(first) != n)) .with_other_attributes(values, first) else .like(values, first)
}

pmax <- function(..., na.rm = FALSE) .parallel_extreme(list(...), na.rm, TRUE)
pmin <- function(..., na.rm = FALSE) .parallel_extreme(list(...), na.rm, FALSE)

.bare_extreme <- function(items, na.rm, greatest) {
  if (length(items) == 1L) items[[1L]] else .bare(.parallel_extreme(items, na.rm, greatest))
}

#' @forces na.rm ...
pmax.int <- function(..., na.rm = FALSE) .bare_extreme(list(...), na.rm, TRUE)

#' @forces na.rm ...
pmin.int <- function(..., na.rm = FALSE) .bare_extreme(list(...), na.rm, FALSE)

#' @forces x arr.ind
which <- function(x, arr.ind = FALSE, useNames = TRUE) {
  if (!is.logical(x)) stop("argument to 'which' is not logical")
  positions <- .keep(seq_along(x), x)
  if (arr.ind && is.array(x)) return(arrayInd(positions, dim(x), dimnames(x), useNames))
  if (is.null(names(x))) positions else .with_names(positions, .keep(names(x), x))
}

#' @forces ind .dim useNames
arrayInd <- function(ind, .dim, .dimnames = NULL, useNames = FALSE) {
  is_odd <- function(x) is.double(x) && .count(!is.finite(x) | x != floor(x) | abs(x) > .largest_count()) > 0L
  if (length(.dim) == 0L || is_odd(.dim) || is_odd(ind)) .leave_to_r("Array indices or extents are not whole numbers.")
  extents <- as.integer(.dim)
  strides <- .array_strides(extents)
  cells <- .generate_matrix(length(ind), length(extents), function(i, axis) {
    (as.integer(.at(ind, i)) - 1L) %/% .at(strides, axis) %% .at(extents, axis) + 1L
  })
  if (!useNames) return(cells)
  if (!is.null(names(.dimnames))) .refuse("Array indices cannot be labelled by named dimnames.", "Use unname().")
  axes <- if (length(extents) == 2L) c("row", "col") else paste0("dim", seq_along(extents))
  .with_dimnames(cells, if (!is.null(.dimnames)) .dimnames[[1L]][cells[, 1L]], axes)
}

#' @takes any @forces values x list
replace <- function(x, list, values) {
  x[list] <- values
  x
}

# Values that are within 1e-5 of the row's size from the greatest so far are tied, and each is as likely to be kept.
.greatest_at_random <- function(row) {
  slack <- 1e-5 * max(0, abs(row)[is.finite(row)])
  best <- .at(row, 1L)
  kept <- ties <- 1L
  for (j in seq_len(length(row) - 1L) + 1L) {
    if (.at(row, j) > best + slack) {
      best <- .at(row, j)
      kept <- j
      ties <- 1L
    } else if (.at(row, j) >= best - slack) {
      ties <- ties + 1L
      if (ties * .uniform() < 1) kept <- j
    }
  }
  kept
}

#' @forces ties.method m
max.col <- function(m, ties.method = c("random", "first", "last")) {
  ties.method <- match.arg(ties.method)
  x <- as.matrix(m)
  if (!is.numeric(x) && !is.logical(x)) .refuse("max.col() can be compiled only for numbers.")
  n <- ncol(x)
  if (.rarely(n == 0L)) .leave_to_r("max.col() was given no columns.")
  .generate(nrow(x), function(i) {
    row <- .generate(n, function(j) as.double(.at(x, i, j)))
    if (anyNA(row)) return(NA_integer_)
    switch(ties.method,
      random = .greatest_at_random(row), first = .which_greatest(row), last = n + 1L - .which_greatest(rev(row))
    )
  })
}
