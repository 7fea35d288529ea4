# Cubic splines through points. A spline has the knots `x`, and the coefficients `y`, `b`, `c` and `d` of the cubic that
# starts at each. Its `method` is 1 if it is periodic, 2 if it goes on as a line, and 3 if as its outer cubics.

# Solves a symmetric tridiagonal system. `beside[i]` joins the unknowns `i` and `i + 1`.
.spline_solve <- function(diagonal, beside, right) {
  n <- length(diagonal)
  .quietly({
    for (i in seq_len(n - 1L)) {
      ratio <- .at(beside, i) / .at(diagonal, i)
      .at(diagonal, i + 1L) <- .at(diagonal, i + 1L) - ratio * .at(beside, i)
      .at(right, i + 1L) <- .at(right, i + 1L) - ratio * .at(right, i)
    }
    following <- 0
    for (back in seq_len(n)) {
      i <- n - back + 1L
      following <- (.at(right, i) - .at(beside, i) * following) / .at(diagonal, i)
      .at(right, i) <- following
    }
  })
  right
}

# The width of piece `i`, and the slope of its chord.
.spline_width <- function(points, i) .quietly(.at(points$x, i + 1L)) - .at(points$x, i)
.spline_chord <- function(points, i) (.quietly(.at(points$y, i + 1L)) - .at(points$y, i)) / .spline_width(points, i)

# A sixth of the second derivative at each knot. Forsythe, Malcolm and Moler (1977) give each end the third derivative
# of the cubic through its four points.
.spline_curvatures <- function(points, method) {
  n <- length(points$x)
  if (n < 3L) return(numeric(n))
  width <- function(i) .spline_width(points, i)
  bend <- function(i) .spline_chord(points, i) - .spline_chord(points, i - 1L)
  is_fmm <- method == "fmm"
  end <- function(i) if (i == 1L) 1L else n - 1L
  third <- function(i) {
    second <- function(k) bend(k) / (width(k - 1L) + width(k))
    (second(i + 2L) - second(i + 1L)) / (.at(points$x, i + 3L) - .at(points$x, i))
  }
  diagonal <- .generate(n, function(i) {
    if (i > 1L && i < n) 2 * (width(i - 1L) + width(i)) else if (is_fmm) -width(end(i)) else 1
  })
  beside <- .generate(n, function(i) if (i == n || (!is_fmm && (i == 1L || i == n - 1L))) 0 else width(i))
  curvatures <- .spline_solve(diagonal, beside, .generate(n, function(i) {
    if (i > 1L && i < n) return(bend(i))
    if (!is_fmm || n == 3L) 0 else (if (i == 1L) 1 else -1) * width(end(i))^2 * third(if (i == 1L) 1L else n - 3L)
  }))
  if (method != "periodic") return(curvatures)
  # To the natural spline's is added as much of the response to curved ends as makes their slopes meet.
  response <- .spline_solve(diagonal, beside, .generate(n, function(i) {
    if (i == 1L || i == n) 1 else -(if (i == 2L) width(1L) else 0) - (if (i == n - 1L) width(n - 1L) else 0)
  }))
  around <- function(values) width(1L) * .at(values, 2L) + width(n - 1L) * .at(values, n - 1L)
  gap <- .spline_chord(points, 1L) - .spline_chord(points, n - 1L) - around(curvatures)
  curvatures + response * (gap / (2 * (width(1L) + width(n - 1L)) + around(response)))
}

.spline_smooth <- function(points, method) {
  n <- length(points$x)
  curvatures <- .spline_curvatures(points, method)
  slopes <- .generate(n, function(i) {
    if (n == 1L) return(0)
    other <- if (i < n) i + 1L else n - 1L
    toward <- .at(points$x, other) - .at(points$x, i)
    .spline_chord(points, .lesser(i, other)) - toward * (.at(curvatures, other) + 2 * .at(curvatures, i))
  })
  cubics <- .generate(n, function(i) {
    if (n == 1L || (i == n && method == "natural")) return(0)
    piece <- if (i < n) i else if (method == "periodic") 1L else n - 1L
    (.at(curvatures, piece + 1L) - .at(curvatures, piece)) / .spline_width(points, piece)
  })
  code <- switch(method, periodic = 1L, natural = 2L, 3L)
  list(method = code, x = points$x, y = points$y, b = slopes, c = 3 * curvatures, d = cubics)
}

# The Hermite spline with these slopes at the knots.
.spline_with_slopes <- function(points, slopes) {
  n <- length(slopes)
  over_pieces <- function(f) {
    .generate(n, function(i) {
      piece <- .lesser(i, n - 1L)
      chord <- .spline_chord(points, piece)
      f(.at(slopes, piece) - chord, .at(slopes, piece + 1L) - chord, .spline_width(points, piece), i == n)
    })
  }
  list(
    method = 3L, x = points$x, y = points$y, b = slopes,
    c = over_pieces(function(first, last, width, is_end) (if (is_end) first + 2 * last else -2 * first - last) / width),
    d = over_pieces(function(first, last, width, is_end) (first + last) / width^2)
  )
}

# Hyman (1983) holds each slope within three times the lesser of the chords beside it.
.spline_hyman_slopes <- function(points, slopes) {
  n <- length(slopes)
  if (is.unsorted(points$y) && is.unsorted(-points$y)) stop("'y' must be increasing or decreasing")
  .generate(n, function(i) {
    before <- .spline_chord(points, .greater(i - 1L, 1L))
    after <- .spline_chord(points, .lesser(i, n - 1L))
    limit <- 3 * .lesser(abs(before), abs(after))
    slope <- .at(slopes, i)
    is_rising <- (if (before * after > 0) after else slope) >= 0
    if (is_rising) .lesser(.greater(slope, 0), limit) else .greater(.lesser(slope, 0), -limit)
  })
}

# Fritsch and Carlson (1980) pull the slopes of a piece that is not monotone back to a circle of radius three.
.spline_monotone_slopes <- function(points) {
  n <- length(points$x)
  slopes <- .generate(n, function(i) {
    (.spline_chord(points, .greater(i - 1L, 1L)) + .spline_chord(points, .lesser(i, n - 1L))) / 2
  })
  .quietly(for (i in seq_len(n - 1L)) {
    chord <- .spline_chord(points, i)
    first <- .at(slopes, i) / chord
    last <- .at(slopes, i + 1L) / chord
    one <- 2 * first + last - 3
    other <- first + 2 * last - 3
    if (chord == 0 || (one > 0 && other > 0 && first * (one + other) < one^2)) {
      shrink <- if (chord == 0) 0 else 3 / sqrt(first^2 + last^2)
      .at(slopes, i) <- shrink * .at(slopes, i)
      .at(slopes, i + 1L) <- shrink * .at(slopes, i + 1L)
    }
  })
  slopes
}

# `first` is how the warning about a periodic spline names the first value.
.spline_through <- function(points, method, first) {
  n <- length(points$x)
  if (n == 0L) stop("zero non-NA points")
  is_odd <- .count(is.finite(points$x) & is.finite(points$y)) < n || is.unsorted(points$x, strictly = TRUE) ||
    (n == 1L && (method == "hyman" || method == "monoH.FC"))
  if (.rarely(is_odd)) .leave_to_r("The points of a spline are too few, tied or not finite.")
  if (method == "monoH.FC") return(.spline_with_slopes(points, .spline_monotone_slopes(points)))
  if (method == "periodic" && .at(points$y, 1L) != .at(points$y, n)) {
    warning(paste("spline: first and last y values differ - using", first, "for both"))
    points$y[n] <- .at(points$y, 1L)
  }
  if (method != "hyman") return(.spline_smooth(points, method))
  .spline_with_slopes(points, .spline_hyman_slopes(points, .spline_smooth(points, "fmm")$b))
}

.spline_values <- function(spline, points, deriv) {
  knots <- spline$x
  n <- length(knots)
  first <- .at(knots, 1L)
  .elementwise(function(point) {
    if (is.na(point)) return(point)
    if (spline$method == 1L && n > 1L) point <- (point - first) %% (.at(knots, n) - first) + first
    i <- .greater_count(.bin_search(point, knots, FALSE), 1L)
    step <- point - .at(knots, i)
    is_line <- spline$method == 2L && (point < first || point > .at(knots, n))
    square <- if (is_line) 0 else .at(spline$c, i)
    cubic <- if (is_line) 0 else .at(spline$d, i)
    switch(deriv + 1L,
      .at(spline$y, i) + step * (.at(spline$b, i) + step * (square + step * cubic)),
      .at(spline$b, i) + step * (2 * square + step * 3 * cubic),
      2 * square + step * 6 * cubic,
      6 * cubic
    )
  }, as.double(points))
}

.spline_derivative <- function(deriv) {
  order <- as.integer(deriv)
  if (order < 0L || order > 3L) stop("'deriv' must be between 0 and 3")
  order
}

#' @takes data.frame density @ignores ts @forces method y x xout @single n xmin xmax
spline <- function(x, y = NULL, n, method = "fmm", xmin, xmax, xout, ties = mean) {
  methods <- c("periodic", "natural", "fmm", "hyman")
  choice <- pmatch(method, methods)
  if (is.na(choice)) stop("invalid interpolation method")
  points <- .points_regular(x, y, ties, missing(ties))
  through <- .spline_through(points, methods[choice], "y[1]")
  if (missing(xout)) {
    from <- if (missing(xmin)) .at(points$x, 1L) else xmin
    to <- if (missing(xmax)) .at(points$x, length(points$x)) else xmax
    xout <- seq(from, to, length.out = if (missing(n)) 3L * length(points$x) else n)
  }
  if (length(xout) == 0L) stop("'spline' requires n >= 1")
  if (.rarely(.count(is.infinite(xout)) > 0L)) .leave_to_r("A spline was asked for its value at infinity.")
  list(x = as.double(xout), y = .spline_values(through, xout, 0L))
}

#' @takes data.frame density @ignores ts @forces y x ties method
splinefun <- function(x, y = NULL, method = c("fmm", "periodic", "natural", "monoH.FC", "hyman"), ties = mean) {
  method <- match.arg(method)
  through <- .spline_through(.points_regular(x, y, ties, missing(ties)), method, "y[1L]")
  evaluate <- function(spline, x, deriv) {
    if (.rarely(.count(is.infinite(x) | (is.na(x) & deriv > 0L)) > 0L)) {
      .leave_to_r("A spline was asked for its value at a point that is not finite.")
    }
    order <- .spline_derivative(deriv)
    # Which side R takes depends on the points before.
    if (order >= (if (method == "hyman") 2L else 3L) && .rarely(any(x %in% spline$x))) {
      .leave_to_r("A derivative of a spline was asked for at a knot, where it jumps.")
    }
    .spline_values(spline, x, order)
  }
  if (method != "monoH.FC") return(function(x, deriv = 0L) evaluate(through, x, deriv))
  function(x, deriv = 0, extrapol = c("linear", "cubic")) {
    if (length(.attribute_names(x)) > 0L) .refuse("A monotone spline takes plain points.", "Use as.numeric().")
    if (.rarely(anyNA(x))) .leave_to_r("A monotone spline was asked for its value at a missing point.")
    if (deriv >= 3L) .leave_to_r("A monotone spline was asked for its third derivative.")
    spline <- through
    if (match.arg(extrapol) == "linear") spline$method <- 2L
    values <- evaluate(spline, x, deriv)
    # The line begins at the last knot itself.
    if (spline$method == 2L && deriv >= 2L) values[x == .at(spline$x, length(spline$x))] <- 0
    values
  }
}
