# The names that R makes up for the rows of a resampled data frame, such as "3.1" for the second copy of row 3.
#
# R then has text for all rows. So that the type does not depend on the data, numbered rows stay doubles: the nth copy
# of a row has n / `.frame_copies` added, and NA stands for a name that only R can make. The runtime's objects.rs reads
# these.

.frame_copies <- 2097152

.frame_is_text <- function(rows) is.na(rows) | rows != floor(rows)

.frame_row_label <- function(row) {
  if (is.na(row)) return(.unknown_strings(1L))
  copy <- as.integer((row - floor(row)) * .frame_copies)
  if (copy < 2L) as.character(as.integer(floor(row))) else paste0(as.integer(floor(row)), ".", copy - 1L)
}

# For each row, how often it has been taken up to there. `first` is where it was first.
.frame_copy_numbers <- function(first) {
  taken <- copies <- integer(length(first))
  for (k in seq_along(first)) {
    .at(copies, k) <- .at(taken, .at(first, k)) + 1L
    .at(taken, .at(first, k)) <- .at(copies, k)
  }
  copies
}

.frame_numbered_rows <- function(labels, rows, first, is_made_up) {
  is_text <- .count(is_made_up) > 0L
  copies <- if (is.null(first)) rep_len(1L, length(rows)) else .frame_copy_numbers(first)
  .generate(length(rows), function(k) {
    label <- if (is.na(.at(rows, k))) NA_real_ else as.double(.at(labels, .at(rows, k)))
    if (!is_text) return(label)
    copy <- .at(copies, k)
    if (.is_single() || .frame_is_text(label)) return(if (copy > 1L) NA_real_ else label)
    if (copy < .frame_copies) label + copy / .frame_copies else NA_real_
  })
}

.frame_named_rows <- function(labels, rows, is_made_up) {
  given <- .generate(length(rows), function(k) if (is.na(.at(rows, k))) "NA" else .at(labels, .at(rows, k)))
  made <- .if_possible(function() .worded("make.unique", length(rows), given))
  if (.stand_in_reason(made) != "") made <- .unknown_strings(length(rows))
  .generate(length(rows), function(k) if (.at(is_made_up, k)) .at(made, k) else .at(given, k))
}

# The names of those `rows` of `x`. Nothing here can warn or fail, so it all vanishes unless they are used.
.frame_row_names <- function(x, rows, may_repeat) {
  .quietly({
    labels <- attr(x, "row.names")
    first <- if (may_repeat && !.known_scalar(rows)) .set_first(rows)
    is_made_up <- if (is.null(first)) is.na(rows) else is.na(rows) | first != seq_along(rows)
    if (is.character(labels)) return(.frame_named_rows(labels, rows, is_made_up))
    .frame_numbered_rows(labels, rows, first, is_made_up)
  })
}
