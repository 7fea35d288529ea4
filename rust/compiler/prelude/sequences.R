# Repetition and regular sequences.

.rep_to_length <- function(x, n, each) {
  if (.rarely(length(x) == 0L)) {
    gaps <- x[.generate(n, function(i) NA_integer_)]
    if (!is.null(names(x))) names(gaps) <- character(n)
    return(gaps)
  }
  .take(x, n, function(i) .wrap_index(if (each == 1L) i else .quietly((i - 1L) %/% each + 1L), length(x)))
}

# The positions that repeat value k of a vector `times[k]` times.
.rep_positions <- function(times, each, complaint) {
  if (.count(is.na(times) | times <= -1) > 0L) stop(complaint)
  counts <- as.integer(times)
  positions <- integer(sum(counts))
  filled <- 0L
  for (k in seq_along(counts)) {
    for (copy in seq_len(.at(counts, k))) .at(positions, filled + copy) <- (k - 1L) %/% each + 1L
    filled <- filled + .at(counts, k)
  }
  positions
}

.rep_times <- function(x, times, each, complaint) {
  if (length(times) == 1L) {
    n <- .as_count(as.double(length(x)) * each * .as_count(times, complaint), complaint)
    return(.rep_to_length(x, n, each))
  }
  if (length(times) != length(x) * each) stop(complaint)
  positions <- .rep_positions(times, each, complaint)
  .take(x, length(positions), function(i) .at(positions, i))
}

#' @internal @takes factor @primitive
rep <- function(x, times = 1L, length.out = NA, each = 1L, ...) {
  .check_no_dots(...)
  if (is.null(x)) {
    if (isTRUE(length.out[1L] >= 1)) warning("'x' is NULL so the result will be NULL")
    return(NULL)
  }
  if (length(each) != 1L || length(length.out) != 1L) .leave_to_r("rep() was given several lengths.")
  copies <- if (is.na(each)) 1L else .as_count(each, "invalid 'each' argument")
  if (.rarely(length(x) == 0L) && is.na(length.out)) return(x)
  if (is.factor(x)) attr(x, "contrasts") <- NULL
  x <- if (inherits(x, c("table", "AsIs")) && !is.factor(x)) .with_names(.bare(x), names(x)) else .unshaped(x)
  if (missing(length.out) || .rarely(is.na(length.out))) {
    return(.rep_times(x, times, copies, "invalid 'times' argument"))
  }
  n <- .as_count(length.out, "invalid 'length.out' argument")
  if (copies == 0L && n > 0L) stop("invalid 'each' argument")
  .rep_to_length(x, n, copies)
}

#' @internal @takes any
rep.int <- function(x, times) {
  if (is.null(x)) .leave_to_r("NULL is repeated.")
  if (is.factor(times)) times <- .bare(times)
  if (is.factor(x) && .r_version() >= 406L) return(.factor_like(rep.int(.bare(x), times), x))
  if (is.factor(x) || .has_method("rep", x)) rep(x, times) else .rep_times(.bare(x), times, 1L, "invalid 'times' value")
}

#' @internal @takes any
rep_len <- function(x, length.out) {
  if (is.factor(x) && .r_version() >= 406L) return(.factor_like(rep_len(.bare(x), length.out), x))
  if (is.factor(x) || .has_method("rep", x)) return(rep(x, length.out = length.out))
  n <- .as_count(length.out, "invalid 'length.out' value")
  if (is.null(x)) return(if (n > 0L) stop("cannot replicate NULL to a non-zero length"))
  # Only an empty vector keeps its names here.
  .rep_to_length(if (!is.null(names(x)) && .rarely(length(x) == 0L)) x else .bare(x), n, 1L)
}

.seq_end <- function(x, name) {
  if (length(x) != 1L) stop(paste0("'", name, "' must be of length 1"))
  if (is.complex(x) || is.character(x) || is.list(x)) .refuse("seq() can be compiled only for real numbers.")
  if (!is.finite(.at(x, 1L))) stop(paste0("'", name, "' must be a finite number"))
  .at(x, 1L)
}

.seq_by <- function(from, to, by) {
  if (is.infinite(by)) .leave_to_r("The step of a sequence is infinite.")
  whole <- is.integer(from) && is.integer(to) && is.integer(by)
  span <- as.double(to) - from
  # Ends that all but coincide give one of them, in its own type.
  if (abs(span) <= 2.220446049250313e-14 * max(abs(from), abs(to))) {
    if (.rarely(span == 0 && to == 0 && is.integer(to) != whole)) return(to)
    if (.rarely((span != 0 || to != 0) && is.integer(from) != whole)) return(from)
    steps <- 0
  } else {
    steps <- span / by
  }
  if (!is.finite(steps)) stop("invalid '(to - from)/by'")
  if (steps < 0) stop("wrong sign in 'by' argument")
  if (steps >= 2147483647) stop("'by' argument is much too small")
  n <- as.integer(if (whole) steps else steps + .seq_fuzz(steps)) + 1L
  .generate(n, function(i) {
    if (whole) return(if (i == 1L) from else .quietly(as.integer(from + (i - 1) * by)))
    value <- if (i == 1L) as.double(from) else from + (i - 1) * by
    if (i > 1L && (if (span > 0) value > to else value < to)) as.double(to) else value
  })
}

.seq_between <- function(from, to, n, whole_count) {
  step <- (as.double(to) - from) / (n - 1L)
  values <- .generate(n, function(i) {
    if (i == 1L) as.double(from) else if (i == n) as.double(to) else from + (i - 1) * step
  })
  if (!is.integer(from)) return(values)
  whole <- is.integer(to) && (n <= 2L || (whole_count && step == floor(step)))
  if (whole || (n > 2L && step == 0)) as.integer(values) else values
}

.seq_stepping <- function(origin, by, n, before) {
  whole <- is.integer(origin) && is.integer(by)
  .generate(n, function(i) if (whole) origin + (i - before) * by else origin + as.double(i - before) * by)
}

# Arguments that were not given are NULL.
.seq_counted <- function(from, to, by, length.out) {
  if (length(length.out) != 1L) .leave_to_r("seq() was given several lengths.")
  if (!is.finite(length.out) || length.out < 0) stop("'length.out' must be a non-negative number")
  n <- .as_count(ceiling(length.out), "'length.out' must be a non-negative number")
  if (.rarely(n == 0L)) return(integer(0L))
  if (!is.null(from) && !is.null(to)) {
    if (!is.null(by)) stop("too many arguments")
    return(.seq_between(from, to, n, is.integer(length.out)))
  }
  if (is.null(from) && is.null(to) && is.null(by)) return(seq_len(n))
  step <- if (!is.null(by)) by else if (is.integer(length.out)) 1L else 1
  if (is.null(to)) .seq_stepping(if (is.null(from)) 1 else from, step, n, 1L) else .seq_stepping(to, step, n, n)
}

#' @generic @forces ..1 along.with length.out from to by
seq <- function(from = 1, to = 1, by, length.out = NULL, along.with = NULL, ...) {
  .check_no_dots(...)
  if (!missing(length.out) && .caller() != "prelude") .not_null(length.out)
  count <- if (missing(along.with)) length.out else length(along.with)
  if (!missing(from) && missing(to) && missing(by) && is.null(count)) {
    one_number <- is.numeric(from) && if (.known_scalar(from)) TRUE else .rarely(length(from) == 1L)
    return(if (one_number) 1L:.seq_end(from, "from") else seq_along(from))
  }
  start <- .seq_end(from, "from")
  end <- .seq_end(to, "to")
  if (!missing(by) && length(by) != 1L) stop("'by' must be of length 1")
  if (!missing(by) && is.array(by)) .leave_to_r("The step of a sequence is in an array.")
  if (missing(by) && is.null(count)) return(start:end)
  # R may give such an end back as it is.
  if (is.logical(start) || is.logical(end)) .leave_to_r("An end of a sequence is logical.")
  step <- if (!missing(by)) .seq_number(.at(by, 1L))
  values <- if (is.null(count)) {
    .seq_by(start, end, step)
  } else {
    .seq_counted(if (!missing(from)) start, if (!missing(to)) end, step, .seq_number(count))
  }
  is_named <- !missing(by) && !is.null(c(names(from), names(to), names(by)))
  if (is_named && .rarely(length(values) == 1L)) .leave_to_r("A sequence of one value may take the name of an end.")
  values
}

.seq_number <- function(x) if (is.logical(x)) as.integer(x) else x

# With a length, or from R 4.5 on with a step of one, seq.int() gives integers whenever the values are whole.
#' @internal
seq.int <- function(...) {
  values <- seq(...)
  for (argument in list(...)) .not_null(argument)
  if (.seq_by_logical(...)) .leave_to_r("The step of `seq.int()` is logical.")
  if (is.integer(values) || !(.seq_has_length(...) || (.r_version() >= 405L && .seq_by_one(...)))) return(values)
  fractional <- .count(is.na(values) | values != floor(values) | abs(values) > .largest_count()) > 0L
  if (fractional) values else as.integer(values)
}

.seq_has_length <- function(from, to, by, length.out = NULL, along.with = NULL) {
  !is.null(length.out) || !missing(along.with)
}

.seq_by_logical <- function(from, to, by, length.out, along.with, ...) !missing(by) && is.logical(by)

.seq_by_one <- function(from, to, by) !missing(by) && abs(.at(by, 1L)) == 1

#' @generic
sequence <- function(nvec, from = 1L, by = 1L, ...) {
  .check_no_dots(...)
  if (length(nvec) == 0L) return(integer(0L))
  sizes <- as.integer(nvec)
  if (.count(is.na(sizes) | sizes < 0L) > 0L) stop("'nvec' must be a vector of non-negative integers")
  is_odd <- function(x) length(x) == 0L || .count(!is.finite(x)) > 0L
  if (is_odd(from) || is_odd(by)) .leave_to_r("The starts or steps of a sequence are missing.")
  runs <- length(nvec)
  if (length(from) > runs || length(by) > runs) .leave_to_r("A sequence has more starts or steps than lengths.")
  before <- cumsum(sizes) - sizes
  run <- .rep_positions(sizes, 1L, "invalid 'times' value")
  starts <- as.integer(rep_len(from, runs))
  steps <- as.integer(rep_len(by, runs))
  starts[run] + (seq_along(run) - before[run] - 1L) * steps[run]
}

# How far short of a whole number of steps still counts as reaching it.
.seq_fuzz <- function(steps) if (.is_single() && !.is_constant(steps)) 2 * .epsilon() * steps else 1e-10
