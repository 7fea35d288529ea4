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
