# A bar for calls that take long enough to need one.

seconds_before_progress <- 2

elapsed <- function() proc.time()[["elapsed"]]

show_progress <- function(request, finished) {
  if (elapsed() - request$started < seconds_before_progress) return()
  total <- request$total %||% request$range[2L]
  request$bar <- request$bar %||% utils::txtProgressBar(max = total, style = 3L, file = stderr())
  utils::setTxtProgressBar(request$bar, (request$finished %||% 0) + finished)
}

end_progress <- function(request) {
  if (!is.null(request$bar)) cat("\r", strrep(" ", getOption("width")), "\r", sep = "", file = stderr())
}
