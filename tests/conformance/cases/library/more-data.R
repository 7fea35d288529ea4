# Ordering, sets, groups, moments and data frames, beyond the basics.

case("sort.int, is.unsorted, rank and order on no, one and many values", {
  gpuLapply(c(0L, 1L, 6L), function(n, v) {
    x <- v[seq_len(n)]
    c(sort.int(x, decreasing = TRUE, na.last = FALSE), is.unsorted(x), is.unsorted(x, TRUE, TRUE),
      rank(x, ties.method = "last"), order(x, na.last = NA))
  }, c(2, NA, 2, -Inf, NaN, 7))
})

case("hashed matching and runs on long, short and empty vectors", {
  gpuLapply(c(0L, 1L, 300L), function(n, v) {
    x <- v[seq_len(n)]
    runs <- rle(x)
    c(unique(x, fromLast = TRUE), sum(match(x, rev(v))), is.element(NA, x), setequal(x, v), runs$lengths, inverse.rle(runs))
  }, c(NA, round(rnorm(299), 1)))
})

case("selection with ties, infinities and sorted data", {
  A <- cbind(rnorm(200), 1:200, sample(c(-Inf, 0, 1, Inf), 200, TRUE), 3)
  gpuSapply(1:4, function(j, A) c(median(A[, j]), fivenum(A[, j]), quantile(A[, j], 0:10 / 10, type = j + 1)), A)
})

case("fivenum, ecdf and na.omit with NA, one value and none", {
  gpuLapply(0:4, function(n, v) {
    x <- v[seq_len(n)]
    c(fivenum(x), ecdf(c(x, 1))(c(0, 3, NA)), na.omit(x), complete.cases(x))
  }, c(3, NA, 1, 8))
})

case("factors are built, relabelled, subset and compared", {
  gpuLapply(c(0L, 1L, 5L), function(n, v) {
    f <- factor(v[seq_len(n)])
    g <- factor(v, levels = 1:3, labels = c("low", "mid", "high"))
    g[1] <- "mid"
    levels(g) <- c("low", "high", "high")
    c(as.integer(f), nlevels(as.factor(v)), is.factor(f), levels(f) == "3", nlevels(droplevels(g[seq_len(n)])),
      as.character(g[[2]]) == "low", g == "high", ordered(v) < 3, is.ordered(f))
  }, c(3L, 1L, NA, 3L, 2L))
})

case("tables of one and two variables, with proportions", {
  gpuLapply(c(0L, 1L, 6L), function(n, a, b) {
    x <- a[seq_len(n)]
    both <- table(x, y = b[seq_len(n)])
    list(table(x, useNA = "ifany"), both, c(prop.table(both, 1), proportions(table(x))), is.table(both))
  }, a = c(2, 1, NA, 2, 1, 2), b = c(TRUE, FALSE, TRUE, TRUE, NA, FALSE))
})

case("split, ave and tapply by group", {
  gpuLapply(c(0L, 1L, 5L), function(n, y, g) {
    i <- seq_len(n)
    c(sapply(split(y[i], g[i]), sum), ave(y[i], g[i]), tapply(y[i], g[i], max, default = 0))
  }, y = c(1, NA, 4, 8, 16), g = factor(c("a", "b", "a", NA, "c")))
})

case("cut and hist place values in bins", {
  gpuLapply(c(0L, 1L, 5L), function(n, v) {
    x <- v[seq_len(n)]
    list(cut(x, c(0, 0.5, 1, Inf), include.lowest = TRUE), cut(c(x, 0, 2), 3, labels = FALSE),
         hist(x, c(0, 0.25, 0.5, 1, 4), plot = FALSE)$counts)
  }, c(0.5, NA, 0, 3, 0.7))
})

case("Kendall's tau, pairwise correlations, acf and embed", {
  A <- matrix(round(rnorm(24), 1), 8)
  A[2, 3] <- NA
  gpuLapply(c(1L, 8L), function(n, A) {
    x <- A[seq_len(n), 1]
    c(cor(x, A[seq_len(n), 2], method = "kendall"), cor(A * n, use = "pairwise"), acf(x, plot = FALSE)$acf, embed(c(x, NA), 2))
  }, A)
})

case("a data frame is built, changed and converted", {
  gpuLapply(c(0L, 1L, 4L), function(n, v) {
    d <- data.frame(x = v[seq_len(n)], k = seq_len(n))
    d$z <- d$x * 2
    d[d$k > 3, "z"] <- 0
    d[["k"]] <- NULL
    c(dim(d), is.data.frame(d), nrow(na.omit(d)), data.matrix(d), (d + 1)$z, as.data.frame(cbind(a = v, b = n))$b)
  }, c(2, NA, 5, 1))
})

case("rows of a data frame drawn with repeats", {
  gpuSapply(1:4, function(i, d) {
    rows <- d[(seq_len(20) * i) %% 7 + 1, ]
    c(cor(rows$mpg, rows$wt), colMeans(as.matrix(rows[, c("hp", "qsec")])), nrow(unique(rows)), row.names(d)[i] == "Datsun 710")
  }, mtcars)
})
