#!/usr/bin/env Rscript
# Usage: replay.R [--only=REGEX] [--sample=N] [--jobs=N] [--device=ID] [--out=FILE.tsv] FOLDER
# Runs each recording that record.R made on plain R and on gpuapply, and compares the two as the conformance harness
# does. Exits 1 if any is wrong or crashes.

# Recordings own the global environment, so this tool lives outside it.
local(envir = new.env(parent = parent.env(globalenv())), {
  here <- dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])))
  harness <- new.env(parent = parent.env(globalenv()))
  sys.source(file.path(here, "..", "conformance", "harness.R"), harness)
  sys.source(file.path(here, "..", "conformance", "children.R"), environment())

  observe <- function(file, api) {
    recording <- readRDS(file)
    library(recording$package, character.only = TRUE)
    rm(list = ls(globalenv()), envir = globalenv())
    list2env(recording$globals, globalenv())
    seed <- if (recording$draws && !recording$reseeds) list(.seed = 42L)
    run <- function() suppressMessages(do.call(api$gpuLapply, c(list(1L, recording$FUN), seed)))
    harness$observe(as.call(list(run)), list())
  }

  judge <- function(file, api) {
    want <- observe(file, harness$reference_api)
    if (!is.null(want$error)) return(c("invalid", conditionMessage(want$error)))
    verdict <- harness$verdict(observe(file, api), want, list(tol = 1e-10, atol = 1e-12, may_refuse = FALSE))
    if (verdict[1] == "pass" && api$gpuLastRun()$elements_in_r > 0) c("in_r", "") else verdict
  }

  row <- function(file, verdict) {
    name <- sub("[.]rds$", "", basename(file))
    data.frame(example = name, outcome = verdict[1], reason = substr(gsub("\\s+", " ", verdict[2]), 1, 200))
  }

  judge_all <- function(files) {
    setwd(tempdir())
    grDevices::pdf(NULL)
    api <- package_api()
    do.call(rbind, lapply(files, function(file) row(file, judge(file, api))))
  }

  folder <- normalizePath(grep("^--", commandArgs(TRUE), value = TRUE, invert = TRUE))
  files <- sampled(file.path(folder, grep(option("only", ""), list.files(folder, "[.]rds$"), value = TRUE)))
  rows <- in_children(files, judge_all, function(file, reason) row(file, c("crashed", reason)), size = 20)
  faults <- rows[rows$outcome %in% c("wrong", "crashed"), ]
  writeLines(sprintf("%s: %s: %s", faults$outcome, faults$example, faults$reason))
  finish(rows, "examples", c("pass", "in_r", "refused", "wrong", "crashed", "invalid"))
})
