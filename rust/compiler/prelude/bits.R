# The bits of integers, and the raw vectors that hold them.

intToBits <- function(x) {
  if (!is.numeric(x) && !is.logical(x)) .refuse("intToBits() is compiled for numbers.")
  numbers <- as.integer(x)
  .raw(.generate(32L * length(numbers), function(k) {
    .quietly({
      number <- .at(numbers, (k - 1L) %/% 32L + 1L)
      place <- (k - 1L) %% 32L
      if (is.na(number)) return(as.integer(place == 31L))
      bit <- bitwAnd(bitwShiftR(if (number < 0L) -1L - number else number, place), 1L)
      if (number < 0L) 1L - bit else bit
    })
  }))
}

#' @takes any @forces type x
packBits <- function(x, type = c("raw", "integer", "double")) {
  type <- match.arg(type)
  if (type == "double") .refuse("packBits() is not compiled for doubles.")
  bytes <- .raw_bytes(x)
  if (is.null(bytes) && (is.object(x) || !.stored_whole(x))) .refuse("packBits() takes raw, logical or integer bits.")
  bits <- if (is.null(bytes)) as.integer(x) else bytes
  width <- if (type == "raw") 8L else 32L
  if (length(bits) %% width != 0L) stop(paste("argument 'x' must be a multiple of", width, "long"))
  if (.moment_has_na(bits)) stop("argument 'x' must not contain NAs")
  packed <- .generate(length(bits) %/% width, function(k) {
    bit <- function(place) .at(bits, (k - 1L) * width + place) %% 2L
    total <- if (type == "raw") bit(width) else -bit(width)
    for (back in seq_len(width - 2L)) total <- 2L * total + bit(width - back)
    if (total == -1073741824L && bit(1L) == 0L) NA_integer_ else total + (total + bit(1L))
  })
  if (type == "raw") .raw(packed) else packed
}

#' @internal @takes any
as.raw <- function(x) {
  if (!is.null(.raw_bytes(x))) return(x)
  if (!is.numeric(x) && !is.logical(x)) .refuse("as.raw() is compiled for numbers.")
  if (.rarely(.count(x >= 0 & x < 256) < length(x))) .leave_to_r("A value does not fit in a byte.")
  .raw(as.integer(x))
}

.raw_operand <- function(x) {
  bytes <- .raw_bytes(x)
  if (is.null(bytes)) .refuse("An object has the class \"raw\" but is not a raw vector.")
  bytes
}

#' @takes any
as.integer.raw <- function(x, ...) .raw_operand(x)

#' @takes any
as.double.raw <- function(x, ...) as.double(.raw_operand(x))

#' @takes any
as.logical.raw <- function(x, ...) .raw_operand(x) != 0L

#' @takes any
rev.raw <- function(x) .raw(rev(.raw_operand(x)))

#' @takes any
head.raw <- function(x, n = 6L, ...) .raw(head(.raw_operand(x), n, ...))

#' @takes any
tail.raw <- function(x, n = 6L, ...) .raw(tail(.raw_operand(x), n, ...))

#' @takes any
`[.raw` <- function(x, i) if (missing(i)) x else .raw(.replace_missing(.raw_operand(x)[i], 0L))

#' @takes any
`[[.raw` <- function(x, i) .raw(.replace_missing(.raw_operand(x)[[i]], 0L))

#' @takes any
Ops.raw <- function(e1, e2) {
  if (.Generic == "!") return(.raw(255L - .raw_operand(e1)))
  if (missing(e2) || !.Generic %in% c("==", "!=", "<", "<=", ">", ">=", "&", "|")) {
    stop(if (missing(e2)) "invalid argument to unary operator" else "non-numeric argument to binary operator")
  }
  operate <- .library_function(.Generic)
  if (.Generic == "&" || .Generic == "|") {
    if (!all(nzchar(.Method))) stop("operations are possible only for numeric, logical or complex types")
    left <- .raw_operand(e1)
    right <- .raw_operand(e2)
    return(.raw(if (.Generic == "&") bitwAnd(left + 0L * right, right) else bitwOr(left + 0L * right, right)))
  }
  number <- function(x, other) {
    bytes <- .raw_bytes(x)
    if (is.null(bytes) && !is.numeric(x) && !is.logical(x)) .refuse("A raw vector is compared only with numbers.")
    if (is.null(bytes)) x else if (is.null(.raw_bytes(other)) && is.logical(other)) bytes != 0L else bytes
  }
  operate(number(e1, e2), number(e2, e1))
}
