# Which launches are stopped, and which are left to finish. A call that hangs fails these.

test_that("the members of a team agree to stop for an earlier element's error", {
  for (schedule in c("team", "groups")) {
    error <- in_child(variables = c(faulty_with_teams(), GPUAPPLY_SCHEDULE = schedule), {
      weights <- 1:100 / 2
      attempt(gpuSapply(c(-1, Inf), function(x) {
        if (x < 0) stop("negative input")
        while (x > 1) x <- x / 2
        sum(weights * x)
      }))
    })
    expect_failure_of(error, "gpuapply_runtime_error", "negative input [(]element 1[)]")
  }
})

test_that("a lane that is yet to fail does not wait for an endless later one", {
  error <- in_child(variables = c(GPUAPPLY_SCHEDULE = "lanes"), {
    attempt(gpuSapply(c(4, Inf), function(x) {
      while (x > 1) x <- x / 2
      if (x == 1) stop("a power of two")
      x
    }))
  })
  expect_failure_of(error, "gpuapply_runtime_error", "a power of two [(]element 1[)]")
})

test_that("an error does not wait for an endless later element", {
  for (kind in c("", "gpu")) {
    # As a GPU, PoCL runs a group's work-items one after another, so the failing one comes first here too.
    seen <- in_child(variables = c(faulty(kind), two_threads), {
      halved <- function(x) {
        if (x < 0) stop("negative input")
        while (x > 1) x <- x / 2
        x
      }
      weights <- 1:5000 / 2
      summed <- function(x) sum(weights * halved(x))
      after_sorting <- function(x) halved(if (x < 0) sort(x * weights)[1] else x)
      growing <- function(x) {
        seen <- halved(min(x, 1))
        while (x > 1) seen <- c(seen, x)
        length(seen)
      }
      first <- function(schedule, f, X = c(-1, Inf)) {
        Sys.setenv(GPUAPPLY_SCHEDULE = schedule)
        attempt(gpuSapply(X, f))
      }
      list(
        first("item", halved), first("team", summed), first("groups", summed),
        first("lockstep", halved, c(-1, 1:3, Inf)),
        first("item", after_sorting), first("item", growing), first("item", halved, c(-1, rep(Inf, 1e5)))
      )
    })
    for (error in seen) expect_failure_of(error, "gpuapply_runtime_error", "negative input [(]element 1[)]")
  }
})

test_that("an error stops the endless launches that would follow, on its own device and on another", {
  seen <- in_child(variables = c(faulty("max-buffer=200000"), two_devices(), two_threads), {
    f <- function(i, bad) {
      if (i == bad) stop("bad input")
      x <- if (i > 3e4) Inf else 2
      while (x > 1) x <- x / 2
      x
    }
    gpuSapply(1:3e4, f, 0)
    own <- attempt(gpuSapply(1:6e4, f, 10))
    setDevice(1:2)
    list(own, attempt(gpuSapply(30000:30001, f, 3e4, loading = c(1, 1))))
  })
  for (error in seen) expect_failure_of(error, "gpuapply_runtime_error", "bad input")
})

test_that("Ctrl-C ends endless elements that fill the device while earlier results wait to be read", {
  for (kind in c("", "gpu")) {
    seen <- in_child(variables = c(faulty(kind), two_threads), {
      # The results are large enough for a GPU to download them beside its next launch.
      shrinker <- function(by) {
        function_of_x(bquote({
          while (x > 1) x <- x / .(by)
          x + 1:40
        }), globalenv())
      }
      vapply(lapply(2:4 + 0, shrinker), FUN.VALUE = NA, function(f) {
        stopped <- !is.na(seconds_to_interrupt(gpuSapply(c(1:2048, rep(Inf, 3000)), f), delay = 2))
        stopped && same(gpuSapply(1:3000 + 0, f), sapply(1:3000 + 0, f))
      })
    })
    expect_identical(seen, rep(TRUE, 3))
  }
})

test_that("a late launch runs once on a CPU, and on a GPU that cannot be stopped", {
  for (kind in c("", "gpu,deaf")) {
    seen <- in_child(variables = faulty(kind), {
      slow <- 1.5 * steps_per_second()
      quick <- rep(1, 2500)
      for (call in 1:3) gpuSapply(quick, busy)
      counts <- growth(device_usage, values <- gpuSapply(replace(quick, 56, slow), busy))
      list(launches = counts[["launches"]], values = values[55:56])
    })
    expect_equal(seen, list(launches = 1, values = c(sqrt(2), 2)))
  }
})

test_that("the reported seconds cover a first call, in which the driver builds", {
  seconds <- in_child(variables = c(POCL_CACHE_DIR = tempfile(), R_USER_CACHE_DIR = "/dev/null"), {
    getDeviceList()
    c(whole = system.time(gpuSapply(1:3, function(x) gamma(x / 7)))[["elapsed"]], gpuLastRun()$seconds)
  })
  expect_gt(sum(seconds[-1]), 0.7 * seconds[["whole"]])
})
