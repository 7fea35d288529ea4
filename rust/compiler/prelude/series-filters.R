# Linear filters of a series, and the inverse of differencing.

# The moving sums of the `n` values that `value(i)` gives. `lead` is how far the first weight lies ahead.
.filter_moving <- function(value, n, weights, lead, circular) {
  width <- length(weights)
  function(i) {
    .quietly({
      newest <- i + lead
      if (!circular && (newest < width || newest > n)) return(NA_real_)
      term <- function(j) {
        place <- newest - j + 1L
        value(if (!circular) place else if (place < 1L) place + n else if (place > n) place - n else place)
      }
      total <- 0
      for (j in seq_len(width)) total <- total + .at(weights, j) * term(j)
      if (is.na(total) && .count(.generate(width, function(j) is.na(term(j)))) > 0L) NA_real_ else total
    })
  }
}

# `y[i] = x[i] + sum(weights * y[i - 1:p])`, where `before` has the values that precede `y`, latest first.
.filter_recursive <- function(x, weights, before) {
  p <- length(weights)
  if (.set_is_short(weights, 8L) && p > 0L) {
    # The recent values stay in registers, and the loop can fuse with the draws that feed it.
    step <- function(recent, value) {
      is_lost <- .r_version() >= 403L && is.na(value)
      for (j in as.list(seq_len(p))) value <- value + .at(recent, j) * .at(weights, j)
      if (is.na(value) && (is_lost || .count(is.na(recent)) > 0L)) value <- NA_real_
      .generate(p, function(j) if (j == 1L) value else .at(recent, j - 1L))
    }
    return(.scan(x, before, step, function(recent) .at(recent, 1L)))
  }
  .quietly(for (i in seq_along(x)) {
    total <- .at(x, i)
    is_lost <- .r_version() >= 403L && is.na(total)
    for (j in seq_len(p)) {
      earlier <- if (j < i) .at(x, i - j) else .at(before, j - i + 1L)
      is_lost <- is_lost | is.na(earlier)
      total <- total + earlier * .at(weights, j)
    }
    .at(x, i) <- if (is_lost) NA_real_ else total
  })
  x
}

# The matrix whose column `j` is `f(j)`, a vector of `rows` doubles.
.series_by_column <- function(rows, columns, f) {
  result <- .generate_matrix(rows, columns, function(i, j) 0)
  for (j in seq_len(columns)) {
    column <- f(j)
    for (i in .any_order(rows)) .at(result, i, j) <- .at(column, i)
  }
  result
}

.filter_start <- function(init, width, series) {
  if (is.null(init)) return(.generate_matrix(width, series, function(i, j) 0))
  if (NROW(init) != width) stop("length of 'init' must equal length of 'filter'")
  if (.rarely(NCOL(init) != series)) .leave_to_r("The 'init' of filter() has not one column for each series.")
  .moment_matrix(init)
}

#' @ignores ts mts matrix array @forces method x filter
filter <- function(x, filter, method = c("convolution", "recursive"), sides = 2L, circular = FALSE, init = NULL) {
  method <- match.arg(method)
  .series_check(x)
  if (is.list(filter) || is.character(filter) || is.complex(filter)) .refuse("The weights of filter() must be numbers.")
  n <- NROW(x)
  series <- NCOL(x)
  weights <- as.double(filter)
  width <- length(weights)
  if (.moment_has_na(weights)) stop("missing values in 'filter'")
  values <- .moment_matrix(x)
  if (method == "convolution") {
    if (width > n) stop("'filter' is longer than time series")
    if (length(sides) != 1L || is.na(sides) || abs(sides) > 1e9) .leave_to_r("'sides' is not one number.")
    if (as.integer(sides) != 1L && as.integer(sides) != 2L) stop("argument 'sides' must be 1 or 2")
    lead <- if (sides >= 2L) width %/% 2L else 0L
    moving <- function(j) .filter_moving(function(i) .at(values, i, j), n, weights, lead, circular)
    result <- if (is.matrix(x)) .generate_matrix(n, series, function(i, j) moving(j)(i)) else .generate(n, moving(1L))
  } else {
    if (width == 0L || (!missing(init) && is.null(init))) .leave_to_r("A recursive filter or its 'init' is empty.")
    start <- .filter_start(init, width, series)
    before <- function(j) .generate(width, function(i) .at(start, i, j))
    recursive <- function(j) .filter_recursive(.moment_column(values, j), weights, before(j))
    result <- if (is.matrix(x)) .series_by_column(n, series, recursive) else recursive(1L)
  }
  result <- .as_series(result, .series_span(x))
  if (series > 1L) class(result) <- c("mts", "ts")
  result
}

# Undoes `times` differences at this `lag`. The result begins with the values `start`.
.series_integrated <- function(x, lag, times, start) {
  .quietly({
    given <- lag * times
    n <- length(x) + given
    y <- .generate(n, function(i) if (i <= given) .at(start, i) else .at(x, i - given))
    # The first values become the leading ones of each order of difference.
    for (order in seq_len(times - 1L)) {
      for (back in seq_len(given - order * lag)) {
        i <- given - back + 1L
        .at(y, i) <- .at(y, i) - .at(y, i - lag)
      }
    }
    for (pass in seq_len(times)) {
      for (i in .linear_span((times - pass + 1L) * lag + 1L, n)) .at(y, i) <- .at(y, i) + .at(y, i - lag)
    }
    y
  })
}

#' @generic @ignores ts @forces x lag differences @single lag differences
diffinv <- function(x, lag = 1, differences = 1, xi, ...) {
  .check_no_dots(...)
  is_timed <- !is.null(attr(x, "tsp"))
  if (!is.numeric(x) || length(.attribute_names(x)) > 0L && !is_timed && !is.matrix(x) && !is.vector(x)) {
    .refuse("diffinv() is compiled for a numeric vector, matrix or time series.")
  }
  if (is_timed && is.matrix(x)) .refuse("diffinv() is not compiled for a multiple time series.", "Use unclass().")
  if (.rarely(!isTRUE(lag == floor(lag) && differences == floor(differences) && abs(lag * differences) < 1e9))) {
    .leave_to_r("diffinv() was given a count that is not a whole number.")
  }
  if (lag < 1 || differences < 1) stop("bad value for 'lag' or 'differences'")
  given <- as.integer(lag * differences)
  start <- if (missing(xi)) numeric(given * NCOL(x)) else as.double(xi)
  integrated <- function(values, j) {
    own <- .generate(given, function(i) .at(start, (j - 1L) * given + i))
    .series_integrated(values, as.integer(lag), as.integer(differences), own)
  }
  if (is.matrix(x)) {
    if (!missing(xi) && (NROW(xi) != given || NCOL(xi) != ncol(x))) stop("incorrect dimensions for 'xi'")
    if (!missing(xi) && !is.matrix(xi)) .refuse("For a matrix, the 'xi' of diffinv() must be a matrix too.")
    return(.series_by_column(nrow(x) + given, ncol(x), function(j) integrated(as.double(.moment_column(x, j)), j)))
  }
  if (length(start) != given) stop("'xi' does not have the right length")
  result <- integrated(as.double(x), 1L)
  if (!is_timed) return(result)
  times <- attr(x, "tsp")
  .as_series(result, c(times[2L] - (length(result) - 1L) / times[3L], times[2L], times[3L]))
}
