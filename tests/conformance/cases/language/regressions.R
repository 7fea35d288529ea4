# Faults that the differential tester, the fuzzer or a reading of the compiler found, one to a line.

case("what is known of a number holds only where it was learned", {
  gpuLapply(c(0L, 2L, 5L, NA), function(k) list(
    local({ if (!isTRUE(k > 99L)) { y <- if (isTRUE(k > 2L)) k - 3L else 0L } else stop("large"); k - 3L < 0L }),
    if (!is.na(k)) { if (k < 99L) { y <- if (k > 2L) k - 4L else 0L } else stop("large"); k - 4L < -1L },
    k %% 2L %% 3L + 1L,
    0L %% k %% 3L,
    `[<-`(1:3, k, 9L),
    1 / sum(-0 * k),
    ifelse(c(TRUE, FALSE), which(k > 1L), 0L)
  ))
})

case("arguments and closures see variables as they were, or are", {
  both <- function(first, second, p) { if (p) first; second; first }
  after_branch <- function(value, p) { if (p) value; function() value }
  after_loop <- function(value, times) { for (h in seq_len(times)) value; function() value }
  defaulted <- function(p, d = 2) { if (p) d <- d + 1; missing(d) }
  gpuLapply(0:3, function(k) list(
    { s <- k; both(s, s <- 10L, k > 1L) },
    { t <- k; f <- after_branch(t, k > 1L); t <- 100L; f() },
    { u <- k; g <- after_loop(u, k); u <- 100L; g() },
    { last <- function() 0L; for (pass in seq_len(k)) last <- function() pass; last() },
    defaulted(k > 1L)
  ))
})

case("a name cannot subscript a matrix without dimnames", errors = TRUE, {
  gpuSapply(1:2, function(j, A) A["b", j], diag(2))
})

case("an error is not raised from a length that a negative subscript belies", {
  z <- as.numeric(1:20)
  gpuSapply(list(-1L, -(1:3), 20:1), function(w) { d <- z[w]; if (length(d) < 10L) stop("short"); sum(d) })
})

case("empty selections have no labels, and muffled arguments stay muffled", {
  m <- matrix(1:4, 2, dimnames = list(c("a", "b"), c("c", "d")))
  again <- function(value, p) { if (p) suppressWarnings(value); value }
  gpuLapply(0:2, function(k) list(m[2L, k], rbind(c(a = 1, b = k)) %*% diag(2), m[k, , drop = FALSE], again(sqrt(k - 1), k < 2L)))
})

case("a list that a branch does not return is not read", {
  gpuLapply(0:5, function(k) list(
    if (k > 3L) { q <- list(1:k, 1:k / 2, k); q[[k - 2L]] <- seq_len(k) * 2L; q },
    if (k < 2L) lapply(1:70, function(h) k * seq_len(k + 1L))
  ))
})

case("nothing is assigned into nothing, whatever the subscripts", {
  gpuLapply(0:2, function(k) {
    g <- matrix(1, k, 2L)
    g[k + (k == 0L), ] <- rep(5, k)[k]
    v <- numeric(k)
    v[k + 3L] <- v[k]
    list(g, v)
  })
})

case("the first bad subscript of a matrix is the one reported", errors = TRUE, {
  gpuSapply(0:1, function(k) diag(2)[[k, 5L]])
})

case("arguments that are handed on are evaluated when first used", {
  gpuLapply(0:3, function(k) list(
    sapply(1:3, function(h, shift) runif(1) - 2 * shift, shift = runif(1)),
    lapply(seq_len(k), function(h, unused) h, stop("never")),
    vapply(seq_len(k), function(h, by) if (h > 1L) by else 0, 0, by = rnorm(1)),
    apply(diag(2), 1L, function(row, by) runif(1) / by, by = runif(1)),
    optimize(function(x, at, unused) (x - at)^2, c(-1, 5), at = k, unused = runif(1))$minimum,
    runif(1)
  ), .seed = 1)
})

case("ifelse keeps the type of a branch whose type varies", {
  gpuLapply(0:1, function(k, x) ifelse(x > 9, if (k > 0L) x / 2 else x, -k), 1:20)
})

case("a complex constant can be the item of a growing list", {
  gpuLapply(1:3, function(k) { q <- list(); if (k > 1L) q[[k]] <- 1i * 2i; list(q, lapply(seq_len(k), function(h) c(NA, 2i))) })
})

case("a vector bound to a matrix with no room for it warns", warns = TRUE, {
  gpuLapply(0:1, function(k) rbind(diag(k), k, deparse.level = 0))
})

case("dimnames that are all NULL stay", {
  gpuLapply(0:1, function(k) {
    x <- cbind(a = 1:2, b = k)
    colnames(x) <- NULL
    list(x, t(x), x + 1, x[, 1:2], x[1L, ], cbind(a = 1:2, b = 0)[, 0L], x %*% x, matrix(k, 1, 1, dimnames = list(NULL)), cbind(seq_len(k), seq_len(k)))
  })
})

case("a product comes back from beyond the range of doubles", {
  gpuSapply(c(10, 40), function(n) {
    big <- rep(1e10, n)
    c(prod(c(big, 1 / big)), prod(c(1 / big, -big)), prod(c(big, 0)), prod(c(big, big)), prod(c(big, NA)), prod(1 / big^9))
  })
})

case("a comparison beside its negation keeps NA", {
  gpuSapply(c(TRUE, FALSE, NA), function(a) {
    k <- c(TRUE, FALSE, NA)
    c(a == k, !a == k)
  })
})

case("list items are replaced at positions that turn out to be zero", {
  gpuLapply(list(c(3L, 1L, 2L), c(0L, 5L), 20:1, 4L), function(w) {
    items <- list(1.5, w)
    items[w %% 4L] <- list(7L)
    items[length(w) == 2L] <- list(NULL)
    items
  })
})

case("empty arithmetic has names only if its first operand has", {
  u <- c(a = 2, b = 3)
  gpuLapply(0:1, function(k) list(2 * head(u, k), head(u, k) * 2, 2 > head(u, k), c(z = 1) - head(u, k), k * u[0L]))
})

case("a missing or blank name is assigned to once, as a new one", {
  gpuLapply(1:2, function(k) {
    x <- y <- c(a = 0L)
    x[NA_character_] <- k
    y[c("", "b", "")] <- k
    list(x, y)
  })
})

case("seq takes logicals as integers", {
  gpuLapply(2:3, function(k) {
    list(seq(k, by = k < 3L, length.out = 4L), seq(1L, 5L, by = TRUE), seq(k, length.out = TRUE))
  })
})

case("short forms of densities agree with R at their edges", tol = 1e-13, {
  p <- c(0, 1e-300, 1e-17, 1e-9, 0.3, 0.5, 1 - 1e-12, 1, NA)
  gpuLapply(c(0, 1, 2, NA), function(x) {
    list(dbinom(x, 1, p, log = TRUE), dbinom(x, 1, p), dgamma(x * p, 0.5, 3, log = TRUE), dgamma(x, 10.5 + p, p + 1))
  })
})

case("a quotient or a remainder of zero has R's sign", {
  y <- c(3.75, -3.75, 1.5, -1.5, Inf, -Inf)
  gpuSapply(c(0, -1 / Inf, 3, -3), function(x) 1 / c(x %/% y, x %% y, 0L %/% y))
})

case("an empty named vector gives names to what it is combined with, whatever type that has", {
  u <- c(a = 2, b = 1)
  gpuLapply(1:2, function(k) list(c(u[0L], if (k > 1) 1L else 2.5), c(if (k > 1) integer() else 2.5, u[0L])))
})

case("the median of an empty named vector has a missing name", {
  u <- c(a = 2, b = 1)
  gpuLapply(0:2, function(k) median(head(u, k)))
})

case("unlist keeps a missing name", {
  gpuLapply(1:2, function(k) {
    v <- c(k, 1)
    names(v)[2L] <- "a"
    list(unlist(lapply(v, sqrt)), c(as.list(v), recursive = TRUE), c(as.list(v), 3))
  })
})

case("an integer sum is a double once a partial total overflows", {
  gpuLapply(c(.Machine$integer.max, 7L, NA), function(m) {
    list(
      sum(c(-m, -1L), 5L), sum(5L, c(-m, -1L)), sum(c(m, m), NA), sum(NA, m, m), sum(m, c(1L, NA)), sum(m, 1L, -5L),
      sum(-m, c(m, m)), sum(c(m, m), c(NA, 1L), na.rm = TRUE), sum(m, NULL, TRUE, NA, -2L, na.rm = TRUE)
    )
  })
})

case("draws outlast a short sort whose direction is drawn", {
  gpuSapply(1:12, function(i) {
    if (i <= 1L) return(0)
    weighted.mean(w = sort(runif(4L), decreasing = runif(1) < 0.5), x = runif(4L))
  }, .seed = 11L)
})

case("an empty vector with names is repeated to blank names", {
  u <- c(a = 2, b = 3)
  gpuLapply(0:2, function(k) list(rep(u[k], length.out = 2), rep_len(u[k], 2), rep(as.list(u)[k], length.out = 1)))
})

case("NULL cannot be repeated to a length", errors = TRUE, {
  gpuLapply(0:2, function(k) rep_len(names(k), k))
})
