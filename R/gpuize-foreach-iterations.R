# The iterations of foreach's loops before they run, and how their results are combined afterwards.

# The `columns` of the variables in all `n` iterations. For each level, `sizes` has the number of iterations that it
# makes within each one of the level above, and `scopes` gives the variables of that one.
iteration_space <- function(levels) {
  space <- list(columns = list(), n = 1L, sizes = list(), scopes = list())
  for (level in levels) {
    scope <- row_scopes(space$columns)
    parts <- lapply(seq_len(space$n), function(k) level_iterations(level, scope(k)))
    sizes <- vapply(parts, `[[`, 0L, "n")
    column <- function(name) joined_items(lapply(parts, function(part) part$columns[[name]]))
    inner <- sapply(Filter(nzchar, level$argnames), column, simplify = FALSE)
    outer <- lapply(space$columns, rep.int, sizes)
    space <- list(
      columns = c(outer, inner), n = sum(sizes), sizes = c(space$sizes, list(sizes)), scopes = c(space$scopes, scope)
    )
  }
  space
}

row_scopes <- function(columns) {
  force(columns)
  function(k) lapply(columns, `[[`, k)
}

# One pass of a loop, which ends with its shortest argument. `outer` has the variables of the loops around it.
level_iterations <- function(level, outer) {
  sources <- lapply(as.list(level$args), eval, outer, level$evalenv)
  names(sources) <- level$argnames
  is_vector <- vapply(sources, function(x) is.null(x) || is_bare(x), NA)
  n <- min(lengths(sources[is_vector]), Inf)
  if (!all(is_vector)) {
    sources[!is_vector] <- drained(lapply(sources[!is_vector], iterators::iter), n)
    n <- min(lengths(sources))
  }
  kept <- seq_len(n)
  columns <- sources[nzchar(names(sources))]
  for (filter in level$filters) {
    holds <- function(k) if (eval(filter$qcond, c(lapply(columns, `[[`, k), outer), filter$evalenv)) TRUE else FALSE
    kept <- kept[vapply(kept, holds, NA)]
  }
  list(n = length(kept), columns = lapply(columns, function(column) unname(column[kept])))
}

# The items of iterators, taken in step until one ends or there are `most`.
drained <- function(iterators, most) {
  rows <- list()
  tryCatch(
    while (length(rows) < most) rows[[length(rows) + 1L]] <- lapply(iterators, iterators::nextElem),
    error = function(error) if (!identical(conditionMessage(error), "StopIteration")) stop(error)
  )
  lapply(seq_along(iterators), function(j) lapply(rows, `[[`, j))
}

joined_items <- function(parts) {
  parts <- parts[lengths(parts) > 0L]
  if (length(unique(vapply(parts, typeof, ""))) > 1L) parts <- lapply(parts, as.list)
  unlist(parts, recursive = FALSE) %||% list()
}

lists_results <- function(level) identical(level$combineInfo$fun, foreach::foreach(1)$combineInfo$fun)

joins_with <- function(level, f) identical(level$combineInfo$fun, f) && !level$combineInfo$has.init

finalised <- function(level, value) if (is.null(level$combineInfo$final)) value else level$combineInfo$final(value)

# The result of each pass of a loop. Errors among the values are dropped or passed on, or go to `stop_task`.
combined_level <- function(level, values, sizes, scope, stop_task) {
  is_dropped <- level$errorHandling != "pass" & vapply(values, inherits, NA, "error")
  if (any(is_dropped) && !is.null(stop_task)) stop_task(sequence(sizes)[is_dropped][1L], values[is_dropped][[1L]])
  lists <- lists_results(level)
  before <- cumsum(sizes) - sizes
  lapply(seq_along(sizes), function(k) {
    own <- before[k] + seq_len(sizes[k])
    if (lists) return(finalised(level, values[own[!is_dropped[own]]]))
    start <- if (level$combineInfo$has.init) list(eval(level$combineInfo$init, scope(k), level$evalenv))
    finalised(level, combined(level, start, values[own], is_dropped[own]))
  })
}

# foreach calls `.combine` on a batch at a time, with variables whose names `cbind()` and its like put in the result.
# `so_far` is a list of what has been combined, if anything has.
combined <- function(level, so_far, values, is_dropped) {
  fun <- level$combineInfo$fun
  # A primitive cannot see those names.
  if (is.primitive(fun) && level$combineInfo$max.combine == 2L) return(Reduce(fun, c(so_far, values[!is_dropped])))
  if (length(values) > 1L && !any(is_dropped) && are_alike_vectors(values)) {
    if (joins_with(level, c)) return(unlist(values))
    if (joins_with(level, rbind) || joins_with(level, cbind)) {
      return(do.call(fun, stats::setNames(values, result_names(seq_along(values)))))
    }
  }
  done <- 0L
  while (done < length(values)) {
    batch <- (done + 1L):min(done + level$combineInfo$max.combine - length(so_far), length(values))
    done <- done + length(batch)
    batch <- batch[!is_dropped[batch]]
    arguments <- c(so_far, values[batch])
    if (length(arguments) > 1L) {
      names(arguments) <- c(if (length(so_far)) "accum", result_names(batch))
      arguments <- list(eval(as.call(lapply(c("fun", names(arguments)), as.name)), c(arguments, fun = fun), baseenv()))
    }
    so_far <- arguments
  }
  if (length(so_far)) so_far[[1L]]
}

result_names <- function(numbers) sprintf("result.%d", numbers)

# The attributes of `n` dense results that are joined by `c`, or side by side by `cbind` or `rbind`.
joined_shape <- function(level, dense, n) {
  if (joins_with(level, c)) return(if (is.null(dense$attributes)) list())
  binds <- joins_with(level, cbind) || joins_with(level, rbind)
  if (binds && n > 1L && dense$width > 0 && all(names(dense$attributes) == "names")) {
    stacked(dense$width, list(value_names(dense)), n, result_names(seq_len(n)))
  }
}

# Such values give the same in one call as in batches, whose time grows with the square of their number.
are_alike_vectors <- function(values) {
  type <- typeof(values[[1L]])
  size <- length(values[[1L]])
  is_alike <- function(x) typeof(x) == type && !is.object(x) && is.null(dim(x))
  is.atomic(values[[1L]]) && size > 0L && all(lengths(values) == size) && all(vapply(values, is_alike, NA))
}
