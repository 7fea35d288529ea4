#!/usr/bin/env Rscript
# Usage: run.R [--parts=forcing,ordinary,inputs] [--only=REGEX] [--sample=N] [--jobs=N] [--device=ID] [--out=FILE.tsv]
# Holds every function in gpuFunctions() to R's own. README.md describes the parts. Exits 1 if any call is wrong.

here <- dirname(normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])))
contract <- new.env(parent = parent.env(globalenv()))
for (file in c("calls.R", "forcing.R", "inputs.R", "judge.R")) sys.source(file.path(here, file), contract)
contract$harness <- new.env()
sys.source(file.path(here, "..", "conformance", "harness.R"), contract$harness)

local(envir = new.env(parent = contract), {
  option <- function(name, default) {
    c(sub("^[^=]*=", "", grep(paste0("^--", name, "="), commandArgs(TRUE), value = TRUE)), default)[1]
  }
  jobs <- as.integer(option("jobs", 1))
  calls_in_a_kernel <- 12
  # Some of R's functions plot.
  grDevices::pdf(NULL)
  set.seed(1)
  names <- grep(option("only", ""), contract_functions(), value = TRUE)
  sets <- lapply(stats::setNames(nm = names), argument_sets)
  all_of <- function(calls_for) unlist(Map(calls_for, names, sets), recursive = FALSE, use.names = FALSE)
  batches <- function(calls, groups) {
    chunks <- split(calls, ceiling(seq_along(calls) / calls_in_a_kernel))
    unlist(lapply(chunks, function(chunk) lapply(groups, function(inputs) list(chunk, inputs))), recursive = FALSE)
  }
  part <- function(name) {
    ordinary <- list(list(ordinary = 0))
    switch(name,
      forcing = batches(all_of(function(f, sets) lapply(forcing_calls(f, sets), forcing_probe, name = f)), ordinary),
      ordinary = batches(all_of(ordinary_calls), ordinary),
      inputs = batches(all_of(input_calls), awkward_inputs)
    )
  }
  work <- unlist(lapply(strsplit(option("parts", "forcing,ordinary,inputs"), ",")[[1]], part), recursive = FALSE)
  work <- work[sort(utils::head(sample(length(work)), as.numeric(option("sample", Inf))))]

  # Only the children open a driver, which does not survive a fork.
  judge_batches <- function(batches) {
    if (nzchar(option("device", ""))) gpuapply::setDevice(as.integer(option("device", "")))
    do.call(rbind, lapply(batches, function(batch) judge_calls(batch[[1]], batch[[2]], harness)))
  }
  in_child <- function(batches) {
    rows <- parallel::mccollect(parallel::mcparallel(judge_batches(batches), silent = TRUE))[[1]]
    if (is.data.frame(rows)) return(rows)
    if (length(batches) > 1) return(do.call(rbind, lapply(batches, function(batch) in_child(list(batch)))))
    data.frame(call = deparse1(batches[[1]][[1]]), input = "", outcome = "crashed", reason = toString(rows))
  }
  shares <- split(work, ceiling(seq_along(work) / 8))
  rows <- do.call(rbind, parallel::mclapply(shares, in_child, mc.cores = jobs, mc.preschedule = FALSE))

  rows$call <- sub("^local.*value +[}] +(.*) +seen\\[seen.*", "\\1", rows$call)
  if (nzchar(option("out", ""))) utils::write.table(rows, option("out", ""), sep = "\t", row.names = FALSE)
  faults <- rows[rows$outcome %in% c("wrong", "crashed"), ]
  writeLines(sprintf("%s: %s on %s: %s", faults$outcome, faults$call, faults$input, faults$reason))
  count <- table(factor(rows$outcome, c("pass", "in_r", "refused", "wrong", "crashed")))
  cat(sprintf("%d functions, %d calls: %s\n", sum(lengths(sets) > 0), nrow(rows), toString(paste(count, names(count)))))
  quit(status = as.integer(nrow(faults) > 0))
})
