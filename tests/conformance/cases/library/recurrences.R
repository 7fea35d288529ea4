# Tables that are filled cell by cell, of which few cells are kept.

case("time warping of series of many lengths", {
  x <- cumsum(rnorm(60))
  gpuSapply(c(1:11, 17L, 24L, 25L), function(n) {
    a <- x[seq_len(n)]
    b <- x[(n + 1):60]
    D <- matrix(Inf, n + 1, length(b) + 1)
    D[1, 1] <- 0
    for (i in seq_along(a)) {
      for (j in seq_along(b)) D[i + 1, j + 1] <- abs(a[i] - b[j]) + min(D[i, j + 1], D[i + 1, j], D[i, j])
    }
    D[n + 1, length(b) + 1]
  })
})

case("an edit distance, column by column, from numbered edges", {
  words <- matrix(sample(4L, 30 * 10, replace = TRUE), 30)
  target <- sample(4L, 21, replace = TRUE)
  gpuSapply(1:10, function(k) {
    s <- words[, k]
    n <- length(s)
    m <- length(target)
    d <- matrix(0L, n + 1L, m + 1L)
    d[, 1] <- 0:n
    d[1, ] <- 0:m
    for (j in 2:(m + 1)) {
      for (i in 2:(n + 1)) {
        d[i, j] <- min(c(d[i - 1, j] + 1L, d[i, j - 1] + 1L, d[i - 1, j - 1] + (s[i - 1] != target[j - 1])))
      }
    }
    c(d[nrow(d), ncol(d)], min(d[, m + 1]))
  })
})

case("a common subsequence, set in branches or left blank", {
  words <- matrix(sample(4L, 27 * 10, replace = TRUE), 27)
  gpuSapply(2:10, function(k) {
    a <- words[, k]
    b <- words[-(1:k), 1]
    L <- matrix(0.5, length(a) + 1, length(b) + 1)
    for (i in seq_along(a)) {
      for (j in seq_along(b)) {
        if (a[i] == b[j]) {
          L[i + 1, j + 1] <- L[i, j] + 1 + L[i + 1, j + 1]
        } else if (a[i] > 1L) {
          L[i + 1, j + 1] <- max(L[i, j + 1], L[i + 1, j])
        }
      }
    }
    L[length(a) + 1, length(b) + 1]
  })
})

case("edges that are summed up, and costs from a table", {
  series <- matrix(rnorm(25 * 9), 25)
  query <- rnorm(19)
  gpuSapply(1:9, function(k) {
    cost <- outer(series[, k], query, "-")^2
    D <- matrix(NA_real_, 25, 19)
    D[1, 1] <- cost[1, 1]
    for (i in 2:25) D[i, 1] <- D[i - 1, 1] + cost[i, 1]
    for (j in 2:19) D[1, j] <- D[1, j - 1] + cost[1, j]
    for (i in 2:25) for (j in 2:19) D[i, j] <- cost[i, j] + min(D[i - 1, j], D[i, j - 1], D[i - 1, j - 1])
    sqrt(D[25, 19])
  })
})

case("a table that is set or read away from its edges", {
  x <- runif(20)
  gpuMapply(function(set, row, column) {
    D <- matrix(1, 22, 23)
    D[set] <- 3
    for (i in 1:20) for (j in 1:20) D[i + 1, j + 1] <- x[i] * D[i, j + 1] + x[j] * D[i + 1, j] / D[i + 1, j + 1]
    D[row, column]
  }, c(2, 22, 23, 50, 2, 2, 2, 2), c(21, 21, 21, 21, 20, 22, 21, 21), c(21, 21, 21, 21, 21, 21, 22, 1))
})

case("loops that run past the table fail", errors = TRUE, {
  gpuSapply(c(20L, 30L), function(n) {
    D <- matrix(1, 21, 21)
    for (i in seq_len(n)) for (j in seq_len(n)) D[i + 1, j + 1] <- D[i, j + 1] / 2 + D[i + 1, j]
    D[n + 1, n + 1]
  })
})
