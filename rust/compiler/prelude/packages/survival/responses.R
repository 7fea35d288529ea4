# Censored times, and the groups of a survival formula. Tested against survival 3.5-3.

# Codes of 1 and 2 become 0 and 1.
.survival_status <- function(event, complaint) {
  if (is.logical(event)) return(as.double(.bare(event)))
  if (!is.numeric(event)) stop(complaint)
  values <- as.double(.bare(event))
  if (.count(!is.na(values)) == 0L) warning("no non-missing arguments to max; returning -Inf")
  shift <- as.double(.count(values == 2) > 0L & .count(values > 2) == 0L)
  is_valid <- values - shift == 0 | values - shift == 1
  if (.count(!is_valid) > 0L) warning("Invalid status value, converted to NA")
  .survival_only_where(is_valid, values - shift)
}

.survival_only_where <- function(mask, values) {
  .generate(length(values), function(i) if (isTRUE(.at(mask, i))) .at(values, i) else NA_real_)
}

.survival_times <- function(time, origin, complaint) {
  if (!is.numeric(time)) stop(complaint)
  as.double(.bare(time)) - origin
}

.survival_one_time <- function(time, event, origin) {
  times <- .survival_times(time, origin, "Time variable is not numeric")
  if (length(event) != length(times)) stop("Time and status are different lengths")
  columns <- list(times, .survival_status(event, "Invalid status value, must be logical or numeric"))
  if (is.matrix(time) && !is.null(colnames(time))) {
    .refuse("Surv() is not compiled for this matrix of times.", "Convert it with as.vector().")
  }
  setNames(columns, c(if (is.matrix(time)) "" else "time", "status"))
}

.survival_spells <- function(time, time2, event, origin) {
  start <- .survival_times(time, origin, "Time variable is not numeric")
  if (length(time2) != length(start)) stop("Start and stop are different lengths")
  if (length(event) != length(start)) stop("Start and event are different lengths")
  end <- .survival_times(time2, origin, "Stop time is not numeric")
  is_empty <- .bare(time) >= .bare(time2)
  if (.count(is_empty) > 0L) warning("Stop time must be > start time, NA created")
  start <- .survival_only_where(is.na(is_empty) | !is_empty, start)
  list(start = start, stop = end, status = .survival_status(event, "Invalid status value"))
}

# The status is 0 if the event came after `time`, 1 if at it, 2 if before it, and 3 if between it and `time2`.
.survival_intervals <- function(time, time2, event, origin) {
  if (!is.numeric(time) || !is.numeric(time2) || !(is.null(event) || is.numeric(event))) {
    .refuse("Surv() is compiled for intervals of numbers.")
  }
  low <- as.double(.bare(time))
  high <- as.double(.bare(time2))
  is_odd <- length(high) != length(low) || length(low) == 0L ||
    (!is.null(event) && (length(event) != length(low) || .count(!.bare(event) %in% 0:3) > 0L))
  if (is_odd) .leave_to_r("The intervals of Surv() are ill-formed.")
  status <- .generate(length(low), function(i) {
    if (!is.null(event)) return(as.double(.at(event, i)))
    if (!is.finite(.at(low, i))) return(if (is.finite(.at(high, i))) 2 else NA_real_)
    if (!is.finite(.at(high, i))) 0 else if (.at(low, i) == .at(high, i)) 1 else 3
  })
  if (.count(is.na(status) | (status == 3 & (is.na(low + high) | low > high))) > 0L) {
    .leave_to_r("An interval of Surv() is missing or backwards.")
  }
  list(
    time1 = (if (is.null(event)) ifelse(status == 2, high, low) else low) - origin,
    time2 = ifelse(status == 3, high - origin, 1), status = status
  )
}

.survival_attributes_of <- function(x) {
  labels <- .attribute_names(x)
  if (length(labels) > 0L) setNames(lapply(as.list(labels), function(name) attr(x, name, exact = TRUE)), labels)
}

.survival_response <- function(columns, type, inputs = NULL, rows = NULL) {
  y <- c(columns[[1L]], columns[[2L]], if (length(columns) == 3L) columns[[3L]])
  dim(y) <- c(length(columns[[1L]]), length(columns))
  dimnames(y) <- list(rows, names(columns))
  attr(y, "type") <- type
  if (length(inputs) > 0L) attr(y, "inputAttributes") <- inputs
  class(y) <- "Surv"
  y
}

#' @takes any @forces time time2 event @single origin
`survival::Surv` <- function(time, time2, event,
                             type = c("right", "left", "interval", "counting", "interval2", "mstate"), origin = 0) {
  if (missing(time)) stop("Must have a time argument")
  given <- list(time = time, time2 = if (!missing(time2)) time2, event = if (!missing(event)) event)
  count <- 1L + (!missing(time2)) + (!missing(event))
  for (value in given) {
    is_wide <- length(dim(value)) > 2L || (is.matrix(value) && .constant(ncol(value)) != 1L)
    if (is.object(value) || is.list(value) || is_wide) .refuse("Surv() is compiled for plain vectors.")
  }
  is_typed <- !missing(type)
  type <- if (is_typed) match.arg(type) else if (count == 3L) "counting" else "right"
  if (type == "mstate" || (type == "interval2" && missing(time2))) .refuse("This type of Surv() is not compiled.")
  if (is_typed && count != (if (type == "counting" || type == "interval") 3L else 2L)) {
    stop("Wrong number of args for this type of survival data")
  }
  if (count == 2L && type != "interval2" && missing(event)) given <- list(time = time, event = time2)
  if (type != "right" && type != "left" && (is.matrix(time) || is.matrix(given$time2))) {
    .refuse("Surv() is not compiled for this matrix of times.", "Convert it with as.vector().")
  }
  columns <- switch(type,
    counting = .survival_spells(time, time2, event, origin),
    interval = .survival_intervals(time, time2, event, origin),
    interval2 = .survival_intervals(time, time2, NULL, origin),
    .survival_one_time(time, if (count == 1L) .generate(length(time), function(i) TRUE) else given$event, origin)
  )
  inputs <- list()
  for (name in as.list(names(given))) inputs[[name]] <- .survival_attributes_of(given[[name]])
  .survival_response(columns, if (type == "interval2") "interval" else type, inputs)
}

#' @takes any
`survival::[.Surv` <- function(x, i, j, drop = FALSE) {
  cells <- unclass(x)
  if (!missing(j)) return(if (missing(i)) cells[, j] else cells[i, j])
  if (missing(i)) return(x)
  chosen <- .with_other_attributes(cells[i, , drop = FALSE], x)
  inputs <- attr(x, "inputAttributes")
  if (!is.null(inputs)) {
    attr(chosen, "inputAttributes") <- lapply(inputs, function(input) {
      if (!is.null(input[["names"]])) input[["names"]] <- input[["names"]][i]
      input
    })
  }
  chosen
}

# The `codes` and `levels` of the values that occur.
.survival_encode <- function(column) {
  if (is.list(column) || !is.null(dim(column)) || (is.object(column) && !inherits(column, c("factor", "AsIs")))) {
    .refuse("The groups of a survival model must be plain vectors or factors.")
  }
  if (is.factor(column)) {
    if (.rarely(anyNA(levels(column)))) .leave_to_r("A group of a survival model has NA as a level.")
    used <- .factor_drop_unused(column)
    return(list(codes = .bare(used), levels = levels(used)))
  }
  .factor_encode(.bare(unclass(column)), NA)
}

# The factor of the combinations that occur; the last column varies fastest. Labels are `title=value`, or just the
# value without `titles`.
.survival_groups <- function(columns, titles) {
  coded <- .survival_encode(columns[[1L]])
  labels <- coded$levels
  if (!is.null(titles)) {
    title <- titles[1L]
    labels <- if (.is_fixed(title)) .affixed(paste0(title, "="), labels, "") else .unknown_strings(length(labels))
  }
  for (column in columns[-1L]) {
    if (length(column) != length(coded$codes)) stop("all arguments must be the same length")
    inner <- .survival_encode(column)
    coded <- .factor_encode((coded$codes - 1) * length(inner$levels) + inner$codes, NA)
    labels <- .unknown_strings(length(coded$levels))
  }
  .factor_build(coded$codes, labels, FALSE)
}

.survival_counts <- function(groups, title) {
  .table_build(.table_count(.bare(groups), nlevels(groups)), nlevels(groups), setNames(list(levels(groups)), title))
}

#' @takes any @forces ...
`survival::strata` <- function(..., na.group = FALSE, shortlabel, sep = ", ") {
  if (na.group || !missing(sep) || ...length() == 0L) .refuse("strata() is compiled without 'na.group' and 'sep'.")
  columns <- list(...)
  is_short <- is.null(names(columns))
  for (column in columns) is_short <- is_short && (is.factor(column) || is.character(column))
  if (!missing(shortlabel)) is_short <- .constant(shortlabel)
  is_named <- !is.null(names(columns)) && names(columns)[1L] != ""
  .survival_groups(columns, if (!is_short) (if (is_named) names(columns) else .argument_texts(...)))
}
