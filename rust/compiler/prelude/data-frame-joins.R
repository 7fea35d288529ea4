# merge(), on one key.

# Shell's sort with Knuth's gaps. It is not stable, and the rows that `merge` gives for one key come in its order.
.shell_order <- function(keys) {
  n <- length(keys)
  places <- .generate(n, function(i) i)
  gap <- 1L
  .quietly({
    while (gap <= n %/% 9L) gap <- 3L * gap + 1L
    while (gap > 0L) {
      for (i in seq_len(max(n - gap, 0L))) {
        j <- i + gap
        moving <- .at(places, j)
        while (j > gap && .at(keys, .at(places, j - gap)) > .at(keys, moving)) {
          .at(places, j) <- .at(places, j - gap)
          j <- j - gap
        }
        .at(places, j) <- moving
      }
      gap <- gap %/% 3L
    }
  })
  places
}

# For each row of the join, its row in `x` and in `y`; then those of each side that have no partner.
.join_rows <- function(x_key, y_key) {
  shared <- x_key[match(x_key, y_key, 0L) > 0L]
  x_groups <- match(x_key, shared, 0L)
  y_groups <- match(y_key, shared, 0L)
  xs <- .shell_order(x_groups)
  ys <- .shell_order(y_groups)
  counts <- .table_count(y_groups, length(shared))
  starts <- cumsum(counts) - counts + .count(y_groups == 0L)
  matched <- xs[x_groups[xs] > 0L]
  sizes <- counts[x_groups[matched]]
  owners <- rep(seq_along(matched), sizes)
  offsets <- starts[x_groups[matched]] - cumsum(sizes) + sizes
  list(
    x = matched[owners], y = ys[offsets[owners] + seq_along(owners)],
    x_alone = xs[x_groups[xs] == 0L], y_alone = ys[y_groups[ys] == 0L]
  )
}

.join_columns <- function(x, key) {
  if (!identical(oldClass(x), "data.frame")) .refuse("merge() is compiled for two plain data frames.")
  if (!is.character(key) || length(key) != 1L || .count(.constant(names(x)) == .constant(key)) != 1L) {
    .refuse("merge() is compiled for one key, which is given by name.", "Combine the keys into one column.")
  }
  for (column in .bare(x)) {
    if (is.list(column) || .frame_is_marked(column)) .refuse("merge() is compiled for columns of plain values.")
  }
  .frame_items(x)
}

#' @generic @takes data.frame
merge <- function(x, y, by = .keep(names(x), names(x) %in% names(y)), by.x = by, by.y = by, all = FALSE, all.x = all,
                  all.y = all, sort = TRUE, suffixes = c(".x", ".y"), ...) {
  if (...length() > 0L) .refuse("merge() is compiled without `no.dups` and `incomparables`.")
  left <- .join_columns(x, by.x)
  right <- .join_columns(y, by.y)
  key <- left[[by.x]]
  other_key <- right[[by.y]]
  if (all.y && (is.factor(key) || is.factor(other_key) || typeof(key) != typeof(other_key))) {
    .refuse("With `all.y`, the keys of merge() must be plain vectors of one type.")
  }
  comparable <- function(values) if (is.factor(values)) as.character(values) else .bare(values)
  joined <- .join_rows(comparable(key), comparable(other_key))
  if (.rarely(length(joined$x) == 0L)) .leave_to_r("No rows of a merge match.")
  x_alone <- if (all.x) joined$x_alone
  y_alone <- if (all.y) joined$y_alone
  x_rows <- c(joined$x, x_alone, rep_len(NA_integer_, length(y_alone)))
  y_rows <- c(joined$y, rep_len(NA_integer_, length(x_alone)), y_alone)
  keys <- if (all.y) c(key[c(joined$x, x_alone)], other_key[y_alone]) else key[x_rows]
  # A factor is sorted by its labels, unless some row has no partner.
  is_by_level <- is.factor(keys) && length(x_alone) > 0L
  places <- if (!sort) seq_along(keys) else if (is_by_level) order(keys) else order(comparable(keys))
  left[[by.x]] <- NULL
  right[[by.y]] <- NULL
  apart <- function(own, others, suffix) if (length(own) > 0L) ifelse(own %in% others, paste0(own, suffix), own)
  labels <- c(by.x, apart(names(left), names(right), suffixes[1L]), apart(names(right), names(left), suffixes[2L]))
  if (anyDuplicated(.constant(labels)) > 0L) .refuse("The merged columns would share a name.", "Rename one of them.")
  pick <- function(columns, rows) lapply(.bare(columns), function(column) column[rows])
  columns <- c(list(keys[places]), pick(left, x_rows[places]), pick(right, y_rows[places]))
  .frame_build(setNames(columns, labels), seq_along(places))
}
