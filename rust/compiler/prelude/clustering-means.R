# k-means. A `fit` has each row's `cluster`, and the `centres` and `sizes` of the clusters.
#
# Distances are summed in the order of the columns, so that ties fall as they do in R.

.kmeans_distance <- function(x, i, centres, l) {
  total <- 0
  for (j in seq_len(ncol(x))) total <- total + (.at(x, i, j) - .at(centres, l, j))^2
  total
}

# The first of the nearest centres, other than the one `passed` over.
.kmeans_nearest <- function(x, i, centres, passed = 0L) {
  nearest <- if (passed == 1L) 2L else 1L
  least <- Inf
  for (l in seq_len(nrow(centres))) {
    distance <- .kmeans_distance(x, i, centres, l)
    if (l != passed && isTRUE(distance < least)) {
      nearest <- l
      least <- distance
    }
  }
  nearest
}

.kmeans_assign <- function(x, centres) .generate(nrow(x), function(i) .kmeans_nearest(x, i, centres))

.kmeans_fit <- function(x, cluster, k) {
  sizes <- .generate(k, function(l) .count(cluster == l))
  centres <- .generate_matrix(k, ncol(x), function(l, j) {
    total <- 0
    for (i in seq_len(nrow(x))) if (.at(cluster, i) == l) total <- total + .at(x, i, j)
    total / .at(sizes, l)
  })
  list(cluster = cluster, centres = centres, sizes = sizes)
}

.kmeans_within <- function(x, fit) {
  .generate(length(fit$sizes), function(l) {
    total <- 0
    for (i in seq_len(nrow(x))) {
      if (.at(fit$cluster, i) != l) next
      for (j in seq_len(ncol(x))) total <- total + (.at(x, i, j) - .at(fit$centres, l, j))^2
    }
    total
  })
}

.kmeans_lloyd <- function(x, centres, most) {
  fit <- list(cluster = integer(nrow(x)), centres = centres, sizes = integer(nrow(centres)))
  rounds <- 1L
  while (rounds <= most) {
    cluster <- .kmeans_assign(x, fit$centres)
    if (.count(cluster != fit$cluster) == 0L) break
    fit <- .kmeans_fit(x, cluster, nrow(centres))
    rounds <- rounds + 1L
  }
  list(fit = fit, rounds = rounds, is_cut_short = FALSE)
}

.kmeans_macqueen <- function(x, centres, most) {
  fit <- .kmeans_fit(x, .kmeans_assign(x, centres), nrow(centres))
  rounds <- 1L
  while (rounds <= most) {
    has_moved <- FALSE
    for (i in seq_len(nrow(x))) {
      from <- .at(fit$cluster, i)
      to <- .kmeans_nearest(x, i, fit$centres)
      if (to == from) next
      has_moved <- TRUE
      fit <- .kmeans_move(x, fit, i, to, function(centre, value, size, change) {
        centre + change * (value - centre) / (size + change)
      })
    }
    if (!has_moved) break
    rounds <- rounds + 1L
  }
  list(fit = fit, rounds = rounds, is_cut_short = FALSE)
}

# `updated` gives a centre's cell after its cluster of some size has changed by -1 or 1 rows.
.kmeans_move <- function(x, fit, i, to, updated) {
  from <- .at(fit$cluster, i)
  for (j in seq_len(ncol(x))) {
    .at(fit$centres, from, j) <- updated(.at(fit$centres, from, j), .at(x, i, j), .at(fit$sizes, from), -1)
    .at(fit$centres, to, j) <- updated(.at(fit$centres, to, j), .at(x, i, j), .at(fit$sizes, to), 1)
  }
  .at(fit$sizes, from) <- .at(fit$sizes, from) - 1L
  .at(fit$sizes, to) <- .at(fit$sizes, to) + 1L
  .at(fit$cluster, i) <- to
  fit
}

# Hartigan and Wong's algorithm (Applied Statistics 28, 1979) moves a row whenever that lowers the sum of squares. Its
# `fit` also has each row's `second` choice, the step until which each cluster counts as `changed`, whether it was
# `stirred` in the last quick stage, and for how many rows in a row the full stage has been `idle`.
.kmeans_hartigan_wong <- function(x, centres, most) {
  k <- nrow(centres)
  if (k > 1L && k >= nrow(x)) stop("number of cluster centres must lie between 1 and nrow(x)")
  cluster <- .kmeans_assign(x, centres)
  fit <- .kmeans_fit(x, cluster, k)
  if (.count(fit$sizes == 0L) > 0L) stop("empty cluster: try a better set of initial centers")
  fit$second <- .generate(nrow(x), function(i) .kmeans_nearest(x, i, centres, .at(cluster, i)))
  fit$changed <- integer(k)
  fit$stirred <- .generate(k, function(l) TRUE)
  fit$live <- integer(k)
  fit$idle <- 0L
  fit$is_cut_short <- FALSE
  rounds <- 1L
  while (rounds <= most && k > 1L) {
    fit <- .kmeans_full_stage(x, fit)
    if (fit$idle == nrow(x)) break
    fit <- .kmeans_quick_stage(x, fit)
    if (fit$is_cut_short || k == 2L) break
    rounds <- rounds + 1L
  }
  list(fit = .kmeans_fit(x, fit$cluster, k), rounds = rounds, is_cut_short = fit$is_cut_short)
}

# What a squared distance from the centre counts for, when a row joins a cluster or leaves it.
.kmeans_weight <- function(fit, l, change) .at(fit$sizes, l) / (.at(fit$sizes, l) + change)

.kmeans_transfer <- function(x, fit, i, to, until) {
  from <- .at(fit$cluster, i)
  .at(fit$second, i) <- from
  .at(fit$changed, from) <- until
  .at(fit$changed, to) <- until
  fit$idle <- 0L
  .kmeans_move(x, fit, i, to, function(centre, value, size, change) (centre * size + change * value) / (size + change))
}

# Offers each row every cluster, unless neither that nor its own is `live`, having changed since the last offer.
.kmeans_full_stage <- function(x, fit) {
  m <- nrow(x)
  for (l in seq_along(fit$live)) {
    .at(fit$live, l) <- if (.at(fit$stirred, l)) m + 1L else .at(fit$live, l) - m
    .at(fit$stirred, l) <- FALSE
    .at(fit$changed, l) <- 0L
  }
  for (i in seq_len(m)) {
    fit$idle <- fit$idle + 1L
    own <- .at(fit$cluster, i)
    if (.at(fit$sizes, own) > 1L) {
      best <- .at(fit$second, i)
      cost <- .kmeans_distance(x, i, fit$centres, best) * .kmeans_weight(fit, best, 1)
      for (l in seq_along(fit$live)) {
        if (l == own || l == .at(fit$second, i) || (i >= .at(fit$live, own) && i >= .at(fit$live, l))) next
        distance <- .kmeans_distance(x, i, fit$centres, l)
        if (distance < cost / .kmeans_weight(fit, l, 1)) {
          best <- l
          cost <- distance * .kmeans_weight(fit, l, 1)
        }
      }
      .at(fit$second, i) <- best
      if (cost < .kmeans_distance(x, i, fit$centres, own) * .kmeans_weight(fit, own, -1)) {
        .at(fit$live, own) <- m + i
        .at(fit$live, best) <- m + i
        fit <- .kmeans_transfer(x, fit, i, best, i)
      }
    }
    if (fit$idle == m) break
  }
  fit
}

# Offers each row its second choice, round and round until a whole round moves none.
.kmeans_quick_stage <- function(x, fit) {
  m <- nrow(x)
  step <- 0L
  last_move <- 0L
  i <- 0L
  while (step - last_move < m) {
    step <- step + 1L
    i <- if (i == m) 1L else i + 1L
    fit$is_cut_short <- step >= 50 * m
    if (fit$is_cut_short) break
    own <- .at(fit$cluster, i)
    other <- .at(fit$second, i)
    if (.at(fit$sizes, own) == 1L || (step >= .at(fit$changed, own) && step >= .at(fit$changed, other))) next
    saving <- .kmeans_distance(x, i, fit$centres, own) * .kmeans_weight(fit, own, -1)
    if (.kmeans_distance(x, i, fit$centres, other) < saving / .kmeans_weight(fit, other, 1)) {
      last_move <- step
      .at(fit$stirred, own) <- TRUE
      .at(fit$stirred, other) <- TRUE
      fit <- .kmeans_transfer(x, fit, i, other, step + m)
    }
  }
  fit
}

.kmeans_run <- function(x, centres, most, algorithm) {
  method <- switch(algorithm, `Hartigan-Wong` = .kmeans_hartigan_wong, MacQueen = .kmeans_macqueen, .kmeans_lloyd)
  run <- .quietly(method(x, centres, most))
  # With one cluster R takes MacQueen's way, whatever was asked for.
  if (nrow(centres) == 1L) run$rounds <- 1L
  if (run$is_cut_short) warning("Quick-TRANSfer stage steps exceeded maximum (= ", 50L * nrow(x), ")")
  if (.count(run$fit$sizes == 0L) > 0L) warning("empty cluster: try a better set of initial centers")
  if (run$rounds > most) warning("did not converge in ", most, if (most == 1L) " iteration" else " iterations")
  run$within <- .quietly(.kmeans_within(x, run$fit))
  run
}

.kmeans_same_rows <- function(x, i, other) {
  is_same <- TRUE
  for (j in seq_len(ncol(x))) is_same <- is_same && .at(x, i, j) == .at(x, other, j)
  is_same
}

.kmeans_has_repeats <- function(centres) {
  found <- FALSE
  for (l in seq_len(nrow(centres))) {
    for (other in seq_len(l - 1L)) found <- found || .kmeans_same_rows(centres, l, other)
  }
  found
}

# The rows that repeat no earlier one. A mixture of the columns tells where to start looking for that.
.kmeans_distinct_rows <- function(x) {
  keys <- .generate(nrow(x), function(i) {
    key <- 0
    for (j in seq_len(ncol(x))) key <- key * 0.7310585786300049 + .at(x, i, j)
    key
  })
  firsts <- .set_first(keys)
  .keep(seq_len(nrow(x)), .generate(nrow(x), function(i) {
    other <- .at(firsts, i)
    while (!.kmeans_same_rows(x, i, other)) other <- other + 1L
    other == i
  }))
}

# The best of some runs from `k` random rows. A single start is first drawn among all rows, and only if that gives a
# centre twice among the distinct ones.
.kmeans_from_random_rows <- function(x, k, starts, most, algorithm) {
  pool <- .generate(nrow(x), identity)
  is_sifted <- FALSE
  must_sift <- starts >= 2
  done <- 0L
  repeat {
    if (must_sift && !is_sifted) {
      pool <- .quietly(.kmeans_distinct_rows(x))
      is_sifted <- TRUE
      if (length(pool) < k) stop("more cluster centers than distinct data points.")
    }
    chosen <- sample.int(length(pool), k)
    centres <- .generate_matrix(length(chosen), ncol(x), function(l, j) .at(x, .at(pool, .at(chosen, l)), j))
    must_sift <- !is_sifted && .quietly(.kmeans_has_repeats(centres))
    if (must_sift) next
    run <- .kmeans_run(x, centres, most, algorithm)
    if (done == 0L || .sum(run$within) < .sum(best$within)) best <- run
    done <- done + 1L
    if (done + 1L > starts) break
  }
  best
}

.kmeans_result <- function(x, a, run, most, algorithm) {
  k <- length(run$within)
  centres <- run$fit$centres
  dimnames(centres) <- list(as.character(seq_len(k)), .linear_column_names(x))
  total <- .sum(.moment_by_column(a, function(column) .sum((column - .moment_mean(column))^2)))
  fault <- if (run$is_cut_short) 4L else if (run$rounds > most) 2L else 0L
  result <- list(
    cluster = .with_names(run$fit$cluster, .linear_row_names(x)), centers = centres, totss = total,
    withinss = run$within, tot.withinss = .sum(run$within), betweenss = total - .sum(run$within), size = run$fit$sizes,
    iter = run$rounds, ifault = if (fault > 0L || (algorithm == "Hartigan-Wong" && k > 1L)) fault
  )
  class(result) <- "kmeans"
  result
}

#' @takes data.frame @ignores ts @single iter.max nstart @forces x algorithm centers
kmeans <- function(x, centers, iter.max = 10L, nstart = 1L,
                   algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE) {
  if (trace) .refuse("kmeans() is not compiled with 'trace'.")
  x <- .matrix_if_frame(x)
  a <- .linear_matrix(x)
  if (missing(centers)) stop("'centers' must be a number or a matrix")
  algorithm <- match.arg(algorithm)
  given <- .linear_matrix(.matrix_if_frame(centers))
  most <- as.integer(iter.max)
  is_ordinary <- length(a) > 0L && length(given) > 0L && isTRUE(most >= 1L && nstart < 2^30)
  if (!is_ordinary || .count(!is.finite(a)) + .count(!is.finite(given)) > 0L) {
    .leave_to_r("kmeans() got a missing or infinite value, no data, or no iterations.")
  }
  if (length(centers) == 1L) {
    k <- .at(given, 1L)
    if (is.list(centers) || k < 1 || k != floor(k) || nstart < 1 || nstart != floor(nstart)) {
      .leave_to_r("The number of clusters or of starts is not a count.")
    }
    run <- .kmeans_from_random_rows(a, k, nstart, most, algorithm)
  } else {
    if (.quietly(.kmeans_has_repeats(given))) stop("initial centers are not distinct")
    if (nrow(a) < nrow(given)) stop("more cluster centers than data points")
    if (ncol(a) != ncol(given)) stop("must have same number of columns in 'x' and 'centers'")
    run <- .kmeans_run(a, given, most, algorithm)
  }
  .kmeans_result(x, a, run, most, algorithm)
}
