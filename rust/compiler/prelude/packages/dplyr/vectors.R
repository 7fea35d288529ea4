# dplyr's helpers for vectors. Tested against dplyr 1.0.10.

`dplyr::between` <- function(x, left, right) {
  if (!is.numeric(x) || is.object(x) || !is.numeric(left) || !is.numeric(right)) {
    .refuse("`between()` can be compiled only for plain numbers.", "Write `x >= left & x <= right`.")
  }
  # Versions of dplyr differ on these.
  if (length(left) != 1L || length(right) != 1L || is.na(left) || is.na(right)) {
    .leave_to_r("A bound of `between()` is not one number.")
  }
  inside <- .bare(x) >= .bare(left) & .bare(x) <= .bare(right)
  if (.package_version("dplyr") < 101L) inside & !is.nan(.bare(x)) else inside
}

# Versions of dplyr differ on mixed types and on names.
.dplyr_check_alike <- function(values, model) {
  for (value in values) {
    if (length(.attribute_names(value)) > 0L || is.list(value) || is.null(value) || typeof(value) != typeof(model)) {
      .refuse("dplyr's conditions and values must be plain vectors, the values all of one type.", "Use ifelse().")
    }
  }
}

.dplyr_check_sizes <- function(values, n) {
  for (value in values) if (length(value) != 1L && length(value) != n) stop("The sizes of the values do not match.")
}

`dplyr::if_else` <- function(condition, true, false, missing = NULL) {
  values <- list(true, false, if (is.null(missing)) true[NA_integer_] else missing)
  .dplyr_check_alike(list(condition), TRUE)
  .dplyr_check_alike(values, true)
  .dplyr_check_sizes(values, length(condition))
  choose <- function(test, yes, no, gap) if (is.na(test)) gap else if (test) yes else no
  .elementwise(choose, condition, true, false, values[[3L]])
}

#' @takes any
`dplyr::case_when` <- function(...) {
  if (...length() == 0L || !is.null(names(list(...)))) .refuse("case_when() is compiled for unnamed formulas.")
  cases <- lapply(list(...), function(formula) {
    sides <- .sides(formula)
    if (length(sides) != 2L) .refuse("Each formula of case_when() needs two sides.")
    list(test = sides[[1L]](NULL), value = sides[[2L]](NULL))
  })
  n <- 1L
  for (case in cases) for (side in case) if (n == 1L) n <- length(side)
  result <- rep_len(cases[[1L]]$value[NA_integer_], n)
  for (case in rev(cases)) {
    .dplyr_check_alike(list(case$test), TRUE)
    .dplyr_check_alike(list(case$value), result)
    .dplyr_check_sizes(case, n)
    result <- .elementwise(function(later, test, own) if (isTRUE(test)) own else later, result, case$test, case$value)
  }
  result
}
