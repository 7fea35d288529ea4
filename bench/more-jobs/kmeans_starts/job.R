# Lloyd's algorithm for four clusters of 1,500 points in three dimensions, from each of many random starts.

job <- list(
  elements = c(gpu = 1e4, cpu = 300, tiny = 5),
  random = TRUE,
  inputs = function(m) list(points = matrix(rnorm(1500 * 3), ncol = 3) + 3 * diag(4)[sample(4, 1500, TRUE), 1:3]),
  fun = function(i, points) {
    centres <- points[sample(nrow(points), 4), ]
    for (step in 1:15) {
      distances <- sapply(1:4, function(k) colSums((t(points) - centres[k, ])^2))
      cluster <- apply(distances, 1, which.min)
      for (k in 1:4) centres[k, ] <- colMeans(points[cluster == k, , drop = FALSE])
    }
    sum(apply(distances, 1, min))
  }
)
