# Arguments whose names both an entry point and FUN could take.

dotted_settings <- c(
  ".seed", ".fallback", ".progress", ".distribute", ".device", ".loading", ".macroParms", ".options", ".on_error",
  ".reduce"
)

# `entry` is the entry point, and `frame` its own. `caller` is where `call` was made.
settle_clashes <- function(frame, entry, call, caller) {
  is_given <- function(name) !eval(as.call(list(missing, as.name(name))), frame)
  own <- names(formals(frame$FUN))
  for (name in own[own %in% dotted_settings]) if (is_given(name)) {
    text <- "Both this function and `FUN` have an argument `%s`. Wrap `FUN` in a function that does not."
    stop_argument(sprintf(text, name), call)
  }
  if (is_given("loading") && "..." %in% names(formals(entry)) && (is_given(".loading") || takes_loading(frame, call))) {
    move_loading_to_dots(frame, entry, call, caller)
  }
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

# Matches the call again without that formal, which evaluates nothing and keeps the order and code of the arguments.
move_loading_to_dots <- function(frame, entry, call, caller) {
  formals <- formals(entry)
  call[[1L]] <- as.function(c(formals[names(formals) != "loading"], quote(environment())), baseenv())
  frame[["..."]] <- eval(call, caller)[["..."]]
  frame$loading <- "auto"
}
