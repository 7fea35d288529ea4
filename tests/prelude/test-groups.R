source("compare-data.R", local = TRUE)

f <- factor(c(u = "b", v = NA, w = "a", x = "b"), levels = c("b", "z", "a"))
o <- factor(c(1, 3, 2, 2), ordered = TRUE)

test_that("factors and tables agree with R", {
  for (x in c(awkward_vectors, list(f, o, c("b", "a", NA, "b")))) {
    expect_as_r(
      factor(x), as.factor(x), factor(x, exclude = NULL), factor(x, c(2, 1, NA)), factor(x, 1:3, c("p", "q", "p")),
      table(x), table(x, useNA = "ifany"), table(x, useNA = "always"), table(x, b = rev(x)), prop.table(table(x)),
      split(seq_along(x), x), tapply(seq_along(x), x, sum), tapply(seq_along(x), x, range), ave(seq_along(x), x),
      libraries = list(unrolled)
    )
  }
  expect_as_r(
    f[2:3], f[-1, drop = TRUE], f[[3]], droplevels(f), nlevels(f), as.character(f), `levels<-`(f, c("p", "q", "p")),
    `[<-`(f, 1, value = "a"), `[<-`(f, 1, value = "?"), factor(1:2, labels = 1:3), factor(1:2, c(1, 1)), ordered(2:1),
    tabulate(c(2, NA, 5, -1)), tabulate(f), tabulate(integer()), tabulate(1, -1), table(1:2, 1:3), table(f, dnn = "g"),
    prop.table(table(f, o), 1), prop.table(table(f, o), 2), table(list(a = f, b = o)), split(1:3, 1:2),
    split(1:4, f, drop = TRUE), tapply(1:4, list(a = f, b = o), sum, default = 0L), tapply(1:4, f), ave(1:4 / 2, f, o),
    tapply(c(1, NA, 3, 4), o, mean, na.rm = TRUE), ave(1:4, o, FUN = cumsum), table(f, exclude = NULL)
  )
})

test_that("values that print alike are left to R", {
  expect_error(prelude$table(c(0.3, 0.1 + 0.2)), class = "prelude_left_to_r")
  expect_error(prelude$factor(0.1 + 0.2, levels = 0.3), class = "prelude_left_to_r")
})

test_that("operators on factors agree with R", {
  for (op in c("==", "!=", "<", ">=", "+")) {
    for (pair in list(list(f, "b"), list(f, rev(f)), list(o, 2), list("2", o), list(o, o), list(f, factor(1:4)))) {
      expr <- call(op, quote(a), quote(b))
      expect_same_call(expr, expr, list(a = pair[[1]], b = pair[[2]]))
    }
  }
})

test_that("intervals agree with R", {
  x <- c(-Inf, 0, 0.5, 1, 2, 3, NA)
  for (breaks in list(c(0, 1, 1, 2), 1, numeric(), 2:1)) {
    for (k in 0:7) expect_as_r(findInterval(x, breaks, k %% 2 == 1, k %% 4 > 1, k > 3), libraries = list(prelude))
  }
  edges <- list(0:3, c(0, 999.7, 1e5, Inf), c(-Inf, 1e-5, 1.0001, 1.0002, Inf), c(2, 0, 1), c(1, 1), -2:2 / 3)
  for (breaks in edges) {
    expect_as_r(
      cut(x, breaks), cut(x, breaks, include.lowest = TRUE), cut(x, breaks, FALSE, TRUE, FALSE),
      cut(x, breaks, right = FALSE, include.lowest = TRUE, dig.lab = 2), cut(x, breaks, c("a", "b", "a"))
    )
  }
  expect_as_r(cut(1:10, 3), cut(c(2, 2), 2, FALSE), cut(c(0, 0), 3, FALSE), cut(1:3, 1), libraries = list(unrolled))
  for (breaks in list(c(0, 1), c(0, 0.3, 1), c(0, 0.1, 0.3, 1), seq(0, 1, 0.1), c(0, 0.5))) {
    x <- c(0:10 / 10, NA, 0.3 + c(-1, 1) %o% c(5e-9, 2e-8, 4e-8, 7e-8, 2e-7))
    expect_as_r(hist(x, breaks, plot = FALSE), hist(x, breaks, right = FALSE, plot = FALSE))
  }
})
