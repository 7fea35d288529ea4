# Every way of choosing some values.

# The positions of each choice of `m` from `n`, one after another, in dictionary order.
.combination_positions <- function(n, m, count) {
  positions <- integer(m * count)
  chosen <- .generate(m, function(k) k)
  .quietly(for (column in seq_len(count)) {
    for (k in seq_len(m)) .at(positions, (column - 1L) * m + k) <- .at(chosen, k)
    last <- m
    while (last > 0L && .at(chosen, last) == n - m + last) last <- last - 1L
    if (last > 0L) {
      shift <- .at(chosen, last) + 1L - last
      chosen <- .generate(m, function(k) if (k < last) .at(chosen, k) else k + shift)
    }
  })
  positions
}

#' @forces m x simplify FUN
combn <- function(x, m, FUN = NULL, simplify = TRUE, ...) {
  if (is.list(x) || !is.null(attr(x, "class"))) .refuse("combn() is compiled only for plain vectors.")
  is_count <- is.numeric(x) && (if (.is_constant(length(x))) length(x) == 1L else .rarely(length(x) == 1L))
  if (is_count && !isTRUE(x > 0 && x == floor(x))) .leave_to_r("combn() was given one number that is not a count.")
  values <- if (is_count) seq_len(x) else x
  size <- .as_count(m, "m < 0")
  if (length(values) < size) stop("n < m")
  if (size == 0L) .leave_to_r("combn() was asked to choose nothing.")
  count <- .as_count(round(choose(length(values), size)), "too many combinations")
  positions <- .combination_positions(length(values), size, count)
  if (is.null(FUN) && simplify) return(matrix(.bare(values)[positions], size, count))
  f <- if (is.null(FUN)) identity else match.fun(FUN)
  items <- lapply(seq_len(count), function(k) f(values[positions[(k - 1L) * size + seq_len(size)]], ...))
  if (!simplify) return(items)
  is_odd <- function(item) is.list(item) || is.array(item) || is.factor(item)
  if (is_odd(.first_item_with(items, is_odd))) .refuse("combn() can simplify only vectors.", "Set simplify = FALSE.")
  width <- .common_length(items)
  if (width < 1L) .leave_to_r("The results of combn() differ in length.")
  results <- unlist(items, use.names = FALSE)
  dim(results) <- if (.one_value_each(width)) count else c(width, count)
  results
}
