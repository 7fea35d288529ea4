# Agglomerative clustering with a list of nearest neighbours (Murtagh, 1983), and cuts of its tree.
#
# A cluster goes by the lowest of its objects. Its neighbour is among the later clusters, and the first wins a tie.

# Lance and Williams's distance from the union of two clusters, which were `between` apart, to another.
.hclust_update <- function(method, first, second, between, first_size, second_size, other_size) {
  size <- first_size + second_size
  switch(method,
    single = .lesser(first, second),
    complete = .greater(first, second),
    average = (first_size * first + second_size * second) / size,
    mcquitty = (first + second) / 2,
    median = (first + second - between / 2) / 2,
    centroid = (first_size * first + second_size * second - first_size * second_size * between / size) / size,
    ((first_size + other_size) * first + (second_size + other_size) * second - other_size * between) /
      (size + other_size)
  )
}

# The clusters that each step joins, as `hclust()` numbers them, and their distances.
.hclust_steps <- function(d, n, sizes, method) {
  # The number of each cluster: negative for one object, and 0 once it has joined an earlier cluster.
  numbers <- .generate(n, function(i) -i)
  neighbours <- integer(n)
  gaps <- numeric(n)
  merge <- .generate_matrix(n - 1L, 2L, function(i, j) 0L)
  heights <- numeric(n - 1L)
  low <- 0L
  high <- 0L
  for (step in seq_len(n - 1L)) {
    for (i in .any_order(n)) {
      if (.at(numbers, i) == 0L) {
        .at(gaps, i) <- Inf
      } else if (i == low || .at(neighbours, i) == low || .at(neighbours, i) == high) {
        nearest <- i
        least <- Inf
        start <- .dist_position(i, i, n) - i
        for (j in .linear_span(i + 1L, n)) {
          if (.at(numbers, j) != 0L && .at(d, start + j) < least) {
            nearest <- j
            least <- .at(d, start + j)
          }
        }
        .at(neighbours, i) <- nearest
        .at(gaps, i) <- least
      } else if (i < low && .at(d, .dist_position(i, low, n)) < .at(gaps, i)) {
        .at(neighbours, i) <- low
        .at(gaps, i) <- .at(d, .dist_position(i, low, n))
      }
    }
    low <- .greater(.which_least(gaps), 1L)
    high <- .at(neighbours, low)
    between <- .at(gaps, low)
    if (!(abs(between) < Inf)) .leave_to_r("A distance between clusters is not finite.")
    for (i in .any_order(n)) {
      if (i != low && i != high && .at(numbers, i) != 0L) {
        own <- .dist_position(.lesser(i, low), .greater(i, low), n)
        second <- .at(d, .dist_position(.lesser(i, high), .greater(i, high), n))
        .at(d, own) <-
          .hclust_update(method, .at(d, own), second, between, .at(sizes, low), .at(sizes, high), .at(sizes, i))
      }
    }
    pair <- c(.at(numbers, low), .at(numbers, high))
    if (pair[1L] > 0L && pair[2L] < pair[1L]) pair <- c(pair[2L], pair[1L])
    .at(merge, step, 1L) <- pair[1L]
    .at(merge, step, 2L) <- pair[2L]
    .at(heights, step) <- between
    .at(sizes, low) <- .at(sizes, low) + .at(sizes, high)
    .at(numbers, low) <- step
    .at(numbers, high) <- 0L
  }
  list(merge = merge, heights = heights)
}

# The objects from left to right.
.hclust_order <- function(merge) {
  steps <- nrow(merge)
  counts <- integer(steps)
  count_of <- function(counts, part) if (part < 0L) 1L else .at(counts, part)
  for (step in seq_len(steps)) {
    .at(counts, step) <- count_of(counts, .at(merge, step, 1L)) + count_of(counts, .at(merge, step, 2L))
  }
  before <- integer(steps)
  order <- integer(steps + 1L)
  for (back in seq_len(steps)) {
    step <- steps + 1L - back
    place <- .at(before, step)
    for (side in 1:2) {
      part <- .at(merge, step, side)
      if (part < 0L) .at(order, place + 1L) <- -part else .at(before, part) <- place
      place <- place + count_of(counts, part)
    }
  }
  order
}

#' @takes dist @forces method d members
hclust <- function(d, method = "complete", members = NULL) {
  methods <- c("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2")
  chosen <- pmatch(method, methods)
  if (is.na(chosen)) .refuse("hclust() does not know this method.", "For \"ward\", write \"ward.D\" or \"ward.D2\".")
  method <- methods[chosen]
  known <- .by_r("stats::hclust", d, method, members)
  if (!is.null(known)) return(known)
  if (is.null(attr(d, "Size"))) .refuse("hclust() needs a \"dist\" object.", "Use dist() or as.dist().")
  n <- as.integer(attr(d, "Size"))
  if (n < 2L) stop("must have n >= 2 objects to cluster")
  values <- as.double(.bare(d))
  sizes <- if (is.null(members)) .generate(n, function(i) 1) else as.double(.bare(members))
  if (length(sizes) != n) stop("invalid length of members")
  if (.count(!is.finite(values)) > 0L) stop("NA/NaN/Inf in foreign function call (arg 10)")
  if (n > 46000L || length(values) != n * (n - 1) / 2 || .count(is.finite(sizes) & sizes > 0) < n) {
    .leave_to_r("The distances do not fit their size, or a number of members is not positive.")
  }
  is_squared <- method == "ward.D2"
  tree <- .quietly(.hclust_steps(if (is_squared) values * values else values, .greater(n, 2L), sizes, method))
  result <- list(
    merge = tree$merge, height = if (is_squared) .quietly(sqrt(tree$heights)) else tree$heights,
    order = .quietly(.hclust_order(tree$merge)), labels = attr(d, "Labels"), method = method,
    call = .written_call("An \"hclust\" object holds its call. Return the fields that you need."),
    dist.method = attr(d, "method")
  )
  class(result) <- "hclust"
  result
}

# The groups after `steps` steps, numbered in the order of their first objects.
.cutree_groups <- function(merge, steps) {
  n <- nrow(merge) + 1L
  # The last of those steps that takes in each object, then each step; or 0.
  roots <- integer(2L * n)
  for (back in seq_len(.sure_length(steps))) {
    step <- steps + 1L - back
    root <- if (.at(roots, n + step) == 0L) step else .at(roots, n + step)
    for (side in 1:2) {
      part <- as.integer(.at(merge, step, side))
      .at(roots, if (part < 0L) -part else n + part) <- root
    }
  }
  numbers <- integer(n)
  groups <- integer(n)
  count <- 0L
  for (i in seq_len(n)) {
    root <- .at(roots, i)
    group <- if (root == 0L) 0L else .at(numbers, root)
    if (group == 0L) {
      count <- count + 1L
      group <- count
      if (root > 0L) .at(numbers, root) <- group
    }
    .at(groups, i) <- group
  }
  groups
}

# The numbers of groups at the heights `h`.
.cutree_counts <- function(heights, h) {
  if (anyNA(heights) || anyNA(h) || .count(h == Inf) > 0L) .leave_to_r("A height is missing or infinite.")
  if (is.unsorted(heights)) stop("the 'height' component of 'tree' is not sorted (increasingly)")
  .generate(length(h), function(j) .count(heights > .at(h, j)) + 1L)
}

#' @takes any @forces tree k
cutree <- function(tree, k = NULL, h = NULL) {
  merge <- tree$merge
  if (!is.matrix(merge)) .refuse("cutree() needs a tree as hclust() makes it.")
  n <- nrow(merge) + 1L
  if (is.null(k) && is.null(h)) stop("either 'k' or 'h' must be specified")
  if (!is.numeric(if (is.null(k)) h else k)) .refuse("cutree() needs numbers for 'k' or 'h'.")
  counts <- if (is.null(k)) .cutree_counts(tree$height, .bare(h)) else as.integer(.bare(k))
  is_tree <- ncol(merge) == 2L && n > 1L && .count(merge != 0 & merge >= -n & merge < row(merge)) == length(merge)
  if (!is_tree || length(counts) == 0L || anyNA(counts)) .leave_to_r("cutree() got an odd tree, or no cut.")
  if (.least(counts) < 1L || .greatest(counts) > n) stop("elements of 'k' must be between 1 and ", n)
  if (length(counts) == 1L) return(.with_names(.quietly(.cutree_groups(merge, n - .at(counts, 1L))), tree$labels))
  groups <- .generate_matrix(n, length(counts), function(i, j) 0L)
  for (j in seq_along(counts)) groups[, j] <- .quietly(.cutree_groups(merge, n - .at(counts, j)))
  dimnames(groups) <- list(tree$labels, as.character(if (is.null(h)) counts else .bare(h)))
  groups
}
