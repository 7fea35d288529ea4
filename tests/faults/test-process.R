# R's process survives interrupts, forks, the driver's signal handlers and our own bugs.

test_that("Ctrl-C ends endless work within a second, and the next call works", {
  for (kind in c("", "gpu")) {
    seen <- in_child(variables = c(faulty(kind), GPUAPPLY_SCHEDULE = "item"), {
      fibonacci <- function(n) if (n < 2) n else fibonacci(n - 1) + fibonacci(n - 2)
      f <- function(way, n) {
        x <- 1
        if (way == 1) while (x > 0) x <- x / 2 + 1
        if (way == 2) for (i in seq_len(n)) for (j in seq_len(n)) x <- sqrt(x + j)
        if (way == 3) x <- fibonacci(n / 1e7)
        if (way == 4) for (i in seq_len(n)) x <- x + sum(sin(x * seq_len(n)))
        x
      }
      run <- function(ways) gpuSapply(ways, f, 2e9)
      run(c(0, 0))
      lapply(1:4, function(way) list(seconds = seconds_to_interrupt(run(rep(way + 0, 300))), after = run(c(0, 0))))
    })
    for (way in seen) {
      expect_lt(way$seconds, 1)
      expect_identical(way$after, c(1, 1))
    }
  }
})

test_that("Ctrl-C ends one long sum that a team shares", {
  seconds <- in_child(variables = c(GPUAPPLY_SCHEDULE = "team"), {
    f <- function(n) sum(sin(seq_len(n)))
    gpuSapply(c(1e4, 1e4), f)
    seconds_to_interrupt(gpuSapply(c(2e9, 2e9), f))
  })
  expect_lt(seconds, 1)
})

test_that("Ctrl-C while the driver builds is an ordinary interrupt", {
  seen <- in_child(variables = faulty(), {
    run <- function() attempt_with("interrupt-build", for (call in 1:1e4) works())
    list(tryCatch(run(), interrupt = function(interrupt) "interrupted"), works())
  })
  expect_identical(seen, list("interrupted", TRUE))
})

test_that("a forked child gets an error, and can end without disturbing its parent", {
  seen <- in_child({
    fresh <- parallel::mccollect(parallel::mcparallel(works()))[[1]]
    works()
    forked <- parallel::mclapply(1:2, mc.cores = 2, function(i) {
      on.exit(gc())
      list(attempt(works()), suppressMessages(gpuSapply(4, sqrt, .fallback = TRUE)))
    })
    list(fresh = fresh, forked = forked, works = works())
  })
  expect_true(seen$fresh)
  for (child in seen$forked) {
    expect_device_error(child[[1]], "forked child")
    expect_identical(child[[2]], 2)
  }
  expect_true(seen$works)
})

test_that("R's signal handlers survive the driver", {
  seen <- in_child(variables = c(POCL_SIGFPE_HANDLER = "1"), {
    handled <- function() grep("^Sig(Cgt|Ign)", readLines("/proc/self/status"), value = TRUE)
    # The C library takes two signals for itself when the first thread starts.
    standard <- function() substring(handled(), 18)
    before <- standard()
    works()
    list(
      same = identical(standard(), before), seconds = seconds_to_interrupt(Sys.sleep(30), 0.05),
      pipe = attempt(for (i in 1:100) tools::pskill(Sys.getpid(), 13)), works = works()
    )
  })
  expect_true(seen$same)
  expect_false(is.na(seen$seconds))
  expect_match(conditionMessage(seen$pipe), "SIGPIPE")
  expect_true(seen$works)
})

test_that("integer division by zero in a kernel raises no signal", {
  f <- function(a, b) c(a %/% b, a %% b)
  seen <- in_child(gpuMapply(function(a, b) c(a %/% b, a %% b), c(1L, NA, NA, 7L), c(0L, -1L, 0L, NA)))
  expect_identical(seen, mapply(f, c(1L, NA, NA, 7L), c(0L, -1L, 0L, NA)))
})

test_that("a Rust panic becomes an R error", {
  seen <- in_child({
    # The native code takes it for granted that these are there.
    state <- asNamespace("gpuapply")$state
    tables <- state$method_tables
    state$method_tables <- NULL
    error <- attempt(gpuSapply(1:3, sqrt, .fallback = TRUE))
    state$method_tables <- tables
    list(error, works())
  })
  expect_failure_of(seen[[1]], "gpuapply_internal_error", "bug in gpuapply, which panicked at")
  expect_true(seen[[2]])
})

test_that("the entry points work under gctorture", {
  seen <- in_child({
    offset <- c(a = 1, b = 2)
    labelled <- function(i) list(n = seq_len(i), label = names(offset)[i])
    checked <- function(i) if (i > 1L) stop("at ", i) else offset * runif(1)
    run <- function() {
      list(
        gpuLapply(1:2, labelled), gpuVapply(c(1, 4), sqrt, 0), gpuMapply(sqrt, c(u = 1, v = 4)),
        gpuApply(diag(2), 1, sum), gpuReplicate(2, offset * runif(1), .seed = 1),
        conditionMessage(attempt(gpuSapply(1:2, checked, .seed = 1))), attempt(gpuSapply(1:2, Sys.getenv))$problems
      )
    }
    expected <- run()
    compiler::enableJIT(0)
    gctorture2(5)
    tortured <- run()
    gctorture(FALSE)
    list(tortured, expected)
  })
  expect_identical(seen[[1]], seen[[2]])
})

test_that("a result that R has no memory for is an error, and the next call works", {
  seen <- in_child({
    works()
    mem.maxVSize(100)
    dense <- attempt(gpuSapply(seq_len(2e7), sqrt))
    ragged <- attempt(gpuLapply(c(1, 2e7), function(n) sqrt(seq_len(n))))
    list(dense = dense, ragged = ragged, works = works())
  })
  for (error in seen[c("dense", "ragged")]) expect_device_error(error, "memory")
  expect_true(seen$works)
})
