# Generators and forms of sample beyond the common ones. A final draw shows that as many were used as in R.

case("rf, and the non-central forms", {
  gpuSapply(c(1, 4.5), function(df) c(rf(4, df, 7), rf(1, Inf, df), rchisq(3, df, 2), rt(2, df, 1), rbeta(2, df, 2, 3), runif(1)), .seed = 42L)
})

case("rgeom and rnbinom give integers, and rnbinom by its mean doubles", {
  gpuLapply(c(0.02, 0.5, 1), function(p) list(rgeom(8, p), rnbinom(8, 2.5, p), rnbinom(4, 3, mu = 20 * p), rgeom(0, p), runif(1)), .seed = 42L)
})

case("rmultinom with equal, zero and named probabilities", {
  gpuLapply(c(0, 9, 1000), function(size, w) list(rmultinom(2, size, rep(1, 7)), rmultinom(1, size, w), runif(1)),
            c(a = 0.1, b = 0.3, c = 0.3, d = 0), .seed = 42L)
})

case("counts beyond the integers come as doubles", needs_doubles = TRUE, {
  gpuLapply(c(3, 2.1e9, 1e12), function(mu) rpois(3, mu), .seed = 42L)
})

case("missing and empty parameters give NA or NaN as in R", warns = TRUE, {
  gpuLapply(c(0.5, NA, -1), function(p) {
    list(rbinom(2, 5, p), rgeom(1, p), rexp(1, p), rgamma(1, p), runif(1, 0, p), rnorm(2, p[p > 0 & !is.na(p)]), runif(1))
  }, .seed = 42L)
})

case("a negative count is an error", errors = TRUE, {
  gpuSapply(c(2, -1), function(n) sum(rnorm(n)), .seed = 42L)
})

case("sample keeps names, labels, levels and list items", {
  gpuLapply(1:3, function(i, x, f) {
    list(sample(x), sample(c("H", "T"), 5, TRUE), sample(f, 2), sample(list(1, 2, 3), 2), sample(x[0]), sample(0.5))
  }, c(a = 1, b = NA, c = 3), factor(c("u", "v", "u")), .seed = 42L)
})

case("sample without replacement takes few or many of a range", {
  gpuLapply(c(0, 1, 20, 90, 500), function(k) c(sample(500, k), sample.int(9L, 1)), .seed = 42L)
})

case("sample.int beyond the integers gives doubles", needs_doubles = TRUE, {
  gpuSapply(c(2^31, 1e10, 4e15), function(n) c(sample.int(n, 3), sample.int(n, 3, TRUE), runif(1)), .seed = 42L)
}, tol = 0, atol = 0)

case("equal weights are taken in R's order", {
  gpuSapply(c(2, 6, 200, 201), function(n) c(sample(n, 6, TRUE, rep(0.1, n)), sample(n, 2, prob = rep(1, n))), .seed = 42L)
})

case("too few positive weights are an error", errors = TRUE, {
  gpuSapply(1:3, function(k) sum(sample(3, k, prob = c(1, 0, 2))), .seed = 42L)
})

case("set.seed can be called again, and truncates its seed", {
  gpuSapply(c(-3.7, 0, 12), function(seed) {
    set.seed(seed)
    first <- c(sum(runif(700)), rpois(1, 30), rexp(1))
    set.seed(seed + 1)
    c(first, sample(5))
  })
})
