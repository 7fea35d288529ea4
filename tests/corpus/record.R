#!/usr/bin/env Rscript
# Usage: record.R FOLDER [PACKAGE...]
# Saves a recording for replay.R of each top-level expression, in the help examples of these packages or else of base
# and stats, that gives a value and calls only functions which gpuapply lists or which a named package exports.
# Recordings hold others' code and data, so never commit them.

# The examples own the global environment, so this tool lives outside it.
local(envir = new.env(parent = baseenv()), {
  dir.create(commandArgs(TRUE)[1], recursive = TRUE, showWarnings = FALSE)
  folder <- normalizePath(commandArgs(TRUE)[1])
  named <- commandArgs(TRUE)[-1]
  listed <- c(gpuapply::gpuFunctions()$name, unlist(lapply(named, getNamespaceExports)))
  most_bytes <- 2e5
  setwd(tempdir())
  grDevices::pdf(NULL)

  unwrap <- function(e) {
    while (is.call(e) && is.name(e[[1]]) && as.character(e[[1]]) %in% c("(", "<-", "=", "print")) {
      e <- e[[if (as.character(e[[1]]) %in% c("(", "print")) 2L else 3L]]
    }
    e
  }

  called <- function(e) {
    if (is.call(e)) c(if (is.name(e[[1]])) as.character(e[[1]]), unlist(lapply(as.list(e), called)))
  }

  quietly <- function(expr) {
    setTimeLimit(elapsed = 2, transient = TRUE)
    on.exit(setTimeLimit())
    utils::capture.output(value <- tryCatch(suppressMessages(suppressWarnings(expr)), error = function(e) NULL))
    value
  }

  #' All functions in the workspace, and the variables that they or `e` mention.
  globals_for <- function(e) {
    globals <- as.list(globalenv())
    is_function <- vapply(globals, is.function, NA)
    mentioned <- c(all.names(e), unlist(lapply(globals[is_function], function(f) all.names(body(f)))))
    globals[is_function | names(globals) %in% mentioned]
  }

  record_page <- function(package, page, rd) {
    aliases <- intersect(unlist(rd[vapply(rd, attr, "", "Rd_tag") == "\\alias"]), listed)
    script <- tempfile()
    if (length(aliases)) tools::Rd2ex(rd, script, commentDonttest = TRUE)
    if (!file.exists(script)) return()
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    settings <- options()
    on.exit(options(settings))
    set.seed(1, "default", "default", "default")
    code <- parse(script, keep.source = FALSE)
    for (k in seq_along(code)) {
      e <- unwrap(code[[k]])
      globals <- globals_for(e)
      before <- globalenv()$.Random.seed
      value <- quietly(eval(code[[k]], globalenv()))
      wanted <- any(called(e) %in% aliases) && all(called(e) %in% c(listed, names(globals), "function", "~"))
      if (!wanted || is.null(value) || is.function(value) || utils::object.size(globals) > most_bytes) next
      recording <- list(
        FUN = eval(call("function", formals(function(.element) NULL), e), globalenv()), globals = globals,
        package = package, draws = !identical(before, globalenv()$.Random.seed), reseeds = "set.seed" %in% called(e)
      )
      saveRDS(recording, file.path(folder, paste0(gsub("[^[:alnum:]]+", "-", paste(package, page, k)), ".rds")))
    }
  }

  for (package in if (length(named)) named else c("base", "stats")) {
    library(package, character.only = TRUE)
    pages <- tools::Rd_db(package)
    for (page in names(pages)) record_page(package, sub("\\.Rd$", "", basename(page)), pages[[page]])
  }
  cat(length(list.files(folder)), "recordings in", folder, "\n")
})
