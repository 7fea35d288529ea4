# A captured variable may still be a promise that draws. Before R runs an element on that element's stream, such
# promises are evaluated on the caller's generator, as they are for a device.

force_captured <- function(request, functions) {
  seen <- list()
  while (length(functions <- Filter(is_users_function, functions))) {
    f <- functions[[1L]]
    functions <- functions[-1L]
    if (any(vapply(seen, identical, NA, f))) next
    seen <- c(seen, f)
    functions <- c(functions, captured_values(request, f))
  }
  pass_on_notes(request)
}

is_users_function <- function(f) typeof(f) == "closure" && !isS4(f) && !isNamespace(environment(f))

captured_values <- function(request, f) {
  reads_text <- any(c("get", "get0", "mget", "parse", "str2lang", "str2expression", "as.formula") %in% names_in(f))
  code <- call("function", formals(f), body(f))
  wanted <- tryCatch(free_names(code, reads_text), stackOverflowError = function(error) NULL)
  values <- list()
  scope <- environment(f)
  while (length(wanted) && !isNamespace(scope) && !identical(scope, emptyenv())) {
    here <- wanted[wanted %in% names(scope)]
    for (name in here[!vapply(here, bindingIsActive, NA, scope)]) {
      value <- if (name == "...") force_dots(request, scope) else evaluate_apart(request, as.name(name), scope)
      values <- c(values, list(value))
    }
    wanted <- if (!identical(scope, globalenv())) setdiff(wanted, here)
    scope <- parent.env(scope)
  }
  values
}

# The names that code reads and does not bind, with the words of its strings if it `reads_text`.
free_names <- function(code, reads_text) {
  if (is.symbol(code)) return(as.character(code))
  if (is.character(code)) return(if (reads_text) unlist(strsplit(code, "[^[:alnum:]._]+", useBytes = TRUE)))
  if (!is.call(code) && !is.pairlist(code)) return(NULL)
  parts <- as.list(unclass(code))
  if (is_call_of(code, c("$", "@", "::", ":::"))) parts <- parts[1:2]
  found <- unique(unlist(lapply(parts, free_names, reads_text)))
  if (!is_call_of(code, "function")) return(found)
  setdiff(found, c(names(code[[2L]]), assigned_names(code[[3L]])))
}

assigned_names <- function(code) {
  named <- all.names(code)
  named[which(named %in% c("<-", "=", "for")) + 1L]
}
