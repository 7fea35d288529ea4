# Tibbles: data frames that never drop to a column, have no row names, and recycle only single values. Subscripts
# that tibble complains of are left to it. Tested against tibble 3.1.8.

.tibble_positions <- function(subscript, extent, labels) {
  if (!is.null(dim(subscript)) || is.object(subscript)) .refuse("A tibble takes only plain vectors as subscripts.")
  misfits <- if (is.character(subscript)) {
    .count(!subscript %in% labels)
  } else if (is.logical(subscript)) {
    length(subscript) != extent && length(subscript) != 1L
  } else {
    .count(abs(subscript) > extent | subscript != trunc(subscript))
  }
  if (misfits > 0L) .leave_to_r("A subscript does not fit its tibble.")
  .bare(subscript)
}

#' @takes any @makes tbl_df tbl
`tibble::[.tbl_df` <- function(x, i, j, drop = FALSE) {
  columns <- .frame_items(x)
  pick <- function(j) .frame_select(x, .tibble_positions(j, length(columns), names(x)))
  n <- .frame_height(x)
  if (nargs() - (!missing(drop)) < 3L && missing(j)) {
    if (!missing(drop)) .refuse("A tibble takes `drop` only with two subscripts.")
    return(if (missing(i)) x else .frame_like(pick(i), x, seq_len(n)))
  }
  if (!missing(j)) columns <- pick(j)
  if (!missing(i)) {
    rows <- seq_len(n)[.tibble_positions(i, n, character())]
    columns <- lapply(columns, function(column) .frame_take(column, rows))
    n <- length(rows)
  }
  if (drop && length(columns) == 1L) columns[[1L]] else .frame_like(columns, x, seq_len(n))
}

#' @takes any
`tibble::[[.tbl_df` <- function(x, i, j) {
  column <- if (missing(j)) i else j
  if (length(column) != 1L || is.logical(column)) .leave_to_r("A subscript does not pick one column of a tibble.")
  values <- .frame_items(x)[[column]]
  if (missing(j)) return(values)
  if (!is.numeric(i) || is.list(values) || !is.null(dim(values))) .refuse("`[[i, j]]` needs a row number and a vector.")
  if (length(i) != 1L || i < 1 || i > length(values)) .leave_to_r("A subscript does not pick one row of a tibble.")
  values[i]
}

.tibble_set_column <- function(x, name, value) {
  if (!is.character(name)) .refuse("A column of a tibble can be set only by name.")
  columns <- .frame_items(x)
  if (!is.null(value)) {
    .frame_check_vector(value)
    if (.known_scalar(value)) value <- value[rep_len(1L, .frame_height(x))]
    if (length(value) != .frame_height(x)) .leave_to_r("A new column does not fit its tibble.")
  }
  columns[[name]] <- value
  .frame_like(columns, x)
}

#' @takes any
`tibble::$<-.tbl_df` <- function(x, name, value) .tibble_set_column(x, name, value)

#' @takes any
`tibble::[[<-.tbl_df` <- function(x, i, value) .tibble_set_column(x, i, value)

#' @takes any
`tibble::as.data.frame.tbl_df` <- function(x) {
  unnamed <- function(column) .if_possible(function() if (is.list(column)) column else unname(column))
  .frame_like(lapply(.frame_items(x), unnamed), `oldClass<-`(x, "data.frame"))
}

#' @takes any
`tibble::tibble` <- .lazy(function(..., .rows = NULL, .name_repair) {
  if (!is.null(.rows) || !missing(.name_repair)) .refuse("tibble() is compiled without `.rows` and `.name_repair`.")
  labels <- .argument_names(...)
  if (...length() == 0L || .count(labels == "") > 0L || anyDuplicated(labels) > 0L) {
    .refuse("tibble() is compiled for columns that each have a different name.")
  }
  columns <- list()
  n <- 1L
  k <- 0L
  for (label in labels) {
    k <- k + 1L
    value <- .tidy_value(columns, k, ...)
    if (is.null(value) || is.list(value) || !is.null(dim(value)) || (is.object(value) && !is.factor(value))) {
      .refuse("A column of a new tibble must be a vector or a factor.")
    }
    columns[[label]] <- value
    if (n == 1L) n <- length(value)
    if (length(value) != 1L && length(value) != n) stop("Tibble columns must have compatible sizes.")
    # Later columns see the earlier ones at their full length.
    columns <- lapply(columns, function(column) if (.is_same(length(column), n)) column else .recycled_to(column, n))
  }
  .frame_build(columns, seq_len(n), c("tbl_df", "tbl", "data.frame"))
})

.recycled_to <- function(x, n) x[rep_len(seq_along(x), n)]
