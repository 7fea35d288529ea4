# The zeros of a polynomial, by Jenkins and Traub (1970), "A three-stage variable-shift iteration for polynomial zeros".
# Coefficients run from the highest power down.

# Horner's partial sums: the quotient by z - s, and then the value at s.
.roots_horner <- function(p, s) .scan(p, 0 * s, function(total, coefficient) total * s + coefficient)

# The step from `s` towards the zero that the shifted polynomial `h` points to, and the polynomial that follows `h`.
.roots_shift <- function(p, h, s) {
  n <- length(h)
  by_p <- .roots_horner(p, s)
  by_h <- .roots_horner(h, s)
  flat <- Mod(.at(by_h, n)) <= 10 * .epsilon() * Mod(.at(h, n))
  step <- if (flat) 0i else -.at(by_p, n + 1L) / .at(by_h, n)
  following <- .generate(n, function(j) {
    earlier <- if (j > 1L) .at(by_h, j - 1L) else 0i
    if (flat) earlier else step * earlier + .at(by_p, j)
  })
  noise <- .at(.roots_horner(Mod(by_p), Mod(s)), n + 1L)
  size <- Mod(.at(by_p, n + 1L))
  list(h = following, step = step, size = size, at_zero = size <= 70 * .epsilon() * noise)
}

# Cauchy's lower bound on the moduli of the zeros, to two digits.
.roots_lower_bound <- function(p) {
  n <- length(p) - 1L
  sizes <- Mod(p)
  last <- .at(sizes, n + 1L)
  .at(sizes, n + 1L) <- -last
  x <- min((last / .at(sizes, 1L))^(1 / n), last / .at(sizes, n))
  while (.at(.roots_horner(sizes, 0.1 * x), n + 1L) > 0) x <- 0.1 * x
  change <- x
  while (abs(change / x) > 0.005) {
    partials <- .roots_horner(sizes, x)
    change <- .at(partials, n + 1L) / .at(.roots_horner(partials, x), n)
    x <- x - change
  }
  x
}

# The third stage, whose shift follows the estimate. NA if it does not converge.
.roots_follow <- function(p, h, s) {
  size <- Inf
  pass <- 0L
  while (pass < 10L) {
    pass <- pass + 1L
    shifted <- .roots_shift(p, h, s)
    if (shifted$at_zero) return(s)
    if (0.1 * shifted$size > size) break
    size <- shifted$size
    h <- shifted$h
    s <- s + .roots_shift(p, h, s)$step
  }
  NA_complex_
}

# Five steps with no shift, then `steps` with the fixed shift `s`. The third stage is tried once two estimates in a row
# have settled, and again at the end.
.roots_search <- function(p, s, steps) {
  n <- length(p) - 1L
  h <- .generate(n, function(j) .at(p, j) * ((n + 1 - j) / n))
  estimate <- 0i
  settled <- 0L
  for (pass in seq_len(steps + 6L)) {
    shifted <- .roots_shift(p, h, if (pass <= 5L) 0i else s)
    near <- pass > 6L && Mod(s + shifted$step - estimate) < 0.5 * Mod(s + shifted$step)
    settled <- if (near || settled >= 2L) settled + 1L else 0L
    estimate <- s + shifted$step
    if (settled == 2L || pass == steps + 6L) {
      zero <- .roots_follow(p, h, estimate)
      if (is.finite(zero)) return(zero)
    }
    h <- shifted$h
  }
  NA_complex_
}

polyroot <- function(z) {
  .refuse_derivative("polyroot()")
  if (!is.numeric(z) && !is.complex(z) && !is.logical(z)) stop("invalid input type")
  given <- as.complex(z)
  if (.rarely(.count(!is.finite(given)) > 0L)) .leave_to_r("A polynomial has coefficients that are not finite.")
  used <- .keep(seq_along(given), given != 0i)
  degree <- max(used, 1L) - 1L
  found <- min(used, degree + 1L) - 1L
  zeros <- .generate(degree, function(i) 0i)
  p <- .generate(if (degree > 0L) degree + 1L - found else 0L, function(j) .at(given, degree + 2L - j))
  # Each search starts 94 degrees further round the circle than the last.
  angle <- -pi / 4
  while (length(p) > 1L) {
    zero <- if (length(p) == 2L) -.at(p, 2L) / .at(p, 1L) else NA_complex_
    tries <- 0L
    .quietly(while (!is.finite(zero) && tries < 9L) {
      tries <- tries + 1L
      angle <- angle + 94 * pi / 180
      zero <- .roots_search(p, .complex_polar(.roots_lower_bound(p), angle), 10L * tries)
    })
    if (.rarely(!is.finite(zero))) .leave_to_r("The search for a zero of a polynomial failed.")
    found <- found + 1L
    .at(zeros, found) <- zero
    partials <- .roots_horner(p, zero)
    p <- .generate(length(p) - 1L, function(j) .at(partials, j))
  }
  zeros
}
