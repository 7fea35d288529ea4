# Sorting and ordering.

# Plain numbers that sort as `x` does.
.sort_key <- function(x) {
  if (is.list(x) || is.complex(x)) .refuse("Lists and complex numbers cannot be sorted.", "Sort by a numeric key.")
  if (is.character(x)) {
    .collation_key(x)
  } else if (is.double(x)) {
    .bare(x)
  } else {
    as.integer(.bare(x))
  }
}

# The stable order of the rising `positions` by the list `keys`, with one value of `decreasing` for each key.
.sort_positions <- function(positions, keys, decreasing, na_last) {
  if (.in_lanes() && length(keys) == 1L) {
    key <- .generate(length(positions), function(i) .at(keys[[1L]], .at(positions, i)))
    before <- function(a, b, is_earlier) .sort_precedes(a, b, is_earlier, decreasing[1L], na_last)
    return(.network_order(key, positions, before)$positions)
  }
  places <- lapply(seq_along(keys), function(k) list(key = keys[[k]], decreasing = decreasing[k]))
  .sort_merge(positions, function(i, j) {
    verdict <- 0L
    for (place in places) {
      if (verdict == 0L) verdict <- .sort_compare(.at(place$key, i), .at(place$key, j), place$decreasing, na_last)
    }
    verdict < 0L
  })
}

.sort_compare <- function(a, b, decreasing, na_last) {
  if (is.na(a) || is.na(b)) {
    if (is.na(a) == is.na(b)) 0L else if (is.na(a) == na_last) 1L else -1L
  } else if (a == b) {
    0L
  } else if ((a < b) == decreasing) {
    1L
  } else {
    -1L
  }
}

# Whether `a` comes before `b`. If they are equal, that is whether it `is_earlier`.
.sort_precedes <- function(a, b, is_earlier, decreasing, na_last) {
  .quietly({
    wins <- isTRUE(if (decreasing) b < a else a < b) | (if (na_last) is.na(b) & !is.na(a) else is.na(a) & !is.na(b))
    wins | (is_earlier & (isTRUE(a == b) | is.na(a) & is.na(b)))
  })
}

.sort_order <- function(keys, decreasing, na.last) {
  positions <- seq_along(keys[[1L]])
  if (is.na(na.last)) {
    known <- .generate(length(positions), function(i) TRUE)
    for (key in keys) known <- known & !is.na(key)
    positions <- .keep(positions, known)
  }
  na_last <- is.na(na.last) || as.logical(na.last)
  whole <- function() .sort_positions(positions, keys, decreasing, na_last)
  if (length(keys) > 1L) return(whole())
  part <- function(count) .select_first(keys[[1L]], count, decreasing[1L], na_last)$positions
  .select_if_few(length(positions), length(keys[[1L]]), part, whole)
}

# The plain `values` in order, without the missing ones.
.sort_values <- function(values, decreasing) {
  before <- function(a, b) if (decreasing) a > b else a < b
  known <- .keep(values, !is.na(values))
  part <- function(count) .select_first(values, count, decreasing, TRUE)$keys
  .select_if_few(length(known), length(values), part, function() {
    if (!.in_lanes()) return(.sort_merge(known, before))
    sorted <- .network_sort(known, before)
    if (is.double(known)) .network_place_zeros(sorted, known, before) else sorted
  })
}

# R marks what it has sorted, and then skips a sort that should have dropped missing values from its end.
.sort_mind_mark <- function(x, na.last, marks) {
  may_be_marked <- .has_met("a sort keeps NA", marks && !(.is_constant(na.last) && is.na(na.last)))
  if (may_be_marked && is.numeric(x) && is.na(na.last) && length(x) > 0L && anyNA(x[c(1L, length(x))])) {
    .leave_to_r("R may not sort again what it has sorted with `na.last`.")
  }
}

.sort_direction <- function(decreasing) {
  if (.count(is.na(decreasing)) > 0L) stop("'decreasing' elements must be TRUE or FALSE")
  as.logical(decreasing)
}

#' @takes factor @forces ... decreasing method na.last @open na.last decreasing
order <- function(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix")) {
  method <- match.arg(method)
  if (...length() == 0L) return(NULL)
  if (is.null(..1)) stop("argument 1 is not a vector")
  if (method == "radix") for (key in list(...)) .sort_check_collation(key)
  keys <- lapply(list(...), .sort_key)
  if (.common_length(keys) < 0L) stop("argument lengths differ")
  if (length(decreasing) != 1L && length(decreasing) != length(keys)) {
    stop("length(decreasing) must match the number of order arguments")
  }
  if (length(keys) == 1L) .sort_mind_mark(..1, na.last, FALSE)
  .sort_order(keys, rep_len(.sort_direction(decreasing), length(keys)), na.last)
}

.sort_check_collation <- function(x) {
  if (is.character(x)) .refuse("Strings cannot be sorted with `method = \"radix\"`.", "Leave `method` out.")
}

#' @generic @takes factor @forces decreasing x na.last ... @single na.last
sort <- function(x, decreasing = FALSE, na.last = NA, ...) {
  if (!is.logical(decreasing)) stop("'decreasing' must be a length-1 logical vector.\nDid you intend to set 'partial'?")
  if (inherits(x, "table") && is.array(x)) return(.sort_table(x, decreasing, na.last))
  if (inherits(x, "AsIs")) return(x[order(x, na.last = na.last, decreasing = decreasing)])
  sort.int(x, na.last = na.last, decreasing = decreasing, ...)
}

#' @takes factor @forces x @single na.last
sort.int <- function(x, partial = NULL, na.last = NA, decreasing = FALSE,
                     method = c("auto", "shell", "quick", "radix"), index.return = FALSE) {
  method <- match.arg(method)
  if (is.double(na.last) && is.infinite(na.last)) .leave_to_r("`na.last` is infinite.")
  if (is.null(x)) return(NULL)
  if (is.list(x)) stop("'x' must be atomic")
  if (!is.null(partial)) {
    if (is.factor(partial)) stop("argument is not a numeric vector")
    if (!is.numeric(x) || !is.na(na.last) || decreasing || index.return || method == "radix" || method == "quick") {
      .refuse("`sort()` takes `partial` only for numbers, and with no other option.")
    }
    return(.sort_partly(.keep(x, !is.na(x)), partial))
  }
  if (method == "radix") .sort_check_collation(x)
  if (length(decreasing) != 1L) .leave_to_r("`decreasing` is not one value.")
  decreasing <- .sort_direction(decreasing)
  .sort_mind_mark(x, na.last, TRUE)
  # R hands back integers that it finds in order, with only their names.
  may_be_kept <- length(dim(x)) == 1L && is.numeric(x) && is.integer(x) && !index.return
  if (may_be_kept && !decreasing && !isFALSE(na.last) && isFALSE(is.unsorted(x))) return(.unshaped(x))
  if (index.return || length(dim(x)) == 1L || !is.null(names(x)) || !(is.numeric(x) || is.logical(x))) {
    if (method == "quick") .refuse("`method = \"quick\"` leaves the order of ties open.", "Leave `method` out.")
    key <- .sort_key(x)
    positions <- .sort_order(list(key), decreasing, na.last)
    if (!index.return) return(x[positions])
    if (.rarely(.count(is.na(key)) > 0L)) .leave_to_r("`sort(index.return = TRUE)` met a missing value.")
    return(list(x = x[positions], ix = positions))
  }
  values <- .bare(x)
  sorted <- .sort_values(values, decreasing)
  if (is.na(na.last)) return(sorted)
  absent <- .keep(values, is.na(values))
  if (na.last) c(sorted, absent) else c(absent, sorted)
}

# Hoare's FIND: puts the right value at position `k` of the part from `low` to `high`.
.sort_place <- function(values, low, high, k) {
  .quietly(while (low < high) {
    pivot <- .at(values, k)
    i <- low
    j <- high
    while (i <= j) {
      while (.at(values, i) < pivot) i <- i + 1L
      while (pivot < .at(values, j)) j <- j - 1L
      if (i <= j) {
        held <- .at(values, i)
        .at(values, i) <- .at(values, j)
        .at(values, j) <- held
        i <- i + 1L
        j <- j - 1L
      }
    }
    if (j < k) low <- i
    if (k < i) high <- j
  })
  values
}

# Each step places the wanted position that is last at or before the middle of its part, which splits the part in two.
.sort_partly <- function(values, partial) {
  if (.rarely(length(partial) > 10L || .count(!(partial >= 1 & partial <= length(values))) > 0L || anyNA(partial))) {
    .leave_to_r("`partial` has many positions, or one that is out of range.")
  }
  wanted <- .sort_ascending(as.integer(partial))
  low <- 1L
  while (.count(wanted >= low) > 0L) {
    high <- length(values)
    for (placed in -.keep(wanted, wanted < 0L)) if (placed >= low && placed <= high) high <- placed - 1L
    inside <- wanted >= low & wanted <= high
    if (.count(inside) == 0L) {
      low <- high + 2L
      next
    }
    early <- .keep(wanted, inside & wanted <= (low + high) %/% 2L)
    k <- if (length(early) > 0L) .greatest(early) else .least(.keep(wanted, inside))
    values <- .sort_place(values, low, high, k)
    wanted[wanted == k] <- -k
  }
  values
}

.sort_table <- function(x, decreasing, na.last) {
  positions <- .sort_order(list(.sort_key(x)), .sort_direction(decreasing), na.last)
  sorted <- .bare(x)[positions]
  if (length(dim(x)) > 1L) return(sorted)
  labels <- dimnames(x)[[1L]][positions]
  if (.rarely(length(sorted) <= 1L)) {
    names(sorted) <- labels
    return(sorted)
  }
  margins <- list(labels)
  names(margins) <- names(dimnames(x))
  sorted <- .table_build(sorted, length(sorted), margins)
  class(sorted) <- .class_of_table_part(x)
  sorted
}

#' @internal @takes factor
is.unsorted <- function(x, na.rm = FALSE, strictly = FALSE) {
  if (length(x) <= 1L) return(FALSE)
  key <- .sort_key(x)
  if (na.rm) key <- .keep(key, !is.na(key)) else if (.count(is.na(key)) > 0L) return(NA)
  falls <- .generate(length(key), function(i) {
    previous <- .at(key, .greater(i - 1L, 1L))
    i > 1L & isTRUE(if (strictly) previous >= .at(key, i) else previous > .at(key, i))
  })
  .count(falls) > 0L
}
