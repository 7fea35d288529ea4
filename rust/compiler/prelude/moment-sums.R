# The variance, covariance and correlation of plain vectors, in two passes: the mean, then the products about it.

.moment_mean <- function(x) .sum(x, length(x))

.moment_has_na <- function(x) .count(is.na(x)) > 0L

# A value less a mean, as a complex number whose imaginary part is what the subtraction rounded away. R subtracts and
# multiplies in long double, and statistics tie with its own only if those digits are kept.
.moment_deviation <- function(value, centre) {
  gap <- value - centre
  taken <- gap - value
  .complex(gap, (value - (gap - taken)) - (centre + taken))
}

# The exact sum of the products of deviations, in units that are powers of two. `y` is NULL for `x` itself.
.moment_products <- function(x, y, centres, units = c(1, 1)) {
  deviation <- function(v, i, k) .moment_deviation(.at(v, i) * .at(units, k), .at(centres, k) * .at(units, k))
  .exact_sum(.generate(length(x), function(i) {
    a <- deviation(x, i, 1L)
    b <- if (is.null(y)) a else deviation(y, i, 2L)
    rounded <- Re(a) * Re(b)
    lost <- .fma(Re(a), Re(b), -rounded)
    .complex(rounded, if (is.null(y)) .fma(2 * Re(a), Im(a), lost) else .fma(Re(a), Im(b), .fma(Im(a), Re(b), lost)))
  }))
}

# The exponent by which to scale `x` so that its squares stay in range.
.moment_shift <- function(x) {
  size <- .greatest(abs(x))
  .quietly(if (is.finite(size) && size > 0) max(.ilogb(size), if (.is_single()) -120L else -1000L) else 0L)
}

.moment_variance <- function(x) {
  if (length(x) < 2L) return(NA_real_)
  centre <- .moment_mean(x)
  variance <- .exact_quotient(.moment_products(x, NULL, centre), length(x) - 1L)
  if (.rarely(!is.na(variance) && variance == Inf)) {
    shift <- .moment_shift(x)
    squares <- .moment_products(x, NULL, centre, .ldexp(1, -shift))
    variance <- .ldexp(.exact_quotient(squares, length(x) - 1L), .quietly(2L * shift))
  }
  if (is.na(variance) && .moment_has_na(x)) NA_real_ else variance
}

# An exact sum divided by `over`, as the nearest double and the rest.
.moment_quotient <- function(total, over) {
  value <- .exact_quotient(total, over)
  back <- value * over
  c(value, .exact_quotient(.exact_add(.exact_add(total, -back), -.fma(value, over, -back)), over))
}

# The square root of such a pair, likewise.
.moment_root <- function(square) {
  root <- .quietly(sqrt(.at(square, 1L)))
  c(root, if (is.na(root) || root == 0) 0 else (.fma(-root, root, .at(square, 1L)) + .at(square, 2L)) / (2 * root))
}

# What covariances need of one variable: its mean, its scale, and its standard deviation in that scale, as a pair.
.moment_summary <- function(x) {
  centre <- .moment_mean(x)
  shift <- .moment_shift(x)
  squares <- .moment_products(x, NULL, centre, .ldexp(1, -shift))
  list(centre = centre, shift = shift, spread = .moment_root(.moment_quotient(squares, length(x) - 1)))
}

.moment_spread <- function(summary) .ldexp(.at(summary$spread, 1L) + .at(summary$spread, 2L), summary$shift)

# The covariance in the scales of both, as a pair.
.moment_scaled_covariance <- function(x, a, y, b) {
  units <- c(.ldexp(1, -a$shift), .ldexp(1, -b$shift))
  .moment_quotient(.moment_products(x, y, c(a$centre, b$centre), units), length(x) - 1)
}

.moment_correlation <- function(covariance, sd_x, sd_y) {
  if ((!is.na(sd_x) && sd_x == 0) || (!is.na(sd_y) && sd_y == 0)) {
    warning("the standard deviation is zero")
    return(NA_real_)
  }
  r <- covariance / (sd_x * sd_y)
  if (is.na(r)) r else if (r > 1) 1 else if (r < -1) -1 else r
}

# Concordant less discordant pairs, each counted in both orders.
.moment_concordance <- function(x, y) {
  side <- function(v, i) (v > .at(v, i)) - (v < .at(v, i))
  .plain_sum(.generate(length(x), function(i) .plain_sum(as.double(side(x, i) * side(y, i)))))
}

# With pairwise deletion R rounds nothing to a double before the end.
.moment_unrounded_correlation <- function(covariance, a, b) {
  scale <- .at(a, 1L) * .at(b, 1L)
  if (is.na(scale) || scale == 0) return(.moment_correlation(.at(covariance, 1L), .at(a, 1L), .at(b, 1L)))
  rest <- .fma(.at(a, 1L), .at(b, 1L), -scale) + .at(a, 1L) * .at(b, 2L) + .at(a, 2L) * .at(b, 1L)
  r <- .at(covariance, 1L) / scale
  .moment_correlation(r + (.fma(-r, scale, .at(covariance, 1L)) + .at(covariance, 2L) - r * rest) / scale, 1, 1)
}

.moment_kendall <- function(x, y, correlate) {
  covariance <- .moment_concordance(x, y)
  if (is.na(covariance)) return(NA_real_)
  if (!correlate) return(covariance)
  .moment_correlation(covariance, sqrt(.moment_concordance(x, x)), sqrt(.moment_concordance(y, y)))
}

# The covariance or correlation of two plain double vectors.
.moment_pair <- function(x, y, method, correlate, pairwise = FALSE) {
  if (length(x) < 2L) return(NA_real_)
  if (method == "kendall") return(.moment_kendall(x, y, correlate))
  if (method == "spearman") {
    x <- .rank_known(x, "average")
    y <- .rank_known(y, "average")
  }
  a <- .moment_summary(x)
  b <- .moment_summary(y)
  scaled <- .moment_scaled_covariance(x, a, y, b)
  covariance <- .ldexp(.at(scaled, 1L), .quietly(a$shift + b$shift))
  if (is.na(covariance) && (.moment_has_na(x) || .moment_has_na(y))) return(NA_real_)
  if (!correlate) return(covariance)
  if (pairwise) return(.moment_unrounded_correlation(scaled, a$spread, b$spread))
  .moment_correlation(covariance, .moment_spread(a), .moment_spread(b))
}

.moment_complete_pair <- function(x, y, method, correlate, pairwise) {
  known <- !is.na(x) & !is.na(y)
  .moment_pair(.keep(x, known), .keep(y, known), method, correlate, pairwise)
}
