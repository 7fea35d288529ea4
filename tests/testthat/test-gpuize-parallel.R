test_that("future.apply's loops give what they give without it", {
  needs_device()
  skip_if_not_installed("future.apply")
  cells <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
  expect_as_plain(
    future.apply::future_lapply(tens, halved, future.chunk.size = 2), future.apply::future_sapply(tens, two_numbers),
    future.apply::future_sapply(1:3, summed, y = 2L, future.scheduling = 2), future.apply::future_apply(cells, 1, sum),
    future.apply::future_vapply(tens, halved, 0), future.apply::future_mapply(summed, tens, 1:3),
    future.apply::future_Map(summed, tens, 1:3, future.seed = NULL), future.apply::future_sapply(1:4, fails_at_three),
    future.apply::future_tapply(c(1, 2, 4), c(1, 2, 1), sum), future.apply::future_by(c(1, 2, 4), c(1, 2, 1), sum),
    future.apply::future_vapply(c("u", "v"), length, 0L)
  )
  expect_unhonoured(gpuize(future.apply::future_sapply(tens, halved, future.conditions = NULL)), "future.conditions")
  expect_unhonoured(gpuize(future.apply::future_lapply(1, one_draw, future.seed = list(1))), "future.seed")
  expect_unhonoured(gpuize(future.apply::future_lapply(1, one_draw, future.seed = 1), .seed = 2), "future.seed")
  expect_silent(gpuize(future.apply::future_lapply(1:2, print, future.stdout = FALSE)))
})

test_that("future.seed gives the same draws, and leaves the same generator", {
  needs_device()
  skip_if_not_installed("future.apply")
  stream <- c(10407L, 1:6)
  for (seed in list(7L, TRUE, stream)) {
    set.seed(1)
    plain <- list(future.apply::future_sapply(1:3, one_draw, future.seed = seed), runif(1))
    set.seed(1)
    expect_identical(list(gpuize(future.apply::future_sapply(1:3, one_draw, future.seed = seed)), runif(1)), plain)
  }
  set.seed(1)
  plain <- future.apply::future_replicate(3, runif(1))
  set.seed(1)
  expect_identical(gpuize(future.apply::future_replicate(3, runif(1))), plain)
  expect_identical(gpuize(future.apply::future_replicate(3, runif(1)), .seed = gpuLastRun()$seed), plain)
})

test_that("parallel's loops give what they give without it", {
  needs_device()
  skip_on_os("windows")
  expect_as_plain(
    parallel::mclapply(tens, halved, mc.cores = 1, mc.preschedule = FALSE),
    parallel::mclapply(1:4, fails_at_three, mc.cores = 1), parallel::mcmapply(summed, tens, 1:3, mc.cores = 1),
    parallel::mcMap(summed, tens, 1:3, mc.cores = 1), parallel::mcmapply(summed, 1:2, integer())
  )
  cluster <- parallel::makeCluster(1L)
  on.exit(parallel::stopCluster(cluster))
  cells <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
  environment(halved) <- environment(summed) <- environment(two_numbers) <- globalenv()
  expect_as_plain(
    parallel::parLapply(cluster, tens, halved), parallel::parSapply(cluster, tens, two_numbers, chunk.size = 1),
    parallel::parSapplyLB(cluster, 1:3, summed, y = 2L), parallel::parApply(cluster, cells, 1, sum),
    parallel::clusterApply(cluster, tens, halved), parallel::clusterMap(cluster, summed, tens, 1:3),
    parallel::clusterMap(cluster, summed, 1:3, 1:5, RECYCLE = FALSE, SIMPLIFY = TRUE)
  )
})

test_that("pbapply's loops give what they give without it", {
  needs_device()
  skip_if_not_installed("pbapply")
  before <- pbapply::pboptions(type = "none")
  on.exit(pbapply::pboptions(before))
  cells <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
  expect_as_plain(
    pbapply::pblapply(tens, halved, cl = 1), pbapply::pbsapply(tens, two_numbers), pbapply::pbapply(cells, 1, sum),
    pbapply::pbmapply(summed, tens, 1:3), pbapply::pbreplicate(2, diag(2)), pbapply::pbsapply(1:4, fails_at_three),
    pbapply::pbtapply(c(1, 2, 4), c(1, 2, 1), sum)
  )
})

test_that("BiocParallel's loops give what they give without it", {
  needs_device()
  skip_if_not_installed("BiocParallel")
  serial <- BiocParallel::SerialParam()
  expect_as_plain(
    BiocParallel::bplapply(tens, two_numbers, BPPARAM = serial), BiocParallel::bplapply(NULL, halved, BPPARAM = serial),
    BiocParallel::bplapply(1:3, summed, y = 2L, BPPARAM = serial),
    BiocParallel::bpmapply(summed, tens, 1:3, BPPARAM = serial)
  )
  error <- expect_error(gpuize(BiocParallel::bplapply(1:4, fails_at_three, BPPARAM = serial)), class = "bplist_error")
  expect_match(conditionMessage(error), "element index: 3.*not three")
  expect_false(any(BiocParallel::bpok(attr(error, "result"))))
  seeded <- BiocParallel::SerialParam(RNGseed = 7L)
  expect_identical(gpuize(BiocParallel::bplapply(1:3, one_draw, BPPARAM = seeded)), gpuLapply(1:3, one_draw, .seed = 7))
  lenient <- BiocParallel::SerialParam(stop.on.error = FALSE)
  expect_unhonoured(gpuize(BiocParallel::bplapply(1:3, halved, BPPARAM = lenient)), "stop.on.error")
  expect_unhonoured(gpuize(BiocParallel::bplapply(1:3, halved, BPREDO = list(1), BPPARAM = serial)), "BPREDO")
})
