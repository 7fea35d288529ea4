# The calls that gpuize() looks through. Each is evaluated as it was written, but for the loop inside it.

# The argument that holds the loop, by package and function. "" stands for the last.
wrappers <- list(
  base = c(
    "{" = "", "(" = "", invisible = "", suppressWarnings = "expr", suppressMessages = "expr", local = "expr",
    with = "expr", unlist = "x", simplify2array = "x", do.call = "args", Reduce = "x"
  ),
  purrr = c(list_c = "x", list_rbind = "x", list_cbind = "x"),
  magrittr = c("%>%" = "lhs")
)

# Evaluates `code`, with `run(loop, code, scope)` in place of its loop.
through_wrappers <- function(code, scope, call, run) {
  if (identical(code, quote(.))) return(through_placeholder(scope, call, run))
  f <- called_function(code, scope)
  wrapper <- known_wrapper(f)
  if (is.null(wrapper)) return(run(known_loop(f) %||% stop_unknown_loop(code, f, call), code, scope))
  if (names(wrapper) == "%>%") return(through_pipe(code, scope, call, run))
  place <- wrapped_place(code, f, wrapper, call)
  inner <- code[[place]]
  check_before_running(inner, scope, call)
  code[[place]] <- as.call(list(function() through_wrappers(inner, parent.frame(), call, run)))
  eval(code, scope)
}

called_function <- function(code, scope) {
  if (!is.call(code)) return(NULL)
  head <- code[[1L]]
  if (is.symbol(head)) get0(as.character(head), scope, mode = "function") else eval(head, scope)
}

known_wrapper <- function(f) {
  if (!is.function(f)) return(NULL)
  # Bioconductor makes generics of these, and a wrapper is free to dispatch.
  if (inherits(f, "standardGeneric") && f@generic %in% names(wrappers$base)) return(wrappers$base[f@generic])
  for (package in Filter(isNamespaceLoaded, names(wrappers))) {
    name <- Find(function(name) identical(asNamespace(package)[[name]], f), names(wrappers[[package]]))
    if (!is.null(name)) return(wrappers[[package]][name])
  }
  NULL
}

wrapped_place <- function(code, f, wrapper, call) {
  numbered <- code
  numbered[-1L] <- as.list(seq_along(code)[-1L])
  place <- if (nzchar(wrapper)) {
    with_argument_errors(call, match.call(f, numbered))[[wrapper]]
  } else if (length(code) > 1L) {
    length(code)
  }
  place %||% stop_argument(sprintf("`%s` holds no loop.", shown(code)), call)
}

# A block may run for long before it reaches its last call. It may also define or attach what that call names.
check_before_running <- function(code, scope, call) {
  if (identical(code, quote(.)) || (is.call(code) && !is.symbol(code[[1L]]))) return()
  f <- called_function(code, scope)
  if (is.call(code) && is.null(f)) return()
  if (is.null(known_wrapper(f) %||% known_loop(f))) stop_unknown_loop(code, f, call)
}

# One step of magrittr's pipe: the call on the right, with the left as a promise named `.`.
through_pipe <- function(code, scope, call, run) {
  step <- code[[3L]]
  parts <- if (is.call(step) && !is_call_of(step, c("::", ":::"))) as.list(step) else list(step)
  has_place <- is_call_of(step, "{") || any(vapply(parts, identical, NA, quote(.)))
  mask <- new.env(parent = scope)
  do.call(delayedAssign, list(".", code[[2L]], scope, mask))
  through_wrappers(as.call(if (has_place) parts else append(parts, quote(.), 1L)), mask, call, run)
}

# Base R gives a promise's code, but not the place where it was written.
through_placeholder <- function(scope, call, run) {
  if (!exists(".", scope, inherits = FALSE) || !requireNamespace("rlang", quietly = TRUE)) {
    stop_argument("gpuize() cannot see the call that `.` stands for. Use `|>`.", call)
  }
  piped <- eval(as.call(list(rlang::enquo0, quote(.))), scope)
  through_wrappers(rlang::quo_get_expr(piped), rlang::quo_get_env(piped), call, run)
}
