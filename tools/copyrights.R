# Usage: cargo metadata --format-version 1 | Rscript tools/copyrights.R VENDOR_FOLDER
# Prints the authors and licence of each vendored crate, then each distinct licence text once.
input <- file("stdin")
crates <- jsonlite::fromJSON(readLines(input, encoding = "UTF-8"))$packages
close(input)
crates <- crates[!is.na(crates$source), ]
if (anyNA(crates$license)) stop("these crates name no licence: ", toString(crates$name[is.na(crates$license)]))
folders <- paste(crates$name, crates$version, sep = "-")
say <- function(...) writeLines(c(...), useBytes = TRUE)

say("gpuapply is built with these Rust crates. A release has their sources in src/vendor.tar.xz.", "")
authors <- vapply(crates$authors, function(listed) toString(sub(" *<.*", "", listed)), "")
authors <- ifelse(nzchar(authors), authors, paste("The", crates$name, "contributors"))
say(sprintf("%s %s\n  Licence: %s\n  Authors: %s", crates$name, crates$version, crates$license, authors))

files <- list.files(
  file.path(commandArgs(TRUE), folders), "^(licen[cs]e|copying|copyright|notice|unlicense)",
  ignore.case = TRUE, full.names = TRUE
)
files <- files[!dir.exists(files)]
read_text <- function(file) trimws(paste(readLines(file, warn = FALSE, encoding = "UTF-8"), collapse = "\n"))
texts <- vapply(files, read_text, "")
for (same in split(seq_along(files), match(texts, texts))) {
  owners <- toString(basename(dirname(files[same])))
  say("", strrep("=", 80), strwrap(paste("From", owners), 80), "", texts[[same[1]]])
}
