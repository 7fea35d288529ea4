\name{gpuMagic.getOptions}
\alias{gpuMagic.getOptions}
\alias{gpuMagic.setOptions}
\alias{gpuSapply.getOption}
\alias{print.options}
\title{Options}
\description{
The session's options, and the defaults for the \code{.options} argument of \code{\link{gpuSapply}}. Their names are
gpuMagic's.
}
\usage{
gpuMagic.getOptions(opt = "all")

gpuMagic.setOptions(...)

gpuSapply.getOption()
}
\arguments{
\item{opt}{\code{"all"}, or names of options.}
\item{\dots}{named values, or one list of them. Unknown names are skipped, as in gpuMagic.}
}
\section{Session options}{
\describe{
\item{\code{default.float}}{\code{"double"}, or \code{"float"} to compute in single precision. That is faster on most
  consumer GPUs and is the only way to use a device without doubles, but results no longer match R's.}
\item{\code{default.int}, \code{default.index.type}, \code{default.thread.num}, \code{hoist.optimization}}{kept for
  gpuMagic scripts. Compiled functions do not depend on them: integers are R's, and the compiler makes the other
  choices.}
}
}
\section{Options for one call}{
\describe{
\item{\code{verbose}}{all the messages below.}
\item{\code{kernelMsg}, \code{sapplyMsg}}{a message each about compiling, memory and the schedule.}
\item{\code{sapplyOption$compileEveryTime}}{translate the function again even if it is cached.}
\item{\code{sapplyOption$debugCode}, \code{kernelOption$flag}}{refused unless empty.}
}
The other fields are tuning hints that the compiler has no need of.
}
\value{
A list of class \code{"options"}. \code{gpuMagic.setOptions} invisibly returns the options as they were.
}
\examples{
before <- gpuMagic.setOptions(default.float = "float")
gpuMagic.getOptions("default.float")
gpuMagic.setOptions(before)

options <- gpuSapply.getOption()
options$verbose <- TRUE
gpuSapply(1:3, sqrt, .options = options, .fallback = TRUE)
}
