# A bar for calls that take long enough to need one, and a line while a driver builds their kernel.

seconds_before_progress <- 2
seconds_before_build_line <- 1

elapsed <- function() proc.time()[["elapsed"]]

# `finished` is NA during a build.
show_progress <- function(request, finished) {
  waited <- elapsed() - request$started
  if (is.na(finished)) return(if (waited >= seconds_before_build_line) show_build(request, floor(waited)))
  if (!is.null(request$build_shown)) end_progress(request)
  if (waited < seconds_before_progress) return()
  total <- request$total %||% request$range[2L]
  request$bar <- request$bar %||% utils::txtProgressBar(max = total, style = 3L, file = stderr())
  utils::setTxtProgressBar(request$bar, (request$finished %||% 0) + finished)
}

show_build <- function(request, seconds) {
  if (identical(request$build_shown, seconds)) return()
  end_progress(request)
  cat(sprintf("Building the kernel: %.0f s", seconds), file = stderr())
  request$build_shown <- seconds
}

end_progress <- function(request) {
  if (is.null(request$bar) && is.null(request$build_shown)) return()
  cat("\r", strrep(" ", getOption("width")), "\r", sep = "", file = stderr())
  request$bar <- request$build_shown <- NULL
}
