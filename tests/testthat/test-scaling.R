test_that("one device, two devices and two workers give identical results", {
  skip_if_not_installed("future")
  seen <- in_new_process(variables = c(two_devices(), R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)), {
    both <- Filter(function(id) grepl("Portable", getDeviceInfo(id)$platformName), getDeviceList()$id)
    setDevice(both[1])
    A <- matrix(seq_len(20 * 301) / 7, 20)
    # Workers must get what is on the device, which this host copy is not.
    resident <- gpuMatrix(A)
    resident[] <- 0
    dense <- function(j) c(sum(resident[, j]), rnorm(2))
    ragged <- function(i) runif(i %% 4L)
    failing <- function(i) if (i %% 100L == 0L) stop("bad ", i) else i
    run <- function(...) {
      list(
        dense = gpuSapply(1:301, dense, .seed = 1, ...), ragged = gpuSapply(1:301, ragged, .seed = 2, ...),
        devices = length(gpuLastRun()$device), single = gpuSapply(3L, ragged, .seed = 3, ...),
        error = tryCatch(gpuSapply(1:301, failing, ...), error = function(error) error$element)
      )
    }
    runs <- list(one = run(), two = run(.device = both), other = run(.device = both[2]))
    setDevice(both)
    runs <- c(runs, list(chosen = run(), uneven = run(.loading = c(1, 5)), idle = run(loading = c(0, 1))))
    cluster <- parallel::makeCluster(2)
    future::plan(future::cluster, workers = cluster)
    runs$workers <- run(.distribute = TRUE, .device = both[1])
    parallel::stopCluster(cluster)
    elsewhere <- "kernel void f(gAuto1 *x) {}"
    misplaced <- tryCatch(.kernel(elsewhere, "f", list(resident), .device = both[2]), error = conditionMessage)
    list(runs = runs, sums = apply(A, 2, sum), misplaced = misplaced)
  })
  one <- seen$runs$one
  expect_identical(one$dense[1, ], seen$sums)
  expect_identical(lengths(one$ragged), 1:301 %% 4L)
  expect_identical(one$error, 100L)
  results <- c("dense", "ragged", "single", "error")
  for (name in names(seen$runs)) expect_identical(seen$runs[[name]][results], one[results], label = name)
  for (name in c("two", "chosen", "uneven", "workers")) expect_identical(seen$runs[[name]]$devices, 2L)
  expect_match(seen$misplaced, "is on device")
})

test_that("captured data travels once to each worker", {
  needs_device()
  skip_if_not_installed("future")
  copies <- in_new_process(variables = c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)), {
    cluster <- parallel::makeCluster(2)
    future::plan(future::cluster, workers = cluster)
    sent <- 0
    # Only arguments count: newer versions of future also send their own frames along with their own functions.
    weigh <- function(message) if (is.list(message)) sent <<- sent + length(serialize(message$data$args, NULL))
    trace("sendData", bquote(.(weigh)(data)), print = FALSE, where = asNamespace("parallel"))
    assign("data", stats::runif(1e6), globalenv())
    assign("resident", gpuMatrix(data), globalenv())
    functions <- evalq(list(function(i) data[i] + data[1], function(i) resident[i] + resident[1]), globalenv())
    copies <- vapply(functions, FUN.VALUE = 0, function(f) {
      sent <<- 0
      stopifnot(identical(gpuSapply(1:5000, f, .distribute = TRUE), data[1:5000] + data[1]))
      sent / 8e6
    })
    parallel::stopCluster(cluster)
    copies
  })
  expect_equal(copies, c(2, 2), tolerance = 0.05)
})
