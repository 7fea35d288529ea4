\name{gpuExplain}
\alias{gpuExplain}
\alias{compileGPUCode}
\alias{print.gpuapply_explanation}
\alias{print.plainText}
\title{See What a Call Compiles To}
\description{
Compiles the call that \code{\link{gpuSapply}} or one of its siblings would make, and runs no element. A function that
they refuse is refused here too. No device is needed.
}
\details{
The printout also lists the places at which an element may be left to R. In the kernel, variables have their R names
and comments quote the R lines. Its numbers are mostly arguments, each with its value in a comment.
}
\usage{
gpuExplain(X, FUN, ..., .seed = NULL)

compileGPUCode(X, FUN, ..., .macroParms = NULL, .options = gpuSapply.getOption())

\method{print}{gpuapply_explanation}(x, source = FALSE, ...)
}
\arguments{
\item{X, FUN, \dots, .seed, .macroParms, .options}{as for \code{\link{gpuSapply}}. \code{X} must not be empty.
  Without \code{FUN}, \code{X} is a whole call of an entry point, of its base twin or of \code{\link{gpuize}}, such as
  \code{gpuReplicate(n, expr)}.}
\item{x}{an explanation.}
\item{source}{whether to print the kernel too.}
}
\value{
\code{gpuExplain} returns a list with a \code{print} method:
\item{inputs}{a data frame with the \code{name} and inferred \code{type} of each argument and captured variable,
  and of each call that R evaluates once for all elements.}
\item{result}{the type and shape of one element's result.}
\item{schedule}{how elements would be mapped to the device's threads.}
\item{costliest}{three strings: the line of R that an estimate finds costliest, its code, and how it is run or what
  stops its loop from being shared out. Empty if the function does no work.}
\item{kernel, source}{the kernel's name, and its OpenCL C.}

\code{compileGPUCode} invisibly returns \code{source}, \code{kernel} and \code{inputs} under gpuMagic's names:
\code{gpu_code}, \code{kernel} and \code{varInfo}.
}
\examples{
x <- faithful$eruptions
spread <- function(centre) sum(abs(x - centre))
gpuExplain(c(2, 3, 4), spread)
gpuExplain(gpuReplicate(1000, median(sample(x, replace = TRUE))))
nchar(compileGPUCode(c(2, 3, 4), spread)$gpu_code)
}
