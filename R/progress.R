# A bar for calls that take long enough to need one.

seconds_before_progress <- 2

elapsed <- function() proc.time()[["elapsed"]]

show_progress <- function(request, finished) {
  if (elapsed() - request$started < seconds_before_progress) return()
  request$bar <- request$bar %||% utils::txtProgressBar(max = diff(request$range) + 1, style = 3L, file = stderr())
  utils::setTxtProgressBar(request$bar, finished)
}

end_progress <- function(request) {
  if (!is.null(request$bar)) cat("\r", strrep(" ", getOption("width")), "\r", sep = "", file = stderr())
}
