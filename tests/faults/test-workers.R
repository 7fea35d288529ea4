# The workers of `.distribute = TRUE` stop when their caller no longer waits for them.

test_that("Ctrl-C and an error in an earlier range both free the workers", {
  seen <- in_child(variables = c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)), {
    future::plan(future::multisession, workers = 2)
    halve <- function(x) {
      if (x < 0) stop("negative")
      while (x > 1) x <- x / 2
      x
    }
    # Busy workers would keep each later call waiting for good.
    run <- function(x) gpuSapply(x, halve, .distribute = TRUE)
    run(c(2, 4))
    list(
      is_interrupted = !is.na(seconds_to_interrupt(run(c(Inf, Inf)), delay = 1)), error = attempt(run(c(-1, Inf))),
      after = run(c(2, 4))
    )
  })
  expect_true(seen$is_interrupted)
  expect_failure_of(seen$error, "gpuapply_runtime_error", "negative")
  expect_identical(seen$after, c(1, 1))
})
