# What a function does with one of its arguments, as far as its text shows. A use is any of these:
#
#   value   it evaluates the argument as usual
#   label   it takes the argument's code to show it, as `cbind` and `t.test` do
#   code    it takes the code to run it in a way of its own, as `subset` and `replicate` do
#   named   a formal takes the argument by its name

# In the calls below these stand for the argument in question, and for the element.
the_argument <- quote(.argument)
the_element <- quote(.element)

code_takers <- c("enquo", "enquos", "enexpr", "enexprs", "ensym", "ensyms", "quos", "exprs", "alist")
code_runners <- c("eval", "evalq", "eval.parent", "eval_tidy")
# Through these a function can reach an argument without naming it.
back_doors <- c(
  "match.call", "sys.call", "NextMethod", "standardGeneric", "environment", "get", "get0", "mget", "...elt",
  paste0("..", 1:9)
)

# How many functions are read for one argument. Any further ones are taken to evaluate it.
most_functions_read <- 40L

names_in <- function(f) c(all.names(body(f)), all.names(as.call(c(quote(list), formals(f)))))

# A quick test that holds for most functions.
evaluates_all_plainly <- function(f) {
  if (typeof(f) != "closure") return(!is_among(f, c(quoting_primitives, `[`)))
  named <- names_in(f)
  braces <- which(named == "{")
  all(names(formals(f)) %in% named) && !any(c("...", "substitute", "UseMethod", code_takers) %in% named) &&
    !any((braces + 1L) %in% braces)
}

quoting_primitives <- c(quote, substitute, expression, `~`, `$`, `@`)

is_among <- function(f, functions) {
  for (other in functions) if (identical(f, other)) return(TRUE)
  FALSE
}

# `arguments` has `the_argument` among its items, and `classes` lists each class vector that `the_element` may have.
argument_use <- function(f, arguments, classes) {
  search <- new.env()
  search$classes <- classes
  search$left <- most_functions_read
  tryCatch(use_in_call(f, arguments, search), stackOverflowError = function(error) "value")
}

use_in_call <- function(f, arguments, search) {
  # The methods of primitives are not read, and this one runs its subscripts among the columns.
  is_table_subscript <- identical(f, `[`) && identical(arguments[[1L]], the_element) &&
    "data.table" %in% unlist(search$classes)
  if (typeof(f) != "closure") return(if (is_table_subscript || is_among(f, quoting_primitives)) "code" else "value")
  if (is_among(f, c(cbind, rbind))) return(c("value", "label"))
  search$left <- search$left - 1L
  matched <- if (search$left >= 0L) matched_arguments(f, arguments)
  if (is.null(matched)) return("value")
  formal <- Find(function(name) identical(matched[[name]], the_argument), names(matched)) %||% "..."
  is_named <- any(nzchar(names(Filter(function(code) identical(code, the_argument), arguments))))
  uses <- c(formal_use(f, formal, matched[["..."]], search), if (is_named && formal != "...") "named")
  if (!"UseMethod" %in% all.names(body(f))) return(uses)
  # Where the object is not the element, these are the classes whose methods are known to differ.
  classes <- if (identical(matched[[names(formals(f))[1L]]], the_element)) search$classes else list("data.frame", NULL)
  by_methods <- lapply(unique(lapply(classes, method_of, f)), use_in_call, arguments, search)
  c(uses, unlist(by_methods) %||% "value")
}

matched_arguments <- function(f, arguments) {
  call <- as.call(c(quote(f), arguments))
  tryCatch(as.list(match.call(f, call, expand.dots = FALSE, envir = emptyenv()))[-1L], error = function(error) NULL)
}

method_of <- function(classes, generic) {
  dispatch <- Find(function(code) is_call_of(code, "UseMethod"), c(body(generic), as.list(body(generic))))
  if (length(dispatch) < 2L || !is.character(dispatch[[2L]])) return(NULL)
  home <- environment(generic)
  places <- c(globalenv(), topenv(home)[[".__S3MethodsTable__."]], home)
  for (name in paste(dispatch[[2L]], c(classes, "default"), sep = ".")) for (place in places) {
    method <- get0(name, place, mode = "function")
    if (!is.null(method)) return(method)
  }
  NULL
}

is_call_of <- function(code, names) is.call(code) && callee_name(code) %in% names

callee_name <- function(call) {
  callee <- call[[1L]]
  if (is_call_of(callee, c("::", ":::"))) callee <- callee[[3L]]
  if (is.symbol(callee)) as.character(callee) else ""
}

# `dots` are the arguments that went to `...`.
formal_use <- function(f, formal, dots, search) {
  named <- names_in(f)
  quoted <- if (any(code_runners %in% named)) "code" else "label"
  use_in <- function(code) {
    if (is.symbol(code)) return(if (code == formal) "value")
    if (is.pairlist(code)) return(unlist(lapply(code, use_in)))
    if (!is.call(code) || !(formal %in% all.names(code) || is_call_of(code, "function"))) return(NULL)
    parts <- as.list(code)
    is_quote <- function(code) is_call_of(code, "substitute") && length(code) == 2L
    if (is_quote(code)) return(quoted)
    if (is_call_of(code, c("deparse", "deparse1", "as.character")) && is_quote(parts[[2L]])) return("label")
    if (is_call_of(code, code_takers) || is_embraced(code, formal)) return("code")
    if (is_call_of(code, "missing")) return("missing")
    at <- if (formal == "...") which(vapply(parts, identical, NA, quote(...)))
    if (length(at) != 1L || at == 1L) return(unlist(lapply(parts, use_in)))
    passed <- append(parts[-c(1L, at)], as.list(dots), at - 2L)
    c(unlist(lapply(parts[-at], use_in)), use_in_call(callee_of(code, f), passed, search))
  }
  uses <- unique(c(use_in(body(f)), use_in(formals(f)), if (any(back_doors %in% named)) "value"))
  # Only evaluating an argument shows whether the caller's own is missing.
  if (identical(uses, "missing")) "value" else setdiff(uses, "missing")
}

# As `{{ formal }}`.
is_embraced <- function(code, formal) identical(all.names(code), c("{", "{", formal))

# The function that a call in the body of `f` goes to, or NULL if that depends on more than its text.
callee_of <- function(call, f) {
  name <- callee_name(call)
  if (!nzchar(name)) return(NULL)
  if (is.call(call[[1L]])) return(tryCatch(eval(call[[1L]], baseenv()), error = function(error) NULL))
  is_local <- name %in% c(names(formals(f)), assigned_names(body(f)))
  if (!is_local) tryCatch(get0(name, environment(f), mode = "function"), error = function(error) NULL)
}
