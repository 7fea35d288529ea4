# Dense results are `width` values for each element in one vector, with `attributes` that all elements share. These
# functions give the attributes that base R would put on that vector, or NULL where it takes a list to find out.

simplified_shape <- function(dense, n, labels, simplify) {
  higher <- identical(simplify, "array")
  if (!(higher || identical(simplify, TRUE)) || !is_plain(dense)) return(NULL)
  dims <- if (higher) dense$attributes[["dim"]]
  inner <- value_names(dense)
  if (dense$width == 1) {
    if (!is.null(dims) || (!is.null(inner) && !is.null(labels))) return(NULL)
    list(names = if (is.null(inner)) bare(labels) else rep.int(inner, n))
  } else if (is.null(dims)) {
    stacked(dense$width, list(inner), n, labels)
  } else {
    stacked(dims, dense$attributes[["dimnames"]], n, labels)
  }
}

template_shape <- function(dense, n, labels, template, use_names) {
  rank <- match(c(typeof(dense$values), typeof(template)), c("logical", "integer", "double"))
  if (anyNA(rank) || rank[1L] > rank[2L] || dense$width != length(template) || !is_plain(dense)) return(NULL)
  if (!use_names) labels <- NULL
  if (dense$width == 1) {
    if (is.null(attributes(template)) && is.null(value_names(dense))) list(names = labels)
  } else if (is.array(template)) {
    inner <- if (use_names) unname(dimnames(template))
    if (is.null(dense$attributes[["dimnames"]])) stacked(dim(template), inner, n, labels)
  } else {
    stacked(dense$width, list(if (use_names) names(template) %||% value_names(dense)), n, labels)
  }
}

margin_shape <- function(dense, dims, labels) {
  if (!is_plain(dense)) return(NULL)
  if (dense$width == 1) {
    return(if (length(dims) == 1L) list(names = bare(labels[[1L]])) else list(dim = dims, dimnames = labels))
  }
  if (!is.null(names(labels))) return(NULL)
  inner <- value_names(dense)
  labelled <- !is.null(inner) || any(lengths(labels) > 0L)
  list(dim = c(dense$width, dims), dimnames = if (labelled) c(list(inner), labels %||% vector("list", length(dims))))
}

# Results with dimensions `dims`, side by side along one more.
stacked <- function(dims, inner_labels, n, labels) {
  dimnames <- c(inner_labels %||% vector("list", length(dims)), list(labels))
  list(dim = c(dims, n), dimnames = if (any(lengths(dimnames) > 0L)) dimnames)
}

# Dimnames may have names of their own, which `names<-` drops.
bare <- function(labels) if (is.null(attributes(labels))) labels else as.character(labels)

is_plain <- function(dense) is.null(dense$attributes) || all(names(dense$attributes) %in% c("names", "dim", "dimnames"))

value_names <- function(dense) {
  attributes <- dense$attributes
  if (is.null(attributes)) return(NULL)
  if (length(attributes[["dim"]]) == 1L) attributes[["dimnames"]][[1L]] else attributes[["names"]]
}

# One value for each element, from results in either form.
as_objects <- function(results) {
  if (is.null(results$width)) return(results$values)
  if (results$width == 1 && is.null(results$attributes)) return(as.list(results$values))
  cells <- seq_len(results$width)
  lapply(seq_len(length(results$values) / results$width) - 1, function(before) {
    `attributes<-`(results$values[before * results$width + cells], results$attributes)
  })
}

# What the task's loop returns for these results.
assemble <- function(task, results, call) {
  if (isTRUE(task$is_uneven) && is_in_blocks(task)) warn_uneven(call)
  if (isTRUE(task$binds)) return(bound_rows(results, task$n, call))
  if (!is.null(task$reduce)) return(reduced(task, results, call))
  attributes <- if (!is.null(results$width)) task$shape(results)
  if (is.null(attributes)) return(assemble_in_r(task, with_gaps(task, as_objects(results), results$failed), call))
  values <- results$values
  type <- typeof(task$template %||% values)
  if (type != typeof(values)) values <- as.vector(values, type)
  attributes <- attributes[lengths(attributes) > 0L]
  # Setting them in R would copy the vector, which `results` also refers to.
  if (length(attributes)) checked(.Call(wrap__set_attributes, values, attributes), call)
  values
}

# A failed element gives `NA`s where results that are alike are put together, and `NULL` in a list.
with_gaps <- function(task, objects, failed) {
  if (!length(failed)) return(objects)
  others <- objects[-failed]
  widths <- unique(lengths(others))
  is_alike <- task$promote && length(widths) == 1L && widths > 0L
  gap <- if (!is.null(task$template)) blank(task$template) else if (is_alike) blank(others[[1L]])
  replace(objects, failed, list(if (task$promote && !length(others)) gap %||% NA else gap))
}

blank <- function(x) {
  if (is.null(x)) return(NULL)
  # Functions, code and raw bytes have no `NA` of their own.
  if (!is.list(x) && (!is.atomic(x) || is.raw(x))) return(NA)
  x[] <- if (is.list(x)) lapply(x, blank) else NA
  x
}

# Runs base R's loop over the finished values, so its rules for names and simplifying apply as they are.
assemble_in_r <- function(task, objects, call) {
  i <- 0
  withCallingHandlers(
    task$loop(function(...) objects[[i <<- i + 1]])(),
    error = function(error) stop_runtime(list(element = i, message = conditionMessage(error)), call)
  )
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x
