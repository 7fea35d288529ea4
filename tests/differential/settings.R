# The caller's options, and the compiler's choices, under which a batch of programs runs.

setting_choices <- list(
  scipen = c(0, 0, 0, 100, 2, -3),
  OutDec = c(".", ".", ".", ","),
  GPUAPPLY_SCHEDULE = c(
    "", "", "item", "local", "lockstep", "team", "team32", "team128", "groups", "tiled", "prepared", "lanes",
    "lanes4", "loop-lanes"
  ),
  GPUAPPLY_BUILD = c(rep("draft", 3), "wary", "", "terse", "terse", "optimised"),
  GPUAPPLY_DOUBTS = c("", "", "", "", 1:4)
)

draw_settings <- function(number) {
  set.seed(number, kind = "Mersenne-Twister")
  lapply(setting_choices, pick)
}

# Only for a child process, since nothing is put back.
apply_settings <- function(settings) {
  is_variable <- startsWith(names(settings), "GPUAPPLY_")
  do.call(Sys.setenv, settings[is_variable])
  options(settings[!is_variable])
}

without_passes <- function(work) {
  Sys.setenv(GPUAPPLY_PASSES = "none")
  on.exit(Sys.unsetenv("GPUAPPLY_PASSES"))
  work
}

# A class whose methods are in the workspace. The grammar has another, whose methods are inside the function.
graded <- function(value) structure(value, class = c("graded", "score"))
size_of <- function(x, ...) UseMethod("size_of")
size_of.default <- function(x, ...) length(x)
size_of.score <- function(x, by = 1L, ...) by * NextMethod() + 1L
size_of.graded <- function(x, ...) -NextMethod()
`[.graded` <- function(x, i) graded(rev(unclass(x))[i])
median.score <- function(x, na.rm = FALSE, ...) unclass(x)[1L] # nolint: object_name_linter.
