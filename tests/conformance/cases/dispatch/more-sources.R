# Functions that are compiled from their own source, or that R evaluates once.

case("plain-R functions of base and stats", tol = 1e-8, {
  gpuLapply(1:2, function(k) {
    x <- c(2.5, 0.1, 7, 3.3, 1e-20, 4) * k
    m <- matrix(x, 2)
    list(zapsmall(x), sort(x, partial = c(2, 5)), sort(x, partial = 3), mean(x, trim = 0.2), qbirthday(k / 3),
         cummax(rev(x)), weighted.mean(x, 1:6), mad(x, low = TRUE), p.adjust(x / 20, "holm"), contr.sum(3) * k,
         aperm(m), nlevels(cut(x, 3)), isSymmetric(crossprod(m)), bitwAnd(k, 3L), trimws(" a "), toString(1:2))
  })
})

case("functions that stepfun and splinefun made", {
  steps <- stepfun(c(1, 2, 4), c(0, 10, 20, 5))
  smooth <- splinefun(1:5, c(2, 4, 3, 8, 7), method = "natural")
  gpuSapply(c(0.5, 2, 3.3, 6), function(x) c(steps(x), smooth(x), smooth(x, deriv = 1)))
})

case("a vectorized function is integrated and crossed", tol = 1e-8, {
  inner <- Vectorize(function(a, b = 2) if (a < b) a * b else a - b)
  gpuSapply(1:2, function(k) c(outer(1:2, c(k, 3), inner), integrate(inner, 0, k)$value, inner(b = 1:2, k)))
})

case("an invariant call fails only for the elements that reach it", {
  gpuSapply(1:3, function(i) if (i > 5) strtoi(regexpr("(", "a")) else i)
})

case("an invariant call fails", errors = TRUE, {
  gpuSapply(1:3, function(i) if (i > 2) as.numeric(as.Date("soon")) else i)
})

case("an invariant call warns", warns = TRUE, {
  gpuSapply(1:3, function(i) i + grepl(c("a", "b"), "a"))
})

case("an invariant call is evaluated anew for each call", {
  f <- function(i) i * sum(svd(A * 2)$d) + getOption("study.shift", 0)
  A <- diag(2)
  first <- gpuSapply(1:2, f)
  A <- matrix(c(1, 2, 3, 5), 2)
  old <- options(study.shift = 100)
  on.exit(options(old))
  c(first, gpuSapply(1:2, f))
})

case("a formula that is made from text sees the function's variables", tol = 1e-8, {
  d <- data.frame(a = c(1, 3, 2, 6, 5), b = c(2, 1, 5, 3, 9))
  y <- 1:5
  gpuSapply(1:2, function(k) {
    y <- d$a * k + d$b^2
    small <- as.formula(paste("y ~", names(d)[1]))
    c(coef(lm(small, d)), coef(lm(update(small, . ~ . + b), d)), coef(lm(reformulate("b", "y"), d)))
  })
})

case("R does not evaluate a call whose text names a variable that varies", may_refuse = TRUE, {
  y <- c(1, 2, 3)
  gpuSapply(1:2, function(k) {
    y <- c(k, 5, 9)
    sum(model.frame(as.formula("~ y")))
  })
})

case("R does not evaluate once what draws", may_refuse = TRUE, {
  gpuSapply(1:3, function(k) sum(r2dtable(1, c(30, 20), c(25, 25))[[1]][1]), .seed = 1L)
})

case("R does not evaluate once what has an effect", may_refuse = TRUE, {
  count <- 0
  format.counted <- function(x, ...) { count <<- count + 1; "a" }
  x <- structure(1, class = "counted")
  gpuSapply(1:3, function(k) nchar(format(x)))
  count
})

case("settings are read from an environment and from an S4 object", {
  settings <- list2env(list(rate = 0.5))
  box <- methods::setClass("Box", representation(sides = "numeric"), where = new.env())(sides = c(2, 3))
  gpuSapply(1:3, function(k) { library(stats); k * settings$rate + box@sides[2] })
})

case("functions of boot, MASS, pracma and e1071", tol = 1e-8, {
  A <- matrix(c(2, 1, 1, 3, 0, 1), 3)
  gpuSapply(1:3, function(k) {
    x <- c(1, 4, 2, 8, 5, 7)^(k / 2)
    c(boot::corr(cbind(x, 1:6)), boot::inv.logit(k), MASS::bandwidth.nrd(x), MASS::ginv(A) %*% x[1:3],
      pracma::trapz(1:6, x), pracma::polyval(c(1, -2, 3), k), e1071::skewness(x), stats:::Pillai(x, 2, 10)[1])
  })
})

case("a source may use a private function that has the name of a twin", tol = 1e-8, {
  small <- lm(mpg ~ wt, mtcars)
  large <- lm(mpg ~ wt + hp, mtcars)
  gpuSapply(1:2, function(k) k * c(AIC(small, large)$AIC, poly(cbind(1:4, c(1, 4:6)), degree = 2)))
})

case("labels keep their own names", {
  gpuLapply(1:2, function(k) `colnames<-`(matrix(k, 2, 2), c(first = "a", second = "b")))
})

case("a number is read from text that R made", {
  days <- as.Date("2023-01-25") + 0:20
  gpuSapply(1:2, function(month) sum(which(as.integer(format(days, "%m")) == month)))
})
