# The native code under those tests and rank distributions that compile from R's own source.

# P(S <= 0), P(S <= 1) and so on, for the sum of `m` of the Ansari-Bradley scores of `m + n` values.
.ansari_below <- function(m, n) {
  total <- as.integer(m + n)
  size <- as.integer(m)
  if (.rarely(total > 200L)) .leave_to_r("The samples are too large for an exact test.")
  sums <- size * ((total + 1L) %/% 2L) + 1L
  ways <- .generate_matrix(sums, size + 1L, function(s, k) as.double(s == 1L && k == 1L))
  for (place in seq_len(total)) {
    score <- .lesser(place, total + 1L - place)
    for (k in .lesser(place, size):1L) {
      for (s in .linear_span(score + 1L, sums)) .at(ways, s, k + 1L) <- .at(ways, s, k + 1L) + .at(ways, s - score, k)
    }
  }
  counts <- cumsum(ways[, size + 1L])
  counts / .at(counts, sums)
}

.stats_C_pAnsari <- function(q, m, n) {
  below <- .ansari_below(m, n)
  up_to <- function(q) if (q < 0) 0 else .at(below, as.integer(min(q + 1e-7, length(below) - 1)) + 1L)
  .elementwise(up_to, as.double(q))
}

.stats_C_qAnsari <- function(p, m, n) {
  below <- .ansari_below(m, n)
  .elementwise(function(p) as.double(.count(below < p | below == 0)), as.double(p))
}

# The distribution of the sum of the first cells of 2 by 2 tables with these margins, from its least value on.
.stats_C_d2x2xk <- function(tables, m, n, drawn, size) {
  masses <- .generate(as.integer(size), function(i) as.double(i == 1L))
  for (k in seq_len(tables)) {
    least <- max(0, drawn[[k]] - n[[k]])
    own <- dhyper(least:min(m[[k]], drawn[[k]]), m[[k]], n[[k]], drawn[[k]])
    before <- masses
    masses <- .generate(length(before), function(s) {
      .plain_sum(.generate(.lesser(s, length(own)), function(j) .at(own, j) * .at(before, s - j + 1L)))
    })
  }
  masses / .sum(masses)
}

# What the autocovariances add to the long-run variance of Phillips and Perron, with Bartlett's weights.
.stats_C_pp_sum <- function(u, lags) {
  n <- length(u)
  total <- 0
  for (lag in seq_len(lags)) {
    total <- total + (1 - lag / (lags + 1)) * .plain_sum(.generate(n - lag, function(i) .at(u, i) * .at(u, i + lag)))
  }
  2 * total / n
}

# A distribution on 0 to `top`, symmetric, with the `masses` of its lower half. `n` is NULL for signed ranks.
.ranks_distribution <- function(m, n = NULL) {
  if (!.known_scalar(m) || !(is.null(n) || .known_scalar(n))) .refuse("A rank distribution takes single sizes here.")
  if (.rarely(!isTRUE(all(c(m, n) >= 1 & c(m, n) <= 1000 & c(m, n) %% 1 == 0) && (is.null(n) || min(m, n) <= 100)))) {
    .leave_to_r("The sizes of a rank distribution are invalid or large.")
  }
  top <- as.integer(if (is.null(n)) m * (m + 1) / 2 else m * n)
  masses <- if (is.null(n)) {
    .ranks_signed_masses(top %/% 2L, as.integer(m))
  } else {
    .ranks_product_masses(top %/% 2L, as.integer(min(m, n)), as.integer(max(m, n)), identity)
  }
  list(top = top, masses = masses)
}

.ranks_density <- function(x, ranks, log) {
  .distribution_density(function(x, top, log) {
    if (.rarely(x != floor(x))) .leave_to_r("A rank statistic is not whole.")
    mass <- if (x < 0 || x > top) 0 else .at(ranks$masses, as.integer(min(x, top - x)) + 1L)
    if (log) .log(mass) else mass
  }, log, x, ranks$top)
}

.ranks_tail <- function(q, ranks, lower, log, rounded) {
  below <- cumsum(ranks$masses)
  up_to <- function(k) if (k < 0) 0 else .at(below, as.integer(k) + 1L)
  .distribution_tail(function(q, top, lower, log) {
    k <- if (lower) rounded(q + 1e-7) else top - rounded(q + 1e-7) - 1
    p <- if (k <= top / 2) up_to(k) else 1 - up_to(top - k - 1)
    if (log) .log(p) else p
  }, lower, log, q, ranks$top)
}

.ranks_quantile <- function(p, ranks, lower, log) {
  below <- cumsum(ranks$masses)
  slack <- 10 * .epsilon()
  .distribution_tail(function(p, top, lower, log) {
    if (log) p <- exp(p)
    if (p < 0 || p > 1) return(NaN)
    if (!lower) p <- 1 - p
    if (p == 0 || p == 1) return(p * top)
    if (p <= 0.5) as.double(.count(below < p - slack)) else top - .count(below <= 1 - p + slack)
  }, lower, log, p, ranks$top)
}

.stats_C_dwilcox <- function(x, m, n, log) .ranks_density(x, .ranks_distribution(m, n), log)

.stats_C_pwilcox <- function(q, m, n, lower, log) .ranks_tail(q, .ranks_distribution(m, n), lower, log, floor)

.stats_C_qwilcox <- function(p, m, n, lower, log) .ranks_quantile(p, .ranks_distribution(m, n), lower, log)

.stats_C_dsignrank <- function(x, n, log) .ranks_density(x, .ranks_distribution(n), log)

.stats_C_psignrank <- function(q, n, lower, log) .ranks_tail(q, .ranks_distribution(n), lower, log, .rint)

.stats_C_qsignrank <- function(p, n, lower, log) .ranks_quantile(p, .ranks_distribution(n), lower, log)

.stats_C_wilcox_free <- function() NULL

.stats_C_signrank_free <- function() NULL
