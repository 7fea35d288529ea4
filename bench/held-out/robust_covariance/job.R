# Concentration steps towards the minimum covariance determinant of 500 points, from each of many random starts.

job <- list(
  elements = c(gpu = 1e4, cpu = 300, tiny = 5),
  random = TRUE,
  inputs = function(m) list(points = matrix(rt(500 * 6, df = 4), ncol = 6)),
  fun = function(i, points) {
    half <- sample(nrow(points), 253)
    for (step in 1:8) {
      kept <- points[half, ]
      spread <- cov(kept)
      half <- order(mahalanobis(points, colMeans(kept), spread))[1:253]
    }
    log(det(spread))
  }
)
