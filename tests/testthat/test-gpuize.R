test_that("base R's loops give what they give without it", {
  needs_device()
  cells <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
  values <- list2env(list(p = 1L, q = 2L, .r = 3L))
  nested <- list(a = 1L, b = list(c = 2L, d = "text"))
  expect_as_plain(
    lapply(tens, halved), base::lapply(FUN = "halved", X = 1:3), lapply(NULL, halved), sapply(tens, two_numbers),
    sapply(1:3, summed, y = 2L), sapply(tens, halved, simplify = FALSE), vapply(tens, halved, 0, USE.NAMES = FALSE),
    mapply(summed, tens, 1:3), mapply(summed, 1:3, MoreArgs = list(y = 2L), SIMPLIFY = FALSE), Map(summed, tens, 1:3),
    Map(summed, tens, 1:3, USE.NAMES = FALSE), .mapply(summed, list(tens, 1:3), NULL), apply(cells, 1, sum),
    replicate(2, diag(2)), eapply(values, halved), eapply(values, halved, all.names = TRUE, USE.NAMES = FALSE),
    rapply(nested, halved, "integer", how = "replace"), rapply(nested, halved, "integer", deflt = 0)
  )
})

test_that("tapply and by keep their shapes, labels and record of the call", {
  needs_device()
  d <- data.frame(y = c(1, 2, 4, 8, 16), g = c("u", "v", "u", "v", "u"), h = factor(c(1, 1, 1, 1, 2), 1:3))
  total <- function(part) sum(part$y)
  expect_as_plain(
    tapply(d$y, d$g, sum), tapply(d$y, d[c("g", "h")], sum, default = 0), tapply(d$y, d$h, sum, simplify = FALSE),
    tapply(d$y, d$g, stats::quantile, probs = 0.25), tapply(d$y, 1:2, sum), tapply(numeric(), character(), sum),
    by(d, d$g, total), by(d, list(level = d$h), total, simplify = FALSE), by(d$y, d$g, sum),
    by(as.matrix(d["y"]), d$g, total)
  )
})

test_that("outer gives FUN whole vectors, and loops over a vectorised function", {
  needs_device()
  larger <- Vectorize(function(a, b, shift = 0) if (a > b) a + shift else b)
  expect_as_plain(
    outer(tens, 1:2), outer(tens, c(u = 1L, v = 2L), summed), outer(1:3, 1:2, function(a, b) a - mean(b)),
    outer(1:3, 1:2, max), outer(c(1, 5), c(u = 2, v = 3), larger, shift = 1), outer(1:2, 1:2, "*", 3)
  )
  expect_unhonoured(gpuize(outer(1:2, 1:2, summed), .reduce = "sum"), ".reduce")
})

test_that("an element's error is the plain call's, and tells the element", {
  needs_device()
  classed <- function(x) if (x == 2) stop(errorCondition("mine", class = "my_error", datum = x)) else x
  expect_as_plain(sapply(1:4, fails_at_three), vapply(1:3, two_numbers, 0), lapply(1:3, classed), sapply(1, "nowhere"))
  error <- expect_error(gpuize(sapply(1:4, fails_at_three)), class = "gpuapply_runtime_error")
  expect_identical(error$element, 3L)
  expect_identical(gpuLastRun()$failed, 3L)
})

test_that("it looks through wrappers, which are evaluated where they were written", {
  needs_device()
  expect_as_plain(
    unlist(lapply(tens, halved), use.names = FALSE), do.call(rbind, lapply(tens, two_numbers)),
    do.call(args = (lapply(tens, two_numbers)), "cbind"), Reduce(`+`, lapply(tens, halved), accumulate = TRUE),
    with(list(z = 1:3), sapply(z, halved)), invisible(simplify2array(lapply(tens, two_numbers))),
    local({
      z <- 1:3
      suppressMessages(sapply(z, halved))
    })
  )
  roots <- expect_silent(gpuize(suppressWarnings({
    z <- c(4, -1)
    sapply(z, sqrt)
  })))
  expect_identical(list(z, roots), list(c(4, -1), c(2, NaN)))
})

test_that("a wrapper may have been made an S4 generic", {
  needs_device()
  unlist <- methods::new("standardGeneric", base::unlist, generic = structure("unlist", package = "base"))
  expect_as_plain(unlist(lapply(tens, halved)))
})

test_that("it works at either end of magrittr's pipe", {
  needs_device()
  skip_if_not_installed("magrittr")
  `%>%` <- magrittr::`%>%`
  expect_as_plain(tens %>% lapply(halved) %>% unlist(), halved %>% sapply(tens, .))
  expect_identical(tens %>% rev() %>% lapply(halved) %>% unlist() %>% gpuize() %>% rev(), tens / 2)
})

test_that("it goes by the function that a call resolves to, and evaluates each argument once", {
  needs_device()
  each <- sapply
  count <- 0
  counted <- function(value) {
    count <<- count + 1
    value
  }
  passing <- function(...) gpuize(each(...))
  expect_identical(passing(counted(1:3), counted(summed), y = counted(2L)), 3:5)
  expect_identical(count, 3)
  frames <- list(data.frame(x = 1:3))
  expect_as_plain(lapply(frames, subset, x > 1))
  lapply <- function(X, FUN) "mine"
  expect_error(gpuize(lapply(1:3, halved)), "your own function", class = "gpuapply_unsupported")
})

test_that("any other call is an error that lists what it knows, and runs nothing", {
  ran <- FALSE
  error <- expect_error(gpuize({
    ran <- TRUE
    mean(1:3)
  }), "`mean()`, which here is base's", fixed = TRUE, class = "gpuapply_unsupported")
  expect_false(ran)
  for (name in c("sapply", "pmap", "future_lapply", "mclapply", "pbsapply", "bplapply", "%dopar%", "boot", "do.call")) {
    expect_match(conditionMessage(error), name, fixed = TRUE)
  }
  expect_error(gpuize(tens), "not a call", class = "gpuapply_unsupported")
  expect_error(gpuize(nowhere(1)), "no function", class = "gpuapply_unsupported")
  expect_error(gpuize(unlist(list(1))), "`list()`", fixed = TRUE, class = "gpuapply_unsupported")
})

test_that("its dots are the entry points' options", {
  needs_device()
  expect_identical(gpuize(sapply(1:3, one_draw), .seed = 1), gpuSapply(1:3, one_draw, .seed = 1))
  expect_identical(gpuize(sapply(tens, halved), .reduce = "sum"), 30)
  expect_warning(halves <- gpuize(sapply(1:4, fails_at_three), .on_error = "na"), class = "gpuapply_failures")
  expect_identical(halves, c(0.5, 1, NA, 2))
  expect_warning(halves <- gpuize(tapply(2:3, 1:2, fails_at_three), .on_error = "na"), class = "gpuapply_failures")
  expect_identical(c(halves), c("1" = 1, "2" = NA))
  expect_unhonoured(gpuize(sapply(1:3, halved), seed = 1), ".seed")
  expect_unhonoured(gpuize(sapply(1:3, halved), .on_error = "skip"), ".on_error")
  expect_unhonoured(gpuize(Map(summed, 1, 2, SIMPLIFY = TRUE)), "SIMPLIFY")
  # Inside the call, such a name is FUN's.
  expect_as_plain(sapply(1:2, function(x, .seed) x + .seed, .seed = 5))
})

test_that("what is refused runs in R only with .fallback", {
  refused <- function(x) nchar(Sys.getenv(paste0("NO_SUCH_", x))) + x
  expect_error(gpuize(tapply(1:2, 1:2, refused)), class = "gpuapply_error")
  expect_message(sums <- gpuize(tapply(1:2, 1:2, refused), .fallback = TRUE), class = "gpuapply_fallback")
  expect_identical(sums, tapply(1:2, 1:2, refused))
  expect_identical(gpuLastRun()$elements_in_r, 2)
})

test_that("gpuReplay and gpuExplain take a gpuized call", {
  needs_device()
  draws <- gpuize(unlist(lapply(1:3, one_draw)))
  seed <- gpuLastRun()$seed
  expect_identical(gpuReplay(gpuize(unlist(lapply(1:3, one_draw)), .seed = seed), 2), draws[2])
  expect_s3_class(gpuExplain(gpuize(sapply(1:3, halved))), "gpuapply_explanation")
})
