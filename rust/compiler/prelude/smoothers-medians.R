# Running medians.

# The medians of the windows of `k` values that start at each place. Each run of windows keeps its own in order, in a
# column of `sorted`, and a team shares the runs.
.running_medians <- function(x, k) {
  .quietly({
    count <- length(x) - k + 1L
    span <- if (.in_team()) .greater(k, count %/% 256L + 1L) else count
    runs <- (count - 1L) %/% span + 1L
    sorted <- .generate_matrix(k, runs, function(i, j) Inf)
    medians <- numeric(count)
    for (run in .any_order(runs)) {
      before <- (run - 1L) * span
      for (step in seq_len(.lesser(span, count - before) + k - 1L)) {
        place <- step
        if (step > k) {
          leaving <- .at(x, before + step - k)
          place <- 1L
          left <- k
          while (left > 1L) {
            half <- left %/% 2L
            if (.at(sorted, place + half, run) <= leaving) place <- place + half
            left <- left - half
          }
        }
        value <- .at(x, before + step)
        while (place > 1L && .at(sorted, place - 1L, run) > value) {
          .at(sorted, place, run) <- .at(sorted, place - 1L, run)
          place <- place - 1L
        }
        while (place < k && .at(sorted, place + 1L, run) < value) {
          .at(sorted, place, run) <- .at(sorted, place + 1L, run)
          place <- place + 1L
        }
        .at(sorted, place, run) <- value
        if (step >= k) .at(medians, before + step - k + 1L) <- .at(sorted, k %/% 2L + 1L, run)
      }
    }
    medians
  })
}

.median_of_three <- function(a, b, c) .greater(.lesser(a, b), .lesser(.greater(a, b), c))

# Medians of ever fewer values towards each end, and Tukey's rule at the end itself.
.smoothed_ends <- function(y, reach) {
  n <- length(y)
  smooth <- y
  sorted <- numeric(2L * reach)
  .quietly({
    for (side in seq_len(2L)) {
      for (count in seq_len(2L * reach - 1L)) {
        value <- .at(y, if (side == 1L) count else n - count + 1L)
        place <- count
        while (place > 1L && .at(sorted, place - 1L) > value) {
          .at(sorted, place) <- .at(sorted, place - 1L)
          place <- place - 1L
        }
        .at(sorted, place) <- value
        middle <- count %/% 2L + 1L
        if (count %% 2L == 1L) .at(smooth, if (side == 1L) middle else n - middle + 1L) <- .at(sorted, middle)
      }
    }
    for (side in seq_len(2L)) {
      end <- if (side == 1L) 1L else n
      near <- .at(smooth, end + 3L - 2L * side)
      line <- near - 2 * (.at(smooth, end + 6L - 4L * side) - near)
      if (is.na(line)) .leave_to_r("A running median is infinite near an end.")
      .at(smooth, end) <- .median_of_three(.at(y, end), near, line)
    }
  })
  smooth
}

.runmed_width <- function(k, n) {
  if (is.na(k) || abs(k) > 1e9) .leave_to_r("The width of runmed() is missing or huge.")
  k <- as.integer(k)
  if (k < 0L) stop("'k' must be positive")
  if (k %% 2L == 0L) {
    k <- k + 1L
    warning(sprintf("'k' must be odd!  Changing 'k' to %d", k))
  }
  if (n > 0L && k > n) {
    k <- n - 1L + n %% 2L
    warning(sprintf("'k' is bigger than 'n'!  Changing 'k' to %d", k))
  }
  k
}

#' @ignores ts @forces x k algorithm endrule na.action @single k print.level
runmed <- function(x, k, endrule = c("median", "keep", "constant"), algorithm = NULL,
                   na.action = c("+Big_alternate", "-Big_alternate", "na.omit", "fail"), print.level = 0) {
  endrule <- match.arg(endrule)
  na.action <- match.arg(na.action)
  if (!is.null(algorithm)) match.arg(algorithm, c("Stuetzle", "Turlach"))
  if (.constant(print.level) != 0) .refuse("runmed() cannot print from a device.")
  if (!is.numeric(x) && !is.logical(x)) .refuse("runmed() is compiled for numbers.")
  values <- as.double(x)
  n <- length(values)
  k <- .runmed_width(k, n)
  reach <- k %/% 2L
  has_gaps <- .rarely(.moment_has_na(values))
  given <- values
  if (has_gaps) {
    if (na.action == "fail") {
      stop(sprintf("runmed(x, .., na.action=\"na.fail\"): have NAs starting at x[%d]", which(is.na(given))[1L]))
    }
    if (na.action == "na.omit") .leave_to_r("runmed() was told to omit a missing value.")
    first <- if (na.action == "+Big_alternate") Inf else -Inf
    gaps <- .running_count(is.na(given))
    values <- .elementwise(function(v, gap) if (!is.na(v)) v else if (gap %% 2L == 1L) first else -first, given, gaps)
  }
  result <- values
  if (n > 0L) {
    medians <- .running_medians(values, k)
    result <- .generate(n, function(i) {
      .quietly({
        is_end <- i <= reach || i > n - reach
        if (is_end && endrule != "constant") return(.at(values, i))
        .at(medians, .lesser(.greater(i - reach, 1L), length(medians)))
      })
    })
    if (has_gaps && .count(is.infinite(result)) > 0L) .leave_to_r("A missing value reached the result of runmed().")
    if (endrule == "median" && reach > 0L) result <- .smoothed_ends(result, reach)
  }
  attr(result, "k") <- k
  result
}
