# The programs whose kernels are kept as snapshots: the speed workloads, then a spread of the language.

mandelbrot <- function(k, n, maxit) {
  cr <- -2 + 3 * ((k - 1L) %% n) / n
  ci <- -1.5 + 3 * ((k - 1L) %/% n) / n
  zr <- 0
  zi <- 0
  it <- 0L
  while (it < maxit && zr * zr + zi * zi <= 4) {
    t <- zr * zr - zi * zi + cr
    zi <- 2 * zr * zi + ci
    zr <- t
    it <- it + 1L
  }
  it
}

epidemic_ode <- function(i, beta, gamma, steps) {
  slope <- function(y) c(-beta[i] * y[1] * y[2], beta[i] * y[1] * y[2] - gamma[i] * y[2])
  y <- c(0.999, 0.001)
  h <- 0.1
  peak <- 0
  for (step in 1:steps) {
    k1 <- slope(y)
    k2 <- slope(y + h / 2 * k1)
    k3 <- slope(y + h / 2 * k2)
    k4 <- slope(y + h * k3)
    y <- y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    peak <- max(peak, y[2])
  }
  peak
}

l1_grid <- function(i, x, y, grid) {
  fitted <- x %*% grid[, i]
  loss <- sum(abs(y - fitted))
  return(loss)
}

matmul <- function(i, A, B) {
  C <- A %*% B[, i]
  return(C)
}

nearest <- function(i, sites, queries) which.min(colSums((sites - queries[, i])^2))

density <- function(i, x, at, h) mean(dnorm(at[i], x, h))

few_long <- function(i, x, y, slopes) {
  eta <- slopes[i] * x
  sum(y * eta - log1p(exp(eta)))
}

column_t <- function(j, A) {
  a <- A[1:500, j]
  b <- A[501:1000, j]
  (mean(a) - mean(b)) / sqrt(var(a) / length(a) + var(b) / length(b))
}

permutation <- function(i, x) {
  z <- sample(x)
  mean(z[1:100]) - mean(z[101:200])
}

bootstrap_median <- function(i, x) median(sample(x, replace = TRUE))

asian_option <- function(i, steps) {
  path <- 100 * exp(cumsum(0.03 / steps + 0.2 / sqrt(steps) * rnorm(steps)))
  max(mean(path) - 100, 0)
}

early_exits <- function(i, x) {
  for (value in x) {
    if (value < 0) next
    if (value > i) return(value)
  }
  NA
}

growing_vector <- function(i, x) {
  kept <- integer(0)
  while (i > 1L) {
    i <- if (i %% 2L == 0L) i %/% 2L else 3L * i + 1L
    kept <- c(kept, i)
  }
  kept
}

lazy_arguments <- function(i, x) {
  scaled <- function(values, by = max(values), ...) sum(values / by, ...)
  total <- 0
  for (k in seq_len(i)) total <- total + scaled(x[-k], na.rm = TRUE)
  total
}

ragged_lists <- function(i, x) {
  parts <- lapply(seq_len(i), function(k) list(size = k, head = x[seq_len(k)]))
  parts[[length(parts)]]
}

recursion <- function(i, x) {
  paths <- function(n, k) if (k == 0 || k == n) 1 else paths(n - 1, k - 1) + paths(n - 1, k)
  paths(i, i %/% 2)
}

labelled <- function(i, x) {
  side <- if (x[i] > 0) "up" else "down"
  setNames(c(switch(side, up = 1, down = -1), i), c(side, paste0("lag", i)))
}

data_frame_rows <- function(i, x) {
  d <- data.frame(value = x, group = factor(x > i))
  mean(d[d$group == "TRUE", "value"])
}

conditions <- function(i, x) {
  stopifnot(i > 0)
  if (x[i] > 10) warning("large")
  ifelse(x > i, sqrt(x), suppressWarnings(log(x)))[i]
}

fused_sum <- function(i, x) sum((x - i)^2) / sum(x * x)

shared_work <- function(i, x) {
  total <- 0
  for (k in seq_len(i)) total <- total + k * max(x)
  total + max(x)
}

filtered_scan <- function(i, x) max(cumsum(x[x > i]))
