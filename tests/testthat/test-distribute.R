with_plan <- function(..., code) {
  testthat::skip_if_not_installed("future")
  previous <- future::plan(...)
  on.exit(future::plan(previous))
  code
}

test_that("two workers give what one device gives", {
  needs_device()
  # As a script's would be, these are global, and so do not travel with the function.
  evalq(envir = globalenv(), {
    shared_sizes <- c(2L, 2L, 2L, 1L, 3L)
    shared_draw <- function(i) runif(shared_sizes[i])
    shared_default <- 7L
  })
  on.exit(rm("shared_sizes", "shared_draw", "shared_default", envir = globalenv()))
  draw <- evalq(function(i) shared_draw(i), globalenv())
  # Only the kernel that runs the first element again reads the global.
  rarely_global <- evalq(envir = globalenv(), function(i) {
    if (i > 1L) shared_default <- i
    shared_default
  })
  mixed <- function(i) if (i == 1L) 1L else if (i == 2L) 0.5 else c(i, i)

  with_plan(future::multisession, workers = 2, code = {
    expect_identical(gpuSapply(1:5, draw, .seed = 1, .distribute = TRUE), gpuSapply(1:5, draw, .seed = 1))
    expect_identical(gpuSapply(1:4, mixed, .distribute = TRUE), sapply(1:4, mixed))
    expect_length(gpuLastRun()$device, 2)
    expect_identical(gpuSapply(1:3, rarely_global, .distribute = TRUE), c(7L, 2L, 3L))

    set.seed(2)
    spread <- list(gpuSapply(1:3, draw, .distribute = TRUE), gpuSapply(1:3, sqrt, .distribute = TRUE), runif(1))
    set.seed(2)
    expect_identical(spread, list(gpuSapply(1:3, draw), sqrt(1:3), runif(1)))

    failing <- function(i) if (i > 3L) stop("bad ", i) else i
    expect_error(gpuSapply(1:5, failing, .distribute = TRUE), "bad 4 (element 4)", fixed = TRUE)
  })
})

test_that("a lost worker is a device error", {
  needs_device()
  skip_on_os("windows")
  skip_if_not_installed("future")
  skip_if_not(getDeviceInfo()$deviceType == "CPU")
  error <- in_new_process({
    cluster <- parallel::makeCluster(2)
    worker <- parallel::clusterEvalQ(cluster, Sys.getpid())[[2]]
    future::plan(future::cluster, workers = cluster)
    spin <- function(x) {
      while (x > 0) x <- x / 2 + 1
      x
    }
    system(sprintf("(sleep 2; kill -KILL %d)", worker), wait = FALSE)
    tryCatch(gpuSapply(0:1, spin, .distribute = TRUE), error = identity)
  }, c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)))
  expect_s3_class(error, "gpuapply_device_error")
  expect_match(conditionMessage(error), "worker was lost")
})

test_that("a forked plan is refused with the cure", {
  skip_on_os("windows")
  with_plan(future::multicore, workers = 2, code = {
    expect_error(gpuSapply(1:2, sqrt, .distribute = TRUE), "multisession", class = "gpuapply_device_error")
  })
})

test_that("pieces join as one run would have ended", {
  piece <- function(values, width = NULL, ...) list(values = values, width = width, seconds = numeric(5), ...)
  dense <- merge_pieces(list(piece(1:2, 2), piece(3:6, 2)))
  expect_identical(dense[c("values", "width")], list(values = 1:6, width = 2))
  ragged <- merge_pieces(list(piece(1:2, 1), piece(c(0.5, 1), 2), piece(list(NULL))))
  expect_identical(as_objects(ragged), list(1L, 2L, c(0.5, 1), NULL))
  failed <- merge_pieces(list(
    piece(1, 1, left = 1), piece(NULL, error = list(element = 2)), piece(NULL, error = list(element = 4), left = 3)
  ))
  expect_identical(failed[c("error", "left")], list(error = list(element = 2), left = 1))
})

test_that("workers see the caller's methods, and the values that R evaluated once", {
  needs_device()
  assign("length.doubled", evalq(function(x) 2L * length(unclass(x)), globalenv()), globalenv())
  before <- options(shared.shift = 100)
  on.exit({
    rm("length.doubled", envir = globalenv())
    options(before)
  })
  f <- evalq(function(i) length(structure(seq_len(i), class = "doubled")) + getOption("shared.shift", 0), globalenv())
  with_plan(future::multisession, workers = 2, code = {
    expect_identical(gpuSapply(1:4, f, .distribute = TRUE), sapply(1:4, f))
  })
})
