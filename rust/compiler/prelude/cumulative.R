# Running totals and differences.

.cumulative_operand <- function(x) {
  if (is.list(x) || inherits(x, "factor")) .refuse("Running totals cannot be compiled for lists or factors.")
  if (.stored_whole(x)) as.integer(x) else if (is.complex(x)) .bare(x) else as.double(x)
}

.cumulative_integer_step <- function(total, value) {
  if (is.na(total) || is.na(value)) return(NA_integer_)
  .quietly({
    fits <- if (value > 0L) total <= 2147483647L - value else total >= -2147483647L - value
    if (fits) return(total + value)
  })
  warning("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'")
  NA_integer_
}

.running_count <- function(mask) .scan(mask, 0L, function(count, holds) .quietly(count + if (holds) 1L else 0L))

.running_sum <- function(x) .scan(x, 0i, .exact_add, function(total) .exact_quotient(total, 1))

#' @internal Math @ignores ts
cumsum <- function(x) {
  values <- .cumulative_operand(x)
  totals <- switch(typeof(values),
    integer = .scan(values, 0L, .cumulative_integer_step),
    double = .running_sum(values),
    complex = .elementwise(.complex, .running_sum(Re(values)), .running_sum(Im(values)))
  )
  .with_names(totals, names(x))
}

.cumulative_extreme <- function(x, greatest) {
  if (is.complex(x)) stop(paste0("'", if (greatest) "cummax" else "cummin", "' not defined for complex numbers"))
  values <- .cumulative_operand(x)
  far_end <- if (is.integer(values)) 2147483647L else Inf
  step <- function(best, value) if (is.na(best)) best else .parallel_pair(best, value, FALSE, greatest)
  .with_names(.scan(values, if (greatest) -far_end else far_end, step), names(x))
}

#' @internal Math
cummax <- function(x) .cumulative_extreme(x, TRUE)

#' @internal Math
cummin <- function(x) .cumulative_extreme(x, FALSE)

.diff_extent <- function(x) if (is.matrix(x)) nrow(x) else length(x)

.diff_once <- function(x, lag) {
  n <- .greater_count(.diff_extent(x) - lag, 0L)
  later <- function(i) .quietly(i + lag)
  if (!is.matrix(x)) return(.take(x, n, later) - .generate(n, function(i) .at(x, i)))
  changes <- .generate_matrix(n, ncol(x), function(i, j) .at(x, later(i), j) - .at(x, i, j))
  if (is.null(dimnames(x))) return(changes)
  dimnames(changes) <- .with_names(list(.take(rownames(x), n, later), colnames(x)), names(dimnames(x)))
  changes
}

#' @generic
diff <- function(x, lag = 1L, differences = 1L, ...) {
  .check_no_dots(...)
  if (is.list(x) || !is.null(attr(x, "class"))) .refuse("diff() can be compiled only for plain vectors and matrices.")
  if (length(lag) != 1L || length(differences) != 1L || lag < 1L || differences < 1L) {
    stop("'lag' and 'differences' must be integers >= 1")
  }
  if (lag != floor(lag) || differences != floor(differences)) .leave_to_r("diff() was given a fractional count.")
  if (.rarely(lag * differences >= .diff_extent(x))) {
    if (.r_version() >= 406L && (is.matrix(x) || is.logical(x) || lag * differences == Inf)) {
      .leave_to_r("diff() has nothing left.")
    }
    return(x[0L])
  }
  changes <- .diff_once(x, as.integer(lag))
  if (differences > 1L) for (pass in seq_len(differences - 1L)) changes <- .diff_once(changes, as.integer(lag))
  changes
}
