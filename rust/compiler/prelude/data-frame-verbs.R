# Whole operations on data frames: filtering, adding columns and crossing.

#' @generic @takes data.frame factor
subset <- .lazy(function(x, subset, select, drop = FALSE) {
  if (is.list(x) && is.data.frame(x)) {
    keep <- if (missing(subset)) rep_len(TRUE, .frame_height(x)) else .among(x, subset)
  } else {
    if (!missing(select)) .refuse("subset() is compiled with `select` only for a data frame.", "Use `[`.")
    keep <- if (missing(subset) && inherits(x, "matrix")) TRUE else subset
  }
  if (!is.logical(keep)) stop("'subset' must be logical")
  if (inherits(x, "matrix")) return(x[keep & !is.na(keep), , drop = drop])
  if (!is.data.frame(x)) return(x[keep & !is.na(keep)])
  columns <- if (missing(select)) seq_along(x) else .among(setNames(as.list(seq_along(x)), names(x)), select)
  x[keep & !is.na(keep), columns, drop = drop]
})

#' @generic @takes data.frame
transform <- .lazy(function(`_data`, ...) {
  x <- `_data`
  if (!is.data.frame(x)) .refuse("transform() is compiled only for a data frame.")
  values <- .among(x, ...)
  if (length(values) == 0L) return(x)
  k <- 0L
  for (value in values) {
    k <- k + 1L
    name <- names(values)[[k]]
    if (name == "") .refuse("Each argument of transform() needs a name.")
    if (.count(names(values) == name) > 1L) .refuse("Two arguments of transform() have the same name.")
    is_new <- is.null(.frame_items(`_data`)[[name]])
    if (is_new && .count(name == .frame_options) > 0L) .refuse("transform() takes no options of data.frame().")
    if (!is.null(names(value)) && .frame_is_automatic(x)) {
      .refuse("The names of a new column could become row names.", "Remove them with unname().")
    }
    if (is_new && is.null(value)) .leave_to_r("A new column does not fit its data frame.")
    if (!is.null(value) && length(value) != 1L && length(value) != .frame_height(x)) {
      .leave_to_r("A new column does not fit its data frame.")
    }
    if (is.list(value)) .refuse("A new column must be a vector or a factor.")
    x[[name]] <- if (is_new) .frame_transformed_column(value) else value
  }
  # R makes the result anew with data.frame(), which before 4.4 mends the names.
  labels <- if (.r_version() >= 404L) names(x) else .syntactic_names(names(x))
  .frame_build(setNames(.frame_items(x), labels), attr(x, "row.names"))
})

#' @generic @takes data.frame
within <- .lazy(function(data, expr, ...) {
  if (!identical(oldClass(data), "data.frame") || ...length() > 0L) .refuse("within() needs a plain data frame.")
  if (anyDuplicated(.constant(names(data))) > 0L) .refuse("The columns need different names for within().")
  variables <- .variables_among(.frame_items(data), expr)
  result <- data
  # R adds the newest first.
  for (name in rev(names(variables))) {
    value <- variables[[name]]
    if (is.list(value) || is.function(value)) .refuse("A new column must be a vector or a factor.")
    if (!is.null(value) && !.is_same(value, .frame_items(data)[[name]])) result[[name]] <- value
  }
  for (name in names(data)) if (is.null(variables[[name]])) result[[name]] <- NULL
  result
})

.frame_options <- c("row.names", "check.rows", "check.names", "fix.empty.names", "stringsAsFactors")

.frame_transformed_column <- function(value) {
  .frame_check_vector(value)
  .frame_new_column(if (is.matrix(value) && is.null(dimnames(value)) && !is.object(value)) .bare(value) else value)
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
  if (KEEP.OUT.ATTRS && .rarely(n == 0L)) .leave_to_r("expand.grid() was given an empty vector.")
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

.frame_of_table <- function(x, as_factors) {
  margins <- dimnames(x)
  if (is.null(margins)) .refuse("A table needs dimnames to become a data frame.")
  if (.rarely(length(x) == 0L)) .leave_to_r("An empty table becomes a data frame.")
  columns <- .frame_items(expand.grid(margins, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = as_factors))
  columns <- c(columns, list(Freq = .bare(x)))
  names(columns) <- .syntactic_names(names(columns))
  .frame_build(columns, seq_along(x))
}
