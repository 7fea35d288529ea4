# ARMA processes: their polynomials, their moments, and series drawn from them.

# The autoregression of order `k`, from that of order `k - 1` in the first cells of `phi`.
.ar_step_up <- function(phi, k, partial) {
  .quietly(for (i in seq_len(k %/% 2L)) {
    near <- .at(phi, i)
    far <- .at(phi, k - i)
    .at(phi, i) <- near - partial * far
    .at(phi, k - i) <- far - partial * near
  })
  .at(phi, k) <- partial
  phi
}

.ar_from_partials <- function(partials) {
  for (k in seq_along(partials)) partials <- .ar_step_up(partials, k, .at(partials, k))
  partials
}

.ar_to_partials <- function(phi) {
  .quietly(for (back in seq_along(phi)) {
    k <- length(phi) - back + 1L
    partial <- .at(phi, k)
    for (i in seq_len(k %/% 2L)) {
      near <- .at(phi, i)
      far <- .at(phi, k - i)
      .at(phi, i) <- (near + partial * far) / (1 - partial * partial)
      .at(phi, k - i) <- (far + partial * near) / (1 - partial * partial)
    }
  })
  phi
}

.ar_is_stationary <- function(phi) .count(abs(.ar_to_partials(phi)) < 1) == length(phi)

# The Levinson-Durbin recursion: the `partials` up to order `top`, and the `variances` that orders 0 to `top` leave.
.ar_levinson <- function(covariances, top) {
  phi <- partials <- numeric(top)
  variances <- .generate(top + 1L, function(k) .at(covariances, 1L))
  .quietly(for (k in seq_len(top)) {
    rest <- .at(covariances, k + 1L)
    for (i in seq_len(k - 1L)) rest <- rest - .at(phi, i) * .at(covariances, k + 1L - i)
    partial <- rest / .at(variances, k)
    phi <- .ar_step_up(phi, k, partial)
    .at(partials, k) <- partial
    .at(variances, k + 1L) <- .at(variances, k) * (1 - partial^2)
  })
  list(partials = partials, variances = variances)
}

# The reciprocals of the roots of `1 - sum(phi * z^(1:p))`, by the Weierstrass iteration.
.ar_inverse_roots <- function(phi) {
  p <- length(phi)
  roots <- .generate(p, function(k) .complex_polar(0.9, (2 * pi * k + 1) / p))
  for (pass in seq_len(500L)) {
    moved <- 0
    for (k in seq_len(p)) {
      z <- .at(roots, k)
      value <- gaps <- .complex(1, 0)
      for (j in seq_len(p)) {
        value <- value * z - .at(phi, j)
        if (j != k) gaps <- gaps * (z - .at(roots, j))
      }
      step <- value * Conj(gaps) * (1 / (Re(gaps)^2 + Im(gaps)^2))
      .at(roots, k) <- z - step
      moved <- moved + abs(Re(step)) + abs(Im(step))
    }
    if (!isTRUE(moved > .within_reach(1e-13))) break
  }
  roots
}

# The moving average with the autocorrelations of `theta` whose roots lie outside the unit circle.
.ma_invertible <- function(theta) {
  if (.ar_is_stationary(-theta)) return(theta)
  q <- length(theta)
  roots <- .ar_inverse_roots(-theta)
  product <- .generate(q + 1L, function(k) .complex(as.double(k == 1L), 0))
  .quietly(for (k in seq_len(q)) {
    root <- .at(roots, k)
    square <- Re(root)^2 + Im(root)^2
    if (square > 1) root <- root * (1 / square)
    for (back in seq_len(k)) {
      j <- k - back + 2L
      .at(product, j) <- .at(product, j) - root * .at(product, j - 1L)
    }
  })
  .generate(q, function(k) Re(.at(product, k + 1L)))
}

# The weight of the shock `lag` steps back in a moving average.
.ma_weight <- function(theta, lag) if (lag == 0L) 1 else if (lag <= length(theta)) .at(theta, lag) else 0

# The first `count` weights of the process as an infinite moving average, from lag 0.
.arma_weights <- function(phi, theta, count) {
  psi <- .generate(count, function(k) .ma_weight(theta, k - 1L))
  .quietly(for (k in seq_len(count)) {
    total <- .at(psi, k)
    for (j in seq_len(.lesser(k - 1L, length(phi)))) total <- total + .at(phi, j) * .at(psi, k - j)
    .at(psi, k) <- total
  })
  psi
}

# At lags 0 to `last`, for shocks of unit variance: those of the autoregression, passed through the moving average.
.arma_autocovariances <- function(phi, theta, last) {
  .quietly({
    p <- length(phi)
    q <- length(theta)
    fit <- .ar_to_partials(phi)
    variance <- 1
    for (k in seq_len(p)) variance <- variance / (1 - .at(fit, k)^2)
    plain <- .generate(last + q + 1L, function(k) variance)
    for (k in seq_len(last + q)) {
      if (k <= p) fit <- .ar_step_up(fit, k, .at(fit, k))
      total <- 0
      for (j in seq_len(.lesser(k, p))) total <- total + .at(fit, j) * .at(plain, k - j + 1L)
      .at(plain, k + 1L) <- total
    }
    result <- numeric(last + 1L)
    for (gap in seq_len(q + 1L) - 1L) {
      weight <- 0
      for (j in seq_len(q - gap + 1L)) weight <- weight + .ma_weight(theta, j - 1L) * .ma_weight(theta, j - 1L + gap)
      if (gap == 0L) weight <- weight / 2
      for (k in seq_len(last + 1L)) {
        .at(result, k) <- .at(result, k) + weight * (.at(plain, k + gap) + .at(plain, abs(k - 1L - gap) + 1L))
      }
    }
    result
  })
}

.arma_coefficients <- function(x) {
  if (!is.null(x) && !is.numeric(x)) .refuse("The coefficients of an ARMA model must be numbers.")
  values <- as.double(x)
  if (.rarely(.count(!is.finite(values)) > 0L)) .leave_to_r("A coefficient of an ARMA model is not finite.")
  values
}

#' @forces ar ma lag.max @single lag.max
ARMAtoMA <- function(ar = numeric(), ma = numeric(), lag.max) {
  if (is.na(lag.max) || lag.max < 1) stop("invalid value of lag.max")
  count <- .as_count(lag.max, "invalid value of lag.max")
  psi <- .arma_weights(.arma_coefficients(ar), .arma_coefficients(ma), count + 1L)
  .generate(count, function(k) .at(psi, k + 1L))
}

#' @forces ar ma lag.max pacf @single lag.max
ARMAacf <- function(ar = numeric(), ma = numeric(), lag.max, pacf = FALSE) {
  phi <- .arma_coefficients(ar)
  theta <- .arma_coefficients(ma)
  if (length(phi) + length(theta) == 0L) stop("empty model supplied")
  wanted <- if (missing(lag.max)) max(length(phi), length(theta) + 1L) else lag.max
  if (.rarely(!isTRUE(wanted == floor(wanted) && wanted >= max(1L, if (length(phi) == 0L) length(theta) else 0L)))) {
    .leave_to_r("The 'lag.max' of ARMAacf() is too small, or not a whole number.")
  }
  last <- .as_count(wanted, "invalid value of lag.max")
  covariances <- .arma_autocovariances(phi, theta, last)
  if (.rarely(!isTRUE(abs(.at(covariances, 1L)) < 1e8))) .leave_to_r("An ARMA model has a root on the unit circle.")
  correlations <- covariances / .at(covariances, 1L)
  if (pacf) .ar_levinson(correlations, last)$partials else setNames(correlations, as.character(0:last))
}

# How many steps the autoregression takes to forget its start, by R's rule.
.ar_burn_in <- function(phi) {
  if (length(phi) == 0L) return(0)
  is_single <- .known_scalar(phi)
  largest <- if (is_single) abs(phi) else .greatest(Mod(.ar_inverse_roots(phi)))
  if (.count(phi != 0) == 0L) {
    warning("no non-missing arguments to min; returning Inf")
    return(0)
  }
  steps <- -6 / .log(largest)
  is_close <- !isTRUE(abs(largest - 1) > 1e-6 && (largest > 1 || abs(steps - .rint(steps)) > 1e-6))
  if (.rarely(is_close && !(length(phi) == 1L && abs(.at(phi, 1L)) == 1))) {
    .leave_to_r("The burn-in of arima.sim() depends on the last digits of a root.")
  }
  if (is_close || largest > 1) stop("'ar' part of model is not stationary")
  ceiling(steps)
}

.arima_sim_differences <- function(order, p, q) {
  if (is.null(order)) return(0L)
  if (length(order) != 3L) stop("'model$order' must be of length 3")
  if (p != order[1L]) stop("inconsistent specification of 'ar' order")
  if (q != order[3L]) stop("inconsistent specification of 'ma' order")
  if (order[2L] != round(order[2L]) || order[2L] < 0) stop("number of differences must be a positive integer")
  as.integer(order[2L])
}

# Lazy, since R draws the burn-in before it evaluates `innov`.
#' @takes any
arima.sim <- .lazy(function(model, n, rand.gen = rnorm, innov = rand.gen(n, ...), n.start = NA,
                            start.innov = rand.gen(n.start, ...), ...) {
  if (!is.list(model)) stop("'model' must be list")
  if (n <= 0L) stop("'n' must be strictly positive")
  phi <- .arma_coefficients(model$ar)
  theta <- .arma_coefficients(model$ma)
  p <- length(phi)
  q <- length(theta)
  settling <- .ar_burn_in(phi)
  if (is.na(n.start)) n.start <- p + q + settling
  if (n.start < p + q) stop("burn-in 'n.start' must be as long as 'ar + ma'")
  d <- .arima_sim_differences(model$order, p, q)
  if (.rarely(n != floor(n) || n.start != floor(n.start))) .leave_to_r("arima.sim() was given a fractional length.")
  if (!missing(start.innov) && length(start.innov) < n.start) {
    stop(sprintf("'start.innov' is too short: need %d point%s", n.start, if (n.start == 1) "" else "s"))
  }
  if (!is.numeric(start.innov) || !is.numeric(innov) || is.object(start.innov) && !inherits(start.innov, "ts") ||
        is.object(innov) && !inherits(innov, "ts")) {
    .refuse("The innovations of arima.sim() must be plain numbers.")
  }
  if (!is.null(names(innov)) || !is.null(names(start.innov)) || (!is.double(innov) && p + q == 0L)) {
    .refuse("arima.sim() is compiled for innovations that are doubles without names.", "Use as.numeric().")
  }
  skipped <- .as_count(n.start, "invalid arguments")
  kept <- .as_count(n, "invalid arguments")
  shocks <- c(as.double(start.innov)[seq_len(skipped)], as.double(innov)[seq_len(kept)])
  values <- shocks
  if (q > 0L) {
    moving <- .filter_moving(function(i) .at(shocks, i), length(shocks), c(1, theta), 0L, FALSE)
    values <- .generate(length(shocks), function(i) if (i <= q) 0 else moving(i))
  }
  if (p > 0L) values <- .filter_recursive(values, phi, numeric(p))
  values <- .generate(kept, function(i) .quietly(.at(values, i + skipped)))
  if (d > 0L) values <- .series_integrated(values, 1L, d, numeric(d))
  # A series that was filtered keeps its times as it grows backwards.
  first <- if (skipped == 0L || d == 0L) 1 - d else 1
  .as_series(values, c(first, first + length(values) - 1, 1))
})
