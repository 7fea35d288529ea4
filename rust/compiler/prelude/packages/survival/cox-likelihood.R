# Cox's partial likelihood, with the ties of Breslow (1974) or Efron (1977), and its maximum. Tested against survival
# 3.5-3.
#
# A `model` has a timeline as `line`, the scaled covariates `x` and the `offset` of each record, and `is_efron`.

# With Efron's ties, the k-th of d deaths sees a risk set that has lost (k - 1) / d of the dying. This gives the sums,
# over the deaths, of log(total), of that fraction's powers 0 and 1 over the total, and 0 to 2 over its square.
.cox_tie_sums <- function(total, dying, deaths, is_efron) {
  reciprocal <- 1 / total
  sums <- c(.log(total), reciprocal, 0, reciprocal^2, 0, 0)
  if (is_efron && deaths > 1L) {
    for (k in seq_len(deaths - 1L)) {
      lost <- k / deaths
      rest <- total - lost * dying
      sums <- sums + c(.log(rest), 1 / rest, lost / rest, (1 / rest)^2, lost / rest^2, (lost / rest)^2)
    }
    sums <- sums / deaths
  }
  sums
}

# The log likelihood with its derivatives, in one pass from the last record to the first. `at_risk` and `dying` are
# sums of risks, and their companions those of risks times covariates and times their products.
.cox_pass <- function(model, beta) {
  line <- model$line
  p <- length(beta)
  size <- length(line$rows)
  cells <- .survival_triangle(p)
  crossed <- function(a, b) .survival_crossed(cells, a, b)
  at_risk_x <- dying_x <- score <- .generate(p, function(j) 0)
  at_risk_xx <- dying_xx <- information <- .generate(length(cells$rows), function(cell) 0)
  at_risk <- dying <- died <- loglik <- peak <- 0
  deaths <- 0L
  is_sound <- TRUE
  .quietly(for (step in seq_len(size)) {
    k <- size - step + 1L
    x <- .generate(p, function(j) .at(model$x, k, j))
    eta <- .plain_sum(x * beta) + .at(model$offset, k)
    weight <- .at(line$weights, k)
    risk <- weight * exp(eta)
    at_risk <- at_risk + risk
    at_risk_x <- at_risk_x + risk * x
    at_risk_xx <- at_risk_xx + risk * crossed(x, x)
    if (line$has_entries && at_risk > peak) peak <- at_risk
    if (.at(line$dies, k)) {
      deaths <- deaths + 1L
      died <- died + weight
      loglik <- loglik + weight * eta
      score <- score + weight * x
      dying <- dying + risk
      dying_x <- dying_x + risk * x
      dying_xx <- dying_xx + risk * crossed(x, x)
    }
    if (.at(line$opens_tie, k) && deaths > 0L) {
      # Entries are subtracted, which can cancel the digits of what remains.
      if (line$has_entries && at_risk < 1e-7 * peak) is_sound <- FALSE
      sums <- died * .cox_tie_sums(at_risk, dying, deaths, model$is_efron)
      loglik <- loglik - .at(sums, 1L)
      score <- score - .at(sums, 2L) * at_risk_x
      information <- information + (.at(sums, 2L) * at_risk_xx - .at(sums, 4L) * crossed(at_risk_x, at_risk_x))
      if (model$is_efron && deaths > 1L) {
        score <- score + .at(sums, 3L) * dying_x
        information <- information - .at(sums, 3L) * dying_xx - .at(sums, 6L) * crossed(dying_x, dying_x) +
          .at(sums, 5L) * (crossed(at_risk_x, dying_x) + crossed(dying_x, at_risk_x))
      }
      deaths <- 0L
      dying <- died <- 0
      dying_x <- .generate(p, function(j) 0)
      dying_xx <- .generate(length(cells$rows), function(cell) 0)
    }
    if (model$is_stratified && .at(line$opens_stratum, k)) {
      at_risk <- peak <- 0
      at_risk_x <- .generate(p, function(j) 0)
      at_risk_xx <- .generate(length(cells$rows), function(cell) 0)
    }
  })
  list(loglik = loglik, score = score, information = .survival_square(information, p), is_sound = is_sound)
}

# Newton's method. Where the likelihood has no maximum the answer depends on the path, so these are R's steps: one that
# loses is cut to a half, that to a third, and so on. `step` is the one that would come next.
.cox_maximise <- function(model, start, control) {
  .refuse_derivative("coxph()")
  beta <- accepted <- direction <- start
  best <- first <- score_test <- 0
  iterations <- rank <- 0L
  cuts <- 1
  has_cut <- FALSE
  repeat {
    state <- .cox_pass(model, beta)
    variance <- .survival_inverse(state$information, control$toler.chol)
    step <- .survival_product(variance, state$score)
    is_lost <- !state$is_sound | !is.finite(state$loglik + .plain_sum(state$information))
    largest <- .greatest(.survival_diagonal(state$information))
    if (iterations == 0L) {
      is_lost <- is_lost | !isTRUE(largest > 1e-9 * abs(state$loglik))
      rank <- .count(.survival_diagonal(variance) != 0)
      first <- state$loglik
      score_test <- .plain_sum(step * state$score)
    }
    converged <- iterations > 0L & isTRUE(abs(1 - best / state$loglik) <= .within_reach(control$eps))
    gains <- iterations == 0L | isTRUE(state$loglik >= best)
    if (is_lost || converged || iterations >= control$iter.max) break
    if (gains) {
      accepted <- beta
      best <- state$loglik
      direction <- step
      cuts <- 1
    } else {
      cuts <- cuts + 1
      direction <- direction / cuts
      has_cut <- TRUE
    }
    beta <- accepted + direction
    iterations <- .quietly(iterations + 1L)
  }
  # A user who allows at most one step expects no convergence.
  is_brief <- control$iter.max <= 1L & gains & rank == length(start)
  # Rounding decides whether a column that becomes singular on the way is dropped.
  is_lost <- is_lost | .count(.survival_diagonal(variance) != 0) != rank |
    isTRUE(largest * .greatest(.survival_diagonal(variance)) > 0.1 / control$toler.chol)
  if (is_lost || !(converged || is_brief)) .leave_to_r("A Cox model did not converge, or has no information.")
  # The likelihood of floats settles a step before its coefficients do.
  if (.is_single() && converged) beta <- beta + step
  list(
    beta = beta, variance = variance, loglik = c(first, state$loglik), score_test = score_test, step = step,
    has_cut = has_cut
  )
}

# The sums that residuals need, for each record at the linear predictors `eta` of the rows. A death has the `hazard` of
# its own step, and the fraction of its tie that is `lost` by then.
.cox_steps <- function(model, eta) {
  line <- model$line
  deaths <- as.double(line$dies)
  .quietly({
    count <- pmax(.timeline_tied(line, deaths), 1)
    lost <- if (model$is_efron) deaths * (.timeline_running(deaths, line$opens_tie) - 1) / count else 0 * deaths
    steps <- list(line = line, risk = exp(.values_at(eta, line$rows)), lost = lost, count = count)
    steps$total <- .cox_at_risk(steps, 1)
    steps$share <- deaths * .timeline_tied(line, line$weights * deaths) / count
    steps$hazard <- steps$share / steps$total
    steps$exposure <- .cox_accrued(steps, steps$hazard)
  })
  steps
}

# For each death, the sum of risks times `values` at its step; 1 for other records.
.cox_at_risk <- function(steps, values) {
  line <- steps$line
  terms <- line$weights * steps$risk * values
  sums <- .timeline_at_risk(line, terms) - steps$lost * .timeline_tied(line, terms * line$dies)
  .generate(length(sums), function(k) if (isTRUE(.at(line$dies, k))) .at(sums, k) else 1)
}

# For each record, the sum of the `values` of the steps that it was exposed to.
.cox_accrued <- function(steps, values) {
  .timeline_so_far(steps$line, values) - steps$line$dies * .timeline_tied(steps$line, steps$lost * values)
}

.cox_expected <- function(steps) .timeline_by_row(steps$line, steps$risk * steps$exposure)

# For each record, the Schoenfeld and the score residual of the covariate `x` of the rows.
.cox_covariate_residuals <- function(steps, x) {
  line <- steps$line
  own <- .values_at(x, line$rows)
  centre <- .cox_at_risk(steps, own) / steps$total * line$dies
  schoenfeld <- line$dies * (own - .timeline_tied(line, centre) / steps$count)
  exposed <- own * steps$exposure - .cox_accrued(steps, steps$hazard * centre)
  list(schoenfeld = schoenfeld, score = schoenfeld - steps$risk * exposed)
}

.cox_score_residuals <- function(steps, x) {
  .survival_by_column(nrow(x), ncol(x), function(j) {
    .timeline_by_row(steps$line, .cox_covariate_residuals(steps, .survival_column(x, j))$score)
  })
}
