# Spreads one run over the workers of the current future plan. Each gets one range of elements, so data travels
# once. Conditions, and elements that need R, are dealt with back in the caller's process.

run_on_workers <- function(request) {
  check_plan(request$call)
  # Compiling here needs no device. It refuses early, forces promises, and shows which global variables to send.
  explained <- explain_request(request)
  for (step in list(explained, explained$explanation)) if (!is.null(step[["failure"]])) return(step)

  generator <- save_generator()
  request$stream <- new_stream(request$seed)
  advanced <- save_generator()
  on.exit(restore_generator(generator))

  shared <- c("FUN", "arguments", "varying", "margins", "seed", "stream", "devices", "single_precision")
  fields <- mget(shared, request)
  fields$computed <- request$computed
  fields$stream_refusal <- kind_refusal(FALSE)
  fields$globals <- stats::setNames(explained$global_values, explained$global_names)
  n <- request$range[2L]
  count <- min(n, future::nbrOfWorkers(), most_workers)
  ends <- floor(n * (0:count) / count)
  pieces <- tryCatch(
    with_contents_in_transit(request$gpu_matrices, request$call, {
      collect(request, diff(ends), lapply(seq_len(count), function(k) send(fields, k, ends[k + 0:1] + 1:0)))
    }),
    FutureError = function(error) {
      remedy <- "Set the `future::plan()` again for new workers."
      list(device_failure(sprintf("A worker was lost: %s\n%s", conditionMessage(error), remedy)))
    }
  )
  outcome <- merge_pieces(pieces)
  if (isTRUE(outcome$drew)) generator <- advanced else request$stream <- NULL
  outcome
}

# For plans, such as a scheduler's, that claim to have any number.
most_workers <- 100

check_plan <- function(call) {
  if (!requireNamespace("future", quietly = TRUE)) {
    stop_argument("`.distribute = TRUE` needs the future package: `install.packages(\"future\")`.", call)
  }
  if (inherits(future::plan(), "multicore")) {
    raise_failure(device_failure(paste(
      "The future plan forks its workers, and OpenCL does not survive a fork.",
      "Use `future::plan(future::multisession)` instead."
    )), call)
  }
}

send <- function(fields, rank, range) {
  limit <- options(future.globals.maxSize = Inf)
  on.exit(options(limit))
  future::future(
    quote(asNamespace("gpuapply")$run_piece(.gpuapply_piece)),
    substitute = FALSE, envir = baseenv(), seed = NULL,
    globals = list(.gpuapply_piece = c(fields, list(rank = rank, range = range)))
  )
}

collect <- function(request, sizes, futures) {
  on.exit(end_progress(request))
  while (request$progress && !all(done <- vapply(futures, future::resolved, NA))) {
    show_progress(request, sum(sizes[done]))
    Sys.sleep(0.05)
  }
  lapply(futures, future::value)
}

# Runs on a worker. Types are not merged here, since only all the pieces together show whether they may be.
run_piece <- function(fields) {
  request <- list2env(c(fields, list(progress = FALSE, method_tables = state$method_tables)), parent = topenv())
  request$globals <- list2env(fields$globals, parent = parent.env(globalenv()))
  request$devices <- fields$devices %||% state$chosen %||% device_for_worker(fields$rank)
  outcome <- run_on_devices(request)
  outcome$drew <- isTRUE(request$drew)
  outcome
}

# Workers on one machine take turns among the devices that are like its best.
device_for_worker <- function(rank) {
  found <- find_devices()
  if (!is.null(found[["failure"]])) return(NULL)
  kinds <- vapply(found$devices, function(info) paste(info$deviceType, info$doubles, info$platform), "")
  alike <- which(kinds == kinds[found$default])
  alike[(rank - 1L) %% length(alike) + 1L]
}

merge_pieces <- function(pieces) {
  ended <- Position(function(piece) !is.null(piece[["failure"]]) || !is.null(piece$error), pieces)
  if (!is.na(ended)) pieces <- pieces[seq_len(ended)]
  outcome <- pieces[[length(pieces)]]
  if (!is.null(outcome[["failure"]])) return(outcome)
  field <- function(name) lapply(pieces, `[[`, name)
  joined <- function(name) do.call(c, field(name))
  if (is.null(outcome$error)) {
    forms <- lapply(pieces, function(piece) list(typeof(piece$values), piece$width, piece$attributes))
    if (length(unique(forms)) == 1L) {
      outcome$values <- joined("values")
    } else {
      outcome$values <- do.call(c, lapply(pieces, as_objects))
      outcome$width <- NULL
    }
  }
  outcome[c("warnings", "left", "device")] <- lapply(c("warnings", "left", "device"), joined)
  outcome$reason_left <- Find(Negate(is.null), field("reason_left"))
  outcome$drew <- any(joined("drew"))
  outcome$cached <- all(joined("cached"))
  outcome$seconds <- do.call(pmax, field("seconds"))
  outcome
}
