# Functions that fold, search and wrap other functions.

.reduce_accumulating <- function(step, x, start, skipped, right) {
  if (is.null(start)) .refuse("Reduce() cannot accumulate from NULL in compiled code.", "Start from an empty vector.")
  state <- start
  states <- lapply(seq_len(length(x) + 1L - skipped), function(k) {
    if (k > 1L) state <<- step(state, x[[k - 1L + skipped]])
    state
  })
  n <- length(states)
  ordered <- if (right) lapply(seq_len(n), function(k) states[[n - k + 1L]]) else states
  if (.one_value_each(.common_length(ordered))) .flatten_items(ordered, TRUE) else ordered
}

#' @takes factor data.frame @forces x f accumulate right init
Reduce <- function(f, x, init, right = FALSE, accumulate = FALSE) {
  combine <- match.fun(f)
  step <- function(state, value) if (right) combine(value, state) else combine(state, value)
  values <- if (inherits(x, "data.frame")) as.list(x) else x
  if (right) values <- rev(values)
  if ((missing(init) || accumulate) && .rarely(length(values) == 0L)) return(if (!missing(init)) init)
  state <- if (missing(init)) values[[1L]] else init
  skipped <- if (missing(init)) 1L else 0L
  if (accumulate) return(.reduce_accumulating(step, values, state, skipped, right))
  if (is.list(values) && .is_constant(length(values)) && length(values) <= 16L) {
    for (value in if (missing(init)) values[-1L] else values) state <- step(state, value)
  } else {
    for (k in seq_len(length(values) - skipped)) state <- step(state, values[[k + skipped]])
  }
  state
}

#' @takes factor data.frame
Filter <- function(f, x) x[which(as.logical(unlist(lapply(x, match.fun(f)), use.names = FALSE)))]

#' @forces f right x
Position <- function(f, x, right = FALSE, nomatch = NA_integer_) {
  test <- match.fun(f)
  for (k in seq_along(x)) {
    position <- if (right) length(x) - k + 1L else k
    if (test(x[[position]])) return(position)
  }
  nomatch
}

#' @forces f right x
Find <- function(f, x, right = FALSE, nomatch = NULL) {
  position <- Position(f, x, right, 0L)
  if (position > 0L) x[[position]] else nomatch
}

#' @takes any
Negate <- function(f) {
  test <- match.fun(f)
  function(...) !test(...)
}

#' @forces FUN vectorize.args
Vectorize <- function(FUN, vectorize.args, SIMPLIFY = TRUE, USE.NAMES = TRUE) {
  if (!is.function(FUN) && !is.character(FUN)) .refuse("Vectorize() needs a function.")
  if (!missing(vectorize.args)) {
    .refuse("Vectorize() cannot be compiled with `vectorize.args`.", "Use mapply() with MoreArgs.")
  }
  function(...) {
    if (USE.NAMES && ...length() > 1L && !is.null(names(list(...)))) {
      # The result is named after FUN's first formal, and which argument that is cannot be told here.
      for (x in list(...)) {
        if (!is.null(.apply_labels(x))) .refuse("A vectorized function must take labelled vectors by position.")
      }
    }
    mapply(FUN, ..., SIMPLIFY = SIMPLIFY, USE.NAMES = USE.NAMES)
  }
}

#' @takes any
`%||%` <- .lazy(function(x, y) {
  # Before base had it, stats and utils had their own.
  if (.r_version() < 404L && .caller() != "package") stop("could not find function \"%||%\"")
  if (is.null(x)) y else x
})
