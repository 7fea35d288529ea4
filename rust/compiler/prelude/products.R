# Products with the precision and range of R's long double. One in the making is c(high, low, exponent), which stands
# for (high + low) * 2^exponent.

.product_is_ordinary <- function(x) x != 0 && abs(x) < Inf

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

#' @internal Summary @takes data.frame @ignores ts @primitive
prod <- function(..., na.rm = FALSE) {
  total <- 1
  for (item in list(...)) {
    x <- .summary_operand(item, "prod")
    if (is.character(x)) stop("invalid 'type' (character) of argument")
    if (is.complex(x)) {
      total <- as.complex(total)
      for (z in x) if (!na.rm || !is.na(z)) total <- total * z
    } else {
      total <- total * .product(if (na.rm) .replace_missing(as.double(x), 1) else as.double(x))
    }
  }
  total
}

#' @internal Math @ignores ts
cumprod <- function(x) {
  values <- if (is.complex(x)) {
    .scan(.bare(x), 1 + 0i, function(total, value) total * value)
  } else {
    .scan(as.double(.cumulative_operand(x)), c(1, 0, 0), .product_step, .product_value)
  }
  .with_names(values, names(x))
}
