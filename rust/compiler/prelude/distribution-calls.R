# What the d, p and q functions share: recycling, missing values, options and warnings.

.distribution_is_na <- function(x) is.na(x) && !is.nan(x)

# As in R, an option is its first value, and NA counts as TRUE.
.distribution_option <- function(option) {
  value <- as.integer(.bare(option)[1L])
  is.na(value) || value != 0L
}

# Maps scalar `f` over `x` and one to three parameters. `f` sees doubles, none missing, and gives NaN if they are
# invalid. `quick`, if given, is tried first on anything at all: it gives NaN wherever `f` has to decide.
.distribution <- function(f, x, u, v, w, quick = NULL) {
  count <- if (missing(v)) 1L else if (missing(w)) 2L else 3L
  second <- if (count < 2L) 0 else v
  third <- if (count < 3L) 0 else w
  numbers <- .is_real(x) && .is_real(u) && .is_real(second) && .is_real(third)
  if (!numbers) stop("Non-numeric argument to mathematical function")
  evaluate <- function(g, x, u, v, w) if (count == 1L) g(x, u) else if (count == 2L) g(x, u, v) else g(x, u, v, w)
  scalar <- function(x, u, v, w) {
    if (!is.null(quick)) {
      value <- .quietly(evaluate(quick, x, u, v, w))
      if (!.rarely(is.na(value))) return(value)
    }
    if (is.na(x) || is.na(u) || is.na(v) || is.na(w)) {
      any_na <- .distribution_is_na(x) || .distribution_is_na(u) || .distribution_is_na(v) || .distribution_is_na(w)
      return(if (any_na) NA_real_ else NaN)
    }
    value <- evaluate(f, x, u, v, w)
    if (is.na(value)) {
      warning("NaNs produced")
      value <- NaN
    }
    value
  }
  values <- .elementwise(
    function(x, u, v, w) scalar(as.double(x), as.double(u), as.double(v), as.double(w)), x, u, second, third
  )
  # An empty result loses its attributes, unless they are those of the first argument: before R 4.4, the first of two.
  labelled <- !is.null(dim(values)) || !is.null(names(values))
  may_keep <- count == 1L || .r_version() >= 404L
  if (!labelled || !.rarely(length(values) == 0L)) return(values)
  if (may_keep && length(x) == 0L) .like(.bare(values), x) else .bare(values)
}

# A d function, from f(x, parameters, log).
.distribution_density <- function(f, log, ..., quick = NULL) {
  log <- .distribution_option(log)
  .distribution(function(...) f(..., log), ..., quick = if (!is.null(quick)) function(...) quick(..., log))
}

# A p or q function, from f(x, parameters, lower, log).
.distribution_tail <- function(f, lower, log, ..., quick = NULL) {
  lower <- .distribution_option(lower)
  log <- .distribution_option(log)
  .distribution(
    function(...) f(..., lower, log), ...,
    quick = if (!is.null(quick)) function(...) quick(..., lower, log)
  )
}

# `f`, except at degenerate arguments, where R's answer is an accident of its algorithm and not the limit.
.distribution_except <- function(f, is_degenerate) {
  function(...) {
    if (is_degenerate(...)) .leave_to_r("A distribution has a degenerate parameter.")
    f(...)
  }
}

# Spoils a quick formula whose parameter is out of range, with a test that can be lifted out of a loop.
.distribution_positive <- function(x) if (is.na(x) || x < 1e-300) NaN else x

.distribution_zero <- function(log) if (log) -Inf else 0

.distribution_spike <- function(at_spike, log) if (at_spike) Inf else .distribution_zero(log)

.distribution_central <- function(central) {
  if (!central) .refuse("Non-central densities and quantiles are not supported.", "Leave out `ncp`.")
}
