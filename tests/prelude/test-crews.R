source("load.R")

topics <- c(
  "sorting", "merging", "selection", "quantiles", "binning", "cumulative", "sets", "missing", "operands",
  "linear", "sampling", "vectors"
)
prelude <- load_prelude(topics)

with_options <- function(expr, ...) {
  before <- options(...)
  on.exit(options(before))
  expr
}

in_team <- function(expr) with_options(expr, prelude.crew = "team")

in_lanes <- function(expr) with_options(expr, prelude.crew = "lanes")

test_that("a team's merges are stable at every length around its runs", {
  set.seed(1)
  for (n in c(1:20, 26:28, 63:65, 100)) {
    key <- as.double(sample.int(7, n, replace = TRUE))
    expect_identical(in_team(prelude$.sort_merge(seq_len(n), function(i, j) key[i] < key[j])), order(key))
  }
})

test_that("the network sorts every length, and keeps ties and zeros in their order", {
  set.seed(4)
  for (n in c(1:20, 31:33, 50)) {
    key <- sample(c(-2:2, -0, NA, NaN, Inf), n, replace = TRUE)
    for (decreasing in c(FALSE, TRUE)) {
      expect_identical(in_lanes(prelude$order(key, decreasing = decreasing)), order(key, decreasing = decreasing))
      expect_identical(1 / in_lanes(prelude$sort(key, decreasing)), 1 / sort(key, decreasing))
    }
  }
})

test_that("the first few are selected as they would be sorted", {
  set.seed(5)
  key <- sample(c(1:6, NA), 30, replace = TRUE)
  for (count in c(1L, 4L, 28L, 30L)) {
    for (last in c(TRUE, FALSE)) {
      first <- with_options(prelude$order(key, na.last = last, decreasing = last), prelude.demand = count)
      expect_identical(head(first, count), head(order(key, na.last = last, decreasing = last), count))
    }
  }
})

test_that("ranks by search and by runs are R's", {
  key <- c(2, NA, -1, 2, 7, -1, 2, Inf, NaN, rep(3:4, 4:5))
  for (ties in c("average", "min", "max")) {
    expect_identical(in_team(prelude$.rank_known(key, ties)), rank(key, "keep", ties))
    expect_identical(in_lanes(prelude$.rank_known(key, ties)), rank(key, "keep", ties))
  }
})

test_that("both orders of the Cholesky sums give the same bits", {
  set.seed(2)
  for (n in 1:13) {
    a <- crossprod(matrix(rnorm(20 * n), 20))
    expect_identical(prelude$.cholesky_by_panels(a, n), prelude$.cholesky_by_columns(a, n))
    a[n, n] <- 0
    expect_error(prelude$.cholesky_by_panels(a, n), paste("minor of order", n, "is"))
  }
})

test_that("sampling in blocks uses the numbers that R does, and no more", {
  for (n in c(1L, 33L, 64L, 40000L)) {
    set.seed(3)
    ours <- c(prelude$.sample_in_blocks(100L, n - 1L, prelude$.sample_mask(n - 1L)), runif(1))
    set.seed(3)
    expect_identical(ours, c(sample.int(n, 100L, replace = TRUE), runif(1)))
  }
})
