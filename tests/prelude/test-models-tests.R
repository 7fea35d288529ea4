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

test_that("tests of proportions agree", {
  pairs <- matrix(c(8, 3, 2, 9), 2)
  for (side in c("two.sided", "less", "greater")) {
    expect_like_r(
      binom.test(7, 20, 0.2, side), binom.test(c(0, 5), alternative = side), binom.test(5L, 10L, alternative = side),
      prop.test(7, 20, 0.2, side), prop.test(c(15, 25), c(50, 48), alternative = side), prop.test(0, 9, NULL, side),
      prop.test(pairs, alternative = side, correct = FALSE), prop.test(c(5, 9, 7), c(20, 21, 22), alternative = side),
      prop.test(c(5, 5), c(20, 21), c(0.2, 0.3), side), fisher.test(pairs, alternative = side),
      fisher.test(c(1, 1, 0, 0, NA), c(1, 0, 0, 0, 1), alternative = side, conf.int = FALSE)
    )
  }
  expect_like_r(mcnemar.test(pairs), mcnemar.test(matrix(1:9, 3)), mcnemar.test(diag(2) + 1), prop.test(10, 20))
})

test_that("tests of several groups and adjusted p-values agree", {
  d <- data.frame(v = c(round(rnorm(19), 1), NA), g = letters[1:4])
  p <- c(a = 0.01, b = NA, c = 0.04, d = 0.04, e = 0.7)
  expect_like_r(
    kruskal.test(v ~ g, d), kruskal.test(d$v, d$g), kruskal.test(list(1:3, c(2, 9))), bartlett.test(v ~ g, data = d),
    oneway.test(v ~ g, d), oneway.test(d$v ~ d$g, var.equal = TRUE), kruskal.test(1:2, c(1, 1)), p.adjust(numeric())
  )
  for (method in setdiff(p.adjust.methods, "hommel")) expect_like_r(p.adjust(p, method), p.adjust(p[1], method, 9))
})

test_that("tests of fit agree", {
  for (n in c(3, 4, 5, 6, 11, 12, 60, 150)) {
    v <- rnorm(n)
    w <- rnorm(70, 0.3)
    expect_like_r(shapiro.test(v), shapiro.test(exp(c(v, NA))), tolerance = 1e-9)
    for (side in c("two.sided", "less", "greater")) {
      expect_like_r(ks.test(v, "pnorm", 0.1, alternative = side), ks.test(v, w, alternative = side), tolerance = 1e-9)
    }
  }
})

test_that("non-central distributions and power agree", {
  q <- c(-Inf, -2, 0, 0.3, 2.5, 9, Inf, NA)
  for (lower in c(TRUE, FALSE)) {
    for (ncp in c(0, 0.5, 4, 100)) {
      expect_like_r(
        pt(q, 7, ncp, lower), pt(q, 1.5, -ncp, lower), pf(q, 3, 11, ncp, lower), pbeta(q, 2, 0.4, ncp, lower),
        pchisq(q + ncp, 3, ncp, lower)
      )
    }
  }
  expect_like_r(
    power.t.test(20, 1), power.t.test(5:6, -0.4, 2, 0.01, type = "one", strict = TRUE),
    pf(1e306, 10, 1e-3), pf(1e-300, 1e-3, 4, lower.tail = FALSE)
  )
})

test_that("formula methods take subset, na.action and a lone sample", {
  gappy <- data.frame(u = c(NA, rnorm(11)), w = rnorm(12), k = gl(3, 4))
  expect_like_r(
    t.test(u ~ k, gappy, k != 2), wilcox.test(u ~ k, gappy, subset = k != 1), var.test(u ~ k, gappy, -(9:12)),
    kruskal.test(u ~ k, gappy, w < 1), bartlett.test(u ~ k, gappy, -2), oneway.test(u ~ k, gappy, -2, na.omit, TRUE),
    wilcox.test(u ~ 1, gappy), t.test(Pair(u, w) ~ 1, gappy), wilcox.test(Pair(u, w) ~ 1, gappy),
    t.test(w ~ k, gappy, k != 2, var = TRUE), t.test(u ~ 1, gappy, na.action = na.fail)
  )
})
