# Conformance cases for work-items whose scratch is in local memory, where integers may have 16 bits.

case("a shuffle, by more elements than one group has", {
  x <- rnorm(60)
  gpuSapply(1:70, function(i) sum(sample(x) * seq_along(x)), .seed = 3)
})

case("integers and reals lie side by side", {
  x <- runif(21)
  gpuSapply(1:40, function(i) {
    y <- (x * i) %% 1
    c(order(y)[2], sort(y)[3])
  })
})

for (edge in c(32767L, 32768L, -32768L, -32769L, 65536L, .Machine$integer.max)) {
  eval(bquote(case(.(paste("one element stores", edge)), {
    size <- 20L
    gpuSapply(1:40, function(i) {
      counts <- integer(size)
      for (k in seq_len(size)) counts[(k * i) %% size + 1L] <- if (i == 35L && k == size) .(edge) else k
      counts[c(1L, i %% size + 1L)]
    })
  })))
}

case("an input that is copied has wide integers and NA", {
  x <- c(1:17, 100000L, NA, -100000L)
  gpuSapply(1:20, function(i) {
    x[i] <- 0L
    x[c(21L - i, 18:20)]
  })
})

case("one element outgrows local memory", {
  gpuSapply(c(rep(20L, 35), 700L, 20L), function(n) sum(sample.int(n) * seq_len(n)), .seed = 1)
})

case("a large function stores a wide integer late", {
  x <- runif(18)
  gpuSapply(1:34, function(i) {
    places <- order(x * (-1)^i)
    places[i %% 18L + 1L] <- if (i == 33L) 40000L else 0L
    c(median(places), sort(places)[18], rank(places)[3], order(places)[18])
  })
})
