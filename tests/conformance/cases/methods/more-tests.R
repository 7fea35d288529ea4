# Options of classical tests, and their whole results. tests/prelude/test-models-tables.R has more, in plain R.

case("Fisher's odds ratio and interval, with empty cells too", tol = 1e-9, {
  gpuLapply(1:40, function(i) fisher.test(matrix(rpois(4, i / 4), 2)), .seed = 42L)
})

case("Fisher's test of larger tables", tol = 1e-9, {
  gpuSapply(1:20, function(i) fisher.test(matrix(rpois(12, 0.5 + i / 6), 3))$p.value, .seed = 42L)
})

case("a simulated p-value makes R's draws", {
  gpuLapply(1:4, function(i) {
    list(chisq.test(matrix(rpois(6, 4 * i), 2), simulate.p.value = TRUE, B = 200), runif(1))
  }, .seed = 42L)
})

case("Wilcoxon's interval, exact and with ties", warns = TRUE, tol = 1e-9, {
  gpuLapply(rep(c(1, 9), 4), function(digits) {
    wilcox.test(round(rnorm(12), digits), round(rnorm(9), digits), conf.int = TRUE)
  }, .seed = 42L)
})

case("tests by formula name their data and groups", tol = 1e-9, {
  gpuLapply(1:2, function(i) list(t.test(mpg^i ~ am, mtcars), cor.test(~ I(mpg^i) + wt, mtcars)))
})

case("tests from R's source name their data, be it reassigned or a number", tol = 1e-9, {
  x <- rnorm(18)
  g <- gl(3, 6)
  gpuLapply(1:2, function(i) list(fligner.test(x^i, g), poisson.test(10 + i, 2.5)))
})

case("an argument that has been assigned to has lost its code", may_refuse = TRUE, {
  named <- function(x, ...) UseMethod("named")
  named.default <- function(x, again) {
    if (again) x <- x
    deparse1(substitute(x))
  }
  gpuSapply(c(1, 2), function(v) named(v, TRUE))
})

case("the margins of a table are named by deparse.level", {
  a <- c(1, 2, 2)
  gpuLapply(1:2, function(i) list(table(a, a > i, deparse.level = 0), table(a, high = a > i, a < 2, deparse.level = 2)))
})

case("a test of a matrix against a vector of as many values is an error", errors = TRUE, {
  m <- matrix(c(2, 0.5, 1, 3, 1.5, 4), 3)
  gpuSapply(1:2, function(i) cor.test(m * i, 1:6)$p.value)
})
