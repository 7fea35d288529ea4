# What gpuMagic's helpers mean in plain R. rust/compiler/prelude/gpumagic.R says the same for compiled code.

subRef <- function(variable, i = "", j = "") {
  if (is.null(dim(variable)) || is_gpu_matrix(variable)) variable <- as.matrix(variable)
  if (identical(i, "")) i <- seq_len(nrow(variable))
  if (identical(j, "")) j <- seq_len(ncol(variable))
  variable[i, j, drop = FALSE]
}

t_nocpy <- function(x) t(if (is_gpu_matrix(x)) as.matrix(x) else x)

# Only the primitive itself can leave its caller.
return_nocpy <- .Primitive("return")

Scalar <- function(precision = "double", constDef = FALSE) 0

# Not exported, because it would mask `Matrix::Matrix`. R/plain-r.R lends it to functions that find no other.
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
