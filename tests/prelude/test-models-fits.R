source("compare-models.R", local = TRUE)
set.seed(5)
d <- data.frame(x = c(rnorm(29), NA), g = factor(rep(c("a", "b", "c"), 10)), y = rnorm(30), n = 5L)
d$hit <- rbinom(30, 1, 0.5)
d$count <- rbinom(30, 5, 0.3)

test_that("glm and its methods agree, iteration for iteration", {
  fits <- expression(
    glm(hit ~ x + g, binomial, d), glm(count ~ y, "poisson", d), glm(count ~ 0 + y, family = poisson(), data = d),
    glm(cbind(count, n - count) ~ y, binomial(link = "probit"), d), glm(g ~ y, binomial, d),
    glm(y ~ g * x, data = d), glm(count ~ g + offset(log(n + hit)), quasipoisson, d, weights = n),
    glm(exp(y) ~ x, Gamma(log), d, subset = count < 3), glm(count / n ~ y, binomial(cloglog), d, weights = n)
  )
  for (fit in fits) {
    eval(bquote(expect_like_r(
      .(fit), summary(.(fit)), coef(.(fit)), fitted(.(fit)), vcov(.(fit)), resid(.(fit), "pearson"), logLik(.(fit)),
      AIC(.(fit)), BIC(.(fit)), deviance(.(fit)), predict(.(fit)), predict(.(fit), d[28:30, ], type = "response"),
      tolerance = 1e-8
    )))
  }
  expect_like_r(
    glm(y > 0 ~ y, binomial, d)$iter, glm(count ~ y, binomial, d), glm(y ~ x, poisson, d),
    coef(glm(hit ~ y, binomial, d, maxit = 1)), summary(glm(hit ~ y + I(2 * y), binomial, d))
  )
})

test_that("factor terms and analyses of variance agree", {
  expect_like_r(
    lm(y ~ g + x, d), summary(lm(y ~ g, d)), predict(lm(y ~ g, d), d[2:3, ]), anova(lm(y ~ g + x, d)),
    summary(aov(y ~ g, d)), summary(aov(y ~ x + g, data = d)), coef(aov(y ~ g, d)), confint(aov(y ~ g, d))
  )
})

test_that("interactions, subsets, offsets and learned terms agree", {
  expect_like_r(
    lm(y ~ g * x, d), lm(y ~ g / x - 1, d), lm(y ~ ., d[c("y", "g", "hit")]), lm(y ~ g, d[d$g != "a", ]),
    lm(y ~ as.character(g) + (hit > 0), d, weights = n), lm(y ~ x, d, count > 0, offset = hit), model.matrix(~ g:y, d),
    predict(lm(x ~ poly(y, 3) + scale(hit), d), d[2, ]), predict(lm(y ~ g, d), list(g = c("c", NA))), poly(d$y, 4),
    poly(1:3, degree = 2, raw = TRUE), anova(lm(y ~ 1, d), lm(y ~ g, d), lm(y ~ g * hit, d)),
    anova(glm(hit ~ 1, binomial, d), glm(hit ~ g, binomial, d), test = "Chisq"),
    confint.default(glm(hit ~ g, poisson, d)),
    hatvalues(lm(y ~ x, d)), rstandard(lm(y ~ x, d)), rstudent(lm(y ~ x, d, weights = n)), cooks.distance(lm(y ~ g, d))
  )
})

test_that("what would differ from R is refused or left to it", {
  expect_error(prelude$predict(prelude$lm(y ~ base::scale(x), d), d), class = "prelude_refusal")
  expect_error(prelude$lm(y ~ g, d, contrasts = list(g = "contr.mine")), class = "prelude_refusal")
  expect_error(prelude$confint(prelude$glm(hit ~ y, "binomial", d)), class = "prelude_refusal")
})

test_that("ar agrees", {
  series <- c(arima.sim(list(ar = c(0.6, -0.3)), 80))
  expect_like_r(
    ar(series), ar(series, FALSE, 3), ar(series, order.max = 2L, demean = FALSE), ar(ts(series, frequency = 4)),
    ar(c(1, 3, 2, 2.5))[1:10], ar(1), ar(c(1, NA, 3)), ar(c(1, 1, 1)), ar(series, FALSE, 80)
  )
})

test_that("na.action is honoured, whether it is given or comes with the data", {
  marked <- `attr<-`(d, "na.action", "na.exclude")
  expect_like_r(
    lm(y ~ x, marked), resid(lm(y ~ x, marked)), fitted(lm(y ~ x, d, na.action = na.exclude)),
    predict(lm(y ~ x, marked)), summary(lm(y ~ x, marked)), nobs(lm(y ~ x, marked)), sigma(lm(y ~ x, marked)),
    resid(glm(hit ~ x, binomial, marked)), predict(glm(hit ~ x, binomial, marked)),
    lm(y ~ x, marked, na.action = "na.omit"), lm(y ~ x, d, na.action = na.fail), tolerance = 1e-8
  )
})

test_that("a factor's own contrasts and a response's attributes are honoured", {
  contrasts(d$g) <- contr.sum(3)
  new <- data.frame(g = c("c", "a"), x = 1)
  expect_like_r(
    lm(y ~ g * x, d), predict(lm(y ~ g + x, d), new), coef(lm(y ~ 0 + g, d)), lm(scale(y) ~ x, d), lm(I(y) ~ x, d),
    glm(scale(y) ~ g, data = d), tolerance = 1e-8
  )
})

test_that("fits that R made are predicted from as they are now", {
  fits <- list(lm(y ~ poly(count, 2) + g, d), lm(y ~ ordered(g), d, weights = count + 1), lm(y ~ x, d, x = TRUE))
  for (fit in fits) {
    fit$coefficients[2] <- 1
    expect_like_r(predict(fit), predict(fit, NULL), BIC(fit))
  }
  expect_like_r(predict(fits[[1]], d[1:4, ]), model.matrix(terms(fits[[1]]), model.frame(fits[[1]]))[, 2])
})
