source("compare-base.R")

test_that("matrices are built as in R", {
  expect_as_in_r({
    matrix(x, n)
    matrix(x, ncol = n, byrow = TRUE)
    matrix(x, n, 2)
    array(x, c(n, 2, 1))
    diag(x, n)
  }, x = vectors, n = list(-1, 0, 1, 2, 3L, 4))
  expect_as_in_r({
    as.matrix(x)
    as.array(x)
    t(x)
    diag(x)
    drop(x)
    list(upper.tri(x), lower.tri(x, TRUE))
    list(row(x), col(x))
    `diag<-`(x, 0.5)
    `rownames<-`(x, letters[seq_len(NROW(x))])
    `colnames<-`(x, NULL)
  }, x = c(vectors, matrices))
})

test_that("margins and products match", {
  expect_as_in_r({
    list(rowSums(x), colSums(x, TRUE), rowMeans(x, TRUE), colMeans(x))
    colSums(x, dims = 2)
    rowMeans(x, dims = 2)
    sweep(x, 1, 1:2)
    sweep(x, 2, 1:3, "/")
    sweep(x, 2:1, 1:6, `*`)
    aperm(x)
    drop(array(x, c(1, dim(x)), if (!is.null(dimnames(x))) c(list(NULL), dimnames(x))))
    isSymmetric(as.matrix(x))
  }, x = c(matrices, arrays), tolerance = 1e-15)
  operands <- c(vectors[c(2, 4, 5, 7)], matrices[-7])
  expect_as_in_r({
    outer(x, y)
    outer(x, y, "-")
    kronecker(x, y)
    crossprod(x, y)
    tcrossprod(x, y)
    list(crossprod(x), tcrossprod(x))
  }, x = operands, y = operands)
})

test_that("cbind and rbind recycle and label as R does", {
  operands <- c(vectors[c(2, 4, 5, 7)], matrices[1:3], list(NULL, integer()))
  expect_as_in_r({
    cbind(x, y)
    rbind(x, b = y, 1)
    rbind(x, y, 0L, deparse.level = 0)
  }, x = operands, y = operands)
  lists <- list(list(a = c(u = 1, v = 2), b = 3:4), list(1:2, 1:4, integer()), matrices[c(2, 2)], list())
  for (items in lists) {
    expect_identical(prelude$.cbind_list(items), do.call(cbind, items))
    expect_identical(prelude$.rbind_list(items), do.call(rbind, items))
  }
})

test_that("gpuMagic's helpers have their plain meaning", {
  A <- matrix(1:6, 2)
  expect_identical(prelude$subRef(A, 2), A[2, , drop = FALSE])
  expect_identical(prelude$subRef(A, , 2:3), A[, 2:3])
  expect_identical(prelude$t_nocpy(A), t(A))
  expect_identical(prelude$Matrix(2, 3), matrix(NA, 2, 3))
  expect_identical(prelude$gpu_cast_int(-1.5), -1)
  expect_identical(prelude$isgreater(1:3, 2), c(0L, 0L, 1L))
})
