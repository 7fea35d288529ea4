# A data.table, read by column or by row. Tested against data.table 1.14.8.

#' @takes any @makes data.table
`data.table::dim.data.table` <- function(x) dim.data.frame(x)

#' @takes any
`data.table::[.data.table` <- .lazy(function(x, i, j, ..., drop) {
  # To R's own functions it is a plain data frame.
  if (.caller() == "prelude") return(NextMethod())
  if (.caller() != "user" || !missing(j) || ...length() > 0L || missing(i)) {
    .refuse("A data.table can be subscripted only by rows.", "Read its columns with `$`, or use as.data.frame().")
  }
  chosen <- if (.written_name(i) == "") .among(x, i) else i
  if (is.object(chosen) || !is.null(dim(chosen)) || !(is.numeric(chosen) || is.logical(chosen))) {
    .refuse("The rows of a data.table can be chosen only by number or by a condition.")
  }
  n <- .frame_height(x)
  if (if (is.logical(chosen)) length(chosen) != n else .count(is.na(chosen) | chosen < -n) > 0L) {
    .leave_to_r("A subscript does not fit its data.table.")
  }
  rows <- if (is.logical(chosen)) which(.bare(chosen)) else seq_len(n)[.bare(chosen)]
  .frame_like(lapply(.frame_items(x), function(column) .frame_take(column, rows)), x, seq_along(rows))
})
