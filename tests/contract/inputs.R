# Each argument of each function, on awkward input.

#' Those in one group have one form, and so share a kernel.
awkward_inputs <- list(
  list(
    `NA` = c(2, NA, 1, 3, 0.5, 4), `NaN` = c(2, 1, NaN, 3, 0.5, 4), `Inf` = c(2, -Inf, 1, 3, Inf, 4),
    tied = c(2, 1, 2, 2, 1, 3)
  ),
  list(empty = numeric()),
  list(`named and empty` = c(a = 1)[0]),
  list(`NULL` = NULL),
  list(`length one` = 2, zero = 0, `one Inf` = Inf),
  list(`one NA` = NA_real_, `one NaN` = NaN),
  list(named = c(a = 2, b = 0.5, c = 1, d = 3, e = 1.5, f = 4)),
  list(matrix = matrix(c(2, 0.5, 1, 3, 1.5, 4), 3)),
  list(factor = factor(c("u", "w", "u", "v", "w", "u"))),
  list(integer = c(2L, 5L, 1L, 3L, 6L, 4L)),
  list(logical = c(TRUE, FALSE, TRUE, TRUE, NA, FALSE)),
  list(`one with a name` = c(a = 2)),
  list(`one in a matrix` = matrix(2)),
  list(`no rows` = matrix(0, 0, 2)),
  list(`one dimension` = array(c(2, 0.5, 1, 3, 1.5, 4), 6, list(letters[1:6])))
)

#' For each formal, a call in which it is the variable `input`. Every other one has its arguments by position.
input_calls <- function(name, sets) {
  if (!length(sets)) return(list())
  base <- sets[[1]]
  singles <- Filter(function(args) length(args) == length(base) + 1, sets)
  varied <- c(
    lapply(seq_along(base), function(at) replace(base, at, alist(input))),
    lapply(singles, function(args) replace(args, length(args), alist(input)))
  )
  Map(function(args, is_even) {
    placed <- if (is_even) by_position(name, args)
    call_of(name, if (is.null(placed)) args else placed)
  }, varied, seq_along(varied) %% 2 == 0)
}

#' Each set of ordinary arguments, by name and by position.
ordinary_calls <- function(name, sets) {
  lapply(unique(c(sets, Filter(length, lapply(sets, by_position, name = name)))), call_of, name = name)
}

#' What handlers see of `call`: whether it fails, how often it warns, and where the stream then stands.
handled_call <- function(call) {
  bquote((function() {
    warned <- 0L
    count <- function(w) {
      warned <<- warned + 1L
      invokeRestart("muffleWarning")
    }
    failed <- inherits(withCallingHandlers(try(.(call), silent = TRUE), warning = count), "try-error")
    c(failed, warned, runif(1))
  })())
}
