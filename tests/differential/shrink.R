# Cuts a program down while it still goes wrong.

is_empty_argument <- function(code) is.name(code) && !nzchar(as.character(code))

# Everything that one cut makes of `code`: a call gives way to an argument or an input, or loses a statement or item.
cuts_of <- function(code) {
  if (!is.call(code)) return(list())
  head <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  parts <- as.list(code)
  inner <- switch(head, "function" = 3L, "for" = 3:4, "<-" = , "<<-" = 3L, seq_along(parts)[-1L])
  inner <- inner[!vapply(parts[inner], is_empty_argument, NA)]
  cuts <- if (head != "function") parts[inner]
  if (head %in% c("{", "list", "c")) {
    cuts <- c(cuts, lapply(inner, function(at) code[-at]))
  } else if (!head %in% c("function", "for", "while", "repeat", "<-", "<<-")) {
    cuts <- c(cuts, quote(k), quote(x))
  }
  for (at in inner) {
    cuts <- c(cuts, lapply(cuts_of(parts[[at]]), function(cut) as.call(replace(parts, at, list(cut)))))
  }
  cuts
}

# A cut that leaves a variable undefined makes another program, not a smaller one.
is_well_formed <- function(program) {
  assigned <- function(code) {
    if (!is.call(code)) return(NULL)
    binds <- is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("<-", "for") && is.name(code[[2L]])
    own <- if (binds) as.character(code[[2L]]) else if (identical(code[[1L]], quote(`function`))) names(code[[2L]])
    c(own, unlist(lapply(as.list(code), assigned)))
  }
  all(intersect(names_in(program), c(names(definitions), names(bound_names))) %in% assigned(program))
}

# The smallest program found within `seconds` that is also wrong, with its outcome.
shrink <- function(program, failure, seconds, pack_size) {
  deadline <- Sys.time() + seconds
  size <- function(code) nchar(program_text(code))
  sort_of <- function(seen) paste(seen$kind, substr(gsub("[^a-z]", "", seen$reason), 1L, 6L))
  tried <- character()
  while (Sys.time() < deadline) {
    cuts <- Filter(is_well_formed, unique(cuts_of(program)))
    cuts <- cuts[vapply(cuts, size, 0L) < size(program) & !vapply(cuts, program_text, "") %in% tried]
    if (!length(cuts)) break
    cuts <- utils::head(cuts[order(vapply(cuts, size, 0L))], pack_size)
    tried <- c(tried, vapply(cuts, program_text, ""))
    # Without rows, the failure was in compiling, and nothing need run.
    outcomes <- compare_programs(cuts, failure$rows)
    still_wrong <- match(sort_of(failure), vapply(outcomes, sort_of, ""))
    if (!is.na(still_wrong)) {
      program <- cuts[[still_wrong]]
      failure <- outcomes[[still_wrong]]
    }
  }
  c(failure, program = program_text(program))
}
