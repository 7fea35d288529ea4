#!/usr/bin/env Rscript
# Usage: run.R [--parts=A,B] [--only=REGEX] [--inputs=REGEX] [--sample=N] [--jobs=N] [--device=ID] [--out=FILE.tsv]
# Holds every function in gpuFunctions() to R's own. README.md describes the parts. Exits 1 if any call is wrong.

here <- dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])))
contract <- new.env(parent = parent.env(globalenv()))
for (file in c("../conformance/children.R", "calls.R", "forcing.R", "formals.R", "inputs.R", "judge.R")) {
  sys.source(file.path(here, file), contract)
}
for (file in list.files(file.path(here, "topics"), full.names = TRUE)) sys.source(file, contract)
contract$prelude <- file.path(here, "..", "..", "rust", "compiler", "prelude")
contract$harness <- new.env()
sys.source(file.path(here, "..", "conformance", "harness.R"), contract$harness)

local(envir = new.env(parent = contract), {
  calls_in_a_kernel <- 12
  # Some of R's functions plot.
  grDevices::pdf(NULL)
  # purrr warns of a deprecated call only the first time, so R would not agree with itself.
  options(lifecycle_verbosity = "quiet")
  set.seed(1)
  names <- grep(option("only", ""), contract_functions(), value = TRUE)
  delayedAssign("sets", lapply(stats::setNames(nm = names), argument_sets))
  all_of <- function(calls_for) unlist(Map(calls_for, names, sets), recursive = FALSE, use.names = FALSE)
  batches <- function(calls, groups) {
    chunks <- split(calls, ceiling(seq_along(calls) / calls_in_a_kernel))
    batch <- function(inputs, chunk) list(Filter(function(call) !crashes_r(call, inputs[[1]]), chunk), inputs)
    unlist(lapply(chunks, function(chunk) lapply(groups, batch, chunk)), recursive = FALSE)
  }
  chosen_inputs <- Filter(function(group) any(grepl(option("inputs", ""), names(group))), awkward_inputs)
  part <- function(name) {
    ordinary <- list(list(ordinary = 0))
    switch(name,
      forcing = batches(all_of(function(f, sets) lapply(forcing_calls(f, sets), forcing_probe, name = f)), ordinary),
      ordinary = batches(all_of(ordinary_calls), ordinary),
      inputs = batches(all_of(input_calls), chosen_inputs),
      handled = batches(lapply(all_of(input_calls), handled_call), chosen_inputs)
    )
  }
  parts <- strsplit(option("parts", "formals,forcing,ordinary,inputs"), ",")[[1]]
  work <- sampled(unlist(lapply(parts, part), recursive = FALSE))

  judge_batches <- function(batches) {
    api <- package_api()
    do.call(rbind, lapply(batches, function(batch) judge_calls(batch[[1]], batch[[2]], api, harness)))
  }
  crashed <- function(batch, reason) data.frame(call = deparse1(batch[[1]]), input = "", outcome = "crashed", reason)
  rows <- rbind(
    if ("formals" %in% parts) judge_formals(names, prelude),
    if (length(work)) in_children(work, judge_batches, crashed, size = 8)
  )

  rows$call <- sub("^local.*value +[}] +(.*) +seen\\[seen.*", "\\1", rows$call)
  rows$call <- sub("^\\(function.*Handlers\\((try.*), warning = count.*", "\\1", rows$call)
  faults <- rows[rows$outcome %in% c("wrong", "crashed"), ]
  writeLines(sprintf("%s: %s on %s: %s", faults$outcome, faults$call, faults$input, faults$reason))
  finish(rows, "checks", c("pass", "in_r", "refused", "wrong", "crashed"))
})
