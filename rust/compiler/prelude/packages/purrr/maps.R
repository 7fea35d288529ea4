# purrr's maps. Tested against purrr 1.0.1.

.purrr_function <- function(f) {
  if (is.function(f)) return(f)
  if (inherits(f, "formula")) {
    sides <- .sides(f)
    if (length(sides) != 1L) .refuse("A formula that stands for a function has one side.")
    return(function(x, y = .unsupported("`.y` is used, and there is no second argument.")) {
      sides[[1L]](list(.x = x, .y = y, . = x))
    })
  }
  if (!is.character(f) || length(f) != 1L) .refuse("purrr's maps take a function, a formula or one name.")
  function(x) if (is.list(x) && !is.object(x)) x[[f]] else .refuse("A name is looked up only in a plain list.")
}

# purrr wraps an error in one of its own, which matters only to a handler.
.purrr_call <- .lazy(function(call) {
  if (.has_handlers()) tryCatch(call, error = function(e) .leave_to_r("An error passed through purrr.")) else call
})

.purrr_items <- function(x) {
  if (is.object(x) && !is.data.frame(x)) .refuse("purrr's maps are compiled for vectors, lists and data frames.")
  if (is.data.frame(x)) .frame_items(x) else .with_names(.bare(x), names(x))
}

.purrr_map <- .lazy(function(.x, .f, .progress, .finish, ...) {
  if (!missing(.progress)) .refuse("purrr shows no progress on a device.")
  items <- .purrr_items(.x)
  f <- .purrr_function(.f)
  .finish(items, function(k) .purrr_call(f(.bare(items)[[k]], ...)))
})

.purrr_map2 <- .lazy(function(.x, .y, .f, .progress, .finish, ...) {
  if (!missing(.progress)) .refuse("purrr shows no progress on a device.")
  items <- .purrr_items(.x)
  others <- .bare(.purrr_items(.y))
  if (length(items) != length(others) && length(others) != 1L) .leave_to_r("map2() was given different lengths.")
  f <- .purrr_function(.f)
  .finish(items, function(k) .purrr_call(f(.bare(items)[[k]], others[[min(k, length(others))]], ...)))
})

.purrr_as_list <- function(items, value_at) .with_names(lapply(seq_along(items), value_at), names(items))

# purrr converts other types where that loses nothing.
.purrr_as <- function(type) {
  function(items, value_at) {
    cells <- .generate(length(items), function(k) {
      value <- value_at(k)
      if (length(value) != 1L) stop("Result must be length 1.")
      widens <- (is.logical(value) && type != "character") || (is.integer(value) && type == "double")
      if (is.object(value) || !(widens || typeof(value) == type)) .leave_to_r("purrr has to convert a result.")
      .as_type(.bare(value), type)
    })
    .with_names(.as_type(cells, type), names(items))
  }
}

#' @takes any
`purrr::map` <- .lazy(function(.x, .f, ..., .progress) {
  .purrr_map(.x, .f, .progress, .purrr_as_list, ...)
})

#' @takes any
`purrr::map_dbl` <- .lazy(function(.x, .f, ..., .progress) {
  .purrr_map(.x, .f, .progress, .purrr_as("double"), ...)
})

#' @takes any
`purrr::map_int` <- .lazy(function(.x, .f, ..., .progress) {
  .purrr_map(.x, .f, .progress, .purrr_as("integer"), ...)
})

#' @takes any
`purrr::map_lgl` <- .lazy(function(.x, .f, ..., .progress) {
  .purrr_map(.x, .f, .progress, .purrr_as("logical"), ...)
})

#' @takes any
`purrr::map_chr` <- .lazy(function(.x, .f, ..., .progress) {
  .purrr_map(.x, .f, .progress, .purrr_as("character"), ...)
})

#' @takes any
`purrr::map2` <- .lazy(function(.x, .y, .f, ..., .progress) {
  .purrr_map2(.x, .y, .f, .progress, .purrr_as_list, ...)
})

#' @takes any
`purrr::map2_dbl` <- .lazy(function(.x, .y, .f, ..., .progress) {
  .purrr_map2(.x, .y, .f, .progress, .purrr_as("double"), ...)
})

#' @takes any
`purrr::map2_int` <- .lazy(function(.x, .y, .f, ..., .progress) {
  .purrr_map2(.x, .y, .f, .progress, .purrr_as("integer"), ...)
})

#' @takes any
`purrr::map2_lgl` <- .lazy(function(.x, .y, .f, ..., .progress) {
  .purrr_map2(.x, .y, .f, .progress, .purrr_as("logical"), ...)
})

#' @takes any
`purrr::map2_chr` <- .lazy(function(.x, .y, .f, ..., .progress) {
  .purrr_map2(.x, .y, .f, .progress, .purrr_as("character"), ...)
})
