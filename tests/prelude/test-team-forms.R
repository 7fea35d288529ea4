source("load.R")

topics <- c(
  "sorting", "merging", "selection", "quantiles", "binning", "cumulative", "sets", "missing", "operands",
  "linear-solve", "sampling", "vectors"
)
prelude <- load_prelude(topics)

in_team <- function(expr) {
  before <- options(prelude.in_team = TRUE)
  on.exit(options(before))
  expr
}

test_that("a team's merges are stable at every length around its runs", {
  set.seed(1)
  for (n in c(1:20, 26:28, 63:65, 100)) {
    key <- as.double(sample.int(7, n, replace = TRUE))
    expect_identical(in_team(prelude$.sort_merge(seq_len(n), function(i, j) key[i] < key[j])), order(key))
  }
})

test_that("ranks by search are R's", {
  key <- c(2, NA, -1, 2, 7, -1, 2, Inf, NaN)
  for (ties in c("average", "min", "max")) {
    expect_identical(in_team(prelude$.rank_known(key, ties)), rank(key, "keep", ties))
  }
})

test_that("both orders of the Cholesky sums give the same bits", {
  set.seed(2)
  a <- crossprod(matrix(rnorm(70), 10))
  expect_identical(prelude$.cholesky_by_rows(a, 7L), prelude$.cholesky_by_columns(a, 7L))
})

test_that("sampling in blocks uses the numbers that R does, and no more", {
  for (n in c(1L, 33L, 64L, 40000L)) {
    set.seed(3)
    ours <- c(prelude$.sample_in_blocks(100L, n - 1L, prelude$.sample_mask(n - 1L)), runif(1))
    set.seed(3)
    expect_identical(ours, c(sample.int(n, 100L, replace = TRUE), runif(1)))
  }
})
