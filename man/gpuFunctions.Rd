\name{gpuFunctions}
\alias{gpuFunctions}
\title{The Functions That Compiled Code Can Call}
\description{
Lists the functions and operators of R and of other packages that the compiler knows, from its own tables. Any other function, yours or a
package's, is compiled from its source if that is plain R. An argument is honoured or refused, never ignored.
}
\usage{gpuFunctions()}
\value{A data frame with the columns \code{name}, \code{topic} and \code{package}. R's own functions come first.}
\examples{
functions <- gpuFunctions()
table(functions$package)
"median" \%in\% functions$name
}
