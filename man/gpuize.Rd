\name{gpuize}
\alias{gpuize}
\title{Run a Loop of purrr, foreach, boot and Others on a Device}
\description{
Takes a call of a loop function unevaluated, finds the function that it resolves to, and runs its elements as
\code{\link{gpuSapply}} would. It returns what the call would, but that each element has a random stream of its own.
}
\usage{gpuize(expr, ...)}
\arguments{
\item{expr}{a call of one of the loops below, most often given by \code{|>} or magrittr's \code{\%>\%}.}
\item{\dots}{the dotted options of \code{\link{gpuSapply}}, by name: \code{.seed}, \code{.on_error}, \code{.reduce},
  \code{.fallback}, \code{.progress}, \code{.distribute}, \code{.device} and so on. \code{.reduce} gives the total over
  the elements in place of the loop's result.}
}
\value{What \code{expr} returns, with the same type, names and attributes.}
\section{Loops}{
\describe{
\item{base}{\code{lapply}, \code{sapply}, \code{vapply}, \code{mapply}, \code{Map}, \code{.mapply}, \code{apply},
  \code{replicate}, \code{tapply}, \code{by}, \code{eapply}, \code{rapply} and \code{outer}. Where a package has made an
  S4 generic of one, write \code{base::lapply}.}
\item{purrr, furrr}{\code{map}, \code{map2}, \code{pmap} and \code{imap}; their forms in \code{_lgl}, \code{_int},
  \code{_dbl}, \code{_chr}, \code{_vec}, \code{_dfr} and \code{_dfc}; and their walks. \code{.f} may be a function, a
  formula, or names and positive positions to extract.}
\item{future.apply, pbapply}{their forms of the base loops, and \code{pbwalk}.}
\item{parallel}{\code{mclapply}, \code{mcmapply}, \code{mcMap}, \code{parLapply}, \code{parSapply},
  \code{clusterApply}, the last three's forms in \code{LB}, \code{parApply} and \code{clusterMap}.}
\item{BiocParallel}{\code{bplapply} and \code{bpmapply}.}
\item{foreach}{\code{\%do\%} and \code{\%dopar\%}, with \code{\%:\%}, \code{when}, \code{times} and iterators.}
\item{boot}{\code{boot}.}
}
The loop may be the last call in \code{\{ \}}, or stand inside \code{( )}, \code{local}, \code{with},
\code{suppressWarnings}, \code{suppressMessages}, \code{invisible}, \code{unlist}, \code{simplify2array},
\code{do.call(f, )}, \code{Reduce(f, )}, or purrr's \code{list_c}, \code{list_rbind} and \code{list_cbind}. R evaluates
those, and the loop's arguments. Any other call is an error of class \code{gpuapply_unsupported}.

\code{outer} calls its function once, on whole vectors, so that call is one element whose vector operations are shared
out. If the function comes from \code{\link{Vectorize}}, each cell is an element.
}
\section{The loop's own arguments}{
Those that say only how to share out the work, such as \code{mc.cores}, \code{cl}, \code{future.chunk.size} and
\code{.export}, have no effect. No worker is used, so the function sees the session's variables and not a cluster's, and
the packages that a call names are attached to the session.

These are errors: \code{future.conditions}, values in \code{future.globals}, a list as \code{future.seed}, and furrr's
forms of those; \code{BPREDO}, and BiocParallel's \code{log}, \code{resultdir} and \code{stop.on.error = FALSE};
foreach's \code{.verbose} and \code{.options.RNG}; and any argument that a later version of a package adds.
}
\section{Random numbers}{
\code{future.seed} and furrr's \code{seed} give the draws that they give without \code{gpuize}. With \code{.seed}, any
loop draws what \code{future_lapply} would for that seed. BiocParallel's \code{RNGseed} is taken as \code{.seed}, so it
repeats a run, but not with BiocParallel's own numbers.
}
\section{Errors}{
An element's error has the message and classes of the plain call's. It also has the class \code{gpuapply_runtime_error}
and the field \code{element}. \code{mclapply} and the loops over a cluster raise it as \code{lapply} does, and the error
of \code{bplapply} holds no results. Warnings are as in \code{\link{gpuSapply}}.

\code{\link{gpuLastRun}} reports on the call, and \code{\link{gpuReplay}} and \code{\link{gpuExplain}} take it whole, as
in \code{gpuReplay(map(xs, f) |> gpuize(.seed = 1), 7)}. The elements of \code{tapply} and \code{by} are the groups that
are not empty, and those of nested \code{foreach} loops are the innermost iterations, in order.
}
\section{foreach}{
R evaluates the arguments, \code{when}, \code{.combine} and \code{.final}. For \code{.errorhandling = "pass"}, it runs
the iterations that failed again, to get their errors.

Each iteration has variables of its own, which are not left in the caller's frame afterwards. A body that may read a
variable before it assigns it, as in \code{total <- total + i} or \code{x[i] <- 0}, is refused.
}
\section{boot}{
The result is a \code{boot} object, for \code{boot.ci}, \code{boot.array} and the like. R computes \code{t0} and draws
the resamples, so from the same \code{\link{set.seed}} they are those of plain \code{boot}, and the session's generator
ends where it would. \code{.seed} sets only what \code{statistic} itself draws, and with \code{sim = "parametric"} what
\code{ran.gen} does. \code{gpuReplay} uses the resamples of the last \code{boot} that was run, if that was the same call.

The indices take four bytes for each observation of each resample. Ordinary and stratified resampling are the quickest,
since for other kinds \code{boot} hands over the resamples one by one. \code{sim = "antithetic"} needs \code{L}.
}
\seealso{\code{\link{gpuSapply}}}
\examples{
# .fallback = TRUE lets these run where there is no device.
tapply(mtcars$mpg, mtcars$cyl, median) |> gpuize(.fallback = TRUE)

\donttest{
if (requireNamespace("purrr", quietly = TRUE)) {
  purrr::map_dbl(1:5, ~ max(rnorm(.x))) |> gpuize(.seed = 1, .fallback = TRUE)
}

if (require("foreach", quietly = TRUE)) {
  foreach(n = c(10, 100), .combine = rbind) \%do\% range(rnorm(n)) |>
    gpuize(.seed = 1, .fallback = TRUE)
}

if (requireNamespace("boot", quietly = TRUE)) {
  set.seed(1)
  boot::boot(cars, function(d, i) cor(d$speed[i], d$dist[i]), R = 2000) |>
    gpuize(.fallback = TRUE) |>
    boot::boot.ci(type = "bca")
}
}
}
