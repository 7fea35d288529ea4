\name{getDeviceList}
\alias{getDeviceList}
\alias{getDeviceInfo}
\alias{setDevice}
\alias{getDeviceIndex}
\alias{getCurDevice}
\title{List and Choose Devices}
\description{
Calls run on the device that is likely to be fastest with doubles, until \code{setDevice} chooses others. Drivers
are opened on first use, not when the package loads. After that, a forked child process cannot use them.
}
\usage{
getDeviceList()

getDeviceInfo(i = getDeviceIndex()[1L])

setDevice(i)

getDeviceIndex()

getCurDevice()
}
\arguments{
\item{i}{a device id, counted from 1; for \code{setDevice}, one or more.}
}
\value{
\code{getDeviceList} returns a data frame with the columns \code{id}, \code{platform}, \code{device},
\code{deviceName}, \code{globalMemory} (as text), \code{deviceType} and \code{doubles}. With no device it has no rows,
and a message says what to install; the other functions then raise a \code{gpuapply_device_error}.

\code{getDeviceInfo} returns a list of those fields and \code{localMemory}, \code{haslocalMemory},
\code{opencl_version}, \code{compute_unit_num}, \code{work_group_size}, \code{vendor}, \code{platformName} and
\code{driver_version}.

\code{getDeviceIndex} returns the chosen ids. \code{getCurDevice} prints the information for each; like
\code{setDevice}, it returns \code{NULL} invisibly.
}
\section{Kernel cache}{
Built kernels are kept under \code{tools::R_user_dir("gpuapply", "cache")}. The folder is bounded in size, and can be
deleted at any time. PoCL keeps its kernels in a cache of its own.
}
\seealso{\code{\link{gpuDoctor}}}
\examples{
devices <- getDeviceList()
devices
if (nrow(devices) > 0) {
  before <- getDeviceIndex()
  print(getDeviceInfo(1)$deviceType)
  setDevice(1)
  getCurDevice()
  setDevice(before)
}
}
