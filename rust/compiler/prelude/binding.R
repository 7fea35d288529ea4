# cbind() and rbind(). A "line" is a column for the first and a row for the second; `along` is the axis that grows.

.bind_line_length <- function(items, along) {
  shared <- -1L
  longest <- 0L
  k <- 0L
  for (x in items) {
    k <- k + 1L
    if (!is.matrix(x)) {
      longest <- .greater_count(longest, length(x))
    } else if (shared < 0L) {
      shared <- dim(x)[[3L - along]]
    } else if (shared != dim(x)[[3L - along]]) {
      stop(paste0("number of ", if (along == 2L) "rows" else "columns", " of matrices must match (see arg ", k, ")"))
    }
  }
  if (shared < 0L) longest else shared
}

# An empty vector is left out, unless every line is empty.
.bind_line_count <- function(x, n, along) {
  if (is.matrix(x)) return(dim(x)[[along]])
  empty <- if (.is_constant(length(x))) length(x) == 0L else .rarely(length(x) == 0L)
  if (empty && (!.is_constant(n) || n > 0L) && !.rarely(n == 0L)) 0L else 1L
}

.bind_check_recycling <- function(size, n, along, k) {
  if (size > 0L && size != n && (size > n || n %% size != 0L)) {
    lines <- if (along == 2L) "rows" else "columns"
    warning("number of ", lines, " of result is not a multiple of vector length (arg ", k, ")")
  }
  NULL
}

# The values of `x`, line after line.
.bind_lines <- function(x, n, along) {
  if (is.matrix(x)) return(.bare(if (along == 2L) x else t(x)))
  if (is.null(x)) return(NULL)
  values <- .bare(x)
  .take(values, n * .bind_line_count(x, n, along), function(i) .wrap_index(i, length(values)))
}

.bind_shape <- function(values, n, count, along, cell_labels, line_labels) {
  dim(values) <- c(n, count)
  lines <- .with_dimnames(values, cell_labels, line_labels)
  # Empty lines always get dimnames in R, if only NULLs.
  if (is.null(dimnames(lines)) && .rarely(n == 0L)) dimnames(lines) <- list(NULL, NULL)
  if (along == 2L) lines else t(lines)
}

.bind_cell_labels <- function(items, n, along) {
  for (x in items) if (is.matrix(x) && !is.null(.axis_names(x, 3L - along))) return(.axis_names(x, 3L - along))
  for (x in items) if (!is.matrix(x) && !is.null(names(x)) && !.rarely(length(x) != n)) return(names(x))
  NULL
}

.bind_line_labels <- function(items, tags, n, along) {
  labelled <- FALSE
  k <- 0L
  for (x in items) {
    k <- k + 1L
    own <- if (is.matrix(x)) !is.null(.axis_names(x, along)) else tags[[k]] != "" && .bind_line_count(x, n, along) > 0L
    labelled <- labelled || own
  }
  if (!labelled) return(NULL)
  labels <- character(0L)
  k <- 0L
  for (x in items) {
    k <- k + 1L
    own <- if (is.matrix(x)) .axis_names(x, along) else tags[[k]]
    labels <- c(labels, rep_len(if (is.null(own)) "" else own, .bind_line_count(x, n, along)))
  }
  labels
}

# Lists of one length as the lines of a matrix of lists.
.bind_lists <- function(items, tags, along) {
  for (x in items) {
    if (!is.list(x) || !is.null(dim(x))) .refuse("A list can be bound only with other lists.", "Use unlist() first.")
  }
  n <- .common_length(items)
  if (n < 1L) .leave_to_r("Lists to be bound differ in length, or are empty.")
  cell_labels <- .bind_cell_labels(items, n, along)
  line_labels <- if (.count(tags != "") > 0L) tags
  values <- unlist(items, recursive = FALSE, use.names = FALSE)
  count <- length(items)
  if (along == 1L) values <- values[.generate(n * count, function(k) (k - 1L) %% count * n + (k - 1L) %/% count + 1L)]
  dim(values) <- if (along == 2L) c(n, count) else c(count, n)
  if (along == 2L) return(.with_dimnames(values, cell_labels, line_labels))
  .with_dimnames(values, line_labels, cell_labels)
}

.bind <- function(items, tags, along) {
  for (x in items) {
    if (is.list(x)) return(.bind_lists(items, tags, along))
  }
  if (.common_type(items, "NULL") == "NULL") return(NULL)
  n <- .bind_line_length(items, along)
  count <- 0L
  k <- 0L
  for (x in items) {
    k <- k + 1L
    if (!is.matrix(x)) .bind_check_recycling(length(x), n, along, k)
    count <- count + .bind_line_count(x, n, along)
  }
  values <- unlist(lapply(items, .bind_lines, n, along), use.names = FALSE)
  .bind_shape(values, n, count, along, .bind_cell_labels(items, n, along), .bind_line_labels(items, tags, n, along))
}

.bind_given_tags <- function(items) if (is.null(names(items))) character(length(items)) else names(items)

.bind_tags <- function(deparse.level, ...) {
  level <- .constant(deparse.level)
  if (!is.finite(level)) .leave_to_r("deparse.level is not finite.")
  if (level == 2L) .refuse("deparse.level = 2 cannot be compiled.", "Name the arguments.")
  if (level == 1L) .argument_names(...) else .bind_given_tags(list(...))
}

.bind_has_frame <- function(items) {
  for (x in items) if (is.data.frame(x)) return(TRUE)
  FALSE
}

#' @internal bind @takes factor data.frame @single deparse.level
cbind <- function(..., deparse.level = 1) {
  if (.bind_has_frame(list(...))) return(data.frame(..., check.names = FALSE))
  .bind(list(...), .bind_tags(deparse.level, ...), 2L)
}

#' @internal bind @takes factor data.frame @single deparse.level
rbind <- function(..., deparse.level = 1) {
  if (.bind_has_frame(list(...))) return(.frame_rbind(...))
  .bind(list(...), .bind_tags(deparse.level, ...), 1L)
}

# Binds a list whose length is known only when running.
.bind_many <- function(items, along) {
  count <- length(items)
  if (.rarely(count == 0L)) return(NULL)
  first <- .first_item_with(items, function(x) is.list(x) || is.matrix(x))
  if (is.data.frame(first) && along == 1L) return(.frame_rbind_many(items))
  if (is.list(first)) .refuse("A list of lists cannot be bound in compiled code.", "Return vectors instead.")
  if (is.matrix(first)) return(.bind_many_matrices(items, dim(first)[[3L - along]], along))
  n <- .common_length(items)
  if (.rarely(n < 1L)) return(.bind_many_ragged(items, along))
  labels <- names(.first_item_with(items, function(x) !is.null(names(x))))
  values <- unlist(if (is.factor(first)) .each(items, .bare) else items, use.names = FALSE)
  .bind_shape(values, n, count, along, labels, names(items))
}

.bind_many_ragged <- function(items, along) {
  sizes <- .bare(lengths(items))
  n <- .greatest(sizes)
  if (n == 0L) .leave_to_r("Every vector to be bound is empty.")
  kept <- which(sizes > 0L)
  for (k in kept) .bind_check_recycling(.at(sizes, k), n, along, k)
  values <- unlist(lapply(kept, function(k) rep_len(.bare(items[[k]]), n)), use.names = FALSE)
  labelled <- .first_item_with(items, function(x) !is.null(names(x)) && length(x) == n)
  .bind_shape(values, n, length(kept), along, if (length(labelled) == n) names(labelled), names(items)[kept])
}

.bind_many_matrices <- function(items, n, along) {
  count <- 0L
  for (k in seq_along(items)) {
    if (is.null(items[[k]]) && n > 0L) next
    if (!is.matrix(items[[k]])) .leave_to_r("A list to be bound mixes matrices and vectors.")
    if (dim(items[[k]])[[3L - along]] != n) {
      stop("number of ", if (along == 2L) "rows" else "columns", " of matrices must match (see arg ", k, ")")
    }
    count <- count + dim(items[[k]])[[along]]
  }
  gather <- function(part) unlist(lapply(seq_along(items), function(k) part(items[[k]])), use.names = FALSE)
  first_labels <- function(axis) .axis_names(.first_item_with(items, function(x) !is.null(.axis_names(x, axis))), axis)
  own_labels <- function(x) {
    if (is.matrix(x) && is.null(.axis_names(x, along))) character(dim(x)[[along]]) else .axis_names(x, along)
  }
  labels <- if (!is.null(first_labels(along))) gather(own_labels)
  .bind_shape(gather(function(x) .bind_lines(x, n, along)), n, count, along, first_labels(3L - along), labels)
}

.bind_list <- function(items, along) {
  if (!is.null(names(items)) && .count(.bare(lengths(items)) == 1L) > 0L) {
    if ("deparse.level" %in% names(items)) .leave_to_r("A list to be bound holds the option `deparse.level`.")
  }
  unrolled <- .is_constant(length(items)) && length(items) <= 16L
  if (unrolled && along == 1L && .bind_has_frame(items)) return(.frame_rbind_items(items))
  if (unrolled) .bind(items, .bind_given_tags(items), along) else .bind_many(items, along)
}

.cbind_list <- function(items) .bind_list(items, 2L)
.rbind_list <- function(items) .bind_list(items, 1L)
