# The apply family.

#' @takes any @forces FUN X
lapply <- function(X, FUN, ...) {
  if (is.object(X) && !is.factor(X) && !is.data.frame(X)) X <- as.list(X)
  if (...length() == 0L) return(.each(X, FUN))
  f <- match.fun(FUN)
  .each(X, function(x) f(x, ...))
}

# Whether every item is a single value. Where that is not known while compiling, it is the odd case.
.one_value_each <- function(size) if (.is_constant(size)) size == 1L else .rarely(size == 1L)

.flatten_items <- function(items, use.names) unlist(items, recursive = FALSE, use.names = use.names)

.simplify_items <- function(items, higher) {
  if (.rarely(length(items) == 0L)) return(items)
  size <- .common_length(items)
  if (.rarely(size < 1L) || is.function(items[[1L]])) return(items)
  first <- items[[1L]]
  if (.one_value_each(size)) return(.flatten_items(items, TRUE))
  values <- .flatten_items(items, FALSE)
  if (inherits(values, "factor")) values <- as.character(values)
  if (higher && is.array(first) && .share_dim(items)) {
    dim(values) <- c(dim(first), length(items))
    return(.label_axes(values, c(.outer_labels(first), list(names(items)))))
  }
  dim(values) <- c(size, length(items))
  .with_dimnames(values, names(first), names(items))
}

.share_dim <- function(items) {
  all(unlist(lapply(seq_along(items), function(k) identical(dim(items[[k]]), dim(items[[1L]])))))
}

.simplify_as_asked <- function(items, simplify) {
  if (length(simplify) != 1L) .leave_to_r("`simplify` is not one value.")
  if (isFALSE(simplify)) items else .simplify_items(items, is.character(simplify) && simplify == "array")
}

#' @forces x except
simplify2array <- function(x, higher = TRUE, except = c(0L, 1L)) {
  if (!missing(except)) .refuse("simplify2array() cannot be compiled with `except`.")
  if (is.list(x)) .simplify_items(x, higher) else x
}

.apply_labels <- function(x) if (is.null(names(x)) && is.character(x)) .bare(x) else names(x)

#' @takes any @forces FUN X
sapply <- function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE) {
  items <- lapply(X, match.fun(FUN), ...)
  .simplify_as_asked(if (USE.NAMES && is.character(X)) .with_names(items, .apply_labels(X)) else items, simplify)
}

# `.again()` evaluates a lazy argument afresh each time.
replicate <- .lazy(function(n, expr, simplify = "array") {
  runs <- seq_len(.as_count(n, "invalid 'length' argument"))
  .simplify_as_asked(lapply(runs, function(run) .again(expr)), simplify)
})

.vapply_checked <- function(value, template, k) {
  if (length(value) != length(template)) {
    stop("values must be length ", length(template), ",\n but FUN(X[[", k, "]]) result is length ", length(value))
  }
  given <- typeof(value)
  wanted <- typeof(template)
  if (given != wanted && (.type_order(wanted) > 4L || .type_order(given) > .type_order(wanted))) {
    stop("values must be type '", wanted, "',\n but FUN(X[[", k, "]]) result is type '", given, "'")
  }
  .shaped_as(.as_type(.bare(unclass(value)), wanted), value)
}

#' @takes any @forces FUN X FUN.VALUE USE.NAMES
vapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
  f <- match.fun(FUN)
  if (is.object(X) && !is.factor(X) && !is.data.frame(X)) X <- as.list(X)
  k <- 0L
  items <- .each(X, function(x) {
    k <<- k + 1L
    .vapply_checked(f(x, ...), FUN.VALUE, k)
  })
  n <- length(items)
  empty <- .rarely(n == 0L)
  values <- if (empty) .bare(FUN.VALUE)[0L] else .flatten_items(items, FALSE)
  labels <- if (USE.NAMES) .apply_labels(X)
  if (.one_value_each(length(FUN.VALUE))) return(.with_names(values, labels))
  dim(values) <- c(.bare(.outer_extents(FUN.VALUE)), n)
  if (!USE.NAMES) return(values)
  unlabelled <- is.null(names(FUN.VALUE)) && is.null(dimnames(FUN.VALUE))
  model <- if (unlabelled && !empty && is.array(items[[1L]]) == is.array(FUN.VALUE)) items[[1L]] else FUN.VALUE
  .label_axes(values, c(unname(.outer_labels(model)), list(labels)))
}

#' @takes any @forces FUN ... MoreArgs
mapply <- function(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE) {
  if (!is.null(MoreArgs) && !is.list(MoreArgs)) .refuse("'MoreArgs' must be a list.")
  f <- match.fun(FUN)
  arguments <- list(...)
  if (length(arguments) == 0L) return(list())
  sizes <- .bare(lengths(arguments))
  n <- if (.least(sizes) == 0L) 0L else .greatest(sizes)
  items <- lapply(seq_len(n), function(k) {
    do.call(f, c(lapply(arguments, function(x) x[[.wrap_index(k, length(x))]]), MoreArgs))
  })
  if (n > 0L && .count(n %% sizes != 0L) > 0L) warning("longer argument not a multiple of length of shorter")
  labels <- if (USE.NAMES) .apply_labels(arguments[[1L]])
  .simplify_as_asked(.with_names(items, labels[seq_len(n)]), SIMPLIFY)
}

#' @takes any @forces f ...
Map <- function(f, ...) mapply(FUN = f, ..., SIMPLIFY = FALSE)

.slice <- function(X, MARGIN, k) {
  if (length(MARGIN) == length(dim(X)) && is.matrix(X) && MARGIN[[1L]] == 1L) return(.at(X, k))
  if (is.matrix(X) && length(MARGIN) == 1L) {
    if (MARGIN == 1L) return(.with_names(.generate(ncol(X), function(j) .at(X, k, j)), .axis_names(X, 2L)))
    return(.with_names(.generate(nrow(X), function(i) .at(X, i, k)), .axis_names(X, 1L)))
  }
  strides <- .array_strides(dim(X))
  first <- .array_offset(k, dim(X)[MARGIN], strides[MARGIN]) + 1L
  if (length(MARGIN) == length(dim(X))) return(.at(X, first))
  axes <- seq_along(dim(X))[-MARGIN]
  extents <- dim(X)[axes]
  steps <- strides[axes]
  .over_axes(.generate(.array_size(extents), function(i) .at(X, first + .array_offset(i, extents, steps))), X, axes)
}

# With no slices, R learns the type of the result from a slice of zeros.
.apply_to_nothing <- function(x, axes, call) {
  if (!is.matrix(x) || length(axes) > 1L) .leave_to_r("apply() was given an array with no slices.")
  trial <- call(.with_names(vector(typeof(x), dim(x)[[3L - axes]]), .axis_names(x, 3L - axes)))
  if (is.null(trial)) NULL else .bare(trial)[0L]
}

# The names that all results share, if they do.
.apply_shared_names <- function(items) {
  labels <- names(items[[1L]])
  if (is.null(labels)) return(NULL)
  same <- unlist(lapply(seq_along(items), function(k) identical(names(items[[k]]), labels)))
  if (.rarely(!all(same))) NULL else labels
}

#' @takes data.frame @forces FUN simplify X MARGIN
apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  f <- match.fun(FUN)
  if (is.null(dim(X))) stop("dim(X) must have a positive length")
  x <- .matrix_if_frame(X)
  if (is.list(x)) .refuse("apply() cannot be compiled for a matrix of lists.")
  axes <- .array_axes(x, MARGIN)
  if (anyNA(axes)) stop("'MARGIN' does not match dim(X)")
  count <- .array_size(dim(x)[axes])
  if (.rarely(count == 0L)) return(.apply_to_nothing(x, axes, function(slice) f(slice, ...)))
  items <- lapply(seq_len(count), function(k) f(.slice(x, axes, k), ...))
  if (!isTRUE(simplify) || is.list(items[[1L]])) return(.over_axes(items, x, axes))
  size <- .common_length(items)
  if (.rarely(size < 0L)) return(.over_axes(items, x, axes))
  joined <- .flatten_items(items, FALSE)
  if (.rarely(size == 0L)) return(joined)
  values <- as.vector(joined)
  if (.one_value_each(size)) return(.over_axes(if (length(axes) == 1L) joined else values, x, axes))
  dim(values) <- c(size, dim(x)[axes])
  labels <- c(list(.apply_shared_names(items)), .outer_labels(x)[axes])
  if (is.null(names(labels))) return(.label_axes(values, labels))
  # Results labelled like the first axis of a slice take that axis's name.
  others <- dimnames(x)[-axes]
  if (length(others) > 0L && length(others[[1L]]) == length(labels[[1L]])) {
    names(labels) <- c(names(others)[[1L]], names(labels)[-1L])
  }
  dimnames(values) <- labels
  values
}
