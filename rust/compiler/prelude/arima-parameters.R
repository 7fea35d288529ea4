# The parameters of an ARIMA model: their layout, their polynomials, and where a search for them starts.
#
# `arma` has the numbers of AR, MA, seasonal AR and seasonal MA coefficients, which come in that order and before those
# of the regression; then the period, and the numbers of plain and seasonal differences.

.arima_order <- function(order, complaint) {
  if (!is.numeric(order) || length(order) != 3L || any(order < 0)) stop(complaint)
  if (.rarely(.count(order == floor(order) & order < 1e4) < 3L)) .leave_to_r("An order of arima() is not a count.")
  # Knowing that the orders are small, the compiler does not try to share out the loops over them.
  .generate(3L, function(k) {
    count <- .greater(as.integer(.at(order, k)), 0L)
    if (.is_constant(count) || .rarely(count > 7L)) count else .lesser(count, 7L)
  })
}

.arima_layout <- function(order, seasonal, frequency) {
  plain <- .arima_order(order, "'order' must be a non-negative numeric vector of length 3")
  if (is.list(seasonal) && is.null(seasonal$order)) stop("'seasonal' must be a list with component 'order'")
  if (!is.list(seasonal) && length(seasonal) != 3L) .leave_to_r("The seasonal order of arima() is not three numbers.")
  given <- if (is.list(seasonal)) seasonal$order else seasonal
  yearly <- .arima_order(given, "'seasonal$order' must be a non-negative numeric vector of length 3")
  period <- if (is.list(seasonal)) seasonal$period
  period <- if (is.null(period) || is.na(period) || period == 0) as.double(frequency) else as.double(period)
  if (.rarely(sum(yearly) > 0L && !(period >= 1 && period <= 1e4 && period == floor(period)))) {
    .leave_to_r("The period of arima() is not a count.")
  }
  c(plain[1L], plain[3L], yearly[1L], yearly[3L], as.integer(period), plain[2L], yearly[2L])
}

.arima_count <- function(arma, parts = 4L) {
  count <- 0L
  for (part in as.list(seq_len(parts))) count <- .quietly(count + .at(arma, part))
  count
}

.arima_part <- function(coefficients, arma, part) {
  before <- .arima_count(arma, part - 1L)
  .generate(.at(arma, part), function(k) .quietly(.at(coefficients, before + k)))
}

# The coefficients with `f()` applied to the plain and the seasonal part of one kind: 1 for AR, 2 for MA.
.arima_mapped <- function(coefficients, arma, kind, f) {
  for (part in list(kind, kind + 2L)) {
    if (.at(arma, part) == 0L) next
    mapped <- f(.arima_part(coefficients, arma, part))
    for (k in seq_along(mapped)) .at(coefficients, .quietly(.arima_count(arma, part - 1L) + k)) <- .at(mapped, k)
  }
  coefficients
}

# Jones (1980): any numbers, as the inverse hyperbolic tangents of partial autocorrelations, give a stationary model.
.arima_constrained <- function(free, arma) .arima_mapped(free, arma, 1L, function(part) .ar_from_partials(tanh(part)))

.arima_unconstrained <- function(coefficients, arma) {
  .arima_mapped(coefficients, arma, 1L, function(part) .quietly(atanh(.ar_to_partials(part))))
}

.arima_check_stationary <- function(coefficients, arma, suffix) {
  if (!.ar_is_stationary(.arima_part(coefficients, arma, 1L))) stop(paste0("non-stationary AR part", suffix))
  if (!.ar_is_stationary(.arima_part(coefficients, arma, 3L))) stop(paste0("non-stationary seasonal AR part", suffix))
}

# The coefficients, without the first, of `(1 + sign * plain(B)) * (1 + sign * yearly(B^period))`, times `sign`.
.arima_product <- function(plain, yearly, period, sign) {
  if (.is_constant(length(yearly)) && length(yearly) == 0L) return(plain)
  .quietly(.generate(length(plain) + period * length(yearly), function(k) {
    total <- if (k <= length(plain)) .at(plain, k) else 0
    for (j in seq_along(yearly)) {
      rest <- k - j * period
      if (rest >= 0L) total <- total + .at(yearly, j) * (if (rest == 0L) 1 else sign * .ma_weight(plain, rest))
    }
    total
  }))
}

.arima_differencing <- function(arma) {
  binomial <- function(d) {
    .generate(d, function(k) {
      weight <- -1
      for (j in seq_len(k)) weight <- -weight * (d - j + 1L) / j
      weight
    })
  }
  .arima_product(binomial(.at(arma, 6L)), binomial(.at(arma, 7L)), .at(arma, 5L), -1)
}

.arima_model <- function(coefficients, arma, differencing) {
  part <- function(k) .arima_part(coefficients, arma, k)
  list(
    phi = .arima_product(part(1L), part(3L), .at(arma, 5L), -1),
    theta = .arima_product(part(2L), part(4L), .at(arma, 5L), 1), Delta = differencing
  )
}

.arima_names <- function(arma) {
  numbered <- function(prefix, part) .generate(.at(arma, part), function(k) paste0(prefix, k))
  c(numbered("ar", 1L), numbered("ma", 2L), numbered("sar", 3L), numbered("sma", 4L))
}

# The rotation that makes the columns of `x` orthogonal, longest first, by Hestenes' method. Neither the search nor
# its result depends on their signs.
.arima_rotation <- function(x) {
  k <- ncol(x)
  known <- x[.missing_complete(x), , drop = FALSE]
  work <- rbind(known, .linear_identity(k))
  product <- function(i, j) .plain_sum(.generate(nrow(known), function(t) .at(work, t, i) * .at(work, t, j)))
  for (pass in seq_len(30L)) {
    has_turned <- FALSE
    for (j in seq_len(k)) {
      for (i in seq_len(j - 1L)) {
        across <- product(i, j)
        first <- product(i, i)
        second <- product(j, j)
        if (isTRUE(across^2 > (4 * .epsilon())^2 * first * second || second > first)) {
          has_turned <- TRUE
          turn <- .complex_polar(1, .atan2(2 * across, first - second) / 2)
          for (t in .any_order(nrow(work))) {
            turned <- .complex(.at(work, t, i), .at(work, t, j)) * Conj(turn)
            .at(work, t, i) <- Re(turned)
            .at(work, t, j) <- Im(turned)
          }
        }
      }
    }
    if (!has_turned) break
  }
  .generate_matrix(k, k, function(i, j) .at(work, nrow(known) + i, j))
}

# The `estimates` and standard `errors` of least squares on the differenced data.
.arima_regression <- function(y, x, differencing) {
  d <- length(differencing)
  k <- ncol(x)
  changes <- .generate_matrix(.sure_length(length(y) - d), k + 1L, function(t, j) {
    value <- function(time) if (j == 1L) .at(y, time) else .at(x, time, j - 1L)
    total <- value(t + d)
    for (lag in seq_len(d)) {
      if (.at(differencing, lag) != 0) total <- total - .at(differencing, lag) * value(t + d - lag)
    }
    total
  })
  known <- .missing_complete(changes)
  rows <- .count(known)
  total <- function(term) .plain_sum(.generate(nrow(changes), function(t) if (.at(known, t)) term(t) else 0))
  products <- .generate_matrix(k + 1L, k + 1L, function(i, j) {
    total(function(t) .at(changes, t, i) * .at(changes, t, j))
  })
  swept <- .series_swept(products, k + 1L)
  squares <- total(function(t) {
    rest <- .at(changes, t, 1L)
    for (j in seq_len(k)) rest <- rest - .at(swept, j + 1L, 1L) * .at(changes, t, j + 1L)
    rest^2
  })
  if (k > 0L && !isTRUE(rows > k && squares > 1e-20 * .at(products, 1L, 1L))) {
    .leave_to_r("The regression in arima() fits perfectly.")
  }
  list(
    estimates = .generate(k, function(j) .at(swept, j + 1L, 1L)),
    errors = .generate(k, function(j) .quietly(sqrt(.at(swept, j + 1L, j + 1L) * squares / (rows - k))))
  )
}
