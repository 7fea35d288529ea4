# Tables of counts, and their margins.

.table_count <- function(codes, bins) {
  counts <- integer(bins)
  .quietly(for (code in codes) {
    if (!is.na(code) && code >= 1L && code <= bins) .at(counts, code) <- .at(counts, code) + 1L
  })
  counts
}

#' @takes factor
tabulate <- function(bin, nbins = max(1L, bin, na.rm = TRUE)) {
  if (!is.numeric(bin) && !is.factor(bin)) stop("'bin' must be numeric or a factor")
  bin <- as.integer(.bare(bin))
  if (nbins > 2147483647L) stop("attempt to make a table with >= 2^31 elements")
  bins <- as.integer(nbins)
  if (is.na(bins) || bins < 0L) stop("invalid 'nbin' argument")
  .table_count(bin, bins)
}

#' @makes table
.table_build <- function(counts, extents, margins) {
  dim(counts) <- extents
  dimnames(counts) <- margins
  class(counts) <- "table"
  counts
}

# The cell of each observation in the array spanned by `groups`, a list of codes and levels.
.table_cells <- function(groups) {
  cells <- NULL
  size <- 1L
  for (group in groups) {
    cells <- if (is.null(cells)) group$codes else cells + size * (group$codes - 1L)
    size <- size * length(group$levels)
  }
  if (is.na(size)) stop("attempt to make a table with >= 2^31 elements")
  margins <- lapply(groups, function(group) group$levels)
  list(cells = cells, size = size, margins = margins, extents = .bare(lengths(margins)))
}

.table_group <- function(x, exclude = NA) {
  if (is.factor(x)) list(codes = .bare(x), levels = levels(x)) else .factor_encode(x, exclude)
}

.table_margin <- function(x, useNA) {
  if (useNA == "no") return(.table_group(x, c(NA, if (is.double(x)) NaN else if (is.character(x)) "NaN")))
  group <- .table_group(x, NULL)
  labels <- group$levels
  present <- if (is.factor(x)) .count(is.na(labels)) > 0L else .count(.set_match(x, NA) > 0L) > 0L
  extra <- !present && (useNA == "always" || .count(is.na(group$codes)) > 0L)
  codes <- group$codes
  codes[is.na(codes)] <- if (is.factor(x) && present) match(NA, labels) else length(labels) + 1L
  list(codes = codes, levels = labels[seq_len(length(labels) + extra)])
}

.table_titles <- function(level, symbols, texts, given) {
  level <- .constant(level)
  if (!identical(as.double(level), 0) && !identical(as.double(level), 1) && !identical(as.double(level), 2)) {
    .refuse("`table()` takes a `deparse.level` of 0, 1 or 2.")
  }
  if (is.null(given)) given <- character(length(symbols))
  if (level == 1) symbols else if (level == 0) given else ifelse(given == "", texts, given)
}

#' @takes factor data.frame @forces useNA exclude ... dnn
table <- function(..., exclude, useNA = c("no", "ifany", "always"), dnn, deparse.level = 1) {
  if (!missing(exclude) && !(is.null(exclude) && missing(useNA))) {
    .refuse("`table()` takes `exclude` only as NULL, and without `useNA`.", "Remove those values first.")
  }
  useNA <- if (missing(exclude)) match.arg(useNA) else "ifany"
  if (...length() == 0L) stop("nothing to tabulate")
  if (...length() == 1L && is.list(..1)) {
    if (is.null(names(..1))) .refuse("`table()` needs names on a list of factors.")
    variables <- .frame_items(..1)
  } else {
    variables <- list(...)
    names(variables) <- .table_titles(deparse.level, .argument_names(...), .argument_texts(...), names(variables))
  }
  if (!missing(dnn)) names(variables) <- dnn
  if (.common_length(variables) < 0L) stop("all arguments must have the same length")
  layout <- .table_cells(lapply(variables, function(x) .table_margin(x, useNA)))
  .table_build(.table_count(layout$cells, layout$size), layout$extents, layout$margins)
}

#' @takes any
is.table <- function(x) inherits(x, "table")

.class_of_table_part <- function(x) if (.r_version() >= 406L) class(x) else "table"

proportions <- function(x, margin = NULL) {
  if (!is.numeric(x) && !is.logical(x)) .refuse("Proportions need a table, a matrix or a numeric vector.")
  values <- as.double(.bare(x))
  if (is.table(x) && .rarely(length(values) == 0L)) return(.like(values, unclass(x)))
  if (is.null(margin)) return(.like(values / .sum(values), x))
  if (is.null(dim(x))) stop("'x' is not an array")
  if (length(margin) != 1L || is.character(margin)) .refuse("Proportions take one margin, by its number.")
  if (.rarely(margin < 1 || margin > length(dim(x)))) .leave_to_r("The margin of a table is out of range.")
  stride <- as.integer(.product(as.double(dim(x)[seq_len(margin - 1)])))
  extent <- dim(x)[margin]
  slice <- function(i) ((i - 1L) %/% stride) %% extent + 1L
  totals <- numeric(extent)
  for (i in seq_along(values)) .at(totals, slice(i)) <- .at(totals, slice(i)) + .at(values, i)
  .like(.generate(length(values), function(i) .at(values, i) / .at(totals, slice(i))), x)
}

prop.table <- function(x, margin = NULL) proportions(x, margin)

marginSums <- function(x, margin = NULL) {
  if (!is.array(x)) .refuse("Margins are compiled only for a table or an array.")
  if (is.null(margin)) return(sum(x))
  if (!is.numeric(margin) || length(margin) != 1L) .refuse("Sums are compiled for one margin, by its number.")
  if (.rarely(length(x) == 0L)) .leave_to_r("The margins of an empty table were asked for.")
  sums <- .bare(apply(x, margin, sum))
  dim(sums) <- dim(x)[margin]
  dimnames(sums) <- dimnames(x)[margin]
  if (is.table(x)) class(sums) <- oldClass(x)
  sums
}

margin.table <- function(x, margin = NULL) marginSums(x, margin)
