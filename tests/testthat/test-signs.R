# The message about the signs of eigenvectors and singular vectors.

test_that("vectors that reach the result or a draw are mentioned once, and follow the rule", {
  needs_device()
  shared <- stats::toeplitz(c(3, 1, 0.5))
  said <- capture_messages(found <- gpuSapply(1:3, function(i) eigen(shared + diag(c(i, 0, 0)))$vectors[, 2]))
  expect_length(said, 1)
  expect_true(all(apply(found, 2, function(v) v[which.max(abs(v))] > 0)))
  f <- function(i) stats::rpois(1, exp(svd(shared + i)$u[1, 1]))
  for (call in 1:2) expect_message(gpuSapply(1:3, f, .seed = 1L), class = "gpuapply_chosen_signs")
})

test_that("vectors that are unread, or are R's own, are not mentioned", {
  needs_device()
  shared <- stats::toeplitz(c(3, 1, 0.5))
  unread <- function(i) eigen(shared + i)$values + svd(shared + i)$d + stats::prcomp(shared * i)$sdev
  expect_silent(gpuSapply(1:3, unread))
  built <- function(i) {
    diag(shared) <- 4
    eigen(shared)$vectors[, i]
  }
  expect_silent(found <- gpuSapply(1:3, built))
  expect_identical(found, sapply(1:3, built))
})

test_that("R's signs outlast edits of a size", {
  needs_device()
  for (p in 3:6) {
    f <- eval(bquote(function(i) i * eigen(stats::toeplitz(0.5^seq_len(.(p))))$vectors))
    expect_silent(found <- gpuLapply(1:2, f))
    expect_equal(found, lapply(1:2, f))
  }
})
