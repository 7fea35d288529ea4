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

test_that("workers follow the caller's options and order of strings, and keep their own afterwards", {
  needs_device()
  d <- data.frame(x = 1:6, y = c(1, 3, NA, 6, 5, 9))
  words <- c("b", "A", "a", "B")
  sorted <- function(i) sort(words[-i])
  with_plan(future::multisession, workers = 2, code = {
    before <- options(na.action = "na.fail")
    collation <- Sys.getlocale("LC_COLLATE")
    on.exit({
      options(before)
      Sys.setlocale("LC_COLLATE", collation)
    })
    slope <- function(i) coef(lm(y * i ~ x, d))[[2]]
    expect_error(suppressMessages(gpuSapply(1:2, slope, .distribute = TRUE)), "missing values")
    expect_identical(future::value(future::future(getOption("na.action"))), "na.omit")
    # Under testthat the workers sort as C does.
    for (locale in c("C", "C.UTF-8")) if (nzchar(suppressWarnings(Sys.setlocale("LC_COLLATE", locale)))) {
      if (capabilities("ICU")) icuSetCollate(locale = if (locale == "C") "ASCII" else "root")
      expect_identical(gpuSapply(1:2, sorted, .distribute = TRUE), sapply(1:2, sorted))
    }
  })
})

test_that("workers see frames, dots, formulas and changed sequences as the caller has them", {
  needs_device()
  skip_if_not_installed("data.table")
  d <- data.frame(id = 1:20)
  data.table::set(d, 3L, "id", 100L)
  scaled <- function(by, ..., unused = stop("never")) {
    c <- 0
    gpuSapply(d$id, function(id, labels) sum(c(id, ...)) * by + sum(grepl("a", labels)), letters, .distribute = TRUE)
  }
  with_plan(future::multisession, workers = 2, code = expect_identical(scaled(2, 1, 4), (d$id[] + 5) * 2 + 1))
})

test_that("a parcel has each object once, and nothing that the function does not read", {
  size_of <- function(f, ...) {
    task <- with_dots(sapply_task(1:2, f, TRUE, TRUE), environment())
    settings <- list(distribute = TRUE, seed = NULL, stream = NULL, single_precision = FALSE, survives_errors = FALSE)
    request <- new_request(task, settings, NULL)
    explained <- explain_request(request)
    length(parcel_for(request, explained, "")$bytes)
  }
  analyse <- function(data, unread) {
    force(unread)
    totals <- function(values) size_of(function(j, x) x[j] + values[j] + data[j] + nchar(format(x[1])), x = values)
    totals(data)
  }
  expect_equal(analyse(runif(1e6), runif(1e6)), 8e6, tolerance = 0.1)
})
