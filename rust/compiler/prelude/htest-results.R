# What all the tests share: checks of their data, tails, intervals and the result.

.htest <- function(...) {
  result <- list(...)
  class(result) <- "htest"
  result
}

.htest_numbers <- function(x) {
  if (!.is_real(x)) .refuse("This test is compiled only for numeric data.")
  as.double(.bare(x))
}

# R pairs the rows of a matrix with the other's values.
.htest_check_rows <- function(x, y) {
  if (NCOL(x) > 1L || NCOL(y) > 1L) .leave_to_r("A test is given a matrix in place of a vector.")
}

# The count, mean and variance of the values that are not NA. A clean mean proves that there are none to drop.
.htest_moments <- function(x) {
  if (.rarely(is.na(.moment_mean(x)))) x <- .keep(x, !is.na(x))
  list(n = length(x), mean = .moment_mean(x), variance = .moment_variance(x))
}

.htest_check_level <- function(level) {
  if (!is.null(names(level))) .refuse("A 'conf.level' with a name is not compiled.", "Wrap it in unname().")
  if (length(level) != 1L || is.na(level) || level < 0 || level > 1) {
    stop("'conf.level' must be a single number between 0 and 1")
  }
}

.htest_interval <- function(lower, upper, level) {
  limits <- c(lower, upper)
  attr(limits, "conf.level") <- level
  limits
}

.both <- function(first, second) paste(first, "and", second)

.htest_at_most_one <- function(p) if (!is.na(p) && p > 1) 1 else p

.htest_t_tail <- function(t, df, alternative) {
  if (alternative == "two.sided") 2 * .pt(-abs(t), df, TRUE, FALSE) else .pt(t, df, alternative == "less", FALSE)
}

.htest_normal_tail <- function(z, alternative) {
  if (alternative == "two.sided") 2 * .pnorm(-abs(z), TRUE, FALSE) else .pnorm(z, alternative == "less", FALSE)
}

.htest_whole_counts <- function(x) {
  counts <- .htest_numbers(x)
  if (.rarely(.count(!is.finite(counts) | counts < 0 | counts != floor(counts)) > 0L)) {
    .leave_to_r("The data of a test are not counts.")
  }
  counts
}

.htest_check_open_level <- function(level) {
  .htest_check_level(level)
  if (level == 0 || level == 1) stop("'conf.level' must be a single number between 0 and 1")
}
