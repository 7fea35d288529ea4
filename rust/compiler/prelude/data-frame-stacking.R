# rbind() of data frames.

# One argument of rbind() as the columns of `model`, by name where it is a data frame or a named list.
.frame_rows_like <- function(x, model) {
  if (is.list(x) && !is.null(names(x))) {
    if (length(x) != length(model)) stop("numbers of columns of arguments do not match")
    items <- .frame_items(x)
    .frame_check_names(items)
    for (name in names(model)) if (is.null(items[[name]])) stop("names do not match previous names")
    if (!is.data.frame(x) && .count(lengths(items) != 1L) > 0L) .leave_to_r("A list adds several rows to a data frame.")
    if (is.data.frame(x)) return(lapply(names(model), function(name) items[[name]]))
    return(lapply(names(model), function(name) .frame_new_cell(items[[name]], model[[name]])))
  }
  if (!is.null(dim(x)) || is.factor(x)) .refuse("Only data frames, lists and vectors can be added as rows.")
  if (length(x) != length(model) || .count(lengths(x) != 1L) > 0L) .leave_to_r("A new row does not fit its data frame.")
  lapply(seq_along(model), function(j) .frame_new_cell(x[[j]], model[[j]]))
}

# Only data frames bring new levels to a factor.
.frame_new_cell <- function(value, column) {
  if (!is.factor(column) || !(is.factor(value) || is.character(value))) return(value)
  label <- as.character(value)
  if (.rarely(!is.na(label) && !label %in% levels(column))) .leave_to_r("A new row has a value that is not a level.")
  .factor_like(match(label, levels(column)), column)
}

# How many values come before the first piece with names. R names those NA.
.frame_unnamed_lead <- function(pieces) {
  count <- 0L
  for (piece in pieces) if (is.null(names(piece))) count <- count + length(piece) else return(count)
  count
}

.frame_mixes_numbers <- function(pieces) {
  .has_item(pieces, is.logical) + .has_item(pieces, is.integer) + .has_item(pieces, is.double) > 1L
}

# The column of the first part keeps its attributes, unless it is a factor.
.frame_stack_column <- function(pieces) {
  first <- pieces[[1L]]
  if (!is.null(dim(first))) .refuse("Data frames with an array as a column cannot be bound.", "Use as.vector() on it.")
  if (!is.factor(first)) {
    values <- unlist(lapply(pieces, function(piece) {
      if (identical(oldClass(first), "Date")) return(.bare(unclass(as.Date(piece))))
      if (is.factor(piece)) .refuse("A factor cannot be added to a column that is not one.")
      .with_names(.bare(piece), names(piece))
    }))
    # R widens the column part by part, so TRUE may become 1 and then "1".
    if (is.character(values) && .rarely(.frame_mixes_numbers(pieces))) {
      .leave_to_r("Several types of number are stacked in a column of text.")
    }
    if (!is.null(names(values))) names(values)[seq_len(.frame_unnamed_lead(pieces))] <- NA
    return(.with_other_attributes(values, first))
  }
  .factor_combine(lapply(pieces, function(piece) {
    if (!is.factor(piece) && !is.character(piece)) .refuse("Only factors and strings can be added to a factor.")
    if (is.factor(piece)) piece else factor(piece, unique(piece))
  }))
}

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
  # A row that is given as a vector is numbered by its place.
  distinct <- !.has_item(parts, is.atomic) && anyDuplicated(rows) == 0L && .count(.frame_is_text(rows)) == 0L
  .generate(n, function(k) if (distinct) .at(rows, k) else NA_real_)
}

# `parts` has at least one row in each item, and starts with a data frame.
.frame_stack <- function(parts, keeps_names = TRUE) {
  model <- .frame_vectors(parts[[1L]])
  aligned <- lapply(.bare(parts), .frame_rows_like, model)
  columns <- lapply(seq_along(model), function(j) .frame_stack_column(lapply(aligned, function(part) part[[j]])))
  names(columns) <- names(model)
  n <- length(columns[[1L]])
  rows <- if (keeps_names) .frame_stack_names(parts, n, !is.null(names(parts))) else seq_len(n)
  .frame_like(columns, parts[[1L]], rows)
}

.frame_is_void <- function(x) {
  if (!is.data.frame(x)) return(.is_constant(length(x)) && length(x) == 0L)
  length(.bare(x)) == 0L || .rarely(.frame_height(x) == 0L)
}

# rbind() with a data frame among its arguments.
.frame_rbind <- function(..., make.row.names = TRUE, stringsAsFactors = FALSE, factor.exclude = TRUE) {
  if (!isTRUE(factor.exclude)) .refuse("rbind() cannot take `factor.exclude`.")
  # It matters only to rows that are not in a data frame yet.
  if (stringsAsFactors) {
    for (x in list(...)) if (!is.data.frame(x) && !is.null(x)) .refuse("rbind() cannot make factors of new rows.")
  }
  .frame_rbind_items(list(...), make.row.names)
}

# `items` is a list of known length.
.frame_rbind_items <- function(items, keeps_names = TRUE) {
  parts <- list()
  model <- NULL
  k <- 0L
  for (x in items) {
    k <- k + 1L
    if (is.data.frame(x) && (is.null(model) || length(model) == 0L)) model <- x
    if (!.frame_is_void(x)) parts <- c(parts, items[k])
  }
  .frame_stack_from(parts, model, keeps_names)
}

.frame_stack_from <- function(parts, model, keeps_names) {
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
  .frame_stack(parts, keeps_names)
}

# rbind() of data frames in a list of any length.
.frame_rbind_many <- function(items) {
  empty <- unlist(lapply(.bare(items), function(x) !is.data.frame(x) || .frame_height(x) == 0L))
  if (.rarely(any(empty))) .leave_to_r("A list to be bound has an item that is not a data frame with rows.")
  .frame_stack(items)
}
