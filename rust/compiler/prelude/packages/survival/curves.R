# The survival curves of Kaplan and Meier, and of Nelson and Aalen. Tested against survival 3.5-3.

# The limits of survival at a `level`, from the standard `error` of its logarithm.
.curve_limits <- function(surv, error, level, type) {
  z <- qnorm(1 - (1 - level) / 2)
  limit <- function(sign) {
    .quietly(.elementwise(function(s, error) {
      reach <- sign * z * error
      if (type == "plain") return(if (is.na(reach * s)) NaN else .lesser(.greater(s + reach * s, 0), 1))
      if (s == 0 || (type == "log-log" && s == 1)) return(NA_real_)
      if (is.na(reach) || (type != "log" && s == 1)) return(NaN)
      switch(type,
        log = .lesser(s * exp(reach), 1),
        "log-log" = exp(.log(s) * exp(reach / .log(s))),
        logit = 1 / (1 + (1 - s) / s * exp(-reach / (1 - s))),
        arcsin = sin(.lesser(.greater(asin(sqrt(s)) + reach * sqrt(s / (1 - s)) / 2, 0), pi / 2))^2
      )
    }, surv, error))
  }
  list(lower = limit(-1), upper = limit(1))
}

# One entry for each time of each stratum at which a row ends. `at_times()` takes those from the values of records.
.curve_counts <- function(line) {
  places <- line$opens_tie
  if (line$has_entries) places <- places & .timeline_tied(line, as.double(!line$is_entry)) > 0
  places <- .keep(seq_along(places), places)
  at_times <- function(values) .values_at(values, places)
  codes <- at_times(line$codes)
  list(
    places = places, codes = codes, opens = .timeline_changes(codes), time = at_times(line$time),
    n.risk = at_times(.timeline_at_risk(line, line$weights)),
    n.event = at_times(.timeline_tied(line, line$weights * line$dies)),
    n.censor = at_times(.timeline_tied(line, line$weights * !(line$dies | line$is_entry)))
  )
}

# The infinitesimal jackknife's variance of a running sum, whose terms grow by `shared` for each unit of weight at risk,
# and by `own` less for each that dies.
.curve_jackknife <- function(line, counts, shared, own) {
  squares <- line$weights^2
  ending <- function(mask) .values_at(.timeline_tied(line, squares * mask), counts$places)
  influence <- .timeline_running(shared, counts$opens)
  gone <- .timeline_running(ending(line$dies) * (influence - own)^2 + ending(!line$dies) * influence^2, counts$opens)
  gone + (.values_at(.timeline_at_risk(line, squares), counts$places) - ending(TRUE)) * influence^2
}

# `surv` and `cumhaz`, with the variances of log(surv) and of `cumhaz`.
.curve_estimates <- function(line, counts, stype, ctype, is_robust) {
  n <- counts$n.risk
  d <- counts$n.event
  so_far <- function(values) .timeline_running(values, counts$opens)
  if (ctype == 1) {
    cumhaz <- so_far(d / n)
    hazard_variance <- if (is_robust) .curve_jackknife(line, counts, d / n^2, 1 / n) else so_far(d / n^2)
  } else {
    steps <- .cox_steps(list(line = line, is_efron = TRUE), .generate(nrow(line$y), function(i) 0))
    cumhaz <- .values_at(.timeline_so_far(line, steps$hazard), counts$places)
    hazard_variance <- .values_at(.timeline_so_far(line, steps$hazard / steps$total), counts$places)
  }
  if (stype == 2) {
    return(list(surv = exp(-cumhaz), variance = hazard_variance, cumhaz = cumhaz, hazard_variance = hazard_variance))
  }
  kept <- (n - d) / n
  surv <- .quietly(.scan(seq_along(n), 1, function(s, k) (if (.at(counts$opens, k)) 1 else s) * .at(kept, k)))
  greenwood <- d / (n * (n - d))
  variance <- if (is_robust) .curve_jackknife(line, counts, greenwood, 1 / (n - d)) else so_far(greenwood)
  if (is_robust) variance <- .elementwise(function(v, s) if (isTRUE(s == 0)) 0 else v, variance, surv)
  list(surv = surv, variance = variance, cumhaz = cumhaz, hazard_variance = hazard_variance)
}

.curve_level <- function(level) {
  if (!is.numeric(level) || !is.null(attributes(level))) .refuse("'conf.int' must be a plain number.")
  if (length(level) != 1L || !isTRUE(level > 0 && level < 1)) .leave_to_r("'conf.int' is not between 0 and 1.")
  level
}

.curve_options <- function(stype, ctype, se.fit = TRUE, conf.int = 0.95,
                           conf.type = c("log", "log-log", "plain", "none", "logit", "arcsin"), type, ...) {
  if (...length() > 0L) .refuse("survfit() is not compiled with this option.")
  conf.type <- .constant(match.arg(conf.type))
  if (is.logical(conf.int)) {
    if (!.survival_flag(conf.int)) conf.type <- "none"
    conf.int <- 0.95
  }
  if (!missing(type)) {
    type <- match.arg(.constant(type), c("kaplan-meier", "fleming-harrington", "fh2"))
    stype <- if (type == "kaplan-meier") 1 else 2
    ctype <- if (type == "fh2") 2 else 1
  }
  for (choice in list(.constant(stype), .constant(ctype))) {
    if (!is.numeric(choice) || !(isTRUE(choice == 1) || isTRUE(choice == 2))) .refuse("'stype' and 'ctype' are 1 or 2.")
  }
  list(
    stype = .constant(stype), ctype = .constant(ctype), se.fit = .survival_flag(se.fit),
    conf.int = .curve_level(conf.int), conf.type = conf.type
  )
}

.curve_groups <- function(observed) {
  parts <- observed$parts
  places <- integer()
  for (term in parts$terms) {
    if (length(term) > 1L) stop("Interaction terms are not valid for this function")
    places <- c(places, term)
  }
  if (length(.survival_places(parts, .survival_is_cluster)) > 0L || !is.null(observed$offset)) {
    .refuse("survfit() is compiled without clusters and offsets.")
  }
  if (length(places) == 0L) return(NULL)
  groups <- .survival_groups(observed$columns[places], parts$titles[places])
  if (nlevels(groups) == 1L) .leave_to_r("The curves of survfit() have only one group.")
  groups
}

.curve_fit <- function(observed, timefix, robust, options) {
  if (observed$type != "right" && observed$type != "counting") {
    .refuse("survfit() is compiled for right-censored times and for spells.")
  }
  groups <- .curve_groups(observed)
  line <- .timeline(observed$y, .survival_weights(observed), groups, timefix)
  counts <- .curve_counts(line)
  is_robust <- if (is.null(robust)) .survival_is_sampled(observed) else robust
  if (line$has_entries || options$stype == 2 || options$ctype == 2) {
    if (is_robust) .leave_to_r("A robust variance is compiled only for the usual curve of right-censored times.")
    is_robust <- FALSE
  }
  found <- .quietly(.curve_estimates(line, counts, options$stype, options$ctype, is_robust))
  error <- .quietly(sqrt(found$variance))
  sizes <- function(codes) .table_count(codes, nlevels(groups))
  fit <- c(list(n = if (is.null(groups)) nrow(observed$y) else sizes(.bare(groups))), counts[.curve_count_fields])
  fit$surv <- found$surv
  if (options$se.fit) fit$std.err <- if (is_robust) error * found$surv else error
  fit$cumhaz <- found$cumhaz
  if (options$se.fit) fit$std.chaz <- .quietly(sqrt(found$hazard_variance))
  if (!is.null(groups)) fit$strata <- setNames(sizes(counts$codes), levels(groups))
  fit$type <- observed$type
  if (options$se.fit) {
    fit <- c(fit, list(logse = !is_robust, conf.int = options$conf.int, conf.type = options$conf.type))
    if (fit$conf.type != "none") fit <- c(fit, .curve_limits(found$surv, error, fit$conf.int, fit$conf.type))
  }
  fit$na.action <- observed$omitted
  fit$call <- .unsupported(.survival_absence)
  class(fit) <- "survfit"
  fit
}

.curve_count_fields <- c("time", "n.risk", "n.event", "n.censor")

#' @takes any
`survival::survfit.formula` <- .lazy(function(formula, data = NULL, weights, subset, na.action, stype = 1, ctype = 1,
                                              id, cluster, robust, istate, timefix = TRUE, etype, error, ...) {
  if (!missing(id) || !missing(cluster) || !missing(istate) || !missing(etype) || !missing(error)) {
    .refuse("survfit() is not compiled with 'id', 'cluster', 'istate', 'etype' or 'error'.")
  }
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula), weights = if (!missing(weights)) .reader(weights, formula)
  )
  observed <- .survival_observations(.formula(formula, names(data)), data, readers, .model_na_action(na.action, data))
  timefix <- .survival_flag(timefix)
  .curve_fit(observed, timefix, if (!missing(robust)) .survival_flag(robust), .curve_options(stype, ctype, ...))
})
