# Exact and simulated tests of a table with fixed margins.

# For the first cell of a 2 by 2 table with these odds: its mean (`side` 0), or its tail below (-1) or above (1) `seen`.
.fisher_expectation <- .routine(function(odds, seen, m, n, k, side) {
  weight <- 1
  total <- part <- 0
  cell <- max(0, k - n)
  while (cell <= min(k, m)) {
    total <- total + weight
    part <- part + weight * if (side == 0) cell else as.double(side * (cell - seen) >= 0)
    weight <- weight * odds * ((m - cell) / (cell + 1)) * ((k - cell) / (n - k + cell + 1))
    if (weight > 1) {
      total <- total / weight
      part <- part / weight
      weight <- 1
    }
    cell <- cell + 1
  }
  part / total
})

# The odds at which that expectation is `target`. As R does, it searches below 1, for the odds or their reciprocal.
.fisher_odds <- .routine(function(target, seen, m, n, k, side) {
  if (side >= 0 && seen == max(0, k - n)) return(0)
  if (side <= 0 && seen == min(k, m)) return(Inf)
  excess <- function(odds) (.fisher_expectation(odds, seen, m, n, k, side) - target) * if (side < 0) -1 else 1
  even <- excess(1)
  if (even == 0) return(1)
  at <- function(t) excess(if (even > 0) t else 1 / t)
  lower <- if (even > 0) 0 else .epsilon()
  root <- .brent_root(at, lower, 1, at(lower), even, .Machine$double.eps^0.25, 1000L)$root
  if (even > 0) root else 1 / root
})

.fisher_two_sided <- function(seen, m, n, k, odds) {
  least <- max(0, k - n)
  density <- function(cell) .dhyper_scalar(cell, m, n, k, FALSE)
  if (is.null(odds)) return(.htest_unlikely_mass(density, seen, least, min(k, m)))
  if (odds == 0 || odds == Inf) return(as.double(seen == if (odds == 0) least else min(k, m)))
  score <- function(cell) .dhyper_scalar(cell, m, n, k, TRUE) + .log(odds) * cell
  scores <- .generate(as.integer(min(k, m) - least + 1), function(i) score(least + i - 1))
  masses <- exp(scores - .greatest(scores))
  .plain_sum(masses * (masses <= .at(masses, as.integer(seen - least + 1)) * (1 + 1e-7))) / .plain_sum(masses)
}

# `or` is NULL for even odds.
.fisher_fourfold <- function(cells, or, alternative, conf.int, level) {
  seen <- .at(cells, 1L)
  m <- seen + .at(cells, 2L)
  n <- .at(cells, 3L) + .at(cells, 4L)
  k <- seen + .at(cells, 3L)
  if (!is.null(or) && .rarely(!isTRUE(or >= 0 && (or < Inf || alternative == "two.sided")))) {
    .leave_to_r("fisher.test() has an invalid or infinite odds ratio.")
  }
  odds <- if (!is.null(or)) as.double(or)
  value <- if (alternative == "two.sided") {
    .fisher_two_sided(seen, m, n, k, odds)
  } else if (!is.null(odds)) {
    .fisher_expectation(odds, seen, m, n, k, if (alternative == "less") -1 else 1)
  } else {
    exp(if (alternative == "less") .hyper_tail(seen, m, n, k, TRUE) else .hyper_tail(seen - 1, m, n, k, FALSE))
  }
  outside <- if (alternative == "two.sided") (1 - level) / 2 else 1 - level
  limit <- function(side) .fisher_odds(outside, seen, m, n, k, side)
  list(
    p.value = .htest_at_most_one(value),
    conf.int = if (conf.int) {
      lower <- if (alternative == "less") 0 else limit(1)
      .htest_interval(lower, if (alternative == "greater") Inf else limit(-1), level)
    },
    estimate = c("odds ratio" = .fisher_odds(seen, seen, m, n, k, 0)),
    null.value = c("odds ratio" = if (is.null(or)) 1 else .bare(or)), alternative = alternative
  )
}

# The table without empty rows and columns, and its margins.
.margins_of <- function(x) {
  counts <- .htest_whole_counts(x)
  dim(counts) <- dim(x)
  rows <- as.integer(rowSums(counts))
  columns <- as.integer(colSums(counts))
  total <- sum(rows)
  list(
    rows = .keep(rows, rows > 0L), columns = .keep(columns, columns > 0L), total = total,
    log_factorials = .generate(total + 1L, function(i) .lgamma(as.double(i))), counts = as.integer(counts)
  )
}

# A bound on the log probability of any table with these rows and the columns from `first` on. Each cell takes the count
# that is likeliest for a Poisson variable with its expected value, whatever that makes of the margins.
.fisher_likeliest <- function(rows, columns, first, total, factorial) {
  own <- function(count) if (count == 0L) 0 else factorial(count) - count * .log(as.double(count))
  bound <- -own(total)
  for (j in .linear_span(first, length(columns))) bound <- bound + own(.at(columns, j))
  for (row in rows) {
    bound <- bound + own(row)
    for (j in .linear_span(first, length(columns))) {
      expected <- as.double(row) * .at(columns, j) / total
      if (expected >= 1) bound <- bound + floor(expected) * .log(expected) - factorial(as.integer(expected))
    }
  }
  bound
}

# The mass of the tables that are no likelier than the one seen. It fills the cells column by column, each with its
# hypergeometric probability given those before it, and takes a branch whole once none of its tables can be likelier.
.fisher_network <- function(margins) {
  factorial <- function(count) .at(margins$log_factorials, count + 1L)
  ways <- function(n, k) factorial(n) - factorial(k) - factorial(n - k)
  factorials <- function(counts) .plain_sum(.elementwise(factorial, counts))
  is_tall <- length(margins$rows) > length(margins$columns)
  rows <- .sort_ascending(if (is_tall) margins$columns else margins$rows)
  columns <- .sort_ascending(if (is_tall) margins$rows else margins$columns)
  height <- length(rows) - 1L
  if (height < 1L) return(1)
  seen <- factorials(rows) + factorials(columns) - factorial(margins$total) - factorials(margins$counts) + 3.45e-7
  last <- height * (length(columns) - 1L)
  cells <- needs <- pools <- totals <- integer(last)
  logs <- numeric(last)
  .at(cells, 1L) <- -1L
  .at(needs, 1L) <- .at(columns, 1L)
  .at(pools, 1L) <- .at(totals, 1L) <- margins$total
  depth <- 1L
  mass <- 0
  work <- 0L
  .quietly(while (depth > 0L && work < 20000000L) {
    work <- work + 1L
    i <- (depth - 1L) %% height + 1L
    j <- (depth - 1L) %/% height + 1L
    need <- .at(needs, depth)
    cell <- .at(cells, depth)
    if (cell >= 0L) {
      .at(rows, i) <- .at(rows, i) + cell
      if (i == height) .at(rows, i + 1L) <- .at(rows, i + 1L) + need - cell
    }
    room <- .at(rows, i)
    below <- .at(pools, depth) - room
    cell <- .greater(cell + 1L, need - below)
    if (cell > .lesser(need, room)) {
      depth <- depth - 1L
      next
    }
    .at(cells, depth) <- cell
    .at(rows, i) <- room - cell
    if (i == height) .at(rows, i + 1L) <- below - (need - cell)
    reached <- .at(logs, depth) + ways(room, cell) + ways(below, need - cell) - ways(room + below, need)
    total <- .at(totals, depth) - if (i == height) .at(columns, j) else 0L
    best <- reached
    if (best > seen && i == height && depth < last) {
      best <- best + .fisher_likeliest(rows, columns, j + 1L, total, factorial)
    }
    if (best <= seen) {
      mass <- mass + exp(reached)
    } else if (depth < last) {
      depth <- depth + 1L
      .at(cells, depth) <- -1L
      .at(needs, depth) <- if (i == height) .at(columns, j + 1L) else need - cell
      .at(pools, depth) <- if (i == height) total else below
      .at(totals, depth) <- total
      .at(logs, depth) <- reached
    }
  })
  if (.rarely(depth > 0L)) .leave_to_r("A table has too many others with its margins.")
  .htest_at_most_one(mass)
}

# A cell that takes `wanted` of `total`, of which `marked` count. As in Patefield (1981), algorithm AS 159, the search
# goes out from the middle, a step up and a step down in turn. `middle` has the probability `peak`.
.margins_draw_cell <- .routine(function(middle, peak, wanted, marked, total) {
  spare <- total - wanted - marked
  u <- .uniform()
  repeat {
    up <- down <- middle
    rising <- falling <- mass <- peak
    if (mass >= u) return(middle)
    repeat {
      can_rise <- up < min(wanted, marked)
      can_fall <- down > max(0, -spare)
      if (can_rise) {
        rising <- rising * ((marked - up) * (wanted - up)) / ((up + 1) * (spare + up + 1))
        up <- up + 1
        mass <- mass + rising
        if (mass >= u) return(up)
      }
      if (can_fall) {
        falling <- falling * (down * (spare + down)) / ((marked - down + 1) * (wanted - down + 1))
        down <- down - 1
        mass <- mass + falling
        if (mass >= u) return(down)
      }
      if (!can_rise && !can_fall) break
    }
    u <- mass * .uniform()
  }
})

# The sum of `score(count, i, j)` over the cells of a random table with these margins.
.margins_draw <- function(margins, score) {
  factorial <- function(count) .at(margins$log_factorials, count + 1L)
  ways <- function(n, k) factorial(n) - factorial(k) - factorial(n - k)
  left <- margins$columns
  remaining <- margins$total
  sum <- 0
  .quietly(for (i in seq_along(margins$rows)) {
    wanted <- .at(margins$rows, i)
    total <- remaining
    remaining <- remaining - wanted
    for (j in seq_along(left)) {
      marked <- .at(left, j)
      count <- .lesser(wanted, marked)
      if (i < length(margins$rows) && j < length(left) && total > 0L) {
        middle <- as.integer(wanted * (marked / total) + 0.5)
        peak <- exp(ways(marked, middle) + ways(total - marked, wanted - middle) - ways(total, wanted))
        count <- as.integer(.margins_draw_cell(middle + 0, peak, wanted + 0, marked + 0, total + 0))
      }
      sum <- sum + score(count, i, j)
      .at(left, j) <- marked - count
      wanted <- wanted - count
      total <- total - marked
    }
  })
  sum
}

# The share of `B` draws, and the data themselves, that reach `seen`.
.htest_simulated_p <- function(draw, seen, B) {
  if (.rarely(length(B) != 1L || !isTRUE(B >= 1 && B < 2^31 && B == floor(B)))) .leave_to_r("'B' is not a count.")
  reached <- 0
  for (b in seq_len(B)) reached <- reached + (draw() >= seen * (1 - 64 * .epsilon()))
  (1 + reached) / (.bare(B) + 1)
}

.htest_simulated_name <- function(name, B) paste(name, "with simulated p-value\n\t (based on", B, "replicates)")

#' @takes factor data.frame @forces x y
fisher.test <- function(x, y = NULL, workspace = 200000, hybrid = FALSE, ..., or = 1, alternative = "two.sided",
                        conf.int = TRUE, conf.level = 0.95, simulate.p.value = FALSE, B = 2000) {
  if (...length() > 0L || hybrid) .refuse("fisher.test() is not compiled with 'hybrid' or 'control'.")
  name <- if (is.matrix(x) || is.data.frame(x)) .written_text(x) else .both(.written_text(x), .written_text(y))
  method <- "Fisher's Exact Test for Count Data"
  x <- .htest_cross_table(x, y)
  if (.rarely(nrow(x) < 2L || ncol(x) < 2L || sum(x) > 1e8)) .leave_to_r("A table is too small, or huge.")
  is_fourfold <- nrow(x) == 2L && ncol(x) == 2L
  result <- if (if (.is_constant(is_fourfold)) is_fourfold else !.rarely(!is_fourfold)) {
    .htest_check_open_level(conf.level)
    if (length(or) != 1L) stop("'or' must be a single number between 0 and Inf")
    side <- match.arg(alternative, c("two.sided", "less", "greater"))
    .fisher_fourfold(.htest_whole_counts(x), if (!missing(or)) or, side, conf.int, conf.level)
  } else if (simulate.p.value) {
    method <- .htest_simulated_name(method, B)
    list(p.value = .fisher_simulated(.margins_of(x), B), alternative = alternative)
  } else {
    list(p.value = .fisher_network(.margins_of(x)), alternative = alternative)
  }
  result <- c(result, list(method = method, data.name = name))
  class(result) <- "htest"
  result
}

.fisher_simulated <- function(margins, B) {
  if (.rarely(length(margins$rows) < 2L || length(margins$columns) < 2L)) .leave_to_r("A table is nearly empty.")
  factorial <- function(count, ...) .at(margins$log_factorials, count + 1L)
  .htest_simulated_p(function() .margins_draw(margins, factorial), .sum(.elementwise(factorial, margins$counts)), B)
}
