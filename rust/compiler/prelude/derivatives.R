# Gradients, Jacobians and Hessians, over the slopes that the compiler works out.

# The position among `args` of the one for the first of the `formals`.
.derivative_position <- function(args, formals) {
  first <- formals[[1L]]
  labels <- if (is.null(names(args))) character(length(args)) else names(args)
  is_short_for_first <- function(label) label != "" && startsWith(first, label) && .count(formals == label) == 0L
  for (k in seq_along(labels)) if (labels[[k]] == first) return(k)
  for (k in seq_along(labels)) if (is_short_for_first(labels[[k]])) return(k)
  for (k in seq_along(labels)) if (labels[[k]] == "") return(k)
  if (first == "..." && length(args) > 0L) return(1L)
  .refuse("The argument in which to differentiate is missing.")
}

# Each of these gives `value`, the function's, and `cells`: its slopes in each number of `x`, one after another. They
# are `final` unless the kernel allows for ties. A value that is no number has no slopes.
.derivative_in_turn <- function(f, x) {
  cells <- numeric()
  j <- 0L
  repeat {
    j <- j + 1L
    found <- .slopes(f, x, as.double(seq_along(x) == j))
    cells <- c(cells, .bare(found[[4L]] + 0 * found[[3L]]))
    if (j >= length(x)) return(list(final = found[[1L]], depth = found[[2L]], value = found[[3L]], cells = cells))
  }
}

.derivative_first <- function(f, x) {
  found <- .slopes(f, x)
  if (is.null(found)) return(.derivative_in_turn(f, x))
  cells <- unlist(lapply(found[-(1:3)], function(slopes) .bare(slopes + 0 * found[[3L]])))
  list(final = found[[1L]], depth = found[[2L]], value = found[[3L]], cells = cells)
}

.derivative_second <- function(f, x) {
  gradient <- function(x) .derivative_first(f, x)$cells
  # Code for all pairs of directions at once would be long.
  if (.is_constant(length(x)) && length(x) <= 2L) .derivative_first(gradient, x) else .derivative_in_turn(gradient, x)
}

# At a tie, such as `abs(0)` or `pmax(0, 0)`, the code's own slope may be that of neither side. The mean of the slopes
# just to either side is right wherever the function is smooth. A derivative inside another takes a smaller step.
.derivative_across_ties <- function(found, cells_at, x) {
  share <- if (.is_single()) 2^(-12 - 4 * found$depth) else 2^(-32 - 6 * found$depth)
  step <- share * ifelse(abs(.bare(x)) > 0, abs(.bare(x)), 1) * (1 + (seq_along(x) * 0.6180339887498949) %% 1)
  total <- gap <- numeric(length(found$cells))
  side <- 1
  while (side > -2) {
    cells <- suppressWarnings(cells_at(x + side * step))
    if (length(cells) != length(total)) return(found$cells)
    total <- total + cells
    gap <- gap + side * cells
    side <- side - 2
  }
  is_off <- is.finite(found$cells) & is.finite(total) & abs(found$cells - total / 2) > abs(gap) / 64
  ifelse(is_off, total / 2, found$cells)
}

#' @acts @takes any
`gpuapply::.derivative_at` <- function(.kind, .f, ...) .derivative_of(.kind, .f, list(...))

#' @acts @takes any
`gpuapply::.derivative_once` <- function(.kind, .f, ...) .derivative_of(.kind, .f, list(...))

.derivative_needs <- function(size, is_met, reason) {
  if (!is_met) (if (.is_constant(size)) .refuse else .leave_to_r)(reason)
}

.derivative_of <- function(kind, f, args) {
  at <- .derivative_position(args, .formal_names(f))
  x <- args[[at]]
  if (!is.numeric(x)) .refuse("A derivative is taken in the first argument, which must be numeric.", "Use unlist().")
  .derivative_needs(length(x), length(x) > 0L, "The argument in which to differentiate is empty.")
  x <- .like(as.double(x), x)
  checked <- function(x) {
    value <- do.call(f, .with_item(args, at, x))
    if (!is.numeric(value) && !is.logical(value)) .refuse("The function to differentiate must give numbers.")
    is_fit <- kind == "jacobian" || length(value) == 1L
    .derivative_needs(length(value), is_fit, "The function must give one number; gpuJacobian() takes several.")
    if (kind == "jacobian") setNames(as.double(value), names(value)) else .at(as.double(value), 1L)
  }
  find <- function(x) if (kind == "hessian") .derivative_second(checked, x) else .derivative_first(checked, x)
  found <- find(x)
  cells <- if (found$final) found$cells else .derivative_across_ties(found, function(x) find(x)$cells, x)
  if (kind == "gradient") return(.derivative_shaped(.generate(length(x), function(k) .at(cells, k)), x))
  rows <- if (kind == "hessian") .like(seq_along(x), x) else found$value
  cell <- function(i, j) .at(cells, i + (j - 1L) * length(rows))
  slopes <- .generate_matrix(length(rows), length(x), function(i, j) {
    if (kind == "hessian") cell(.greater(i, j), .lesser(i, j)) else cell(i, j)
  })
  if (!is.null(names(rows)) || !is.null(names(x))) dimnames(slopes) <- list(names(rows), names(x))
  slopes
}

.derivative_shaped <- function(cells, x) {
  if (is.null(dim(x))) setNames(cells, names(x)) else array(cells, dim(x), dimnames(x))
}

.derivative_function <- function(kind, f) {
  # `.formal_names()` reads this.
  formals <- .formal_names(f) # nolint: object_usage_linter.
  function(...) .derivative_of(kind, f, list(...))
}

#' @acts @takes any
gpuGrad <- function(f) .derivative_function("gradient", match.fun(f))

#' @acts @takes any
gpuJacobian <- function(f) .derivative_function("jacobian", match.fun(f))

#' @acts @takes any
gpuHessian <- function(f) .derivative_function("hessian", match.fun(f))
