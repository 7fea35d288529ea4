source("compare-data.R", local = TRUE)

test_that("sorting and ranking agree with R", {
  for (x in c(awkward_vectors, list(factor(c("b", NA, "a", "b")), c("b", "a", NA, "b"), matrix(4:1, 2)))) {
    expect_as_r(
      sort(x), sort(x, TRUE), sort(x, na.last = TRUE), sort(x, TRUE, FALSE), order(x), order(x, decreasing = TRUE),
      order(x, na.last = NA), order(x, -seq_along(x), na.last = FALSE), rank(x), rank(x, "keep", "min"),
      rank(x, FALSE, "max"), rank(x, NA, "first"), rank(x, TRUE, "last"), is.unsorted(x), is.unsorted(x, TRUE, TRUE),
      libraries = list(prelude)
    )
  }
  expect_as_r(
    order(1:2, 1:3), order(), sort(NULL), sort(c(2, 1), index.return = TRUE), sort(table(c(1, 1, 2))), sort(table(1)),
    order(c(1, 1, 2), 1:3, decreasing = c(FALSE, TRUE), method = "radix"), sort(1:2, NA), sort(list(1))
  )
})

test_that("random ties use R's draws", {
  x <- c(2, 1, 2, NA, 2, 1)
  set.seed(1)
  expected <- rank(x, ties.method = "random")
  set.seed(1)
  expect_identical(prelude$rank(x, ties.method = "random"), expected)
})

test_that("selection finds each rank and the next", {
  set.seed(1)
  for (n in c(1:3, 8, 9, 40)) {
    for (x in list(rnorm(n), sample(c(-Inf, 1, 2, Inf), n, TRUE), as.double(n:1))) {
      pairs <- vapply(seq_len(n), function(k) prelude$.select_pair(x, k), numeric(2))
      expect_identical(pairs[1, ], sort(x))
      expect_identical(pairs[2, -n], sort(x)[-1])
    }
  }
})

test_that("selection falls back on sorting when the pivots are always the least values", {
  x <- numeric(400)
  left <- seq_along(x)
  while (length(left) > 8) {
    pivots <- as.integer((1:8 - 0.5) * length(left) / 8) + 1L
    x[left[pivots]] <- max(x) + 1:8
    left <- left[-pivots]
  }
  x[left] <- max(x) + seq_along(left)
  watched <- load_prelude()
  sorts <- 0
  watched$.sort_ascending <- function(values) {
    sorts <<- sorts + 1
    prelude$.sort_ascending(values)
  }
  expect_identical(watched$.select_pair(x, 390L), c(390, 391))
  expect_identical(sorts, 1)
})

test_that("medians and quantiles agree with R", {
  for (x in awkward_vectors) {
    expect_as_r(
      median(x), median(x, TRUE), mad(x), mad(x, na.rm = TRUE), mad(x, 0, 1), IQR(x, TRUE), quantile(x), fivenum(x),
      fivenum(x, FALSE), ecdf(x)(c(NA, 0, 2, 9)), libraries = list(prelude)
    )
    for (type in 1:9) {
      expect_as_r(
        quantile(x, c(0, 0.025, 1 / 3, 0.5, 1), TRUE, type = type), quantile(x, c(NA, 1), TRUE, type = type),
        libraries = list(prelude)
      )
    }
  }
  for (n in c(10, 25)) {
    for (type in 1:9) {
      expect_as_r(quantile(sqrt(1:n), seq(0, 1, 0.01), type = type), libraries = list(prelude), tolerance = 0)
    }
  }
  expect_as_r(
    median(c(1e308, 1e308)), median(c(-Inf, Inf)), quantile(1:3, 2), quantile(1:3, numeric()), quantile(1:3, NaN),
    mad(c(1, 2, 4, 9), low = TRUE), mad(c(1, 2, 4, 9), high = TRUE), median(factor(1)), quantile(1:3, 0:99 / 300)
  )
})

test_that("matching and sets agree with R", {
  for (x in c(awkward_vectors, list(NULL, factor(c("2", NA, "a", "2")), c("b", "2", NA, "b")))) {
    expect_as_r(
      unique(x), unique(x, fromLast = TRUE), duplicated(x), anyDuplicated(x), anyDuplicated(x, fromLast = TRUE),
      match(x, c(NaN, 2, NA, 0)), match(c(2L, NA), x, 0), x %in% "2", is.element(1, x), union(x, 2:3),
      intersect(x, c(3, 2)), setdiff(x, 2), setequal(x, rev(x)), rle(x)
    )
  }
  m <- cbind(a = c(1, 2, 1, NA, NA), b = c(3, 3, 3, 4, 4))
  d <- as.data.frame(m)
  expect_as_r(unique(m), duplicated(m), unique(d), duplicated(d), inverse.rle(rle(c(1, 1, NA, 2))))
})

test_that("hashing spreads regular data", {
  for (x in list(1:500, 1:500 * 1024L, 1:500 + 0, 1:500 / 1000, 1e9 + 1:500, 1 + 1:500 * 2^-52, 2^(-250:249))) {
    occupied <- rle(prelude$.set_index(x)$slots > 0)
    expect_lt(max(occupied$lengths[occupied$values]), 40)
  }
})
