# What R has changed between its versions. Each must be as in the R that runs it.

case("the influence of an observation on a glm", tol = 1e-6, {
  y <- c(1, 2, 3, 4, 2, 9, 6)
  gpuLapply(1:2, function(i) {
    x <- seq_along(y)^(1 / i)
    measures <- function(fit) {
      list(rstandard(fit), rstandard(fit, type = "deviance"), rstudent(fit), dffits(fit), dfbeta(fit), dfbetas(fit))
    }
    list(measures(glm(y ~ x, family = poisson)), measures(glm(y ~ x, family = Gamma, weights = x)))
  })
})

case("distributions at their edges", {
  gpuLapply(1:2, function(i) {
    list(
      dnorm(matrix(i, 2, 0)), dnorm(numeric(), matrix(i, 2, 0)), dexp(i, matrix(i, 0, 2)),
      suppressWarnings(dbinom(c(0, 3, 1e300) * i, Inf, 0.5)), pnorm(-37.5 - i / 10) > 0
    )
  })
})

case("names of a transformed frame, and classes that are set again", {
  counts <- xtabs(~a, list(a = c(1, 1, 2, 3)))
  gpuLapply(1:2, function(i) {
    m <- matrix(i)
    class(m) <- class(m)
    odd <- data.frame(`a b` = i, check.names = FALSE)
    list(attributes(m), names(transform(odd, `c d` = 1)), class(quantile(counts * i)), class(sort(counts * i)))
  })
})

case("fields of a test, knots of a spline and gaps in a recursive filter", {
  gpuLapply(1:2, function(i) {
    x <- sin(i * 1:8)
    gaps <- list(c(i, NaN, 1), c(i, -Inf, Inf, 1))
    list(
      names(ks.test(x, x + 0.1)), attr(splines::bs(x, 5), "knots"), attr(splines::ns(x, 2), "knots"),
      lapply(gaps, function(gap) is.nan(c(filter(gap, 0.5, "recursive"), filter(gap, rep(0.1, 9), "recursive"))))
    )
  })
})

case("crossprod heeds the names of its arguments until it is a primitive", {
  gpuSapply(1:2, function(i) c(crossprod(y = matrix(runif(4), 2), x = matrix(runif(4), 2))), .seed = 1)
})
