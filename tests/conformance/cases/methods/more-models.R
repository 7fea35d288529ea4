# Options and accessors of models. tests/prelude/test-models-tables.R has more, in plain R.

case("ordered factors and named contrasts reach the fit and its predictions", tol = 1e-9, {
  d <- data.frame(y = rnorm(24), dose = gl(4, 6, ordered = TRUE), site = gl(3, 1, 24))
  gpuLapply(1:2, function(i) {
    fit <- lm(y^i ~ dose + site, d, contrasts = list(site = "contr.sum"))
    list(fit[c("coefficients", "contrasts", "xlevels")], predict(fit, data.frame(dose = "3", site = "3")))
  })
})

case("fits that are passed in predict with their bases, links and errors", tol = 1e-8, {
  d <- data.frame(x = runif(40, 0, 6), level = gl(4, 10, ordered = TRUE), n = rnbinom(40, size = 1, mu = 8))
  counts <- MASS::glm.nb(n ~ splines::ns(x, 3) + level, d)
  robust <- MASS::rlm(n ~ x, d)
  gpuLapply(c(-1, 2.5, 7), function(x) {
    new <- data.frame(x = x, level = "2")
    list(predict(counts, new, type = "response", se.fit = TRUE), predict(robust, new))
  })
})

case("a discriminant and an ordinal model classify new rows", tol = 1e-9, {
  flowers <- MASS::lda(Species ~ ., iris)
  gears <- MASS::polr(ordered(gear) ~ wt, mtcars)
  gpuLapply(c(3, 20), function(i) {
    list(predict(flowers, iris[c(i, 70), ]), predict(gears, mtcars[i, ], type = "probs"))
  }, .seed = 42L)
})

case("a B-spline warns beyond its ends", warns = TRUE, tol = 1e-9, {
  x <- c(NA, runif(20, 0, 6))
  gpuLapply(1:3, function(degree) splines::bs(x, knots = c(4, 2), degree = degree, Boundary.knots = c(1, 5)))
})

case("a matrix term is one column wide in some elements", tol = 1e-9, {
  rows <- embed(as.numeric(lh), 4)
  gpuLapply(1:3, function(lags) coef(lm(rows[, 1] ~ rows[, 1 + 1:lags])))
})

case("drop1 and the row of a term by the start of its padded name", tol = 1e-8, {
  gpuLapply(1:2, function(i) {
    fit <- aov(breaks^i ~ wool + tension, warpbreaks)
    list(drop1(fit, test = "F"), summary(fit)[[1]]["tension", "Pr(>F)"])
  })
})

case("Tukey's differences in an unbalanced design are returned whole", tol = 1e-8, {
  gpuLapply(1:2, function(i) TukeyHSD(aov(weight^i ~ group, PlantGrowth[-1, ])))
})

case("integrals and cross-tabulations are returned with their calls", {
  d <- data.frame(n = 1:4, g = gl(2, 2))
  gpuLapply(1:2, function(i) list(stats::integrate(function(x) x^i * 0.1, upper = i, 0), xtabs(n * i ~ g, d)))
})

case("the call of an integral that came through dots is not made up", may_refuse = TRUE, {
  area <- function(...) integrate(dnorm, ...)
  gpuLapply(1:2, function(i) area(0, i))
})

case("bisquare regression with its summary", tol = 1e-8, {
  gpuLapply(1:2, function(i) coef(summary(MASS::rlm(dist^i ~ speed, cars, psi = MASS::psi.bisquare, c = 4))))
})

case("MM estimates draw subsets, which are not compiled", may_refuse = TRUE, {
  gpuSapply(1:2, function(i) coef(MASS::rlm(dist^i ~ speed, cars, method = "MM")), .seed = 42L)
})
