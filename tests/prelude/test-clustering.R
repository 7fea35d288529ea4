source("compare-models.R", local = TRUE)
for (file in prelude_files("clustering")) sys.source(file, prelude)
prelude$.set_first <- function(x) match(x, x)
seeds <- 1:4

# Whole numbers make tied distances and repeated rows.
points <- function(seed) {
  set.seed(seed)
  x <- matrix(rnorm(sample(c(6, 14, 30), 1) * 3, sd = 1.5), ncol = 3)[, seq_len(sample(3, 1)), drop = FALSE]
  if (seed %% 2 == 0) round(x) else x
}

seeded <- function(seed, value) {
  set.seed(seed)
  list(value, stats::runif(1))
}

test_that("k-means takes R's draws and R's steps", {
  for (seed in seeds) {
    x <- points(seed)
    k <- sample(5, 1)
    for (algorithm in c("Hartigan-Wong", "Lloyd", "MacQueen")) {
      expect_like_r(
        seeded(seed, kmeans(x, k, algorithm = algorithm)), seeded(seed, kmeans(x, 4, 1, algorithm = algorithm)),
        seeded(seed, kmeans(x, 3, nstart = 3, algorithm = algorithm)), kmeans(x, x[1:3, ] * 2, algorithm = algorithm)
      )
    }
  }
})

test_that("trees are R's, ties included", {
  for (seed in seeds) {
    d <- dist(points(seed), if (seed %% 4 == 0) "manhattan" else "euclidean")
    members <- if (seed %% 3 == 0) sample(3, attr(d, "Size"), TRUE)
    for (method in c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")) {
      tree <- hclust(d, method, members)
      expect_like_r(hclust(d, method, members), cutree(tree, 1:6), cutree(tree, h = 2), cutree(tree, h = c(0, 1.5)))
    }
  }
  expect_like_r(hclust(dist(1)), hclust(dist(c(1, NA))), hclust(d, members = 1), cutree(tree), cutree(tree, 99))
})
