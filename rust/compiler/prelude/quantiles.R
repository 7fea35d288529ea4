# Medians, quantiles and the summaries made of them.

.quantile_values <- function(x, na.rm) {
  if (is.list(x) || is.character(x) || is.complex(x)) .refuse("Medians and quantiles need a numeric vector.")
  values <- as.double(.bare(x))
  if (na.rm) .keep(values, !is.na(values)) else values
}

.quantile_as_type_of <- function(values, x) {
  if (is.integer(unclass(x))) as.integer(values) else if (is.logical(x)) as.logical(values) else values
}

# Values that are picked from `x` keep the mark of I().
.quantile_marked_as <- function(values, x) if (inherits(x, "AsIs")) I(values) else values

#' @generic
median <- function(x, na.rm = FALSE, ...) {
  if (is.factor(x) || is.data.frame(x)) stop("need numeric data")
  if (is.null(x)) return(NULL)
  if (is.atomic(x) && !is.null(names(x)) && !is.object(x) && .rarely(length(x) == 0L)) return(x[NA_integer_])
  if (inherits(x, "table")) .refuse("`median()` cannot take a table.", "Use `median(as.vector(x))`.")
  values <- .quantile_values(x, na.rm)
  n <- length(values)
  middle <- NA_real_
  averaged <- FALSE
  if (n > 0L && (na.rm || .count(is.na(values)) == 0L)) {
    pair <- .select_pair(values, n - n %/% 2L)
    middle <- .at(pair, 1L)
    averaged <- n %% 2L == 0L
    if (averaged) {
      total <- middle + .at(pair, 2L)
      middle <- if (abs(total) == Inf && !is.na(total)) middle / 2 + .at(pair, 2L) / 2 else total / 2
    }
  }
  if (is.double(x) && !inherits(x, "AsIs")) return(middle)
  if (averaged) middle else .quantile_marked_as(.quantile_as_type_of(middle, x), x)
}

#' @ignores ts @forces na.rm x constant low center high
mad <- function(x, center = median(x), constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE) {
  if (na.rm) x <- x[!is.na(x)]
  if (!is.null(names(x)) && .rarely(length(x) == 0L)) .leave_to_r("`mad()` met no value at all.")
  deviations <- abs(x - center)
  distances <- as.double(deviations)
  n <- length(distances)
  if ((low || high) && n %% 2L == 0L) {
    if (low && high) stop("'low' and 'high' cannot be both TRUE")
    if (.rarely(n == 0L || .count(is.na(distances)) > 0L)) .leave_to_r("`mad()` met a missing value or none at all.")
    picked <- .at(.select_pair(distances, n %/% 2L), if (high) 2L else 1L)
    return(constant * .quantile_marked_as(picked, deviations))
  }
  constant * median(.quantile_marked_as(distances, deviations))
}

# Hyndman and Fan (1996): the quantile lies a fraction `weight` of the way from order statistic `rank` to the next.
.quantile_place <- function(p, n, type) {
  fuzz <- 4 * 2^-52
  whole_part <- function(position, slack) floor(if (.r_version() >= 405L) position * (1 + fuzz) else position + slack)
  if (type == 7) {
    position <- 1 + (n - 1) * p
    rank <- floor(position)
    weight <- position - rank
  } else if (type <= 3) {
    position <- if (type == 3) n * p - 0.5 else n * p
    rank <- whole_part(position, 0)
    moves <- position > rank || (type == 3 && (position != rank || rank %% 2 == 1))
    weight <- if (moves) 1 else if (type == 2) 0.5 else 0
  } else {
    alpha <- if (type <= 6) (type == 5) / 2 else if (type == 8) 1 / 3 else 3 / 8
    beta <- if (type == 4) 1 else alpha
    position <- alpha + p * (n + 1 - alpha - beta)
    rank <- whole_part(position, fuzz)
    weight <- if (abs(position - rank) < fuzz) 0 else position - rank
  }
  if (rank < 1) c(1, 0) else if (rank >= n) c(n, 0) else c(rank, weight)
}

# The quantiles of plain doubles, and whether they are `blended`: not all values from the data.
.quantile_compute <- function(values, probs, type) {
  n <- length(values)
  m <- length(probs)
  result <- .generate(m, function(i) NA_real_)
  blended <- type != 4 || .count(is.na(probs)) > 0L
  if (n > 0L) {
    place <- function(i) .quantile_place(if (is.na(.at(probs, i))) 0 else .at(probs, i), as.double(n), type)
    weights <- .generate(m, function(i) .at(place(i), 2L))
    pairs <- .select_pairs(values, .generate(m, function(i) as.integer(.at(place(i), 1L))))
    between <- weights > 0 & weights < 1 & pairs$at != pairs$after & !is.na(probs)
    blended <- .count(between | is.na(probs)) > 0L
    result <- .generate(m, function(i) {
      weight <- .at(weights, i)
      if (is.na(.at(probs, i))) {
        if (type == 7 || .r_version() >= 403L) .at(probs, i) else NA_real_
      } else if (.at(between, i)) {
        (1 - weight) * .at(pairs$at, i) + weight * .at(pairs$after, i)
      } else if (weight == 1) {
        .at(pairs$after, i)
      } else {
        .at(pairs$at, i)
      }
    })
  }
  list(values = result, blended = blended)
}

.quantile_names <- function(probs, digits) {
  if (!.is_fixed(probs)) {
    # Whole percentages can be spelled as the element runs.
    percent <- signif(100 * probs, max(digits, 7))
    return(.affixed("", .factor_labels(ifelse(!is.na(percent) & percent == floor(percent), percent, 0.5)), "%"))
  }
  percent <- 100 * .constant(probs)
  labels <- paste0(.format_number(percent, .constant(digits)), "%")
  # From 100 names on, R pads them all to the same number of decimals.
  padded <- length(probs) >= 100L && .count(is.na(percent) | abs(percent - floor(percent + 0.5)) > 1e-11) > 0L
  .generate(length(probs), function(i) {
    if (is.na(.at(percent, i))) "" else if (padded) .unknown_strings(1L) else .at(labels, i)
  })
}

#' @generic @ignores ts @forces x na.rm probs type names @single type digits
quantile <- function(x, probs = c(0, 0.25, 0.5, 0.75, 1), na.rm = FALSE, names = TRUE, type = 7, digits = 7, ...) {
  if (.r_version() >= 405L && !is.null(list(...)$fuzz)) .refuse("`quantile()` cannot take `fuzz`.")
  if (inherits(x, "ordered")) .refuse("`quantile()` cannot take an ordered factor.", "Use `as.integer(x)`.")
  if (is.factor(x)) stop("(unordered) factors are not allowed")
  values <- .quantile_values(x, na.rm)
  if (!na.rm && .count(is.na(values)) > 0L) stop("missing values and NaN's not allowed if 'na.rm' is FALSE")
  probs <- as.double(probs)
  slack <- 100 * 2^-52
  if (.count(probs < -slack | probs > 1 + slack) > 0L) stop("'probs' outside [0,1]")
  if (.rarely(type < 1 || type > 9 || type != floor(type))) .leave_to_r("`quantile()` has types 1 to 9 only.")
  if (is.na(digits) || digits < 1 || digits > 17) .leave_to_r("`quantile()` got odd digits.")
  clamped <- .generate(length(probs), function(i) {
    p <- .at(probs, i)
    if (is.na(p)) p else if (p < 0) 0 else if (p > 1) 1 else p
  })
  found <- .quantile_compute(values, clamped, type)
  result <- found$values
  if (.r_version() < 403L && !is.double(x) && type != 7 && (type == 1 || type == 3 || !found$blended)) {
    result <- .quantile_as_type_of(result, x)
  }
  if (is.object(x)) result <- .quantile_of_object(result, x, type, names)
  if (names && length(probs) > 0L) names(result) <- .quantile_names(probs, digits)
  result
}

# R picks the quantiles of an object with `[`, so they have its labels and, for type 7, its shape.
.quantile_of_object <- function(values, x, type, is_renamed) {
  if (!is_renamed && !is.null(names(x))) names(values) <- .unknown_strings(length(values))
  labels <- names(values)
  if (type != 7) return(values)
  if (length(dim(x)) == 1L && (is.table(x) || inherits(x, "AsIs")) && length(values) > 1L && !.rarely(length(x) < 2L)) {
    dim(values) <- length(values)
    if (!is.null(labels)) dimnames(values) <- setNames(list(labels), names(dimnames(x)))
  }
  if (is.table(x) && length(dim(values)) == length(dim(x))) class(values) <- .class_of_table_part(x)
  .quantile_marked_as(values, x)
}

#' @ignores ts @forces x
IQR <- function(x, na.rm = FALSE, type = 7) {
  quartiles <- quantile(as.double(x), c(0.25, 0.75), na.rm = na.rm, names = FALSE, type = type)
  .at(quartiles, 2L) - .at(quartiles, 1L)
}

#' @forces x
fivenum <- function(x, na.rm = TRUE) {
  if (is.factor(x)) .refuse("`fivenum()` needs a numeric vector.")
  values <- .quantile_values(x, na.rm)
  n <- length(values)
  if (.rarely(n == 0L || (!na.rm && .count(is.na(values)) > 0L))) return(c(NA, NA, NA, NA, NA))
  hinge <- floor((n + 3) / 2) / 2
  depths <- c(1, hinge, (n + 1) / 2, n + 1 - hinge, n)
  if (!is.null(names(x)) || length(dim(x)) == 1L || inherits(x, "AsIs")) {
    sorted <- sort(x)
    return(0.5 * (sorted[floor(depths)] + as.double(sorted[ceiling(depths)])))
  }
  pairs <- .select_pairs(values, as.integer(depths))
  .generate(5L, function(i) {
    0.5 * (.at(pairs$at, i) + (if (.at(depths, i) > floor(.at(depths, i))) .at(pairs$after, i) else .at(pairs$at, i)))
  })
}

#' @generic @takes factor @forces object
summary <- function(object, ..., digits, quantile.type = 7) {
  if (!is.numeric(object) || is.matrix(object) || !is.null(attr(object, "class"))) {
    .refuse("summary() is compiled only for a numeric vector and for the result of lm().")
  }
  x <- .keep(object, !is.na(object))
  q <- as.double(quantile(x, names = FALSE, type = quantile.type))
  result <- c(Min. = q[1L], "1st Qu." = q[2L], Median = q[3L], Mean = mean(x), "3rd Qu." = q[4L], Max. = q[5L])
  if (!missing(digits)) result <- signif(result, digits)
  absent <- length(object) - length(x)
  if (.rarely(absent > 0L)) result <- c(result, if (.r_version() >= 406L) c(NAs = absent) else c("NA's" = absent))
  class(result) <- c("summaryDefault", "table")
  result
}

ecdf <- function(x) {
  sorted <- .sort_ascending(.quantile_values(x, TRUE))
  if (length(sorted) == 0L) stop("'x' must have 1 or more non-missing values")
  structure(.ecdf_of(sorted), class = c("ecdf", "stepfun", "function"))
}

.ecdf_of <- function(sorted) {
  function(v) {
    points <- as.double(v)
    .generate(length(points), function(i) {
      point <- .at(points, i)
      if (is.na(point)) point else .bin_search(point, sorted, FALSE) / length(sorted)
    })
  }
}

ppoints <- function(n, a = if (n <= 10) 3 / 8 else 1 / 2) {
  if (.rarely(length(n) == 0L)) .leave_to_r("ppoints() was given no values.")
  if (length(n) > 1L) n <- length(n) else if (is.array(n)) .leave_to_r("The count of ppoints() is in an array.")
  n <- as.double(n)
  if (.rarely(n < 1)) .leave_to_r("ppoints() was asked for less than one point.")
  (seq_len(floor(n)) - a) / (n + 1 - 2 * a)
}

# Silverman's rule of thumb.
bw.nrd0 <- function(x) {
  if (length(x) < 2L) stop("need at least 2 data points")
  spread <- min(sd(x), IQR(x) / 1.34)
  if (.rarely(is.na(spread))) .leave_to_r("bw.nrd0() was given data that are not finite.")
  if (.rarely(spread == 0)) spread <- if (sd(x) > 0) sd(x) else if (.at(x, 1L) != 0) abs(as.double(.at(x, 1L))) else 1
  0.9 * spread * length(x)^-0.2
}
