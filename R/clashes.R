# Arguments whose names both an entry point and FUN could take.

first_settings <- c(".seed", ".fallback", ".progress", ".distribute", ".device", ".macroParms", ".options")

# Programs that are older than these may hand an argument of such a name to FUN.
later_settings <- c(".loading", ".on_error", ".reduce")

# `entry` is the entry point, and `frame` its own. `caller` is where `call` was made. This may change the frame's `...`,
# so it must come before the task is evaluated.
settle_clashes <- function(frame, entry, call, caller) {
  # Such as gpuReplicate() and the loops of gpuize(), which hand nothing of their own to FUN.
  if (!"..." %in% names(formals(entry))) return()
  is_given <- function(name) !eval(as.call(list(missing, as.name(name))), frame)
  own <- names(formals(frame$FUN))
  for (name in own[own %in% first_settings]) if (is_given(name)) {
    text <- "Both this function and `FUN` have an argument `%s`. Wrap `FUN` in a function that does not."
    stop_argument(sprintf(text, name), call)
  }
  moved <- Filter(is_given, own[own %in% later_settings])
  if (is_given("loading")) {
    has_other_weights <- is_given(".loading") && !".loading" %in% moved
    if (has_other_weights || takes_loading(frame, call)) moved <- c(moved, "loading")
  }
  if (length(moved)) move_to_dots(moved, frame, entry, call, caller)
}

takes_loading <- function(frame, call) {
  f <- frame$FUN
  own <- names(formals(args(f) %||% function(...) NULL))
  if ("loading" %in% own) return(TRUE)
  others <- Filter(nzchar, eval(quote(...names()), frame))
  arguments <- c(stats::setNames(rep(list(NA), length(others)), others), loading = the_argument)
  uses <- argument_use(f, arguments, NULL)
  if ("named" %in% uses) return(TRUE)
  if (!"..." %in% own || !length(uses)) return(FALSE)
  if (any(grepl("\\bloading\\b", deparse(body(f))))) return(TRUE)
  inform_loading_kept(call)
  FALSE
}

# Matches the call again without those formals, which evaluates nothing and keeps the order and code of the arguments.
move_to_dots <- function(moved, frame, entry, call, caller) {
  formals <- formals(entry)
  call[[1L]] <- as.function(c(formals[!names(formals) %in% moved], quote(environment())), baseenv())
  frame[["..."]] <- eval(call, caller)[["..."]]
  list2env(formals[moved], frame)
}
