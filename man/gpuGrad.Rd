\name{gpuGrad}
\alias{gpuGrad}
\alias{gpuJacobian}
\alias{gpuHessian}
\title{Exact Derivatives of an R Function}
\description{
Each gives a function with the arguments of \code{f}, which is the derivative of \code{f} in the first of them. It works
at the prompt and inside the \code{FUN} of \code{\link{gpuSapply}} and its relatives, and runs on a device in both.
}
\usage{
gpuGrad(f)
gpuJacobian(f)
gpuHessian(f)
}
\arguments{
\item{f}{a function that can be compiled, or its name. Its first argument is a numeric vector or array. For
  \code{gpuGrad} and \code{gpuHessian} it gives one number.}
}
\details{
The derivative is that of the code, through its loops, branches and linear algebra. Special functions and distributions
have stated rules, so the result is exact to rounding. Nothing uses it unless asked: give it to \code{optim} as \code{gr}.

Where two numbers tie, as in \code{abs(0)}, the result is the mean of the slopes just to either side. Where the code has a
case for the very point, as in \code{if (lambda == 0)}, that case says nothing of the points around, and it is an error.
Where the value of \code{f} is not finite, its derivatives are \code{NaN}.

These are refused, with an error of class \code{gpuapply_unsupported}:
\itemize{
\item a discrete draw, or one by rejection, that depends on the parameter. A draw that is only shifted and scaled, such
  as \code{rnorm(n, mu, sigma)}, is held fixed;
\item the derivative of a p or q function in a shape or degrees of freedom, except Weibull's;
\item a function that calls one of R's iterative methods, such as \code{uniroot}, \code{integrate} or \code{eigen};
\item a function that uses \code{<<-} on a variable outside itself.
}
}
\value{
A function. That of \code{gpuGrad} gives doubles with the names and dimensions of its first argument. That of
\code{gpuJacobian} gives a matrix with a row for each value and a column for each parameter, and that of
\code{gpuHessian} a symmetric matrix.
}
\examples{
loss <- function(b, x, y) -sum(dpois(y, exp(b[1] + b[2] * x), log = TRUE))
slope <- gpuGrad(loss)
\donttest{
if (nrow(getDeviceList()) > 0) {
  print(slope(c(2, 0), cars$speed, cars$dist))

  standard_error <- function(i) {
    y <- rpois(50, exp(2 + 0.1 * cars$speed))
    fit <- optim(c(2, 0), loss, slope, x = cars$speed, y = y, method = "BFGS")
    sqrt(solve(gpuHessian(loss)(fit$par, cars$speed, y))[2, 2])
  }
  summary(gpuSapply(1:1000, standard_error, .seed = 1))
}
}
}
