# Derivatives at the prompt. Inside FUN the prelude's forms of these functions run instead.

gpuGrad <- function(f) derivative_function("gradient", f, parent.frame(), sys.call())

gpuJacobian <- function(f) derivative_function("jacobian", f, parent.frame(), sys.call())

gpuHessian <- function(f) derivative_function("hessian", f, parent.frame(), sys.call())

# A function with the formals of `f`, in plain R that the compiler can read. It hands on only the arguments that were
# given, so that `f` works out its own defaults.
derivative_function <- function(kind, f, caller, call) {
  if (is.character(f) && length(f) == 1L && !is.na(f) && nzchar(f)) f <- get0(f, caller, mode = "function")
  formals <- if (is.function(f)) as.list(formals(args(f) %||% function(...) NULL))
  if (!length(formals)) stop_argument("`f` must be a function with an argument in which to differentiate.", call)
  given <- function(name) {
    if (name == "...") return(quote(base::list(...)))
    listed <- as.call(c(quote(base::list), stats::setNames(list(as.name(name)), name)))
    bquote(if (!base::missing(.(as.name(name)))) .(listed))
  }
  arguments <- as.call(c(quote(base::c), bquote(base::list(.(kind), .f)), lapply(names(formals), given)))
  scope <- list2env(list(.f = f, .derivative_at = .derivative_at), parent = baseenv())
  as.function(c(formals, bquote(base::do.call(.derivative_at, .(arguments), quote = TRUE))), scope)
}

.derivative_at <- function(.kind, .f, ...) {
  last_run <- state$last_run
  on.exit(state$last_run <- last_run)
  # The compiler points into the functions of the package that FUN is in, and at the calls of any other's.
  home <- topenv(environment(.f) %||% globalenv())
  if (isBaseNamespace(home)) home <- globalenv()
  scope <- list2env(list(kind = .kind, f = .f, args = list(...), derive = .derivative_once), parent = home)
  element <- eval(quote(function(i) base::do.call(derive, base::c(base::list(kind, f), args), quote = TRUE)), scope)
  withCallingHandlers(
    gpuLapply(1L, element, .progress = FALSE)[[1L]],
    gpuapply_elements_in_r = function(note) stop_underivable(note),
    gpuapply_runtime_error = function(error) stop(without_element(error)),
    gpuapply_warning = function(warning) {
      warning(without_element(warning))
      invokeRestart("muffleWarning")
    }
  )
}

# R runs this only for the words of a warning or an error.
.derivative_once <- function(.kind, .f, ...) .f(...)
