# Adaptive quadrature with extrapolation: QAGS and QAGI of Piessens and others, "QUADPACK" (1983).

# Gauss-Kronrod rules on [-1, 1]: the centre, then one entry for each pair of nodes, in the order that R calls them.
.quad_nodes_21 <- c(
  0, 0.973906528517171720078, 0.865063366688984510732, 0.679409568299024406234, 0.433395394129247190799,
  0.148874338981631210885, 0.995657163025808080736, 0.930157491355708226001, 0.780817726586416897064,
  0.562757134668604683339, 0.294392862701460198131
)
.quad_kronrod_21 <- c(
  0.149445554002916905665, 0.032558162307964727479, 0.075039674810919952767, 0.109387158802297641899,
  0.134709217311473325928, 0.147739104901338491375, 0.011694638867371874278, 0.054755896574351996031,
  0.093125454583697605535, 0.123491976262065851078, 0.142775938577060080797
)
.quad_gauss_21 <- c(
  0, 0.066671344308688137594, 0.149451349150580593146, 0.219086362515982043996, 0.269266719309996355091,
  0.295524224714752870174, 0, 0, 0, 0, 0
)
.quad_nodes_15 <- c(
  0, 0.991455371120812639207, 0.949107912342758524526, 0.864864423359769072790, 0.741531185599394439864,
  0.586087235467691130294, 0.405845151377397166907, 0.207784955007898467601
)
.quad_kronrod_15 <- c(
  0.209482141084727828013, 0.022935322010529224964, 0.063092092629978553291, 0.104790010322250183840,
  0.140653259715525918745, 0.169004726639267902827, 0.190350578064785409913, 0.204432940075298892414
)
.quad_gauss_15 <- c(
  0.417959183673469387755, 0, 0.129484966168869693271, 0, 0.279705391489276667901, 0, 0.381830050505118944950, 0
)

.quad_larger <- function(a, b) if (a > b) a else b

# One rule on [a, b]: the area, its error, and the integrals of |f| and of |f - its mean|.
.quad_rule <- function(f, a, b, nodes, kronrod, gauss) {
  centre <- (a + b) / 2
  half <- (b - a) / 2
  values <- f(.generate(2L * length(nodes) - 1L, function(i) {
    centre + (if (i %% 2L == 0L) -half else half) * .at(nodes, i %/% 2L + 1L)
  }))
  fine <- coarse <- size <- spread <- 0
  for (k in seq_along(nodes)) {
    left <- if (k > 1L) .at(values, 2L * k - 2L) else 0
    right <- .at(values, 2L * k - 1L)
    fine <- fine + .at(kronrod, k) * (left + right)
    coarse <- coarse + .at(gauss, k) * (left + right)
    size <- size + .at(kronrod, k) * (abs(left) + abs(right))
  }
  for (i in seq_along(values)) spread <- spread + .at(kronrod, i %/% 2L + 1L) * abs(.at(values, i) - fine / 2)
  size <- size * abs(half)
  spread <- spread * abs(half)
  error <- abs((fine - coarse) * half)
  if (.rarely(!is.finite(size + spread + error))) .leave_to_r("An integral overflowed.")
  if (spread != 0 && error != 0) error <- spread * .htest_at_most_one((200 * error / spread)^1.5)
  noise <- 50 * .epsilon()
  if (size > .Machine$double.xmin / noise) error <- .quad_larger(noise * size, error)
  list(area = fine * half, error = error, size = size, spread = spread)
}

# One step of Wynn's epsilon algorithm. `state` holds the table's last diagonal and the three latest limits.
.quad_extrapolate <- function(state, area) {
  table <- state$table
  count <- state$count + 1L
  .at(table, count) <- area
  eps <- .epsilon()
  state$calls <- state$calls + 1L
  state$limit <- area
  state$error <- .Machine$double.xmax
  .at(table, count + 2L) <- area
  .at(table, count) <- .Machine$double.xmax
  kept <- if (count == 50L) 49L else count
  fresh <- (count - 1L) %/% 2L
  for (i in seq_len(fresh)) {
    k <- count - 2L * (i - 1L)
    cells <- c(.at(table, k - 2L), .at(table, k - 1L), .at(table, k + 2L), .at(table, k))
    gaps <- c(cells[2L] - cells[4L], cells[3L] - cells[2L], cells[2L] - cells[1L])
    lost <- abs(gaps) <= eps * pmax(abs(cells[2L]), abs(c(cells[4L], cells[3L], cells[1L])))
    if (lost[2L] && lost[3L]) {
      state$limit <- cells[3L]
      state$error <- .quad_larger(abs(gaps[2L]) + abs(gaps[3L]), 5 * eps * abs(cells[3L]))
      state$table <- table
      state$count <- count
      return(state)
    }
    .at(table, k) <- cells[2L]
    slope <- 1 / gaps[1L] + 1 / gaps[2L] - 1 / gaps[3L]
    if (any(lost) || !isTRUE(abs(slope * cells[2L]) > 1e-4)) {
      kept <- 2L * i - 1L
      break
    }
    limit <- cells[2L] + 1 / slope
    .at(table, k) <- limit
    error <- abs(gaps[2L]) + abs(limit - cells[3L]) + abs(gaps[3L])
    if (error <= state$error) {
      state$error <- error
      state$limit <- limit
    }
  }
  for (i in 0:fresh) .at(table, 2L - count %% 2L + 2L * i) <- .at(table, 4L - count %% 2L + 2L * i)
  for (i in seq_len(kept)) .at(table, i) <- .at(table, i + count - kept)
  recent <- state$recent
  error <- if (state$calls < 4L) .Machine$double.xmax else .plain_sum(abs(state$limit - recent))
  state$error <- .quad_larger(error, 5 * eps * abs(state$limit))
  state$recent <- c(recent[2L], recent[3L], state$limit)
  state$table <- table
  state$count <- kept
  state
}

# The piece with the largest error among those wider than `narrow`, or 0.
.quad_worst <- function(starts, ends, errors, count, narrow) {
  worst <- 0L
  for (i in seq_len(count)) {
    if (abs(.at(ends, i) - .at(starts, i)) > narrow && (worst == 0L || .at(errors, i) > .at(errors, worst))) worst <- i
  }
  worst
}

# Halves the worst piece until the sum, or the limit of the sums as the narrowest pieces shrink, is good enough.
# `status` counts from 0, through the messages in integrate().
.quad_adapt <- function(rule, a, b, abs_tol, rel_tol, limit) {
  .refuse_derivative("integrate()")
  eps <- .epsilon()
  starts <- ends <- areas <- errors <- numeric(limit)
  .at(starts, 1L) <- a
  .at(ends, 1L) <- b
  wynn <- list(table = numeric(52L), count = 2L, calls = 0L, recent = c(0, 0, 0), limit = 0, error = 0)
  area <- error <- size <- value <- wide_error <- wide_goal <- correction <- 0
  value_error <- .Machine$double.xmax
  narrow <- abs(b - a) * 0.375
  status <- stalls <- late_stalls <- growths <- failures <- 0L
  worst <- 1L
  extrapolating <- given_up <- one_signed <- use_sum <- FALSE
  count <- 0L
  repeat {
    count <- count + 1L
    from <- .at(starts, worst)
    to <- .at(ends, worst)
    old_area <- .at(areas, worst)
    old_error <- .at(errors, worst)
    middle <- if (count == 1L) to else (from + to) / 2
    new_area <- new_error <- 0
    resolved <- TRUE
    for (side in seq_len(if (count == 1L) 1L else 2L)) {
      slot <- if (side == 1L) worst else count
      .at(starts, slot) <- if (side == 1L) from else middle
      .at(ends, slot) <- if (side == 1L) middle else to
      piece <- rule(.at(starts, slot), .at(ends, slot))
      .at(areas, slot) <- piece$area
      .at(errors, slot) <- piece$error
      new_area <- new_area + piece$area
      new_error <- new_error + piece$error
      resolved <- resolved && piece$error != piece$spread
      if (count == 1L) size <- piece$size
    }
    area <- area + new_area - old_area
    error <- error + new_error - old_error
    goal <- .quad_larger(abs_tol, rel_tol * abs(area))
    if (count == 1L) {
      if (error <= 100 * eps * size && error > goal) status <- 2L
      if (limit == 1L) status <- 1L
      use_sum <- status != 0L || (error <= goal && resolved) || error == 0
      if (use_sum) break
      one_signed <- abs(area) >= (1 - 50 * eps) * size
      wynn$table[1L] <- area
      next
    }
    if (resolved) {
      if (abs(old_area - new_area) <= 1e-5 * abs(new_area) && new_error >= 0.99 * old_error) {
        if (extrapolating) late_stalls <- late_stalls + 1L else stalls <- stalls + 1L
      }
      if (count > 10L && new_error > old_error) growths <- growths + 1L
    }
    if (stalls + late_stalls >= 10L || growths >= 20L) status <- 2L
    if (count == limit) status <- 1L
    if (.quad_larger(abs(from), abs(to)) <= (1 + 100 * eps) * (abs(middle) + 1000 * .Machine$double.xmin)) status <- 3L
    use_sum <- error <= goal
    if (use_sum || status != 0L) break
    worst <- .quad_worst(starts, ends, errors, count, -1)
    if (count == 2L) {
      wide_error <- error
      wide_goal <- goal
      wynn$table[2L] <- area
      next
    }
    if (given_up) next
    wide_error <- wide_error - old_error + if (abs(middle - from) > narrow) new_error else 0
    if (!extrapolating && abs(.at(ends, worst) - .at(starts, worst)) > narrow) next
    extrapolating <- TRUE
    if (late_stalls < 5L && wide_error > wide_goal) {
      wide <- .quad_worst(starts, ends, errors, count, narrow)
      # A piece too far down the order to be reached before the limit is not worth halving.
      reach <- if (count > limit %/% 2L + 2L) limit + 3L - count else count
      if (wide > 0L && .count(errors > .at(errors, wide)) < reach) {
        worst <- wide
        next
      }
    }
    wynn <- .quad_extrapolate(wynn, area)
    failures <- failures + 1L
    if (failures > 5L && value_error < 1e-3 * error) status <- 4L
    if (wynn$error < value_error) {
      failures <- 0L
      value <- wynn$limit
      value_error <- wynn$error
      correction <- wide_error
      wide_goal <- .quad_larger(abs_tol, rel_tol * abs(value))
      if (value_error <= wide_goal) break
    }
    if (status == 4L) break
    given_up <- wynn$count == 1L
    extrapolating <- FALSE
    narrow <- narrow / 2
    wide_error <- error
  }
  use_sum <- use_sum || value_error == .Machine$double.xmax
  test_divergence <- !use_sum
  if (!use_sum && (status != 0L || late_stalls >= 5L)) {
    if (late_stalls >= 5L) value_error <- value_error + correction
    if (status == 0L) status <- 2L
    use_sum <- if (value != 0 && area != 0) value_error / abs(value) > error / abs(area) else value_error > error
    test_divergence <- !use_sum && area != 0
  }
  if (test_divergence && (one_signed || .quad_larger(abs(value), abs(area)) > size / 100)) {
    if (isTRUE(value / area < 0.01 || value / area > 100 || error > abs(area))) status <- 5L
  }
  if (use_sum) {
    value <- 0
    for (i in seq_len(count)) value <- value + .at(areas, i)
    value_error <- error
  }
  list(value = value, error = value_error, count = count, status = status)
}

#' @forces f subdivisions lower upper
integrate <- function(f, lower, upper, ..., subdivisions = 100L, rel.tol = .Machine$double.eps^0.25,
                      abs.tol = rel.tol, stop.on.error = TRUE, keep.xy = FALSE, aux = NULL) {
  f <- match.fun(f)
  if (length(lower) != 1L) stop("length(lower) == 1 is not TRUE")
  if (length(upper) != 1L) stop("length(upper) == 1 is not TRUE")
  if (subdivisions < 1L || (abs.tol <= 0 && rel.tol < 50 * .Machine$double.eps)) stop("invalid parameter values")
  if (is.na(lower) || is.na(upper)) stop("a limit is NA or NaN")
  lower <- as.double(.bare(lower))
  upper <- as.double(.bare(upper))
  if (.rarely(lower == Inf || upper == -Inf)) .leave_to_r("An infinite range of integration runs backwards.")
  checked <- function(x) {
    values <- f(x, ...)
    if (length(values) != length(x)) stop("evaluation of function gave a result of wrong length")
    if (!is.double(values) && !is.integer(values)) stop("evaluation of function gave a result of wrong type")
    if (.count(!is.finite(values)) > 0L) stop("non-finite function value")
    as.double(.bare(values))
  }
  # An infinite range is mapped to (0, 1], and the whole line is folded at zero first.
  mapped <- function(t) {
    origin <- if (is.finite(lower)) lower else if (is.finite(upper)) upper else 0
    total <- numeric(15L)
    for (side in seq_len(if (is.finite(lower) || is.finite(upper)) 1L else 2L)) {
      total <- total + checked(origin + (if (side == 2L || is.finite(upper)) -1 else 1) * (1 - t) / t)
    }
    total / t / t
  }
  infinite <- lower == -Inf || upper == Inf
  if (!.is_constant(infinite)) infinite <- .rarely(infinite)
  found <- .quad_adapt(function(a, b) {
    if (infinite) {
      .quad_rule(mapped, a, b, .quad_nodes_15, .quad_kronrod_15, .quad_gauss_15)
    } else {
      .quad_rule(checked, a, b, .quad_nodes_21, .quad_kronrod_21, .quad_gauss_21)
    }
  }, if (infinite) 0 else lower, if (infinite) 1 else upper, .bare(abs.tol), .bare(rel.tol), as.integer(subdivisions))
  messages <- c(
    "OK", "maximum number of subdivisions reached", "roundoff error was detected", "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table", "the integral is probably divergent"
  )
  if (stop.on.error) {
    if (found$status == 1L) stop(messages[2L])
    if (found$status == 2L) stop(messages[3L])
    if (found$status == 3L) stop(messages[4L])
    if (found$status == 4L) stop(messages[5L])
    if (found$status == 5L) stop(messages[6L])
  }
  result <- list(
    value = found$value, abs.error = found$error, subdivisions = found$count,
    message = .at(messages, found$status + 1L), call = .written_call("The call of integrate() is not compiled.")
  )
  class(result) <- "integrate"
  result
}
