# In which order, and how often, a call evaluates its arguments.

#' A function that makes the call and gives the positions of the arguments as they were evaluated. A zero stands for a
#' call of a function that was an argument.
forcing_probe <- function(name, args) {
  noted <- Map(function(arg, at) {
    if (is.call(arg) && identical(arg[[1]], quote(`function`))) arg[[3]] <- bquote(note(0L, .(arg[[3]])))
    is_code <- is.call(arg) && identical(arg[[1]], quote(`~`))
    if (is_code) arg else bquote(note(.(at), .(arg)))
  }, args, seq_along(args))
  bquote(local({
    seen <- integer()
    note <- function(at, value) {
      seen <<- c(seen, at)
      value
    }
    .(call_of(name, noted))
    seen[seen != 0L | c(TRUE, seen[-length(seen)] != 0L)]
  }))
}

#' Calls to probe for one function. Each set of arguments is also written backwards.
forcing_calls <- function(name, sets) {
  both <- lapply(sets, function(args) list(args, args[c(which(names(args) == ""), rev(which(names(args) != "")))]))
  Filter(function(args) is_accepted(forcing_probe(name, args)), unique(unlist(both, recursive = FALSE)))
}
