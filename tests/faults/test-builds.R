# When the driver is asked to build, and what the user can do meanwhile.

test_that("an edited number, name or line builds nothing, and a small size only once more", {
  for (build in c("draft", "optimised")) {
    builds <- in_child(variables = c(faulty(), GPUAPPLY_BUILD = build, R_USER_CACHE_DIR = "/dev/null"), {
      builds_for <- function(texts) {
        vapply(texts, USE.NAMES = FALSE, FUN.VALUE = 0, function(text) {
          f <- eval(str2lang(text), globalenv())
          counts <- growth(device_usage, is_same <- isTRUE(all.equal(gpuSapply(1:5, f), sapply(1:5, f))))
          if (is_same) counts[["builds"]] else NA
        })
      }
      with_size <- function(n) {
        x <<- seq_len(n) / 7
        builds_for("function(i) median(x * i)")
      }
      list(
        reals = builds_for(sprintf("function(i) sum(dnorm(i, c(0.5, 2), %s)) * %s", c(2, 0.5, 3.7), c(3, 0.5, 2))),
        sizes = builds_for(sprintf("function(i) max(sin(i * seq_len(%d)))", c(100, 250, 1000))),
        layout = builds_for(c("function(i) { a <- i / 3; a + cos(a) }", "function(k) {\n b <- k / 3\n\n b + cos(b) }")),
        small = builds_for(sprintf("function(i) sum(sqrt(rep(i, %d)))", 5:8)), data = vapply(5:8, with_size, 0)
      )
    })
    small <- if (build == "draft") c(1, 1, 0, 0) else c(1, 1, 1, 1)
    expect_identical(
      builds, list(reals = c(1, 0, 0), sizes = c(1, 0, 0), layout = c(1, 0), small = small, data = small)
    )
  }
})

test_that("a changing size that the code must know is still compiled in", {
  seen <- in_child({
    vapply(2:5, FUN.VALUE = NA, function(rank) {
      f <- function_of_x(bquote(dim(array(x, rep(2L, .(rank))))), globalenv())
      same(gpuLapply(1:2, f), lapply(1:2, f))
    })
  })
  expect_identical(seen, rep(TRUE, 4))
})

test_that("a draft that turns out to run long is replaced, and the results are the same", {
  seen <- in_child(variables = c(faulty(), GPUAPPLY_BUILD = "", R_USER_CACHE_DIR = "/dev/null"), {
    # Nothing tells how often this loop runs.
    countdown <- function(x) {
      steps <- 0L
      while (x > 1) {
        x <- x - 1
        steps <- steps + 1L
      }
      steps
    }
    brief <- growth(device_usage, first <- gpuSapply(c(3, 5), countdown))
    long <- growth(device_usage, second <- gpuSapply(c(3, 2e9), countdown))
    again <- growth(device_usage, gpuSapply(c(3, 5), countdown))
    list(values = c(first, second), builds = c(brief[["builds"]], long[["builds"]], again[["builds"]]))
  })
  expect_identical(seen, list(values = c(2L, 4L, 2L, 1999999999L), builds = c(1, 1, 0)))
})

test_that("a build can be interrupted, is taken up by the next call, and shows as progress", {
  seen <- in_child(variables = c(faulty("slow-build=3000"), R_USER_CACHE_DIR = "/dev/null"), {
    waited <- seconds_to_interrupt(gpuSapply(1:3, sqrt))
    built <- device_usage()[["builds"]]
    shown <- capture.output(type = "message", values <- gpuSapply(1:3, sqrt, .progress = TRUE))
    list(
      is_stopped = !is.na(waited), builds = c(built, device_usage()[["builds"]]), values = values,
      is_shown = any(grepl("Building the kernel", shown)), is_counted = gpuLastRun()$seconds[["build"]] > 1
    )
  })
  expect_identical(
    seen, list(is_stopped = TRUE, builds = c(0, 1), values = sqrt(1:3), is_shown = TRUE, is_counted = TRUE)
  )
})

test_that("R ends cleanly while a build that it gave up on is still running", {
  seen <- in_child(variables = c(faulty("slow-build=1000000"), R_USER_CACHE_DIR = "/dev/null"), {
    !is.na(seconds_to_interrupt(gpuSapply(1:3, sqrt)))
  })
  expect_true(seen)
})

test_that("brief work is built once, though some elements need a handler or have missing values", {
  builds <- in_child(variables = c(faulty(), GPUAPPLY_BUILD = "", R_USER_CACHE_DIR = "/dev/null"), {
    builds_for <- function(X, f) {
      counts <- growth(device_usage, is_same <- isTRUE(all.equal(gpuSapply(X, f), sapply(X, f))))
      if (is_same && gpuLastRun()$elements_in_r == 0) counts[["builds"]] else NA
    }
    lung <- survival::lung[1:60, ]
    c(
      pivot = builds_for(c(5, 0, 10), function(x) {
        tryCatch(chol(matrix(c(4, 2, 2, x), 2))[2, 2], error = function(e) NA_real_)
      }),
      slope = builds_for(2:3, function(k) {
        tryCatch(coef(lm(I(dist * k) ~ speed, cars))[[k]], error = function(e) NA_real_)
      }),
      missing = builds_for(1:3, function(k) {
        coef(survival::coxph(survival::Surv(time, status) ~ age + sex + wt.loss, data = lung[-k, ]))
      }),
      # A terse form would lose the constants that show this matrix not to be symmetric.
      leslie = builds_for(c(0.2, 0.6), function(young) {
        Re(eigen(rbind(c(0, 1.2, 2.5, 1), c(young, 0, 0, 0), c(0, 0.7, 0, 0), c(0, 0, 0.5, 0)))$values[1])
      })
    )
  })
  expect_identical(builds, c(pivot = 1, slope = 1, missing = 1, leslie = 1))
})

test_that("brief work gets a shorter kernel than long work, with the same values", {
  seen <- in_child(variables = c(GPUAPPLY_BUILD = ""), {
    passes <- lapply(1:20, function(k) bquote(x <- rev(x) * cos(x + .(k)) + x / (i + .(k))))
    mixed <- eval(bquote(splice = TRUE, function(i) {
      x <- sin(i * 1:12)
      ..(passes)
    }))
    kernel_size <- function(count) sum(nchar(gpuExplain(seq_len(count), mixed)$source))
    list(is_shorter = kernel_size(3) < kernel_size(1e7), is_same = all.equal(gpuSapply(1:3, mixed), sapply(1:3, mixed)))
  })
  expect_identical(seen, list(is_shorter = TRUE, is_same = TRUE))
})
