A <- matrix(c(1:59, 200), 20)
column_sum <- function(j, A) sum(A[, j])

test_that("a function sees the buffer, not the host copy", {
  needs_device()
  x <- gpuMatrix(A)
  expect_identical(gpuSapply(1:3, column_sum, x), colSums(A))
  x[] <- 1
  expect_identical(gpuSapply(1:3, column_sum, x), colSums(A))
  upload(x)
  expect_identical(gpuSapply(1:3, column_sum, x), rep(20, 3))
  expect_identical(gpuSapply(1:3, column_sum, gpuEmptMatrix(20, 3)), rep(0, 3))
})

test_that("a gpuMatrix can be captured, sit in a list, or be looped over", {
  needs_device()
  x <- gpuMatrix(A)
  data <- list(x = x)
  expect_identical(gpuSapply(1:3, function(j) sum(x[, j])), colSums(A))
  expect_identical(gpuSapply(1:3, function(j) sum(data$x[, j])), colSums(A))
  expect_identical(gpuSapply(x, sqrt), sapply(A, sqrt))
  expect_identical(gpuLapply(x, sqrt), lapply(A, sqrt))
  expect_identical(gpuVapply(x, sqrt, 0), vapply(A, sqrt, 0))
  expect_identical(gpuMapply(sqrt, x), mapply(sqrt, A))
  named <- `colnames<-`(A, c("a", "b", "c"))
  expect_identical(gpuApply(gpuMatrix(named), 2, sum), apply(named, 2, sum))
  expect_identical(gpuSapply(1:2, function(i, by) i * by[1], gpuMatrix(3)), c(3, 6))
})

test_that("other element types are converted once, and again after a change", {
  needs_device()
  for (type in gpuMagic.getAvailableType()) {
    x <- gpuMatrix(A, type)
    expect_identical(gpuSapply(1:3, column_sum, x), sapply(1:3, column_sum, download(x)[]), label = type)
  }
  used <- function() {
    gc()
    .Call(wrap__bytes_in_use, x@device)
  }
  with_copy <- used()
  x[] <- 2
  upload(x)
  expect_lt(used(), with_copy)
  expect_identical(gpuSapply(1:3, column_sum, x), rep(40, 3))
  expect_identical(gpuSapply(1:3, column_sum, x), rep(40, 3))
  expect_identical(used(), with_copy)
  .kernel("kernel void count(gAuto1 *x) { x[get_global_id(0)] += 1; }", "count", list(x))
  expect_identical(gpuSapply(1:3, column_sum, x), rep(60, 3))
})

test_that("single precision rounds as floats do, for plain and resident data", {
  needs_device()
  with_options(default.float = "float", code = {
    for (data in list(A / 10, gpuMatrix(A / 10), gpuMatrix(A / 10, "double"))) {
      sums <- gpuSapply(1:3, column_sum, data)
      expect_equal(sums, colSums(A / 10), tolerance = 1e-6)
      expect_identical(as.vector(download(gpuMatrix(sums, "float"))), sums)
    }
  })
})

test_that("R sees the same values when it replays an element or falls back", {
  needs_device()
  x <- gpuMatrix(A)
  x[] <- 0
  total <- function() sum(x * 2)
  expect_error(gpuSapply(1, function(i, y) stop("got ", total() + sum(y)), x), paste("got", 3 * sum(A)))
  refused <- function(value, y) as.double(sprintf("%f", value + total() + mean(y)))
  expect_equal(
    suppressMessages(gpuSapply(x, refused, x, .fallback = TRUE)), c(A) + 2 * sum(A) + mean(A), tolerance = 1e-6
  )
})

test_that("a write into a gpuMatrix is refused, but not one into a copy", {
  needs_device()
  x <- gpuMatrix(A)
  writers <- list(
    function(i, out) out[i] <- 1,
    function(i, out) out <- out + i,
    function(i, out) x[i, 1] <- 1,
    function(i, out) {
      view <- subRef(out, , i)
      view[1] <- 0
    }
  )
  for (f in writers) expect_error(gpuExplain(1:3, f, x), "Return the values", class = "gpuapply_unsupported")
  expect_s3_class(gpuExplain(1:3, writers[[1]], A), "gpuapply_explanation")
  copier <- function(i, out) {
    own <- out
    own[i] <- 0
    sum(own)
  }
  expect_identical(gpuSapply(1:3, copier, x), sum(A) - 1:3)
  expect_identical(download(x)[], A)
})
