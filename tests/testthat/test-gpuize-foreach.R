skip_if_not_installed("foreach")
foreach <- foreach::foreach
`%do%` <- foreach::`%do%`
`%dopar%` <- foreach::`%dopar%`
`%:%` <- foreach::`%:%`
when <- foreach::when

test_that("results are combined as foreach combines them", {
  needs_device()
  written <- function(...) paste0("(", toString(c(sapply(substitute(list(...))[-1L], deparse), ...)), ")")
  expect_as_plain(
    foreach(i = tens) %do% halved(i), foreach(i = tens, .combine = c) %do% halved(i),
    foreach(i = 1:3, .combine = "+", .init = 100, .final = sqrt, .inorder = FALSE) %do% halved(i),
    foreach(i = 1:3, .combine = c) %do% two_numbers(i), foreach(i = 1:205, .combine = rbind) %do% two_numbers(i),
    foreach(i = 1:3, .combine = "cbind", .init = 0) %do% two_numbers(i),
    foreach(i = 1L, .combine = rbind) %do% two_numbers(i), foreach(i = 1:3, .combine = list) %do% halved(i),
    foreach(i = 1:3, .combine = data.frame) %do% halved(i), foreach(i = NULL, .combine = c) %do% halved(i),
    foreach(i = 1:7, .combine = written, .multicombine = TRUE, .maxcombine = 3) %do% halved(i),
    foreach(i = NULL) %do% halved(i), foreach(i = 1:3, .combine = rbind) %do% data.frame(i, half = i / 2),
    foreach(i = 1:3) %do% if (i > 1) i, foreach(i = 1:3, .combine = cbind) %do% halved(i),
    foreach(i = 1:3, .combine = "-") %do% halved(i), foreach(i = NULL, .combine = "+") %do% halved(i)
  )
})

test_that("arguments are iterated as foreach iterates them", {
  needs_device()
  cells <- matrix(c(1, 2, 4, 8), 2)
  expect_as_plain(
    foreach(i = 1:3, j = 1:5, 1:2) %do% summed(i, j), foreach(i = iterators::icount(), j = 4:6) %do% summed(i, j),
    foreach(x = cells) %do% sum(x), foreach(x = iterators::iter(cells, by = "row")) %do% sum(x),
    foreach(x = data.frame(cells)) %do% sum(x), foreach(x = list(1, 2:3)) %do% sum(x), foreach::times(2) %do% diag(2)
  )
})

test_that("nested loops are one run", {
  needs_device()
  expect_as_plain(
    foreach(i = 1:3, .combine = cbind) %:% foreach(j = 1:2, .combine = c) %do% summed(i, j),
    foreach(i = 0:2) %:% foreach(j = seq_len(i), .combine = "+") %do% summed(i, j),
    foreach(i = 1:4) %:% when(i > 1) %:% foreach(j = 1:4, .combine = c) %:% when(j < i) %do% summed(i, j),
    foreach(k = 1:2) %:% foreach(i = k:2, .combine = rbind) %:% foreach(j = 1:2, .combine = c) %do% summed(i, j),
    foreach(i = NULL) %:% foreach(j = 1:2) %do% summed(i, j)
  )
})

test_that("%dopar% needs no workers, and gives each iteration its stream", {
  needs_device()
  skip_if_not_installed("doParallel")
  skip_if_not_installed("future.apply")
  doParallel::registerDoParallel(cores = 1)
  on.exit({
    doParallel::stopImplicitCluster()
    foreach::registerDoSEQ()
  })
  expect_as_plain(foreach(i = tens, .combine = c, .packages = "stats", .export = "halved") %dopar% halved(i))
  expect_identical(foreach(i = 1:3, .combine = c) %dopar% one_draw(i) |> gpuize(.seed = 7L), future_draws(3, 7L))
  expect_identical(gpuReplay(foreach(i = 1:3) %do% one_draw(i) |> gpuize(.seed = 7L), 2), future_draws(3, 7L)[2])
})

test_that("errors are handled as .errorhandling says", {
  needs_device()
  expect_as_plain(
    foreach(i = 2:4) %do% fails_at_three(i), foreach(k = 1:2) %:% foreach(i = k:(k + 1L)) %do% fails_at_three(i),
    foreach(i = 1:4, .errorhandling = "remove") %do% fails_at_three(i),
    foreach(i = c(3L, 1:4), .combine = rbind, .errorhandling = "remove") %do% fails_at_three(i)
  )
  passed <- foreach(i = 2:4, .errorhandling = "pass") %do% fails_at_three(i) |> gpuize()
  expect_identical(passed, foreach(i = 2:4, .errorhandling = "pass") %do% fails_at_three(i))
  expect_identical(gpuLastRun()$elements_in_r, 1)
  expect_warning(halves <- foreach(i = 2:4, .combine = c) %do% fails_at_three(i) |> gpuize(.on_error = "na"), "1 of 3")
  expect_identical(halves, c(1, NA, 2))
  expect_unhonoured(foreach(i = 1:2) %:% foreach(i = 1:3) %do% i |> gpuize(), "two variables")
  expect_unhonoured(foreach(i = 1:3, .verbose = TRUE) %do% i |> gpuize(), ".verbose")
  expect_unhonoured(foreach(i = 1:3, .options.RNG = 1) %do% i |> gpuize(), ".options.RNG")
  expect_unhonoured(foreach(i = 1:3, .combine = c) %do% i |> gpuize(.reduce = "sum"), ".reduce")
})

test_that("an iteration that may depend on the last is refused", {
  total <- 0
  running <- quote(foreach(i = 1:3, .combine = c) %do% (total <- total + i))
  expect_error(eval(call("gpuize", running)), "`total`", class = "gpuapply_unsupported")
  expect_error(foreach(i = 1:3) %do% (total[i] <- i) |> gpuize(), "`total`", class = "gpuapply_unsupported")
  expect_identical(suppressMessages(eval(call("gpuize", running, .fallback = TRUE))), c(1, 3, 6))
  expect_identical(total, 6)
  needs_device()
  expect_as_plain(foreach(i = 1:2) %do% {
    repeat {
      total <- i
      if (total > 0) break
    }
    total
  })
})

test_that("functions made in the caller's frame see what the body assigns there", {
  needs_device()
  i <- half <- 100
  inner <- function() i + half
  helper <- function() inner()
  gpuized <- gpuize(foreach(i = 1:3, .combine = c) %do% {
    half <- i / 2
    helper()
  })
  expect_identical(gpuized, c(1.5, 3, 4.5))
  apart <- local(function() i)
  expect_error(foreach(i = 1:3) %do% apart() |> gpuize(), "`apart`", class = "gpuapply_unsupported")
})
