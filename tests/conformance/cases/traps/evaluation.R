# R's functions force their arguments in an order of their own, and some force one twice. Draws make that visible.

case("cor draws y before x", {
  x <- rnorm(8)
  y <- rnorm(8)
  gpuSapply(1:3, function(i) cor(sample(x), sample(y)), .seed = 42L)
})

case("replace draws the values before the positions", {
  gpuSapply(1:3, function(i) replace(numeric(5), sample(5, 2), rnorm(2)), .seed = 42L)
})

case("tapply draws the groups before the data", {
  gpuSapply(1:3, function(i) tapply(rnorm(6), sample(rep(1:2, 3)), mean), .seed = 42L)
})

case("findInterval draws the breaks before the points", {
  gpuSapply(1:3, function(i) findInterval(runif(4), sort(runif(5))), .seed = 42L)
})

case("setNames draws the names before the values", {
  gpuLapply(1:3, function(i) setNames(runif(3), sample(c("a", "b", "c"))), .seed = 42L)
})

case("rep draws its arguments in the order in which they are written", {
  gpuLapply(1:3, function(i) rep(1:2, each = sample(4, 1), times = sample(3, 1)), .seed = 42L)
})

case("mapply draws MoreArgs before the vectors", {
  gpuSapply(1:3, function(i) {
    mapply(function(a, b, shift) a - b + shift, rnorm(2), runif(2), MoreArgs = list(shift = rexp(1)))
  }, .seed = 42L)
})

case("the inner subscript of a nested assignment is drawn twice", may_refuse = TRUE, {
  gpuSapply(1:4, function(i) {
    urns <- list(numeric(3), numeric(3))
    urns[[sample(2, 1)]][sample(3, 1)] <- runif(1)
    unlist(urns)
  }, .seed = 42L)
})

case("within keeps the columns that only a loop assigns to", {
  d <- data.frame(a = 1:2, s = 0, k = 0L)
  gpuLapply(21:23, function(n) within(d, for (k in 1:n) s <- k * a))
})

case("before R 4.4, a method reads the variables of its generic", may_refuse = TRUE, {
  k <- 1
  scaled <- function(x) {
    k <- 10
    UseMethod("scaled")
  }
  scaled.default <- function(x) x * k
  gpuSapply(1:3, function(i) scaled(i))
})

case("a method sets a variable that its generic has too", {
  scaled <- function(x) {
    n <- length(x)
    stopifnot(n > 0)
    UseMethod("scaled")
  }
  scaled.default <- function(x) {
    n <- 3
    x * n
  }
  gpuSapply(1:3, function(i) scaled(i))
})

case("a missing string takes the case of a switch that is named NA", {
  gpuSapply(c("a", NA, "z"), function(key) switch(key, a = 1, `NA` = 2, 3), USE.NAMES = FALSE)
})
