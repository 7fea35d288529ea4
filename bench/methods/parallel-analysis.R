# Horn's parallel analysis: the eigenvalues that 20 items show by chance in a sample of 300.

list(
  X = seq_len(20000),
  FUN = function(replicate) {
    noise <- matrix(rnorm(300 * 20), nrow = 300)
    eigen(cor(noise))$values
  },
  draws = TRUE
)
