# A closure as text that means exactly what the closure does.

# Returns the text, then the names and values of what was spliced into the code and has no literal form.
closure_source <- function(request, closure) {
  tryCatch(faithful_source(closure), error = function(error) {
    what <- if (inherits(error, "stackOverflowError")) {
      "code that is nested too deeply"
    } else {
      sprintf("code that cannot be written out faithfully (%s)", conditionMessage(error))
    }
    # rust/bindings/src/host.rs knows this name.
    list("function(...) `its body`", "its body", list(unusable(request, what)))
  })
}

faithful_source <- function(closure) {
  code <- call("function", formals(closure), body(closure), NULL)
  found <- new.env()
  # rust/bindings/src/host.rs knows how these names begin.
  found$prefix <- ".spliced"
  text <- deparse_code(code)
  while (grepl(found$prefix, text, fixed = TRUE, useBytes = TRUE)) found$prefix <- paste0(found$prefix, "_")
  found$values <- list()

  printable <- without_values(code, found)
  text <- deparse_code(printable)
  parsed <- str2lang(text)
  if (!identical(parsed, printable) && !identical(without_brackets(parsed), without_brackets(printable))) {
    stop("it does not read back as it was")
  }
  for (name in names(found$literals)) text <- sub(name, found$literals[[name]], text, fixed = TRUE)
  list(text, names(found$values), found$values)
}

deparse_code <- function(code) {
  paste(deparse(code, width.cutoff = 500L, backtick = TRUE, control = c("keepInteger", "keepNA")), collapse = "\n")
}

# Replaces values by names, which `found` records, and drops source references.
without_values <- function(code, found) {
  if (is.symbol(code) || is.null(code)) return(code)
  if (!is.call(code) || is.object(code)) return(constant_or_name(code, found))
  parts <- as.list(code)
  head <- if (is.symbol(parts[[1L]])) as.character(parts[[1L]]) else ""
  if (head == "function") {
    formals <- as.pairlist(lapply(parts[[2L]], without_values, found))
    return(call("function", formals, without_values(parts[[3L]], found), NULL))
  }
  # In these places a string is a name.
  at <- switch(head, "$" = , "@" = 3L, "<-" = , "<<-" = , "=" = 2L)
  if (!is.null(at) && length(parts) == 3L && is.character(parts[[at]]) && nzchar(parts[[at]])) {
    parts[[at]] <- as.name(parts[[at]])
  }
  # A loop takes half the stack that `lapply` would.
  for (k in seq_along(parts)) if (!is.symbol(parts[[k]])) parts[k] <- list(without_values(parts[[k]], found))
  as.call(parts)
}

constant_or_name <- function(value, found) {
  literal <- if (is.atomic(value) && length(value) == 1L && is.null(attributes(value))) literal_text(value)
  if (isTRUE(literal)) return(value)
  if (is.null(literal)) {
    name <- paste0(found$prefix, length(found$values) + 1L)
    found$values[name] <- list(value)
  } else {
    name <- paste0(found$prefix, "_number", length(found$literals) + 1L, "_")
    found$literals[name] <- literal
  }
  as.name(name)
}

# TRUE if `deparse` writes the scalar exactly, else text that does, else NULL.
literal_text <- function(value) {
  switch(typeof(value),
    logical = TRUE,
    integer = if (is.na(value) || value >= 0L) TRUE,
    double = if (is.na(value) || 1 / value >= 0 && value >= 0) number_text(value),
    complex = if (is.finite(value) && identical(1 / Re(value), Inf) && 1 / Im(value) > 0) {
      paste0(.Call(wrap__exact_number, Im(value), deparse(Im(value))), "i")
    },
    character = if (is.na(value) || is_plain_text(value)) TRUE
  )
}

number_text <- function(value) {
  if (!is.finite(value) || (value < 1e9 && value == trunc(value))) return(TRUE)
  printed <- deparse(value)
  exact <- .Call(wrap__exact_number, value, printed)
  if (exact == printed && as.double(printed) == value) TRUE else exact
}

is_plain_text <- function(text) {
  all(charToRaw(text) < as.raw(128L)) || (l10n_info()[["UTF-8"]] && Encoding(text) != "bytes" && validUTF8(text))
}

# `deparse` adds brackets where the tree of a constructed call needs them.
without_brackets <- function(code) {
  if (is.pairlist(code)) return(lapply(code, without_brackets))
  if (!is.call(code)) return(code)
  if (identical(code[[1L]], quote(`(`)) && length(code) == 2L) return(without_brackets(code[[2L]]))
  lapply(as.list(code), without_brackets)
}
