# The permutation distribution of the log-rank statistic, for 600 patients in two arms.

logrank <- function(time, event, arm) {
  o <- order(time)
  event <- event[o]
  arm <- arm[o]
  expected <- rev(cumsum(rev(arm))) / rev(seq_along(arm))
  sum(event * (arm - expected)) / sqrt(sum(event * expected * (1 - expected)))
}

job <- list(
  elements = c(gpu = 2e5, cpu = 2e4, tiny = 30),
  random = TRUE,
  inputs = function(m) list(time = rexp(600), event = rbinom(600, 1, 0.7), arm = rep(0:1, 300)),
  fun = function(i, time, event, arm) logrank(time, event, sample(arm))
)
