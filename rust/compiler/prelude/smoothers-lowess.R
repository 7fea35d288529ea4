# Cleveland's robust locally weighted regression (1979, 1981).

# The points at which a line is fitted, about `delta` apart, and the first of the `span` nearest points to each.
.lowess_anchors <- function(x, span, delta) {
  n <- length(x)
  places <- firsts <- integer(n)
  count <- 0L
  first <- place <- 1L
  .quietly(repeat {
    centre <- .at(x, place)
    while (first + span <= n && centre - .at(x, first) > .at(x, first + span) - centre) first <- first + 1L
    count <- count + 1L
    .at(places, count) <- place
    .at(firsts, count) <- first
    if (centre == .at(x, n)) break
    while (.at(x, place) == centre) place <- place + 1L
    while (place < n && .at(x, place + 1L) <= centre + delta) place <- place + 1L
  })
  list(places = places, firsts = firsts, count = count)
}

# The value at point `i` of the line fitted with tricube weights, or of a constant where the points have no spread.
.lowess_fit <- function(x, y, robustness, i, first, span) {
  .quietly({
    n <- length(x)
    centre <- .at(x, i)
    level <- .at(y, i)
    last <- first + span - 1L
    reach <- .greater(centre - .at(x, first), .at(x, last) - centre)
    while (last < n && .at(x, last + 1L) - centre <= 0.999 * reach) last <- last + 1L
    scale <- 1 / reach
    total <- across <- squares <- up <- products <- 0
    for (k in seq_len(last - first + 1L)) {
      j <- first + k - 1L
      gap <- .at(x, j) - centre
      share <- abs(gap) * scale
      rest <- 1 - share * share * share
      weight <- .at(robustness, j) *
        if (abs(gap) <= 0.001 * reach) 1 else if (abs(gap) <= 0.999 * reach) rest * rest * rest else 0
      rise <- weight * (.at(y, j) - level)
      total <- total + weight
      across <- across + weight * gap
      squares <- squares + weight * gap * gap
      up <- up + rise
      products <- products + rise * gap
    }
    if (total <= 0) return(level)
    middle <- across / total
    variance <- squares / total - middle * middle
    slope <- if (variance > (0.001 * (.at(x, n) - .at(x, 1L)))^2) (products - middle * up) / total / variance else 0
    level + (up / total - slope * middle)
  })
}

.lowess_robustness <- function(distance, cutoff) {
  if (distance <= 0.001 * cutoff) 1 else if (distance <= 0.999 * cutoff) (1 - (distance / cutoff)^2)^2 else 0
}

#' @takes data.frame @ignores ts @forces y x f iter delta @single f iter delta
lowess <- function(x, y = NULL, f = 2 / 3, iter = 3L, delta) {
  points <- .points_given(x, y)
  n <- length(points$x)
  if (.rarely(n == 0L || .count(is.finite(points$x) & is.finite(points$y)) < n)) {
    .leave_to_r("lowess() was given no points, or one that is not finite.")
  }
  points <- .points_sorted(points)
  x <- points$x
  y <- points$y
  if (missing(delta)) delta <- 0.01 * (.at(x, n) - .at(x, 1L))
  if (!is.finite(f) || f <= 0) stop("'f' must be finite and > 0")
  if (.rarely(!is.finite(iter) || abs(iter) > 1e9 || f * n > 1e9)) .leave_to_r("An option of lowess() is huge.")
  if (iter <= -1) stop("'iter' must be finite and >= 0")
  if (!is.finite(delta) || delta < 0) stop("'delta' must be finite and > 0")
  span <- .lesser(.greater(as.integer(f * n + 1e-7), 2L), n)
  anchors <- .lowess_anchors(x, span, delta)
  knots <- .generate(anchors$count, function(k) .at(x, .at(anchors$places, k)))
  robustness <- rep(1, n)
  left <- as.integer(iter)
  repeat {
    fits <- .generate(anchors$count, function(k) {
      .lowess_fit(x, y, robustness, .at(anchors$places, k), .at(anchors$firsts, k), span)
    })
    smooth <- .interpolate(knots, fits, x, FALSE, NA_real_, NA_real_, 0)
    if (left == 0L) break
    left <- left - 1L
    distances <- abs(y - smooth)
    cutoff <- 6 * median(distances)
    typical <- .plain_sum(distances) / n
    # R would weight the points by its own rounding errors.
    if (span > 2L && typical < .within_reach(1e-13) * .greatest(abs(y)) && .least(y) < .greatest(y)) {
      .leave_to_r("lowess() passes through every point.")
    }
    if (cutoff < 1e-7 * typical) break
    robustness <- .elementwise(.lowess_robustness, distances, cutoff)
  }
  list(x = x, y = smooth)
}
