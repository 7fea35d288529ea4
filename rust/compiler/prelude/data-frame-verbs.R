# Whole operations on data frames: filtering, adding columns, stacking, crossing and summarising.

#' @generic @takes data.frame factor
subset <- .lazy(function(x, subset, select, drop = FALSE) {
  if (is.list(x) && is.data.frame(x)) {
    keep <- if (missing(subset)) rep_len(TRUE, .frame_height(x)) else .among(x, subset)
  } else {
    if (!missing(select)) .refuse("subset() is compiled with `select` only for a data frame.", "Use `[`.")
    keep <- subset
  }
  if (!is.logical(keep)) stop("'subset' must be logical")
  if (is.matrix(x)) return(x[keep & !is.na(keep), , drop = drop])
  if (!is.data.frame(x)) return(x[keep & !is.na(keep)])
  columns <- if (missing(select)) seq_along(x) else .among(setNames(as.list(seq_along(x)), names(x)), select)
  x[keep & !is.na(keep), columns, drop = drop]
})

#' @generic @takes data.frame
transform <- .lazy(function(`_data`, ...) {
  x <- `_data`
  if (!is.data.frame(x)) .refuse("transform() is compiled only for a data frame.")
  values <- .among(x, ...)
  is_new <- FALSE
  k <- 0L
  for (value in values) {
    k <- k + 1L
    name <- names(values)[[k]]
    if (name == "") .refuse("Each argument of transform() needs a name.")
    is_new <- is_new || is.null(.frame_items(x)[[name]])
    if (!is.null(names(value)) && .frame_is_automatic(x)) {
      .refuse("The names of a new column could become row names.", "Remove them with unname().")
    }
    if (!is.null(value) && length(value) != 1L && length(value) != .frame_height(x)) {
      .leave_to_r("A new column does not fit its data frame.")
    }
    x[[name]] <- value
  }
  if (is_new) names(x) <- .syntactic_names(names(x))
  x
})

# One argument of rbind() as the columns of `model`, by name where it is a data frame or a named list.
.frame_rows_like <- function(x, model) {
  if (is.list(x) && !is.null(names(x))) {
    if (length(x) != length(model)) stop("numbers of columns of arguments do not match")
    items <- .frame_items(x)
    for (name in names(model)) if (is.null(items[[name]])) stop("names do not match previous names")
    if (!is.data.frame(x) && .count(lengths(items) != 1L) > 0L) .leave_to_r("A list adds several rows to a data frame.")
    return(lapply(names(model), function(name) items[[name]]))
  }
  if (!is.null(dim(x)) || is.factor(x)) .refuse("Only data frames, lists and vectors can be added as rows.")
  if (length(x) != length(model) || .count(lengths(x) != 1L) > 0L) .leave_to_r("A new row does not fit its data frame.")
  lapply(seq_along(model), function(j) x[[j]])
}

.frame_stack_column <- function(pieces) {
  if (identical(oldClass(pieces[[1L]]), "Date")) {
    return(structure(unlist(lapply(pieces, function(piece) unname(unclass(as.Date(piece))))), class = "Date"))
  }
  if (!is.factor(pieces[[1L]])) {
    return(unlist(lapply(pieces, function(piece) {
      if (is.factor(piece)) .refuse("A factor cannot be added to a column that is not one.")
      .bare(piece)
    })))
  }
  .factor_combine(lapply(pieces, function(piece) {
    if (!is.factor(piece) && !is.character(piece)) .refuse("Only factors and strings can be added to a factor.")
    if (is.factor(piece)) piece else factor(piece, unique(piece))
  }))
}

.frame_part_height <- function(x) if (is.data.frame(x)) .frame_height(x) else 1L

# R keeps the parts' own row names if they are all different. Otherwise it makes some up.
.frame_stack_names <- function(parts, n, labelled) {
  own <- function(x) if (is.data.frame(x)) attr(x, "row.names") else 1L
  rows <- unlist(lapply(parts, own), use.names = FALSE)
  if (labelled) {
    single <- length(parts) == n && !anyNA(names(parts)) && all(names(parts) != "") && anyDuplicated(names(parts)) == 0L
    return(.generate(n, function(k) if (single) .at(names(parts), k) else .unknown_strings(1L)))
  }
  if (is.integer(rows)) return(seq_len(n))
  if (is.character(rows)) {
    plain <- all(unlist(lapply(parts, function(x) is.character(own(x))))) && anyDuplicated(rows) == 0L
    return(.generate(n, function(k) if (plain) .at(rows, k) else .unknown_strings(1L)))
  }
  distinct <- anyDuplicated(rows) == 0L
  .generate(n, function(k) if (distinct) .at(rows, k) else NA_real_)
}

# `parts` has at least one row in each item, and starts with a data frame.
.frame_stack <- function(parts) {
  model <- .frame_vectors(parts[[1L]])
  aligned <- lapply(.bare(parts), .frame_rows_like, model)
  columns <- lapply(seq_along(model), function(j) .frame_stack_column(lapply(aligned, function(part) part[[j]])))
  names(columns) <- names(model)
  .frame_build(columns, .frame_stack_names(parts, length(columns[[1L]]), !is.null(names(parts))))
}

.frame_is_void <- function(x) {
  if (!is.data.frame(x)) return(.is_constant(length(x)) && length(x) == 0L)
  length(.bare(x)) == 0L || .rarely(.frame_height(x) == 0L)
}

# rbind() with its arguments in a list of known length.
.frame_rbind <- function(items) {
  parts <- list()
  model <- NULL
  k <- 0L
  for (x in items) {
    k <- k + 1L
    if (is.data.frame(x) && (is.null(model) || length(model) == 0L)) model <- x
    if (!.frame_is_void(x)) parts <- c(parts, items[k])
  }
  .frame_stack_from(parts, model)
}

.frame_stack_from <- function(parts, model) {
  if (length(parts) == 0L) return(model)
  first <- parts[[1L]]
  if (!is.data.frame(first)) {
    if (length(parts) > 1L && length(model) > 0L && .frame_height(model) > 0L) {
      .refuse("The first of the rows to be bound must be a data frame.")
    }
    # R names the columns after the values, as in "X1".
    columns <- lapply(seq_len(.constant(length(first))), function(j) first[[j]])
    names(columns) <- if (is.list(first) && !is.null(names(first))) names(first) else .unknown_strings(length(first))
    parts[[1L]] <- .frame_build(columns, 1L)
  }
  .frame_stack(parts)
}

# rbind() of data frames in a list of any length.
.frame_rbind_many <- function(items) {
  empty <- unlist(lapply(.bare(items), function(x) !is.data.frame(x) || .frame_height(x) == 0L))
  if (.rarely(any(empty))) .leave_to_r("A list to be bound has an item that is not a data frame with rows.")
  .frame_stack(items)
}

#' @takes factor
expand.grid <- function(..., KEEP.OUT.ATTRS = TRUE, stringsAsFactors = TRUE) {
  values <- if (...length() == 1L && is.list(..1)) .frame_items(..1) else list(...)
  if (length(values) == 0L) .refuse("expand.grid() needs at least one vector.")
  given <- .bind_given_tags(values)
  labels <- .generate(length(values), function(j) if (.at(given, j) == "") paste0("Var", j) else .at(given, j))
  sizes <- lengths(values)
  strides <- .array_strides(.bare(sizes))
  n <- .array_size(.bare(sizes))
  columns <- lapply(seq_along(values), function(j) {
    x <- values[[j]]
    if (is.list(x) || !is.null(names(x))) .refuse("expand.grid() is compiled only for vectors without names.")
    if (stringsAsFactors && is.character(x)) x <- factor(x, unique(x))
    x[.generate(n, function(i) (i - 1L) %/% .at(strides, j) %% length(x) + 1L)]
  })
  names(columns) <- labels
  if (KEEP.OUT.ATTRS) attr(columns, "out.attrs") <- list(dim = sizes, dimnames = .grid_labels(values, labels))
  .frame_build(columns, seq_len(n))
}

# R formats numbers to a common width for these, so they are made only where that changes nothing.
.grid_labels <- function(values, labels) {
  setNames(lapply(seq_along(values), function(j) {
    x <- values[[j]]
    plain <- !is.numeric(x) || isTRUE(all(x == floor(x) & x >= 0 & x <= 9))
    text <- paste0(labels[[j]], "=", x)
    .generate(length(x), function(k) if (plain) .at(text, k) else .unknown_strings(1L))
  }), labels)
}

.frame_of_table <- function(x) {
  margins <- dimnames(x)
  columns <- .frame_items(expand.grid(margins, KEEP.OUT.ATTRS = FALSE))
  columns$Freq <- .bare(x)
  names(columns) <- .syntactic_names(names(columns))
  .frame_build(columns, seq_along(x))
}

# `values` and `keys` are named lists of columns.
.frame_aggregate <- function(values, keys, summarise) {
  if (.common_length(c(values, keys)) < 0L) stop("arguments must have same length")
  layout <- .group_layout(keys)
  members <- .group_members(layout$cells, layout$size)
  filled <- .keep(seq_len(layout$size), members$counts > 0L)
  if (length(filled) == 0L) .leave_to_r("There are no rows to aggregate.")
  firsts <- .generate(length(filled), function(k) .at(members$of(.at(filled, k)), 1L))
  summaries <- lapply(values, function(column) {
    answers <- lapply(filled, function(g) summarise(column[members$of(g)]))
    size <- .common_length(answers)
    if (is.list(answers[[1L]]) || (.is_constant(size) && size != 1L)) {
      .refuse("aggregate() is compiled only for a function that gives one value.", "Use sapply() and split().")
    }
    if (size != 1L) .leave_to_r("The function given to aggregate() did not give one value.")
    unlist(answers, use.names = FALSE)
  })
  .frame_build(c(lapply(keys, function(key) unname(key[firsts])), summaries), seq_along(filled))
}

.frame_aggregate_formula <- function(formula, data, summarise) {
  parts <- .formula(formula, names(data))
  if (is.null(parts$response)) stop("'formula' must have both left and right hand sides")
  response <- parts$response(data)
  if (!is.null(dim(response)) || length(parts$variables) == 0L) {
    .refuse("aggregate() is compiled for one response and at least one grouping.")
  }
  keys <- setNames(lapply(parts$variables, function(variable) variable(data)), parts$names)
  complete <- .missing_complete(c(list(response), keys))
  values <- setNames(list(response[complete]), parts$left)
  .frame_aggregate(values, lapply(keys, function(key) key[complete]), summarise)
}

#' @generic @takes data.frame formula
aggregate <- function(x, by, FUN, ..., data) {
  f <- match.fun(FUN)
  summarise <- function(part) f(part, ...)
  if (inherits(x, "formula")) return(.frame_aggregate_formula(x, if (missing(data)) by else data, summarise))
  if (!is.list(by)) stop("'by' must be a list")
  if (!is.data.frame(x) && (is.list(x) || !is.null(dim(x)))) .refuse("aggregate() needs a vector or a data frame.")
  keys <- .frame_items(by)
  given <- .bind_given_tags(keys)
  names(keys) <- .generate(length(keys), function(j) if (.at(given, j) == "") paste0("Group.", j) else .at(given, j))
  .frame_aggregate(if (is.data.frame(x)) .frame_vectors(x) else list(x = x), keys, summarise)
}
