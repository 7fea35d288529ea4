# Hands the entry point's `...` to the compiler. An argument that FUN evaluates as usual is evaluated once, here. One
# that it takes as code is never evaluated: the call is written out as a function, and that is compiled.

# The task with `fixed` filled in, and with the `values` of what was evaluated or else a `refusal`. If the call
# `may_fall_back`, an argument that fails is a reason to do so, since R may never evaluate it.
with_dots <- function(task, frame, may_fall_back = FALSE) {
  if (!is.null(task$fixed)) return(task)
  written <- as.vector(substitute(list(...), frame), "list")[-1L]
  task$fixed <- list()
  if (!length(written)) return(task)
  evaluating <- function(code) if (may_fall_back) tryCatch(code, error = failed_argument) else code
  uses <- dots_uses(task, written)
  if (is.null(uses)) {
    task$refusal <- evaluating({
      task$fixed <- eval(quote(list(...)), frame)
      NULL
    })
    return(task)
  }
  has <- function(use) vapply(uses, function(own) use %in% own, NA)
  is_value <- has("value")
  values <- rep(list(unusable(NULL, "an argument that R may never evaluate")), length(written))
  names(values) <- names(written)
  task$refusal <- dots_refusal(task, written, has("code"), is_value) %||%
    evaluating(for (k in which(is_value)) values[k] <- list(eval(call("...elt", k), frame)))
  if (!is.null(task$refusal)) return(task)

  task$values <- values
  is_code <- !is_value & (has("code") | has("label") | has("empty"))
  # `cbind` and `table` name a column after a variable.
  is_label <- is_value & has("label") & !nzchar(names(written) %||% "")
  first <- which(is_code | (is_label & vapply(written, is.symbol, NA)))[1L]
  task$fixed <- if (is.na(first)) values else values[seq_len(first - 1L)]
  if (is.na(first)) return(task)
  rest <- first:length(written)
  written_out(task, written[rest], values[rest], is_code[rest], is_label[rest])
}

# The uses of each argument, or NULL if all are just values.
dots_uses <- function(task, written) {
  f <- task$FUN
  # An empty argument, as in `sapply(x, "[", , 1)`, has no value to pass.
  is_empty <- vapply(written, function(code) is.symbol(code) && !nzchar(code), NA, USE.NAMES = FALSE)
  if (!any(is_empty) && evaluates_all_plainly(f)) return(NULL)
  items <- task$varying[[1L]]
  has_items <- is.list(items) && is.null(task$margins)
  classes <- if (has_items) lapply(items[!duplicated(lapply(items, oldClass))], .class2) else list(NULL)
  # Reading takes longer than a small call. Only this outcome is remembered, because the compiler checks it again.
  case <- list(if (is.primitive(f)) f else list(formals(f), body(f)), names(written), is_empty, classes)
  if (identical(case, state$last_plain_dots)) return(NULL)
  uses <- lapply(seq_along(written), function(k) {
    if (is_empty[k]) return("empty")
    arguments <- stats::setNames(rep(list(NA), length(written)), names(written))
    arguments[[k]] <- the_argument
    setdiff(argument_use(f, c(the_element, arguments), classes), "named")
  })
  if (!all(vapply(uses, identical, NA, "value"))) return(uses)
  state$last_plain_dots <- case
  NULL
}

write_it_inside <- "Write it inside the function, as in `function(d) subset(d, x > 1)`."

dots_refusal <- function(task, written, is_code, is_value) {
  if (is_among(task$FUN, c(`$`, `@`))) {
    return(refusal("As `FUN`, R's `$` and `@` do not see the name that is passed to them.", "Use \"[[\"."))
  }
  for (k in which(is_code)) {
    if (is_value[k] && is.language(written[[k]])) {
      return(refusal(sprintf("`FUN` may use `%s` as code or as a value.", shown(written[[k]])), write_it_inside))
    }
    # Base R's loop is the caller of FUN, so code finds that loop's own variables before the user's.
    for (name in intersect(all.vars(written[[k]]), task$loop_variables())) {
      items <- task$varying[[1L]]
      if (is.list(items) && all(vapply(items, function(item) name %in% names(item), NA))) next
      reason <- sprintf("In `%s`, R would take `%s` for a variable of its own loop.", shown(written[[k]]), name)
      return(refusal(reason, write_it_inside))
    }
  }
  NULL
}

shown <- function(code) deparse(code, nlines = 1L)

failed_argument <- function(error) {
  refusal(
    sprintf("An argument in `...` cannot be evaluated before the elements run: %s", conditionMessage(error)),
    write_it_inside
  )
}

# The task for `function(...) FUN(..., written)`, where each argument that is not code is a variable with its value.
written_out <- function(task, written, values, is_code, is_label) {
  # Seen from base R's loop, its package comes before the workspace.
  in_code <- unique(unlist(lapply(written[is_code], all.names)))
  from_base <- Filter(function(name) exists(name, baseenv()), in_code)
  scope <- list2env(mget(as.character(from_base), baseenv()), parent = globalenv())
  for (k in which(!is_code & vapply(written, is.language, NA))) {
    name <- if (is.symbol(written[[k]])) as.character(written[[k]])
    if (is.null(name) || name %in% c(in_code, "FUN") || startsWith(name, "..")) {
      if (is_label[k]) {
        reason <- sprintf("`FUN` may name a part of its result after the code `%s`.", shown(written[[k]]))
        task$refusal <- refusal(reason, "Give that argument a name.")
      }
      name <- paste0(".argument", k)
    }
    written[[k]] <- as.name(name)
    assign(name, values[[k]], scope)
  }
  scope$FUN <- task$FUN
  task$FUN <- as.function(c(only_dots, as.call(c(quote(FUN), quote(...), written))), scope)
  task
}

# Calls one of the task's `function(...)`, with the entry point's `...` as they were written.
with_written_dots <- function(task, f) {
  if (is.null(task$frame)) f() else eval(as.call(list(f, quote(...))), task$frame)
}
