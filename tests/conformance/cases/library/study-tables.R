# within, xtabs, by and merge.

case("within changes, adds and removes columns in R's order", {
  d <- data.frame(a = 1:4, b = c(2.5, NA, 1, 0), g = factor(c("u", "v", "u", "v")), row.names = c("p", "q", "r", "s"))
  gpuLapply(1:3, function(i) {
    list(
      within(d, {
        z <- a * i
        first <- second <- i
        b[is.na(b)] <- z[1]
        a <- NULL
      }),
      within(d, rm(g)),
      within(d[1:2, ], if (i > 1) a <- -a),
      within(d, {
        named <- c(w = 1, x = 2, y = 3, z = 4) * i
        half <- c(i, 2)
      })
    )
  })
})

case("xtabs counts and sums by its groups", {
  d <- data.frame(g = factor(c("u", "v", "u", "v", "u"), c("v", "u", "w")), k = c(2, 1, 2, 2, 5), n = 1:5)
  gpuLapply(1:3, function(i) {
    d$x <- d$n / i
    counts <- xtabs(~ g + k, d[-i, ])
    sums <- xtabs(x ~ g, d, drop.unused.levels = TRUE)
    list(
      dimnames(counts), class(counts), c(counts), counts[1:2, ], counts["u", ], c(sums), sums[2], rowSums(counts),
      c(xtabs(n ~ g + I(k > i), d)), c(prop.table(counts, 2)), class(t(counts)), as.data.frame(counts), sum(sums * 2),
      class(prop.table(counts)), class(sort(sums)), class(rev(sums)), class(head(counts, 1)),
      class(margin.table(counts, 1)), c(with(d, xtabs(~k)))
    )
  })
})

case("xtabs gives doubles only for the element whose sum overflows", {
  gpuLapply(c(1L, .Machine$integer.max, NA), function(most) {
    n <- c(if (is.na(most)) (1:3)[-1][1] else most, 1L, 2L)
    c(xtabs(n ~ c("a", "a", "b")))
  })
})

case("by applies a function to the rows of each group", {
  d <- data.frame(g = c("b", "a", "b", "c"), h = c(1, 1, 2, 2), x = c(1, 4, 9, 16))
  gpuLapply(1:3, function(i) {
    means <- by(d, d$g, function(part, shift) mean(part$x) + shift, shift = i)
    crossed <- by(d, list(g = d$g, h = d$h), function(part) sum(part$x) * i)
    ranges <- by(d, d$h, function(part) range(part$x * i))
    list(c(means), dimnames(means), class(means), means[["b"]], means[2:3], c(crossed), ranges[[2]], sd(means))
  })
})

case("merge gives R's rows in R's order", {
  left <- data.frame(id = rep(c(4, 2, 7, 1, 2, 9), 4), x = 1:24)
  gpuLapply(1:3, function(i) {
    right <- data.frame(id = c(2, 4, 2, 5, i), y = runif(5))
    list(merge(left, right), merge(left, right, by = "id", all.x = TRUE))
  }, .seed = 1L)
})

case("merge keeps rows without a partner, and tells shared names apart", {
  left <- data.frame(key = factor(c("b", "c", "a", "b", NA), c("c", "b", "a")), v = 1:5)
  gpuLapply(1:2, function(i) {
    right <- data.frame(v = c(0.5, 2, 3), label = c("a", "b", c("c", NA)[i]))
    numbers <- data.frame(v = c(9L, 2L, i), w = factor(c("x", "y", "z")))
    list(merge(left, right, by.x = "key", by.y = "label", all.x = TRUE), merge(left, numbers, all = TRUE, sort = i > 1))
  })
})

case("xtabs evaluates its data as often as R does", {
  d <- data.frame(g = c("a", "b", "b", "c"))
  gpuSapply(1:4, function(i) c(max(xtabs(~g, d[sample(4, 9, TRUE), , drop = FALSE])), runif(1)), .seed = 2L)
})
