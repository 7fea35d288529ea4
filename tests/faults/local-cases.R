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

for (most in c(8L, 9L)) {
  eval(bquote(case(.(paste("one element computes", -32760L - most)), {
    size <- 20L
    gpuSapply(1:40, function(i) {
      counts <- integer(size)
      for (k in seq_len(size)) counts[(k * 3L) %% size + 1L] <- -819L * (i %% 41L) - k %% .(most + 1L)
      counts
    })
  })))
}

case("a table that is copied has a wide integer", {
  gpuSapply(1:20, function(i) {
    x <- c(3L, 1L, 4L, 1L, 5L, 9L, 2L, 6L, 5L, 3L, 5L, 8L, 9L, 7L, 9L, 3L, 2L, 70000L)
    x[i %% 17L + 1L] <- 0L
    x
  })
})

case("a draft stores a wide integer in one of its pieces", {
  size <- 20L
  gpuSapply(1:34, function(i) {
    spread <- function(scale) {
      counts <- integer(size)
      for (k in seq_len(size)) counts[(k * 7L + i) %% size + 1L] <- scale * (i %% 35L) + k %% 3L
      sum(counts[-1] * sin(seq_len(size - 1L) * i))
    }
    five <- function(a) spread(a) + spread(a + 1L) + spread(a + 2L) + spread(a + 3L) + spread(a + 4L)
    c(five(1L), five(10L), five(20L), five(30L), five(40L), five(50L), five(60L), five(1000L))
  })
})
