source("compare-models.R", local = TRUE)
set.seed(2)
named <- matrix(c(4, 1, 1, 3), 2, dimnames = list(c("a", "b"), c("c", "d")))
column <- matrix(1:2, 2, dimnames = list(3:4, "z"))

test_that("square systems agree", {
  for (n in c(1, 2, 5, 12)) {
    a <- matrix(rnorm(n * n), n)
    s <- crossprod(a) + diag(n)
    b <- rnorm(n)
    expect_like_r(
      solve(a), solve(a, b), solve(a, s), det(a), determinant(a, FALSE), chol(s), chol2inv(chol(s)), backsolve(a, b),
      forwardsolve(a, s, transpose = TRUE), backsolve(a, b, 1), eigen(s)$values, eigen(a, TRUE, TRUE),
      mahalanobis(a, b, s), mahalanobis(b, FALSE, s, inverted = TRUE), norm(a), norm(a, "i"), norm(a, "F"),
      norm(a, "M"), norm(a, "2"), norm(b, "2"), cov2cor(s), chol(s, TRUE), eigen(a, only.values = TRUE)
    )
  }
  hilbert <- function(n) 1 / outer(1:n, 1:n, "+")
  expect_like_r(
    solve(named), solve(named, 1:2), solve(named, column), solve(named, 1:3), solve(column), solve(2), solve(0 * named),
    solve(matrix(1:9, 3)), solve(matrix(1:9 + 0.1, 3)), solve(hilbert(9)), solve(hilbert(14)), solve(matrix(0, 0, 0)),
    chol(named), chol(-named), chol(named * NA), chol(4), chol(column), chol2inv(0 * named), det(named * NA),
    determinant(0 * named), det(matrix(0, 0, 0)), det(column), backsolve(0 * named, 1:2), backsolve(named, column),
    eigen(named * NA), eigen(0 * named)$values, norm(named * NA), norm(1:2), cov2cor(-named),
    mahalanobis(named, 1:2, named), chol(named, TRUE)
  )
})

test_that("QR agrees, with R's pivoting", {
  tall <- matrix(rnorm(18), 6, dimnames = list(NULL, letters[1:3]))
  for (a in list(tall, t(tall), named, tall[, 1], tall * 1e-200)) {
    y <- rnorm(NROW(a))
    expect_like_r(
      qr(a), qr.Q(qr(a)), qr.Q(qr(a), TRUE), qr.R(qr(a)), qr.R(qr(a), TRUE), qr.coef(qr(a), y), qr.solve(a, y),
      qr.fitted(qr(a), cbind(y, 1)), qr.resid(qr(a), y), qr.qy(qr(a), y), qr.qty(qr(a), y), qr.solve(a)
    )
  }
  redundant <- cbind(z = 0, tall[, 1:2], s = tall[, 1] + tall[, 2], c = tall[, 3])
  expect_like_r(
    qr(redundant)[c("rank", "pivot")], qr.coef(qr(redundant), 1:6), qr.resid(qr(redundant), 1:6), qr(0 * named),
    qr.solve(redundant, 1:6), solve(qr(named)), qr(named * NA), qr.coef(qr(named), c(NA, 1)), qr.coef(qr(named), 1:3)
  )
})

test_that("dist agrees for each method", {
  a <- matrix(round(rnorm(20)), 5, dimnames = list(letters[1:5], NULL))
  a[2, 3] <- NA
  a[4, ] <- 0
  for (method in c("euclidean", "max", "manhattan", "canberra", "binary", "minkowski")) {
    expect_like_r(dist(a, method, p = 3), dist(c(1, NA, 0, 0), method))
    expect_identical(prelude$.dist_matrix(dist(a, method)), as.matrix(dist(a, method)))
  }
  expect_like_r(dist(1), dist(numeric()))
  expect_identical(prelude$.dist_matrix(dist(1:3)), as.matrix(dist(1:3)))
})

test_that("linear models and their methods agree", {
  d <- data.frame(y = rnorm(9), x = rnorm(9), z = c(NA, runif(8)), row.names = letters[1:9])
  y <- d$y
  x <- d$x
  w <- runif(9)
  wide <- matrix(rnorm(18), 9)
  new <- data.frame(x = c(1, NA, 2), z = 1:3)
  fits <- expression(
    lm(y ~ x), lm(y ~ x + log(z), d), lm(y ~ 0 + x), lm(y ~ 1), lm(y ~ x + I(x^2), weights = w), lm(y ~ I(x > 0))
  )
  for (fit in fits) {
    eval(bquote(expect_like_r(
      .(fit), summary(.(fit)), coef(.(fit)), resid(.(fit), "pearson"), fitted(.(fit)), vcov(.(fit)), confint(.(fit)),
      confint(.(fit), 1, 0.999), deviance(.(fit)), df.residual(.(fit)), logLik(.(fit)), AIC(.(fit)), BIC(.(fit)),
      sigma(.(fit)), nobs(.(fit)), predict(.(fit)), predict(.(fit), new), coefficients(summary(.(fit)))
    )))
  }
  expect_like_r(
    lm.fit(cbind(1, x), y), lm.fit(wide, setNames(y, 1:9)), lm.wfit(wide, y, w), lm.fit(x, y), lm.fit(wide, 1:2),
    lm.fit(wide * NA, y), lm.fit(wide, matrix(y)), lm(y ~ wide), coef(lm(y ~ cbind(a = x, b = w))),
    lm(y ~ c(1, 2)), summary(lm(y ~ x + I(2 * x) + w)), vcov(lm(y ~ x + I(2 * x) + w)), confint(lm(y ~ x), "x", 2 / 3),
    predict(lm(y ~ x + I(2 * x)), new), predict(lm(y ~ x), new, interval = "pred", se.fit = TRUE),
    predict(lm(y ~ x), list(x = 1), se.fit = TRUE), predict(lm(y ~ x), interval = "conf", se.fit = TRUE),
    predict(lm(y ~ x), interval = "pred"), predict(lm(y ~ x), se.fit = TRUE), summary(lm(y[1:2] ~ x[1:2])),
    summary(lm(x ~ I(2 * x)))$r.squared, resid(lm(setNames(y, rep("a", 9)) ~ x)), lm(d$y ~ d$x, x = TRUE, y = TRUE),
    summary(x), summary(c(1L, NA)), summary(numeric()), summary(x, digits = 2), confint(lm(y ~ x), level = 0.9)
  )
  expect_error(prelude$lm(y * NA ~ x), "no complete rows", class = "prelude_left_to_r")
})

test_that("singular values, and eigenvectors of order two, agree", {
  tall <- matrix(rnorm(12), 4)
  expect_like_r(svd(tall)$d, svd(t(tall), 0, 0), svd(0), svd(cbind(1:3, 2:4, 3:5))$d, svd(NA))
  cells <- expand.grid(first = c(-3, 0, 1, 2), off = c(-1, 0, 0.5), second = c(-2, 0, 1))
  for (i in seq_len(nrow(cells))) {
    pair <- unlist(cells[i, ])
    expect_equal(do.call(prelude$.eigen_pair, cells[i, ]), eigen(matrix(pair[c(1, 2, 2, 3)], 2))$vectors, label = i)
  }
})
