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

  # Workers that can see this file stop when it goes, be that for an interrupt or for an error in an earlier range.
  lease <- tempfile("lease", tempdir(check = TRUE))
  file.create(lease)
  futures <- list()
  on.exit(dismiss(futures, lease), add = TRUE)
  n <- request$range[2L]
  count <- min(n, future::nbrOfWorkers(), most_workers)
  ends <- floor(n * (0:count) / count)
  pieces <- tryCatch(
    {
      parcel <- with_contents_in_transit(request$gpu_matrices, request$call, parcel_for(request, explained, lease))
      for (k in seq_len(count)) futures[[k]] <- send(parcel, k, ends[k + 0:1] + 1:0)
      collect(request, diff(ends), futures)
    },
    FutureError = function(error) {
      remedy <- "Set the `future::plan()` again for new workers."
      list(device_failure(sprintf("A worker was lost: %s\n%s", conditionMessage(error), remedy)))
    }
  )
  outcome <- merge_pieces(pieces)
  if (any(unlist(lapply(pieces, `[[`, "chose_signs")))) note_chosen_signs(request)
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

# These change what R itself does for the compiler, whether or not the compiler asks for them.
travelling_options <- c("scipen", "OutDec", "digits", "na.action", "contrasts")

parcel_for <- function(request, explained, lease) {
  sent <- c(
    "FUN", "varying", "margins", "seed", "stream", "devices", "single_precision", "survives_errors", "binds", "reduce"
  )
  fields <- mget(sent, request, ifnotfound = list(NULL))
  fields$stream_refusal <- kind_refusal(FALSE)
  fields$collation <- list(texts = request$collated, ranks = rank(as.character(request$collated), ties.method = "min"))
  fields$lease <- lease
  # The objects in these questions may be arguments too, so they are packed one by one.
  fields$computed <- lapply(request$computed, function(known) `[[<-`(known, c("question", "objects"), list()))
  parts <- list(
    fields = fields, arguments = request$arguments,
    globals = stats::setNames(explained$global_values, explained$global_names),
    options = sapply(union(travelling_options, request$option_names), getOption, simplify = FALSE)
  )
  pack_parcel(c(parts, lapply(request$computed, function(known) known$question$objects)), explained)
}

send <- function(parcel, rank, range) {
  limit <- options(future.globals.maxSize = Inf)
  on.exit(options(limit))
  future::future(
    quote(asNamespace("gpuapply")$run_piece(.gpuapply_piece)),
    substitute = FALSE, envir = baseenv(), seed = NULL,
    globals = list(.gpuapply_piece = list(parcel = parcel, rank = rank, range = range))
  )
}

# The pieces in order, up to the first that ends the call.
collect <- function(request, sizes, futures) {
  on.exit(end_progress(request))
  pieces <- list()
  for (k in seq_along(futures)) {
    while (request$progress && !(done <- vapply(futures, future::resolved, NA))[k]) {
      show_progress(request, sum(sizes[done]))
      Sys.sleep(0.05)
    }
    pieces[[k]] <- future::value(futures[[k]])
    if (ends_the_call(pieces[[k]])) break
  }
  pieces
}

ends_the_call <- function(piece) !is.null(piece[["failure"]]) || !is.null(piece$error)

seconds_to_stop <- 1

# Stops the workers that are still busy. Those on other machines cannot see the lease, and need a version of the future
# package that can cancel.
dismiss <- function(futures, lease) {
  unlink(lease)
  if (!"cancel" %in% getNamespaceExports("future")) return()
  is_busy <- function(future) tryCatch(!future::resolved(future), error = function(error) FALSE)
  deadline <- elapsed() + seconds_to_stop
  while (length(futures <- Filter(is_busy, futures)) && elapsed() < deadline) Sys.sleep(0.02)
  for (future in futures) try(getExportedValue("future", "cancel")(future), silent = TRUE)
}

# Runs on a worker. Types are not merged here, since only all the pieces together show whether they may be.
run_piece <- function(piece) {
  parts <- unpack_parcel(piece$parcel)
  before <- options(parts$options)
  on.exit(options(before))
  own <- list(range = piece$range, is_worker = TRUE, progress = FALSE, method_tables = state$method_tables)
  request <- list2env(c(parts$fields, parts["arguments"], own), parent = topenv())
  with_objects <- function(known, objects) `[[<-`(known, c("question", "objects"), objects)
  request$computed <- Map(with_objects, request$computed, parts[!nzchar(names(parts))])
  request$globals <- list2env(parts$globals, parent = parent.env(globalenv()))
  request$devices <- request$devices %||% state$chosen %||% device_for_worker(piece$rank)
  if (!dir.exists(dirname(request$lease))) request$lease <- NULL
  outcome <- run_on_devices(request)
  outcome$drew <- isTRUE(request$drew)
  outcome$chose_signs <- isTRUE(request$chose_signs)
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
  ended <- Position(ends_the_call, pieces)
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
  listed <- c("warnings", "left", "failed", "survived", "device", "blocks", "valued", "said", "said_by", "said_with")
  outcome[listed] <- lapply(listed, joined)
  outcome$reason_left <- Find(Negate(is.null), field("reason_left"))
  outcome$drew <- any(joined("drew"))
  outcome$sets_seed <- any(joined("sets_seed"))
  outcome$cached <- all(joined("cached"))
  outcome$seconds <- do.call(pmax, field("seconds"))
  outcome
}
