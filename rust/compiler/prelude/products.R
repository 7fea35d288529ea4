# Products with the precision and range of R's long double. One in the making is c(high, low, exponent), which stands
# for (high + low) * 2^exponent.

.product_is_ordinary <- function(x) !is.na(x) && abs(x) > 0 && abs(x) < Inf

.product_step <- function(product, factor) {
  .quietly({
    high <- .at(product, 1L)
    low <- .at(product, 2L)
    exponent <- .at(product, 3L)
    size <- abs(high * factor)
    edge <- if (.is_single()) 1e28 else 1e280
    if (.rarely((size < 1 / edge || size > edge) && .product_is_ordinary(high) && .product_is_ordinary(factor))) {
      shift <- .ilogb(high)
      high <- .ldexp(high, -shift)
      low <- .ldexp(low, -shift)
      exponent <- exponent + shift + .ilogb(factor)
      factor <- .ldexp(factor, -.ilogb(factor))
    }
    rounded <- high * factor
    c(rounded, .fma(low, factor, .fma(high, factor, -rounded)), exponent)
  })
}

.product_value <- function(product) {
  .quietly({
    high <- .at(product, 1L)
    exponent <- .at(product, 3L)
    value <- if (.product_is_ordinary(high)) high + .at(product, 2L) else high
    if (exponent == 0) value else .ldexp(value, as.integer(max(min(exponent, 9999), -9999)))
  })
}

# `.product()` of a vector whose length is known, with no loop.
.short_product <- function(x) {
  .at(.scan(x, c(1, 0, 0), .product_step, .product_value), length(x))
}

# a * x + b * y as c(high, low), where a and b have low parts.
.product_sum <- function(a, a_low, x, b, b_low, y) {
  first <- a * x
  second <- b * y
  high <- first + second
  taken <- high - first
  lost <- (first - (high - taken)) + (second - taken)
  low <- lost + .fma(a, x, -first) + .fma(b, y, -second) + a_low * x + b_low * y
  if (is.finite(low) && low != 0) c(high + low, low - ((high + low) - high)) else c(high, 0)
}

# A complex product in the making has a high and a low for each part, and then the exponent.
.complex_product_step <- function(product, factor) {
  .quietly({
    parts <- .generate(4L, function(k) .at(product, k))
    exponent <- .at(product, 5L)
    x <- Re(factor)
    y <- Im(factor)
    own <- max(abs(.at(parts, 1L)), abs(.at(parts, 3L)))
    other <- max(abs(x), abs(y))
    edge <- if (.is_single()) 1e14 else 1e140
    is_far <- own * other < 1 / edge || own * other > edge
    if (.rarely(is_far && .product_is_ordinary(own) && .product_is_ordinary(other))) {
      parts <- .generate(4L, function(k) .ldexp(.at(product, k), -.ilogb(own)))
      x <- .ldexp(x, -.ilogb(other))
      y <- .ldexp(y, -.ilogb(other))
      exponent <- exponent + .ilogb(own) + .ilogb(other)
    }
    times <- function(x, y) .product_sum(.at(parts, 1L), .at(parts, 2L), x, .at(parts, 3L), .at(parts, 4L), y)
    c(times(x, -y), times(y, x), exponent)
  })
}

.complex_product <- function(factors) {
  product <- c(1, 0, 0, 0, 0)
  for (factor in factors) product <- .complex_product_step(product, factor)
  part <- function(k) .product_value(c(.at(product, k), 0, .at(product, 5L)))
  complex(real = part(1L), imaginary = part(3L))
}

#' @internal Summary @takes data.frame @ignores ts @primitive
prod <- function(..., na.rm = FALSE) {
  total <- 1
  for (item in list(...)) {
    x <- .summary_operand(item, "prod")
    if (is.character(x)) stop("invalid 'type' (character) of argument")
    if (is.complex(x)) {
      total <- total * .complex_product(if (na.rm) .keep(x, !is.na(x)) else .bare(x))
    } else {
      total <- total * .product(if (na.rm) .replace_missing(as.double(x), 1) else as.double(x))
    }
  }
  total
}

#' @internal Math @ignores ts
cumprod <- function(x) {
  values <- if (is.complex(x)) {
    # Unlike prod(), R keeps these in doubles.
    .scan(.bare(x), 1 + 0i, function(total, value) total * value)
  } else {
    .scan(as.double(.cumulative_operand(x)), c(1, 0, 0), .product_step, .product_value)
  }
  .with_names(values, names(x))
}
