\name{gpuReplay}
\alias{gpuReplay}
\title{Run One Element in Plain R}
\description{
Runs one element of a call in R, on that element's random stream, so that \code{\link{browser}} and
\code{\link{traceback}} work. It needs no device, and leaves R's generator as it was.
}
\usage{gpuReplay(call, k)}
\arguments{
\item{call}{a call of \code{\link{gpuSapply}}, one of its siblings or \code{\link{gpuize}}, written out or quoted. Its
  arguments are evaluated again. If the element draws random numbers, the call needs the \code{.seed} that it had,
  which \code{\link{gpuLastRun}} gives.}
\item{k}{the number of the element.}
}
\value{What \code{FUN} returns for that element.}
\examples{
trial <- function(n) mean(rexp(n))
means <- gpuSapply(rep(20, 50), trial, .seed = 1, .fallback = TRUE)
means[7]
gpuReplay(gpuSapply(rep(20, 50), trial, .seed = 1), 7)
}
