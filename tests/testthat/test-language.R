test_that("scratch memory does not grow with the length of a loop that makes temporaries", {
  needs_device()
  x <- seq(0, 1, length.out = 200)
  smooth <- function(i, steps) {
    v <- x * i
    for (step in seq_len(steps)) {
      kept <- v[v > mean(v) - 10]
      v <- cumsum(rev(kept)) / seq_along(kept)
    }
    sum(v)
  }
  scratch <- vapply(c(20, 200), function(steps) {
    expect_equal(gpuSapply(1:4, smooth, steps), sapply(1:4, smooth, steps))
    gpuLastRun()$scratch_bytes_per_element
  }, 0)
  expect_gt(scratch[1], 0)
  expect_lte(scratch[2], scratch[1])
})

test_that("one refusal names every call that cannot be compiled, each with a way out", {
  total <- 0
  helper <- function(x) sapply(x, readLines)
  f <- function(i) {
    plot(i)
    total <<- total + i
    withRestarts(helper(i), skip = function() Sys.time())
  }
  text <- conditionMessage(expect_error(gpuExplain(1:2, f), class = "gpuapply_unsupported"))
  for (part in c("`plot`", "`<<-` changes `total`", "`withRestarts`", "`Sys.time`", "`readLines`", "In `helper`")) {
    expect_match(text, part, fixed = TRUE)
  }
  expect_match(text, "Use tryCatch()", fixed = TRUE)
})

test_that("text that a device cannot build is refused only if it is used", {
  series <- function(i) hist(i * 1:9, c(0, 9, 18), plot = FALSE)$xname
  expect_error(gpuExplain(1:2, series), "holds text", class = "gpuapply_unsupported")
  expect_error(gpuExplain(1:2, function(i) paste(i, i) == "1 1"), "compared", class = "gpuapply_unsupported")
  expect_identical(gpuExplain(1:2, function(i) length(paste(i, i)))$result, "integer[1]")
})
