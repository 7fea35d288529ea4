# Logarithms of gamma and beta functions, and the density kernels made of them, arranged so that nothing cancels.

.log_root_two_pi <- 0.91893853320467274178

# The Taylor coefficients of lgamma(2 + t) / t, highest first: (-1)^k (zeta(k) - 1) / k, and 1 less Euler's constant.
.lgamma_taylor <- c(
  1.3304764374244507e-10, -2.7595228851242308e-10, 5.7313672416788674e-10, -1.1921401405860907e-09,
  2.4836745438024822e-09, -5.183475041970045e-09, 1.083865921489695e-08, -2.2711094608943154e-08,
  4.7698101693639797e-08, -1.0043224823968098e-07, 2.1207184805554662e-07, -4.4924691987645662e-07,
  9.5514121304074194e-07, -2.0392157538013666e-06, 4.374866789907489e-06, -9.4394882752683933e-06,
  2.0507212775670688e-05, -4.4926236738133142e-05, 9.9457512781808531e-05, -0.00022315475845357936,
  0.00050966952474304245, -0.0011927539117032608, 0.0028905103307415234, -0.0073855510286739857,
  0.02058080842778455, -0.067352301053198102, 0.3224670334241132, 0.42278433509846713
)

# lgamma(2 + t), for t within a half of zero.
.lgamma_near_two <- .routine(function(t) {
  if (t == 0) return(0)
  total <- 0
  for (k in seq_along(.lgamma_taylor)) total <- total * t + .at(.lgamma_taylor, k)
  total * t
})

# What Stirling's formula leaves out of lgamma(x), for x of 10 or more.
.stirling_remainder <- .routine(function(x) {
  w <- 1 / (x * x)
  (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w * (1 / 1680 - w * (1 / 1188 - w * (691 / 360360 - w / 156)))))) / x
})

.lgamma_positive <- .routine(function(x) {
  if (x == Inf) return(Inf)
  if (x >= 10) return((x - 0.5) * (.log(x) - 1) + (.log_root_two_pi - 0.5) + .stirling_remainder(x))
  whole <- .rint(x)
  t <- x - whole
  product <- if (whole == 0) x * (1 + x) else if (whole == 1) x else 1
  for (k in 2:9) if (k < whole) product <- product * (t + k)
  .lgamma_near_two(t) + if (whole < 2) -.log(product) else .log(product)
})

.lgamma <- .routine(function(x) {
  if (is.na(x)) return(x)
  if (x == -Inf) return(Inf)
  value <- .lgamma_positive(abs(x))
  if (x >= 0) return(value)
  .log(pi / abs(sin(pi * (x - .rint(x))))) - .log(-x) - value
})

# lgamma(1 + a), accurate for tiny a.
.lgamma_1p <- .routine(function(a) if (a < 0.5) .lgamma_near_two(a) - log1p(a) else .lgamma_positive(a + 1))

# lgamma(b + a) - lgamma(b), accurate however small a is beside b.
.lgamma_rise <- .routine(function(b, a) {
  # The product of the factors 1 + a / b that lift b to where Stirling's formula holds, less one.
  lift <- 0
  for (k in 1:10) {
    if (b >= 10) break
    lift <- lift + (1 + lift) * (a / b)
    b <- b + 1
  }
  w <- 1 / ((b + a / 2) * (b + a / 2))
  remainder <- if (a < 1e-4) {
    -a * w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - w / 240)))
  } else {
    .stirling_remainder(b + a) - .stirling_remainder(b)
  }
  (b - 0.5) * log1p(a / b) + a * (.log(b + a) - 1) + remainder - log1p(lift)
})

# lbeta(a, b), for positive finite arguments.
.lbeta_positive <- .routine(function(a, b) {
  small <- if (a < b) a else b
  .lgamma_positive(small) - .lgamma_rise(if (a < b) b else a, small)
})

# log(a * beta(a, b)), accurate for tiny a.
.lbeta_scaled <- .routine(function(a, b) {
  if (a < 1) .lgamma_1p(a) - .lgamma_rise(b, a) else .log(a) + .lbeta_positive(a, b)
})

# x log(x / m) + m - x, given gap = x - m. The series is from Loader (2000), "Fast and accurate computation of
# binomial probabilities".
.poisson_deviance <- .routine(function(x, m, gap) {
  v <- 0.5 * gap / (0.5 * x + 0.5 * m)
  if (abs(v) > 0.1) {
    ratio <- x / m
    return(x * (if (ratio > 1e-300 && ratio < Inf) .log(ratio) else .log(x) - .log(m)) - gap)
  }
  series <- 0
  for (k in 1:9) series <- (series + 1 / (21 - 2 * k)) * v * v
  v * (gap + 2 * series * x)
})

# log(m^x exp(-m) / gamma(x + 1)), for finite x >= 0 and m > 0.
.poisson_kernel <- .routine(function(x, m) {
  if (x < 10) return(x * .log(m) - m - .lgamma_1p(x))
  -.poisson_deviance(x, m, x - m) - .stirling_remainder(x) - 0.5 * .log(x) - .log_root_two_pi
})

# The functions of a beta variable take both x and y = 1 - x, since only the smaller is known to full precision.
.beta_log <- function(x, y) if (x < 0.5) .log(x) else log1p(-y)

# a - (a + b) x, which is positive below the mean.
.beta_gap <- function(x, y, a, b) if (x < 0.5) .fma(-(a + b), x, a) else .fma(a + b, y, -b)

.beta_deviance <- .routine(function(x, y, a, b) {
  gap <- .beta_gap(x, y, a, b)
  .poisson_deviance(a, (a + b) * x, gap) + .poisson_deviance(b, (a + b) * y, -gap)
})

.beta_kernel_direct <- function(x, y, a, b) a * .beta_log(x, y) + b * .beta_log(y, x) - .lbeta_positive(a, b)

# log(x^a y^b / beta(a, b)), for positive finite arguments.
.beta_kernel <- .routine(function(x, y, a, b) {
  if (a < 10 || b < 10) return(.beta_kernel_direct(x, y, a, b))
  remainders <- .stirling_remainder(a + b) - .stirling_remainder(a) - .stirling_remainder(b)
  0.5 * .log(a / (a + b) * b) - .log_root_two_pi + remainders - .beta_deviance(x, y, a, b)
})

# The log probability of `hits` successes and `misses` failures, each with chance p and q.
.binomial_kernel <- .routine(function(hits, misses, p, q) {
  if (hits == 0) return(if (misses == 0) 0 else misses * .beta_log(q, p))
  if (misses == 0) return(hits * .beta_log(p, q))
  if (p == 0 || q == 0) return(-Inf)
  .beta_kernel(p, q, hits, misses) + .log(1 / hits + 1 / misses)
})
