\name{gpuFunctions}
\alias{gpuFunctions}
\title{The Functions That Compiled Code Can Call}
\description{
Lists R's functions and operators that the compiler knows, from its own tables. Your own functions can be called too,
if they are built from these. An argument that a listed function cannot honour is refused.
}
\usage{gpuFunctions()}
\value{A data frame with the columns \code{name} and \code{topic}.}
\examples{
functions <- gpuFunctions()
table(functions$topic)
"median" \%in\% functions$name
}
