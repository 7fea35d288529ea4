# gpuize() for purrr's maps.

purrr_family <- function() {
  list(
    loops = purrr_loops(), forwards = function(name) "map", settle = settle_purrr,
    summary = "map, map2, pmap and imap, their forms in _lgl, _int, _dbl, _chr, _vec, _dfr and _dfc, and their walks"
  )
}

purrr_loops <- function() {
  maps <- list(map = adapt_purrr_map, map2 = adapt_purrr_map2, pmap = adapt_purrr_pmap, imap = adapt_purrr_imap)
  endings <- c("", "_lgl", "_int", "_dbl", "_chr", "_vec", "_dfr", "_dfc", "_df")
  labels <- c(outer(names(maps), endings, paste0), sub("map", "walk", names(maps)))
  stats::setNames(rep_len(maps, length(labels)), labels)
}

settle_purrr <- function(job, .progress) {
  job$purrr_name <- job$name
  if (".progress" %in% job$given) use_progress(job, !isFALSE(.progress))
}

adapt_purrr_map <- function(job, .x, .f, further, .id, .ptype) {
  run_purrr(job, list(.x), function() list(.x), .f)
}

adapt_purrr_map2 <- function(job, .x, .y, .f, further, .id, .ptype) {
  run_purrr(job, list(.x, .y), function() list(.x, .y), .f, further)
}

adapt_purrr_pmap <- function(job, .l, .f, further, .id, .ptype) {
  run_purrr(job, list(.l), function() as.list(.l), .f, further)
}

adapt_purrr_imap <- function(job, .x, .f, further, .id, .ptype) {
  run_purrr(job, list(.x), function() list(.x, names(.x) %||% seq_along(.x)), .f, further)
}

# `inputs` are the real function's first arguments, and `columns()` the vectors that they stand for. Without `more`,
# the one column's function gets the call's `...` as they were written.
run_purrr <- function(job, inputs, columns, .f, more = NULL) {
  real <- real_purrr(job, inputs)
  # purrr checks its inputs before it calls anything.
  callCC(function(leave) real(function(...) leave(NULL)))
  columns <- lapply(columns(), function(x) if (is_bare(x)) x else purrr::map(x, identity))
  is_extractor <- is.numeric(.f) || is.character(.f) || is.list(.f)
  FUN <- if (is_extractor) extractor(job, .f) else mapper(.f, !is.null(names(columns)))
  task <- if (is.null(more)) {
    list_task(FUN, columns[[1L]], if (is_extractor) list())
  } else {
    columns_task(job, FUN, if (all(lengths(columns) > 0L)) columns, if (!is_extractor) more)
  }
  ending <- sub(".*_", "", job$purrr_name)
  template <- list(lgl = NA, int = NA_integer_, dbl = NA_real_, chr = NA_character_)[[ending]]
  job$reword <- function(cause, element) {
    if (identical(cause$call, brief(job$call))) cause$call <- NULL
    real(failing_at(element, cause, template))
  }
  values <- if (is.null(template)) {
    values_of(job, task, ending == "vec")
  } else {
    run_job(job, typed_task(task, template, if (length(columns)) columns[[1L]]))
  }
  if (is.list(values)) real(giving(values)) else values
}

# Calls purrr's own function, under its own name for the sake of its messages.
real_purrr <- function(job, inputs) {
  names(inputs) <- c(".x", ".y")[seq_along(inputs)]
  settings <- mget(intersect(c(".id", ".ptype"), job$given), job$frame)
  call <- as.call(c(as.name(job$purrr_name), lapply(c(names(inputs), ".f"), as.name), settings))
  function(f) eval(call, c(inputs, .f = f), asNamespace("purrr"))
}

is_bare <- function(x) (is.atomic(x) || is.list(x)) && !is.pairlist(x) && all(names(attributes(x)) == "names")

# Results that need no conversion but a wider type skip the list.
typed_task <- function(task, template, first) {
  task$template <- template
  task$shape <- function(dense) {
    fits <- typeof(dense$values) == typeof(template) || (is.double(template) && is.integer(dense$values))
    if (fits && dense$width == 1 && is_plain(dense) && length(first) == task$n) list(names = names(first))
  }
  task
}

# purrr's closure for a primitive only gives its arguments names, which matter if they come `by_name`.
mapper <- function(.f, by_name) {
  if (if (is.primitive(.f)) !by_name else is.function(.f) && !is.object(.f)) return(.f)
  f <- purrr::as_mapper(.f)
  if (inherits(f, "rlang_lambda_function")) `attributes<-`(f, NULL) else f
}

# What a name, a position or a list of those stands for as `.f`. purrr's own form of it is native code.
extractor <- function(job, keys) {
  further <- eval(quote(list(...)), job$frame)
  if (length(further) && !identical(names(further), ".default")) stop_unhonoured(job, "`...` for an extractor")
  default <- further$.default
  code <- quote(x)
  for (key in rev(as.list(keys))) {
    is_name <- is.character(key) && length(key) == 1L && !is.na(key) && nzchar(key)
    if (!is_name && !(is_count(key) && key >= 1)) {
      stop_unhonoured(job, "this `.f`", "Give names, positive positions or a function.")
    }
    is_there <- if (is_name) bquote(.(key) %in% names(x)) else bquote(.(key) <= length(x))
    code <- bquote({
      if (!.(is_there)) return(default)
      x <- x[[.(key)]]
      if (is.null(x)) default else .(code)
    })
  }
  as.function(c(formals(function(x, ...) NULL), code), list2env(list(default = default), parent = baseenv()))
}
