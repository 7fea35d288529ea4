# Distribution functions with a non-centrality parameter, as Poisson mixtures of the central ones. The series for t and
# beta stop where the published algorithms do, since R's values carry the same truncation.

.noncentral_weight <- function(j, mean) if (mean == 0) as.double(j == 0) else exp(.poisson_kernel(j, mean))

# A tail that was found as a difference from 1 has no digits of its own when it is tiny.
.noncentral_scaled <- function(p, log) {
  if (log && .rarely(!is.na(p) && p < 1e-4)) .leave_to_r("The logarithm of a far non-central tail was needed.")
  if (log) .log(p) else p
}

# Lenth (1989), algorithm AS 243, for t >= 0.
.noncentral_t_series <- .routine(function(t, df, ncp) {
  x <- t * t / (df + t * t)
  y <- df / (df + t * t)
  total <- 0
  if (x > 0) {
    b <- df / 2
    p <- 0.5 * exp(-ncp * ncp / 2)
    q <- sqrt(2 / pi) * p * ncp
    left <- -0.5 * expm1(-ncp * ncp / 2)
    odd <- exp(.beta_tail(x, y, 0.5, b, TRUE))
    odd_step <- 2 * exp(b * .log(y) - .lbeta_positive(0.5, b)) * sqrt(x)
    even <- -expm1(b * .beta_log(y, x))
    even_step <- b * x * (1 - even)
    total <- p * odd + q * even
    for (j in 1:1000) {
      odd <- odd - odd_step
      even <- even - even_step
      odd_step <- odd_step * x * (j + b - 0.5) / (j + 0.5)
      even_step <- even_step * x * (j + b) / (j + 1)
      p <- p * ncp * ncp / (2 * j)
      q <- q * ncp * ncp / (2 * j + 1)
      total <- total + p * odd + q * even
      left <- left - p
      if ((left <= 0 && j > 1L) || abs(2 * left * (odd - odd_step)) < 1e-12) break
    }
  }
  total + .pnorm(-ncp, TRUE, FALSE)
})

.noncentral_pt <- function(q, df, ncp, lower, log) {
  if (.rarely(df <= 0 || abs(ncp) == Inf || (abs(q) > 1e100 && abs(q) < Inf))) {
    .leave_to_r("A non-central t distribution has extreme arguments.")
  }
  if (abs(q) == Inf) return(.tail_edge(q > 0, lower, log))
  # Abramowitz and Stegun 26.7.10, which R uses from these sizes on.
  if (df > 4e5 || ncp * ncp > 2042 * .log(2)) {
    return(.pnorm((q * (1 - 0.25 / df) - ncp) / sqrt(1 + q * q / (2 * df)), lower, log))
  }
  inner <- min(.noncentral_t_series(abs(q), df, if (q < 0) -ncp else ncp), 1)
  direct <- lower != (q < 0)
  if (direct && inner > 1 - 1e-10) warning("full precision may not have been achieved in 'pnt{final}'\n")
  .noncentral_scaled(if (direct) inner else 1 - inner, log)
}

# Lenth (1987), algorithm AS 226, with Frick's later start (AS R84).
.noncentral_beta_series <- .routine(function(x, y, a, b, mean) {
  first <- floor(max(mean - 7 * sqrt(mean), 0))
  tail <- exp(.beta_tail(x, y, a + first, b, TRUE))
  step <- exp(.beta_kernel(x, y, a + first, b)) / (a + first)
  weight <- .noncentral_weight(first, mean)
  left <- 1 - weight
  total <- weight * tail
  for (pass in 1:10000) {
    j <- first + pass
    tail <- tail - step
    step <- step * x * (a + b + j - 1) / (a + j)
    weight <- weight * mean / j
    left <- left - weight
    total <- total + tail * weight
    if ((tail - step) * left <= 1e-9) break
  }
  total
})

.noncentral_beta_tail <- function(x, y, a, b, ncp, lower, log) {
  if (.rarely(!(a > 0 && b > 0 && a + b < 1e8 && ncp >= 0 && ncp < 1e5))) {
    .leave_to_r("A non-central beta or F distribution has extreme parameters.")
  }
  if (x <= 0 || y <= 0) return(.tail_edge(x > 0, lower, log))
  below <- min(.noncentral_beta_series(x, y, a, b, ncp / 2), 1)
  if (!lower && below > 1 - 1e-10) warning("full precision may not have been achieved in 'pnbeta'\n")
  .noncentral_scaled(if (lower) below else 1 - below, log)
}

.noncentral_pbeta <- function(q, a, b, ncp, lower, log) .noncentral_beta_tail(q, 1 - q, a, b, ncp, lower, log)

.noncentral_pf <- function(q, df1, df2, ncp, lower, log) {
  odds <- if (q > 0 && df1 > 0 && df2 > 0 && df1 + df2 < Inf) df1 / df2 * q else 0
  .noncentral_beta_tail(if (odds == Inf) 1 else odds / (1 + odds), 1 / (1 + odds), df1 / 2, df2 / 2, ncp, lower, log)
}

.noncentral_gamma_series <- .routine(function(x, a, mean, lower) {
  first <- if (mean < 40) 0 else floor(max(mean - 9 * sqrt(mean), 0))
  total <- 0
  for (step in seq_len(as.integer(if (mean < 40) 110 else 19 * sqrt(mean) + 20))) {
    j <- first + step - 1
    total <- total + .noncentral_weight(j, mean) * exp(.gamma_tail(x, a + j, lower))
  }
  if (total > 1) 1 else total
})

.noncentral_pchisq <- function(q, df, ncp, lower, log) {
  if (.rarely(!(df > 0 && df < Inf && ncp >= 0 && ncp < 1e5))) {
    .leave_to_r("A non-central chi-squared distribution has extreme parameters.")
  }
  if (q <= 0 || q == Inf) return(.tail_edge(q > 0, lower, log))
  p <- .noncentral_gamma_series(q / 2, df / 2, ncp / 2, lower)
  if (.rarely(ncp >= 80 && !lower && p < 1e-9)) .leave_to_r("A far non-central tail was needed.")
  .noncentral_scaled(p, log)
}

#' @forces n delta sd sig.level power type alternative strict
power.t.test <- function(n = NULL, delta = NULL, sd = 1, sig.level = 0.05, power = NULL,
                         type = c("two.sample", "one.sample", "paired"), alternative = c("two.sided", "one.sided"),
                         strict = FALSE, tol = .Machine$double.eps^0.25) {
  if (!is.null(power) || is.null(n) || is.null(delta) || is.null(sd) || is.null(sig.level)) {
    .refuse("power.t.test() is compiled only to find the power.", "Solve for the others with uniroot().")
  }
  if (.rarely(!isTRUE(all(sig.level >= 0 & sig.level <= 1)))) .leave_to_r("A significance level is not a probability.")
  type <- match.arg(type)
  alternative <- match.arg(alternative)
  groups <- if (type == "two.sample") 2 else 1
  both <- alternative == "two.sided"
  if (both) delta <- abs(delta)
  df <- pmax(1e-7, n - 1) * groups
  edge <- qt(if (both) sig.level / 2 else sig.level, df, lower.tail = FALSE)
  shift <- sqrt(n / groups) * delta / sd
  power <- pt(edge, df, shift, lower.tail = FALSE)
  if (strict && both) power <- power + pt(-edge, df, shift)
  result <- list(
    n = n, delta = delta, sd = sd, sig.level = sig.level, power = power, alternative = alternative,
    note = switch(type,
      two.sample = "n is number in *each* group",
      paired = "n is number of *pairs*, sd is std.dev. of *differences* within pairs"
    ),
    method = paste(
      switch(type, two.sample = "Two-sample", one.sample = "One-sample", paired = "Paired"), "t test power calculation"
    )
  )
  class(result) <- "power.htest"
  result
}
