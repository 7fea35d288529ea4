# What matrixStats computes of one vector, row or column. Tested against matrixStats 0.63.0 and 1.5.0.

.stat_check <- function(x, takes_logical) {
  if (is.object(x) || !(is.numeric(x) || is.logical(x))) .refuse("matrixStats is compiled for plain numbers.")
  if (is.logical(x) && !takes_logical) .leave_to_r("This function of matrixStats takes no logicals.")
}

.stat_check_flag <- function(flag) if (!is.logical(flag)) .leave_to_r("A flag of matrixStats is not TRUE or FALSE.")

.stat_check_positions <- function(positions) {
  if (is.character(positions) || is.object(positions)) .refuse("matrixStats takes plain positions, not names.")
  if (is.double(positions) && .rarely(.count(positions != floor(positions) | abs(positions) > 1e9) > 0L)) {
    .leave_to_r("A position for matrixStats is not a whole number.")
  }
}

.stat_known <- function(values, na.rm) if (na.rm) .keep(values, !is.na(values)) else values

.stat_sum <- function(values, na.rm) .margin_total(as.double(values), na.rm, FALSE)

.stat_mean <- function(values, na.rm) .margin_total(as.double(values), na.rm, TRUE)

.stat_variance <- function(values, na.rm, centre = NULL) {
  absent <- .count(is.na(values))
  n <- length(values) - absent
  if (n < 2L || (absent > 0L && !na.rm)) return(NA_real_)
  if (is.null(centre)) centre <- .stat_mean(values, na.rm)
  .plain_sum(.elementwise(function(v) if (na.rm && is.na(v)) 0 else (v - centre)^2, values)) / (n - 1L)
}

.stat_median <- function(values, na.rm) {
  known <- .stat_known(as.double(values), na.rm)
  if (length(known) == 0L) NaN else median(known)
}

.stat_mad <- function(values, na.rm, constant, centre = NULL) {
  known <- .stat_known(as.double(values), na.rm)
  if (length(known) == 0L || .moment_has_na(known)) return(NA_real_)
  if (is.null(centre)) centre <- median(known)
  if (.rarely(!is.finite(centre))) .leave_to_r("The centre of a median absolute deviation is not finite.")
  constant * median(abs(known - centre))
}

.stat_extreme <- function(values, na.rm, greatest) {
  # The package then gives doubles for all.
  if (is.integer(values) && .rarely(length(values) == (if (na.rm) .count(is.na(values)) else 0L))) {
    .leave_to_r("A row or column of integers has no values.")
  }
  far_end <- (if (greatest) -1L else 1L) * if (is.integer(values)) 2147483647L else Inf
  known <- if (na.rm) .replace_missing(values, far_end) else values
  if (greatest) .greatest(known) else .least(known)
}

.stat_product <- function(values, na.rm) .product(.stat_known(as.double(values), na.rm))

.stat_quantiles <- function(values, probs, na.rm, type) {
  known <- .stat_known(as.double(values), na.rm)
  if (.moment_has_na(known)) rep(NA_real_, length(probs)) else .quantile_compute(known, probs, type)$values
}

.stat_iqr <- function(values, na.rm) {
  quartiles <- .stat_quantiles(values, c(0.25, 0.75), na.rm, 7L)
  .at(quartiles, 2L) - .at(quartiles, 1L)
}

.stat_log_sum_exp <- function(values, na.rm) {
  logs <- if (na.rm) .replace_missing(as.double(values), -Inf) else as.double(values)
  top <- .greatest(logs)
  if (is.na(top)) return(if (length(logs) == 1L) top else NA_real_)
  if (is.infinite(top)) return(top)
  place <- .which_greatest(logs)
  top + .quietly(log1p(.plain_sum(.generate(length(logs), function(i) if (i == place) 0 else exp(.at(logs, i) - top)))))
}

# Whether each value is `value`, which takes the type of the data. A missing `value` matches the missing ones.
.stat_matches <- function(values, value) {
  if (!.known_scalar(value) || is.character(value)) .refuse("The 'value' to look for must be one number or logical.")
  wanted <- .as_type(.bare(value), typeof(values))
  .elementwise(function(v) if (is.na(wanted)) is.na(v) else v == wanted, values)
}

.stat_count <- function(values, value, na.rm) {
  matches <- .stat_matches(values, value)
  if (!na.rm && .moment_has_na(matches)) NA_integer_ else .count(matches)
}

# `all()` if `otherwise` is TRUE, and else `any()`.
.stat_verdict <- function(matches, na.rm, otherwise) {
  if (.count(matches != otherwise) > 0L) !otherwise else if (!na.rm && .moment_has_na(matches)) NA else otherwise
}

.stat_check_weights <- function(w, n) {
  .stat_check(w, TRUE)
  if (.rarely(length(w) != n || .count(is.finite(w) & w >= 0) < n)) {
    .leave_to_r("The weights are not one finite number from zero up for each value.")
  }
}

.stat_weighted_mean <- function(values, weights, na.rm) {
  counts <- .elementwise(function(v, w) w > 0 && !(na.rm && is.na(v)), values, weights)
  total <- .sum(.elementwise(function(v, w, counts) if (counts) v * w else 0, values, weights, counts))
  total / .sum(weights * counts)
}
