# Outcomes are written by hand here, to reach what kernels report only rarely. No device is involved.

finish <- function(f, ..., stream = NULL) {
  task <- c(sapply_task(1:4, f, TRUE, TRUE), list(fixed = list()))
  outcome <- list(values = c(1, 0, 0, 4), width = 1, sets_seed = FALSE, ...)
  assemble(task, finish_in_r(task, list2env(list(stream = stream, survives_errors = FALSE)), outcome), NULL)
}

event <- function(element, message, exact = FALSE) list(element = element, count = 1, message = message, exact = exact)

test_that("a computed error gets R's text, class and fields, after the element's warnings", {
  f <- function(i) {
    warning("first")
    stop(errorCondition(paste("n =", i), class = "mine", size = 7))
  }
  expect_warning(error <- tryCatch(finish(f, error = event(3, "n = ")), error = identity), "first")
  expect_s3_class(error, c("mine", "gpuapply_runtime_error", "gpuapply_error", "error", "condition"), exact = TRUE)
  expect_identical(conditionMessage(error), paste0("n = 3 (element 3)\n", replay_hint(3)))
  expect_identical(error[c("element", "size")], list(element = 3L, size = 7))
})

test_that("the fixed message is part of a refusal if the replay does not fail", {
  task <- c(sapply_task(1:4, identity, TRUE, TRUE), list(fixed = list()))
  refused <- finish_in_r(task, new.env(), list(sets_seed = FALSE, error = event(2, "100% wrong")))
  expect_identical(refused$failure, "refused")
  expect_match(refused$message, "Element 2 fails on a device (100% wrong)", fixed = TRUE)
})

test_that("each distinct warning is given once, in the order of the elements", {
  warnings <- list(event(1, "same", TRUE), event(2, "got "), event(3, "same", TRUE))
  given <- capture_warnings(finish(function(i) warning("got ", i), warnings = warnings))
  expect_identical(given, c("same (element 1)", "got 2 (element 2)"))
})

test_that("a kernel's counts go to the right texts, in whichever order the first element gave them", {
  counted <- list(replace(event(1, "few ..."), "count", 2), replace(event(1, "all ..."), "count", 10))
  worded <- lapply(list(event(1, "all 1"), event(1, "few 1")), replace, "count", 0)
  expect_identical(vapply(with_kernel_counts(worded, counted), `[[`, 0, "count"), c(10, 2))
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
  expect_identical(conditionMessage(error), paste0("early (element 2)\n", replay_hint(2)))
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

test_that("an error in the wording of a warning is raised, after the warnings before it", {
  f <- function(i) warning("got ", list(1)[[i]])
  warnings <- list(event(1, "got ..."), event(2, "also ..."))
  run <- function() tryCatch(finish(f, warnings = warnings, error = event(4, "late")), error = identity)
  given <- capture_warnings(error <- run())
  expect_identical(given, "got 1 (element 1)")
  expect_identical(conditionMessage(error), paste0("subscript out of bounds (element 2)\n", replay_hint(2)))
})

test_that("each element is run once, however many warnings it has and whatever their text", {
  runs <- 0
  f <- function(i) {
    runs <<- runs + 1
    for (text in c("", "first", "second", "first")) warning(text)
    i
  }
  warnings <- list(event(2, "..."), event(2, "..."))
  given <- capture_warnings(suppressMessages(finish(f, left = 2, warnings = warnings)))
  expect_identical(given, paste(c("", "first", "second"), "(element 2)"))
  expect_identical(runs, 1)
})

test_that("a warning whose text cannot be compiled is worded by R for each element", {
  needs_device()
  f <- function(i) {
    if (i > 1L) warning(strsplit("a b", c("", " ", "x")[i])[[1]][[2]])
    i
  }
  error <- tryCatch(suppressWarnings(suppressMessages(gpuSapply(1:3, f))), error = identity)
  expect_identical(error$element, 3L)
})

test_that("the last run is the one that ended last, and has R's share of the time", {
  needs_device()
  f <- function(i) {
    if (i > 2L) warning("the total is ", sum(gpuSapply(1:3, function(j) j * i)), Sys.sleep(0.1))
    i
  }
  suppressWarnings(suppressMessages(gpuSapply(1:4, f)))
  expect_identical(gpuLastRun()$elements_in_r, 2)
  expect_gt(gpuLastRun()$seconds[["r"]], 0.19)
  refused_after <- function(promise) gpuSapply(1:2, function(i) promise + Sys.time())
  expect_error(refused_after(gpuSapply(1, sqrt)), class = "gpuapply_unsupported")
  expect_null(gpuLastRun())
})

test_that("a model with no complete rows fails in R's words, and only that element is R's", {
  needs_device()
  slope <- function(k) coef(lm(ifelse(speed > k, dist, NA) ~ speed, cars))[[2]]
  expect_error(suppressMessages(gpuSapply(c(5, 30), slope)), "0 (non-NA) cases", fixed = TRUE)
  guarded <- function(k) tryCatch(slope(k), error = function(e) NA_real_)
  expect_equal(suppressMessages(gpuSapply(c(0, 5, 30), guarded)), sapply(c(0, 5, 30), guarded))
  expect_equal(gpuLastRun()$elements_in_r, 1)
})
