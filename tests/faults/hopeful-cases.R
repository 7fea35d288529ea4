# Conformance cases for the form of a loop that hopes for nothing odd. Each has odd values early, late and nowhere.

case("a sum of densities meets values that need the general formula", {
  x <- rexp(301)
  gpuSapply(c(1, 6, 200, 301, 302), function(k) {
    y <- x
    if (k <= 301) y[k] <- 0
    c(sum(dgamma(y, 1, 2, log = TRUE)), sum(dgamma(y, 20 - k %% 4 * 6)))
  })
})

case("every kind of total is put back when a batch meets an odd value", warns = TRUE, {
  x <- runif(299, 1, 2)
  gpuSapply(c(3, 130, 299, 300), function(k) {
    y <- function() log(x - 3 * (seq_along(x) == k))
    c(sum(y(), na.rm = TRUE), prod(1 + y() / 9, na.rm = TRUE), which.min(y()), which.max(y()), sum(is.na(y())))
  })
})

case("a loop's own variables are put back", {
  x <- runif(150, 1, 2)
  gpuSapply(c(2, 7, 150, 151), function(k) {
    total <- steps <- 0
    for (i in seq_along(x)) {
      value <- if (i == k) NA_real_ else x[i]
      if (is.na(value)) next
      total <- total / 2 + exp(value)
      steps <- steps + 1
    }
    c(total, steps)
  })
})

case("a load after a check that fails is not made", errors = TRUE, {
  A <- matrix(rnorm(20), 10)
  rows <- c(rep(1:10, 14), 2000000000L, rep(1L, 150))
  gpuSapply(1:2, function(j) {
    total <- 0
    for (i in seq_along(rows)) total <- total + A[rows[i], j]
    total
  })
})

case("exp is right up to its ends and past them", tol = 1e-15, {
  x <- c(seq(-707.9, 707.9, length.out = 280), -708.5, 709.7, 709.8, -746.5, -1e300, 1e300, -Inf, Inf, NA, NaN, 0)
  gpuSapply(c(1, -1), function(sign) exp(sign * x))
})

case("long sums keep their last digits, whatever the signs and sizes of their terms", tol = 0, {
  # All partial sums fit a long double, and hardly any fits a double.
  small <- (seq_len(1203) %% 7 + 1) * 2^-20
  shapes <- list(
    c(2^36, small), -c(2^36, small), c(small, 2^36), c(2^36, -small), c(small[1:601], 2^36, small[602:1203]),
    c(2^36, small * (-1)^(seq_along(small) %/% 300)), c(2^36, small[1:600], -2^37, small[601:1201], 2^37),
    c(small[1:600] * 2^(1:600 %/% 20), 2^36, small[601:1203])
  )
  terms <- rbind(do.call(cbind, shapes), c(-1, 1, -1, -1, -1, -1, -1, -1) * 2^36)
  terms <- cbind(terms, replace(terms[, 1], 700, NA), replace(terms[, 1], 700, Inf))
  gpuSapply(seq_len(ncol(terms)), function(j) c(sum(terms[, j]), sum(terms[, j], na.rm = TRUE)))
})

case("long sums of tiny terms lose nothing", tol = 0, {
  x <- seq_len(900) %% 11
  gpuSapply(2^c(-1074, -1030, -995, 1000), function(scale) sum(x * scale))
})

case("sums without negative terms keep their last digits, together or alone", tol = 0, {
  small <- (seq_len(1203) %% 7 + 1) * 2^-20
  terms <- cbind(c(2^36, small), c(small, -2^36), c(small[1:601], 2^36, small[602:1203]), c(2^36, NA, small[-1]))
  gpuSapply(1:4, function(j) c(sum(abs(terms[, j])), sum(abs(terms[, 5 - j])), sum(terms[, j])))
})

case("log1p is right up to its ends and past them", tol = 5e-16, warns = TRUE, {
  x <- c(seq(0.4, 0.52, length.out = 99), 2^(-60:60), -2^(-60:-1), 2^(-53:-1) - 1, 1e-310, 0, 1e300, Inf, NA, NaN, -1)
  gpuSapply(c(1, -1), function(sign) c(log1p(sign * x), 1 / log1p(0 * x[1] * sign)))
})
