# The likelihood of a three-state hidden Markov model for 1,000 counts, over a grid of persistences.

job <- list(
  elements = c(gpu = 5e4, cpu = 1000, tiny = 6),
  inputs = function(m) {
    list(counts = rpois(1000, rep(c(2, 8, 20, 8), each = 250)), stay = seq(0.5, 0.999, length.out = m))
  },
  fun = function(i, counts, stay) {
    transition <- matrix((1 - stay[i]) / 2, 3, 3)
    diag(transition) <- stay[i]
    belief <- rep(1 / 3, 3)
    total <- 0
    for (count in counts) {
      belief <- drop(belief %*% transition) * dpois(count, c(2, 8, 20))
      total <- total + log(sum(belief))
      belief <- belief / sum(belief)
    }
    total
  }
)
