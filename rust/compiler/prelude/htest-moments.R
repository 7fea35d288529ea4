# Hypothesis tests built on means and variances.

#' @generic @takes data.frame @forces x alternative mu conf.level y paired @single mu
t.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                   var.equal = FALSE, conf.level = 0.95, ...) {
  alternative <- match.arg(alternative)
  if (length(mu) != 1L || is.na(mu)) stop("'mu' must be a single number")
  .htest_check_level(conf.level)
  x <- .htest_numbers(x)
  if (paired) {
    if (is.null(y)) stop("'y' is missing for paired test")
    if (length(x) != length(y)) stop("not all arguments have the same length")
    y <- .htest_numbers(y)
    x <- .keep(x - y, !is.na(x) & !is.na(y))
    if (anyNA(x)) .t_stop_for_infinite()
  }
  fit <- if (paired || is.null(y)) .t_one_sample(x, paired) else .t_two_samples(x, .htest_numbers(y), var.equal)
  if (.rarely(is.na(fit$stderr))) .t_stop_for_infinite()
  if (fit$stderr < 10 * .Machine$double.eps * fit$size) .stop_as_r("data are essentially constant")
  null <- .bare(mu)
  t <- (fit$effect - null) / fit$stderr
  reach <- .qt(if (alternative == "two.sided") 1 - (1 - conf.level) / 2 else conf.level, fit$df, TRUE, FALSE)
  interval <- .htest_interval(
    null + fit$stderr * if (alternative == "less") -Inf else t - reach,
    null + fit$stderr * if (alternative == "greater") Inf else t + reach, conf.level
  )
  if (alternative != "two.sided" && !is.null(names(mu))) {
    interval <- .unsupported("A one-sided interval is not compiled when 'mu' has a name.")
  }
  names(null) <- fit$null
  .htest(
    statistic = c(t = t), parameter = c(df = fit$df), p.value = .like(.htest_t_tail(t, fit$df, alternative), mu),
    conf.int = interval, estimate = fit$estimate, null.value = null, stderr = fit$stderr, alternative = alternative,
    method = fit$method, data.name = if (is.null(y)) .written_text(x) else .both(.written_text(x), .written_text(y))
  )
}

.t_stop_for_infinite <- function() {
  if (.r_version() >= 405L) .leave_to_r("The data of a t-test are not finite.")
  stop("missing value where TRUE/FALSE needed")
}

.t_one_sample <- function(x, paired) {
  x <- .htest_moments(x)
  if (x$n < 2L) .stop_as_r("not enough 'x' observations")
  list(
    effect = x$mean, size = abs(x$mean), stderr = sqrt(x$variance / x$n), df = x$n - 1,
    estimate = if (paired) c("mean difference" = x$mean) else c("mean of x" = x$mean),
    null = if (paired) "mean difference" else "mean", method = if (paired) "Paired t-test" else "One Sample t-test"
  )
}

.t_two_samples <- function(x, y, pooled) {
  x <- .htest_moments(x)
  y <- .htest_moments(y)
  fewest <- if (pooled) 1L else 2L
  if (x$n < fewest) .stop_as_r("not enough 'x' observations")
  if (y$n < fewest) .stop_as_r("not enough 'y' observations")
  if (pooled) {
    df <- x$n - 2 + y$n
    if (df < 1) .stop_as_r("not enough observations")
    squares <- (if (x$n > 1L) (x$n - 1) * x$variance else 0) + (if (y$n > 1L) (y$n - 1) * y$variance else 0)
    variance <- squares / df * (1 / x$n + 1 / y$n)
  } else {
    share_x <- x$variance / x$n
    share_y <- y$variance / y$n
    variance <- share_x + share_y
    df <- variance^2 / (share_x^2 / (x$n - 1) + share_y^2 / (y$n - 1))
  }
  list(
    effect = x$mean - y$mean, size = .greatest(abs(c(x$mean, y$mean))), stderr = sqrt(variance), df = df,
    estimate = c("mean of x" = x$mean, "mean of y" = y$mean), null = "difference in means",
    method = if (pooled) " Two Sample t-test" else "Welch Two Sample t-test"
  )
}

#' @generic @takes data.frame @forces x ratio alternative conf.level y @single ratio
var.test <- function(x, y, ratio = 1, alternative = c("two.sided", "less", "greater"), conf.level = 0.95, ...) {
  if (length(ratio) != 1L || !is.finite(ratio) || ratio <= 0) stop("'ratio' must be a single positive number")
  alternative <- match.arg(alternative)
  .htest_check_open_level(conf.level)
  x <- .htest_moments(.keep(.htest_numbers(x), is.finite(x)))
  y <- .htest_moments(.keep(.htest_numbers(y), is.finite(y)))
  if (x$n < 2L) .stop_as_r("not enough 'x' observations")
  if (y$n < 2L) .stop_as_r("not enough 'y' observations")
  estimate <- x$variance / y$variance
  f <- estimate / .bare(ratio)
  below <- .pf(f, x$n - 1, y$n - 1, TRUE, FALSE)
  p <- switch(alternative, two.sided = 2 * .least(c(below, 1 - below)), less = below, greater = 1 - below)
  outside <- if (alternative == "two.sided") (1 - conf.level) / 2 else 1 - conf.level
  limits <- estimate / .quietly(qf(c(1 - outside, outside), x$n - 1, y$n - 1))
  .htest(
    statistic = c(F = f), parameter = c("num df" = x$n - 1L, "denom df" = y$n - 1L),
    p.value = if (alternative == "two.sided") p else .like(p, ratio),
    conf.int = .htest_interval(
      if (alternative == "less") 0 else .at(limits, 1L), if (alternative == "greater") Inf else .at(limits, 2L),
      conf.level
    ),
    estimate = c("ratio of variances" = estimate), null.value = c("ratio of variances" = .bare(ratio)),
    alternative = alternative, method = "F test to compare two variances",
    data.name = .both(.written_text(x), .written_text(y))
  )
}

# The mean product of centred values `lag` apart, over the pairs without NA.
.series_covariance <- function(centred, lag) {
  products <- .generate(length(centred) - lag, function(i) .at(centred, i) * .at(centred, i + lag))
  pairs <- .count(!is.na(products))
  if (pairs > 0L) .plain_sum(.keep(products, !is.na(products))) / (pairs + lag) else NA_real_
}

#' @forces x @single lag fitdf
Box.test <- function(x, lag = 1, type = c("Box-Pierce", "Ljung-Box"), fitdf = 0) {
  if (NCOL(x) > 1L) stop("x is not a vector or univariate time series")
  type <- match.arg(type)
  if (is.logical(x) || !is.null(names(c(lag, fitdf)))) .leave_to_r("Box.test() has logical data, or a named lag.")
  x <- .htest_numbers(x)
  moments <- .htest_moments(x)
  n <- moments$n
  is_odd <- n == 0L || lag < 1 || lag > .Machine$integer.max || is.infinite(moments$mean)
  if (.rarely(is_odd)) .leave_to_r("Box.test() has no data, or no lags that it can take.")
  centred <- x - moments$mean
  statistic <- NA_real_
  if (lag < length(x)) {
    variance <- .series_covariance(centred, 0L)
    total <- 0
    for (k in seq_len(as.integer(lag))) {
      square <- .htest_at_most_one((.series_covariance(centred, k) / variance)^2)
      total <- total + if (type == "Box-Pierce") square else square / (n - k)
    }
    statistic <- if (type == "Box-Pierce") n * total else n * (n + 2) * total
  }
  df <- .bare(lag - fitdf)
  p <- 1 - pchisq(statistic, df)
  .htest(
    statistic = c("X-squared" = statistic), parameter = c(df = df), p.value = p,
    method = if (type == "Box-Pierce") "Box-Pierce test" else "Box-Ljung test", data.name = .written_text(x)
  )
}
