# The plug-in bandwidth of a density estimate, from binned distances.

# How many pairs of values lie each number of cells apart, when `cells` cover a little more than their range.
.bandwidth_pairs <- function(x, cells) {
  width <- (.greatest(x) - .least(x)) * 1.01 / cells
  places <- trunc(x / width)
  counts <- as.double(tabulate(as.integer(places - .least(places)) + 1L, cells))
  occupied <- .keep(seq_len(cells), counts > 0)
  pairs <- numeric(cells)
  .quietly(for (i in seq_along(occupied)) {
    own <- .at(occupied, i)
    .at(pairs, 1L) <- .at(pairs, 1L) + .at(counts, own) * (.at(counts, own) - 1) / 2
    for (j in seq_len(i - 1L)) {
      gap <- own - .at(occupied, j) + 1L
      .at(pairs, gap) <- .at(pairs, gap) + .at(counts, own) * .at(counts, .at(occupied, j))
    }
  })
  list(width = width, counts = pairs, n = as.double(length(x)))
}

# The estimate, with bandwidth `h`, of the integral of the squared second or third derivative of the density.
.bandwidth_roughness <- function(pairs, h, derivative) {
  hermite <- function(s) if (derivative == 2L) s * s - 6 * s + 3 else 15 - 45 * s + 15 * s * s - s * s * s
  near <- .quietly(as.integer(min(32 * h / pairs$width + 1, length(pairs$counts))))
  total <- .plain_sum(.generate(.sure_length(near), function(k) {
    square <- ((k - 1L) * pairs$width / h)^2
    if (.at(pairs$counts, k) > 0) exp(-square / 2) * hermite(square) * .at(pairs$counts, k) else 0
  }))
  (2 * total + pairs$n * hermite(0)) / (pairs$n * (pairs$n - 1) * h^(2L * derivative + 1L) * sqrt(2 * pi))
}

# Sheather and Jones (1991). The constants of the pilot bandwidths are those of Venables and Ripley.
#' @ignores ts @forces x nb method @single nb lower upper tol
bw.SJ <- function(x, nb = 1000L, lower, upper, method = c("ste", "dpi"), tol) {
  method <- match.arg(method)
  n <- length(x)
  if (n < 2L) stop("need at least 2 data points")
  if (!is.numeric(x)) stop("invalid 'x'")
  x <- as.double(x)
  if (.rarely(.count(!is.finite(x)) > 0L || !isTRUE(nb >= 200 && nb <= 1e8))) {
    .leave_to_r("bw.SJ() was given a value that is not finite, or few bins.")
  }
  scale <- min(sd(x), IQR(x) / 1.349)
  if (.rarely(!(scale > 0 && .greatest(abs(x)) < 1e9 * (.greatest(x) - .least(x)) / nb))) {
    .leave_to_r("bw.SJ() was given data with hardly any spread.")
  }
  pairs <- .bandwidth_pairs(x, as.integer(nb))
  third <- .bandwidth_roughness(pairs, 1.23 * scale * n^(-1 / 9), 3L)
  if (!isTRUE(third > 0)) stop("sample is too sparse to find TD")
  best <- function(pilot) (1 / (2 * sqrt(pi) * n) / .bandwidth_roughness(pairs, pilot, 2L))^0.2
  if (method == "dpi") return(best((2.394 / (n * third))^(1 / 7)))
  ratio <- 1.357 * (.bandwidth_roughness(pairs, 1.24 * scale * n^(-1 / 7), 2L) / third)^(1 / 7)
  if (!is.finite(ratio)) stop("sample is too sparse to find alph2")
  excess <- function(h) best(ratio * h^(5 / 7)) - h
  widest <- 1.144 * scale * n^-0.2
  is_free <- missing(lower) || missing(upper)
  ends <- c(if (missing(lower)) 0.1 * widest else as.double(lower), if (missing(upper)) widest else as.double(upper))
  if (.rarely(!isTRUE(ends[1L] > 0 && ends[2L] > ends[1L]))) .leave_to_r("The range of bandwidths is empty.")
  tries <- 0L
  while (excess(ends[1L]) * excess(ends[2L]) > 0) {
    tries <- tries + 1L
    if (tries > 99L || !is_free) stop("no solution in the specified range of bandwidths")
    ends <- if (tries %% 2L == 1L) c(ends[1L], ends[2L] * 1.2) else c(ends[1L] / 1.2, ends[2L])
  }
  uniroot(excess, ends, tol = if (missing(tol)) 0.1 * ends[1L] else tol)$root
}
