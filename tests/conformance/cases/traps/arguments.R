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
