bytes_in_use <- function() .Call(wrap__bytes_in_use, getDeviceIndex()[1])

test_that("a gpuMatrix is made from anything that as.matrix turns into numbers", {
  needs_device()
  x <- gpuMatrix(1:6)
  expect_s4_class(x, "gpuMatrix")
  expect_identical(methods::slotNames(x), c("data", "dimension", "type", "gpuAddress", "device"))
  expect_identical(list(x@type, x@device), list("double", getDeviceIndex()[1]))
  expect_identical(list(dim(x), nrow(x), ncol(x), length(x)), list(c(6L, 1L), 6L, 1L, 6L))
  expect_identical(as.matrix(x), matrix(1:6))
  expect_identical(as.vector(x), 1:6)
  expect_identical(as.vector(download(x), mode = NULL), as.double(1:6))
  expect_identical(download(gpuMatrix(data.frame(a = 1:2, b = c(TRUE, NA))))[], matrix(c(1, 2, 1, NA), 2))
  expect_identical(with_options(default.float = "float", code = gpuMatrix(1L)@type), "float")

  for (data in list("a", numeric(), NULL, factor(1), 1i, list(1), sum)) {
    expect_error(gpuMatrix(data), class = "gpuapply_argument_error")
  }
  expect_error(gpuMatrix(1, type = "short"), "\"ulong\"", class = "gpuapply_argument_error")
  for (device in list(0, 99, c(1, 1), "1")) expect_error(gpuMatrix(1, device = device), class = "gpuapply_error")
  for (f in list(upload, download, getSize)) expect_error(f(matrix(1)), "must be a gpuMatrix")
})

test_that("each element type has gpuMagic's size and conversions, and warns of what it cannot hold", {
  needs_device()
  types <- list(
    bool = list(1, c(1L, 254L, 44L, 0L)), char = list(1, c(1L, 254L, 44L, 0L)), half = list(2, c(1, 65534, 300, 0)),
    float = list(4, c(14260634 / 2^23, -2, 300, NaN)), double = list(8, c(1.7, -2, 300, NA)),
    int = list(4, c(1L, -2L, 300L, NA)), long = list(8, c(1, -2, 300, -2^63)), uint = list(4, c(1, 2^32 - 2, 300, 0)),
    ulong = list(8, c(1, 2^64, 300, 2^63))
  )
  expect_identical(gpuMagic.getAvailableType(), names(types))
  for (type in names(types)) {
    warnings <- capture_warnings(x <- gpuMatrix(c(1.7, -2, 300, NA), type))
    expect_length(warnings, if (type %in% c("float", "double", "int")) 0 else 1)
    expect_true(identical(as.vector(download(x)), types[[type]][[2]]), label = type)
    expect_identical(download(expect_silent(upload(download(x))))[], download(x)[])
    expect_identical(getSize(x), 4 * types[[type]][[1]])
    expect_equal(as.vector(download(expect_silent(gpuMatrix(1:100, type)))), 1:100)
  }
  expect_warning(x <- gpuMatrix(c(2^31, 1), "int"), "cannot hold 1 of", class = "gpuapply_warning")
  expect_identical(download(x)[, 1], c(NA, 1L))
  expect_warning(gpuMatrix(1e300, "float"), "cannot hold")
})

test_that("subscripts use the host copy, and only upload and download move values", {
  needs_device()
  A <- matrix(as.double(1:6), 2, dimnames = list(c("a", "b"), NULL))
  x <- gpuMatrix(A)
  expect_identical(
    list(x[3], x[2, 3], x["a", ], x[, 2], x[], x[, 2, drop = FALSE]),
    list(A[3], A[2, 3], A["a", ], A[, 2], A, A[, 2, drop = FALSE])
  )
  copy <- x
  x[] <- 0
  x[1] <- 1
  x[2, 1] <- 2
  x[, 3] <- 3
  x[1, ] <- x[1, ] + 10
  changed <- matrix(c(11, 2, 10, 0, 13, 3), 2)
  expect_identical(unname(x[]), changed)
  expect_identical(copy[], A)
  expect_identical(download(x)[], unname(A))
  expect_identical(upload(x), x)
  expect_identical(download(copy)[], changed)

  expect_error(x[1] <- "a", "numbers", class = "gpuapply_argument_error")
  expect_error(x[7] <- 1, "cannot grow", class = "gpuapply_argument_error")
  expect_identical(unname(x[]), changed)
})

test_that("slots that no longer fit the buffer are an error", {
  needs_device()
  x <- larger <- narrower <- gpuMatrix(1:4)
  x@data <- matrix(0)
  larger@dimension <- c(100L, 100L)
  narrower@type <- "float"
  expect_error(upload(x), "do not fit", class = "gpuapply_argument_error")
  expect_error(gpuSapply(larger, sqrt), "do not fit")
  expect_error(download(narrower), "do not fit")
})

test_that("an empty gpuMatrix has no host copy until it is downloaded", {
  needs_device()
  x <- gpuEmptMatrix(2, 3, "int")
  expect_identical(dim(x), 2:3)
  expect_error(x[1], "download")
  expect_error(x[1] <- 0, "download")
  expect_error(upload(x), "download")
  expect_output(print(x), "no host copy")
  expect_identical(download(x)[], matrix(0L, 2, 3))
  for (row in list(0, 1.5, NA, 1:2, "1")) expect_error(gpuEmptMatrix(row), class = "gpuapply_argument_error")
  expect_error(gpuEmptMatrix(2e9, 2e9), "out of memory", class = "gpuapply_device_error")
})

test_that("a gpuMatrix prints its shape, its place and a corner", {
  needs_device()
  shown <- capture.output(methods::show(gpuMatrix(matrix(1, 1024, 128))))
  expect_match(shown[1], "^A 1024 x 128 gpuMatrix of double \\(1.00 MB\\), on device [0-9]+$")
  expect_length(shown, 13)
})

test_that("the buffer is freed with the last copy of its object, and not by setDevice", {
  needs_device()
  gc()
  before <- bytes_in_use()
  x <- gpuMatrix(rep(2, 2^17))
  copy <- x
  rm(x)
  gc()
  setDevice(getDeviceIndex())
  expect_identical(bytes_in_use() - before, 2^20)
  expect_message(expect_invisible(gpuMagic.getMemUsage()), "Device [0-9]+ .*B used of .*B")
  expect_identical(download(copy)[2^17], 2)
  rm(copy)
  gc()
  expect_identical(bytes_in_use(), before)
})

test_that("after a restart a saved gpuMatrix works from its host copy, or says that it has none", {
  needs_device()
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(list(full = gpuMatrix(c(4, 9)), other = gpuMatrix(1:2, "int"), empty = gpuEmptMatrix(2)), file)
  seen <- in_new_process(variables = c(SAVED = file), {
    saved <- readRDS(Sys.getenv("SAVED"))
    failure <- function(code) tryCatch(code, error = identity)
    list(
      shown = capture.output(saved$full)[1], roots = gpuSapply(saved$full, sqrt), other = download(saved$other)[, 1],
      errors = list(failure(download(saved$empty)), failure(gpuSapply(saved$empty, sqrt)))
    )
  })
  expect_match(seen$shown, "not yet on a device")
  expect_identical(seen[c("roots", "other")], list(roots = c(2, 3), other = 1:2))
  for (error in seen$errors) {
    expect_s3_class(error, "gpuapply_device_error")
    expect_match(conditionMessage(error), "saved without a host copy")
  }
  means <- in_new_process(variables = c(no_drivers(), SAVED = file), {
    x <- readRDS(Sys.getenv("SAVED"))$full
    gpuSapply(x, function(value, x) value + mean(x), x, .fallback = TRUE)
  })
  expect_identical(means, c(10.5, 15.5))
})

test_that("a forked child can read the host copy, and leaves the buffer alone", {
  needs_device()
  skip_on_os("windows")
  x <- gpuMatrix(1:3)
  job <- parallel::mcparallel({
    seen <- list(x[2], tryCatch(download(x), error = identity), tryCatch(gpuMatrix(1), error = identity))
    rm(x)
    gc()
    seen
  })
  seen <- parallel::mccollect(job)[[1]]
  expect_identical(seen[[1]], 2L)
  for (error in seen[2:3]) expect_match(conditionMessage(error), "forked child")
  expect_identical(download(x)[, 1], c(1, 2, 3))
})

test_that("attaching the package masks neither nrow, ncol nor Matrix", {
  expect_false(any(c("nrow", "ncol", "Matrix") %in% getNamespaceExports("gpuapply")))
})

test_that("integer64 is refused wherever its bits would be taken for doubles", {
  needs_device()
  # As bit64 stores 5, whether or not that package is loaded.
  five <- structure(5 * 2^-1074, class = "integer64")
  refused <- function(code, text) expect_error(code, text, class = "gpuapply_argument_error")
  refused(gpuMatrix(five), "as.numeric")
  refused(gpuMatrix(list2DF(list(id = 1, ticket = five))), "data\\$ticket")
  x <- gpuMatrix(1)
  refused(x[1] <- five, "as.numeric")
  refused(.kernel("kernel void f(gAuto1 *x) {}", "f", list(five)), "as.numeric")
  refused(gpuEmptMatrix(1, five), "whole numbers")
  refused(gpuSapply(1, sqrt, .seed = five), "`.seed`")
  expect_identical(as.vector(download(gpuMatrix(table(c(1, 1, 2))))), c(2, 1))
})
