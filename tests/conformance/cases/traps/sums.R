# R adds and multiplies in extended precision. With ties or a wide range, the last digit decides the answer.

case("no value of a long constant vector lies above or below its mean", {
  gpuSapply(c(0.1, 0.2, 0.7), function(value) {
    x <- rep(value, 5000)
    c(mean(x > mean(x)), mean(x < mean(x)))
  })
})

case("t.test finds a long constant sample constant", errors = TRUE, {
  gpuSapply(c(0.3, 0.6), function(value) t.test(rep(value, 100000))$p.value)
})

case("a long sum keeps the small terms between two that cancel", {
  x <- c(1e16, rep(1, 5000), -1e16)
  gpuSapply(c(1, 2, 4), function(k) sum(k * x))
})

case("n shares of 1 / n add up to one", {
  gpuSapply(c(10, 20, 50), function(n) which(cumsum(rep(1 / n, n + 1)) >= 1)[1])
})

case("a walk of 15,000 decimal steps returns to exactly zero", {
  steps <- sample(c(-1, 1), 15000, replace = TRUE)
  gpuSapply(c(0.1, 0.3, 0.7), function(size) sum(cumsum(size * steps) == 0))
})

case("rows with the same decimals in another order have tied sums", {
  A <- rbind(c(0.1, 0.2, 0.3), c(0.3, 0.2, 0.1), c(0.2, 0.3, 0.1))
  gpuSapply(1:3, function(k) rank(rowSums(k * A)))
})

case("row means of decimal scores fall on R's side of a cut-off", {
  scores <- matrix(sample(9, 400, replace = TRUE) / 10, 80)
  gpuSapply(1:9 / 10, function(cutoff) sum(rowMeans(scores) > cutoff))
})

case("a permutation test by cor counts the ties", {
  x <- c(0, 0, 0, 1, 1, 1, 1, 1)
  y <- c(0.1, 0.3, 0.1, 0.1, 0.3, 0.1, 0.3, 0.1)
  mean(gpuSapply(1:400, function(i) cor(x, sample(y)), .seed = 42L) >= cor(x, y))
})

case("a permutation test by cov counts the ties", {
  x <- c(0, 0, 0, 0, 0, 1, 1, 1)
  y <- c(0.1, 0.1, 0.1, 0.4, 0.1, 0.4, 0.4, 0.1)
  mean(gpuSapply(1:400, function(i) cov(x, sample(y)), .seed = 42L) >= cov(x, y))
})

case("a product keeps its digits on the way through 1e-320", {
  gpuSapply(c(160, 161), function(n) prod(c(rep(0.01, n), rep(100, n))))
})

case("cor of tiny likelihoods does not underflow", {
  log_likelihood <- c(-401, -402, -404, -407)
  gpuSapply(1:3, function(shift) cor(exp(log_likelihood - shift), c(2, 3, 9, 8)))
})

case("cor of huge values does not overflow", {
  gpuSapply(c(1e160, 1e200), function(size) cor(size * c(1, 2, 4, 7), c(2, 3, 9, 8)))
})

case("the nearest of many points is found among ties and near ties", {
  sites <- matrix(sample(4, 4 * 300, replace = TRUE) / 10, 4)
  gpuSapply(1:40, function(i) {
    query <- sites[, i] + 0.1
    c(which.min(colSums((sites - query)^2)), which.max(colSums(abs(sites - query))), min(sqrt(colMeans((sites * i)^2))))
  })
})

case("the nearest of many long points is found among ties and near ties", {
  sites <- replicate(60, sample(rep(1:4 / 8, 10)))
  sites[1, 50] <- sites[1, 50] * (1 - 2^-44)
  gpuSapply(c(0, 0.25, 1), function(shift) {
    c(which.min(colSums((sites - shift)^2)), max(2 * colSums(abs(sites - shift)) - 1))
  })
})

case("a search among sums sees those that are missing, huge or tiny", {
  sites <- matrix(runif(3 * 100), 3)
  odd <- c(NA, NaN, Inf, 1e154, 1e-170, 0)
  gpuSapply(seq_along(odd), function(k) {
    scale <- ifelse(seq_len(100) == 90, odd[k], 1)
    size <- function(j) sum((sites[, j] * scale[j])^2)
    c(
      which.min(sapply(1:100, size)), which.max(sapply(1:100, function(j) size(j) + 1)),
      min(sapply(1:100, function(j) size(j) / 2)), max(sapply(1:100, function(j) sqrt(size(j))))
    )
  })
})

case("a complex product keeps its digits and its range on the way", {
  gpuSapply(c(1, 160, 170), function(n) {
    factors <- c(rep(0.01i, n), rep(60 + 80i, n))
    c(prod(factors), prod(rev(factors), NA, na.rm = TRUE), prod(1 / factors))
  })
})

case("a complex product keeps what is left when its parts cancel", {
  gpuSapply(c(27, 30), function(k) 2^60 * Re(prod(complex(real = 1 + c(2^-k, -2^-k), imaginary = 1))))
})

case("a complex product passes on zeros and NA", {
  gpuSapply(c(0, NaN, NA), function(odd) prod(c(2 + 1i, complex(real = odd, imaginary = 0), 1i, 3)))
})
