# The solvers' front ends, the model that they call and the matrix that they give. Tested against deSolve 1.34.

#' @makes deSolve @forces method func y times parms
`deSolve::ode` <- function(y, times, func, parms,
                           method = c(
                             "lsoda", "lsode", "lsodes", "lsodar", "vode", "daspk", "euler", "rk4", "ode23", "ode45",
                             "radau", "bdf", "bdf_d", "adams", "impAdams", "impAdams_d", "iteration"
                           ), ...) {
  if (!is.null(method) && !is.character(method)) .refuse("ode() is compiled for a 'method' that is given by name.")
  method <- if (is.null(method)) "lsoda" else match.arg(method)
  switch(method,
    lsoda = `deSolve::lsoda`(y, times, func, parms, ...),
    euler = ,
    rk4 = .ode_fixed_method(y, times, func, parms, method == "rk4", ...),
    iteration = .ode_iteration(y, times, func, parms, ...),
    ode23 = ,
    daspk = .refuse("ode() is not compiled for this method.", "Use the default method, or \"ode45\"."),
    .ode_other_method(y, times, func, parms, method, ...)
  )
}

#' @forces func y times parms
`deSolve::lsoda` <- function(y, times, func, parms, rtol = 1e-6, atol = 1e-6, jacfunc = NULL, jactype = "fullint",
                             rootfunc = NULL, verbose = FALSE, nroot = 0, tcrit = NULL, hmin = 0, hmax = NULL, hini = 0,
                             ynames = TRUE, maxordn = 12, maxords = 5, bandup = NULL, banddown = NULL, maxsteps = 5000,
                             dllname = NULL, initfunc = dllname, initpar = parms, rpar = NULL, ipar = NULL, nout = 0,
                             outnames = NULL, forcings = NULL, initforc = NULL, fcontrol = NULL, events = NULL,
                             lags = NULL, ...) {
  .ode_refuse_interruptions(events, rootfunc, lags)
  .ode_refuse_native(verbose, list(dllname, initfunc, rpar, ipar, outnames, forcings, initforc, fcontrol))
  if (!missing(nroot) || !missing(nout) || !missing(initpar)) .ode_refuse_native(FALSE, list(TRUE))
  if (!is.null(c(jacfunc, bandup, banddown)) || jactype != "fullint" || !missing(maxordn) || !missing(maxords)) {
    .refuse("lsoda() is not compiled with a Jacobian, bands or limits on the order.", "Leave them out.")
  }
  if (.rarely(!isTRUE(hmin == 0) || (!is.null(tcrit) && !isTRUE(tcrit >= max(times))))) {
    .leave_to_r("lsoda() has a least step, or a 'tcrit' before the last time.")
  }
  problem <- .ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms, ...))
  .ode_adaptive(problem, "lsoda", TRUE, rtol, atol, hmax, hini, maxsteps)
}

# Methods that control their error as lsoda() does, so that one solver stands for all.
.ode_other_method <- function(y, times, func, parms, method, ..., rtol = 1e-6, atol = 1e-6, hmax = NULL, hini = 0,
                              maxsteps = 5000, ynames = TRUE, events = NULL, rootfunc = NULL, lags = NULL) {
  .ode_refuse_interruptions(events, rootfunc, lags)
  .ode_refuse_others(...)
  type <- switch(method, ode45 = "rk", radau = "radau5", lsodes = , lsodar = , vode = method, "lsode")
  takes_stiff <- switch(method, ode45 = , adams = , bdf_d = , impAdams_d = FALSE, TRUE)
  problem <- .ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms))
  if (.rarely(.at(problem$times, 1L) > .at(problem$times, 2L))) .leave_to_r("An ODE is solved backwards in time.")
  .ode_adaptive(problem, type, takes_stiff, rtol, atol, hmax, hini, maxsteps)
}

.ode_fixed_method <- function(y, times, func, parms, is_rk4, ..., hini = 0, ynames = TRUE, events = NULL) {
  .ode_refuse_interruptions(events, NULL, NULL)
  .ode_refuse_others(...)
  force(parms)
  problem <- .ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms))
  if (!missing(hini)) return(.ode_result(problem, .ode_short_steps(problem, is_rk4, hini), "rk", NULL))
  cells <- .ode_with_outputs(problem, .ode_whole_steps(problem, is_rk4), FALSE)
  .ode_result(problem, cells, "rk", .ode_fixed_counts(problem, is_rk4, 0L))
}

.ode_at_each_time <- function(problem, is_rk4) {
  cells <- .ode_with_outputs(problem, .ode_whole_steps(problem, is_rk4), is_rk4)
  .ode_result(problem, cells, "rk", .ode_fixed_counts(problem, is_rk4, NA_integer_))
}

#' @forces y times func
`deSolve::rk4` <- function(y, times, func, parms, verbose = FALSE, ynames = TRUE, dllname = NULL, initfunc = dllname,
                           initpar = parms, rpar = NULL, ipar = NULL, nout = 0, outnames = NULL, forcings = NULL,
                           initforc = NULL, fcontrol = NULL, ...) {
  .ode_refuse_native(verbose, list(dllname, initfunc, rpar, ipar, outnames, forcings, initforc, fcontrol))
  if (!missing(nout) || !missing(initpar)) .ode_refuse_native(FALSE, list(TRUE))
  force(parms)
  .ode_at_each_time(.ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms, ...)), TRUE)
}

#' @forces y times func
`deSolve::euler` <- function(y, times, func, parms, verbose = FALSE, ynames = TRUE, dllname = NULL, initfunc = dllname,
                             initpar = parms, rpar = NULL, ipar = NULL, nout = 0, outnames = NULL, forcings = NULL,
                             initforc = NULL, fcontrol = NULL, ...) {
  .ode_refuse_native(verbose, list(dllname, initfunc, rpar, ipar, outnames, forcings, initforc, fcontrol))
  if (!missing(nout) || !missing(initpar)) .ode_refuse_native(FALSE, list(TRUE))
  force(parms)
  .ode_at_each_time(.ode_problem(y, times, func, ynames, function(t, state) func(t, state, parms, ...)), FALSE)
}

.ode_refuse_interruptions <- function(events, rootfunc, lags) {
  if (!is.null(events) || !is.null(rootfunc) || !is.null(lags)) {
    .refuse(
      "An ODE is not compiled with events, roots or lags.",
      "Solve from one event to the next in a loop, and change the state in between."
    )
  }
}

.ode_refuse_native <- function(verbose, options) {
  if (verbose) .refuse("An ODE solver cannot print from a device.")
  for (option in options) {
    if (!is.null(option)) {
      .refuse(
        "An ODE is not compiled with 'forcings' or the other options of a model in C or Fortran.",
        "Write the model in R, and call a function made by approxfun() for each forcing."
      )
    }
  }
}

.ode_refuse_others <- function(...) {
  if (...length() > 0L) {
    .refuse("ode() is not compiled with this argument for this method.", "Pass what the model needs in 'parms'.")
  }
}

# The model is called once here, as deSolve does, to learn its outputs. `model(t, state)` gives the derivatives as
# `slope` and the further `outputs`, both bare.
.ode_problem <- function(y, times, func, ynames, call_model) {
  if (!is.function(func)) .refuse("An ODE is compiled only for a model that is an R function.")
  if (!is.numeric(y) || !is.numeric(times) || is.object(y) || is.object(times) || !is.null(dim(y))) {
    .refuse("An ODE is compiled for 'y' and 'times' that are plain numeric vectors.")
  }
  n <- length(y)
  if (.rarely(n == 0L || length(times) < 2L || .count(!is.finite(times)) > 0L)) {
    .leave_to_r("An ODE has no states, or lacks two finite times.")
  }
  labels <- names(y)
  start <- as.double(.bare(y))
  times <- as.double(.bare(times))
  first <- call_model(.at(times, 1L), setNames(start, labels))
  if (!is.list(first)) stop("Model function must return a list\n")
  named_outputs <- unlist(first[-1L])
  width <- length(named_outputs)
  parts <- function(value) {
    outputs <- as.double(unlist(value[-1L], use.names = FALSE))
    slope <- value[[1L]]
    if (.rarely(!is.double(slope) || length(slope) != n || length(outputs) != width)) {
      .leave_to_r("The model of an ODE does not give one double for each state, or its outputs vary in number.")
    }
    slope <- as.double(.bare(slope))
    list(slope = .generate(n, function(i) .at(slope, i)), outputs = .generate(width, function(i) .at(outputs, i)))
  }
  list(
    start = start, times = times, first = parts(first), labels = labels, named_outputs = named_outputs,
    items = first[-1L], model = function(t, state) parts(call_model(t, if (ynames) setNames(state, labels) else state))
  )
}

# A row for each time, with room for the states and the outputs.
.ode_cells <- function(problem) {
  columns <- 1L + length(problem$start) + length(problem$named_outputs)
  .generate_matrix(length(problem$times), columns, function(i, j) .at(problem$times, i))
}

# `counts` is NULL where the steps are not deSolve's own.
.ode_result <- function(problem, cells, type, counts) {
  n <- length(problem$start)
  outputs <- problem$named_outputs
  dimnames(cells) <- list(NULL, c(
    "time", if (is.null(problem$labels)) as.character(seq_len(n)) else problem$labels,
    if (is.null(names(outputs))) as.character(n + seq_along(outputs)) else names(outputs)
  ))
  absent <- .unsupported(
    "The solver's counts in the attributes of an ODE's solution are not compiled. Return out[, ] or as.data.frame(out)."
  )
  attr(cells, "istate") <- if (is.null(counts)) absent else counts
  if (type != "rk" && type != "iteration") attr(cells, "rstate") <- absent
  attr(cells, "lengthvar") <- if (length(problem$items) == 0L) n else c(n, lengths(problem$items))
  for (item in problem$items) if (!is.null(dim(item))) attr(cells, "dimvar") <- absent
  class(cells) <- c("deSolve", "matrix")
  attr(cells, "type") <- type
  cells
}
