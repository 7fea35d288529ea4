# A task describes one loop:
#
#   FUN, n            the function and the number of elements
#   varying           the arguments that differ between elements: by item, or by slice if there are `margins`
#   fixed             the other arguments; NULL stands for the entry point's `...`
#   promote           whether the results will be merged into one type
#   binds             whether the results are the rows of one data frame, in place of what `loop` gives
#   reduce            how the results are combined, in place of that, if they are
#   template          what each result must be like, if that is prescribed
#   is_uneven         whether an argument is recycled unevenly, of which `loop` warns
#   frame             the entry point's frame, if its `...` go to FUN
#   loop(f)           base R's own loop over `f`, which defines the result, as a `function(...)` of the other arguments
#   run_one(f, i)     likewise, the call that this loop makes for element i
#   loop_variables()  the names that this loop's own frame has
#   shape(dense)      the attributes that `loop` would give to dense results, or NULL to leave that to `loop`

sapply_task <- function(X, FUN, simplify, use_names) {
  items <- as_items(X)
  delayedAssign("items_in_r", plain_values(items))
  labels <- function() if (use_names && is.character(X) && is.null(names(items))) as.character(X) else names(items)
  list(
    FUN = FUN, n = length(items), varying = list(items), promote = !isFALSE(simplify),
    binds = binds_rows(simplify),
    loop = function(f) {
      # Unlike sapply, lapply passes on arguments named `simplify` and `USE.NAMES`.
      if (isFALSE(simplify) && isFALSE(use_names)) return(function(...) lapply(X = plain_values(X), FUN = f, ...))
      function(...) sapply(X = plain_values(X), FUN = f, ..., simplify = simplify, USE.NAMES = use_names)
    },
    run_one = function(f, i) item_call(f, items_in_r, i),
    loop_variables = function() c("X", "i"),
    shape = function(dense) simplified_shape(dense, length(items), labels(), simplify)
  )
}

replicate_task <- function(n, FUN, simplify, call) {
  n <- with_argument_errors(call, if (is_count(n)) n else length(integer(n)))
  list(
    FUN = FUN, n = n, varying = list(), fixed = list(0L), promote = !isFALSE(simplify),
    binds = binds_rows(simplify),
    loop = function(f) function() sapply(integer(n), f, simplify = simplify),
    run_one = function(f, i) item_call(f, 0L, 1L),
    shape = function(dense) simplified_shape(dense, n, NULL, simplify)
  )
}

vapply_task <- function(X, FUN, template, use_names) {
  items <- as_items(X)
  delayedAssign("items_in_r", plain_values(items))
  labels <- function() if (is.vector(X, "character") && is.null(names(X))) as.character(X) else names(items)
  list(
    FUN = FUN, n = length(items), varying = list(items),
    # Under any other template, merging types could hide which element has the wrong one.
    promote = is.double(template), template = template,
    loop = function(f) {
      function(...) vapply(X = plain_values(X), FUN = f, FUN.VALUE = template, ..., USE.NAMES = use_names)
    },
    run_one = function(f, i) item_call(f, items_in_r, i),
    loop_variables = function() c("X", "i", "FUN.VALUE", "USE.NAMES"),
    shape = function(dense) template_shape(dense, length(items), labels(), template, use_names)
  )
}

mapply_task <- function(FUN, dots, more, simplify, use_names, call) {
  if (!is.null(more) && !is.list(more)) stop_argument("argument 'MoreArgs' of 'mapply' is not a list", call)
  # Unlike lapply, mapply takes classed objects apart with their `length` and `[[` methods.
  varying <- lapply(dots, function(x) {
    if (is.object(x) && !is_gpu_matrix(x)) lapply(seq_len(length(x)), function(i) x[[i]]) else x
  })
  delayedAssign("varying_in_r", lapply(varying, plain_values))
  sizes <- lengths(varying, use.names = FALSE)
  n <- if (length(sizes) && all(sizes > 0)) max(sizes) else 0
  is_uneven <- n > 0 && any(n %% sizes != 0)
  loop <- function(f) {
    settings <- list(FUN = f, MoreArgs = more, SIMPLIFY = simplify, USE.NAMES = use_names)
    function() do.call("mapply", c(settings, lapply(dots, plain_values)), quote = TRUE)
  }
  run_one <- function(f, i) {
    items <- Map(function(k, size) bquote(dots[[.(k)]][[.(as.integer((i - 1) %% size + 1))]]), seq_along(sizes), sizes)
    arguments <- c(stats::setNames(items, names(dots)), more)
    loop_call(arguments, length(items), list(FUN = f, dots = varying_in_r))
  }
  labels <- function() {
    first <- dots[[1L]]
    labels <- if (!use_names) NULL else if (is.null(names(first)) && is.character(first)) first else names(first)
    if (!is.null(labels)) as.character(labels)[seq_len(n)]
  }
  list(
    FUN = FUN, n = n, varying = varying, fixed = as.list(more), promote = !isFALSE(simplify),
    binds = binds_rows(simplify), is_uneven = is_uneven,
    loop = loop, run_one = run_one,
    shape = function(dense) if (!is_uneven) simplified_shape(dense, n, labels(), simplify)
  )
}

apply_task <- function(X, MARGIN, FUN, simplify, call) {
  if (!length(dim(X))) stop_argument("dim(X) must have a positive length", call)
  if (is.object(X) && !is_gpu_matrix(X)) X <- if (length(dim(X)) == 2L) as.matrix(X) else as.array(X)
  # Slices of these lose their class.
  if (inherits(X, c("table", "ts"))) X <- array(unclass(X), dim(X), dimnames(X))
  binds <- binds_rows(simplify)
  simplify <- isTRUE(simplify)
  margins <- margin_numbers(X, MARGIN, call)
  delayedAssign("in_r", plain_values(X))
  list(
    FUN = FUN, n = prod(dim(X)[margins]), varying = list(X), margins = margins, promote = simplify || binds,
    binds = binds,
    loop = function(f) function(...) apply(X = in_r, MARGIN = MARGIN, FUN = f, ..., simplify = simplify),
    run_one = function(f, i) {
      subscripts <- lapply(dim(X), seq_len)
      subscripts[margins] <- arrayInd(i, dim(X)[margins])
      slice <- do.call(`[`, c(list(in_r), subscripts, drop = FALSE))
      function(...) apply(X = slice, MARGIN = margins, FUN = f, ..., simplify = FALSE)[[1L]]
    },
    loop_variables = function() setdiff(all.vars(body(apply)), c("FUN", "...")),
    shape = function(dense) {
      if (simplify && length(MARGIN) == length(margins)) margin_shape(dense, dim(X)[margins], dimnames(X)[margins])
    }
  )
}

margin_numbers <- function(X, MARGIN, call) {
  all <- seq_along(dim(X))
  margins <- if (is.character(MARGIN)) {
    match(MARGIN, names(dimnames(X)))
  } else if (is.numeric(MARGIN)) {
    with_argument_errors(call, all[MARGIN])
  }
  if (!length(margins) || anyNA(margins) || anyDuplicated(margins)) {
    # For R's own words, on an array that costs nothing to loop over.
    stand_in <- array(0, rep(1L, length(all)), lapply(dimnames(X), function(labels) NULL))
    with_argument_errors(call, apply(stand_in, MARGIN, length))
    stop_argument("`MARGIN` must name dimensions of `X`, each at most once.", call)
  }
  margins
}

# What lapply loops over. The cells of a plain matrix need no list.
as_items <- function(X) {
  plain_array <- is_gpu_matrix(X) || (is.array(X) && !is.object(X) && length(dim(X)) > 1L)
  if (plain_array || (is.vector(X) && !is.object(X))) X else as.list(X)
}

is_count <- function(x) {
  is.numeric(x) && length(x) == 1L && !hides_numbers(x) && is.finite(x) && x >= 0 && x == trunc(x)
}

item_call <- function(f, items, i) {
  loop_call(list(quote(X[[i]]), quote(...)), 1L, list(FUN = f, X = items, i = as.integer(i)))
}

# A `function(...)` that calls FUN as base R's loops do, from a frame like theirs, since FUN can see both.
loop_call <- function(arguments, forced, variables) {
  call <- as.call(c(quote(forceAndCall), forced, quote(FUN), arguments))
  function(...) eval(call, list2env(variables, frame_in_base(...)))
}

frame_in_base <- as.function(c(formals(function(...) NULL), quote(environment())), .BaseNamespaceEnv)
