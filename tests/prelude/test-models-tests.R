source("compare-models.R", local = TRUE)
set.seed(1)
x <- rnorm(8)
y <- rnorm(8, 0.5)
g <- rep(1:2, 4)
d <- data.frame(v = c(x, NA), f = factor(c(letters[g], "a")))

test_that("t.test and var.test have R's options, fields and errors", {
  for (side in c("two.sided", "less", "g")) {
    expect_like_r(
      t.test(x, alternative = side, mu = 1L), t.test(c(x, NA), y[-1], side, conf.level = 0.8),
      t.test(x, 1, side, var.equal = TRUE), t.test(c(x, NA), c(y, 1), side, paired = TRUE),
      t.test(x, mu = c(a = 1), alternative = side), var.test(c(x, Inf), y[-1], 2, side, 0.9)
    )
  }
  expect_like_r(
    t.test(x ~ g), t.test(v ~ f, d, var.equal = TRUE), t.test(formula = v ~ f, data = d), t.test(x ~ 1), t.test(x ~ y),
    t.test(x > 0), t.test(1), t.test(numeric()), t.test(x, 1), t.test(1, 1, var.equal = TRUE), t.test(c(5, 5)),
    t.test(c(0, 0)), t.test(c(1, Inf)), t.test(x, paired = TRUE), t.test(x, mu = NA), t.test(x, conf.level = 2),
    t.test(c(x, Inf), c(y, Inf), paired = TRUE),
    var.test(x ~ g), var.test(1, y), var.test(x, y, -1), var.test(x, y, conf.level = 1)
  )
})

test_that("cor.test agrees for each method, exact and approximate", {
  for (n in c(2, 3, 4, 7, 12, 25, 60)) {
    a <- rnorm(n)
    b <- rnorm(n) + a * (n %% 3 - 1)
    for (side in c("two.sided", "less", "greater")) {
      for (method in c("pearson", "kendall", "spearman")) {
        expect_like_r(cor.test(c(a, NA), c(b, 1), side, method), tolerance = 1e-7)
        if (n %in% c(7, 12)) expect_like_r(cor.test(round(a), round(b), side, method, continuity = TRUE))
      }
    }
  }
  expect_like_r(
    cor.test(x, 0 * x), cor.test(x, 0 * x, method = "k"), cor.test(x, 0 * x, method = "s"), cor.test(x, 1:2),
    cor.test(1:6, 1:6, method = "s"), cor.test(1:12, 12:1, method = "s"), cor.test(1:12, 1:12, method = "s"),
    cor.test(x, y, method = "s", exact = FALSE)
  )
})

test_that("wilcox.test agrees, exact and approximate", {
  for (n in c(1, 4, 20, 55)) {
    a <- rnorm(n)
    b <- rnorm(max(n - 2, 1), 0.3)
    for (side in c("two.sided", "less", "greater")) {
      expect_like_r(
        wilcox.test(a, alternative = side), wilcox.test(c(a, NA), b, side, mu = 0.1),
        wilcox.test(round(a), round(b), side), wilcox.test(round(a), NULL, side, correct = FALSE)
      )
    }
  }
  a <- rnorm(49)
  expect_like_r(
    wilcox.test(x, y, paired = TRUE), wilcox.test(v ~ f, d), wilcox.test(numeric()), wilcox.test(x, NA_real_),
    wilcox.test(c(x, Inf)), wilcox.test(x, y, digits.rank = 1), wilcox.test(a, a + 0.01),
    wilcox.test(c(x, Inf), c(y, Inf), paired = TRUE)
  )
})

test_that("chisq.test and Box.test agree", {
  counts <- matrix(c(10L, 20L, 5L, 9L, 14L, 30L), 2, dimnames = list(a = 1:2, b = 3:5))
  expect_like_r(
    chisq.test(counts), chisq.test(counts[, 2:3]), chisq.test(counts[, 2:3], correct = FALSE), chisq.test(g, x > 0),
    chisq.test(table(g)), chisq.test(c(a = 10, b = 20)), chisq.test(c(9, 30), p = c(a = 1, b = 3), rescale.p = TRUE),
    chisq.test(counts[1, , drop = FALSE]), chisq.test(matrix(5, 2, 2)), chisq.test(matrix(c(0, 0, 1, 1), 2)),
    chisq.test(1), chisq.test(c(0, 0)), chisq.test(c(1, NA)), chisq.test(1:2, p = c(1, 1)), chisq.test(g, 0 * g),
    chisq.test(table(g, x > 0)), Box.test(x), Box.test(x, 3, "Ljung", 1), Box.test(c(x, NA, y), 2L, "L"),
    Box.test(x, 8), Box.test(1), Box.test(c(1, 1, 1)), Box.test(x, 2L, fitdf = 1L)
  )
})
