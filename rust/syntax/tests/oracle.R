# Reports what R makes of source text. Usage: Rscript oracle.R library|trees|deparse|numbers FILE
# FILE holds nul-ended texts, and is overwritten with each text followed by R's answer.

escape <- function(text) {
  codes <- utf8ToInt(enc2utf8(text))
  plain <- codes > 32L & codes < 127L
  if (all(plain)) {
    return(text)
  }
  paste(ifelse(plain, intToUtf8(codes, multiple = TRUE), sprintf("\\%x;", codes)), collapse = "")
}

bits <- function(x) if (is.nan(x)) "NaN" else paste(writeBin(x, raw(), endian = "big"), collapse = "")

dump_slots <- function(slots) {
  tags <- names(slots)
  dumped <- character(length(slots))
  for (i in seq_along(slots)) {
    tag <- if (!is.null(tags) && nzchar(tags[[i]])) paste0(escape(tags[[i]]), "=")
    dumped[[i]] <- paste0(" ", tag, dump_tree(slots[[i]]))
  }
  paste(dumped, collapse = "")
}

dump_literal <- function(x) {
  if (is.na(x) && !identical(x, NaN)) {
    return(paste0(typeof(x), ":NA"))
  }
  value <- switch(typeof(x), double = bits(x), complex = bits(Im(x)), character = escape(x), as.integer(x))
  paste0(typeof(x), "<", value, ">")
}

dump_tree <- function(x) {
  if (is.symbol(x)) {
    escape(as.character(x))
  } else if (is.null(x)) {
    "NULL"
  } else if (!is.call(x)) {
    dump_literal(x)
  } else if (identical(x[[1L]], as.name("function")) && length(x) == 4L) {
    paste0("(function [", dump_slots(as.list(x[[2L]])), "] ", dump_tree(x[[3L]]), ")")
  } else {
    paste0("(", dump_tree(x[[1L]]), dump_slots(as.list(x)[-1L]), ")")
  }
}

describe <- function(text, show) {
  parsed <- tryCatch(suppressWarnings(parse(text = text, keep.source = FALSE)), error = function(e) NULL)
  if (is.null(parsed)) "error" else paste(vapply(parsed, show, ""), collapse = "; ")
}

library_sources <- function() {
  objects <- unlist(lapply(c("base", "stats", "utils"), function(name) as.list(asNamespace(name), all.names = TRUE)))
  closures <- Filter(function(x) typeof(x) == "closure", objects)
  vapply(closures, function(f) paste(deparse(f), collapse = "\n"), "", USE.NAMES = FALSE)
}

show_number <- function(text) {
  fields <- strsplit(text, " ", fixed = TRUE)[[1L]]
  bytes <- as.raw(strtoi(substring(fields[[1L]], seq(1L, 15L, 2L), seq(2L, 16L, 2L)), 16L))
  format(readBin(bytes, "double", endian = "big"), digits = as.integer(fields[[2L]]))
}

arguments <- commandArgs(trailingOnly = TRUE)
mode <- arguments[[1L]]
exchange <- arguments[[2L]]
texts <- if (mode == "library") library_sources() else readBin(exchange, "character", file.size(exchange))
answer <- switch(mode,
  numbers = show_number,
  deparse = function(text) describe(text, function(x) paste(deparse(x, width.cutoff = 500L), collapse = "\n")),
  function(text) describe(text, dump_tree)
)
writeBin(c(rbind(texts, vapply(texts, answer, ""))), exchange)
