# Devices that fail, or have little memory or patience.

test_that("a kernel that no build accepts gives the log and the saved source", {
  seen <- in_child(list(attempt_with("reject-build", gpuSapply(c(1, 4, 9), sqrt)), works()), faulty())
  expect_device_error(seen[[1]], "the stand-in rejects this kernel")
  saved <- sub(".*saved in (.*[.]cl).*", "\\1", conditionMessage(seen[[1]]))
  expect_match(readLines(saved), "kernel void", all = FALSE)
  expect_true(seen[[2]])
})

test_that("a rejected kernel is replaced by the plainest one", {
  variables <- c(faulty("gpu,reject-build=1"), GPUAPPLY_SCHEDULE = "team", R_USER_CACHE_DIR = tempfile())
  seen <- in_child(variables = variables, {
    x <- 1:5000 / 2
    run <- function(f) list(values = gpuSapply(1:3, f), schedule = gpuLastRun()$schedule)
    list(rejected = run(function(i) sum(x * i)), accepted = run(function(i) sum(x + i)))
  })
  expect_identical(seen$rejected$values, sum(1:5000 / 2) * 1:3)
  expect_match(seen$accepted$schedule, "team")
  expect_no_match(seen$rejected$schedule, "team")
})

test_that("a cached binary that the driver refuses is built again", {
  cache <- c(R_USER_CACHE_DIR = tempfile())
  expect_true(in_child(works(), cache))
  expect_length(dir(cache, "[.]bin$", recursive = TRUE), 1)
  expect_true(in_child(works(), c(faulty("reject-binary"), cache)))
})

test_that("a failed allocation or launch is an error, and the next call works", {
  for (kind in c("", "gpu")) {
    seen <- in_child(variables = faulty(kind), {
      x <- as.double(1:1e5)
      faults <- c("fail-allocation", "fail-launch", "lose-device=2", "lose-device")
      lapply(faults, function(fault) {
        getDeviceList()
        list(error = attempt_with(fault, for (call in 1:2) gpuSapply(x, sqrt)), run = gpuLastRun(), works = works())
      })
    })
    patterns <- c("out of memory", "out of memory", "stopped responding", "stopped responding")
    for (k in seq_along(patterns)) {
      expect_device_error(seen[[k]]$error, patterns[k])
      expect_null(seen[[k]]$run)
      expect_true(seen[[k]]$works)
    }
  }
})

test_that("work is cut to fit a small device", {
  for (kind in c("", "gpu,")) {
    seen <- in_child(variables = faulty(paste0(kind, "memory=1000000,max-buffer=250000")), {
      x <- as.double(1:3e5)
      A <- matrix(x, 100)
      sorted <- function(n) sort(-seq_len(n) / 2)
      draw <- function(v) runif(1)
      list(
        results = same(gpuSapply(1:3e5, sqrt), sqrt(x)),
        scratch = same(gpuLapply(1:600, sorted), lapply(1:600, sorted)),
        items = same(gpuSapply(x, sqrt), sqrt(x)),
        slices = same(gpuApply(A, 2, sum), colSums(A)),
        ragged = same(gpuMapply(seq_len, rep(0:3, 2e4)), lapply(rep(0:3, 2e4), seq_len)),
        streams = same(gpuSapply(x, draw, .seed = 1), gpuSapply(1:3e5, draw, .seed = 1)),
        late_error = attempt(gpuSapply(x, function(v) if (v > 2e5) stop("at ", v) else v)),
        shared_input = attempt(gpuSapply(1:2, function(i) x[i])),
        one_element = attempt(gpuLapply(100000:100001, sorted)),
        smaller_again = same(gpuLapply(50:51, sorted), lapply(50:51, sorted)),
        works = works()
      )
    })
    for (name in c("results", "scratch", "items", "slices", "ragged", "streams", "smaller_again", "works")) {
      expect_true(seen[[name]], label = name)
    }
    expect_match(conditionMessage(seen$late_error), "at 200001 (element 200001)", fixed = TRUE)
    expect_device_error(seen$shared_input, "out of memory.*largest buffer")
    expect_device_error(seen$one_element, "out of memory.*one element needs")
  }
})

test_that("a long call stays under a GPU's watchdog, shows a bar and spins no core; one long element is named", {
  for (kind in c("", "gpu")) {
    seen <- in_child(variables = faulty(kind), {
      count <- ceiling(steps_per_second() * 1.5 / 1e4)
      watchdog <- if (getDeviceInfo()$deviceType == "GPU") "watchdog=2000" else ""
      shown <- function(code) paste(utils::capture.output(invisible(code), type = "message"), collapse = "")
      waiting_seconds <- function() as.double(strsplit(readLines("/proc/thread-self/schedstat"), " ")[[1]][1]) / 1e9
      gpuSapply(rep(1, 5000), busy)

      # Until the call is long enough for a bar, however fast the machine has become.
      repeat {
        # This also leaves a time for each element that is far too low for the next call.
        short <- shown(gpuSapply(rep(1, 5000), busy, .progress = TRUE))
        count <- 2 * count
        before <- c(waiting = waiting_seconds(), elapsed = proc.time()[["elapsed"]])
        long <- shown(values <- attempt_with(watchdog, gpuSapply(rep(1e4, count), busy, .progress = TRUE)))
        spent <- c(waiting_seconds(), proc.time()[["elapsed"]]) - before
        if (spent[["elapsed"]] > 2.3 || inherits(values, "error")) break
      }
      reported <- gpuLastRun()$seconds
      stuck <- attempt_with("watchdog=10", gpuSapply(c(1, 2e7), busy))
      c(mget(c("short", "long", "values", "spent", "reported", "stuck")), works = works())
    })
    expect_identical(seen$short, "")
    expect_match(seen$long, "[|]=+ +[|] +[0-9]+%")
    expect_equal(unique(seen$values), 2)
    expect_lt(seen$spent[["waiting"]], seen$spent[["elapsed"]] / 5)
    # On a GPU that includes the launch that was taken back.
    expect_gt(seen$reported[["kernel"]], 0.8 * (seen$spent[["elapsed"]] - seen$reported[["build"]]))
    expect_device_error(seen$stuck, "watchdog")
    expect_true(seen$works)
  }
})

test_that("a large result is made in two launches once its speed is known, and is the same", {
  seen <- in_child(
    {
      x <- c(seq_len(4e6 - 1), -1)
      run <- function() tryCatch(gpuSapply(x, function(v) sin(v) * sqrt(v)), warning = conditionMessage)
      run()
      warned <- run()
      x[4e6] <- 1
      counts <- growth(device_usage, values <- run())
      list(warned = warned, launches = counts[["launches"]], is_same = isTRUE(all.equal(values, sin(x) * sqrt(x))))
    },
    faulty("gpu")
  )
  expect_equal(seen, list(warned = "NaNs produced (element 4000000)", launches = 2, is_same = TRUE))
})
