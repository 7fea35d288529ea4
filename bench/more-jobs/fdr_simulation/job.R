# The false discovery proportion and the power of the Benjamini-Hochberg procedure, on 2,000 tests.

job <- list(
  elements = c(gpu = 5e4, cpu = 2000, tiny = 10),
  random = TRUE,
  inputs = function(m) list(effect = rep(c(0, 3), c(1800, 200))),
  fun = function(i, effect) {
    p <- 2 * pnorm(-abs(rnorm(length(effect), effect)))
    found <- p.adjust(p, "BH") < 0.1
    c(fdp = sum(found & effect == 0) / max(sum(found), 1), power = mean(found[effect > 0]))
  }
)
