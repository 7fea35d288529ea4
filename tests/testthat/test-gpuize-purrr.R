test_that("purrr's maps give what they give without it", {
  needs_device()
  skip_if_not_installed("purrr")
  rows <- data.frame(y = 1:3, x = 4:6)
  fits <- list(p = list(r = 1, inner = list(2, 3)), q = list(r = 4, inner = list(5, 6)))
  expect_as_plain(
    purrr::map(tens, two_numbers), purrr::map_dbl(tens, halved), purrr::map_int(tens, halved), purrr::map(NULL, halved),
    purrr::map_dbl(1:3, summed, y = 2L), purrr::map_lgl(tens, ~ .x > 15), purrr::map_chr(1:2, ~ letters[.]),
    purrr::map_dbl(integer(), halved), purrr::map_vec(tens, halved), purrr::walk(tens, halved),
    purrr::map_dbl(rows, sum), purrr::map_dbl(matrix(1:4, 2), halved), purrr::map_dbl(tens, ~ c(one = .x)),
    purrr::map2(tens, 1:3, summed), purrr::map2_int(1L, tens, summed), purrr::map2_dbl(tens, 1L, ~ .x / .y),
    purrr::map2(c(a = 1L), integer(), summed), purrr::pmap_int(rows, function(x, y) x - y), purrr::pmap(list(), summed),
    purrr::pmap_int(list(tens, 1L, 1:3), ~ ..1 + ..2 * ..3), purrr::pmap_int(list(1:3), summed, y = 2L),
    purrr::imap_int(4:6, summed), purrr::imap_chr(tens, ~ .y), purrr::iwalk(4:6, summed, .progress = FALSE),
    purrr::map_dbl(fits, "r"), purrr::map(fits, list("inner", 2)), purrr::map_dbl(fits, "absent", .default = 0),
    purrr::list_c(purrr::map(tens, two_numbers))
  )
})

test_that("purrr's maps bind rows", {
  needs_device()
  skip_if_not_installed("purrr")
  skip_if_not_installed("dplyr")
  expect_as_plain(purrr::map_dfr(tens, two_numbers, .id = "from"), purrr::map_dfc(tens, halved))
})

test_that("purrr's errors are its own", {
  needs_device()
  skip_if_not_installed("purrr")
  expect_as_plain(
    purrr::map_dbl(c(p = 1L, q = 3L), fails_at_three), purrr::map(1:4, fails_at_three), purrr::map_int(1:3, halved),
    purrr::map_dbl(tens, two_numbers), purrr::map_lgl(tens, halved), purrr::map2(1:2, 1:3, summed),
    purrr::pmap(list(1:2, 1:3), summed), purrr::pmap(1:3, summed), purrr::map(sum, halved)
  )
  error <- expect_error(gpuize(purrr::map(1:4, fails_at_three)), class = "gpuapply_runtime_error")
  expect_identical(error$element, 3L)
})

test_that("purrr's maps take the options", {
  needs_device()
  skip_if_not_installed("purrr")
  skip_if_not_installed("future.apply")
  expect_identical(gpuize(purrr::map_dbl(1:3, one_draw), .seed = 7L), future_draws(3, 7L))
  expect_identical(gpuReplay(gpuize(purrr::map_dbl(1:3, one_draw), .seed = 7L), 2), future_draws(3, 7L)[2])
  surviving <- function(...) suppressWarnings(gpuize(..., .on_error = "na"))
  expect_identical(surviving(purrr::map_dbl(2:3, fails_at_three)), c(1, NA))
  expect_identical(surviving(purrr::map(2:3, fails_at_three)), list(1, NULL))
  expect_identical(gpuize(purrr::map_dbl(tens, halved), .reduce = "mean"), 10)
  refused <- function(x, FUN) FUN(nchar(Sys.getenv(paste0("NO_SUCH_", x))) + x)
  in_r <- function(...) suppressMessages(gpuize(..., .fallback = TRUE))
  expect_identical(in_r(purrr::map_dbl(tens, refused, FUN = halved)), tens / 2)
  expect_error(in_r(purrr::map_dbl(1:4, refused, FUN = fails_at_three)), "In index: 3")
})

test_that("furrr's maps give what they give without it, draws included", {
  needs_device()
  skip_if_not_installed("furrr")
  seeded <- furrr::furrr_options(seed = 7L, scheduling = 2)
  expect_as_plain(
    furrr::future_map(tens, two_numbers), furrr::future_map_dbl(1:3, one_draw, .options = seeded),
    furrr::future_map2_int(tens, 1:3, summed), furrr::future_pmap_int(list(tens, 1:3), summed),
    furrr::future_imap_int(4:6, summed), furrr::future_walk(tens, halved)
  )
  expect_error(gpuize(furrr::future_map(1:4, fails_at_three)), "In index: 3.*not three")
  valued <- furrr::furrr_options(globals = list(a = 1))
  expect_unhonoured(gpuize(furrr::future_map(tens, halved, .options = valued)), "globals")
})
