\name{gpuSapply}
\alias{gpuSapply}
\alias{gpuLapply}
\alias{gpuVapply}
\alias{gpuMapply}
\alias{gpuApply}
\alias{gpuReplicate}
\title{Apply a Function on a GPU or on All Cores}
\description{
Each of these takes the arguments of its base twin (\code{\link{sapply}}, \code{\link{lapply}}, \code{\link{vapply}},
\code{\link{mapply}}, \code{\link{apply}}, \code{\link{replicate}}) and returns what that returns. The function is
compiled to OpenCL C and its elements run in parallel. What cannot be compiled is refused.
}
\usage{
gpuSapply(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE,
          .seed = NULL, .fallback = FALSE, .progress = interactive(),
          .distribute = FALSE, .device = "auto", loading = "auto",
          .macroParms = NULL, .options = gpuSapply.getOption(),
          .loading = "auto", .on_error = "stop", .reduce = NULL)

gpuLapply(X, FUN, ...,
          .seed = NULL, .fallback = FALSE, .progress = interactive(),
          .distribute = FALSE, .device = "auto", loading = "auto",
          .macroParms = NULL, .options = gpuSapply.getOption(),
          .loading = "auto", .on_error = "stop", .reduce = NULL)

gpuVapply(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE,
          .seed = NULL, .fallback = FALSE, .progress = interactive(),
          .distribute = FALSE, .device = "auto", loading = "auto",
          .macroParms = NULL, .options = gpuSapply.getOption(),
          .loading = "auto", .on_error = "stop", .reduce = NULL)

gpuMapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE,
          .seed = NULL, .fallback = FALSE, .progress = interactive(),
          .distribute = FALSE, .device = "auto", loading = "auto",
          .macroParms = NULL, .options = gpuSapply.getOption(),
          .loading = "auto", .on_error = "stop", .reduce = NULL)

gpuApply(X, MARGIN, FUN, ..., simplify = TRUE,
         .seed = NULL, .fallback = FALSE, .progress = interactive(),
         .distribute = FALSE, .device = "auto", loading = "auto",
         .macroParms = NULL, .options = gpuSapply.getOption(),
         .loading = "auto", .on_error = "stop", .reduce = NULL)

gpuReplicate(n, expr, simplify = "array",
             .seed = NULL, .fallback = FALSE, .progress = interactive(),
             .distribute = FALSE, .device = "auto", loading = "auto",
             .macroParms = NULL, .options = gpuSapply.getOption(),
             .loading = "auto", .on_error = "stop", .reduce = NULL)
}
\arguments{
\item{X}{the vector, list or data frame to loop over; for \code{gpuApply}, an array or a data frame. A
  \code{\link{gpuMatrix}} can stand for a matrix here, among the other arguments or as a captured variable.}
\item{FUN}{a function, or its name. It may use captured variables, the functions that \code{\link{gpuFunctions}}
  lists, and any others, yours or a package's, that are plain R.}
\item{\dots}{more arguments to \code{FUN}; for \code{gpuMapply}, the vectors to loop over together.}
\item{simplify, SIMPLIFY, USE.NAMES}{how the result is shaped and named, as in the base twin. With
  \code{"data.frame"}, each element gives a row (a named vector or list) or some rows (a data frame), and they are bound
  into one data frame with numbered rows. \code{NULL} gives no row, and an element that fails under
  \code{.on_error = "na"} a row of \code{NA}s.}
\item{FUN.VALUE}{a template that gives the type and length of each result.}
\item{MoreArgs}{a list of arguments that every element gets whole.}
\item{MARGIN}{the dimensions to loop over, by number or name.}
\item{n}{the number of replications.}
\item{expr}{the expression to evaluate in each.}
\item{.seed}{\code{NULL}, a whole number, \code{TRUE}, or the \code{seed} of \code{\link{gpuLastRun}}; see
  \sQuote{Random numbers}.}
\item{.on_error}{\code{"stop"}, or \code{"na"} to go on after an element fails. That element gives \code{NA}s in the
  shape of the others, or \code{NULL} in a list, and one warning of class \code{gpuapply_failures} sums up.}
\item{.reduce}{\code{"sum"}, \code{"mean"}, \code{"min"} or \code{"max"} to return only that of each cell over all
  elements, as doubles. The elements must give numbers or logicals of one length, with the same names and dimensions.
  Sums and means are exact, so devices and workers do not change them. It takes about 600 bytes for each cell, however many
  elements there are. \code{NA} spreads; elements that fail under \code{.on_error = "na"} are left out, and listed.}
\item{.fallback}{whether to run in R, with a message and the same random streams, when \code{FUN} is refused or no
  device can run it.}
\item{.progress}{whether to show a bar once the call has taken two seconds, and a line once it has waited a second
  for a kernel to be built.}
\item{.distribute}{whether to spread the elements over the current \code{future::plan()}; see \sQuote{Clusters}.}
\item{.device}{ids from \code{\link{getDeviceList}}, or \code{"auto"} for those of \code{\link{getDeviceIndex}}.}
\item{.loading}{a weight for each device, or \code{"auto"} to give work to whichever is free.}
\item{loading}{gpuMagic's name for \code{.loading}. It goes to \code{FUN} instead if that has such an argument, itself
  or behind its \code{\dots}, or if \code{.loading} is given too.}
\item{.macroParms}{names of arguments. Accepted for gpuMagic scripts and never needed, since any argument can set a
  size.}
\item{.options}{a list from \code{\link{gpuSapply.getOption}}.}
}
\value{
What the base twin returns, with the same type, names and dimensions. Functions such as \code{exp}, and long sums, can
differ from R in the last digits.
}
\section{Random numbers}{
Each element draws from its own L'Ecuyer-CMRG stream, so a result does not depend on the device. With \code{.seed},
an element draws what it would under \code{future.apply::future_sapply(future.seed = .seed)}, and R's generator is left
alone. Without it, the streams come from R's generator and advance it, so \code{\link{set.seed}} reproduces a run. A
function that draws nothing does not touch the generator. \code{.seed = TRUE} takes the streams from R's generator and
advances it as \code{future.seed = TRUE} does.

\code{set.seed()} inside \code{FUN} gives the draws of plain \code{sapply}, but leaves the caller's generator as it
was. It is refused together with \code{.seed}, and under any generator but R's default. Drawing is refused unless the
normal and sample kinds of \code{\link{RNGkind}} are R's defaults.
}
\section{Conditions}{
Errors inherit from \code{gpuapply_error}.
\describe{
\item{\code{gpuapply_unsupported}}{\code{FUN} cannot be compiled. The field \code{problems} lists each \code{reason},
  with a \code{hint} and the \code{expression} where there is one.}
\item{\code{gpuapply_runtime_error}}{\code{FUN} failed. The message holds R's own, and the field \code{element} is the
  lowest index that failed. \code{\link{gpuReplay}} runs that element in R.}
\item{\code{gpuapply_device_error}}{there is no device, memory ran out, or a device or worker was lost.}
\item{\code{gpuapply_argument_error}}{an argument is invalid.}
\item{\code{gpuapply_internal_error}}{a bug in this package.}
}
A warning from \code{FUN} has class \code{gpuapply_warning} and the field \code{element}. It is given once, for the
first element that met it, and in that element's words if its text is computed; \code{\link{gpuLastRun}} has the counts.
If an element meets a rare event that the kernel has no code for, R computes that element and a message says why.

\code{message}, \code{cat}, \code{print} and \code{writeLines} are replayed after the run, in the order of the elements.
After 10,000 such calls, a warning says that the rest is left out. Warnings come after all of that output.

When \code{.fallback} runs a call in R, its errors and warnings are base R's own, unless \code{.on_error = "na"},
\code{.reduce} or a data frame is asked for.
}
\section{Clusters}{
With \code{.distribute = TRUE}, each worker gets an equal range of elements and one copy of the data, and needs this
package and a device. Workers on one machine take turns among its GPUs. The result is that of a single device. Plans
that fork, such as \code{multicore}, cannot use OpenCL; \code{multisession} and \code{cluster} can.
Workers follow the caller's options and its order of strings. Of the function's enclosing frames they get only the
variables that it reads. An interrupt, or an error in an earlier range, stops those that can see the caller's
\code{\link{tempdir}}; others are cancelled if \pkg{future} has \code{cancel()}, and otherwise finish their range.
Version 1.76 of \pkg{future} sends further copies of any future's data along with its own messages to such workers.
}
\section{Limits}{
\tabular{lll}{
\strong{What} \tab \strong{Limit} \tab \strong{Beyond it} \cr
Elements \tab 2,146,435,071 \tab refused \cr
Levels of a nested list \tab 100 \tab refused if read \cr
Source of one function \tab 1 MiB \tab refused \cr
Nested calls, with functions inlined \tab 700, or what R's stack holds \tab refused \cr
Size, with functions inlined \tab 200,000 statements \tab refused \cr
Separate objects read \tab 400 \tab refused \cr
Depth of recursion \tab 5,000 calls \tab R computes the element \cr
Working memory of one element \tab the largest buffer, half the device, 8 GiB \tab device error \cr
An object that all elements read \tab the largest buffer \tab device error
}
Results, and the data that is looped over, are cut to fit the device.
}
\section{Evaluation}{
The arguments in \code{\dots} that \code{FUN} mentions, and the variables that it may read, are evaluated before any
element runs. With \code{.fallback = TRUE}, an argument that fails there makes the call run in R.

An argument that \code{FUN} takes as code, as \code{with}, \code{subset}, \code{transform} and \code{replicate} do, is
not evaluated but compiled with it, so \code{gpuLapply(frames, subset, x > 1)} reads each frame's column. If it may be
used in either way, the call is refused. Giving a setting such as \code{.seed} is an error if \code{FUN} has an argument
of the same name, except that \code{.on_error}, \code{.reduce} and \code{.loading} then go to \code{FUN}.

S3 methods are chosen as in R, and a package's function is compiled from its source if that is plain R. A call that
is the same for every element and has no effects, such as \code{grepl("^x", names(d))}, is evaluated once by R. Its
errors and warnings are raised only if an element reaches it.

Eigenvectors of a matrix that differs between elements get their signs by a fixed rule, which may not give R's. A
message of class \code{gpuapply_chosen_signs} says so; see \code{gpuManual("multivariate")}.
}
\seealso{\code{\link{gpuLastRun}}, \code{\link{gpuReplay}}, \code{\link{gpuExplain}}, \code{\link{gpuDoctor}}}
\examples{
# .fallback = TRUE lets these run where there is no device.
gpuSapply(1:5, function(i) i^2, .fallback = TRUE)

\donttest{
gpuLapply(c(a = 1, b = 3), seq_len, .fallback = TRUE)
gpuVapply(mtcars[1:3], range, c(low = 0, high = 0), .fallback = TRUE)
gpuMapply(function(x, p) x^p, 1:4, c(2, 3), .fallback = TRUE)
gpuApply(as.matrix(iris[1:4]), 2, median, .fallback = TRUE)

# A bootstrap interval for the mean waiting time
waits <- faithful$waiting
means <- gpuReplicate(2000, mean(sample(waits, replace = TRUE)),
                      .seed = 42, .fallback = TRUE)
quantile(means, c(0.025, 0.975))
}
}
