# The compiler looks for a method only where a tag says that R would.

source("load.R", local = TRUE)

members <- methods::getGroupMembers
groups <- list(
  Math = c(members("Math"), members("Math2")), Summary = members("Summary"), Complex = members("Complex"),
  Ops = c(members("Ops", recursive = TRUE), "!"), bind = c("cbind", "rbind"),
  matrixOps = c("%*%", if (getRversion() >= "4.4") c("crossprod", "tcrossprod"))
)
# R lists the closures among these only in ?InternalMethods.
internal <- c(.S3PrimitiveGenerics, "as.vector", "is.unsorted", "lengths", "nchar", "rep.int", "rep_len", "unlist")

used_generics <- function(code) {
  if (!is.call(code)) return(NULL)
  if (identical(code[[1]], quote(UseMethod))) code[[2]] else unlist(lapply(as.list(code), used_generics))
}

# The tag that R's function calls for, or NA if its package is not installed.
tag_in_r <- function(name) {
  packages <- c("base", "stats", "utils", "graphics")
  if (grepl("^[[:alnum:].]+::", name)) {
    packages <- sub("::.*", "", name)
    name <- sub("^[^:]+::", "", name)
    if (!requireNamespace(packages, quietly = TRUE)) return(NA_character_)
  }
  for (group in names(groups)) if (name %in% groups[[group]]) return(paste("internal", group))
  if (name %in% internal) return("internal")
  original <- Find(is.function, lapply(packages, function(package) asNamespace(package)[[name]]))
  generic <- if (!is.null(original)) used_generics(body(original))
  if (is.null(generic)) "" else if (name %in% generic) "generic" else paste("alias", generic[[1]])
}

tags <- dispatch_tags(prelude_files())
wanted <- vapply(names(tags), tag_in_r, "")

test_that("each tag for dispatch is the one that R's function calls for", {
  tagged <- nzchar(tags) & !is.na(wanted)
  expect_gt(sum(tagged), 0)
  expect_identical(tags[tagged], wanted[tagged])
})

test_that("each of R's generics is tagged", {
  untagged <- names(which(!nzchar(tags) & wanted != ""))
  # Later versions keep making functions generic, and the tags follow R 4.2.
  skip_if(length(untagged) > 0 && getRversion() >= "4.3", paste("Generic in this R:", toString(untagged)))
  expect_identical(untagged, character())
})
