\name{gpuFunctions}
\alias{gpuFunctions}
\title{The Functions That Compiled Code Can Call}
\description{
Lists R's functions and operators that the compiler knows, from its own tables. Any other function, yours or a
package's, is compiled from its source if that is plain R. An argument is honoured or refused, never ignored.
}
\usage{gpuFunctions()}
\value{A data frame with the columns \code{name} and \code{topic}.}
\examples{
functions <- gpuFunctions()
table(functions$topic)
"median" \%in\% functions$name
}
