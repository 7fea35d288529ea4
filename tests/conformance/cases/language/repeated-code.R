# Large code that recurs becomes one function of the kernel. These take every way into and out of one.

case("copies of a solver keep their own literals, results and warnings", warns = TRUE, {
  area <- function(scale, upper) integrate(function(x) exp(-scale * x^2), 0, upper)$value
  gpuSapply(c(0.5, 1, 4), function(s) {
    c(area(s, 1.5), area(2.5 * s, 3.5), suppressWarnings(sqrt(area(s, 2) - 0.8)), sqrt(area(s + 0.25, 2) - 0.8))
  })
})

case("the error of a later copy is its own", errors = TRUE, {
  root <- function(target) uniroot(function(b) integrate(dnorm, -6, b)$value - target, c(-3, 3))$root
  gpuSapply(c(0.3, 0.6), function(p) root(p) + root(p / 2) + root(2 * p))
})

case("copies draw in turn, grow their vectors, and leave by outer loops", tol = 1e-8, {
  walk <- function(n) {
    path <- numeric()
    while (length(path) < n) path <- c(path, median(sort(rexp(20 + length(path)))) + mad(runif(25)))
    path
  }
  gpuLapply(1:6, .seed = 3L, function(k) {
    total <- 0
    for (round in seq_len(k + 20)) {
      for (step in walk(k)) if (step > 1.3) return(c(total, round)) else total <- total + step
      for (step in walk(2L)) if (step > 1.2) break else total <- total - step
      for (step in walk(k %% 3L)) if (step > 1.3) return(c(total, -round)) else total <- total + step
    }
    total
  })
})
