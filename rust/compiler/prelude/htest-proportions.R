# Tests of proportions, exact and approximate.

# The mass of the outcomes from `least` to `most` that are no likelier than the one that was seen.
.htest_unlikely_mass <- function(density, seen, least, most) {
  bound <- density(seen) * (1 + 1e-7)
  .plain_sum(.generate(as.integer(most - least + 1), function(i) {
    mass <- density(least + i - 1)
    if (mass <= bound) mass else 0
  }))
}

binom.test <- function(x, n, p = 0.5, alternative = c("two.sided", "less", "greater"), conf.level = 0.95) {
  alternative <- match.arg(alternative)
  if (!is.null(names(p))) .refuse("A probability with a name is not compiled here.", "Wrap it in unname().")
  if (is.matrix(x) || (!missing(n) && is.array(n))) .leave_to_r("The counts of a test are in a matrix.")
  has_failures <- missing(n) || .constant(length(x)) == 2L
  trials <- if (has_failures) sum(x) else .bare(n)
  if (length(x) != 1L + has_failures || length(trials) != 1L) .leave_to_r("The counts of a test have other lengths.")
  hits <- .at(.htest_whole_counts(x), 1L)
  size <- .at(.htest_whole_counts(trials), 1L)
  if (.rarely(size < 1 || size > 1e8 || hits > size || length(p) != 1L || !isTRUE(p > 0 && p < 1))) {
    .leave_to_r("binom.test() has invalid or extreme arguments.")
  }
  .htest_check_open_level(conf.level)
  chance <- as.double(.at(p, 1L))
  value <- switch(alternative,
    less = exp(.binomial_tail(hits, size, chance, TRUE)), greater = exp(.binomial_tail(hits - 1, size, chance, FALSE)),
    .htest_at_most_one(.htest_unlikely_mass(function(k) .dbinom_scalar(k, size, chance, FALSE), hits, 0, size))
  )
  # R's sum of two tails takes the name of a count that it was computed from.
  if (alternative == "two.sided" && !is.null(names(x))) {
    if (hits != size * chance) names(value) <- names(x)[1L]
  } else if (alternative == "two.sided" && !has_failures && !is.null(names(n)) && hits < size * chance) {
    names(value) <- names(n)
  }
  outside <- if (alternative == "two.sided") (1 - conf.level) / 2 else 1 - conf.level
  .htest(
    statistic = c("number of successes" = hits), parameter = c("number of trials" = as.double(trials)), p.value = value,
    conf.int = .htest_interval(
      if (hits == 0 || alternative == "less") 0 else .qbeta_scalar(outside, hits, size - hits + 1, TRUE, FALSE),
      if (hits == size || alternative == "greater") 1 else .qbeta_scalar(outside, hits + 1, size - hits, FALSE, FALSE),
      conf.level
    ),
    estimate = c("probability of success" = hits / size), null.value = c("probability of success" = chance),
    alternative = alternative, method = "Exact binomial test",
    data.name = if (has_failures) .written_text(x) else .both(.written_text(x), .written_text(n))
  )
}

# Wilson's score interval for one proportion, or Wald's for the difference of two.
.proportion_interval <- function(share, n, correction, alternative, level) {
  z <- .qnorm(if (alternative == "two.sided") (1 + level) / 2 else level, TRUE, FALSE)
  limit <- function(side) {
    if (length(share) == 2L) {
      reach <- z * .quietly(sqrt(.sum(share * (1 - share) / n))) + correction * .sum(1 / n)
      return(max(min(.at(share, 1L) - .at(share, 2L) + side * reach, 1), -1))
    }
    size <- .at(n, 1L)
    centre <- .at(share, 1L) + side * correction / size
    pull <- z^2 / (2 * size)
    if (centre == (side + 1) / 2 || centre < 0 || centre > 1) return((side + 1) / 2)
    (centre + pull + side * z * .quietly(sqrt((centre * (1 - centre) + pull / 2) / size))) / (1 + 2 * pull)
  }
  .htest_interval(
    if (alternative == "less") 1 - length(share) else limit(-1), if (alternative == "greater") 1 else limit(1), level
  )
}

prop.test <- function(x, n, p = NULL, alternative = c("two.sided", "less", "greater"), conf.level = 0.95,
                      correct = TRUE) {
  name <- .written_text(x)
  if (is.table(x) && length(dim(x)) == 1L) {
    if (length(x) != 2L) stop("table 'x' should have 2 entries")
    n <- sum(x)
    x <- .at(x, 1L)
  } else if (!is.matrix(x)) {
    if (is.array(x) && !is.table(x)) .leave_to_r("The counts of a test are in an array.")
    name <- paste(name, "out of", .written_text(n))
  } else {
    if (ncol(x) != 2L) stop("'x' must have 2 columns")
    n <- rowSums(unclass(x))
    x <- unclass(x)[, 1L]
  }
  if (length(x) != length(n)) stop("'x' and 'n' must have the same length")
  k <- .constant(length(x))
  hits <- .htest_numbers(x)
  n <- .htest_numbers(n)
  if (k == 1L || !is.null(p)) {
    null <- if (is.null(p)) "0.5" else .written_text(p)
    name <- paste0(name, ", null ", if (k == 1L) "probability " else "probabilities ", null)
  }
  if (k == 1L && is.null(p)) p <- 0.5
  valid <- k > 0L && all(n > 0 & hits >= 0 & hits <= n) && (is.null(p) || (length(p) == k && all(p > 0 & p < 1)))
  if (.rarely(!isTRUE(valid))) .leave_to_r("prop.test() has invalid or missing arguments.")
  alternative <- match.arg(alternative)
  has_interval <- k == 1L || (k == 2L && is.null(p))
  if (!has_interval) alternative <- "two.sided"
  .htest_check_open_level(conf.level)
  share <- hits / n
  chance <- if (is.null(p)) .sum(hits) / .sum(n) else .htest_numbers(p)
  gap <- .at(share, 1L) - if (k == 1L) .at(chance, 1L) else .at(share, 2L)
  correction <- if (correct && k <= 2L) 0.5 else 0
  if (has_interval) correction <- min(correction, if (k == 1L) abs(hits - n * chance) else abs(gap) / .sum(1 / n))
  expected <- c(n * chance, n * (1 - chance))
  if (.count(expected < 5) > 0L) warning("Chi-squared approximation may be incorrect")
  statistic <- .sum((abs(c(hits, n - hits) - expected) - correction)^2 / expected)
  df <- if (is.null(p)) k - 1 else k
  value <- if (alternative == "two.sided") {
    .pchisq(statistic, as.double(df), FALSE, FALSE)
  } else {
    .pnorm(sign(gap) * .quietly(sqrt(statistic)), alternative == "less", FALSE)
  }
  method <- paste0(k, "-sample test for ", if (is.null(p)) "equality of" else "given", " proportions")
  if (k == 1L) method <- "1-sample proportions test"
  labels <- if (k == 1L) "p" else paste("prop", seq_len(k))
  .htest(
    statistic = c("X-squared" = statistic), parameter = c(df = df), p.value = value, estimate = setNames(share, labels),
    null.value = if (!is.null(p)) setNames(chance, labels),
    conf.int = if (has_interval) .proportion_interval(share, n, correction, alternative, conf.level),
    alternative = alternative,
    method = paste(method, if (correction > 0) "with" else "without", "continuity correction"), data.name = name
  )
}

.htest_cross_table <- function(x, y) {
  if (inherits(x, "data.frame")) x <- as.matrix(x)
  if (is.matrix(x)) return(x)
  if (is.null(y)) stop("if 'x' is not a matrix, 'y' must be given")
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  if (length(dim(y)) > 1L) .leave_to_r("The second variable of a table is a matrix.")
  complete <- !is.na(x) & !is.na(y)
  table(x[complete], y[complete])
}

#' @takes factor
mcnemar.test <- function(x, y = NULL, correct = TRUE) {
  name <- if (is.matrix(x)) .written_text(x) else .both(.written_text(x), .written_text(y))
  x <- .htest_cross_table(x, y)
  r <- nrow(x)
  if (.rarely(r < 2L || ncol(x) != r)) .leave_to_r("The table of mcnemar.test() is not square.")
  counts <- .htest_whole_counts(x)
  dim(counts) <- c(r, r)
  corrected <- correct && r == 2L && .at(counts, 1L, 2L) != .at(counts, 2L, 1L)
  statistic <- .sum(.bare(.generate_matrix(r, r, function(i, j) {
    above <- .at(counts, i, j)
    if (i < j) (abs(above - .at(counts, j, i)) - corrected)^2 / (above + .at(counts, j, i)) else 0
  })))
  df <- r * (r - 1) / 2
  .htest(
    statistic = c("McNemar's chi-squared" = statistic), parameter = c(df = df),
    p.value = .pchisq(statistic, df, FALSE, FALSE),
    method = if (corrected) "McNemar's Chi-squared test with continuity correction" else "McNemar's Chi-squared test",
    data.name = name
  )
}
