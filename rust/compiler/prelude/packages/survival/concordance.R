# Harrell's concordance, with the variance of the infinitesimal jackknife. Tested against survival 3.5-3.
#
# Each death is compared with those who outlive it. The deaths of a tie are one *block*, and its other records the next.

# For each record in turn, the `added` weight of the stratum's earlier blocks: all of it, that of `lower` ranks, and
# that of an `equal` rank. A Fenwick tree holds the sums. Earlier strata must have higher ranks.
.concordance_sweep <- function(ranks, added, opens_block, opens_stratum) {
  size <- length(ranks)
  tree <- at_rank <- all <- lower <- equal <- .generate(size, function(k) 0)
  total <- 0
  done <- 0L
  .quietly(for (k in seq_len(size)) {
    if (.at(opens_block, k)) {
      for (past in .linear_span(done + 1L, k - 1L)) {
        node <- .at(ranks, past)
        .at(at_rank, node) <- .at(at_rank, node) + .at(added, past)
        total <- total + .at(added, past)
        while (node <= size) {
          .at(tree, node) <- .at(tree, node) + .at(added, past)
          node <- node + bitwAnd(node, -node)
        }
      }
      done <- k - 1L
    }
    if (.at(opens_stratum, k)) total <- 0
    node <- .at(ranks, k) - 1L
    below <- 0
    while (node > 0L) {
      below <- below + .at(tree, node)
      node <- bitwAnd(node, node - 1L)
    }
    .at(all, k) <- total
    .at(lower, k) <- below
    .at(equal, k) <- .at(at_rank, .at(ranks, k))
  })
  list(all = all, lower = lower, equal = equal, higher = all - lower - equal)
}

# The ranks of the rows by stratum and then by `risk`, the same for equals.
.concordance_ranks <- function(risk, strata) {
  rows <- .sort_positions(seq_along(risk), list(risk), FALSE, TRUE)
  if (!is.null(strata)) rows <- .timeline_by_code(rows, .values_at(.bare(strata), rows), nlevels(strata))
  is_new <- .timeline_changes(.values_at(risk, rows))
  if (!is.null(strata)) is_new <- is_new | .timeline_changes(.values_at(.bare(strata), rows))
  numbers <- .running_count(is_new)
  ranks <- .generate(length(rows), function(i) 1L)
  for (k in .any_order(length(rows))) .at(ranks, .at(rows, k)) <- .at(numbers, k)
  ranks
}

# The weight of the pairs that share a block and a rank.
.concordance_alike <- function(ranks, weights, blocks) {
  seen <- .generate(length(ranks), function(k) 0)
  seen_in <- .generate(length(ranks), function(k) 0L)
  total <- 0
  .quietly(for (k in seq_along(ranks)) {
    rank <- .at(ranks, k)
    before <- if (.at(seen_in, rank) == .at(blocks, k)) .at(seen, rank) else 0
    total <- total + before * .at(weights, k)
    .at(seen, rank) <- before + .at(weights, k)
    .at(seen_in, rank) <- .at(blocks, k)
  })
  total
}

# A pair is concordant if the one who dies first has the higher `risk`.
.concordance <- function(line, risk, strata, clusters) {
  size <- length(line$rows)
  .quietly({
    blocks <- 2L * .running_count(line$opens_tie) - line$dies
    order <- .timeline_by_code(seq_len(size), blocks, .sure_length(2L * size))
    blocks <- .values_at(blocks, order)
    rows <- .values_at(line$rows, order)
    signed <- .values_at(line$weights, order)
    died <- signed * .values_at(line$dies, order)
    ranks <- .values_at(.concordance_ranks(risk, strata), rows)
    opens <- .timeline_changes(blocks)
    back <- .timeline_reversed
    later <- lapply(.concordance_sweep(
      back(ranks), back(signed), back(.timeline_closes(opens)), back(.timeline_closes(line$opens_stratum))
    ), back)
    earlier <- .concordance_sweep(size + 1L - ranks, died, opens, line$opens_stratum)
    alike <- .concordance_alike(ranks, died, blocks)
    counts <- c(
      concordant = .sum(died * later$lower), discordant = .sum(died * later$higher), tied.x = .sum(died * later$equal),
      tied.y = .sum(died * (.timeline_running(died, opens) - died)) - alike, tied.xy = alike
    )
    pairs <- .sum(died * later$all)
    somers <- (.at(counts, 1L) - .at(counts, 2L)) / pairs
    excess <- function(side) side$lower - side$higher - somers * side$all
    influence <- (died * excess(later) + signed * excess(earlier)) / (2 * pairs)
    by_cluster <- .timeline_totals(influence, .values_at(clusters$codes, rows), clusters$count)
  })
  list(counts = counts, concordance = (somers + 1) / 2, variance = .sum(by_cluster^2))
}

.cox_concordance <- function(kept, eta) {
  found <- .concordance(kept$model$line, eta, kept$strata, kept$clusters)
  c(found$counts, concordance = found$concordance, std = .quietly(sqrt(found$variance)))
}

.concordance_result <- function(found, n, is_stratified, omitted = NULL) {
  absent <- .unsupported("This field of concordance() is not compiled.")
  result <- list(
    concordance = found$concordance, count = if (is_stratified) absent else found$counts, n = n, var = found$variance,
    cvar = absent
  )
  result$na.action <- omitted
  result$call <- absent
  class(result) <- "concordance"
  result
}

.concordance_of <- function(observed, risk, strata) {
  if (observed$type != "right" && observed$type != "counting") {
    .refuse("concordance() is compiled for right-censored times and for spells.")
  }
  weights <- .survival_weights(observed)
  line <- .timeline(observed$y, weights, strata, TRUE)
  if (.count(line$dies) == 0L) .leave_to_r("concordance() has no events.")
  .concordance(line, risk, strata, .cox_clusters(observed$cluster, length(risk)))
}

#' @takes any
`survival::concordance.formula` <- .lazy(function(object, data = NULL, weights, subset, na.action, cluster, ...,
                                                  reverse = FALSE) {
  if (...length() > 0L) .refuse("concordance() is not compiled with this option.")
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, object), weights = if (!missing(weights)) .reader(weights, object),
    cluster = if (!missing(cluster)) .reader(cluster, object)
  )
  data <- .repeated(data)
  parts <- .formula(object, names(data))
  observed <- .survival_observations(parts, data, readers, .model_na_action(na.action, data))
  terms <- .survival_covariates(parts)$terms
  predictor <- if (length(terms) == 1L && length(terms[[1L]]) == 1L) observed$columns[[terms[[1L]]]]
  is_plain <- length(.survival_places(parts, .survival_is_cluster)) == 0L && is.null(observed$offset)
  if (!is_plain || !is.numeric(predictor) || .constant(NCOL(predictor)) != 1L) {
    .refuse("concordance() is compiled for one numeric predictor.")
  }
  strata <- .survival_strata(parts, observed$columns)
  risk <- as.double(.bare(predictor)) * if (.survival_flag(reverse)) 1 else -1
  .concordance_result(.concordance_of(observed, risk, strata), length(risk), !is.null(strata), observed$omitted)
})

#' @takes any @forces object newdata
`survival::concordance.coxph` <- function(object, ..., newdata) {
  if (...length() > 0L) .refuse("concordance() is compiled for one fit, with no option but 'newdata'.")
  .cox_check(object)
  if (missing(newdata)) {
    kept <- .survival_kept(object)
    clusters <- if (kept$has_id) .cox_clusters(NULL, length(kept$rows)) else kept$clusters
    found <- .concordance(kept$model$line, object$linear.predictors, kept$strata, clusters)
    return(.concordance_result(found, object$n, !is.null(kept$strata)))
  }
  parts <- .survival_parts_of(object)
  is_special <- function(name) .survival_is_strata(name) || .survival_is_cluster(name)
  if (length(.survival_places(parts, is_special)) > 0L || !is.null(object$weights) || !is.null(object$naive.var)) {
    .refuse("concordance() takes 'newdata' only for a model without strata, clusters or weights.")
  }
  risk <- .survival_product(.cox_new_covariates(object, newdata, FALSE)$x, .survival_without_na(object$coefficients))
  y <- parts$response(newdata)
  observed <- list(y = unclass(y), type = .constant(attr(y, "type")))
  if (nrow(y) != length(risk) || .count(!is.finite(c(risk, observed$y))) > 0L) {
    .leave_to_r("The new data of concordance() have missing values.")
  }
  .concordance_result(.concordance_of(observed, risk, NULL), length(risk), FALSE)
}
