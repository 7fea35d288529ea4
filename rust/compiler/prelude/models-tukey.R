# Tukey's honest significant differences between the cells of a term.

# The cell of each observation and the cells' labels; the first factor varies fastest.
.tukey_cells <- function(columns) {
  codes <- 1L
  labels <- NULL
  for (column in columns) {
    own <- if (.is_fixed(levels(column))) .constant(levels(column)) else levels(column)
    codes <- codes + (.bare(column) - 1L) * max(length(labels), 1L)
    labels <- if (is.null(labels)) own else paste(labels, rep(own, each = length(labels)), sep = ":")
  }
  list(codes = codes, labels = labels)
}

# A cell's mean is that of the projections on the intercept, the term and the terms inside it.
.tukey_means <- function(fit, parts, term, cells) {
  is_inside <- c(TRUE, vapply(parts$terms, function(other) all(abs(other) %in% term), NA))
  effects <- .generate_matrix(length(cells$codes), 1L, function(i, j) {
    if (i <= fit$rank && .at(is_inside, .at(fit$assign, .at(fit$qr$pivot, i)) + 1L)) .at(fit$effects, i) else 0
  })
  projection <- .bare(.qr_reflect(fit$qr, effects, FALSE))
  n <- .table_count(cells$codes, length(cells$labels))
  list(n = n, means = .generate(length(n), function(k) .plain_sum(projection * (cells$codes == k))) / n)
}

.tukey_table <- function(fit, parts, term, ordered, level) {
  cells <- .tukey_cells(parts$factors[term])
  groups <- .tukey_means(fit, parts, term, cells)
  if (.rarely(.least(groups$n) == 0L)) .leave_to_r("A cell of a design is empty.")
  count <- length(groups$n)
  places <- if (ordered) order(groups$means) else seq_len(count)
  first <- places[rep(seq_len(count - 1L), (count - 1L):1L)]
  second <- places[sequence((count - 1L):1L, 2L:count)]
  df <- as.double(fit$df.residual)
  gaps <- groups$means[second] - groups$means[first]
  errors <- .quietly(sqrt(deviance(fit) / df / 2 * (1 / groups$n[first] + 1 / groups$n[second])))
  reach <- .tukey_quantile(as.double(level), as.double(count), df, 1) * errors
  p <- .elementwise(function(q) 1 - .tukey_below(q, as.double(count), df, 1), abs(gaps) / errors)
  table <- c(gaps, gaps - reach, gaps + reach, p)
  dim(table) <- c(length(gaps), 4L)
  dimnames(table) <- list(paste(cells$labels[second], cells$labels[first], sep = "-"), c("diff", "lwr", "upr", "p adj"))
  table
}

#' @generic @takes aov @makes TukeyHSD @single conf.level
TukeyHSD <- function(x, which, ordered = FALSE, conf.level = 0.95, ...) {
  parts <- attr(x, "formula_parts")
  if (!inherits(x, "aov") || is.null(parts) || !is.null(x$weights) || !is.null(x$offset) || !parts$intercept) {
    .refuse("TukeyHSD() is compiled for an aov() in the function, with an intercept and no weights or offset.")
  }
  if (length(parts$terms) == 0L || !all(vapply(parts$factors, is.factor, NA))) {
    .refuse("TukeyHSD() is compiled for a model of factors alone.")
  }
  chosen <- if (missing(which)) seq_along(parts$labels) else .constant(which)
  if (is.character(chosen)) chosen <- match(chosen, parts$labels)
  if (length(chosen) == 0L || !isTRUE(all(chosen >= 1L & chosen <= length(parts$labels)))) {
    .refuse("'which' must name terms of the model.")
  }
  is_odd <- x$df.residual < 2L || x$rank < length(x$coefficients) || !isTRUE(conf.level >= 0.5 && conf.level <= 0.9999)
  if (.rarely(is_odd || !isTRUE(deviance(x) > 0))) .leave_to_r("TukeyHSD() has a degenerate fit, or an unusual level.")
  result <- lapply(as.list(chosen), function(k) .tukey_table(x, parts, abs(parts$terms[[k]]), ordered, conf.level))
  names(result) <- parts$labels[chosen]
  class(result) <- c("TukeyHSD", "multicomp")
  attr(result, "orig.call") <- x$call
  attr(result, "conf.level") <- conf.level
  attr(result, "ordered") <- ordered
  result
}
