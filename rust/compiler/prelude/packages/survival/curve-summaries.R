# Survival curves at chosen times, and their quantiles and restricted means. Tested against survival 3.5-3.

.curve_tolerance <- 1.4901161193847656e-8

# Where the curves of a fit lie in its vectors: each follows `before` entries and has `sizes` of them.
.curve_layout <- function(object) {
  is_plain <- identical(class(object), "survfit") || identical(class(object), c("survfitcox", "survfit"))
  if (!is_plain || !is.double(object$n.risk) || !is.null(object$start.time) || !is.null(object$n.enter)) {
    .refuse("This is compiled for curves of one state, without 'start.time'.")
  }
  total <- length(object$time)
  sizes <- if (is.null(object$strata)) total else as.integer(.bare(object$strata))
  is_ragged <- .count(sizes < 1L) > 0L | sum(as.double(sizes)) != total
  for (name in .curve_fields(object)) is_ragged <- is_ragged | NROW(object[[name]]) != total
  if (is_ragged || .count(object$time < 0) > 0L) .leave_to_r("A survival curve has negative times, or has been edited.")
  .quietly({
    before <- .scan(sizes, 0L, function(count, size) count + size) - sizes
    opens <- .generate(total, function(k) FALSE)
    for (start in before) .at(opens, start + 1L) <- TRUE
  })
  list(count = length(sizes), sizes = sizes, before = before, opens = opens, codes = .running_count(opens))
}

# The names of the fields that have an entry for each time.
.curve_fields <- function(object) {
  present <- list()
  for (name in c(as.list(.curve_count_fields), list("surv", "std.err", "cumhaz", "std.chaz", "lower", "upper"))) {
    if (!is.null(object[[name]])) present <- c(present, list(name))
  }
  present
}

.curve_check_one_column <- function(object) {
  if (is.matrix(object$surv)) .refuse("This is not compiled for the curves of several rows of new data.")
}

.curve_part <- function(layout, g, values) {
  .generate(.sure_length(.at(layout$sizes, g)), function(k) .at(values, .quietly(.at(layout$before, g) + k)))
}

# The first position at which `mask` is TRUE, or 0.
.curve_first <- function(mask) {
  first <- .least(.generate(length(mask), function(k) if (isTRUE(.at(mask, k))) k else 2147483647L))
  if (isTRUE(first <= length(mask))) first else 0L
}

# The first time at which `values` reach a half. If they stay there and then fall, it is the middle of that stretch.
.curve_median <- function(time, values) {
  first <- .curve_first(values < 0.5 + .curve_tolerance)
  if (first == 0L) return(NA_real_)
  below <- if (isTRUE(.at(values, first) > 0.5 - .curve_tolerance)) .curve_first(values < .at(values, first)) else 0L
  if (below == 0L) .at(time, first) else (.at(time, first) + .at(time, below)) / 2
}

# The area under each curve up to its own of the `ends`, and its standard error.
.curve_areas <- function(object, layout, ends) {
  time <- object$time
  end <- .values_at(ends, layout$codes)
  closes <- .timeline_closes(layout$opens)
  .quietly({
    widths <- .generate(length(time), function(k) {
      following <- if (.at(closes, k)) .at(end, k) else .lesser(.at(time, k + 1L), .at(end, k))
      .greater(following - .at(time, k), 0)
    })
    beyond <- .timeline_remaining(widths * object$surv, layout$opens)
    steps <- .elementwise(function(n, d) if (n == d) 0 else d / (n * (n - d)), object$n.risk, object$n.event)
    firsts <- layout$before + 1L
    list(
      rmean = pmin(.values_at(time, firsts), ends) + .values_at(beyond, firsts),
      "se(rmean)" = sqrt(.timeline_totals(beyond^2 * steps, layout$codes, layout$count))
    )
  })
}

.curve_mean_ends <- function(object, layout, rmean) {
  if (is.null(rmean)) rmean <- "common"
  if (is.character(rmean)) {
    rmean <- match.arg(.constant(rmean), c("none", "common", "individual"))
    if (rmean == "none") return(NULL)
    if (rmean == "individual") return(.values_at(object$time, .quietly(layout$before + layout$sizes)))
    rmean <- .greatest(object$time)
  } else if (!is.numeric(rmean) || !is.null(attributes(rmean))) {
    .refuse("'rmean' must be a plain number, or one of its choices.")
  } else if (length(rmean) != 1L || !is.finite(rmean) || rmean < .least(object$time)) {
    .leave_to_r("'rmean' is not a time within the curves.")
  }
  .generate(layout$count, function(g) as.double(.at(rmean, 1L)))
}

.curve_table <- function(object, layout, ends, scale) {
  .curve_check_one_column(object)
  by_curve <- function(f) .quietly(.generate(layout$count, function(g) f(function(x) .curve_part(layout, g, x))))
  median_of <- function(values) by_curve(function(part) .curve_median(part(object$time), part(values))) / scale
  columns <- list(
    records = as.double(object$n), n.max = by_curve(function(part) .greatest(part(object$n.risk))),
    n.start = by_curve(function(part) .at(part(object$n.risk), 1L)),
    events = by_curve(function(part) .sum(part(object$n.event)))
  )
  if (!is.null(ends)) columns <- c(columns, lapply(.curve_areas(object, layout, ends), function(x) x / scale))
  columns$median <- median_of(object$surv)
  if (!is.null(object$lower)) {
    limits <- list(median_of(object$lower), median_of(object$upper))
    columns <- c(columns, setNames(limits, paste0(.format_number(.constant(object$conf.int), 15L), c("LCL", "UCL"))))
  }
  if (is.null(object$strata)) unlist(columns) else .survival_table(columns, names(object$strata))
}

# How many of the `size` rising values after the first `before` are at most `limit`.
.curve_count_up_to <- function(values, before, size, limit) {
  low <- 0L
  while (low < size) {
    middle <- bitwShiftR(low + size + 1L, 1L)
    if (.at(values, before + middle) <= limit) low <- middle else size <- middle - 1L
  }
  low
}

# The points of a summary. Each has its curve's `code` and its `time`, the `last` entry up to then or 0, and the first
# entry from then on, or 0, as `following`.
.curve_points_at <- function(object, layout, times, extend) {
  if (!is.numeric(times) || is.object(times) || !is.null(dim(times))) .refuse("'times' must be a numeric vector.")
  if (length(times) == 0L || .count(!is.finite(times) | times < 0) > 0L) .leave_to_r("'times' has an odd value.")
  times <- .sort_ascending(as.double(.bare(times)))
  ends <- .values_at(object$time, .quietly(layout$before + layout$sizes))
  if (!extend && .count(ends < .at(times, 1L)) > 0L) .leave_to_r("A survival curve ends before all of the 'times'.")
  .quietly({
    cells <- seq_len(.sure_length(length(times) * layout$count)) - 1L
    code <- cells %/% length(times) + 1L
    time <- .values_at(times, cells %% length(times) + 1L)
    is_within <- time <= .values_at(ends, code)
    if (!extend && .rarely(.count(!is_within) > 0L)) {
      code <- .keep(code, is_within)
      time <- .keep(time, is_within)
    }
    before <- .values_at(layout$before, code)
    sizes <- .values_at(layout$sizes, code)
    passed <- .elementwise(function(b, size, t) .curve_count_up_to(object$time, b, size, t), before, sizes, time)
    last <- (before + passed) * (passed > 0L)
    is_met <- passed > 0L & .values_at(object$time, pmax(last, 1L)) == time
    list(code = code, time = time, last = last, following = (before + passed + !is_met) * (is_met | passed < sizes))
  })
}

.curve_at_points <- function(object, layout, points) {
  pick <- function(values, places, otherwise) {
    cell <- function(k, j) {
      if (isTRUE(.at(places, k) > 0L)) .at(values, .quietly(.at(places, k) + (j - 1L) * NROW(values))) else otherwise
    }
    if (!is.matrix(values)) return(.generate(length(places), function(k) cell(k, 1L)))
    .with_dimnames(.generate_matrix(length(places), ncol(values), cell), NULL, colnames(values))
  }
  since_previous <- function(counts) {
    so_far <- pick(.timeline_running(counts, layout$opens), points$last, 0)
    so_far - .timeline_previous(so_far) * !.timeline_changes(points$code)
  }
  for (name in .curve_fields(object)) {
    values <- object[[name]]
    object[[name]] <- switch(name,
      time = points$time,
      n.risk = pick(values, points$following, 0),
      n.event = ,
      n.censor = since_previous(values),
      pick(values, points$last, if (name == "surv" || name == "lower" || name == "upper") 1 else 0)
    )
  }
  object
}

# R makes a matrix of the censored counts if every curve has equally many.
.curve_side_by_side <- function(values, codes, count) {
  sizes <- .table_count(codes, count)
  if (.count(sizes != .at(sizes, 1L)) == 0L && .at(sizes, 1L) > 1L) dim(values) <- c(.at(sizes, 1L), count)
  values
}

#' @takes any @single scale @forces object times
`survival::summary.survfit` <- function(object, times, censored = FALSE, scale = 1, extend = FALSE,
                                        rmean = .option("survfit.rmean"), ...) {
  .lm_no_extras(...)
  layout <- .curve_layout(object)
  ends <- .curve_mean_ends(object, layout, rmean)
  result <- unclass(object)
  codes <- layout$codes
  if (!missing(times) || !censored) {
    points <- if (missing(times)) {
      events <- .keep(seq_along(codes), object$n.event > 0)
      at_events <- function(values) .values_at(values, events)
      list(code = at_events(codes), time = at_events(object$time), last = events, following = events)
    } else {
      .curve_points_at(object, layout, times, extend)
    }
    result <- .curve_at_points(result, layout, points)
    codes <- points$code
  }
  if (missing(times) && !censored && !is.null(object$strata)) {
    result$n.censor <- .curve_side_by_side(result$n.censor, codes, layout$count)
  }
  if (!missing(times) && is.integer(times)) result$time <- as.integer(result$time)
  if (!missing(scale) && scale != 1) result$time <- result$time / scale
  if (!is.null(result$std.err) && isTRUE(result$logse)) result$std.err <- result$std.err * result$surv
  if (!is.null(object$strata)) result$strata <- .factor_build(codes, names(object$strata), FALSE)
  result$table <- .if_possible(function() .curve_table(object, layout, ends, scale))
  if (!is.null(ends)) result$rmean.endtime <- ends / scale
  class(result) <- "summary.survfit"
  result
}

# The time at which 1 - `values` reaches `p`, or the middle of a stretch over which it equals `p`.
.curve_quantile <- function(time, values, p, tolerance) {
  if (p == 0) return(0)
  reaching <- function(slack) {
    nearest <- .greatest(.elementwise(function(s) if (isTRUE(1 - s + slack >= p)) s else -1, values))
    first <- .curve_first(values == nearest)
    if (first == 0L) NA_real_ else .at(time, first)
  }
  last <- .at(values, length(values))
  stays <- isTRUE(abs(1 - last - p) < tolerance)
  (reaching(tolerance) + if (stays) .at(time, length(time)) else reaching(-tolerance)) / 2
}

.curve_quantile_labels <- function(probs) {
  percent <- if (.is_fixed(probs)) .constant(probs) * 100
  is_plain <- !is.null(percent) && .count(percent != round(percent) | percent < 10 | percent > 99) == 0L
  if (is_plain) as.character(percent) else .worded("format", length(probs), probs * 100)
}

#' @takes any @single tolerance @forces x probs
`survival::quantile.survfit` <- function(x, probs = c(0.25, 0.5, 0.75), conf.int = TRUE, scale,
                                         tolerance = sqrt(.Machine$double.eps), ...) {
  .lm_no_extras(...)
  layout <- .curve_layout(x)
  .curve_check_one_column(x)
  if (!is.numeric(probs) || !is.null(attributes(probs))) .refuse("'probs' must be a plain numeric vector.")
  if (length(probs) == 0L || .count(probs >= 0 & probs <= 1) < length(probs)) .leave_to_r("'probs' has an odd value.")
  labels <- .curve_quantile_labels(probs)
  unit <- if (missing(scale)) 1 else .bare(scale)
  if (!is.numeric(unit) || .constant(length(unit)) != 1L) .refuse("'scale' must be one number.")
  quantiles <- function(values) {
    found <- .quietly(.generate_matrix(layout$count, length(probs), function(g, j) {
      part <- function(entries) .curve_part(layout, g, entries)
      is_reached <- .count(1 - part(values) >= .least(probs)) > 0L || .least(probs) == 0
      if (is_reached) .curve_quantile(part(x$time), part(values), .at(probs, j), tolerance) / unit else NA_real_
    }))
    if (is.null(x$strata)) return(setNames(.bare(found), labels))
    dimnames(found) <- list(names(x$strata), labels)
    found
  }
  if (!conf.int || is.null(x$lower)) return(quantiles(x$surv))
  list(quantile = quantiles(x$surv), lower = quantiles(x$lower), upper = quantiles(x$upper))
}

#' @takes any
`survival::[.survfit` <- function(x, i, ..., drop = TRUE) {
  layout <- .curve_layout(x)
  .curve_check_one_column(x)
  if (missing(i) || ...length() > 0L || !drop || is.null(x$strata) || is.object(i) || is.logical(i)) {
    .refuse("Survival curves can be chosen only among groups, by one subscript of numbers or names.")
  }
  chosen <- if (is.character(i)) match(i, names(x$strata)) else seq_len(layout$count)[.bare(i)]
  if (length(chosen) == 0L || anyNA(chosen) || is.unsorted(chosen, strictly = TRUE)) {
    .leave_to_r("A subscript does not choose survival curves in their order.")
  }
  part <- unclass(x)
  for (name in .curve_fields(x)) part[[name]] <- .keep(part[[name]], layout$codes %in% chosen)
  part$n <- part$n[chosen]
  part$strata <- if (length(chosen) > 1L) part$strata[chosen]
  if (!is.null(part$na.action)) part["na.action"] <- list(NULL)
  class(part) <- class(x)
  part
}
