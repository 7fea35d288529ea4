# gpuMagic's helpers, with the meaning that they have in plain R: a view is a copy.
# The R package takes its own definitions from this file, so it may use nothing but base R. There a gpuMatrix is an
# object of that class; compiled code sees a plain matrix.

#' @takes data.frame @open i j
subRef <- function(variable, i = "", j = "") {
  if (is.null(dim(variable)) || inherits(variable, "gpuMatrix")) variable <- as.matrix(variable)
  all_rows <- is.character(i) && length(i) == 1L && i == ""
  all_columns <- is.character(j) && length(j) == 1L && j == ""
  if (all_rows) {
    if (all_columns) variable[, , drop = FALSE] else variable[, j, drop = FALSE]
  } else {
    if (all_columns) variable[i, , drop = FALSE] else variable[i, j, drop = FALSE]
  }
}

#' @takes any
t_nocpy <- function(x) t(if (inherits(x, "gpuMatrix")) as.matrix(x) else x)

# The storage options never change a value in R.
#' @open precision constDef
Scalar <- function(precision = "double", constDef = FALSE) 0

# Not exported, because it would mask `Matrix::Matrix`. R/plain-r.R lends it to functions that find no other.
#' @open precision constDef shared location
Matrix <- function(nrow = 1, ncol = 1, precision = "double", constDef = FALSE, shared = FALSE, location = "global") {
  matrix(NA, nrow, ncol)
}

gpu_cast_float <- function(x) as.double(x)
gpu_cast_double <- function(x) as.double(x)
gpu_cast_int <- function(x) trunc(x)
gpu_cast_uint <- function(x) trunc(x)
gpu_cast_long <- function(x) trunc(x)
gpu_cast_ulong <- function(x) trunc(x)

isgreater <- function(x, y) if (is.numeric(x) && is.numeric(y)) as.integer(x > y) else FALSE
