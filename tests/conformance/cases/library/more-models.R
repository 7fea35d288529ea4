# Tests, factorisations, fits and solvers, with NA, empty and length-one input.

case("t.test and var.test by formula, with partial field names", tol = 1e-9, {
  d <- data.frame(y = c(rnorm(11), NA), g = factor(rep(c("a", "b"), 6)))
  gpuSapply(1:2, function(k) {
    fit <- t.test(I(y^k) ~ g, data = d)
    c(fit$est, fit$p.val, var.test(I(y^k) ~ g, d)$conf, t.test(d$y, k, var.equal = TRUE)$stat, Box.test(d$y, k)$p.value)
  })
})

case("a test of no values is an error", errors = TRUE, {
  gpuSapply(c(0, 9), function(cut, x) t.test(x[x > cut])$p.value, c(1, 2, 4))
})

case("rank tests, exact and normal", tol = 1e-9, {
  gpuSapply(1:2, function(j, A, y) {
    x <- c(A[, j], NA)
    c(
      wilcox.test(x, y)$p.value, wilcox.test(x[1])$p.value, wilcox.test(x, exact = FALSE)$p.value,
      cor.test(x, y, method = "kendall")$p.value, cor.test(x, y, method = "spearman")$p.value
    )
  }, matrix(rnorm(22), 11), rnorm(12))
})

case("chisq.test of tables and of counts warns of small cells", warns = TRUE, {
  gpuSapply(c(1, 20), function(k) {
    fit <- chisq.test(matrix(c(k, 4, 9, 12), 2))
    c(fit$statistic, fit$p.value, fit$expected, chisq.test(c(k, 10, 30), p = c(0.2, 0.3, 0.5))$p.value)
  })
})

case("qr and its companions move a redundant column last", tol = 1e-8, {
  gpuSapply(1:2, function(power, x, y) {
    q <- qr(cbind(1, x, 2 * x^power, cos(x)))
    c(q$rank, q$pivot, qr.coef(q, y), qr.fitted(q, y), qr.resid(q, y), qr.qy(q, qr.qty(q, y)))
  }, c(1, 2, 3, 5, 8), rnorm(5))
})

case("small and empty matrices in factorisations and norms", {
  gpuSapply(c(2, 5), function(k, A) {
    q <- qr(A * k)
    c(qr.Q(q), qr.R(q), qr.solve(k, 1), det(A[0, 0]), norm(A * k), norm(A, "F"), norm(A * NA), eigen(k)$values)
  }, matrix(rnorm(6), 3))
})

case("distances with a missing value, and for one point", {
  A <- matrix(c(NA, rnorm(7)), 4)
  gpuSapply(1:2, function(k) {
    S <- matrix(c(2, 1, 1, k + 1), 2)
    c(dist(A * k), as.matrix(dist(A, "manhattan")), dist(k), mahalanobis(A, c(0, k), S), cov2cor(S))
  })
})

case("lm drops incomplete rows, and its methods agree", tol = 1e-8, {
  d <- data.frame(y = rnorm(9), x = c(NA, rnorm(8)))
  gpuSapply(2:3, function(k) {
    fit <- lm(y ~ x + I(x^k), data = d)
    s <- summary(fit)
    c(
      coef(fit), resid(fit), fitted(fit), s$coefficients, s$r.squared, s$fstatistic, vcov(fit), confint(fit),
      predict(fit, data.frame(x = 1)), deviance(fit), df.residual(fit), logLik(fit), AIC(fit), BIC(fit), nobs(fit)
    )
  })
})

case("weights, factors, analysis of variance and summaries", tol = 1e-8, {
  g <- factor(rep(c("a", "b", "c"), 3))
  gpuSapply(1:2, function(j, A, w) {
    y <- A[, j]
    fit <- lm(y ~ g, weights = w)
    c(
      coefficients(fit), residuals(fit), fitted.values(fit), sigma(fit), anova(fit)[["Pr(>F)"]],
      summary(aov(y ~ g))[[1]][["F value"]], lm.wfit(cbind(1, w), y, w)$coefficients, summary(c(y, NA)), summary(y[0])
    )
  }, matrix(rnorm(18), 9), runif(9))
})

case("logistic and Poisson regression, and autoregression", tol = 1e-7, {
  d <- data.frame(x = c(NA, rnorm(39)), n = rpois(40, 2))
  series <- cumsum(rnorm(40))
  gpuSapply(1:2, function(k) {
    fit <- glm(n > k ~ x, binomial, d)
    c(summary(fit)$coefficients, fit$aic, coef(glm(n ~ I(x^k), poisson, d)), ar(series, FALSE, k)$ar[1])
  })
})

case("optim by simplex and by BFGS", tol = 1e-6, atol = 1e-7, {
  gpuSapply(c(1, 3), function(a) {
    valley <- function(p) 10 * (p[2] - p[1] * p[1])^2 + (a - p[1])^2
    simplex <- optim(c(u = -1, v = 1), valley)
    bfgs <- optim(c(-1, 1), valley, method = "BFGS", hessian = TRUE)
    c(simplex$par, simplex$counts, bfgs$par, bfgs$hessian, optimise(function(x) (x - a)^2, c(0, 5))$minimum)
  })
})

case("integrate extrapolates at a singularity and rejects NA", errors = TRUE, {
  gpuSapply(c(0.5, NA), function(a) integrate(function(x) x^-a, 0, 1)$val)
})
