\name{gpuDoctor}
\alias{gpuDoctor}
\alias{print.gpuapply_diagnosis}
\title{Find Out Why a Device Is Missing}
\description{
Examines the OpenCL installation and runs a test kernel on each device, in a separate process so that a faulty driver
cannot crash this one. It tells apart a missing or outdated loader, no registered driver, a driver that is installed but
not registered, a driver with no device, a driver that crashes or hangs, and a device without double precision.
}
\usage{gpuDoctor()}
\value{
A list with a \code{print} method:
\item{ok}{whether some device ran the test kernel.}
\item{devices}{the columns of \code{\link{getDeviceList}}, and \code{works}.}
\item{problems}{each thing that is amiss, with its remedy on this system.}
}
\examples{
gpuDoctor()
}
