# What the compiler asks about R's own functions and about S4 generics. These are callbacks, as in R/callbacks.R.

own_packages <- c("base", "stats", "utils", "graphics", "methods", "parallel")

own_function <- function(request, name) {
  for (package in intersect(own_packages, loadedNamespaces())) {
    found <- get0(name, asNamespace(package), mode = "function", inherits = FALSE)
    if (!is.null(found)) return(found)
  }
  NULL
}

# Whether R's function `name` mentions `generic`, itself or within two further calls.
may_reach <- function(request, name, generic) {
  mentions <- function(name) {
    f <- own_function(request, name)
    if (is.function(f) && !is.primitive(f)) c(all.names(body(f)), unlist(lapply(formals(f), all.names)))
  }
  key <- paste(name, generic)
  if (is.null(state$reaches[[key]])) {
    # These lead everywhere, but only once the element has failed or warned.
    seen <- c("stop", "warning", "stopifnot", "gettextf", "match.arg", "match.fun", "deparse", "deparse1")
    open <- name
    for (depth in 1:3) {
      seen <- c(seen, open)
      open <- setdiff(unlist(lapply(c(open, paste0(open, ".default")), mentions)), seen)
    }
    state$reaches[[key]] <- generic != name && generic %in% c(seen, open)
  }
  state$reaches[[key]]
}

s4_signature <- function(request, generic) {
  if (!methods::is(generic, "genericFunction")) return(character())
  utils::head(generic@signature, environment(generic)$.SigLength %||% length(generic@signature))
}

s4_method <- function(request, generic, classes) {
  select <- function() methods::selectMethod(generic@generic, classes, optional = TRUE, fdef = generic)
  method <- tryCatch(suppressMessages(select()), error = function(error) NULL)
  if (isS4(method)) method <- method@.Data
  if (!is.function(method) || is.primitive(method)) return(method)
  # A default is a copy of the function that the generic masks, and the compiler knows functions by their addresses.
  masked <- get0(generic@generic, environment(method), mode = "function", inherits = FALSE)
  if (identical(masked, method)) masked else method
}
