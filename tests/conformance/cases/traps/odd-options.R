# Options that are not what their functions expect. R's functions differ in what they make of them.

case("an NA for a flag is R's error", errors = TRUE, {
  gpuSapply(1:2, function(i) sd(c(i, 3, NA), na.rm = NA))
})

case("an NA for a flag of native code is R's error", errors = TRUE, {
  gpuSapply(1:2, function(i) c(matrix(i * 1:4, 2, byrow = NA)))
})

case("a flag may be computed, or be a zero or a one", {
  gpuSapply(1:4, function(i) c(sum(c(i, NA), na.rm = i > 2), dnorm(i, log = i %% 2), mean(c(i, NA), na.rm = 1)))
})

case("apply simplifies only for TRUE", {
  gpuLapply(1:2, function(i) apply(i * diag(2), 1, sum, simplify = 1))
})

case("diag of one number with names has that number on it", {
  gpuLapply(2:3, function(i) diag(i, names = FALSE))
})

case("an operator takes its arguments by position, whatever their names", {
  gpuSapply(1:2, function(i) c(do.call("-", list(e2 = i, e1 = 10)), do.call("<", list(a = i, b = 2))))
})

case("a number is no separator", errors = TRUE, may_refuse = TRUE, {
  gpuSapply(1:2, function(i) paste("a", i, sep = 0))
})

case("a number is no class", errors = TRUE, {
  gpuLapply(1:2, function(i) `oldClass<-`(1:2, i))
})

case("an empty vector of numbers is no choice", errors = TRUE, {
  gpuSapply(1:2, function(i) rank(c(i, 1), ties.method = numeric()))
})

case("a factor is no operand of a product", errors = TRUE, {
  g <- gl(2, 1)
  gpuSapply(1:2, function(i) c(i, 1) %*% g)
})

case("sweeping a factor is R's error", errors = TRUE, may_refuse = TRUE, {
  g <- gl(2, 2)
  gpuLapply(1:2, function(i) sweep(g, i, 1))
})

case("quoted code has the class of its outer call", {
  gpuLapply(1:2, function(i) list(i, class(quote(x <- 1)), class(quote((1))), class(quote(if (a) b)), class(quote(f(1)))))
})
