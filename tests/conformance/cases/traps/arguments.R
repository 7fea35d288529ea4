# Arguments must reach the function that they are meant for, and in the state that R would hand them over.

case("an argument named loading reaches a function that has one", {
  gpuSapply(1:4, function(claim, loading = 0) claim * (1 + loading), loading = 0.25)
})

case("a vector named loading reaches a function that has no default for it", {
  gpuLapply(1:3, function(score, loading) score * loading, loading = c(0.5, 0.7))
})

case("a condition for subset reads the column, not the caller's variable", may_refuse = TRUE, {
  x <- c(5, 0, 0)
  frames <- list(data.frame(x = c(0, 2, 3)), data.frame(x = c(4, 1, 7)))
  gpuLapply(frames, subset, x > 1)
})

case("a new column for transform reads the column, not the caller's variable", may_refuse = TRUE, {
  x <- c(5, 0, 0)
  frames <- list(data.frame(x = c(0, 2, 3)), data.frame(x = c(4, 1, 7)))
  gpuLapply(frames, transform, y = 2 * x)
})

case("an expression for replicate is drawn afresh each time", may_refuse = TRUE, {
  gpuSapply(c(3, 3), replicate, runif(1), .seed = 42L)
})

case("three colons reach a function that is not exported", may_refuse = TRUE, {
  gpuSapply(1:3, function(i) stats:::Pillai(c(0.5, i), 2, 10))
})

case("an argument that names one with a default is not missing", {
  scaled <- function(x, by = 5) c(if (missing(by)) 0 else x * by, methods::hasArg(by))
  gpuSapply(1:4, function(i, by = 2) scaled(i, by))
})

case("an argument is missing only for the elements that have not assigned to it", {
  is_missing <- function(z) missing(z)
  gpuSapply(1:4, function(i, a) {
    if (i > 2) a <- 1
    c(is_missing(a), methods::hasArg(a))
  })
})

case("a missing argument that is passed on does not get the default of R's function", errors = TRUE, {
  gpuSapply(1:3, function(x, spread) dnorm(x, sd = spread))
})

case("a missing argument that is passed to a primitive is an error", errors = TRUE, {
  gpuSapply(1:3, function(x, a) is.null(a) + x)
})

case("a missing argument cannot be the value of a switch", errors = TRUE, {
  gpuSapply(1:3, function(i, a) is.null(switch(c("p", "q", "r")[i], p = a, 2)))
})

case("some functions take a missing argument as not given", {
  gpuLapply(1:3, function(i, a, b = a) c(round(i / 3, a), seq(1, i, by = a), rep(i, each = a), diag(2)[b, 1]))
})

case("match.arg keeps the names of its choices", {
  pick <- function(how = c(Mean = "mean", Median = "median")) match.arg(how)
  gpuLapply(1:2, function(i) c(pick(), pick("med"), pick(c("mean", "median")[i])))
})

case("do.call evaluates code that is among its arguments", may_refuse = TRUE, {
  gpuSapply(1:3, function(x) do.call(function(v) is.numeric(v), list(quote(x))))
})

case("R evaluates a call that reads one of the dots by its number", {
  code_of <- function(...) utf8ToInt(..1)
  gpuSapply(1:3, function(i) code_of("a") + i)
})
