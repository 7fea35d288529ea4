\name{gpuLastRun}
\alias{gpuLastRun}
\title{Where and How the Last Call Ran}
\description{Reports on the last call of \code{\link{gpuSapply}} or one of its siblings.}
\usage{gpuLastRun()}
\value{
\code{NULL} if there was no call, or if the last one was refused or cut short. Otherwise a list:
\item{device}{the name of each device used; \code{NA} if none was.}
\item{schedule}{how elements were mapped to the device's threads.}
\item{cached}{whether the call needed neither compiling nor building.}
\item{elements_in_r}{how many elements R computed instead.}
\item{seconds}{times named \code{compile} (R to OpenCL C), \code{build} (by the driver), \code{upload}, \code{kernel}
  (on the device's clock), \code{download} and \code{r}. The last is what R spent on computing elements, wording
  conditions, falling back, shaping the result and dealing with workers. Over several workers, the longest of each.}
\item{scratch_bytes_per_element}{the working memory given to each element in flight.}
\item{conditions}{a data frame with a row for each distinct error and warning: its \code{kind} and \code{message}, the
  \code{count} of elements that gave it, and the \code{first} of those. Messages that one place in the code computes are
  one row, in the words of the first. Warnings are not counted on a device if an error ended the call.}
\item{failed}{the elements that raised an error, up to the first 100,000.}
\item{seed}{a value for \code{.seed} that repeats the call's draws; \code{NULL} if it had none and drew nothing.}
}
\examples{
roots <- gpuSapply(1:100, sqrt, .fallback = TRUE)
str(gpuLastRun())
}
