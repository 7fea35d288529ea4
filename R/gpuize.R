# One verb for other people's loops. It finds the adapter for a call, and hands it that call's arguments.
#
# An *adapter* is a `function(job, ...)` whose other formals name the arguments that it honours, and `further` if it
# honours the call's `...`. It builds a task and gives it to `run_job()`. A package's adapters make a *family*:
#
#   loops     the adapter for each function, by name
#   harmless  the arguments that say only how to share out the work
#   settle    like an adapter, for arguments that all of its loops have; it runs first
#   forwards  gives the function to which a loop passes its `...`, and whose later arguments it thereby takes
#
# Any other argument that a call gives is an error.

gpuize <- function(expr, ...) {
  gpuized(substitute(expr), parent.frame(), list(...), sys.call())
}

# With `use`, the call is not run, and the result is `use(task, frame)`.
gpuized <- function(written, caller, options, call, use = NULL) {
  check_options(options, call)
  callCC(function(finish) {
    inspect <- if (!is.null(use)) function(task, frame) finish(use(task, frame))
    through_wrappers(written, caller, call, function(loop, code, scope) run_loop(loop, code, scope, options, inspect))
  })
}

option_defaults <- function() formals(gpuLapply)[-(1:3)]

check_options <- function(options, call) {
  labels <- names(options) %||% character(length(options))
  known <- names(option_defaults())
  if (all(labels %in% known) && !anyDuplicated(labels)) return()
  text <- "Each option of gpuize() is given once, by one of these names: %s."
  stop_argument(sprintf(text, toString(grep("^[.]", known, value = TRUE))), call)
}

families <- function() {
  list(
    base = base_family, purrr = purrr_family, furrr = furrr_family, future.apply = future_apply_family,
    parallel = parallel_family, pbapply = pbapply_family, BiocParallel = biocparallel_family,
    foreach = foreach_family, boot = boot_family
  )
}

# Which known loop `f` is, if any. A package that is not loaded cannot own it.
known_loop <- function(f) {
  if (!is.function(f)) return(NULL)
  for (package in Filter(isNamespaceLoaded, names(families()))) {
    family <- families()[[package]]()
    home <- asNamespace(package)
    name <- Find(function(name) identical(home[[name]], f), names(family$loops))
    if (!is.null(name)) return(list(f = f, name = name, package = package, home = home, family = family))
  }
  NULL
}

stop_unknown_loop <- function(code, f, call) {
  state$last_run <- NULL
  what <- sprintf("`%s`, which is not a call", shown(code))
  if (is.call(code)) {
    what <- sprintf("`%s()`, which here is %s", shown(code[[1L]]), whose_function(f))
  }
  listed <- function(label, names) strwrap(paste0(label, ": ", toString(names)), 110L, indent = 2L, exdent = 4L)
  loops <- lapply(families(), function(family) family()$summary %||% names(family()$loops))
  loops[["and any of those inside"]] <- unlist(lapply(wrappers, names))
  known <- unlist(Map(listed, names(loops), loops))
  stop_unsupported(sprintf("gpuize() does not know %s.", what), paste(c("It knows", known), collapse = "\n"), call)
}

whose_function <- function(f) {
  if (!is.function(f)) return("no function")
  if (isS4(f)) return("an S4 generic")
  if (is_users_function(f)) "your own function" else paste0(environmentName(environment(f) %||% baseenv()), "'s")
}

# A *job* is the `loop` with its `call`, the `caller`, a `frame` of arguments, the names of those `given`, and the
# `options`. Adapters add to it what `run_job()` describes.
run_loop <- function(loop, call, caller, options, inspect) {
  family <- loop$family
  adapter <- family$loops[[loop$name]]
  formals <- loop_formals(loop)
  matcher <- as.function(c(formals, quote(environment())), loop$home)
  frame <- with_argument_errors(call, eval(as.call(c(matcher, as.list(call)[-1L])), caller))
  given <- Filter(function(name) !eval(as.call(list(missing, as.name(name))), frame), names(formals))
  job <- list2env(c(loop, list(call = call, caller = caller, frame = frame, given = given, options = options)))
  job$inspect <- inspect
  honoured <- c(names(formals(adapter)), if (!is.null(family$settle)) names(formals(family$settle)), family$harmless)
  for (name in setdiff(given, c(honoured, if ("further" %in% honoured) "..."))) {
    stop_unhonoured(job, sprintf("`%s`", name))
  }
  if (!is.null(family$settle)) call_adapter(family$settle, job, names(formals))
  callCC(function(finish) {
    job$finish <- finish
    call_adapter(adapter, job, names(formals))
  })
}

loop_formals <- function(loop) {
  own <- formals(loop$f)
  target <- if (!is.null(loop$family$forwards) && "..." %in% names(own)) loop$family$forwards(loop$name)
  if (is.null(target)) return(own)
  more <- formals(loop$home[[target]])
  c(own, more[seq_along(more) > match("...", names(more)) & !names(more) %in% names(own)])
}

call_adapter <- function(adapter, job, available) {
  wanted <- names(formals(adapter))
  arguments <- sapply(intersect(wanted, available), as.name, simplify = FALSE)
  if ("further" %in% wanted) arguments$further <- quote(list(...))
  eval(as.call(c(adapter, job, arguments)), job$frame)
}

stop_unhonoured <- function(job, what, hint = "Leave it out.") {
  stop_argument(sprintf("gpuize() cannot honour %s in %s::%s(). %s", what, job$package, job$name, hint), job$call)
}

# The code that the call gives for an argument.
code_of <- function(job, name) eval(call("substitute", as.name(name)), job$frame)

# What `match.fun()` would make of an argument in the loop itself.
function_of <- function(job, name) {
  value <- eval(as.name(name), job$frame)
  if (is.function(value)) return(value)
  eval(as.call(list(function(FUN) match.fun(FUN), if (is.character(value)) value else code_of(job, name))), job$caller)
}
