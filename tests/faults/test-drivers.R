# Drivers that do no more than OpenCL promises, or less.

test_that("work that a driver skips is noticed under every schedule, and done by the plainest kernel", {
  # Which launch is skipped: a product's is the first, as is that of shared work, and groups have one for each phase.
  skipped <- list(item = 1, lockstep = 1, team = 1, groups = 1, groups = 2, tiled = 1, prepared = 1)
  for (kind in c("", "gpu")) {
    for (at in seq_along(skipped)) {
      has_teams <- kind == "gpu" && names(skipped)[at] %in% c("team", "groups")
      driver <- if (has_teams) faulty_with_teams() else faulty(kind)
      variables <- c(driver, GPUAPPLY_SCHEDULE = names(skipped)[at], FAULT = paste0("skip-launch=", skipped[at]))
      seen <- in_child(variables = variables, {
        f <- function(j, A) sum(A[, j]) * sum(A)
        if (Sys.getenv("GPUAPPLY_SCHEDULE") == "tiled") f <- function(j, A) A %*% A[, j]
        A <- matrix(1:1600 + 0, 40)
        list(
          before = same(gpuSapply(1:40, f, A), sapply(1:40, f, A)),
          after = attempt_with(Sys.getenv("FAULT"), same(gpuSapply(1:40, f, A + 1), sapply(1:40, f, A + 1)))
        )
      })
      expect_identical(seen, list(before = TRUE, after = TRUE), label = paste(kind, names(skipped)[at]))
    }
  }
})

test_that("a driver that skips every kernel gives an error and not the last call's results", {
  seen <- in_child(list(works(), attempt_with("skip-launch", gpuSapply(c(4, 9, 16), sqrt)), works()), faulty())
  expect_device_error(seen[[2]], "without computing all of its elements")
  expect_identical(seen[-2], list(TRUE, TRUE))
})

test_that("a kernel that is rejected only once it is asked for is replaced by the plainest one", {
  seen <- in_child(variables = c(faulty("reject-kernel=1"), GPUAPPLY_SCHEDULE = "team"), {
    x <- 1:5000 / 2
    list(same(gpuSapply(1:3, function(i) sum(x * i)), sum(x) * 1:3), gpuLastRun()$schedule)
  })
  expect_identical(seen, list(TRUE, "one work-item per element"))
})

test_that("the plainest kernel gives exact powers too", {
  seen <- in_child(gpuSapply(1:40, function(k) 4^(k + 0.5)), faulty("gpu,reject-build=1"))
  expect_identical(seen, 2^(2 * 1:40 + 1))
})

test_that("a launch that asks too much gets smaller groups or a plainer kernel, and the device is not lost", {
  seen <- in_child(variables = c(faulty_with_teams("largest-group=8"), GPUAPPLY_SCHEDULE = "team"), {
    x <- 1:5000 / 2
    kept <- gpuMatrix(1:3)
    list(
      items = same(gpuSapply(x, sqrt), sqrt(x)), team = same(gpuSapply(1:3, function(i) sum(x * i)), sum(x) * 1:3),
      none = attempt_with("largest-group=0", works()), kept = as.vector(download(kept)),
      lost = attempt_with("lose-at-launch=1", works()), works = works()
    )
  })
  expect_true(seen$items && seen$team && seen$works)
  expect_device_error(seen$none, "too few registers")
  expect_equal(seen$kept, 1:3)
  expect_device_error(seen$lost, "stopped responding")
})

test_that("a device whose clock counts in other units is timed by the host's", {
  seconds <- in_child(variables = faulty("slow-clock=42"), {
    gpuSapply(c(1, 1), busy)
    c(whole = system.time(gpuSapply(c(1e8, 1), busy))[["elapsed"]], gpuLastRun()$seconds)
  })
  expect_gt(seconds[["kernel"]], seconds[["whole"]] / 4)
})

test_that("hundreds of inputs need few arguments, and the largest stay where they are", {
  seen <- in_child(variables = pedantic(), {
    wide <- as.data.frame(matrix(1:9000 / 2, 20))
    wide[1:5] <- lapply(1:5, function(k) c(NA, 1:19 * k))
    numbers <- stats::setNames(c(as.list(1:60 / 4), as.list(-(1:60))), paste0("n", 1:120))
    long <- lapply(1:100, function(k) seq_len(1e4 + k) / 2)
    scope <- list2env(c(numbers, stats::setNames(long, paste0("x", 1:100)), resident = gpuMatrix(1:1e5 / 2)))
    terms <- c(paste0("x", 1:100, "[x]"), names(numbers), "resident[x]")
    many <- function_of_x(str2lang(paste0("c(", toString(terms), ")")), scope)
    counts <- growth(pedantic_counts, values <- attempt(gpuSapply(c(1, 1e4), many)))
    scope$resident <- 1:1e5 / 2
    row <- function(i) sum(wide[i, ])
    list(
      row = same(gpuSapply(1:3, row), sapply(1:3, row)), counts = counts, long = sum(lengths(long)) * 8,
      values = values, expected = sapply(c(1, 1e4), many)
    )
  })
  expect_true(seen$row)
  expect_identical(seen$values, seen$expected)
  expect_gt(seen$counts[["in_place"]], 0.9 * seen$long)
  expect_lt(seen$counts[["read"]], 1e5)
})

test_that("packed inputs reach a product, shared work and single precision", {
  seen <- in_child(variables = pedantic(), {
    numbers <- stats::setNames(as.list(1:110 / 4), paste0("n", 1:110))
    scope <- list2env(c(numbers, list(A = matrix(1:400 %% 7, 20))))
    f <- function_of_x(str2lang(paste("A %*% A[, x] + sum(A) +", paste(names(numbers), collapse = " + "))), scope)
    run <- function(schedule) {
      Sys.setenv(GPUAPPLY_SCHEDULE = schedule)
      if (same(gpuSapply(1:20, f), sapply(1:20, f))) gpuLastRun()$schedule else "wrong"
    }
    c(run("tiled"), run("prepared"), {
      gpuMagic.setOptions(default.float = "float")
      run("item")
    })
  })
  expect_identical(substr(seen, 1, 11), c("a tiled pro", "shared work", "one work-it"))
})

test_that("many constant tables, and long ones, fit", {
  seen <- in_child(variables = pedantic(), {
    lookup <- function(cells) call("[", as.call(c(quote(c), as.list(cells))), quote(x))
    tables <- c(
      lapply(1:12, function(k) c(NA, 1:19) / k), lapply(1:9, function(k) c(NA, 2:1000) / k), list(c(NA, -2:-1000))
    )
    f <- function_of_x(as.call(c(quote(c), lapply(tables, lookup), quote(qnorm(x / 4000)))), globalenv())
    list(gpuSapply(c(1, 2, 20, 1000), f), sapply(c(1, 2, 20, 1000), f))
  })
  expect_equal(seen[[1]], seen[[2]])
})

test_that("one vector can be passed twice", {
  expect_true(in_child(variables = pedantic(), {
    x <- 1:100 / 2
    same(gpuSapply(x, function(v, a, b) v + sum(a * b), x, x), x + sum(x * x))
  }))
})

test_that("single-precision division is asked to round correctly where a device can", {
  third <- quote({
    gpuMagic.setOptions(default.float = "float")
    gpuSapply(c(3, 6), function(x) x / 3)
  })
  counts <- do.call(in_child, list(call("growth", quote(pedantic_counts), third), pedantic()))
  expect_identical(counts[["exact_builds"]], 1)
  expect_equal(do.call(in_child, list(third, faulty("inexact-division"))), c(1, 2))
})
