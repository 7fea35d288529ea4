source("compare-data.R", local = TRUE)

test_that("moments of vectors agree with R", {
  for (x in awkward_vectors) {
    y <- sin(seq_along(x))
    expect_as_r(
      var(x), sd(x), var(x, na.rm = TRUE), sd(x, TRUE), var(x, y), cor(x, y), cor(x, y, "complete"), cov(x, y, "all"),
      cor(x, y, "pair"), cor(x, y, method = "kendall"), cov(x, y, "na.or", "kendall"), scale(x),
      cor(x, y, method = "spearman"), weighted.mean(x, y^2), weighted.mean(x, y > 0, na.rm = TRUE), weighted.mean(x),
      libraries = list(prelude)
    )
  }
  expect_as_r(cor(1:3), cor(1:3, 1:4), var(c(1, Inf)), var(NULL), var(factor(1)), cor(1:3, 1:3, "x"), sd(NULL))
})

test_that("moments of matrices agree with R", {
  set.seed(1)
  awkward <- cbind(a = c(1, 2, NA, 7), b = 3, c = c(1, 5, 2, 2))
  for (m in list(matrix(rnorm(15), 5), awkward, awkward[1, , drop = FALSE], matrix(2, 3, 2), mtcars[1:6, 1:3])) {
    for (use in c("everything", "complete", "pairwise", "all")) {
      for (method in c("pearson", if (nrow(m) > 1) c("kendall", "spearman"))) {
        expect_as_r(
          cor(m, NULL, use, method), cov(m, NULL, use, method), cor(m, seq_len(nrow(m)), use, method),
          libraries = list(prelude)
        )
      }
    }
    expect_as_r(var(m), cor(m, m), scale(m), scale(m, FALSE), scale(m, 1:3, FALSE), scale(m, TRUE, 1:3))
  }
})

test_that("lagged series agree with R", {
  x <- sin(1:20)
  expect_as_r(
    acf(x, plot = FALSE), acf(x, 3, "cov", FALSE, demean = FALSE), acf(1, plot = FALSE), acf(c(2, 2), plot = FALSE),
    acf(c(1, NA), plot = FALSE), acf(x, -1, plot = FALSE), acf(numeric(), plot = FALSE), embed(1:5, 2), embed(1:3, 4),
    embed(matrix(1:8, 4), 3)
  )
})
