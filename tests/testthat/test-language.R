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

test_that("R computes the elements that meet its odder rules for lists, names and functions", {
  needs_device()
  as_r <- function(f) {
    expect_message(values <- gpuLapply(1:2, f), class = "gpuapply_elements_in_r")
    expect_identical(values, lapply(1:2, f))
  }
  as_r(function(i) unlist(list(a = list(list(x = i), 2))))
  as_r(function(i) as.character(list(c(a = i))))
  as_r(function(i) replace(matrix(list(1, 2, 3, 4), 2), i, NULL))
  as_r(function(i) `attr<-`(c(a = i, b = 2), "dim", 2L))
  as_r(function(i) tryCatch(!character(i - 1), error = function(e) NA))
  as_r(function(i) {
    total <- if (i > 1) 3 else function(x) 0
    sum <- total
    tryCatch(sum(i), error = function(e) NA)
  })
})

test_that("R decides the type of repeated eigenvalues wherever the function could tell it", {
  needs_device()
  shown <- expression(
    is.complex(e$values), c(Re(e$values), Im(e$values)), (function() is.complex(2 * e$values[1]))(),
    {
      Mod <- is.complex # nolint: object_name_linter.
      Mod(e$values)
    },
    {
      for (k in 1:2) if (k == 2) return(is.complex(later)) else later <- e$values
    }
  )
  for (code in shown) {
    f <- function(i) NULL
    body(f) <- bquote({
      e <- eigen(outer(1:4, c(0.3, i, 2, 0.7)))
      .(code)
    })
    expect_identical(suppressMessages(gpuLapply(1:3, f)), lapply(1:3, f))
    expect_gt(gpuLastRun()$elements_in_r, 0)
  }
})

test_that("an array that grows becomes a vector, though R before 4.6 leaves the old dim on some", {
  needs_device()
  grown <- function(n) {
    v <- numeric(n)
    for (pass in 1:3) {
      dim(v) <- length(v)
      v["b"] <- 10
    }
    v
  }
  expect_identical(gpuLapply(c(2, 20), grown), lapply(c(2, 20), function(n) c(numeric(n), 10, 10, b = 10)))
})
