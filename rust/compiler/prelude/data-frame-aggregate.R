# Summaries of the columns of a data frame, group by group.

.aggregate_column <- function(column, members, filled, summarise) {
  answers <- lapply(filled, function(g) summarise(column[members$of(g)]))
  size <- .common_length(answers)
  first <- .first_item_with(answers, is.list)
  if (is.list(first) || (.is_constant(size) && size != 1L)) {
    .refuse("aggregate() is compiled only for a function that gives one value.", "Use sapply() and split().")
  }
  if (size != 1L) .leave_to_r("The function given to aggregate() did not give one value.")
  values <- if (is.ordered(first)) .factor_combine(answers) else unlist(answers, use.names = FALSE)
  if (!is.object(first)) return(values)
  # R joins objects with c(), which keeps their names.
  if (!is.null(names(first)) || !(is.factor(first) || identical(class(first), "Date") || !.has_method("c", first))) {
    .refuse("aggregate() cannot join results of this class.", "Return plain numbers.")
  }
  if (inherits(first, "Date")) class(values) <- "Date"
  values
}

# Every combination of the keys' values, whether it occurs or not.
.aggregate_all_keys <- function(keys) {
  kinds <- lapply(keys, function(key) {
    if (is.factor(key)) .factor_like(seq_along(levels(key)), key) else sort(unique(key))
  })
  .frame_items(expand.grid(kinds, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE))
}

# `values` and `keys` are named lists of columns.
.aggregate <- function(values, keys, summarise, simplify, drop) {
  if (!simplify || length(keys) == 0L) .refuse("aggregate() is compiled with a grouping, and with `simplify = TRUE`.")
  for (key in keys) {
    if (is.list(key) || length(dim(key)) > 1L || is.table(key)) .refuse("The groups of aggregate() must be vectors.")
    if (!drop && .frame_is_marked(key)) .refuse("`drop = FALSE` is compiled for plain vectors and factors as groups.")
  }
  if (.common_length(c(values, keys)) < 0L) stop("arguments must have same length")
  if (!drop) {
    complete <- .missing_complete(keys)
    values <- lapply(values, function(column) column[complete])
    keys <- lapply(keys, function(key) key[complete])
  }
  # NaN is a level elsewhere, but here it is as missing as NA.
  layout <- .group_layout(lapply(keys, function(key) if (is.double(key)) .replace_missing(key, NA_real_) else key))
  members <- .group_members(layout$cells, layout$size)
  filled <- .keep(seq_len(layout$size), members$counts > 0L)
  if (length(filled) == 0L) .leave_to_r("There are no rows to aggregate.")
  summaries <- lapply(values, function(column) .aggregate_column(.unshaped(column), members, filled, summarise))
  if (!drop) {
    places <- match(seq_len(layout$size), filled)
    summaries <- lapply(summaries, function(column) column[places])
    return(.frame_build(c(.aggregate_all_keys(keys), summaries), seq_len(layout$size)))
  }
  firsts <- .generate(length(filled), function(k) .at(members$of(.at(filled, k)), 1L))
  .frame_build(c(lapply(keys, function(key) key[firsts]), summaries), seq_along(filled))
}

# R's methods take `simplify` and `drop` for themselves, and hand the rest to the function.
.aggregate_with <- .lazy(function(.values, .keys, .f, ..., simplify = TRUE, drop = TRUE) {
  .aggregate(.values, .keys, function(part) .f(part, ...), simplify, drop)
})

.aggregate_variables <- function(formula, data, subset, na.action) {
  parts <- .formula(formula, names(data))
  if (is.null(parts$response)) stop("formula 'x' must have both left and right hand sides")
  if (parts$left == ".") .refuse("aggregate() is compiled for one response.")
  action <- .model_na_action(na.action, .model_data(data))
  if (.r_version() > 402L && missing(na.action) && !.model_drops_missing(action)) {
    .refuse("Versions of R differ on the default 'na.action' of aggregate().", "Give it in the call.")
  }
  columns <- .model_variables(parts, data, subset, action, TRUE)
  if (is.matrix(columns[[1L]])) .refuse("aggregate() is compiled for one response.")
  if (.model_drops_missing(action)) {
    complete <- .missing_complete(columns)
    columns <- lapply(columns, function(column) .model_rows_of(column, complete))
  }
  names(columns) <- c(parts$left, parts$names)
  columns
}

aggregate.formula <- .lazy(function(x, data = NULL, FUN, ..., subset, na.action) {
  columns <- .aggregate_variables(x, .repeated(data), .reader(subset, x), na.action)
  .aggregate_with(columns[1L], columns[-1L], match.fun(FUN), ...)
})

#' @generic @takes data.frame @forces x FUN by drop
aggregate <- function(x, by, FUN, ..., simplify = TRUE, drop = TRUE) {
  f <- match.fun(FUN)
  if (inherits(by, "formula")) return(aggregate.formula(by, x, f, ...))
  if (!is.list(by)) stop("'by' must be a list")
  if (!is.data.frame(x) && (is.list(x) || !is.null(dim(x)))) .refuse("aggregate() needs a vector or a data frame.")
  keys <- lapply(.frame_items(by), .frame_new_column)
  given <- .bind_given_tags(keys)
  names(keys) <- .generate(length(keys), function(j) if (.at(given, j) == "") paste0("Group.", j) else .at(given, j))
  values <- if (is.data.frame(x)) .frame_vectors(x) else list(x = .frame_new_column(x))
  .aggregate(values, keys, function(part) f(part, ...), simplify, drop)
}
