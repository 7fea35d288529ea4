# Base functions with missing values, no values and one value.

case("reductions of growing prefixes", warns = TRUE, {
  gpuLapply(0:4, function(n, v) {
    x <- v[seq_len(n)]
    list(sum(x), prod(x, 2), mean(x, trim = 0.25, na.rm = TRUE), max(x), min(x, 9L, na.rm = TRUE), range(x),
         which.min(x), which.max(x), anyNA(x))
  }, c(3L, 2147483647L, NA, -1L))
})

case("rounding and signs", tol = 0, atol = 0, {
  gpuSapply(c(0.15, 2.5, -1234.567, 0, NA, NaN, Inf), function(x) {
    c(round(x), round(x, 1), round(x, -2), signif(x, 2), sign(x), is.finite(x), is.infinite(x))
  })
})

case("logarithms, angles and complex parts", {
  gpuSapply(c(0.25, 1, 7, NA), function(x) {
    c(log(x, 3), logb(x), atan2(x, -1), sinpi(x), cospi(x), tanpi(x), zapsmall(c(1, x, 1e-20), 7), pi, T, F,
      Arg(Conj(complex(modulus = 2, argument = 1))), Mod(x), .Machine$double.eps)
  })
})

case("predicates and comparisons of whole objects", {
  gpuSapply(0:3, function(n, v) {
    x <- identity(v[seq_len(n)])
    c(isTRUE(x > 0), isFALSE(x > 0), xor(n > 1L, NA), identical(x, v), isTRUE(all.equal(x, x + 1e-10)), is.numeric(x),
      is.vector(x), is.atomic(x), is.matrix(x), is.array(x), mode(x) == storage.mode(x), isSymmetric(diag(n)))
  }, c(1, NA, 3))
})

case("repetition and sequences", {
  gpuLapply(0:3, function(n) {
    list(rep(c(a = 1, b = NA), n), rep(1:2, c(n, 1)), rep(1:2, each = n), rep_len(1:2, n), rep.int(NA, n),
         seq(0, n, by = 0.5), seq(0, 1, length.out = n), seq.int(2, length.out = n), sequence(c(n, 2)))
  })
})

case("making, converting and labelling vectors", {
  gpuLapply(0:2, function(n, v) {
    x <- v[seq_len(n)]
    longer <- x
    length(longer) <- 3
    storage.mode(longer) <- "integer"
    flag <- n > 0L
    mode(flag) <- "numeric"
    list(c(numeric(n), integer(n), logical(n), double(n)), character(n), longer, flag, as.vector(x), unname(x),
         setNames(x, letters[seq_len(n)]), replace(x, 1, 0), structure(n, names = LETTERS[1]), length(I(x)),
         length(as.list(x)), modifyList(list(a = 1, b = 2), list(b = n))$b, pmax.int(x, 2), pmin.int(x, 2))
  }, c(p = 1.5, q = NA))
})

case("shapes and labels of matrices", {
  gpuLapply(1:3, function(n, v) {
    A <- matrix(v[seq_len(2 * n)], ncol = 2, byrow = TRUE)
    colnames(A) <- c("x", "y")
    rownames(A) <- month.abb[seq_len(n)]
    list(t(A), drop(A), rownames(A), colnames(A), c(nrow(A), ncol(A), NROW(v), NCOL(v)), as.matrix(v[n]), as.array(n),
         which(A > 1, arr.ind = TRUE), arrayInd(n, dim(A)), mat.or.vec(n, 2))
  }, c(1, NA, 3, 4, 5, 6))
})

case("margins of matrices and arrays", {
  gpuLapply(0:2, function(n, v) {
    A <- matrix(v[seq_len(2 * n)], 2, n)
    cube <- array(v * n, c(2, 2, 2))
    list(rowSums(A), colSums(A, na.rm = TRUE), rowMeans(A, na.rm = TRUE), colMeans(A), sweep(cube, 3, 1:2),
         aperm(cube, c(2, 3, 1)), apply(cube, c(1, 3), sum), kronecker(A, diag(2)), 1:2 %x% A)
  }, c(1, NA, 3, 4))
})

case("binding a list of computed length", {
  gpuLapply(0:3, function(n) {
    items <- lapply(seq_len(n), function(k) c(a = k, b = NA))
    list(do.call(rbind, items), do.call(cbind, items), simplify2array(items))
  })
})

case("searching and wrapping functions", {
  gpuLapply(0:3, function(n, v) {
    x <- v[seq_len(n)]
    list(Position(is.na, x), Find(Negate(is.na), x, right = TRUE), Vectorize(function(a, b) max(a, b))(v, n),
         replicate(n, sum(x)))
  }, c(1, NA, 3))
})

case("toeplitz, ppoints, bw.nrd0 and is.na<-", {
  gpuLapply(list(c(2, 0.5, 7), 1:12 / 4, c(3, 1)), function(x) {
    y <- x
    is.na(y) <- 2L
    list(toeplitz(y), toeplitz(x[0L]), ppoints(x), ppoints(length(x), 0), ppoints(1), bw.nrd0(x), y)
  })
})

case("max.col breaks ties as asked", {
  A <- rbind(c(1, 3, 3, 2), c(NA, 1, 2, 3), c(-Inf, -Inf, -Inf, -Inf), c(5, 5 + 1e-6, 5, 4))
  gpuLapply(1:4, function(k) list(max.col(A * k), max.col(A, "first"), max.col(A - k, "last"), runif(1)), .seed = 1)
})

case("rowsum and marginSums", {
  A <- matrix(c(1:5, NA, 7:12), 6L, dimnames = list(NULL, c("u", "v")))
  gpuLapply(1:3, function(k) {
    group <- (6:1) %% (k + 1L)
    counts <- table(group, odd = 1:6 %% 2L)
    list(
      rowsum(A, group), rowsum(A[, 1L] / k, factor(group), reorder = FALSE, na.rm = TRUE),
      rowsum(1:3 * k, c("b", "a", "b")), margin.table(counts, 1), marginSums(A * k, 2), marginSums(counts)
    )
  })
})
