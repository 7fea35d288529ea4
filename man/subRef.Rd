\name{subRef}
\alias{subRef}
\alias{t_nocpy}
\alias{return_nocpy}
\alias{Scalar}
\alias{gpu_cast_float}
\alias{gpu_cast_double}
\alias{gpu_cast_int}
\alias{gpu_cast_uint}
\alias{gpu_cast_long}
\alias{gpu_cast_ulong}
\alias{isgreater}
\title{Helpers for gpuMagic Scripts}
\description{
These keep functions that were written for gpuMagic running, and mean the same in R as on a device. New code has no
need of them: the compiler makes no copy for \code{A[i, j]}, \code{t(A)} or \code{return(x)}.
}
\usage{
subRef(variable, i = "", j = "")

t_nocpy(x)

Scalar(precision = "double", constDef = FALSE)

gpu_cast_float(x)

gpu_cast_double(x)

gpu_cast_int(x)

gpu_cast_uint(x)

gpu_cast_long(x)

gpu_cast_ulong(x)

isgreater(x, y)
}
\arguments{
\item{variable}{a matrix, a data frame, or a vector that is taken as one column.}
\item{i, j}{rows and columns; all of them if left out.}
\item{x, y}{numbers. \code{t_nocpy} also takes a data frame, such as one row of a grid.}
\item{precision, constDef}{ignored, since they never change a value in R.}
}
\details{
In gpuMagic, \code{subRef} and \code{t_nocpy} shared memory with their argument. Here they are copies, so a function is
refused if it changes either one, or a subscript, and then reads the other. \code{subRef(A, k)} on a matrix of several
columns is refused too: gpuMagic picked elements there, and R picks rows. Write \code{A[k]} for elements.

\code{return_nocpy(x)} is \code{return(x)}.

Inside a function given to \code{\link{gpuSapply}}, \code{Matrix(nrow, ncol)} is \code{matrix(NA, nrow, ncol)} unless
another \code{Matrix} is in scope. It is not exported, so that it cannot mask the one in the \pkg{Matrix} package.
}
\value{
\code{subRef} returns \code{variable[i, j, drop = FALSE]}, \code{t_nocpy} returns \code{t(x)} and \code{Scalar} returns
0. The casts to \code{float} and \code{double} are \code{as.double}, and the others are \code{trunc}. \code{isgreater}
returns \code{x > y} as integers, or \code{FALSE} for anything but numbers.
}
\examples{
A <- matrix(1:6, 2)
subRef(A, , 2:3)
gpuSapply(1:3, function(j, A) return_nocpy(sum(subRef(A, , j))), A, .fallback = TRUE)
}
