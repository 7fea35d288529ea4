source("compare-data.R", local = TRUE)

d <- data.frame(a = c(3L, NA, 1L), b = c(2, 4, 8), g = factor(c("u", "v", "u")))
cars <- mtcars[1:3, 1:2]
m <- cbind(p = c(1, NA, 3), q = c(NA, 5, 6))

test_that("subscripts agree with R", {
  for (x in list(d, cars, d["b"])) {
    for (i in list(2, c(1, 1, NA), -1, c(TRUE, NA, FALSE), integer(), 5)) {
      expect_as_r(x[i, ], x[i, 1], x[i, -1], x[i, 1, drop = FALSE], x[i, , drop = TRUE], x[i, TRUE])
    }
    expect_as_r(x[, 1], x[, "zz"], x[, 9], x[, ], dim(x), dimnames(x), na.omit(x), complete.cases(x), data.matrix(x))
    expect_as_r(x[-1], x[], x[1, drop = FALSE], x[[1]], x[[2, 1]])
  }
  expect_as_r(cars["Datsun 710", ], d[, c("g", "a")], d[2:3, ][2, ], droplevels(d[1, ]), split(d, d[["g"]]))
})

test_that("replacement agrees with R", {
  expect_as_r(
    `$<-`(d, "z", 1), `$<-`(d, "z", 1:2), `$<-`(d, "a", NULL), `[[<-`(d, 2, value = c(x = 1, y = 2, z = 3)),
    `[<-`(d, 2, "a", value = 0.5), `[<-`(d, , 1:2, value = 1:6), `[<-`(d, 1, , value = d[2, ]),
    `[<-`(d, 1:2, 1, value = 1:3), `[<-`(d, NA, 1, value = 1), `[<-`(d, 2, "new", value = 1), `[<-`(d, , "g", value = 0)
  )
  expect_as_r(replace(d, is.na(d), 0), replace(d, "b", 0))
})

test_that("building and converting agree with R", {
  x <- c(k = 1, l = 2)
  expect_as_r(
    data.frame(x, y = "a"), data.frame(x, row.names = NULL), data.frame(m), data.frame(z = m), data.frame(unname(m)),
    data.frame(d, w = 1:3), data.frame(cars, w = 0), data.frame(s = c("b", "a"), stringsAsFactors = TRUE),
    data.frame(e = numeric()), as.data.frame(m), as.data.frame(unname(m)), as.data.frame(list(a = 1:2, b = 3)),
    na.omit(m), na.omit(c(a = 1, b = NA)), na.omit(1:2), na.omit(d[["g"]][c(1, NA)]), complete.cases(m, d[["b"]]),
    complete.cases(1:2, 1:3), data.frame(a = 1:2, row.names = c("p", "q"))
  )
  expect_same_call(quote(.data_frame_matrix(d[1:2, 1:2])), quote(as.matrix(d[1:2, 1:2])), list(d = d))
  for (x in list(d[1:2], cars, d[0, 1:2])) {
    expect_same_call(quote(.data_frame_matrix(x)), quote(as.matrix(x)), list(x = x))
  }
})

test_that("operators agree with R", {
  for (op in c("+", "/", ">", "&")) {
    for (pair in list(list(d[1:2], 2), list(1:2, cars), list(d[1:2], cars), list(cars, cars[1:2, ]))) {
      expr <- call(op, quote(a), quote(b))
      expect_same_call(expr, expr, list(a = pair[[1]], b = pair[[2]]))
    }
  }
})

test_that("the Math group agrees with R", {
  expect_as_r(log(cars), log(cars, 2), round(cars / 7, 1), signif(cars, 1), sqrt(cars), cumsum(cars), round(d[["g"]]))
})

test_that("what R renames, renumbers or converts in steps is left to R", {
  twice <- cbind(d[1:2], d[1:2])
  one <- function(a) data.frame(a)
  levelled <- addNA(factor(c("u", NA)))
  left <- expression(
    twice[1:4], twice[, ], twice[, c(TRUE, FALSE)], `[[<-`(twice, "z", value = 1), `[<-`(twice, "z", value = 1),
    rbind(d, list(1L, 2, "new")), rbind(one(TRUE), one(2.5), one("x")), data.frame(list(a = 1, 2)),
    data.frame(a = setNames(1:2, c("p", NA))), as.data.frame(table(numeric())), expand.grid(1:2, numeric()),
    duplicated(d[0]), split(1:2, levelled, drop = TRUE), factor(100000L, 1e5), seq(c(a = 1), 1.5, by = 1)
  )
  data <- list2env(list(d = d, twice = twice, one = one, levelled = levelled), parent = prelude)
  for (call in left) expect_error(eval(call, data), class = "prelude_left_to_r", label = deparse1(call))
  expect_as_r(rbind(d[3, 1:2], c(1, 2)))
})
