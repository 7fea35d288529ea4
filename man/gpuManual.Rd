\name{gpuManual}
\alias{gpuManual}
\title{Read the Manual}
\description{Shows a page of the manual, or lists them. The pages are Markdown files.}
\usage{gpuManual(page = NULL)}
\arguments{\item{page}{a page's name, such as \code{"language"}, or the start of one.}}
\value{Without \code{page}, a data frame of the pages and their titles. Otherwise the page's path, invisibly.}
\examples{
gpuManual()
if (interactive()) gpuManual("random")
}
