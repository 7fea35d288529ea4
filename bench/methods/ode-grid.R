# An epidemic model fitted to daily counts of cases over a grid of transmission and recovery rates.

local({
  sir <- function(time, state, parms) {
    with(as.list(c(state, parms)), {
      infections <- beta * S * I / (S + I + R)
      list(c(-infections, infections - gamma * I, gamma * I))
    })
  }
  days <- 0:120
  start <- c(S = 99990, I = 10, R = 0)
  new_cases <- function(beta, gamma) {
    out <- deSolve::ode(y = start, times = days, func = sir, parms = c(beta = beta, gamma = gamma))
    -diff(out[, "S"])
  }

  set.seed(1)
  observed <- rpois(120, new_cases(0.3, 0.12))
  grid <- expand.grid(beta = seq(0.2, 0.5, length.out = 250), gamma = seq(0.05, 0.18, length.out = 200))

  list(
    X = seq_len(nrow(grid)),
    FUN = function(i) sum((new_cases(grid$beta[i], grid$gamma[i]) - observed)^2),
    draws = FALSE
  )
})
