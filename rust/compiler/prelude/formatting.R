# Text that R makes after the run, from the values that the device has noted.

.check_for_r <- function() {
  if (is.null(.option("digits"))) {
    .refuse("Formatted text and output need R itself.", "Return the values and print them afterwards.")
  }
}

.check_formatted <- function(x) {
  .check_for_r()
  if (is.null(x) || !is.atomic(x) || !all(.attribute_names(x) %in% c("names", "dim", "dimnames"))) {
    .refuse("Formatting is compiled only for plain vectors and arrays.", "Use c(), or format the values afterwards.")
  }
}

#' @generic @forces x
format <- function(x, trim = FALSE, digits = NULL, nsmall = 0L, justify = c("left", "right", "centre", "none"),
                   width = NULL, na.encode = TRUE, ...) {
  .check_formatted(x)
  if (!na.encode) .refuse("`format` is not compiled with `na.encode = FALSE`.")
  if (.is_outside(digits, 22L) || .is_outside(nsmall, 20L)) .leave_to_r("`format` was given an odd number of digits")
  if (missing(justify)) justify <- "left"
  .like(.worded("format", length(x), .bare(x), trim, digits, nsmall, justify, width, ...), x)
}

.is_outside <- function(count, most) {
  !is.null(count) && (!is.numeric(count) || length(count) != 1L || is.na(count) || count < 0L || count > most)
}

#' @forces x
formatC <- function(x, ...) {
  .check_formatted(x)
  if (!is.numeric(x) && anyNA(x)) .leave_to_r("`formatC` was given a missing value that is not a number")
  if (length(x) == 0L) character() else .like(.worded("formatC", length(x), .bare(x), ...), x)
}

#' @forces x
prettyNum <- function(x, ...) {
  .check_formatted(x)
  if (!is.null(dim(x))) .refuse("`prettyNum` is not compiled for an array.", "Use format().")
  if (length(x) == 0L || (is.character(x) && anyNA(x))) .leave_to_r("`prettyNum` was given no values, or missing text")
  .like(.worded("prettyNum", length(x), .bare(x), ...), x)
}

#' @forces pv
format.pval <- function(pv, ...) {
  .check_formatted(pv)
  if (!is.numeric(pv)) .refuse("`format.pval` is compiled only for numbers.")
  .worded("format.pval", length(pv), .bare(pv), ...)
}

#' @forces x pattern replacement
sub <- function(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE) {
  .substituted("sub", pattern, replacement, x, ignore.case, perl, fixed, useBytes)
}

#' @forces x pattern replacement
gsub <- function(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE) {
  .substituted("gsub", pattern, replacement, x, ignore.case, perl, fixed, useBytes)
}

.substituted <- function(name, pattern, replacement, x, ...) {
  .check_formatted(x)
  if (!.is_one_string(pattern) || !.is_one_string(replacement)) {
    .leave_to_r("a pattern or its replacement was not one string")
  }
  texts <- as.character(x)
  changed <- .worded(name, length(x), pattern, replacement, replace(texts, is.na(texts), ""), ...)
  changed <- .generate(length(x), function(i) if (is.na(.at(texts, i))) NA_character_ else .at(changed, i))
  if (is.character(x)) .like(changed, x) else changed
}

.is_one_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)
