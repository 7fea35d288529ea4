# Finding and dropping incomplete observations.

.missing_complete <- function(x) {
  if (is.list(x)) {
    complete <- NULL
    for (item in .bare(x)) {
      rows <- .missing_complete(item)
      if (!is.null(complete) && length(rows) != length(complete)) stop("not all arguments have the same length")
      complete <- if (is.null(complete)) rows else complete & rows
    }
    complete
  } else if (length(dim(x)) == 2L) {
    .generate(dim(x)[1L], function(i) .count(.generate(dim(x)[2L], function(j) is.na(.at(x, i, j)))) == 0L)
  } else {
    !is.na(.bare(x))
  }
}

#' @takes factor data.frame
complete.cases <- function(...) {
  complete <- .missing_complete(Filter(Negate(is.null), list(...)))
  if (is.null(complete)) stop("no input has determined the number of cases")
  complete
}

#' @generic @takes factor data.frame
na.omit <- function(object, ...) {
  if (is.null(object) || (is.list(object) && !is.data.frame(object)) || length(dim(object)) > 2L) return(object)
  complete <- .missing_complete(object)
  if (is.data.frame(object)) {
    kept <- object[complete, , drop = FALSE]
    if (.count(!complete) == 0L) return(kept)
    omitted <- .keep(seq_along(complete), !complete)
    labels <- .frame_row_labels(object)
  } else if (.count(!complete) == 0L) {
    return(object)
  } else if (length(dim(object)) == 2L) {
    kept <- object[complete, , drop = FALSE]
    omitted <- unique((.keep(seq_along(object), is.na(.bare(object))) - 1) %% dim(object)[1L] + 1)
    labels <- dimnames(object)[[1L]]
  } else {
    kept <- object[complete]
    omitted <- .keep(seq_along(complete), !complete)
    labels <- names(object)
  }
  if (!is.null(labels)) names(omitted) <- labels[omitted]
  class(omitted) <- "omit"
  attr(kept, "na.action") <- omitted
  kept
}

.is_na_item <- function(x) {
  missing <- lapply(.bare(x), function(item) is.atomic(item) && length(item) == 1L && is.na(.at(item, 1L)))
  .shaped_as(as.logical(unlist(missing)), x)
}

#' @generic @takes factor
`is.na<-` <- function(x, value) {
  if (is.list(x)) .refuse("`is.na<-` can be compiled only for plain vectors and matrices.", "Assign NA instead.")
  if (!is.factor(x)) return(replace(x, value, NA))
  # A factor's own assignment would pick a level that is NA.
  codes <- replace(unclass(x), value, NA)
  class(codes) <- oldClass(x)
  codes
}
