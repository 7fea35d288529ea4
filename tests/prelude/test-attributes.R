# Labels, units, marks and shapes come through the library as they do through R's own functions.

source("compare-data.R", local = TRUE)

with_unit <- function(x) `attr<-`(x, "unit", "mg")
values <- c(3, 1, 2, 5)
vectors <- list(
  with_unit(values), with_unit(c(a = 3L, b = 1L, c = 2L, d = 5L)), I(values), with_unit(array(values)),
  array(values, 4, list(key = letters[1:4]))
)
factors <- list(with_unit(gl(2, 2)), `contrasts<-`(gl(2, 2), value = contr.sum(2)))
arrays <- list(
  with_unit(matrix(values, 2, dimnames = list(r = c(A = "a", B = "b"), c = c("x", "y")))),
  array(values, c(p = 2, q = 2)), with_unit(array(values, c(p = 2, q = 1, r = 2), list(a = 1:2, b = "z", c = NULL))),
  table(a = c(1, 1, 2, 2, 2), b = c(1, 2, 1, 2, 2))
)
groups <- c(1, 1, 2, 2)
frame <- with_unit(data.frame(a = 1:4))

# A matrix is taken for one column only where its width is known while compiling.
libraries_for <- function(column) c(if (!is.matrix(column)) list(prelude), list(unrolled))

test_that("order statistics keep what R keeps", {
  for (x in vectors) {
    expect_as_r(median(x), median(x[-1]), mad(x[-1]), quantile(x), quantile(x, 0.3, type = 6), fivenum(x), sort(x))
  }
  for (x in list(table(c(1, 1, 2, 3, 3, 3)), table(1), arrays[[4]])) expect_as_r(quantile(x), quantile(x, 0.5))
})

test_that("a change of shape keeps what R keeps", {
  for (x in vectors) expect_as_r(drop(t(x)), rep(x, 2), tapply(x, groups, identity))
  for (x in Filter(Negate(is.object), vectors)) expect_as_r(as.array(x))
  for (x in arrays) {
    expect_as_r(
      nrow(x), ncol(x), NROW(x), NCOL(x), drop(x), aperm(x), `rownames<-`(x, c(u = "a", v = "b")), marginSums(x, 1),
      apply(x, 1, range), apply(x, 1:2, sum), vapply(1:2, function(i) x, x), subset(x, c(TRUE, FALSE))
    )
  }
})

test_that("a factor keeps its contrasts and other attributes where R does", {
  for (x in factors) {
    expect_as_r(x[2:3], x[[2]], x[1:2, drop = TRUE], replace(x, 1, "2"), rep(x, 2), rev(x), data.frame(a = 1:8, x))
  }
})

test_that("a new column keeps what R keeps", {
  for (x in c(vectors, factors, list(scale(values)))) {
    expect_as_r(
      data.frame(x), cbind(frame, z = x), `$<-`(frame, "z", x), `[<-`(frame, "z", value = list(x)),
      `[<-`(frame, , "z", value = x), transform(frame, a = unname(x))
    )
    expect_as_r(transform(frame, z = unname(x)), libraries = libraries_for(x))
  }
})

test_that("operations on a data frame keep its attributes and those of its columns", {
  for (column in c(vectors, factors, list(scale(values)))) {
    x <- frame
    x$z <- column
    expect_as_r(x[2:3, ], x[1, , drop = TRUE], subset(x, a > 1), droplevels(x))
    expect_as_r(is.na(x), cbind(x, w = 1), libraries = libraries_for(column))
    if (is.null(dim(column))) expect_as_r(rbind(x, x), rbind(x, x[2, ], make.row.names = FALSE))
    if (!is.factor(column)) expect_as_r(as.matrix(x), x * 2, sqrt(x), libraries = libraries_for(column))
  }
  expect_as_r(rbind(frame, list(a = c(b = 5L))), `[<-`(data.frame(z = vectors[[1]]), 5, "z", value = 0))
})

test_that("aggregate honours its options", {
  d <- data.frame(y = c(NA, 2, 4, 8, 16), g = c(1, 1, 2, 2, 2), h = factor(c(1, 2, 1, 1, NA), 1:3))
  expect_as_r(
    aggregate(d["y"], d[-1], sum, drop = FALSE), aggregate(y ~ g + h, d, sum, drop = FALSE), aggregate(d, y ~ g, sum),
    aggregate(y ~ g, data = d, sum), aggregate(y ~ g, d, sum, subset = y < 10),
    aggregate(y ~ g, d, sum, na.action = na.pass), aggregate(y ~ g, d, sum, na.action = na.fail)
  )
})
