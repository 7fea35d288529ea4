# The studentised range, by the quadrature of Copenhaver and Holland (1988), which is good to about 1e-8.

# Half of the Gauss-Legendre rules of 12 and 16 points.
.tukey_inner_nodes <- c(
  0.9815606342467192, 0.9041172563704748, 0.7699026741943047, 0.5873179542866175, 0.3678314989981802, 0.1252334085114689
)
.tukey_inner_weights <- c(
  0.04717533638651184, 0.1069393259953186, 0.1600783285433464, 0.2031674267230658, 0.2334925365383548,
  0.2491470458134029
)
.tukey_outer_nodes <- c(
  0.9894009349916499, 0.9445750230732326, 0.8656312023878318, 0.755404408355003, 0.6178762444026438,
  0.4580167776572274, 0.2816035507792589, 0.09501250983763744
)
.tukey_outer_weights <- c(
  0.02715245941175406, 0.06225352393864778, 0.0951585116824929, 0.1246289712555339, 0.1495959888165768,
  0.1691565193950026, 0.1826034150449236, 0.1894506104550685
)

# The chance that `ranges` ranges, each of `means` standard normal values, are all below `w`, in Hartley's form.
.tukey_range <- .routine(function(w, means, ranges) {
  if (w >= 16) return(1)
  pieces <- if (w > 3) 2L else 3L
  half <- (8 - w / 2) / pieces / 2
  total <- 0
  for (piece in seq_len(pieces)) {
    for (k in seq_len(12L)) {
      node <- (k + 1L) %/% 2L
      z <- w / 2 + half * (2 * piece - 1 + (2 * (k %% 2L) - 1) * .at(.tukey_inner_nodes, node))
      between <- (.erfc((z - w) / sqrt(2)) - .erfc(z / sqrt(2))) / 2
      if (z * z <= 60) total <- total + .at(.tukey_inner_weights, node) * exp(-z * z / 2) * between^(means - 1)
    }
  }
  min(((1 - .erfc(w / sqrt(8)))^means + total * 2 * half * means / sqrt(2 * pi))^ranges, 1)
})

.tukey_below <- .routine(function(q, means, df, ranges) {
  if (q <= 0) return(0)
  if (df < 2 || ranges < 1 || means < 2) return(NaN)
  if (q == Inf) return(1)
  if (df > 25000) return(.tukey_range(q, means, ranges))
  half <- if (df <= 100) 1 else if (df <= 800) 0.5 else if (df <= 5000) 0.25 else 0.125
  scale <- df / 2 * .log(df / 4) - .lgamma(df / 2) + .log(half)
  total <- 0
  for (piece in seq_len(50L)) {
    part <- 0
    for (k in seq_len(16L)) {
      node <- (k + 1L) %/% 2L
      u <- half * (2 * piece - 1 + (2 * (k %% 2L) - 1) * .at(.tukey_outer_nodes, node))
      density <- scale + (df / 2 - 1) * .log(u) - u * df / 4
      if (density >= -30) {
        part <- part + .tukey_range(q * sqrt(u / 2), means, ranges) * .at(.tukey_outer_weights, node) * exp(density)
      }
    }
    total <- total + part
    if (piece * half >= 2 && part <= 1e-17) break
  }
  min(total, 1)
})

# The secant method, from the first guess of Lund and Lund (1983), algorithm AS 190. It gives -1 if it does not settle.
.tukey_quantile <- .routine(function(p, means, df, ranges) {
  if (df < 2 || ranges < 1 || means < 2 || p < 0 || p > 1) return(NaN)
  if (p == 0 || p == 1) return(if (p == 0) 0 else Inf)
  y <- sqrt(-2 * .log(0.5 - 0.5 * p))
  t <- y - .fit_polynomial(y, -0.322232421088, 1, 0.342242088547, 0.204231210125, 0.453642210148e-4) /
    .fit_polynomial(y, 0.99348462606e-1, 0.588581570495, 0.531103462366, 0.10353775285, 0.38560700634e-2)
  if (df < 120) t <- t + (t + t^3) / df / 4
  earlier <- t * ((0.8832 - 0.2368 * t + if (df < 120) (1.208 * t - 1.214) / df else 0) * .log(means - 1) + 1.4142)
  before <- .tukey_below(earlier, means, df, ranges) - p
  q <- if (before > 0 && earlier > 1) earlier - 1 else earlier + 1
  for (step in seq_len(49L)) {
    excess <- .tukey_below(q, means, df, ranges) - p
    following <- max(q - excess * (q - earlier) / (excess - before), 0)
    if (abs(following - q) < 1e-4) return(following)
    earlier <- q
    before <- excess
    q <- following
  }
  -1
})

.tukey_call <- function(f, x, nmeans, df, nranges) {
  for (values in list(x, nmeans, df, nranges)) {
    if (!is.numeric(values) && !is.logical(values)) stop("Non-numeric argument to mathematical function")
  }
  values <- .elementwise(function(x, ranges, means, df) {
    if (is.na(x + ranges + means + df)) x + ranges + means + df + 0 else f(x + 0, means + 0, df + 0, ranges + 0)
  }, x, nranges, nmeans, df)
  if (.rarely(.count(is.nan(values) | nmeans + nranges == Inf) > 0L)) .leave_to_r("A studentised range is undefined.")
  if (.rarely(length(values) == 0L)) numeric() else values
}

#' @forces q nranges nmeans df lower.tail log.p
ptukey <- function(q, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE) {
  lower.tail <- .distribution_option(lower.tail)
  log.p <- .distribution_option(log.p)
  .tukey_call(function(...) {
    p <- .tukey_below(...)
    if (log.p) (if (lower.tail) .log(p) else .quietly(log1p(-p))) else if (lower.tail) p else 1 - p
  }, q, nmeans, df, nranges)
}

#' @forces p nranges nmeans df lower.tail log.p
qtukey <- function(p, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE) {
  lower.tail <- .distribution_option(lower.tail)
  log.p <- .distribution_option(log.p)
  .tukey_call(function(p, ...) {
    q <- .tukey_quantile(if (log.p) (if (lower.tail) exp(p) else -expm1(p)) else if (lower.tail) p else 1 - p, ...)
    if (isTRUE(q >= 0)) q else NaN
  }, p, nmeans, df, nranges)
}
