# The adjustment of many p-values.

# Wright (1992): a value is raised to the greatest of Simes's p-values over the sets that hold it. Of those of each size
# that is the one with the largest of the `sorted` values.
.adjust_by_hommel <- function(sorted) {
  n <- length(sorted)
  simes <- .generate(n, function(size) .least(.generate(size, function(k) size * .at(sorted, n - size + k) / k)))
  .generate(n, function(i) {
    .greatest(.generate(n, function(size) .lesser(size * .at(sorted, i), .at(simes, size))))
  })
}

p.adjust <- function(p, method = "holm", n = length(p)) {
  method <- match.arg(method, c("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"))
  values <- .htest_numbers(p)
  known <- .keep(seq_along(values), !is.na(values))
  count <- length(known)
  tests <- if (missing(n)) count else n
  if (tests < count) stop("n >= lp is not TRUE")
  if (method == "bonferroni" && tests > 1) values <- pmin(tests * values, 1)
  if (method == "hommel" && tests > 1) {
    sorted <- .sort_positions(known, list(values), FALSE, TRUE)
    values[sorted] <- .adjust_by_hommel(c(values[sorted], rep(1, tests - count)))[seq_len(count)]
  } else if (method != "bonferroni" && method != "none" && tests > 1) {
    # Holm steps up from the smallest value, and the others down from the largest.
    sorted <- .sort_positions(known, list(values), method != "holm", TRUE)
    inflation <- if (method == "BY") .sum(1 / seq_len(tests)) * tests else as.double(tests)
    running <- if (method == "holm") -Inf else Inf
    for (step in seq_len(count)) {
      place <- if (method == "holm") step else count + 1L - step
      scale <- if (method == "holm" || method == "hochberg") tests + 1 - place else inflation / place
      scaled <- scale * .at(values, .at(sorted, step))
      running <- if (method == "holm") max(running, scaled) else min(running, scaled)
      .at(values, .at(sorted, step)) <- min(running, 1)
    }
  }
  setNames(values, names(p))
}
