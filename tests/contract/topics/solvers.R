# Calls of the solvers, and what can be compared of their results.

written_arguments <- c(written_arguments, list(
  nlm = alist(f = function(p) sum(cosh(p - 1)), p = pair),
  nlminb = alist(start = pair, objective = function(p) sum(cosh(p - 1))),
  optimHess = alist(par = pair, fn = function(p) sum(cosh(p - 1))),
  nls = alist(formula = y ~ a + x^b, data = frame, start = list(a = half, b = half))
))

for (solver in c("ode", "lsoda", "rk4", "euler")) {
  written_arguments[[paste0("deSolve::", solver)]] <- alist(
    y = pair, times = rising, func = function(t, y, k) list(-y * sum(k) / 8), parms = half
  )
}

# Rounded, because these agree with R only to the method's own tolerance.
viewed_through <- c(viewed_through, alist(
  optimHess = round(., 6),
  nlm = round(c(.$minimum, .$estimate), 3), nlminb = round(c(.$objective, .$par), 3),
  nls = round(c(coef(.), deviance(.)), 3), `deSolve::ode` = round(.[, ], 2), `deSolve::lsoda` = round(.[, ], 2)
))

# deSolve's C code reads the first of no tolerances, and at times crashes.
crashes_r <- function(call, input) {
  length(input) == 0L && grepl("lsoda[(].*(tol = |half, (, )?)input[)]", gsub(" +", " ", deparse1(call)))
}
