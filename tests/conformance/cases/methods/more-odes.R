# Options, results and failures of deSolve's solvers.

case("rk4 and euler give the whole object, with outputs of several shapes", {
  model <- function(t, y, k, extra) list(-k * y + extra * sin(t), total = sum(y), y^2)
  gpuLapply(c(0.1, 0.5), function(k) {
    list(
      deSolve::rk4(c(a = 1, b = 2), seq(0, 2, 0.5), model, k, extra = 1),
      deSolve::euler(1:2, c(0, 0.1, 0.5), function(t, y, k) list(-k * y, 1, t), k),
      deSolve::ode(c(n = 1), 3:0, function(t, y, k) list(k * y), k, method = "rk4")
    )
  })
})

case("a model that draws is called as often as deSolve calls it", {
  noisy <- function(t, y, s) list(-y + rnorm(1, sd = s))
  chain <- function(t, y, p) list(y - rbinom(1, y, p) + 0, u = runif(1))
  gpuLapply(c(0.1, 0.3), function(s) {
    list(
      deSolve::ode(c(x = 1), 0:4 / 4, noisy, s, method = "euler"), deSolve::rk4(c(x = 1), 0:2, noisy, s),
      deSolve::ode(c(n = 100), 0:5, chain, s, method = "iteration"), runif(1)
    )
  }, .seed = 42L)
})

case("fixed steps between the output times", tol = 1e-12, {
  gpuSapply(c(0.1, 0.3), function(h) {
    deSolve::ode(c(n = 1), 0:3, function(t, y, r) list(r * y * (1 - y / 10)), 0.8, method = "euler", hini = h)[, "n"]
  })
})

case("a solution is read in the usual ways", tol = 1e-5, atol = 1e-6, {
  model <- function(t, y, p) list(c(-p$ka * y[["gut"]], p$ka * y[["gut"]] - 0.2 * y[["blood"]]), conc = y[[2]] / 5)
  gpuLapply(c(0.5, 2), function(ka) {
    out <- deSolve::lsoda(c(gut = 10, blood = 0), 0:6, model, list(ka = ka), rtol = 1e-8, atol = c(1e-8, 1e-9))
    list(
      out[, ], out[-1, c("time", "conc")], tail(out, 1), head(out, 2), data.frame(out), dim(out), colnames(out),
      apply(out[, -1], 2, max), colSums(out), diff(out[, 3]), out[out[, "time"] == 4, "blood"], inherits(out, "deSolve")
    )
  })
})

case("Robertson's reactions over ten decades", tol = 1e-4, atol = 1e-9, {
  model <- function(t, y, k) {
    list(c(-k * y[1] + 1e4 * y[2] * y[3], k * y[1] - 1e4 * y[2] * y[3] - 3e7 * y[2]^2, 3e7 * y[2]^2))
  }
  gpuSapply(c(0.04, 0.4), function(k) deSolve::ode(c(1, 0, 0), c(0, 10^(-2:7)), model, k, atol = 1e-12)[, -1])
})

case("a stiff problem that depends on time, by the method bdf", tol = 1e-4, atol = 1e-5, {
  gpuSapply(c(1, 1e3, 1e6), function(k) {
    deSolve::ode(c(y = 0), 0:10, function(t, y, k) list(-k * (y - cos(t))), k, method = "bdf")[, "y"]
  })
})

case("an intervention that starts at an output time, and a forcing by approxfun", tol = 1e-4, atol = 1e-5, {
  inflow <- approxfun(c(0, 3, 6, 10), c(0, 2, 1, 4), rule = 2)
  model <- function(t, y, start) {
    rate <- if (t >= start) 0.9 else 0.1
    list(inflow(t) - rate * y, rate = rate)
  }
  gpuSapply(c(0.3, 4.25), function(start) deSolve::ode(c(y = 1), seq(0, 10, 0.1), model, start)[, -1])
})

case("doses as a loop over solutions, with twenty compartments", tol = 1e-4, atol = 1e-5, {
  chain <- function(t, y, k) list(k * (c(0, y[-length(y)]) - y))
  gpuSapply(c(1, 3), function(k) {
    y <- numeric(20)
    for (dose in 1:3) {
      y[1] <- y[1] + 10
      y <- deSolve::ode(y, c(0, 2), chain, k)[2, -1]
    }
    y
  })
})

case("an ODE fitted by optim", tol = 1e-3, {
  growth <- function(t, n, p) list(p[1] * n * (1 - n / p[2]))
  Y <- 10 / (1 + 9 * exp(-0.7 * 0:10)) + matrix(rnorm(22, sd = 0.2), 11)
  gpuApply(Y, 2, function(y) optim(c(0.5, 8), function(p) sum((deSolve::ode(1, 0:10, growth, p)[, 2] - y)^2))$par)
})

case("a model that does not give a list", errors = TRUE, {
  gpuSapply(1:2, function(k) deSolve::ode(1, 0:1, function(t, y, k) -k * y, k)[2, 2])
})

case("events are R's or refused", may_refuse = TRUE, tol = 1e-4, {
  doses <- data.frame(var = "y", time = 1, value = 1, method = "add")
  gpuSapply(1:2, function(k) deSolve::ode(c(y = 1), 0:3, function(t, y, k) list(-k * y), k, events = list(data = doses))[, 2])
})

case("the counts of lsoda are R's or refused", may_refuse = TRUE, {
  gpuSapply(1:2, function(k) attr(deSolve::ode(c(y = 1), 0:3, function(t, y, k) list(-k * y), k), "istate"))
})

case("an epidemic that starts from one in a million, with a tolerance to match", tol = 1e-4, atol = 1e-9, {
  sir <- function(t, y, beta) list(c(-beta * y[1] * y[2], beta * y[1] * y[2] - 0.14 * y[2]))
  gpuSapply(c(0.5, 1.4), function(beta) deSolve::ode(c(1 - 1e-6, 1e-6), 0:70, sir, beta, atol = 1e-12)[, 3])
})

case("an infusion that lasts as long as a step may", tol = 1e-4, atol = 1e-4, {
  model <- function(t, y, start) list(3 * (t >= start && t < start + 1) - 0.2 * y)
  gpuSapply(c(2, 4.5), function(start) deSolve::ode(0, 0:8, model, start)[, 2])
})
