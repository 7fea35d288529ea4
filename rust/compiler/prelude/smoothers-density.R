# Kernel density estimates on R's grid: the data are binned linearly, and convolved with the kernel by a transform.

.density_kernels <- c("gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine")

# How far each kernel reaches when its standard deviation is 1. The normal has only a nominal width.
.density_reach <- function(kernel) {
  switch(kernel,
    gaussian = 2, epanechnikov = sqrt(5), rectangular = sqrt(3), triangular = sqrt(6), biweight = sqrt(7),
    cosine = 1 / sqrt(1 / 3 - 2 / pi^2), optcosine = 1 / sqrt(1 - 8 / pi^2)
  )
}

# The integral of the square of that kernel.
.density_roughness <- function(kernel) {
  if (kernel == "gaussian") return(1 / (2 * sqrt(pi)))
  own <- switch(kernel,
    epanechnikov = 3 / 5, rectangular = 1 / 2, triangular = 2 / 3, biweight = 5 / 7, cosine = 3 / 4,
    optcosine = pi^2 / 16
  )
  own / .density_reach(kernel)
}

.density_height <- function(kernel, distance, bw) {
  if (kernel == "gaussian") return(exp(-0.5 * (distance / bw)^2) / (sqrt(2 * pi) * bw))
  reach <- bw * .density_reach(kernel)
  if (distance >= reach) return(0)
  u <- distance / reach
  height <- switch(kernel,
    epanechnikov = 3 / 4 * (1 - u^2), rectangular = 1 / 2, triangular = 1 - u, biweight = 15 / 16 * (1 - u^2)^2,
    cosine = (1 + .quietly(cos(pi * u))) / 2, optcosine = pi / 4 * .quietly(cos(pi * u / 2))
  )
  height / reach
}

# The weight at each of `n` even points from `low` to `high`, with each value shared between the two beside it.
.density_masses <- function(x, weight, low, high, n) {
  masses <- numeric(n)
  step <- (high - low) / (n - 1L)
  .quietly(for (i in seq_along(x)) {
    position <- (.at(x, i) - low) / step
    if (position >= -1 && position < n) {
      below <- as.integer(floor(position))
      share <- position - below
      if (below >= 0L) .at(masses, below + 1L) <- .at(masses, below + 1L) + weight(i) * (1 - share)
      if (below < n - 1L) .at(masses, below + 2L) <- .at(masses, below + 2L) + weight(i) * share
    }
  })
  masses
}

# The sums of `masses` weighted by `height(distance)`, in cells. The square of the transform of `a + 1i * b` is that of
# a series whose imaginary part is twice the convolution of `a` and `b`.
.density_convolved <- function(masses, height) {
  n <- length(masses)
  heights <- .generate(n + 1L, function(k) height(k - 1L))
  # Both parts are brought to one size, or the greater would round the lesser away.
  scale <- .quietly(sqrt(.plain_sum(masses^2) / .plain_sum(heights^2)))
  if (!isTRUE(scale > 0)) return(0 * masses)
  work <- .generate(2L * n, function(k) {
    .quietly(.complex(if (k <= n) .at(masses, k) else 0, scale * .at(heights, .lesser(k, 2L * n - k + 2L))))
  })
  turns <- .fourier_turns(2L * n)
  pass <- 0L
  repeat {
    work <- .fourier_smooth(work, turns, 1L, FALSE, is_binary = TRUE)
    pass <- pass + 1L
    if (pass == 2L) break
    work <- Conj(work * work)
  }
  .generate(n, function(k) .greater(0 - Im(.at(work, k)) / (4 * n * scale), 0))
}

.density_bandwidth <- function(rule, x) {
  if (length(x) < 2L) stop("need at least 2 points to select a bandwidth automatically")
  switch(tolower(rule),
    nrd0 = bw.nrd0(x), nrd = 1.06 * min(sd(x), IQR(x) / 1.34) * length(x)^-0.2,
    sj = , "sj-ste" = bw.SJ(x), "sj-dpi" = bw.SJ(x, method = "dpi"),
    ucv = , bcv = .refuse("density() is not compiled with a bandwidth by cross-validation.", "Use bw = \"SJ\"."),
    stop("unknown bandwidth rule")
  )
}

# The weights of the known values. Weights that summed to 1 still do.
.density_weights <- function(weights, known, subdensity) {
  if (length(weights) != length(known)) stop("'x' and 'weights' have unequal length")
  weights <- as.double(weights)
  is_whole <- function() isTRUE(abs(.sum(weights) - 1) <= .within_reach(1.5e-8))
  if (.rarely(.count(!known) > 0L)) {
    was_whole <- is_whole()
    weights <- .keep(weights, known)
    if (was_whole) weights <- weights / .sum(weights)
  }
  if (.count(!is.finite(weights)) > 0L) stop("'weights' must all be finite")
  if (.count(weights < 0) > 0L) stop("'weights' must not be negative")
  if (!subdensity && !is_whole()) warning("sum(weights) != 1  -- will not get true density")
  weights
}

# R 4.3 added `warnWbw` ahead of `n`, and R 4.4 `ext` and `old.coords`.
#' @generic @ignores ts @forces x kernel weights bw adjust n from to @open bw @single adjust n from to cut
density <- function(x, bw = "nrd0", adjust = 1,
                    kernel = c("gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine",
                               "optcosine"),
                    weights = NULL, window, width, give.Rkern = FALSE, subdensity = FALSE, ..., n = 512, from, to,
                    cut = 3, na.rm = FALSE, warnWbw, ext = 4, old.coords = FALSE) {
  .check_no_dots(...)
  if ((!missing(warnWbw) && .r_version() < 403L) || ((!missing(ext) || !missing(old.coords)) && .r_version() < 404L)) {
    .refuse("This version of R has no such argument of density().")
  }
  kernel <- if (missing(kernel) && !missing(window)) match.arg(window, .density_kernels) else match.arg(kernel)
  if (give.Rkern) return(.density_roughness(kernel))
  if (!is.numeric(x)) stop("argument 'x' must be numeric")
  given <- as.double(x)
  known <- !is.na(given)
  if (!is.null(weights) && length(weights) != length(given)) stop("'x' and 'weights' have unequal length")
  if (!na.rm && .count(!known) > 0L) stop("'x' contains missing values")
  if (!is.null(weights)) weights <- .density_weights(weights, known, subdensity)
  values <- if (na.rm) .keep(given, known) else given
  count <- length(values)
  if (.rarely(.count(is.infinite(values)) > 0L)) {
    if (!is.null(weights)) .leave_to_r("density() was given weights and an infinite value.")
    values <- .keep(values, is.finite(values))
  }
  if (missing(bw) && !missing(width)) bw <- if (is.numeric(width)) width / (2 * .density_reach(kernel)) else width
  if (length(bw) != 1L || !(is.numeric(bw) || is.character(bw))) .leave_to_r("The bandwidth is not one number or rule.")
  if (is.character(bw)) {
    if (.r_version() >= 403L && !is.null(weights) && (if (missing(warnWbw)) var(weights) > 0 else warnWbw)) {
      warning("Selecting bandwidth *not* using 'weights'")
    }
    bw <- .density_bandwidth(bw, values)
  }
  if (!is.finite(bw)) stop("non-finite 'bw'")
  bw <- adjust * bw
  if (bw <= 0) stop("'bw' is not positive.")
  if (.rarely(length(values) == 0L || !isTRUE(n >= 1 && n <= 1e8))) .leave_to_r("density() has no data or no grid.")
  spread <- as.double(bw)
  from <- if (missing(from)) .least(values) - cut * spread else as.double(from)
  to <- if (missing(to)) .greatest(values) + cut * spread else as.double(to)
  if (!is.finite(from)) stop("non-finite 'from'")
  if (!is.finite(to)) stop("non-finite 'to'")
  if (.rarely(from > to || ext < 0)) .leave_to_r("The grid of density() runs backwards.")
  low <- from - ext * spread
  high <- to + ext * spread
  if (.rarely(!isTRUE(high - low > 0 && high - low < Inf))) .leave_to_r("The grid of density() has no finite width.")
  cells <- 512L
  while (cells < n) cells <- 2L * cells
  masses <- .density_masses(values, function(i) if (is.null(weights)) 1 / count else .at(weights, i), low, high, cells)
  # Before R 4.4 the kernel was laid out on a slightly finer grid than the data.
  step <- (high - low) / (if (.r_version() < 404L || old.coords) cells - 0.5 else cells - 1)
  smooth <- .density_convolved(masses, function(gap) .density_height(kernel, gap * step, spread))
  points <- .points_between(from, to, as.integer(ceiling(n)))
  heights <- .elementwise(function(point) {
    position <- (point - low) / (high - low) * (cells - 1L)
    below <- .lesser(.quietly(as.integer(position)), cells - 2L)
    .at(smooth, below + 1L) + (.at(smooth, below + 2L) - .at(smooth, below + 1L)) * (position - below)
  }, points)
  result <- c(
    list(x = .points_grid(from, to, length(points)), y = heights, bw = bw, n = count),
    if (.r_version() >= 404L) list(old.coords = old.coords),
    list(call = .unsupported("The call of density() is not compiled."), data.name = .written_text(x), has.na = FALSE)
  )
  class(result) <- "density"
  result
}
