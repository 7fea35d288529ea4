# Runs expressions under the base part of the prelude and under R, and expects the same outcome.

source("load.R")

prelude <- load_prelude(c(
  "apply", "arrays", "binding", "complex", "cumulative", "elementary", "functionals", "gpumagic", "growth",
  "matrices", "operands", "predicates", "reductions", "rounding", "choosing", "sequences", "vectors"
))
prelude$.data_frame_matrix <- as.matrix

# The type of an empty result is found by a trial call, which may read past the end of its data.
in_trial <- FALSE
prelude$.at <- function(x, i, j = NULL) if (in_trial) c(model_bare(x), NA)[[1]] else model_at(x, i, j)
with_trial <- function(empty, value) {
  before <- in_trial
  on.exit(in_trial <<- before)
  in_trial <<- before || empty
  value
}
prelude$.generate <- function(n, f) with_trial(n == 0, model_generate(n, f))
prelude$.generate_matrix <- function(nrow, ncol, f) {
  cell <- function(i, j) if (in_trial) f(1L, 1L) else f(i, j)
  with_trial(nrow * ncol == 0, primitive_models$.generate_matrix(nrow, ncol, cell))
}

outcome <- function(expr, values, library) {
  warned <- character()
  note <- function(w) {
    warned <<- union(warned, conditionMessage(w))
    invokeRestart("muffleWarning")
  }
  set.seed(1)
  tryCatch(
    list(value = withCallingHandlers(eval(expr, values, library), warning = note), warnings = warned),
    error = function(e) list(error = conditionMessage(e))
  )
}

nan_pattern <- function(x) if (is.list(x)) lapply(x, nan_pattern) else if (is.double(x)) is.nan(x) else typeof(x)

#' Compares each expression in the block `exprs` for every combination of the lists of values in `...`.
expect_as_in_r <- function(exprs, ..., tolerance = 0) {
  choices <- list(..., unused = list(NULL))
  grid <- expand.grid(lapply(choices, seq_along))
  show <- function(x) paste(deparse(x), collapse = "")
  for (expr in as.list(substitute(exprs))[-1]) {
    differences <- character()
    for (row in seq_len(nrow(grid))) {
      values <- Map(`[[`, choices, grid[row, ])
      ours <- outcome(expr, values, prelude)
      theirs <- outcome(expr, values, globalenv())
      same <- identical(ours, theirs) || tolerance > 0 && identical(nan_pattern(ours), nan_pattern(theirs)) &&
        isTRUE(all.equal(ours, theirs, tolerance = tolerance))
      if (!same) differences <- c(differences, paste(show(values), "gives", show(ours), "for R's", show(theirs)))
    }
    testthat::expect(length(differences) == 0, paste(c(show(expr), head(differences, 3)), collapse = "\n  "))
  }
}

vectors <- list(
  c(2.5, -1, 4, 0), c(3L, 1L, 2L), c(TRUE, FALSE, TRUE), c(a = 1, b = NA, c = 3), c(NA, 2L), c(1, NaN, Inf),
  2, 3L, NA, numeric(), integer(), matrix(1:6, 2, dimnames = list(c("p", "q"), NULL))
)
matrices <- list(
  matrix(c(1, NA, 3, 4, 5, 9), 2), matrix(1:4, 2, dimnames = list(c("a", "b"), c("a", "b"))),
  matrix(1:6, 3, dimnames = list(r = c("a", "b", "c"), s = c("x", "y"))), matrix(c(TRUE, FALSE), 1), matrix(2.5),
  matrix(1:2, 2, dimnames = list(c("a", "b"), "x")), matrix(0, 0, 2)
)
arrays <- list(array(1:24, 2:4), array(1:12 / 2, c(2, 3, 2), list(i = c("a", "b"), j = NULL, k = c("x", "y"))))
flags <- list(FALSE, TRUE)
