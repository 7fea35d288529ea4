\name{gpuMatrix}
\alias{gpuMatrix}
\alias{gpuMatrix-class}
\alias{gpuEmptMatrix}
\alias{upload}
\alias{download}
\alias{getSize}
\alias{gpuMagic.getAvailableType}
\alias{gpuMagic.getMemUsage}
\alias{show,gpuMatrix-method}
\title{Keep a Matrix on a Device}
\description{
A \code{gpuMatrix} is sent to a device once. Passed to \code{\link{gpuSapply}} or its relatives, or captured by their
function, it is used where it lies, so many calls on the same data pay for no transfer.
}
\usage{
gpuMatrix(data, type = "auto", device = "auto")

gpuEmptMatrix(row = 1, col = 1, type = "auto", device = "auto")

upload(x)

download(x)

getSize(x)

gpuMagic.getAvailableType()

gpuMagic.getMemUsage()
}
\arguments{
\item{data}{numbers or logical values, which go through \code{as.matrix}. Classes that store their numbers in another
  form, such as \code{integer64}, are an error; convert them with \code{as.numeric}.}
\item{type}{an element type; \code{"auto"} is the option \code{default.float}.}
\item{device}{one id from \code{\link{getDeviceList}}; \code{"auto"} is the lowest chosen one.}
\item{row, col}{the numbers of rows and columns.}
\item{x}{a \code{gpuMatrix}.}
}
\section{The two copies}{
The \emph{host copy} is an ordinary R value. \code{[}, \code{[<-}, \code{as.matrix}, \code{as.vector} and printing use
it and transfer nothing. The \emph{device buffer} is shared by all copies of the object, and is freed when the garbage
collector takes the last of them. Compiled functions and \code{\link{.kernel}} see only the buffer.

\code{upload(x)} sends the host copy to the buffer. \code{x <- download(x)} waits for the device and makes a new host
copy, without dimnames. \code{gpuEmptMatrix} makes a buffer of zeros with no host copy.

An object that was saved, or sent to another process, gets a new buffer from its host copy when it is next used, so
download what a kernel has written before you save it. In a forked child only the host copy can be used.
}
\section{In compiled functions}{
The function sees a plain matrix with the values and type that \code{download} would give, and the host copy's dimnames.
Assigning to it is refused. A buffer of \code{"double"} or \code{"int"} is read in place, as is one of \code{"float"} in
single precision. For any other type, or another device, the first call makes a converted copy by way of the host. That
stays on the device until the next \code{upload} or \code{.kernel}.
}
\section{Element types}{
\tabular{llll}{
\strong{type} \tab \strong{bytes} \tab \strong{holds} \tab \strong{downloads as}\cr
\code{bool}, \code{char} \tab 1 \tab 0 to 255 \tab integer\cr
\code{half} \tab 2 \tab whole numbers from 0 to 65535, as in gpuMagic \tab double\cr
\code{float} \tab 4 \tab single precision; \code{NA} becomes \code{NaN} \tab double\cr
\code{double} \tab 8 \tab any double \tab double\cr
\code{int} \tab 4 \tab any integer, and \code{NA} \tab integer\cr
\code{uint} \tab 4 \tab 0 to \eqn{2^{32} - 1}{2^32 - 1} \tab double\cr
\code{long}, \code{ulong} \tab 8 \tab signed and unsigned 64-bit numbers \tab double
}
Whole types drop fractions. A value that does not fit draws a warning, and wraps around or, in \code{int}, becomes
\code{NA}.
}
\value{
\code{gpuMatrix}, \code{gpuEmptMatrix}, \code{upload} and \code{download} return an S4 object with the slots
\code{data} (the host copy), \code{dimension}, \code{type}, \code{gpuAddress} (private) and \code{device}.

\code{getSize} returns the bytes of its values on the device, and \code{gpuMagic.getAvailableType} the nine type names.
\code{gpuMagic.getMemUsage} gives a message for each chosen device, with the memory that this process's buffers hold.
}
\examples{
\donttest{
if (nrow(getDeviceList()) > 0) {
  A <- gpuMatrix(matrix(rnorm(2000), 100))
  print(A)
  loss <- function(centre) sum(gpuSapply(1:20, function(j) sum((A[, j] - centre)^2)))
  print(optimize(loss, c(-1, 1))$minimum)

  A[1, 1] <- 100
  upload(A)
  print(loss(0))
}
}
}
