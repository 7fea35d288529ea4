# Discrete Fourier transforms of any length, in n log n steps.
#
# An array is transformed along one axis of `n` cells, which lie `inner` cells apart. Stockham's passes write each cell
# once and need no reordering, so a team shares them. After passes whose radices multiply to `done`, the array holds
# transforms of that length, with `run` cells from one frequency to the next.

# Beyond this radix, three padded transforms are cheaper than one pass.
.fourier_largest_radix <- 127L

.fourier_radix <- function(left) {
  if (left %% 4L == 0L) return(4L)
  radix <- 2L
  .quietly(while (left %% radix != 0L && radix <= .fourier_largest_radix) radix <- radix + 1L)
  radix
}

.fourier_is_smooth <- function(n) {
  radix <- 1L
  .quietly(while (n > 1L && radix <= .fourier_largest_radix) {
    radix <- .fourier_radix(n)
    n <- n %/% radix
  })
  radix <= .fourier_largest_radix
}

# `exp(-2i * pi * part / whole)`, from an angle of at most 45 degrees, so that it is exact at right angles.
.fourier_turn <- function(part, whole) {
  quarters <- .rint(4 * part / whole)
  rest <- .complex_polar(1, (quarters * whole - 4 * part) / whole * (pi / 2))
  if (quarters == 1 || quarters == 3) rest <- .complex(Im(rest), -Re(rest))
  if (quarters == 2 || quarters == 3) .complex(-Re(rest), -Im(rest)) else rest
}

# Complex numbers as two vectors of reals, which a CPU's lanes load whole.
.planar <- function(z) list(re = Re(z), im = Im(z))
.planar_at <- function(z, i) .complex(.at(z$re, i), .at(z$im, i))

.fourier_turns <- function(n) {
  half <- n %/% 2L + 1L
  re <- im <- numeric(n)
  .quietly(for (k in .any_order(half)) {
    turn <- .fourier_turn(k - 1, as.double(n))
    .at(re, k) <- Re(turn)
    .at(im, k) <- Im(turn)
    if (k > 1L && n - k + 2L > half) {
      .at(re, n - k + 2L) <- Re(turn)
      .at(im, n - k + 2L) <- -Im(turn)
    }
  })
  list(re = re, im = im)
}

.fourier_of_four <- function(v) {
  across <- .complex(Im(v[2L]) - Im(v[4L]), Re(v[4L]) - Re(v[2L]))
  c(v[1L] + v[3L] + (v[2L] + v[4L]), v[1L] - v[3L] + across, v[1L] + v[3L] - (v[2L] + v[4L]), v[1L] - v[3L] - across)
}

.fourier_of_five <- function(v) {
  mixed <- function(a, x, b, y) .complex(a * Re(x) + b * Re(y), a * Im(x) + b * Im(y))
  pair <- function(k) {
    even <- v[1L] + mixed(cos(0.4 * pi * k), v[2L] + v[5L], cos(0.8 * pi * k), v[3L] + v[4L])
    odd <- mixed(sin(0.4 * pi * k), v[2L] - v[5L], sin(0.8 * pi * k), v[3L] - v[4L])
    c(even + .complex(Im(odd), -Re(odd)), even - .complex(Im(odd), -Re(odd)))
  }
  near <- pair(1)
  far <- pair(2)
  c(v[1L] + (v[2L] + v[5L]) + (v[3L] + v[4L]), near[1L], far, near[2L])
}

# A pass of a constant `radix`, whose own transform is `small()`. It overwrites `spare`.
.fourier_butterflies <- function(z, spare, turns, block, run, stride, is_batch, radix, small) {
  re <- spare$re
  im <- spare$im
  part <- block %/% radix
  .quietly(for (i in .any_order(length(re) %/% radix)) {
    skipped <- if (is_batch) (i - 1L) %/% part * part else 0L
    frequency <- (i - 1L - skipped) %/% run
    to <- i + (radix - 1L) * skipped
    from <- to + (radix - 1L) * frequency * run
    values <- small(.generate(radix, function(q) {
      value <- .planar_at(z, from + (q - 1L) * run)
      if (q == 1L) value else value * .planar_at(turns, (q - 1L) * frequency * stride + 1L)
    }))
    for (q in as.list(seq_len(radix))) {
      .at(re, to + (q - 1L) * part) <- Re(.at(values, q))
      .at(im, to + (q - 1L) * part) <- Im(.at(values, q))
    }
  })
  list(re = re, im = im)
}

.fourier_pass <- function(z, spare, turns, block, run, stride, is_batch, radix, done) {
  re <- spare$re
  im <- spare$im
  n <- length(turns$re)
  .quietly(for (i in .any_order(length(re))) {
    frequency <- (if (is_batch) (i - 1L) %% block else i - 1L) %/% run
    from <- i + (frequency %% done * radix - frequency) * run
    total <- .planar_at(z, from)
    turn <- 0L
    for (q in seq_len(radix - 1L)) {
      turn <- turn + (frequency * stride - n)
      if (turn < 0L) turn <- turn + n
      total <- total + .planar_at(z, from + q * run) * .planar_at(turns, turn + 1L)
    }
    .at(re, i) <- Re(total)
    .at(im, i) <- Im(total)
  })
  list(re = re, im = im)
}

# The forward transform, for a length with no large prime factor, or one that `is_binary`: a power of two.
.fourier_smooth <- function(values, turns, inner, is_batch, is_binary = FALSE) {
  n <- length(turns$re)
  z <- .planar(values)
  spare <- .planar(.generate(length(values), function(i) 0i))
  done <- 1L
  .quietly(while (done < n) {
    radix <- .fourier_radix(n %/% done)
    stride <- n %/% done %/% radix
    # The counts are positive, which spares each index a test for NA.
    block <- .greater(n * inner, 1L)
    run <- .greater(stride * inner, 1L)
    written <- if (radix == 4L) {
      .fourier_butterflies(z, spare, turns, block, run, stride, is_batch, 4L, .fourier_of_four)
    } else if (!is_binary && radix == 5L) {
      .fourier_butterflies(z, spare, turns, block, run, stride, is_batch, 5L, .fourier_of_five)
    } else {
      .fourier_pass(z, spare, turns, block, run, stride, is_batch, radix, .greater(done, 1L))
    }
    spare <- z
    z <- written
    done <- done * radix
  })
  .generate(length(values), function(i) .planar_at(z, i))
}

# Bluestein (1970): the transform is a convolution with a chirp, which can be padded to a power of two.
.fourier_chirped <- function(z, n, inner) {
  if (n > (if (.is_single()) 4096L else 50000000L)) .leave_to_r("A long transform has a large prime factor.")
  size <- 1L
  while (size < 2L * n) size <- 2L * size
  lines <- length(z) %/% n
  chirp <- .generate(n, function(k) .fourier_turn((k - 1)^2 %% (2 * n), 2 * n))
  place <- function(k, line) .quietly(((line - 1L) %/% inner * n + k - 1L) * inner + (line - 1L) %% inner + 1L)
  # The chirp itself is the last column.
  work <- .bare(.generate_matrix(size, lines + 1L, function(k, line) {
    if (line <= lines) return(if (k <= n) .at(z, place(k, line)) * .at(chirp, k) else 0i)
    if (k <= n) Conj(.at(chirp, k)) else if (size - k + 2L <= n) Conj(.at(chirp, size - k + 2L)) else 0i
  }))
  turns <- .fourier_turns(size)
  for (pass in .linear_span(1L, 2L)) {
    if (pass == 2L) {
      work <- .generate(size * lines, function(i) Conj(.at(work, i) * .at(work, size * lines + (i - 1L) %% size + 1L)))
    }
    work <- .fourier_smooth(work, turns, 1L, TRUE, is_binary = TRUE)
  }
  .generate(length(z), function(i) {
    k <- (i - 1L) %/% inner %% n + 1L
    line <- (i - 1L) %/% (inner * n) * inner + (i - 1L) %% inner
    Conj(.at(work, line * size + k)) * .at(chirp, k) * (1 / size)
  })
}

.fourier_along <- function(z, n, inner, is_batch) {
  if (.rarely(!.fourier_is_smooth(n))) return(.fourier_chirped(z, n, inner))
  .fourier_smooth(z, .fourier_turns(n), inner, is_batch)
}

# The transform of `z` along its leading axes, which have these `extents`.
.fourier_transform <- function(z, extents, inverse, is_batch) {
  if (!is.numeric(z) && !is.logical(z) && !is.complex(z)) stop("non-numeric argument")
  values <- as.complex(.bare(z))
  if (.rarely(.count(!is.finite(values)) > 0L)) .leave_to_r("A value in a Fourier transform is not finite.")
  if (inverse) values <- Conj(values)
  inner <- 1L
  if (length(values) > 1L) {
    for (n in extents) {
      values <- .fourier_along(values, n, inner, is_batch)
      inner <- inner * n
    }
  }
  # Adding zero keeps a real result from having a negative zero, whose argument would be -pi.
  result <- .generate(length(z), function(i) {
    .complex(Re(.at(values, i)), if (inverse) 0 - Im(.at(values, i)) else Im(.at(values, i)) + 0)
  })
  .like(result, z)
}

#' @ignores ts @forces z inverse
fft <- function(z, inverse = FALSE) {
  .fourier_transform(z, if (is.null(dim(z))) length(z) else dim(z), inverse, length(dim(z)) > 1L)
}

#' @ignores ts @forces z inverse
mvfft <- function(z, inverse = FALSE) {
  if (length(dim(z)) != 2L) stop("vector-valued (multivariate) series required")
  .fourier_transform(z, nrow(z), inverse, TRUE)
}

#' @forces n factors
nextn <- function(n, factors = c(2, 3, 5)) {
  if (!is.numeric(n) || !is.numeric(factors)) .refuse("nextn() is compiled for numbers.")
  if (.rarely(.count(abs(n) > 1e9) + .count(abs(factors) > 1e9) > 0L)) .leave_to_r("nextn() was given a huge number.")
  divisors <- as.integer(factors)
  if (length(divisors) == 0L) stop("no factors")
  if (.count(divisors > 1L) < length(divisors)) stop("invalid factors")
  .elementwise(function(size) {
    if (is.na(size)) return(NA_integer_)
    size <- .greater(size, 1L)
    repeat {
      left <- size
      for (divisor in divisors) while (left %% divisor == 0L) left <- left %/% divisor
      if (left == 1L) break
      if (size == 2147483646L) .leave_to_r("nextn() found no integer.")
      size <- size + 1L
    }
    size
  }, as.integer(n))
}
