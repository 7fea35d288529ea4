\name{gpuapply-package}
\alias{gpuapply}
\alias{gpuapply-package}
\docType{package}
\title{Run Ordinary R Functions on Any GPU or CPU}
\description{
Change \code{sapply} to \code{\link{gpuSapply}}, and its function is compiled and run on a graphics card or on all
processor cores, with the same answer. What cannot be compiled is refused with the reason.
}
\section{Where to start}{
\tabular{ll}{
\code{\link{gpuSapply}} \tab the six loops, with seeds, failures, tables and totals\cr
\code{\link{gpuize}} \tab the loops of purrr, foreach, boot and others, as they are written\cr
\code{\link{gpuGrad}} \tab exact gradients, Jacobians and Hessians\cr
\code{\link{gpuFunctions}} \tab the functions that compiled code can call\cr
\code{\link{gpuExplain}}, \code{\link{gpuLastRun}}, \code{\link{gpuReplay}} \tab how a call will run, how it ran, and one element in R\cr
\code{\link{gpuDoctor}}, \code{\link{getDeviceList}} \tab the devices, and why there is none\cr
\code{\link{gpuMatrix}}, \code{\link{.kernel}} \tab data that stays on a device, and kernels written by hand
}
\code{vignette("gpuapply")} and \code{vignette("study", "gpuapply")} are worked examples. There are scripts in
\code{system.file("examples", package = "gpuapply")}.
}
\section{The manual}{
\code{\link{gpuManual}()} lists all its pages.
\tabular{ll}{
\code{gpuManual("language")} \tab the R that compiles, and where it differs from R\cr
\code{gpuManual("library")} \tab the statistical functions, by package\cr
\code{gpuManual("random")} \tab seeds, streams and generators\cr
\code{gpuManual("installation")} \tab drivers for each system, and what to do when there is no device
}
}
\keyword{package}
