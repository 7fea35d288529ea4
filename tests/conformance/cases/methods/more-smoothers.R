# Running medians, lowess, densities, interpolation and splines, with their options.

case("running medians with each rule for the ends", {
  y <- round(rnorm(50), 1)
  gpuLapply(c(1, 3, 9, 49), function(k) list(runmed(y, k), runmed(y, k, "keep"), runmed(y, k, endrule = "constant")))
})

case("a running median of even width", warns = TRUE, {
  gpuLapply(c(4, 5), function(k) runmed(lh, k))
})

case("a running median that is wider than the data", warns = TRUE, {
  gpuLapply(c(5, 101), function(k) runmed(lh, k))
})

case("a running median over missing values", {
  gpuLapply(c(10, 20), function(gap) runmed(replace(as.numeric(Nile), c(gap, gap + 2), NA), 7))
})

case("lowess of tied points, a series and a formula", tol = 1e-8, {
  speed <- cars$speed
  gpuLapply(c(0.2, 1), function(f) {
    distance <- cars$dist * f
    list(lowess(cars, f = f, iter = 0), lowess(Nile, f = f, delta = 5), lowess(distance ~ speed))
  })
})

case("densities with weights, other kernels and a grid of one's own", tol = 1e-8, {
  waiting <- faithful$waiting
  gpuLapply(c(0.5, 2), function(adjust) {
    weights <- waiting^adjust / sum(waiting^adjust)
    density(waiting, 3, adjust, "epanechnikov", weights, n = 600, from = 50, to = 90)[c("x", "y", "bw", "n")]
  })
})

case("the bandwidth of Sheather and Jones", tol = 1e-8, {
  gpuSapply(c(30, 600), function(n) {
    x <- rgamma(n, 3)
    c(bw.SJ(x), bw.SJ(x, method = "dpi"))
  }, .seed = 42L)
})

case("the bandwidth of equal values, and of nearly equal ones", {
  gpuMapply(function(value, last) bw.nrd0(c(rep(value, 5), last)), c(0, -2, 2), c(0, -2, 3))
})

case("a density fails on a missing value", errors = TRUE, {
  gpuSapply(c(1, NA), function(value) density(c(value, 2, 5))$bw)
})

case("approx between tied and missing points", {
  gpuLapply(1:3, function(i) {
    x <- c(3, 1, i, NA, 5, 3)
    y <- c(2, 4, 8, 1, i, NA)
    list(
      approx(x, y, n = 5, ties = max), approx(x, y, 0:6, "constant", rule = 2:1, f = 0.5, ties = function(v) v[1]),
      approx(c(1, i, 3, 3), 1:4, c(1, 2.5, 3), ties = "ordered"), approx(y, n = 4), approx(y, xout = 4:6, na.rm = FALSE)
    )
  })
})

case("approx warns of ties that it was not told about", warns = TRUE, {
  gpuSapply(1:2, function(i) approx(c(1, i, 3), c(5, 6, 9), 1.5)$y)
})

case("monotone and periodic splines and their derivatives, within the knots and beyond", tol = 1e-9, {
  x <- c(1, 2, 4, 4.5, 7, 9)
  at <- c(0, 1.5, 4.2, 8, 11)
  gpuLapply(1:2, function(i) {
    y <- cumsum(c(1, 0.1, 3, 0, 2, 1)^i)
    curves <- list(splinefun(x, y, "monoH.FC"), splinefun(x, y, "hyman"), splinefun(x, c(y[-6], y[1]), "periodic"))
    lapply(curves, function(f) c(f(at), f(at, deriv = i)))
  })
})

case("splines through few points, and through tied ones", tol = 1e-9, {
  gpuLapply(1:6, function(n) spline(c(2, 5, 3, 9, 5, 1)[1:n], sin(1:n), ties = mean))
})

case("a density is read off at a point", tol = 1e-8, {
  gpuSapply(1:2, function(i) approxfun(density(c(precip * i, NA), "nrd", na.rm = TRUE))(30))
})
