# The text of a hand-written kernel, with every byte meaning what it did.

kernel_source <- function(src, call) {
  if (!is.character(src) || anyNA(src) || !any(nzchar(src))) stop_setting("src", "OpenCL C or a file's path", call)
  has <- function(text) grepl(text, src, fixed = TRUE, useBytes = TRUE)
  may_be_path <- length(src) == 1L && !has("\n") && nchar(src, "bytes") < 1024L
  if (may_be_path && suppressWarnings(utils::file_test("-f", src))) {
    bytes <- with_argument_errors(call, readBin(normalizePath(src), "raw", file.size(src)))
    if (any(bytes == 0)) stop_argument(sprintf("%s is not plain text. If it is UTF-16, save it as UTF-8.", src), call)
  } else {
    if (may_be_path && !has("(")) warn_gpuapply(sprintf("There is no file %s, so `src` is taken as text.", src), call)
    is_latin1 <- Encoding(src) == "latin1"
    src[is_latin1] <- enc2utf8(src[is_latin1])
    bytes <- unlist(lapply(src, function(line) c(charToRaw(line), charToRaw("\n"))))
  }
  source <- checked(.Call(wrap__kernel_text, bytes), call)
  check_trigraphs(source, call)
  source
}

# Some drivers read `??/` as a backslash, which at the end of a comment swallows the next line.
check_trigraphs <- function(source, call) {
  if (!grepl("??/", source, fixed = TRUE)) return()
  line <- grep("[?][?]/[[:space:]]*$", strsplit(source, "\r\n|\r|\n")[[1L]])
  if (length(line)) {
    text <- "Line %d of `src` ends in the trigraph ??/, which joins the next line to it. Remove that, or write \\."
    stop_argument(sprintf(text, line[1L]), call)
  }
}
