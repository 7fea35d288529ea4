# From a formula and its data to the observations of a model.

#' @takes any @makes AsIs
I <- function(x) {
  if (!identical(oldClass(x)[1L], "AsIs")) class(x) <- c("AsIs", attr(x, "class"))
  x
}

offset <- function(object) object

as.formula <- function(object, env) {
  if (!missing(env) || !inherits(object, "formula")) {
    .refuse("A formula cannot be made from text on a device.", "Make it outside the function and pass it in.")
  }
  object
}

.model_data <- function(data) {
  if (!is.null(data) && !is.list(data)) .refuse("'data' must be a data frame or a list here.")
  data
}

# The value of an argument such as `weights`, from what `.reader()` made of it.
.model_read <- function(reader, data) if (is.function(reader)) reader(data) else reader

# The name of what is done about NA: the function given, or else the data's own, or else the option. "" for none.
.model_na_action <- function(given, data) {
  own <- attr(data, "na.action")
  # Numbers there are the rows that have been dropped already.
  action <- if (!missing(given)) given else if (is.null(own) || is.numeric(own)) .option("na.action") else own
  if (is.null(action)) return("")
  name <- if (is.character(action)) .constant(action)[[1L]] else .library_name(action)
  if (!.model_drops_missing(name) && name != "na.fail" && name != "na.pass") {
    .refuse("'na.action' is compiled only as na.omit, na.exclude, na.fail or na.pass.")
  }
  name
}

.model_drops_missing <- function(action) action == "na.omit" || action == "na.exclude"

.model_reject_missing <- function(action) {
  if (action == "na.fail") stop("missing values in object")
  .leave_to_r("A model met NA, and its 'na.action' does not drop it.")
}

# How many of the columns hold NA.
.model_gaps <- function(columns) {
  gaps <- 0L
  for (column in columns) if (!is.null(column)) gaps <- gaps + (.count(is.na(.bare(column))) > 0L)
  gaps
}

.model_is_coded <- function(column) is.factor(column) || is.character(column) || is.logical(column)

.model_rows_of <- function(column, rows) if (is.matrix(column)) unclass(column)[rows, , drop = FALSE] else column[rows]

.model_row_names <- function(data, response, n) {
  if (inherits(data, "data.frame")) {
    if (.rarely(nrow(data) != n)) .leave_to_r("The variables of a model do not have one value for each row of data.")
    rownames(data)
  } else if (is.null(.linear_row_names(response))) {
    as.character(seq_len(n))
  } else {
    labels <- .linear_row_names(response)
    if (anyDuplicated(labels) > 0L) .unknown_strings(n) else labels
  }
}

.model_check_lengths <- function(columns, labels, n) {
  k <- 0L
  for (column in columns) {
    k <- k + 1L
    if (!is.null(column) && NROW(column) != n) stop("variable lengths differ (found for '", labels[k], "')")
  }
}

.model_offset <- function(parts, columns, given) {
  total <- .bare(given)
  for (k in as.list(parts$offsets)) total <- .bare(columns[[k]]) + if (is.null(total)) 0L else total
  total
}

# A frame holds the `response`, `columns`, `weights`, `offset` and `rows` of a model.
.model_select <- function(frame, rows) {
  select <- function(column) if (!is.null(column)) .model_rows_of(column, rows)
  list(
    response = select(frame$response), columns = lapply(frame$columns, select), weights = select(frame$weights),
    offset = select(frame$offset), rows = frame$rows[rows]
  )
}

.model_positions <- function(subset, n) {
  if (is.character(subset)) .refuse("'subset' is compiled for positions and logical values.")
  seq_len(n)[.bare(subset)]
}

.model_subset <- function(frame, subset) {
  positions <- .model_positions(subset, length(frame$rows))
  if (.rarely(anyNA(positions))) .leave_to_r("The subset of a model names rows that do not exist.")
  chosen <- .model_select(frame, positions)
  seen <- .table_count(positions, length(frame$rows))
  if (.count(seen > 1L) > 0L) chosen$rows <- .unknown_strings(length(positions))
  chosen
}

.model_used_levels <- function(column) {
  if (is.character(column)) return(factor(.bare(column)))
  if (is.factor(column) && .rarely(.count(.table_count(.bare(column), nlevels(column)) == 0L) > 0L)) {
    if (!is.null(attr(column, "contrasts"))) .leave_to_r("A factor with contrasts of its own lacks a level.")
    return(.factor_drop_unused(column))
  }
  column
}

# The frame without the rows that hold NA, and for a fit without unused levels. `readers` may have a `subset`,
# `weights`, an `offset` and `contrasts`.
.model_frame <- function(parts, data, readers, action, is_for_fit = TRUE) {
  response <- .model_read(parts$response, data)
  columns <- lapply(parts$variables, function(variable) variable(data))
  parts$fitted <- lapply(columns, .model_transformation)
  n <- NROW(if (!is.null(response)) response else if (length(columns) > 0L) columns[[1L]] else data)
  weights <- .model_read(readers$weights, data)
  offset <- .model_read(readers$offset, data)
  are_numbers <- function(given) is.null(given) || is.numeric(given)
  if (!are_numbers(weights) || !are_numbers(offset) || (is.matrix(weights) && ncol(weights) != 1L)) {
    .leave_to_r("The weights or the offset of a model are not a numeric vector.")
  }
  weights <- .bare(weights)
  .model_check_lengths(c(columns, list(weights, offset)), c(parts$names, "(weights)", "(offset)"), n)
  frame <- list(
    response = response, columns = columns, weights = weights, offset = .model_offset(parts, columns, offset),
    rows = .model_row_names(data, response, n)
  )
  subset <- .model_read(readers$subset, data)
  if (!is.null(subset)) frame <- .model_subset(frame, subset)
  values <- c(frame$columns, list(frame$response, frame$weights, frame$offset))
  omitted <- NULL
  if (.rarely(.model_gaps(values) > 0L)) {
    complete <- .model_complete_rows(values, action)
    omitted <- .model_omitted(complete, frame$rows, action)
    complete_rows <- .model_select(frame, .keep(seq_along(complete), complete))
    if (!is.null(response)) complete_rows$response <- .with_other_attributes(complete_rows$response, frame$response)
    frame <- complete_rows
  }
  if (is_for_fit) frame$columns <- lapply(frame$columns, .model_used_levels)
  if (!is.null(readers$contrasts)) frame$columns <- .model_with_contrasts(frame$columns, parts$names, readers$contrasts)
  parts$factors <- lapply(frame$columns, function(column) if (is.factor(column)) column)
  parts$levels <- lapply(frame$columns, function(column) attr(column, "levels"))
  parts$contrasts <- lapply(frame$columns, function(column) if (.model_is_coded(column)) .model_contrasts_of(column))
  parts$given_offset <- readers$offset
  design <- .model_design(parts, frame$columns, frame$rows, is_for_fit)
  parts$design <- design$x
  list(
    x = design$x, pieces = design$pieces, coded = any(vapply(frame$columns, .model_is_coded, NA)),
    response = frame$response, weights = frame$weights, offset = frame$offset, rows = frame$rows, omitted = omitted,
    parts = parts
  )
}

# What a basis or scale() learned from the data, which predictions must use again. R may know of other such things.
.model_transformation <- function(column) {
  list(
    coefs = attr(column, "coefs"), center = attr(column, "scaled:center"), scale = attr(column, "scaled:scale"),
    spline = if (inherits(column, c("ns", "bs"))) column, is_ordered = is.ordered(column),
    is_unknown = !inherits(column, c("poly", "ns", "bs")) && .has_method("makepredictcall", column)
  )
}

# The response and then the variables of a test or a summary, for the rows of `subset`. Rows with NA are the caller's
# to drop, or to keep if it `can_pass` them.
.model_variables <- function(parts, data, subset, action, can_pass = FALSE) {
  columns <- c(list(parts$response(data)), lapply(parts$variables, function(variable) variable(data)))
  n <- NROW(columns[[1L]])
  .model_check_lengths(columns[-1L], parts$names, n)
  chosen <- .model_read(subset, data)
  if (!is.null(chosen)) {
    rows <- .model_positions(chosen, n)
    columns <- lapply(columns, .model_rows_of, rows)
  }
  is_handled <- .model_drops_missing(action) || (can_pass && action == "na.pass")
  if (!is_handled && .rarely(.model_gaps(columns) > 0L)) .model_reject_missing(action)
  columns
}

.model_complete_rows <- function(columns, action) {
  if (!.model_drops_missing(action)) .model_reject_missing(action)
  complete <- TRUE
  for (column in columns) if (!is.null(column)) complete <- complete & .missing_complete(unclass(column))
  complete
}

# The `na.action` of a fit.
.model_omitted <- function(complete, rows, action) {
  omitted <- setNames(which(!complete), rows[!complete])
  class(omitted) <- if (action == "na.omit") "omit" else "exclude"
  omitted
}
