#!/usr/bin/env Rscript
# Usage: run.R [--seed=1] [--count=100] [--first=1] [--device=ID] [--jobs=1] [--verbose]; README.md has more options.
# Compares generated programs with R on the installed gpuapply. Exits 0 when none is wrong.

self <- normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1L]))
harness <- new.env()
sys.source(file.path(dirname(self), "..", "conformance", "harness.R"), harness)
for (part in c("grammar", "generate", "settings", "screen", "compare", "shrink")) {
  sys.source(file.path(dirname(self), paste0(part, ".R")), globalenv(), keep.source = FALSE)
}

read_options <- function(args) {
  options <- list(
    seed = 1, count = 100, first = 1, device = NA, jobs = 1, pack = 2, scale = 1, shrink = 30, verbose = 0,
    progress = 0, settings = NA, schedule = NA, having = ""
  )
  for (arg in args) {
    name <- sub("^--([a-z]+).*", "\\1", arg)
    if (name %in% c("schedule", "having")) {
      options[[name]] <- sub("^[^=]*=", "", arg)
      next
    }
    value <- if (arg %in% c("--verbose", "--progress")) 1 else suppressWarnings(as.numeric(sub("^[^=]*=", "", arg)))
    least <- if (name %in% c("seed", "shrink")) 0 else 1
    if (!name %in% names(options) || is.na(value) || value < least) stop(readLines(self, 2L)[2L], call. = FALSE)
    options[[name]] <- value
  }
  options
}

# The value of `work()`, or NULL if it crashes or hangs. Only such children open a driver, so forking is safe.
in_child <- function(work, options, seconds) {
  child <- parallel::mcparallel({
    invisible(compiler::enableJIT(0L))
    mem.maxVSize(2048)
    if (!is.na(options$device)) gpuapply::setDevice(options$device)
    if (!is.na(options$settings)) apply_settings(draw_settings(options$settings))
    if (!is.na(options$schedule)) Sys.setenv(GPUAPPLY_SCHEDULE = options$schedule)
    work()
  })
  deadline <- Sys.time() + seconds
  while (Sys.time() < deadline) {
    value <- suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = 1))
    if (inherits(value[[1L]], "try-error")) stop(value[[1L]], call. = FALSE)
    if (!is.null(value)) return(value[[1L]])
  }
  tools::pskill(child$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(child))
  NULL
}

in_groups <- function(items, size) unname(split(items, (seq_along(items) - 1L) %/% size))

# Halves a batch that crashes until the program at fault is alone.
survive <- function(programs, options) {
  compare_packs <- function() do.call(c, lapply(in_groups(programs, options$pack), compare_both_ways))
  outcomes <- in_child(compare_packs, options, 300)
  if (!is.null(outcomes)) return(outcomes)
  if (length(programs) == 1L) return(list(c(outcome("wrong", "R crashed or hung"), crashed = TRUE)))
  halves <- split(programs, seq_along(programs) > length(programs) / 2)
  do.call(c, unname(lapply(halves, survive, options)))
}

# `pack` has the numbers of the functions in its kernel, since a driver's fault may need them all.
report <- function(pack, program, seen, options) {
  if (seen$kind == "wrong" && is.null(seen$crashed) && options$shrink > 0) {
    under <- if (is.null(seen$unoptimised)) identity else without_passes
    shrunk <- function() under(shrink(program, seen, options$shrink, options$pack))
    seen <- c(in_child(shrunk, options, options$shrink + 300), seen)
  }
  rows <- if (length(seen$rows)) paste(" on row", toString(seen$rows)) else ""
  again <- sprintf("--seed=%.0f --first=%.0f --count=%d", options$seed, pack[1L], length(pack))
  again <- sprintf("%s --pack=%.0f --scale=%.0f --settings=%.0f", again, options$pack, options$scale, options$settings)
  if (!is.na(options$schedule)) again <- paste0(again, " --schedule=", options$schedule)
  if (nzchar(options$having)) again <- paste0(again, " --having=", shQuote(options$having))
  title <- paste0(seen$kind, ": ", again, rows, if (!is.null(seen$unoptimised)) ", with no passes")
  text <- if (is.null(seen$program)) program_text(program) else seen$program
  cat(paste(c(title, seen$reason, if (seen$kind != "refused") text, "\n"), collapse = "\n"))
}

tally <- function(kinds) {
  count <- table(factor(kinds, c("right", "refused", "left", "unspecified", "wrong")))
  paste(count, c("right", "refused", "left to R", "with no one answer", "wrong"), collapse = ", ")
}

run_batch <- function(numbers, options) {
  if (is.na(options$settings)) options$settings <- options$seed * 1000 + numbers[1L]
  programs <- lapply(numbers, generate_program, seed = options$seed, having = options$having)
  outcomes <- survive(programs, options)
  kinds <- vapply(outcomes, `[[`, "", "kind")
  for (at in which(kinds == "wrong" | (options$verbose & kinds != "right"))) {
    report(in_groups(numbers, options$pack)[[(at - 1L) %/% options$pack + 1L]], programs[[at]], outcomes[[at]], options)
  }
  if (options$progress) cat(sprintf("%.0f to %.0f: %s\n", numbers[1L], max(numbers), tally(kinds)))
  kinds
}

main <- function(options) {
  loadNamespace("gpuapply")
  device_name <- function() gpuapply::getDeviceInfo(gpuapply::getDeviceIndex()[1L])$deviceName
  cat("device:", in_child(device_name, options, 60), "\n")
  numbers <- options$first - 1 + seq_len(options$count)
  # Opening a driver takes seconds, so each process runs a few packs.
  batches <- in_groups(numbers, options$pack * min(10, ceiling(options$count / options$pack / options$jobs)))
  kinds <- parallel::mclapply(batches, run_batch, options, mc.cores = options$jobs, mc.preschedule = FALSE)
  for (failure in Filter(function(found) inherits(found, "try-error"), kinds)) stop(failure, call. = FALSE)
  kinds <- unlist(kinds)
  cat(sprintf("%d functions: %s\n", length(kinds), tally(kinds)))
  quit(status = if (!"wrong" %in% kinds && "right" %in% kinds && length(kinds) == options$count) 0L else 1L)
}

settings <- read_options(commandArgs(TRUE))
fixed_inputs <- shared_inputs(as.integer(settings$scale))
main(settings)
