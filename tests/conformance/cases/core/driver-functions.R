# Where a driver's own functions or its optimiser can lose a value: NA, and constants that it computes with while it
# builds the kernel.

case("NA and NaN stay apart through every elementary function", {
  gpuSapply(c(NA, NaN, 1), function(x) {
    c(abs(x), floor(x), ceiling(x), trunc(x), round(x), sqrt(x), exp(x), expm1(x), log(x), log1p(x), log2(x), log10(x),
      sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x),
      x^2.5, 2.5^x, x^3, atan2(x, 2), atan2(2, x), x %% 2, x %/% 2, sign(x), pnorm(x), gamma(x))
  })
})

case("NA and NaN stay apart in loops that a driver can vectorise", {
  x <- rep(c(NA, NaN, 1, 0.5), 16)
  gpuSapply(c(1, 0.5), function(k) {
    y <- x * k
    cbind(floor(y), sqrt(y), exp(y), expm1(y), log(y), log1p(y), log2(y), log10(y), sin(y), cos(y), tan(y), asin(y),
          acos(y), atan(y), sinh(y), cosh(y), tanh(y), asinh(y), acosh(y + 1), atanh(y), y^k, -y, 1 / y, y / 3, y - y)
  })
})

case("NA and NaN stay apart when they are one side of a choice", {
  gpuSapply(1:3, function(i) {
    x <- if (i == 1) NA_real_ else if (i == 2) NaN else 1
    c(x, -x, x + 1, 1 - x, x * 2, x * 0, x / 2, 2 / x, x * i, abs(x), floor(x), ceiling(x), trunc(x), round(x), sqrt(x),
      exp(x), expm1(x), log(x), log10(x), sin(x), acosh(x), x^2, x^0.5, max(x, 2), min(2, x), pmax(x, 0), sum(x, 1))
  })
})

case("a missing integer stays NA as a double", {
  gpuSapply(c(NA, 1L), function(i) c(i / 2, 2 / i, i * 0.5, i + 0.5, sqrt(i), exp(i), log(i), i^2, 2^i, floor(i / 3)))
})

case("NA stays NA in folds", {
  x <- c(seq_len(70) / 4, NA, seq_len(30))
  gpuSapply(1:2, function(k) {
    y <- x * k
    c(sum(y), mean(y), prod(y), max(y), min(y), var(y), y %*% y, cumsum(y)[101], sum(sqrt(y)), sum(exp(-y)), range(y))
  })
})

case("constants that no integer holds can be rounded", needs_doubles = TRUE, {
  gpuSapply(1:5, function(i) {
    x <- switch(i, 1e20, -1e300, Inf, NaN, NA_real_)
    c(round(x), floor(x), ceiling(x), trunc(x), exp(x), expm1(x), 2^x, log2(abs(x)), log10(abs(x)))
  })
})

case("library routines take constants that no integer holds", needs_doubles = TRUE, {
  gpuSapply(1:5, function(k) k / 2)
  gpuSapply(1:5, function(k) c(choose(1e20, k), lchoose(1e300, k), dpois(k, Inf), pbinom(k, 1e20, 1e-20)))
})

case("a binomial draw of a huge constant size ends", tol = 1e-9, {
  gpuSapply(1:3 / 4, function(p) rbinom(1, 1e20, p), .seed = 1L)
})
