# Data frames and factors, where two rare things meet.

case("an assignment to no rows leaves a column's type", {
  d <- data.frame(x = c(1, 5, 9), k = 1:3)
  gpuLapply(c(2, 10), function(limit) {
    wider <- d
    wider[d$x > limit, c("k", "new")] <- 0.5
    d[d$x > limit, "k"] <- 0.5
    list(d, wider)
  })
})

case("a table becomes a frame of strings on request, and keeps a margin called Freq", {
  s <- c("b", "a", "b")
  gpuLapply(1:2, function(i) {
    list(as.data.frame(table(s), stringsAsFactors = FALSE), as.data.frame(table(s)), as.data.frame(table(Freq = s)))
  })
})

case("aggregate leaves out a group that is NaN, and keeps the order of levels", {
  grade <- data.frame(g = factor(c("lo", "hi", "lo", "hi"), c("lo", "hi"), ordered = TRUE))
  gpuLapply(1:2, function(i) {
    list(aggregate(i * 1:4, list(c(1, NaN, 1, 2)), sum), aggregate(grade, list(c(1, 1, 2, 2)), \(v) v[i]))
  })
})

case("a list that is added as a row brings no levels", {
  d <- data.frame(x = 1:2, g = factor(c("hi", "lo"), c("lo", "hi"), ordered = TRUE))
  gpuLapply(1:2, function(i) list(rbind(d, list(i, "lo")), rbind(d, list(g = factor("hi", c("hi", "no")), x = i))))
})

case("missing values join a level that is NA when labels are matched again", {
  g <- addNA(factor(c("a", NA, "b", "a")))
  other <- factor(c("b", NA))
  gpuLapply(1:2, function(i) {
    is.na(g) <- i
    list(g, c(g, other), droplevels(g), relevel(g, "b"), rbind(data.frame(g), data.frame(g = other)))
  })
})

case("a longer factor has blank names, and no contrasts", {
  g <- factor(c(a = "x", b = "y"))
  contrasts(g) <- contr.sum(2)
  gpuLapply(c(1, 3), function(n) `length<-`(g, n))
})

case("table leaves out the string NaN", {
  s <- c("NaN", "a", NA)
  gpuLapply(1:2, function(i) list(table(s), table(s, useNA = "ifany")))
})

case("the p-value of binom.test takes the name of a count", {
  gpuLapply(c(3, 5, 7), function(k) list(binom.test(c(yes = k), 10)$p.value, binom.test(k, c(n = 10))$p.value))
})
