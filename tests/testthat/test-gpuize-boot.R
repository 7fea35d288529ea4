skip_if_not_installed("boot")
boot <- boot::boot
d <- data.frame(x = c(1, 2, 4, 8, 16, 32, 64), g = factor(c("v", "u", "v", "w", "u", "v", "u"), c("w", "v", "x", "u")))
chosen <- function(d, i) c(total = sum(d$x[i]), first = i[1L])

# The whole object is boot's own, and so is the generator afterwards.
expect_as_boot <- function(...) {
  scope <- parent.frame()
  for (code in as.list(substitute(list(...)))[-1L]) {
    seeded <- function(code) {
      set.seed(3)
      list(eval(code, scope), stats::runif(1))
    }
    expect_equal(seeded(call("gpuize", code)), seeded(code), tolerance = 1e-14, label = deparse1(code))
    expect_identical(gpuLastRun()$elements_in_r, 0)
  }
}

test_that("ordinary and stratified resamples are boot's", {
  needs_device()
  weighted <- function(d, w, FUN) FUN(d$x * w)
  expect_as_boot(
    boot(d, chosen, R = 20), boot(d, chosen, 20, strata = d$g), boot(d, chosen, 20, strata = c(9, 5, 5, 9, 9, 5, 5)),
    boot(d, chosen, 1, parallel = "no", ncpus = 2), boot(d, weighted, 20, stype = "f", FUN = sum),
    boot(d, weighted, 20, stype = "w", strata = d$g, FUN = sum), boot(d$x, function(x, i) x[i[1L]] > 4, 20),
    boot(d, weighted, 20, stype = "w", FUN = sum)
  )
  indices <- boot(d, function(d, i) i, R = 20, strata = d$g) |> gpuize()
  expect_identical(indices$t, boot::boot.array(indices, indices = TRUE))
})

test_that("so are the other kinds", {
  needs_device()
  expect_as_boot(
    boot(d, chosen, 20, sim = "balanced"), boot(d, chosen, 20, sim = "permutation", strata = d$g),
    boot(d, chosen, 20, sim = "antithetic", L = d$x), boot(d, chosen, 20, simple = TRUE),
    boot(d, chosen, c(10, 10), weights = rbind(1:7, 7:1)), boot(d, function(d, i, j) d$x[i[1L]] + j, 20, m = 2)
  )
})

test_that("boot.ci and print take the result", {
  needs_device()
  set.seed(3)
  plain <- boot(d, chosen, R = 500)
  set.seed(3)
  gpuized <- boot(d, chosen, R = 500) |> gpuize()
  intervals <- function(b) boot::boot.ci(b, type = c("norm", "basic", "perc", "bca"))
  expect_identical(intervals(gpuized), intervals(plain))
  expect_identical(capture.output(print(gpuized)), capture.output(print(plain)))
})

test_that("a parametric bootstrap draws from each element's stream", {
  needs_device()
  skip_if_not_installed("future.apply")
  shifted <- function(x, mle) x + mle * stats::runif(3)
  b <- boot(1:3, sum, 5, sim = "parametric", ran.gen = shifted, mle = 2) |> gpuize(.seed = 7L)
  expect_equal(c(b$t), future.apply::future_sapply(1:5, function(r) sum(shifted(1:3, 2)), future.seed = 7L))
  expect_identical(b[c("t0", "R", "mle")], list(t0 = 6L, R = 5, mle = 2))
})

test_that("errors are boot's, and a failed resample can be replayed", {
  needs_device()
  picky <- function(d, i) if (i[1L] == 3) stop("not three") else d$x[i[1L]]
  ragged <- function(d, i) seq_len(3L - (i[1L] > 1))
  set.seed(3)
  expect_as_plain(boot(d, picky, 99), boot(d, ragged, 20), boot(d[0, ], chosen, 5), boot(d, chosen, 5, stype = "z"))
  expect_warning(b <- boot(d, picky, 99) |> gpuize(.on_error = "na"), class = "gpuapply_failures")
  failed <- which(boot::boot.array(b, indices = TRUE)[, 1L] == 3)
  expect_identical(list(which(is.na(b$t)), gpuLastRun()$failed), list(failed, failed))
  after <- .Random.seed
  expect_error(gpuReplay(boot(d, picky, 99) |> gpuize(), failed[1L]), "not three")
  expect_identical(gpuReplay(boot(d, picky, 99) |> gpuize(), which(b$t > 0)[9L]), b$t[which(b$t > 0)[9L]])
  expect_identical(.Random.seed, after)
  expect_message(boot(d, chosen, 20) |> gpuize(.seed = 1), "set.seed", class = "gpuapply_boot_seed")
  expect_unhonoured(boot(d, chosen, 5) |> gpuize(.reduce = "sum"), ".reduce")
  expect_unhonoured(boot(d, chosen, 6, sim = "antithetic") |> gpuize(), "`L`")
})
