# The quadratic models that quasi-Newton methods minimise at each step. `curvature` is a model's full matrix.

.quadratic_dot <- function(a, b) .optim_dot(length(a), function(i) .at(a, i) * .at(b, i))

.quadratic_length <- function(x) .quietly(sqrt(.quadratic_dot(x, x)))

.quadratic_diagonal <- function(x) .generate_matrix(length(x), length(x), function(i, j) if (i == j) .at(x, i) else 0)

# The BFGS update for a `step` over which the gradient had this `change`.
.quadratic_update <- function(curvature, step, change) {
  image <- .optim_times(curvature, step)
  seen <- 1 / .quadratic_dot(step, change)
  expected <- 1 / .quadratic_dot(step, image)
  for (j in seq_along(step)) {
    for (i in seq_along(step)) {
      .at(curvature, i, j) <- .at(curvature, i, j) - .at(image, i) * .at(image, j) * expected +
        .at(change, i) * .at(change, j) * seen
    }
  }
  curvature
}

# Newton's `step` in the `free` variables, by LDL'. `firmness` is the least ratio of a pivot to its diagonal cell: 1 for
# unrelated variables, and 0 unless the matrix is positive definite.
.quadratic_newton <- function(curvature, slopes, free) {
  n <- length(slopes)
  a <- .generate_matrix(n, n, function(i, j) {
    if (.at(free, i) && .at(free, j)) .at(curvature, i, j) else as.double(i == j)
  })
  step <- .generate(n, function(i) if (.at(free, i)) -.at(slopes, i) else 0)
  firmness <- 1
  for (k in seq_len(n)) {
    pivot <- .at(a, k, k)
    if (.at(free, k)) firmness <- if (isTRUE(pivot > 0)) .lesser(firmness, pivot / .at(curvature, k, k)) else 0
    for (j in .linear_span(k + 1L, n)) {
      share <- .at(a, j, k) / pivot
      for (i in .linear_span(j, n)) .at(a, i, j) <- .at(a, i, j) - share * .at(a, i, k)
      .at(step, j) <- .at(step, j) - share * .at(step, k)
    }
  }
  for (back in seq_len(n)) {
    k <- n + 1L - back
    rest <- .at(step, k)
    for (i in .linear_span(k + 1L, n)) rest <- rest - .at(a, i, k) * .at(step, i)
    .at(step, k) <- rest / .at(a, k, k)
  }
  list(step = step, firmness = firmness)
}

# Bounds as `n` plain doubles; `absent` stands for NA.
.box_side <- function(given, n, absent) {
  if (!is.numeric(given) && !is.logical(given)) .refuse("Bounds must be numbers.")
  if (.rarely(length(given) == 0L)) .leave_to_r("A vector of bounds is empty.")
  .generate(n, function(i) {
    bound <- as.double(.at(given, (i - 1L) %% length(given) + 1L))
    if (is.na(bound)) absent else bound
  })
}

.box_project <- function(x, box) {
  .generate(length(x), function(i) {
    value <- .at(x, i)
    if (isTRUE(value < .at(box$lower, i))) value <- .at(box$lower, i)
    if (isTRUE(value > .at(box$upper, i))) .at(box$upper, i) else value
  })
}

# Which variables are not pressed against a bound.
.box_free <- function(x, slopes, box) {
  is_held <- (x <= box$lower & slopes >= 0) | (x >= box$upper & slopes <= 0)
  .generate(length(x), function(i) !isTRUE(.at(is_held, i)))
}

# For each variable, the multiple of `direction` that takes `x` to its bound.
.box_room <- function(x, direction, box) {
  .generate(length(x), function(i) {
    d <- .at(direction, i)
    bound <- if (isTRUE(d > 0)) .at(box$upper, i) else .at(box$lower, i)
    if (isTRUE(d != 0)) (bound - .at(x, i)) / d else Inf
  })
}

# Goes along `direction` by `stride`, or to the first bound if that is nearer. `blocked` is that variable, or 0.
.box_advance <- function(x, direction, stride, box) {
  room <- .box_room(x, direction, box)
  blocked <- .which_least(room)
  if (blocked > 0L && isTRUE(.at(room, blocked) <= stride)) stride <- .at(room, blocked) else blocked <- 0L
  moved <- .generate(length(x), function(i) {
    d <- .at(direction, i)
    if (i != blocked) .at(x, i) + stride * d else if (isTRUE(d > 0)) .at(box$upper, i) else .at(box$lower, i)
  })
  list(x = moved, blocked = blocked, stride = stride)
}

# The `target` of Byrd, Lu, Nocedal and Zhu (1995): the first minimum along the projected path of steepest descent,
# and from there Newton's step in the variables that are still free, as far as the box allows.
.box_minimum <- function(curvature, x, slopes, box) {
  free <- .box_free(x, slopes, box)
  direction <- .generate(length(x), function(i) if (.at(free, i)) -.at(slopes, i) else 0)
  repeat {
    image <- .optim_times(curvature, direction)
    descent <- .quadratic_dot(slopes, direction)
    bend <- .quadratic_dot(direction, image)
    if (!isTRUE(descent < 0 && bend > 0)) break
    leg <- .box_advance(x, direction, -descent / bend, box)
    x <- leg$x
    slopes <- slopes + leg$stride * image
    if (leg$blocked == 0L) break
    .at(free, leg$blocked) <- FALSE
    .at(direction, leg$blocked) <- 0
  }
  newton <- .quadratic_newton(curvature, slopes, free)
  list(target = .box_project(.box_advance(x, newton$step, 1, box)$x, box), firmness = newton$firmness)
}
