# Output, which R gives after the run, in the order of the elements.

#' @acts @takes any @forces ...
message <- function(..., domain = NULL, appendLF = TRUE) {
  .check_for_r()
  for (part in list(...)) {
    if (is.object(part) && !is.factor(part)) .refuse("`message` is compiled only for plain values and factors.")
  }
  .say("message", ..., domain = domain, appendLF = appendLF)
}

#' @acts @takes any @forces ...
cat <- function(..., file = "", sep = " ", fill = FALSE, labels = NULL, append = FALSE) {
  .check_for_r()
  if (!missing(file)) .refuse("`cat` is not compiled with a `file`.", "Return the values and write them afterwards.")
  if (!is.character(sep)) stop("invalid 'sep' specification")
  for (part in list(...)) if (is.list(part)) .refuse("`cat` is not compiled for a list.", "Use unlist().")
  .say("cat", ..., sep = sep, fill = fill, labels = labels)
}

#' @acts @forces text
writeLines <- function(text, con, sep = "\n", useBytes = FALSE) {
  .check_for_r()
  if (!missing(con)) .refuse("`writeLines` is not compiled with a `con`.", "Return the text and write it afterwards.")
  if (!is.character(text)) stop("can only write character objects")
  .say("writeLines", text, sep = sep, useBytes = useBytes)
}

#' @acts @generic @forces x
print <- function(x, ...) .printed(x, ...)

#' @acts @takes any @forces x
print.data.frame <- function(x, ...) .printed(x, ...)

#' @acts @takes any @forces x
print.factor <- function(x, ...) .printed(x, ...)

#' @acts @takes any @forces x
print.table <- function(x, ...) .printed(x, ...)

.printed <- function(x, ...) {
  .check_for_r()
  .say("print", x, ...)
  x
}
