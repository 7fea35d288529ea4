# What is kept of the last call.

reported <- c("device", "schedule", "cached", "seconds", "scratch")

most_failed_kept <- 1e5

record_of <- function(request) {
  failed <- request$failed[seq_len(min(length(request$failed), most_failed_kept))]
  seed <- request$seed %||% if (!is.null(request$stream)) as_seed(request$stream)
  list(events = request$events, failed = failed, seed = seed)
}

gpuLastRun <- function() {
  run <- state$last_run
  if (is.null(run)) return(NULL)
  seconds <- stats::setNames(run[["seconds"]] %||% numeric(5L), c("compile", "build", "upload", "kernel", "download"))
  seconds[["r"]] <- run$seconds_in_r %||% 0
  list(
    device = run$device %||% NA_character_, schedule = run$schedule %||% NA_character_, cached = run$cached %||% FALSE,
    elements_in_r = as.double(run$in_r), seconds = seconds, scratch_bytes_per_element = run$scratch %||% 0,
    conditions = condition_table(run$events), failed = as.integer(run$failed), seed = run$seed
  )
}

# Events have a `kind`, a `message`, a `count` and a first `element`. Those with the same words make one row.
condition_table <- function(events) {
  events <- events[order(element_numbers(events))]
  field <- function(name, type) vapply(events, function(event) event[[name]][1L], type)
  kind <- field("kind", "")
  message <- field("message", "")
  row <- match(paste(kind, message), paste(kind, message))
  is_first <- row == seq_along(row)
  count <- vapply(split(field("count", 0), row), sum, 0, USE.NAMES = FALSE)
  columns <- list(kind[is_first], message[is_first], as.integer(count), as.integer(element_numbers(events))[is_first])
  list2DF(stats::setNames(columns, c("kind", "message", "count", "first")))
}
