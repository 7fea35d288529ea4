# Elements that part ways. They are more than a vector's lanes, and not a multiple of them.

case("loops of different lengths keep their own values", {
  gpuSapply(c(27, 1:18), function(n) {
    steps <- 0L
    peak <- n
    while (n != 1) {
      n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
      steps <- steps + 1L
      if (n > peak) peak <- n
      if (steps > 100L) return(c(-1, peak))
    }
    c(steps, peak)
  })
})

case("next and break leave inner and outer loops at different times", {
  gpuSapply(1:19, function(n) {
    total <- 0
    for (i in seq_len(n + 17L)) {
      if (i %% 3L == n %% 3L) next
      j <- 0L
      repeat {
        j <- j + 1L
        if (j * i %% 5L == 2L) next
        total <- total + j / i
        if (j > n %/% 2L) break
      }
      if (total > 2 * n) break
    }
    c(total, i)
  })
})

case("vectors grow, shrink and change places in some elements only", {
  x <- rnorm(40)
  gpuLapply(1:19, function(n) {
    a <- x[seq_len(n)]
    b <- x[x > n / 10 - 1]
    for (k in seq_len(n %% 5L + 17L)) {
      if ((k + n) %% 4L == 0L) {
        held <- a
        a <- b
        b <- held
      } else if (k %% 3L == n %% 2L) {
        a <- c(a, k)
      } else if (length(b) > 0L) {
        b[length(b)] <- sum(a)
        a <- a[-1L]
      }
    }
    list(a, b)
  })
})

case("an element that waits keeps its vector while another's is made again", {
  x <- runif(30)
  gpuLapply(1:19, function(n) {
    v <- x * n
    if (n %% 3L == 0L) v <- rep(v, n) else if (n %% 3L == 1L) v <- sort(v)[seq_len(n)]
    if (n %% 2L == 0L) v[n] <- 0
    v
  })
})

case("streams move on only in the elements that draw", {
  gpuSapply(1:19, function(n) {
    first <- if (n %% 2L == 0L) rnorm(1) else 0
    many <- if (n %% 3L == 0L) sum(rgamma(n, n / 4)) else rbinom(1, 10L * n, 0.3)
    c(first, many, sample(n, 1L), rt(1, n), rpois(1, 3 * n), runif(1))
  }, .seed = 1L)
})

case("the first element's error wins over a later one's that comes sooner", errors = TRUE, {
  gpuSapply(1:19, function(n) {
    if (n == 6L) stop("the sixth")
    total <- sum(sqrt(seq_len(n + 20L)))
    if (n == 3L) stop("the third")
    total
  })
})

case("the first pass's error wins over a later one's that comes sooner", errors = TRUE, {
  x <- as.double(1:40)
  gpuSapply(1:2, function(n) {
    sum(sapply(x, function(v) {
      if (v == 6) stop("the sixth")
      if (v == 3) stop("the third")
      v * n
    }))
  })
})

case("a warning of one element is given", warns = TRUE, {
  gpuSapply(c(1:10, -1, 12:19), function(v) sum(sqrt(v * 1:20)))
})

case("elements that need a more general kernel leave their neighbours alone", {
  x <- rnorm(25)
  gpuSapply(c(1:4, -2L, 6:12, 0L, 14:19), function(k) sum(x[k]) + sum(x * k))
})

case("each kind of fold is right in every element", {
  A <- matrix(round(rnorm(37 * 19), 1), 37)
  A[cbind(c(3, 9, 37), c(2, 2, 11))] <- c(NaN, NA, NA)
  K <- matrix(as.integer(round(A * 1e8)), 37)
  gpuLapply(1:19, function(j) {
    a <- A[seq_len(18L + j), j]
    k <- K[, j]
    list(max(a), min(A[, j]), which.min(a), which.max(k), min(k), max(k), sum(k %/% 8L), prod(a + 4, na.rm = TRUE))
  })
})

case("integer and elementary functions agree in every element", needs_doubles = TRUE, {
  v <- c(0, -0, 1, -1, NA, NaN, 0.5, 1e-310, 1e-9, 3, 8, 1e7, 700, -745, 27.5, pi, 2.5, 100, 1 / 3)
  k <- c(-9:8, NA)
  gpuLapply(seq_along(v), function(i) {
    x <- v[i]
    list(
      exp(x), expm1(x), log(abs(x)), log1p(abs(x)), sin(x), cos(x), tanh(x), pnorm(x / 20), abs(x)^(1 / 3), x^k[i],
      round(x), atan(x), k[i] %/% 4L, 100L %% k[i], bitwShiftR(abs(k[i]), 1L), complex(real = x, imaginary = i) * 2
    )
  })
})

case("exact powers and logarithms are exact", tol = 0, atol = 0, needs_doubles = TRUE, {
  gpuSapply(1:40, function(k) c((k * k)^0.5, (k^4)^0.25, 4^(k / 2), log(2^k) / log(2), exp(log(1) * k), cos(0 * k)))
})

case("roots of any size are exact, also beside other powers", tol = 0, atol = 0, needs_doubles = TRUE, {
  gpuSapply(1:40, function(k) c((k^10)^0.5, (k^8)^(if (k %% 3 == 0) 0.5 else 0.125), (k * k)^1.5, 4^(0.5 - 11 * k), 9^(k %% 16 + 0.5)))
})

case("short vectors are indexed by each element's own position", {
  gpuSapply(1:19, function(n) c(n, 2, 3, n / 7, 5, 6)[n %% 6L + 1L] + c(3L, 1L, 4L, 1L, 5L, 9L)[n %% 5L + 1L])
})

case("sorts of different lengths keep ties and zeros in their order", {
  x <- c(round(rnorm(40)), NA, 0, -0)[c(41:43, 1:40)]
  gpuLapply(1:19, function(n) {
    v <- x[seq_len(2L * n + 3L)] * (n %% 3L - 1L)
    list(1 / sort(v), order(v, decreasing = TRUE), rank(v), rank(v, ties.method = "max"), median(v, na.rm = TRUE))
  })
})

case("a lane that has no array does not set the length of its neighbours'", {
  u <- c(a = 2, b = -1.5, c = 4)
  gpuLapply(c(2L, 3L, 1L, 4L, 6L, 2L, 5L, 2L), function(k) {
    items <- lapply(seq_len(k), function(h) h * u)
    if (k %% 2L == 0L) items[[k + 1L]] <- sign(c(k, 1, 2)) else items[[k]] <- 1:20 / k
    items
  })
})
