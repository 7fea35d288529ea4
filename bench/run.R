#!/usr/bin/env Rscript
# Usage: run.R gpu|cpu [--device=ID] [--only=REGEX] [--export=FOLDER] [--r-only]
# Times gpuSapply on each workload and checks a spread of its results against R's own.
# --export writes the inputs, R's answers and these timings for peers.py. Exits 1 if a result is wrong.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
for (part in c("common.R", "workloads.R")) source(file.path(dirname(script), part))
size <- match.arg(args[1], c("gpu", "cpu"))
r_only <- "--r-only" %in% args

#' The generator states that the increasing `elements` start from.
streams_at <- function(elements) {
  set.seed(seed, kind = "L'Ecuyer-CMRG")
  stream <- .Random.seed
  lapply(diff(c(1, elements)), function(gap) {
    for (k in seq_len(gap)) stream <<- parallel::nextRNGStream(stream)
    parallel::nextRNGSubStream(stream)
  })
}

#' R's answers for the `checked` elements, and its seconds per element.
run_in_r <- function(workload, inputs, checked) {
  fun <- compiler::cmpfun(workload$fun)
  streams <- if (isTRUE(workload$random)) streams_at(checked)
  answers <- sapply(seq_along(checked), function(k) {
    if (!is.null(streams)) assign(".Random.seed", streams[[k]], globalenv())
    do.call(fun, c(list(checked[k]), inputs))
  })
  RNGkind("Mersenne-Twister")
  time <- seconds(do.call(sapply, c(list(checked, fun), inputs)))
  list(answers = answers, each = time / length(checked), first_stream = streams[[1]])
}

export <- function(folder, arrays) {
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  for (name in names(arrays)) {
    a <- arrays[[name]]
    shape <- if (is.null(dim(a))) length(a) else dim(a)
    writeBin(as.double(a), file.path(folder, paste(name, paste(shape, collapse = "x"), "f64", sep = ".")))
  }
}

if (!r_only) {
  library(gpuapply)
  use_chosen_device()
  getCurDevice()
}
cat(sprintf(
  "%-17s %11s %9s %9s %10s %8s  %s\n", "workload", "sapply ms", "first ms", "call ms", "kernel ms", "speed-up", "result"
))
all_right <- TRUE
for (name in grep(option("only", ""), names(workloads), value = TRUE)) {
  workload <- workloads[[name]]
  m <- workload$elements[[size]]
  inputs <- make_inputs(workload, m)
  checked <- sort(unique(c(1L, as.integer(m), sample.int(m, if (m <= 4096) min(m, 6) else 500))))
  r <- run_in_r(workload, inputs, checked)
  if (nzchar(option("export", ""))) {
    extras <- list(elements = m, checked = checked, answers = r$answers, stream = r$first_stream[-1])
    export(file.path(option("export"), name), c(inputs, Filter(length, extras)))
  }
  if (r_only) {
    cat(sprintf("%-17s %11.0f\n", name, 1e3 * r$each * m))
    next
  }
  launch <- function() call_workload(workload, m, inputs)
  first <- tryCatch(seconds(result <- launch()), error = identity)
  if (inherits(first, "error")) {
    cat(sprintf("%-17s failed: %s\n", name, sub("\n.*", "", conditionMessage(first))))
    all_right <- FALSE
    next
  }
  got <- if (is.matrix(result)) result[, checked] else result[checked]
  right <- typeof(got) == typeof(r$answers) && isTRUE(all(abs(got - r$answers) <= 1e-9 * abs(r$answers) + 1e-11))
  right <- right && gpuLastRun()$elements_in_r == 0
  all_right <- all_right && right
  runs <- replicate(5, c(call = seconds(launch()), kernel = gpuLastRun()$seconds[["kernel"]]))
  call <- median(runs["call", ])
  if (nzchar(option("export", "")) && right) {
    export(file.path(option("export"), name), list(gpuapply_ms = 1e3 * apply(runs, 1, median)))
  }
  cat(sprintf(
    "%-17s %11.0f %9.0f %9.1f %10.2f %8.0f  %s\n", name, 1e3 * r$each * m, 1e3 * first, 1e3 * call,
    1e3 * median(runs["kernel", ]), r$each * m / call, if (right) "same as R" else "WRONG"
  ))
}
quit(status = if (all_right) 0L else 1L)
