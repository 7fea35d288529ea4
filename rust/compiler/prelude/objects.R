# Looking at and setting up objects, behind the backs of their methods.

#' @takes any
`base::.subset` <- function(x, ...) unclass(x)[...]

#' @takes any
`base::.subset2` <- function(x, ...) unclass(x)[[...]]

#' @takes any @primitive
`attributes<-` <- function(x, value) {
  if (!is.null(value) && !is.list(value)) stop("attributes must be a list or NULL")
  if (is.null(x)) return(if (length(value) > 0L) .refuse("NULL cannot be given attributes on a device."))
  do.call(structure, c(list(.bare(unclass(x))), value))
}

# `class(x) <- type` for the name of a plain type, once the class is gone.
.as_plain_class <- function(x, type) {
  switch(type,
    matrix = if (is.matrix(x)) x else stop("invalid to set the class to matrix unless the dimension has length 2"),
    array = if (is.array(x)) x else stop("cannot set class to \"array\" unless the dimension attribute has length > 0"),
    "function" = if (is.function(x)) x else stop("can only set the class to \"function\" if object has mode function"),
    if (type == "numeric" && is.numeric(x)) x else `storage.mode<-`(x, type)
  )
}

#' @internal @takes any
xtfrm <- function(x) {
  if (is.numeric(x) || is.factor(x)) return(if (is.factor(x)) .factor_codes(x) else unclass(x))
  if (is.object(x)) .refuse("This object has no `xtfrm` method, and is not numeric.")
  as.vector(rank(x, ties.method = "min", na.last = "keep"))
}

#' @takes factor @primitive @open keepNA
nzchar <- function(x, keepNA = FALSE) {
  if (is.factor(x)) stop("'nzchar()' requires a character vector")
  filled <- as.character(x) != ""
  if (!isTRUE(keepNA)) filled <- is.na(filled) | filled
  if (is.character(x)) .shaped_as(filled, x) else filled
}

#' @takes any
forceAndCall <- .lazy(function(n, FUN, ...) {
  if (is.factor(n)) .refuse("forceAndCall() needs a plain count.")
  for (k in lapply(seq_len(min(n, ...length())), identity)) `base::...elt`(k)
  FUN(...)
})
