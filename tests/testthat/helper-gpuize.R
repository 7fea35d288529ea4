# The value and visibility of `code`, or its error.
value_or_error <- function(code, scope) tryCatch(withVisible(eval(code, scope)), error = identity)

# Each call gives the same under gpuize() as without, or the same error, and R computes none of its elements.
expect_as_plain <- function(..., .compare = testthat::expect_identical) {
  scope <- parent.frame()
  for (code in as.list(substitute(list(...)))[-1L]) {
    label <- deparse1(code)
    gpuized <- value_or_error(call("gpuize", code), new.env(parent = scope))
    in_r <- gpuapply::gpuLastRun()$elements_in_r
    plain <- value_or_error(code, new.env(parent = scope))
    if (inherits(plain, "error")) {
      testthat::expect_true(inherits(gpuized, "error"), label = label)
      if (!inherits(gpuized, "error")) next
      testthat::expect_identical(conditionMessage(gpuized), conditionMessage(plain), label = label)
      testthat::expect_true(all(setdiff(class(plain), "simpleError") %in% class(gpuized)), label = label)
    } else {
      .compare(gpuized, plain, label = label)
      testthat::expect_identical(in_r, 0, label = label)
    }
  }
}

expect_unhonoured <- function(code, name) {
  testthat::expect_error(code, name, fixed = TRUE, class = "gpuapply_argument_error")
}

# Functions that the tests share, so that few kernels are built.
halved <- function(x) x / 2
summed <- function(x, y) x + y
two_numbers <- function(x) c(low = x - 1, high = x + 1)
fails_at_three <- function(x) if (x == 3) stop("not three") else x / 2
one_draw <- function(x) x + stats::runif(1)
tens <- c(a = 10L, b = 20L, c = 30L)

future_draws <- function(n, seed) unlist(future.apply::future_lapply(seq_len(n), one_draw, future.seed = seed))
