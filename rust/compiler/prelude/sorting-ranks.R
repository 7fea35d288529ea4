# Ranks, with each way of treating ties.

# The ranks of `key`, with NA for missing values.
.rank_known <- function(key, ties) {
  if (ties == "average" || ties == "min" || ties == "max") {
    if (.in_team()) return(.rank_by_search(key, ties))
    if (.in_lanes()) return(.rank_by_runs(key, ties))
  }
  positions <- .keep(seq_along(key), !is.na(key))
  n <- length(positions)
  if (ties == "random") {
    lots <- numeric(length(key))
    for (i in positions) .at(lots, i) <- .uniform()
  }
  sorted <- .sort_merge(positions, function(i, j) {
    .at(key, i) < .at(key, j) || (ties == "random" && .at(key, i) == .at(key, j) && .at(lots, i) < .at(lots, j))
  })
  ranks <- .generate(length(key), function(i) if (ties == "average") NA_real_ else NA_integer_)
  first <- 0L
  last <- 0L
  .quietly(for (k in seq_len(n)) {
    if (k > last) {
      first <- k
      last <- k
      while (last < n && .at(key, .at(sorted, last + 1L)) == .at(key, .at(sorted, k))) last <- last + 1L
    }
    .at(ranks, .at(sorted, k)) <- switch(ties,
      average = (as.double(first) + last) / 2, min = first, max = last, last = last - (k - first), k
    )
  })
  ranks
}

.rank_of_run <- function(first, last, ties) {
  switch(ties, average = (as.double(first) + last) / 2, min = first, max = last)
}

# One pass finds where each run of ties starts, and one backwards where it ends.
.rank_by_runs <- function(key, ties) {
  .quietly({
    positions <- .keep(seq_along(key), !is.na(key))
    n <- length(positions)
    known <- .generate(n, function(i) .at(key, .at(positions, i)))
    sorted <- .network_order(known, positions, function(a, b, ...) a < b)
    starts <- .generate(n, function(k) k == 1L | .at(sorted$keys, k) != .at(sorted$keys, .greater(k - 1L, 1L)))
    firsts <- .scan(.generate(n, function(k) if (.at(starts, k)) k else 0L), 0L, .greater)
    ranks <- .generate(length(key), function(i) if (ties == "average") NA_real_ else NA_integer_)
    last <- n
    for (back in seq_along(key)) {
      k <- length(key) + 1L - back
      if (k <= n) {
        first <- .at(firsts, k)
        .at(ranks, .at(sorted$positions, k)) <- .rank_of_run(first, last, ties)
        if (first == k) last <- k - 1L
      }
    }
    ranks
  })
}

.rank_by_search <- function(key, ties) {
  sorted <- .sort_ascending(.keep(key, !is.na(key)))
  .generate(length(key), function(i) {
    value <- .at(key, i)
    if (is.na(value)) return(if (ties == "average") NA_real_ else NA_integer_)
    first <- .quietly(.bin_search(value, sorted, TRUE) + 1L)
    # Most values have few ties, or none.
    is_tied <- function(k) .quietly(k <= length(sorted) & isTRUE(.at(sorted, .lesser(k, length(sorted))) == value))
    last <- .quietly(first + is_tied(first + 1L) + is_tied(first + 2L))
    if (.quietly(is_tied(first + 3L))) last <- .bin_search(value, sorted, FALSE)
    .rank_of_run(first, last, ties)
  })
}

#' @takes factor @forces na.last x ties.method @open na.last
rank <- function(x, na.last = TRUE, ties.method = c("average", "first", "last", "random", "max", "min")) {
  ties.method <- match.arg(ties.method)
  key <- .sort_key(x)
  absent <- is.na(key)
  ranks <- .rank_known(key, ties.method)
  if (is.character(na.last)) {
    if (na.last != "keep") .refuse("`na.last` must be TRUE, FALSE, NA or \"keep\".")
  } else if (!is.na(na.last)) {
    shift <- if (na.last) 0L else .count(absent)
    offset <- if (na.last) .count(!absent) else 0L
    seen <- .running_count(absent)
    known <- ranks
    ranks <- .generate(length(key), function(i) {
      place <- offset + .at(seen, i)
      if (!.at(absent, i)) .at(known, i) + shift else if (is.double(known)) as.double(place) else place
    })
  }
  names(ranks) <- names(x)
  if (is.na(na.last)) ranks[!absent] else ranks
}
