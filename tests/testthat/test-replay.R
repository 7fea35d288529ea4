# Outcomes are written by hand here, to reach what kernels report only rarely. No device is involved.

finish <- function(f, ..., stream = NULL) {
  task <- c(sapply_task(1:4, f, TRUE, TRUE), list(fixed = list()))
  outcome <- list(values = c(1, 0, 0, 4), width = 1, sets_seed = FALSE, ...)
  assemble(task, finish_in_r(task, list2env(list(stream = stream)), outcome), NULL)
}

event <- function(element, message, exact = FALSE) list(element = element, message = message, exact = exact)

test_that("a computed error gets R's text, class and fields", {
  f <- function(i) {
    warning("muffled")
    stop(errorCondition(paste("n =", i), class = "mine", size = 7))
  }
  expect_warning(error <- tryCatch(finish(f, error = event(3, "n = ")), error = identity), NA)
  expect_s3_class(error, c("mine", "gpuapply_runtime_error", "gpuapply_error", "error", "condition"), exact = TRUE)
  expect_identical(conditionMessage(error), "n = 3 (element 3)")
  expect_identical(error[c("element", "size")], list(element = 3L, size = 7))
})

test_that("the fixed message stands if the replay does not fail", {
  expect_error(finish(identity, error = event(2, "100% wrong")), "100% wrong (element 2)", fixed = TRUE)
})

test_that("each distinct warning is given once, in the order of the elements", {
  warnings <- list(event(1, "same", TRUE), event(2, "got "), event(3, "same", TRUE))
  given <- capture_warnings(finish(function(i) warning("got ", i), warnings = warnings))
  expect_identical(given, c("same (element 1)", "got 2 (element 2)"))
})

test_that("elements left to R draw from their own streams, and leave the caller's alone", {
  f <- function(i) runif(1)
  expected <- with_lent_streams(list(seed = 9), function(run_next) replicate(4, run_next(runif(1))))
  set.seed(1)
  before <- .Random.seed
  expect_message(
    result <- finish(f, left = c(2, 3), reason_left = event(2, "too rare"), stream = new_stream(9)),
    "R computed 2 elements.*too rare"
  )
  expect_identical(result, c(1, expected[2:3], 4))
  expect_identical(.Random.seed, before)
})

test_that("an error in an element left to R comes before a later one's", {
  error <- tryCatch(
    suppressMessages(finish(function(i) stop("early"), left = 2, error = event(4, "late", TRUE))),
    error = identity
  )
  expect_identical(conditionMessage(error), "early (element 2)")
})

test_that("draws that only R reaches still come from each element's own stream", {
  needs_device()
  late <- function(i) suppressWarnings(is.na(as.integer("a"))) + runif(1)
  in_r <- function(...) {
    values <- suppressMessages(gpuSapply(1:3, ...))
    expect_identical(gpuLastRun()$elements_in_r, 3)
    values
  }
  expect_identical(in_r(late, .seed = 2), 1 + gpuSapply(1:3, function(i) runif(1), .seed = 2))
  set.seed(1)
  twice <- c(in_r(late), in_r(late))
  expect_length(unique(twice), 6)
  set.seed(1)
  expect_identical(in_r(late), twice[1:3])
  seeding <- function(i) late(0) * 0 + c(set.seed(i), runif(1))
  expect_identical(in_r(seeding), sapply(1:3, seeding))
})
