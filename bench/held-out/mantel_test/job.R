# The permutation distribution of the correlation between two matrices of distances among 80 sites.

job <- list(
  elements = c(gpu = 1e5, cpu = 5000, tiny = 20),
  random = TRUE,
  inputs = function(m) {
    sites <- matrix(runif(160), 80)
    list(space = unname(as.matrix(dist(sites))), genes = unname(as.matrix(dist(sites + rnorm(160, sd = 0.3)))))
  },
  fun = function(i, space, genes) {
    shuffled <- sample(nrow(space))
    below <- lower.tri(space)
    cor(space[below], genes[shuffled, shuffled][below])
  }
)
