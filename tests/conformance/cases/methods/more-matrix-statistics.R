# matrixStats, and the bits of integers.

case("matrixStats summarises rows and columns with gaps", tol = 1e-9, {
  library(matrixStats)
  on.exit(detach("package:matrixStats"))
  gpuLapply(1:2, function(i) {
    x <- as.matrix(airquality[1:20, 1:4]) / i
    list(
      colSums2(x), colMeans2(x, na.rm = TRUE), rowSds(x, na.rm = TRUE, useNames = TRUE), colVars(x, rows = 7:9),
      colMedians(x, na.rm = TRUE), colMads(x), rowMins(x, cols = -1), colRanges(x, na.rm = TRUE), rowProds(x),
      colLogSumExps(x), colIQRs(x, na.rm = TRUE), colWeightedMeans(x, 1:20, na.rm = TRUE, useNames = FALSE)
    )
  })
})

case("matrixStats counts and tests integers", {
  counts <- matrix(rpois(120, 1), 20)
  counts[2, 3] <- NA
  gpuLapply(0:1, function(i) {
    x <- counts + i
    list(
      matrixStats::rowCounts(x, value = 1L), matrixStats::colCounts(x > 1, na.rm = TRUE), matrixStats::rowAnys(x > 2),
      matrixStats::rowAlls(x), matrixStats::colAnyNAs(x), matrixStats::colMaxs(x, na.rm = TRUE)
    )
  })
})

case("matrixStats gives matrices", tol = 1e-9, {
  X <- matrix(round(rnorm(100), 1), 20, dimnames = list(letters[1:20], NULL))
  gpuLapply(1:2, function(i) {
    x <- X * i
    list(
      matrixStats::rowQuantiles(x, probs = c(0.025, 0.5)), matrixStats::colQuantiles(x, probs = 0.3),
      matrixStats::colCumsums(x), matrixStats::rowCummaxs(x, useNames = TRUE), matrixStats::rowDiffs(x, lag = 2),
      matrixStats::colRanks(x, ties.method = "average"), matrixStats::rowRanks(x, ties.method = "dense")
    )
  })
})

case("matrixStats resamples by position", tol = 1e-9, {
  X <- matrix(rexp(100), 20)
  w <- runif(20)
  gpuReplicate(3, {
    c(
      matrixStats::colMeans2(X, rows = sample(20, replace = TRUE)), matrixStats::logSumExp(1000 * rnorm(20)),
      matrixStats::weightedMedian(rnorm(20), w), matrixStats::weightedVar(rnorm(20), w),
      matrixStats::weightedMean(X[, 1], w, idxs = sample(20, 5)), matrixStats::sum2(rnorm(20), 1:5)
    )
  }, .seed = 42L)
})

case("the bits of integers", {
  gpuLapply(c(0L, 5L, -3L, NA, .Machine$integer.max), function(k) {
    bits <- intToBits(k)
    set <- 0
    for (bit in bits) if (bit == 1) set <- set + 1
    list(
      as.integer(rev(bits[1:4])), as.logical(head(bits, 3)), which(bits == as.raw(1)), set, length(bits),
      packBits(bits, "integer"), as.numeric(bits & intToBits(6L))[1:3], sum(as.integer(intToBits(c(k, 7L))))
    )
  })
})

case("a raw vector is not returned as integers", may_refuse = TRUE, {
  gpuLapply(1:2, function(k) intToBits(k))
})

case("a raw vector is not pasted as integers", may_refuse = TRUE, {
  gpuSapply(1:2, function(k) paste(intToBits(k)[1]) == "01")
})

case("a raw vector in a list is not taken for integers", may_refuse = TRUE, {
  gpuSapply(1:2, function(k) is.numeric(unlist(lapply(k + 0:20, intToBits))))
})
