# Placing numbers in intervals.

# How many of the sorted `breaks` are at most `x`, or below it if `strictly`.
.bin_search <- function(x, breaks, strictly) {
  low <- 0L
  # The steps depend on the length alone, so searches side by side end together.
  left <- length(breaks)
  .quietly(while (left > 0L) {
    half <- left - left %/% 2L
    edge <- .at(breaks, low + half)
    if (if (strictly) edge < x else edge <= x) low <- low + half
    left <- left %/% 2L
  })
  .greater(low, 0L)
}

# The interval of each value, from 0 to `length(breaks)`; `closed` shuts the open end of the outermost interval.
.bin_intervals <- function(values, breaks, left_open, closed) {
  n <- length(breaks)
  .generate(length(values), function(i) {
    x <- .at(values, i)
    if (is.na(x)) {
      NA_integer_
    } else if (closed && n > 0L && x == .at(breaks, if (left_open) 1L else n)) {
      if (left_open) 1L else n - 1L
    } else {
      .bin_search(x, breaks, left_open)
    }
  })
}

#' @forces vec x rightmost.closed all.inside left.open
findInterval <- function(x, vec, rightmost.closed = FALSE, all.inside = FALSE, left.open = FALSE) {
  breaks <- as.double(vec)
  if (.count(is.na(breaks)) > 0L || is.unsorted(breaks)) {
    stop("'vec' must be sorted non-decreasingly and not contain NAs")
  }
  found <- .bin_intervals(as.double(x), breaks, left.open, rightmost.closed && !all.inside)
  n <- length(breaks)
  if (all.inside && n > 0L) found + (found == 0L) - (found == n) else found
}

# Constant numbers as C's "%g" writes them.
.bin_format <- function(x, digits) {
  size <- abs(x)
  size[size == 0 | size == Inf] <- 1
  exponent <- floor(log10(size / (1 - 0.5 * 10^-digits)))
  scientific <- exponent < -4 | exponent >= digits
  suffix <- paste0(c("e+", "e-")[1L + (exponent < 0)], c("", "0")[1L + (abs(exponent) < 10)], abs(exponent))
  suffix[!scientific] <- ""
  text <- paste0(.format_number((x + 0) / 10^(exponent * scientific), digits), suffix)
  text[x == Inf] <- if (x[1L] == -Inf) " Inf" else "Inf"
  text[x == -Inf] <- "-Inf"
  text
}

# The labels of `cut()` for constant breaks, with as many digits as tell them apart.
.bin_labels <- function(breaks, digits, right, include_lowest) {
  n <- length(breaks)
  if (n < 2L || digits > 12 || .count(breaks[-1L] > breaks[-n]) < n - 1L) return(NULL)
  text <- .bin_format(breaks, digits)
  if (.count(text[-1L] == text[-n]) > 0L) return(.bin_labels(breaks, digits + 1, right, include_lowest))
  opening <- c("(", "[")[1L + (!right | (include_lowest & seq_len(n - 1L) == 1L))]
  closing <- c(")", "]")[1L + (right | (include_lowest & seq_len(n - 1L) == n - 1L))]
  paste0(opening, text[-n], ",", text[-1L], closing)
}

# Equal intervals over the range of `values`, with the outer edges moved out by a thousandth of it.
.bin_even_breaks <- function(values, count) {
  if (is.na(count) || count < 2) stop("invalid number of intervals")
  known <- .keep(values, !is.na(values))
  low <- .least(known)
  high <- .greatest(known)
  if (.rarely(!is.finite(high - low))) .leave_to_r("`cut()` got data with no finite range.")
  flat <- low == high
  margin <- (if (!flat) high - low else if (low == 0) 1 else abs(low)) / 1000
  n <- as.integer(count + 1)
  from <- if (flat) low - margin else low
  step <- ((if (flat) high + margin else high) - from) / (n - 1L)
  .generate(n, function(i) if (i == 1L) low - margin else if (i == n) high + margin else from + (i - 1L) * step)
}

.bin_sorted_breaks <- function(breaks) {
  edges <- as.double(breaks)
  if (.rarely(.count(is.na(edges)) > 0L || is.unsorted(edges))) sort(edges) else edges
}

#' @generic @forces x breaks labels right include.lowest ordered_result @single dig.lab
cut <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, dig.lab = 3L, ordered_result = FALSE,
                ...) {
  if (!is.numeric(x)) stop("'x' must be numeric")
  if (is.na(dig.lab) || dig.lab < 1L || dig.lab > 17L) .leave_to_r("'dig.lab' is not a number of digits.")
  values <- as.double(x)
  edges <- if (length(breaks) == 1L) .bin_even_breaks(values, breaks[[1L]]) else .bin_sorted_breaks(breaks)
  if (is.unsorted(edges, strictly = TRUE)) stop("'breaks' are not unique")
  count <- length(edges) - 1L
  if (.rarely(count < 1L)) .leave_to_r("`cut()` got fewer than two breaks.")
  found <- .bin_intervals(values, edges, right, include.lowest)
  codes <- .generate(length(found), function(i) {
    code <- .at(found, i)
    if (is.na(code) || code < 1L || code > count) NA_integer_ else code
  })
  if (is.logical(labels) && identical(labels, FALSE)) return(codes)
  if (is.null(labels)) {
    known <- if (!.set_is_short(breaks, 1L) && .is_fixed(breaks)) {
      .bin_labels(as.double(.constant(breaks)), .constant(dig.lab), right, include.lowest)
    }
    return(.factor_build(codes, if (is.null(known)) .unknown_strings(count) else known, ordered_result))
  }
  if (length(labels) != count) stop("lengths of 'breaks' and 'labels' differ")
  coded <- .factor_relabel(codes, labels)
  .factor_build(coded$codes, coded$levels, ordered_result)
}

#' @generic @forces x breaks @open breaks
hist <- function(x, breaks = "Sturges", freq, probability, include.lowest = TRUE, right = TRUE, fuzz = 1e-7, ...,
                 plot = TRUE) {
  if (plot) .refuse("`hist()` cannot draw on the device.", "Pass `plot = FALSE`.")
  if (!missing(freq) || !missing(probability) || ...length() > 0L) .refuse("`hist()` cannot take options for plots.")
  if (!is.numeric(breaks) || .set_is_short(breaks, 1L)) {
    .refuse("`hist()` cannot choose its own breaks.", "Pass the edges of the bins as `breaks`.")
  }
  if (!is.numeric(x)) stop("'x' must be numeric")
  n <- length(breaks)
  if (.rarely(n < 2L || .count(!is.finite(breaks)) > 0L || is.unsorted(breaks))) {
    .leave_to_r("The breaks of `hist()` are not a rising sequence of finite numbers.")
  }
  values <- .keep(as.double(x), is.finite(x))
  edges <- as.double(breaks)
  widths <- edges[-1L] - edges[-n]
  # A value within rounding error of an edge counts as on it.
  unit <- if (n > 5L) median(widths) else if (n > 3L) .least(.keep(widths, widths > 0)) else diff(range(values))
  blurred <- .generate(n, function(i) {
    outer <- include.lowest && i == (if (right) 1L else n)
    .at(edges, i) + (if (right != outer) fuzz * unit else -fuzz * unit)
  })
  counts <- .table_count(.bin_intervals(values, blurred, right, include.lowest), n - 1L)
  if (sum(counts) < length(values)) stop("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
  result <- list(
    breaks = breaks, counts = counts, density = counts / (length(values) * widths),
    mids = 0.5 * (breaks[-1L] + breaks[-n]), xname = .unknown_strings(1L),
    equidist = .greatest(widths) - .least(widths) < 1e-7 * (.at(edges, n) - .at(edges, 1L))
  )
  class(result) <- "histogram"
  result
}
