#!/usr/bin/env Rscript
# Usage: first-calls.R [--device=ID] [--only=REGEX] [--unit=SECONDS] [--jobs=N] [--cases=FOLDER]
# Times first calls with empty caches, in processes that have already built another kernel.
# --only picks among the parts: cases, jobs, nested, edits, cached. --unit gives times as multiples of that.

script <- normalizePath(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))
source(file.path(dirname(script), "common.R"))
conformance <- file.path(dirname(script), "..", "tests", "conformance")
harness <- new.env()
sys.source(file.path(conformance, "harness.R"), harness)
unit <- as.numeric(option("unit", "1"))

#' The value of `work()` in a new process, whose caches are in `folder`.
in_child <- function(work, folder = tempfile(), is_primed = TRUE) {
  force(folder)
  child <- parallel::mcparallel({
    Sys.setenv(R_USER_CACHE_DIR = folder, POCL_CACHE_DIR = folder, CUDA_CACHE_PATH = folder)
    library(gpuapply)
    use_chosen_device()
    if (is_primed) gpuSapply(1:3, function(x) x - 1L) else gpuMatrix(0)
    work()
  })
  value <- parallel::mccollect(child)[[1]]
  if (inherits(value, "try-error")) stop(value, call. = FALSE)
  value
}

show <- function(times) cat(sprintf("  %-44s %6.2f\n", substr(names(times), 1, 44), times / unit), sep = "")

#' The time of the first call of an entry point, in each case that passes.
time_cases <- function(file) {
  api <- mget(getNamespaceExports("gpuapply"), asNamespace("gpuapply"), inherits = TRUE)
  first <- NULL
  started <- list()
  enter <- function() started <<- c(list(Sys.time()), started)
  leave <- function() {
    if (length(started) == 1 && is.null(first)) first <<- as.numeric(Sys.time() - started[[1]], units = "secs")
    started <<- started[-1]
  }
  for (name in names(harness$reference_api)) {
    body(api[[name]]) <- bquote({
      .(enter)()
      on.exit(.(leave)())
      .(body(api[[name]]))
    })
  }
  unlist(lapply(harness$read_cases(file), function(case) {
    first <<- NULL
    if (harness$judge(case, api)[1] == "pass" && !is.null(first)) stats::setNames(first, case$name)
  }))
}

time_job <- function(folder) {
  scope <- new.env(parent = globalenv())
  sys.source(file.path(folder, "job.R"), scope)
  m <- scope$job$elements[["tiny"]]
  arguments <- c(list(seq_len(m), scope$job$fun), scope$job$inputs(m))
  seconds(do.call(gpuSapply, arguments))
}

nested <- list(
  "uniroot over integrate" = function() {
    mass <- function(b, mean) integrate(function(x) dnorm(x, mean) * exp(-x^2), -Inf, b)$value
    seconds(gpuSapply(1:10 / 10, function(mean) uniroot(function(b) mass(b, mean) - 0.1, c(-3, 3))$root))
  },
  "glm inside optimize" = function() {
    dose <- rexp(100)
    died <- rbinom(100, 1, plogis(sqrt(dose) - 1))
    fit <- function(power, shift) deviance(glm(died ~ I((dose + shift)^power), family = binomial))
    seconds(gpuSapply(1:10 / 10, function(shift) optimize(fit, c(0.1, 3), shift = shift)$minimum))
  }
)

#' The seconds that the driver takes for the last of these values of `k` in the call.
build_after_edits <- function(call, values) {
  for (k in values) eval(do.call(substitute, list(call, list(k = k))))
  gpuLastRun()$seconds[["build"]]
}

parts <- list(
  cases = function() {
    files <- list.files(option("cases", file.path(conformance, "cases")), "\\.R$", full.names = TRUE, recursive = TRUE)
    time_file <- function(file) in_child(function() time_cases(file))
    cores <- as.integer(option("jobs", "1"))
    times <- unlist(parallel::mclapply(files, time_file, mc.cores = cores, mc.preschedule = FALSE))
    cat(sprintf("\nThe %d conformance cases that pass, and the slowest\n", length(times)))
    show(c(quantile(times, c(0.5, 0.9, 0.99)), head(sort(times, decreasing = TRUE), 8)))
  },
  jobs = function() {
    folders <- list.dirs(file.path(dirname(script), "jobs"), recursive = FALSE)
    times <- vapply(folders, function(folder) in_child(function() time_job(folder)), 0)
    cat("\nThe jobs at their tiny size\n")
    show(c(stats::setNames(times, basename(folders)), median = median(times), worst = max(times)))
  },
  nested = function() {
    cat("\nSolvers inside solvers\n")
    show(vapply(nested, in_child, 0))
  },
  edits = function() {
    cat("\nThe driver's time after an edit\n")
    test <- quote(gpuReplicate(100, t.test(rnorm(k), rnorm(30))$p.value))
    show(in_child(function() {
      c(
        "a literal" = build_after_edits(quote(gpuReplicate(100, t.test(rnorm(30, k), rnorm(30))$p.value)), c(0.5, 2)),
        "a literal, in a long job" = build_after_edits(quote(gpuReplicate(2e5, max(rnorm(100, k)))), c(0.5, 2)),
        "a size" = build_after_edits(test, c(40, 200)),
        "a small size, for the second time" = build_after_edits(test, 5:7)
      )
    }))
  },
  cached = function() {
    folder <- tempfile()
    run <- function() seconds(gpuReplicate(1000, t.test(rnorm(20), rnorm(20))$p.value))
    cat("\nThe first call in a process, of t.test, once the device is open\n")
    show(c("empty caches" = in_child(run, folder, FALSE), "kernel cached on disk" = in_child(run, folder, FALSE)))
  }
)

set.seed(1)
cat("Device:", in_child(function() getDeviceInfo()$deviceName), "\n")
for (name in grep(option("only", ""), names(parts), value = TRUE)) parts[[name]]()
