# Pearson's chi-squared tests.

#' @takes factor data.frame @forces x y simulate.p.value p
chisq.test <- function(x, y = NULL, correct = TRUE, p = rep(1 / length(x), length(x)), rescale.p = FALSE,
                       simulate.p.value = FALSE, B = 2000) {
  labels <- c(deparse(substitute(x)), if (!is.null(y)) deparse(substitute(y)))
  name <- labels[1L]
  if (inherits(x, "data.frame")) x <- as.matrix(x)
  if (is.matrix(x) && (nrow(x) == 1L || ncol(x) == 1L)) x <- .bare(x)
  if (!is.matrix(x) && !is.null(y)) {
    x <- .chisq_cross(x, y, labels)
    name <- .both(name, labels[2L])
  }
  counts <- .htest_numbers(x)
  if (.count(is.na(counts) | counts < 0) > 0L) stop("all entries of 'x' must be nonnegative and finite")
  total <- .sum(counts)
  if (total == 0) stop("at least one entry of 'x' must be positive")
  if (simulate.p.value) correct <- FALSE
  fit <- if (is.matrix(x)) .chisq_independence(x, total, correct) else .chisq_given(x, total, p, rescale.p)
  expected <- .bare(fit$expected)
  if (!simulate.p.value && .count(expected < 5) > 0L) warning("Chi-squared approximation may be incorrect")
  statistic <- .sum((abs(counts - expected) - fit$correction)^2 / expected)
  shape <- if (is.null(dim(x)) && is.null(names(x))) fit$spread else x
  .htest(
    statistic = c("X-squared" = statistic), parameter = c(df = if (simulate.p.value) NA else fit$df),
    p.value = if (simulate.p.value) {
      .chisq_simulated(x, expected, fit$p, statistic, B)
    } else {
      .pchisq(statistic, as.double(fit$df), FALSE, FALSE)
    },
    method = if (simulate.p.value) .htest_simulated_name(fit$method, B) else fit$method, data.name = name,
    observed = x, expected = fit$expected,
    residuals = .like(.quietly((counts - expected) / sqrt(expected)), x),
    stdres = .like(.quietly((counts - expected) / sqrt(.bare(fit$spread))), shape)
  )
}

.chisq_simulated <- function(x, expected, p, statistic, B) {
  if (.rarely(.count(expected == 0) > 0L)) .leave_to_r("A cell of a simulated table must be empty.")
  if (!is.matrix(x)) {
    total <- .sum(.htest_whole_counts(x))
    draw <- function() .table_count(sample.int(length(x), total, TRUE, .bare(p)), length(x))
    return(.htest_simulated_p(function() .sum((draw() - expected)^2 / expected), statistic, B))
  }
  margins <- .margins_of(x)
  dim(expected) <- dim(x)
  share <- function(count, i, j) (count - .at(expected, i, j))^2 / .at(expected, i, j)
  .htest_simulated_p(function() .margins_draw(margins, share), statistic, B)
}

.chisq_cross <- function(x, y, labels) {
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  complete <- !is.na(x) & !is.na(y)
  counts <- table(factor(x[complete]), factor(y[complete]))
  if (nrow(counts) < 2L || ncol(counts) < 2L) stop("'x' and 'y' must have at least 2 levels")
  shown <- .if_possible(function() ifelse(nchar(labels) > 30L, "", labels))
  names(dimnames(counts)) <- if (.stand_in_reason(shown) == "") shown else .unknown_strings(2L)
  counts
}

.chisq_independence <- function(x, total, correct) {
  rows <- .bare(rowSums(unclass(x)))
  columns <- .bare(colSums(unclass(x)))
  expected <- .generate_matrix(nrow(x), ncol(x), function(i, j) .at(rows, i) * .at(columns, j) / total)
  spread <- .generate_matrix(nrow(x), ncol(x), function(i, j) {
    .at(expected, i, j) * (1 - .at(rows, i) / total) * (1 - .at(columns, j) / total)
  })
  correction <- if (correct && length(x) == 4L) .least(c(0.5, abs(.bare(x) - .bare(expected)))) else 0
  dimnames(expected) <- dimnames(x)
  list(
    expected = expected, spread = spread, correction = correction, df = (nrow(x) - 1L) * (ncol(x) - 1L),
    method = if (correction > 0) {
      "Pearson's Chi-squared test with Yates' continuity correction"
    } else {
      "Pearson's Chi-squared test"
    }
  )
}

.chisq_given <- function(x, total, p, rescale) {
  if (length(dim(x)) > 2L) stop("invalid 'x'")
  if (!is.null(dim(p))) .refuse("chisq.test() is compiled for a plain vector 'p'.", "Wrap it in as.vector().")
  if (length(x) == 1L) stop("'x' must at least have 2 elements")
  if (length(x) != length(p)) stop("'x' and 'p' must have the same number of elements")
  if (any(p < 0)) stop("probabilities must be non-negative.")
  mass <- .sum(as.double(p))
  off <- abs(mass - 1) > sqrt(.Machine$double.eps)
  if (off && !rescale) stop("probabilities must sum to 1.")
  p <- p / if (off) mass else 1
  expected <- total * .bare(p)
  names(expected) <- names(x)
  list(
    expected = expected, spread = total * p * (1 - p), correction = 0, df = length(x) - 1, p = p,
    method = "Chi-squared test for given probabilities"
  )
}
