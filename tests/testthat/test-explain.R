test_that("a call can be explained without running it", {
  weights <- 1:40 / 2
  f <- function(i) if (weights[i] > 0) stop("ran") else 1
  explained <- gpuExplain(1:3, f)
  expect_true("weights" %in% explained$inputs$name)
  expect_output(print(explained), "Schedule:")
  compiled <- expect_invisible(compileGPUCode(1:3, f))
  expect_match(compiled$gpu_code, compiled$kernel, fixed = TRUE)
})

test_that("the vocabulary holds R's own names, each once", {
  functions <- gpuFunctions()
  expect_true(all(c("sum", "if", "rnorm") %in% functions$name))
  expect_identical(anyDuplicated(functions$name), 0L)
})
