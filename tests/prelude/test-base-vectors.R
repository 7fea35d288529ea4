source("compare-base.R")

test_that("vectors are cut, repeated and converted as in R", {
  expect_as_in_r({
    head(x, n)
    tail(x, n, keepnums = FALSE)
    rep(x, n)
    rep(x, each = n)
    rep(x, each = 2, length.out = n)
    rep(x, rep_len(c(n, 1), length(x)))
    rep_len(x, n)
    rep.int(x, n)
    append(x, 9L, abs(n))
    `length<-`(x, n)
  }, x = c(vectors, list(list(a = 1, b = "x"), factor(c("u", "v")))), n = list(-1, 0, 2, 5L, 1.5))
  expect_as_in_r({
    rev(x)
    as.list(x)
    as.vector(x)
    as.vector(x, "numeric")
    unname(x)
    replace(x, 1, 7)
    structure(list(x), names = "a", class = "b")
    list(nrow(x), ncol(x), NROW(x), NCOL(x), rownames(x), colnames(x))
  }, x = c(vectors, list(NULL, table(c(1, 1, 2)))))
  expect_as_in_r({
    list(numeric(2), integer(), logical(1), character(2), double(1), I(1), setNames(1:2, c("a", "b")))
    `storage.mode<-`(diag(2), "integer")
    `mode<-`(c(a = TRUE), "numeric")
    modifyList(list(a = 1, b = list(c = 2), d = 3), list(b = list(e = 1), d = NULL, f = 2))
    structure(1:4, dimnames = list(c("a", "b"), NULL), dim = c(2, 2))
    sequence(c(2, 0, 3), from = 2L, by = 3L)
  })
})

test_that("seq keeps R's values and types", {
  ends <- list(0, 0L, 1, 1L, 5L, -2.5, 7)
  expect_as_in_r({
    seq(a, b, by = step)
    seq.int(a, b, by = step)
  }, a = ends, b = ends, step = list(2L, 2, 0.1, -1L, 0))
  expect_as_in_r({
    seq(a, b, length.out = n)
    seq.int(a, b, length.out = n)
    seq(a, by = b, length.out = n)
    seq(to = a, by = b, length.out = n)
  }, a = ends, b = ends, n = list(0, 1, 2, 3, 1L, 2L, 3L, 4L))
  expect_as_in_r({
    seq(a, length.out = n)
    seq(to = a, length.out = n)
    seq(length.out = n)
    seq(a, along.with = seq_len(n))
    list(seq(a), seq(a, n), seq(c(a, n)), seq(to = n))
  }, a = ends, n = list(0, 1, 3, 3L, 2.5))
})

test_that("the apply family simplifies as R does", {
  functions <- list(
    function(v) sum(v), function(v) c(lo = v[[1]], hi = 2), function(v) v, function(v) NULL,
    function(v) seq_len(sum(v, na.rm = TRUE) %% 3), function(v) list(v, 1), function(v) diag(2), function(v) c(k = 1)
  )
  expect_as_in_r({
    sapply(x, f)
    sapply(x, f, simplify = "array")
    sapply(x, f, simplify = FALSE)
    mapply(function(a, b) f(a + b), x, b = 1:3)
    Map(f, x)
    vapply(x, f, 0)
    vapply(x, f, c(0, 0))
    vapply(x, f, c(u = 0L, v = 0L), USE.NAMES = FALSE)
    vapply(x, f, diag(2))
  }, x = vectors[c(2, 4, 7, 10)], f = functions)
  expect_as_in_r({
    apply(x, margin, f)
    apply(x, margin, f, simplify = FALSE)
  }, x = c(matrices[-7], arrays), margin = list(1, 2, 1:2, 2:1), f = functions)
  expect_as_in_r({
    Reduce(`-`, x, right = right, accumulate = all)
    Reduce(`-`, x, 10, right, all)
    Reduce(c, x, numeric(), right, all)
    Filter(Negate(is.na), x)
    list(Position(is.na, x, right), Find(function(v) isTRUE(v > 1), x, right))
  }, x = c(vectors, list(list(1, 2:3))), right = flags, all = flags)
  expect_as_in_r({
    sapply(c("a", "b"), function(s) 1)
    Vectorize(function(a, b = 2) max(a, b))(c(p = 1, q = 5), 2:3)
    mapply(function(a, b) a + b, 1:2, MoreArgs = list(b = 1))
    apply(matrix(0, 0, 2), 1, sum)
    apply(matrix(0, 0, 2), 2, sum)
    apply(table(a = 1:2, b = 1:2), "b", sum)
    simplify2array(list(diag(2), diag(2)))
  })
})
