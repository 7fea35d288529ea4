# Models and tests as bootstraps and power studies use them.

case("lm with interactions, text, a subset, weights and a formula that is passed in", tol = 1e-8, {
  d <- data.frame(x = rnorm(24), y = rnorm(24), g = rep(c("low", "High", "mid"), 8), w = runif(24))
  least <- 0.1
  model <- y ~ x * g + offset(w)
  gpuSapply(1:3, function(i) {
    least <- 0.9
    fit <- lm(model, d[-i, ], subset = w > least, weights = w)
    c(coef(fit), predict(fit, d[i, ]), hatvalues(fit)[1], rstudent(fit)[2], cooks.distance(fit)[3], rstandard(fit)[4])
  })
})

case("a model that is passed in is resampled and compared", tol = 1e-8, {
  d <- data.frame(x = rnorm(20), z = rnorm(20), y = rnorm(20))
  fit <- lm(y ~ x, d)
  gpuReplicate(3, {
    d$y <- fitted(fit) + sample(resid(fit), replace = TRUE)
    c(predict(lm(y ~ poly(x, 2), d), list(x = 1)), anova(fit, fit)$RSS, predict(fit, d[1, ]), model.matrix(y ~ .^2, d)[2, ])
  }, .seed = 42L)
})

case("glm with a dispersion, an offset and a link by name", tol = 1e-7, {
  d <- data.frame(x = rnorm(30), time = 1 + runif(30))
  gpuReplicate(3, {
    count <- rpois(30, 3 * d$time)
    fit <- glm(count ~ x + offset(log(time)), quasipoisson(log), d, control = glm.control(maxit = 30))
    links <- c(gaussian()$link, Gamma()$link, quasibinomial(probit)$link)
    c(coef(summary(fit)), fit$null.deviance, confint.default(fit), links == "probit", inherits(as.formula(a ~ b), "formula"))
  }, .seed = 42L)
})

case("contrasts other than R's default are not ignored", may_refuse = TRUE, {
  before <- options(contrasts = c("contr.sum", "contr.poly"))
  g <- factor(rep(1:3, 4))
  tryCatch(gpuSapply(1:2, function(i) coef(lm((1:12)^i ~ g))), finally = options(before))
})

case("missing values fail a model when the option says so", errors = TRUE, may_refuse = TRUE, {
  before <- options(na.action = "na.fail")
  tryCatch(gpuSapply(c(1, NA), function(a) coef(lm(c(a, 3, 2, 5) ~ I(1:4)))), finally = options(before))
})

case("sampled labels are sorted, counted and used as groups", {
  arms <- rep(c("placebo", "Drug", "10", "9"), 6)
  gpuLapply(1:3, function(i, y) {
    list(table(sample(c("H", "T"), 9, TRUE)), sort(sample(c(arms, NA), 5)), tapply(y, sample(arms), mean), order(month.name))
  }, rnorm(24), .seed = 42L)
})

case("quantiles and cuts whose labels depend on the element", {
  gpuSapply(1:3, function(i, x) {
    counts <- as.vector(table(cut(x * i, quantile(x * i, names = FALSE), include.lowest = TRUE)))
    c(counts, unname(quantile(x, i / 7)), names(quantile(x, i / 4)) == "50%", inherits(ecdf(x), "ecdf"))
  }, rnorm(30))
})

case("tests of proportions", tol = 1e-8, {
  gpuSapply(c(0, 7, 20), function(x) {
    counts <- matrix(c(x, 20 - x, 12, 14), 2)
    c(
      binom.test(x, 20, 0.3)$p.value, prop.test(x, 20)$conf.int, prop.test(c(x, 12), c(20, 26))$p.value,
      fisher.test(counts)$p.value, mcnemar.test(counts)$p.value
    )
  })
})

case("tests of groups, with NA", tol = 1e-8, {
  g <- factor(rep(1:3, 7))
  gpuReplicate(3, {
    y <- c(rnorm(20), NA)
    p.adjust(c(kruskal.test(y ~ g)$p.value, oneway.test(y ~ g)$p.value, bartlett.test(y, g)$p.value, NA), "BH")
  }, .seed = 42L)
})

case("tests of fit, with NA", tol = 1e-8, {
  gpuApply(rbind(matrix(rnorm(60), 20), NA), 2, function(y, other) {
    c(shapiro.test(y)$p.value, ks.test(y, "pnorm")$p.value, ks.test(y, other)$p.value)
  }, rexp(18))
})

case("non-central tails and power", tol = 1e-9, {
  gpuSapply(c(0, 1.5, NA), function(ncp) {
    c(pt(c(-1, 2), 9, ncp), pchisq(4, 3, ncp), pf(2, 3, 12, ncp, FALSE), pbeta(0.4, 2, 3, ncp), power.t.test(9, ncp)$power)
  })
})

case("singular values, small eigenvectors, interpolation and Brent's method", tol = 1e-7, {
  gpuSapply(c(-0.5, 2), function(a) {
    c(
      svd(matrix(c(1:5, a), 3))$d, eigen(matrix(c(1, a, a, 3), 2))$vectors, approx(c(3, 0, 1), 1:3, c(a, NA))$y,
      approxfun(0:1, 2:3, rule = 2)(a), optim(0, function(x) (x - a)^2, method = "Brent", lower = -3, upper = 3)$par
    )
  })
})

case("roots of polynomials come in R's order", tol = 1e-8, atol = 1e-8, {
  A <- cbind(matrix(rnorm(40), 5), c(0, 6, -5, 1, 0), c(2, 1, 0, 0, 0), c(3, 0, 0, 0, 0))
  gpuApply(A, 2, polyroot)
})
