# The arguments of tests, fits and data frames are evaluated as R evaluates them, and none is taken for data.

case("aggregate takes FUN by position after a named data", {
  d <- data.frame(y = rnorm(8), g = rep(1:2, 4))
  gpuSapply(1:3, function(i) aggregate(y ~ g, data = d[-i, ], mean)$y)
})

case("aggregate keeps only the rows of its subset", {
  d <- data.frame(y = c(1, 2, 4, 8, 16, 32), g = rep(1:2, 3))
  gpuSapply(1:3, function(i) aggregate(y ~ g, d, mean, subset = y != 2^i)$y)
})

case("aggregate with drop = FALSE keeps the empty groups", {
  d <- data.frame(y = c(1, 2, 4), g = c(1, 1, 2), h = c(1, 2, 1))
  gpuLapply(1:3, function(i) aggregate(d$y * i, list(d$g, d$h), mean, drop = FALSE))
})

case("aggregate takes its formula after the data, and hands on other arguments", {
  d <- data.frame(y = rnorm(10), g = gl(2, 5))
  gpuLapply(1:2, function(i) aggregate(d[-i, ], y ~ g, quantile, probs = 0.3))
})

case("aggregate of a formula passes NA on when na.action says so", may_refuse = TRUE, {
  d <- data.frame(y = c(NA, 2, 4, 8, 16, 32), g = rep(1:2, 3))
  old <- options(na.action = "na.pass")
  tryCatch(gpuSapply(1:2, function(i) i * aggregate(y ~ g, d, mean)$y), finally = options(old))
})

case("the subset of a test is evaluated among its data", {
  d <- data.frame(y = rnorm(18), g = gl(3, 6))
  g <- 0
  gpuSapply(1:3, function(i) {
    c(t.test(y ~ g, d, g != i)$p.value, var.test(y ~ g, d, subset = g != i)$p.value,
      bartlett.test(y ~ g, d, subset = -i)$p.value, oneway.test(y ~ g, d, subset = -i)$p.value)
  })
})

case("a test of one sample or of pairs takes a formula", {
  d <- data.frame(y = rnorm(8), x = rnorm(8))
  gpuSapply(1:2, function(i) {
    c(wilcox.test(y ~ 1, d[-i, ], mu = 0.1)$p.value, t.test(Pair(x, y) ~ 1, d[-i, ])$p.value)
  })
})

case("oneway.test crosses several groupings", may_refuse = TRUE, {
  d <- data.frame(y = rnorm(16), g = gl(2, 8), h = gl(2, 1, 16))
  gpuSapply(1:2, function(i) oneway.test(y ~ g + h, d[-i, ])$p.value)
})

case("ks.test looks for its subset among its data", may_refuse = TRUE, {
  d <- data.frame(y = rnorm(18), g = gl(3, 6))
  gpuSapply(1:3, function(i) ks.test(y ~ g, d, subset = g != i)$p.value)
})

case("the options of rbind are not rows", {
  d <- data.frame(a = 1:2, b = c(0.5, 2), row.names = c("u", "v"))
  gpuLapply(1:2, function(i) rbind(d, d[i, ], make.row.names = FALSE, stringsAsFactors = FALSE))
})

case("the options of transform are not columns", may_refuse = TRUE, {
  d <- data.frame(a = 1:2)
  gpuLapply(1:2, function(i) transform(d, b = c("u", "v")[i], stringsAsFactors = TRUE))
})

case("stringsAsFactors leaves protected strings alone", {
  d <- data.frame(a = c("x", "y"))
  gpuLapply(1:2, function(i) data.frame(d, b = I(c("u", "v")), c = c("q", "p"), i, stringsAsFactors = TRUE))
})

# Draws show how often, and in what order, arguments are evaluated.

case("t.test of a formula uses the second evaluation of its data", {
  d <- data.frame(y = rnorm(20), g = rep(1:2, 10))
  gpuSapply(1:3, function(i) t.test(y ~ g, data = d[sample(20, replace = TRUE), ])$p.value, .seed = 42L)
})

case("data that come through dots are evaluated once", {
  d <- data.frame(y = rnorm(20), g = rep(1:2, 10))
  p_value <- function(...) t.test(y ~ g, ...)$p.value
  gpuSapply(1:3, function(i) p_value(data = d[sample(20, replace = TRUE), ]), .seed = 42L)
})

case("aggregate of a formula uses the second evaluation of its data", {
  d <- data.frame(y = rnorm(20), g = rep(1:2, 10))
  gpuSapply(1:3, function(i) aggregate(y ~ g, data = d[sample(20, replace = TRUE), ], FUN = mean)$y, .seed = 42L)
})

case("glm uses the first evaluation of its data, and makes a second", tol = 1e-8, {
  gpuSapply(1:3, function(i) c(coef(glm(y ~ x, data = list(x = 1:6, y = rnorm(6)))), runif(1)), .seed = 42L)
})

case("aov uses the second evaluation of its data", {
  gpuSapply(1:3, function(i) coef(aov(y ~ x, data = list(x = 1:6, y = rnorm(6)))), .seed = 42L)
})

case("a data frame's columns are drawn before its rows", {
  d <- data.frame(a = 1:4, b = 5:8, c = 9:12)
  gpuSapply(1:4, function(i) sum(d[sample(4, 2), sample(3, 1)]), .seed = 42L)
})

case("an argument that predict does not use is not drawn", {
  fit <- lm(y ~ x, data.frame(y = rnorm(9), x = rnorm(9)))
  gpuSapply(1:3, function(i) predict(fit, data.frame(x = i), level = runif(1, 0.8, 1)) + rnorm(1), .seed = 42L)
})
