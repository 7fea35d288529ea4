source("compare-models.R", local = TRUE)
set.seed(1)
d <- data.frame(
  x = runif(24, 0, 6), y = rnorm(24), n = rpois(24, 5), size = rgamma(24, 5), w = runif(24, 0.5, 2), g = gl(3, 8),
  h = gl(2, 2, 24), dose = gl(4, 1, 24, ordered = TRUE)
)
new <- d[c(2, 11, 20), ]

test_that("factors take each of R's contrasts", {
  expect_like_r(
    model.matrix(~ dose * h, d), model.matrix(~ g + x %in% g, d, list(g = "contr.helmert")),
    model.matrix(~ g + h, d, list(g = contr.poly, h = "contr.SAS")), model.matrix(~g, d, list(g = cbind(a = -1:1)))
  )
})

test_that("predictions have errors for weighted and generalised models", {
  expect_like_r(
    predict(lm(y ~ x, d, weights = w), new, interval = "prediction"),
    predict(lm(y ~ x, d, weights = w), interval = "prediction", se.fit = TRUE),
    predict(lm(y ~ x, d), new, interval = "prediction", pred.var = 2, scale = 3, df = 5),
    predict(glm(size ~ x, inverse.gaussian, d), new, "response", TRUE), predict(glm(n ~ x, poisson, d), se.fit = TRUE)
  )
})

test_that("terms are added and dropped as in R", {
  expect_like_r(
    anova(glm(n ~ x * h + g + offset(log(w)), quasipoisson, d), test = "F"), anova(glm(n ~ 1, poisson, d), test = "F"),
    anova(lm(y ~ x + I(2 * x) + g, d)), drop1(lm(y ~ x * h + g, d, weights = w), test = "Chisq"),
    drop1(glm(n ~ x + g, poisson, d), test = "F"), drop1(glm(size ~ x + g, Gamma("log"), d), "g", test = "LRT"),
    TukeyHSD(aov(y ~ g + h, d[-1, ]), "g", TRUE, 0.9),
    tolerance = 1e-8
  )
})

test_that("influence is measured for generalised models too", {
  for (fit in list(lm(y ~ x, d, weights = w), glm(n ~ x, poisson, d), glm(size ~ x, Gamma, d))) {
    expect_like_r(rstandard(fit), rstudent(fit), cooks.distance(fit), dffits(fit), dfbeta(fit), dfbetas(fit))
  }
})

test_that("exact tests of tables agree on random margins", {
  for (mean in c(0.5, 1, 3, 12)) {
    small <- matrix(rpois(4, mean), 2)
    wide <- matrix(rpois(6, mean), 2)
    expect_like_r(
      fisher.test(small), fisher.test(small, or = 2, conf.level = 0.8), fisher.test(small, or = 0.5, alternative = "g"),
      fisher.test(wide), fisher.test(t(wide))
    )
  }
})

test_that("rank tests give intervals and take ties", {
  for (side in c("two.sided", "less", "greater")) {
    expect_like_r(
      wilcox.test(d$y[1:9], alternative = side, mu = 0.2, conf.int = TRUE),
      wilcox.test(d$y[1:3], alternative = side, conf.int = TRUE),
      wilcox.test(d$y[1:2], d$x[1:3], side, conf.int = TRUE), wilcox.test(d$n - 4, alternative = side, conf.int = TRUE),
      ks.test(d$n[1:9], d$n[10:24], alternative = side), ks.test(d$n, "pnorm", 5, 2, alternative = side)
    )
  }
  expect_like_r(p.adjust(c(NA, pnorm(d$y)^3), "hommel", 30), p.adjust(c(0.01, 0.04), "hommel"))
})
