# The estimates of Hodges and Lehmann, and the intervals that invert Wilcoxon's tests.

# From all the differences of two samples, or the means of all pairs in one. `masses(k)` has the probabilities of 0..k.
.wilcox_exact_interval <- function(x, y, masses, alternative, level) {
  m <- length(x)
  points <- if (is.null(y)) {
    means <- .generate_matrix(m, m, function(i, j) (.at(x, i) + .at(x, j)) / 2)
    .keep(means, .bare(.generate_matrix(m, m, function(i, j) i >= j)))
  } else {
    .bare(.generate_matrix(m, length(y), function(i, j) .at(x, i) - .at(y, j)))
  }
  points <- .sort_ascending(points)
  count <- length(points)
  tails <- if (alternative == "two.sided") 2 else 1
  alpha <- 1 - level
  below <- cumsum(masses(count %/% 2L))
  depth <- .greater(as.integer(.count(below < alpha / tails - 10 * .epsilon())), 1L)
  if (.rarely(alpha / tails > 0.5)) .leave_to_r("The level of an interval is too low.")
  achieved <- tails * .at(below, depth)
  if (achieved - alpha > alpha / 2) {
    if (is.null(y)) warning("requested conf.level not achievable") else warning("Requested conf.level not achievable")
    # R's chance for three values is a last digit above an eighth, and so rounds up.
    level <- 1 - if (is.null(y)) signif(achieved + (m == 3L) * 1e-6, 2) else achieved
  }
  list(
    lower = if (alternative == "less") -Inf else .at(points, depth),
    upper = if (alternative == "greater") Inf else .at(points, count + 1L - depth), level = level,
    estimate = (.at(points, (count + 1L) %/% 2L) + .at(points, count %/% 2L + 1L)) / 2
  )
}

# From the shifts at which the normal approximation reaches its quantiles. `test(shift)` is the test at a shift.
.wilcox_normal_interval <- function(x, y, test, alternative, level, correct, tol) {
  low <- .least(x) - if (is.null(y)) 0 else .greatest(y)
  high <- .greatest(x) - if (is.null(y)) 0 else .least(y)
  z <- .qnorm((1 - level) / if (alternative == "two.sided") 2 else 1, FALSE, FALSE)
  targets <- c(if (alternative != "less") z, if (alternative != "greater") -z, 0)
  roots <- targets
  for (k in seq_along(targets)) {
    is_estimate <- k == length(targets)
    excess <- function(shift) {
      score <- .wilcox_score(test(shift), alternative, correct && !is_estimate)
      if (.rarely(is.na(score))) .leave_to_r("All the observations of a test are tied.")
      score - .at(targets, k)
    }
    ends <- c(low, high)
    for (side in seq_len(2L)) .at(ends, side) <- excess(.at(ends, side))
    if (.rarely((is.null(y) || is_estimate) && !(ends[1L] >= 0 && ends[2L] <= 0))) {
      .leave_to_r("The level of an interval cannot be reached.")
    }
    .at(roots, k) <- if (ends[1L] <= 0) {
      low
    } else if (ends[2L] >= 0) {
      high
    } else {
      .brent_root(excess, low, high, ends[1L], ends[2L], tol, 1000L)$root
    }
  }
  list(
    lower = if (alternative == "less") -Inf else roots[1L], level = level, estimate = roots[length(roots)],
    upper = if (alternative == "greater") Inf else roots[length(roots) - 1L]
  )
}
