# Dense results must come out as base R would shape the same values. No device is involved.

values <- list(
  1.5, TRUE, c(x = 2L), c(1L, 2L), c(p = 1, q = 2), c(p = 1, 2), matrix(1), matrix(1, dimnames = list("r", "c")),
  matrix(1:4, 2), matrix(1:2, 1, dimnames = list(NULL, c("u", "v"))), array(1:2), array(1, 1, list("k")),
  matrix(1:4, 2, dimnames = list(a = c("r", "s"), b = NULL)), array(1:2, 2, list(g = c("k", "l"))),
  array(1, 1, list(c(k = "K"))), array(1:2, 2, list(c(k = "K", l = "L"))),
  factor("a"), structure(1:2, unit = "m"), table(c(1, 1, 2))
)

inputs <- list(
  1:3, 7, c(a = 1, b = 2), c(a = 1, 2), c("u", "v"), c(k = "u"), c("u", NA), list(a = 1, b = 1:2), factor(c("x", "y")),
  c(a = factor("x")), data.frame(a = 1, b = 2), matrix(1:4, 2, dimnames = list(1:2, 3:4)), matrix(letters[1:4], 2),
  array(1:2, 2, list(c("m", "n"))), table(c("a", "b")), structure(1:2, unit = "m"), as.Date("2020-01-01") + 0:1,
  structure(matrix(1:2, 1), names = c("y", "z")), numeric_version(c("1.2", "3.4")), pairlist(a = 1),
  array(1:2, 2, list(c(a = "A", b = "B"))), array(c("u", "v"), 2)
)

outcome_of <- function(code) tryCatch(suppressWarnings(code), error = function(error) "an error")

# `make_task(f)` and `base(f)` describe the same loop.
expect_shaped_as <- function(make_task, base, label) {
  differs <- vapply(values, function(value) {
    f <- function(...) value
    task <- make_task(f)
    dense <- list(values = rep(c(unclass(value), use.names = FALSE), task$n), width = length(value))
    dense$attributes <- attributes(value)
    !identical(outcome_of(assemble(task, dense, NULL)), outcome_of(base(f)))
  }, NA)
  testthat::expect(!any(differs), paste(deparse1(label), "differs for", deparse1(values[differs])))
}

test_that("results are simplified as by sapply", {
  for (X in inputs) for (simplify in list(TRUE, FALSE, "array")) for (names in c(TRUE, FALSE)) {
    expect_shaped_as(
      function(f) sapply_task(X, f, simplify, names),
      function(f) sapply(X, f, simplify = simplify, USE.NAMES = names), list(X, simplify, names)
    )
  }
})

test_that("results are fitted to a template as by vapply", {
  templates <- c(values, list(0L, c(0, 0), c(a = 0), numeric(4), matrix(0, 1, 2), "", list(0), 0i))
  for (X in inputs[c(1:5, 11:14, 21)]) for (template in templates) for (names in c(TRUE, FALSE)) {
    expect_shaped_as(
      function(f) vapply_task(X, f, template, names),
      function(f) vapply(X, f, template, USE.NAMES = names), list(X, template, names)
    )
  }
})

test_that("results are simplified as by mapply", {
  for (X in inputs) for (other in list(1, c(a = 1, b = 2, c = 3, d = 4))) for (simplify in list(TRUE, "array")) {
    for (names in c(TRUE, FALSE)) {
      expect_shaped_as(
        function(f) mapply_task(f, list(X, other), NULL, simplify, names, NULL),
        function(f) mapply(f, X, other, SIMPLIFY = simplify, USE.NAMES = names), list(X, other, simplify, names)
      )
    }
  }
})

arrays <- list(
  matrix(1:6, 2), matrix(1:4, 2, dimnames = list(c("a", "b"), NULL)), matrix(1:2, 1, dimnames = list("a", c("x", "y"))),
  matrix(1:4, 2, dimnames = list(r = c("a", "b"), c = c("x", "y"))), matrix(1:4, 2, dimnames = list(NULL, NULL)),
  array(1:12, c(2, 3, 2), list(NULL, c("x", "y", "z"), NULL)), array(1:8, c(2, 2, 2)), data.frame(a = 1:2, b = 3:4),
  table(u = c(1, 2), v = c(3, 4)), ts(matrix(1:4, 2)),
  matrix(1:4, 2, dimnames = list(c(a = "A", b = "B"), c(k = "K", "L")))
)
margins <- list(1, 2, 1:2, 2:1, -1)

test_that("results are laid out as by apply", {
  for (X in arrays) for (margin in margins) for (simplify in c(TRUE, FALSE)) {
    expect_shaped_as(
      function(f) apply_task(X, margin, f, simplify, NULL),
      function(f) apply(X, margin, f, simplify = simplify), list(X, margin, simplify)
    )
  }
})

test_that("an element that is run again gets the arguments that base R gives it", {
  for (X in arrays) for (margin in margins) {
    task <- apply_task(X, margin, identity, TRUE, NULL)
    slices <- lapply(seq_len(task$n), function(i) task$run_one(identity, i)())
    expect_identical(slices, unname(c(apply(X, margin, identity, simplify = FALSE))))
  }
  for (X in inputs) {
    task <- sapply_task(X, identity, TRUE, TRUE)
    expect_identical(lapply(seq_len(task$n), function(i) task$run_one(identity, i)()), unname(lapply(X, identity)))
  }
})

test_that("a dense result is shaped in place", {
  skip_if_not(capabilities("profmem"))
  dense <- list(values = numeric(2000), width = 2)
  address <- tracemem(dense$values)
  shaped <- assemble(sapply_task(1:1000, identity, TRUE, TRUE), dense, NULL)
  expect_identical(tracemem(shaped), address)
  untracemem(shaped)
  expect_identical(dim(shaped), c(2L, 1000L))
})
