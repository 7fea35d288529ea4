# Passes move work and checks past each other. What R meets first must still decide.

case("the greatest of many roots sees one whose argument is just below zero", needs_doubles = TRUE, {
  sites <- matrix(runif(400) + 1, 4)
  sites[, 70] <- 0.5
  gpuSapply(1:2, function(i) max(suppressWarnings(sqrt(colSums((sites * i)^2) - 1.00000001))))
})

case("a table gets its number of rows after it is made", {
  costs <- runif(40)
  heights <- c(30L, 31L)
  gpuSapply(1:2, function(i) {
    table <- rep(1, (i + 30L) * 41L)
    n <- heights[i] + 1L
    dim(table) <- c(n, 41L)
    for (a in 2:n) for (b in 2:41) table[a, b] <- min(table[a - 1, b], table[a, b - 1]) + abs(a - costs[b - 1])
    table[n, 41]
  })
})

case("a check of every cell keeps the element from an endless loop", errors = TRUE, {
  x <- c(runif(40), -1)
  gpuSapply(1:2, function(i) {
    checked <- sapply(x * i, function(z) if (z < 0) stop("negative") else z)
    size <- x[41]
    while (size < 100) size <- 2 * size
    sum(checked) + size
  })
})

case("a check in a running total keeps the element from an endless loop", errors = TRUE, {
  x <- c(runif(40), -1)
  gpuSapply(1:2, function(i) {
    totals <- cumsum(sapply(x * i, function(z) if (z < 0) stop("negative") else z))
    size <- x[41]
    while (size < 100) size <- 2 * size
    sum(totals) + size
  })
})

case("an error that only a more general kernel would meet comes first", errors = TRUE, {
  x <- runif(50)
  places <- c(1:40, 0L)
  gpuSapply(1:2, function(i) {
    picked <- vapply(places, function(k) x[k] * i, 0)
    if (i > x[1]) stop("later")
    sum(picked)
  })
})

case("a handled warning spares the error after it", {
  x <- c(runif(40), -1)
  gpuSapply(1:2, function(i) {
    tryCatch({
      logs <- log(x * i)
      if (i > 1) stop("later")
      sum(logs)
    }, warning = function(w) -1)
  })
})

case("a warning that is handled in a running total spares the error in its reader", {
  x <- c(runif(40), -1)
  gpuSapply(1:2, function(i) {
    tryCatch(sum(sapply(cumsum(sqrt(x * i)), function(z) if (z > 3) stop("large") else z)), warning = function(w) -1)
  })
})

case("a handled error spares the error after it", {
  x <- runif(50)
  places <- 21:60
  gpuSapply(1:2, function(i) {
    picked <- tryCatch(sapply(places, function(k) x[[k]] * i), error = function(e) NULL)
    if (is.null(picked)) return(-1)
    if (i > 1) stop("later")
    sum(picked)
  })
})

case("a warning that is handled in one row of a table spares the error in the next", {
  u <- runif(30)
  w <- c(runif(39), -1)
  gpuSapply(1:2, function(i) {
    tryCatch({
      table <- matrix(0, length(u) + 1, length(w) + 1)
      for (a in seq_along(u)) {
        for (b in seq_along(w)) {
          if (a == i + 1) stop("too far")
          table[a + 1, b + 1] <- min(table[a, b + 1], table[a + 1, b]) + sqrt(u[a] * w[b])
        }
      }
      table[length(u) + 1, length(w) + 1]
    }, warning = function(w) -1)
  })
})
