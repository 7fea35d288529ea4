# For the processes in which faults happen.

# The value of `code`, or its error.
attempt <- function(code) tryCatch(code, error = identity)

# As `attempt`, with these faults of the stand-in loader in place of the present ones.
attempt_with <- function(faults, code) {
  before <- Sys.getenv("STAND_IN_FAULTS")
  on.exit(Sys.setenv(STAND_IN_FAULTS = before))
  Sys.setenv(STAND_IN_FAULTS = faults)
  attempt(code)
}

counts_of_loader <- function(counter, names) {
  symbol <- getNativeSymbolInfo(counter, dyn.load(Sys.getenv("OPENCL_DYLIB_PATH")))
  stats::setNames(.C(symbol, numeric(length(names)))[[1]], names)
}

# What the faulty loader has counted, and what the pedantic one has.
device_usage <- function() counts_of_loader("stand_in_usage", c("buffers", "bytes", "launches", "builds"))
pedantic_counts <- function() counts_of_loader("pedantic_counts", c("in_place", "read", "exact_builds"))

# How much `counts()` grows while `code` runs.
growth <- function(counts, code) {
  before <- counts()
  force(code)
  counts() - before
}

# Whether the device gave R's value by itself.
same <- function(on_device, in_r) identical(attempt(on_device), in_r) && gpuLastRun()$elements_in_r == 0

busy <- function(steps) {
  x <- 0
  for (step in seq_len(steps)) x <- sqrt(x + 2)
  x
}

# The steps of `busy()` that take the device about a second.
steps_per_second <- function() {
  seconds <- replicate(3, {
    gpuSapply(c(1e7, 1), busy)
    gpuLastRun()$seconds[["kernel"]]
  })
  round(1e7 / min(seconds))
}

# Whether a small call gives the right answer on the device.
works <- function() identical(gpuSapply(c(1, 4, 9), sqrt), c(1, 2, 3)) && gpuLastRun()$elements_in_r == 0

# Sends this process a Ctrl-C while `code` runs. Returns the seconds until R saw it, or NA if it never did.
seconds_to_interrupt <- function(code, delay = 0.3) {
  ready <- tempfile()
  sent <- tempfile()
  on.exit(unlink(c(ready, sent)))
  # `system()` ignores interrupts, so the sender waits until it has returned.
  sender <- "(until [ -e %s ]; do sleep 0.01; done; sleep %g; touch %s; kill -INT %d)"
  system(sprintf(sender, shQuote(ready), delay, shQuote(sent), Sys.getpid()), wait = FALSE)
  tryCatch(
    {
      file.create(ready)
      force(code)
      NA
    },
    interrupt = function(interrupt) as.double(Sys.time()) - as.double(file.mtime(sent))
  )
}

function_of_x <- function(body, scope) as.function(c(formals(function(x) NULL), body), scope)
