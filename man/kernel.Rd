\name{.kernel}
\alias{.kernel}
\alias{kernel.getOption}
\alias{getJobStatus}
\title{Launch a Hand-Written Kernel}
\description{
Builds OpenCL C 1.2, starts one of its kernels and returns at once. The kernel's results are what it writes into
\code{\link{gpuMatrix}} arguments; \code{download} waits for them. Nothing checks the kernel's subscripts, and on a CPU
device a stray write can crash R.
}
\usage{
.kernel(src = "", kernel, parms, .device = "auto",
        .globalThreadNum = "length(FirstArg)", .options = kernel.getOption())

kernel.getOption()

getJobStatus(i = getDeviceIndex()[1L])
}
\arguments{
\item{src}{the source as one string or as lines, or the path of a file that holds it, in UTF-8 or another
  encoding that extends ASCII. Literals keep their bytes. A line that ends in the trigraph \code{??/} is an error.}
\item{kernel}{the kernel's name.}
\item{parms}{a list with one item for each of its parameters. A \code{gpuMatrix} on the same device is passed as a
  \code{global} pointer. So are other numbers, even a single one, in a temporary buffer of the type
  \code{default.float}. \code{list(size = bytes, type = type)} is \code{local} memory.}
\item{.device}{one device id; \code{"auto"} is the lowest chosen one.}
\item{.globalThreadNum}{the number of work-items; by default the length of the first argument.}
\item{.options}{a list from \code{kernel.getOption}.}
\item{i}{the id of a chosen device.}
}
\section{Types}{
A pointer must be to the element type of its buffer, or to a vector or \code{typedef} of that; anything else is a
\code{gpuapply_argument_error}. Integers of 16 bits or more that differ only in sign draw a warning. Pointers to
\code{void} and to structures are not checked.
}
\section{Macros}{
For argument \code{N}, counted from 1, \code{autoN} is its element type, \code{gAutoN} and \code{lAutoN} are that type
in \code{global} and \code{local} memory, and \code{autoN_v4} is its vector of four. The types \code{"bool"} and
\code{"half"} appear as \code{uchar} and \code{ushort}.
}
\section{Options}{
\describe{
\item{\code{kernelOption$localThreadNum}}{the size wanted for a work-group; \code{"auto"} is the option
  \code{default.thread.num}. The size used is the greatest common divisor of the number of work-items and the lesser of
  this and the device's limit.}
\item{\code{kernelOption$localThreadNumMacro}}{whether to define \code{cl_local_thread_num} as the size used.}
\item{\code{kernelOption$autoType}}{whether to define the macros above.}
\item{\code{kernelOption$flag}}{build flags, such as \code{"-DV=7"}.}
\item{\code{kernelOption$signature}}{builds are cached by source, flags and macros. A new signature forces another, as
  is needed when an included file has changed.}
\item{\code{verbose}, \code{kernelMsg}}{messages about the build, memory and the launch.}
}
}
\value{
\code{.kernel} returns \code{NULL} invisibly. A failed build is a \code{gpuapply_device_error} that holds the driver's
log.

\code{getJobStatus} returns \code{"queued"}, \code{"submitted"}, \code{"running"} or \code{"complete"} for the device's
last launch.
}
\examples{
\donttest{
if (nrow(getDeviceList()) > 0) {
  source <- "kernel void scale(gAuto1 *x, gAuto2 *by) { x[get_global_id(0)] *= *by; }"
  x <- gpuMatrix(1:8)
  .kernel(source, "scale", list(x, 10))
  as.vector(download(x))
}
}
}
