test_that("oddities that differ between versions of R are as in this one", {
  needs_device()
  oddities <- expression(
    zapsmall(c(i, Inf), digits = Inf), sequence(c(i, 2), from = 1:4), t.test(c(1:3, Inf) * i)$statistic,
    approx(c(1, 1, 2), c(NA, i, 3), 1.5, na.rm = FALSE, ties = min)$y, pbeta(c(-1, 0, 1, 2), 0, i - 1),
    pbeta(c(-1, 0, 1, 2), i, Inf), structure(NULL, a = i), cov2cor(matrix(i, 0, 0)), qnorm(-1e5 * i, log.p = TRUE),
    diff(1:i, Inf), density(c(i, 5), adjust = Inf, from = 0, to = 1)$y, density(c(i, 5), 1e308, from = 0, to = 1)$y
  )
  for (code in oddities) {
    f <- function(i) NULL
    body(f) <- bquote(tryCatch(suppressWarnings(.(code)), error = function(problem) "failed"))
    expect_equal(suppressMessages(gpuLapply(1:2, f)), lapply(1:2, f), tolerance = 1e-12, label = deparse1(code))
  }
})
