# The pages under docs, which are installed with the package.

gpuManual <- function(page = NULL) {
  files <- list.files(system.file("manual", package = "gpuapply"), "[.]md$", full.names = TRUE)
  pages <- sub("[.]md$", "", basename(files))
  titles <- sub("^# ", "", vapply(files, readLines, "", n = 1L, encoding = "UTF-8", USE.NAMES = FALSE))
  if (is.null(page)) return(data.frame(page = pages, title = titles))
  at <- if (is.character(page) && length(page) == 1L) pmatch(page, pages) else NA
  if (is.na(at)) stop_setting("page", paste("one of", toString(dQuote(pages, FALSE))), sys.call())
  file.show(files[at], title = titles[at], encoding = "UTF-8")
  invisible(files[at])
}
