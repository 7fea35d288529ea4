# Whole jobs that use strings as labels, states and keys.

case("a pattern in three tosses", {
  gpuReplicate(20, paste(sample(c("H", "T"), 3, replace = T), collapse = "") == "HHT", .seed = 42L)
})

case("a chain walks between named states", {
  P = matrix(c(0.8, 0.4, 0.2, 0.6), 2, dimnames = list(c("sun", "rain"), c("sun", "rain")))
  gpuLapply(c("sun", "rain"), function(start) {
    path = character(40)
    path[1] = start
    for (t in 2:length(path)) path[t] = sample(colnames(P), 1, prob = P[path[t - 1], ])
    list(table(path), longest = max(rle(path)$lengths), before = path[40] < "s")
  }, .seed = 42L)
})

case("results are labelled with their numbers", {
  gpuLapply(1:3, function(k) {
    note = paste("unused", k / 7, runif(1))
    out = list(id = sprintf("run_%d", k))
    for (lag in 1:k) out[[paste0("lag", lag)]] = lag / k
    list(out, setNames(1:k, paste0("b", 1:k)), c(beta = 1:k), out[["lag1"]], paste0("b", k) == "b2")
  }, .seed = 42L)
})

case("a named vector counts words as they come", {
  words = sample(c("fig", "kiwi", "plum", "lime"), 30, TRUE)
  gpuLapply(c(1, 5, 30), function(n) {
    counts = c()
    for (w in words[1:n]) counts[w] = if (w %in% names(counts)) counts[w] + 1 else 1
    counts
  })
})

case("statistics are chosen by name", {
  x = rexp(25)
  spread = function(v) diff(range(v))
  gpuSapply(1:2, function(power) {
    sapply(c("mean", "spread"), function(name) get(name)(x^power) + do.call(name, list(x)) + nchar(toupper(name)))
  })
})

case("errors and warnings have the text that was pasted together", warns = TRUE, {
  check = function(x, what) {
    if (x > 2) warning(paste(what, "is large"), "!")
    x
  }
  gpuSapply(1:4, function(i) check(i, "dose"))
})

case("attributes count when objects are compared", {
  gpuSapply(1:2, function(i) {
    x = c(1, 2) * i
    y = structure(x, unit = "cm")
    c(identical(x, y), identical(y, y), is.vector(y), is.vector(x), isTRUE(all.equal(x, c(1, 2))), is.na(list(NA, x)))
  })
})

case("ifelse warns only about a branch that it uses", {
  gpuSapply(c(-1, 1), function(sign) {
    x = sign * 1:20
    sum(ifelse(x > 0, log(x), 0))
  })
})

case("a library function that is passed along is still checked against its class", may_refuse = TRUE, errors = TRUE, {
  f = factor(c(10, 20, 20, 30))
  gpuSapply(1:2, function(i) tapply(f, c(1, 1, 2, 2), cumsum)[[i]])
})
