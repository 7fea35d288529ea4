# What the package remembers during an R session.
state <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  state$options <- default_options
  tables <- lapply(c("base", "stats", "utils"), function(package) asNamespace(package)[[".__S3MethodsTable__."]])
  state$method_tables <- Filter(is.environment, tables)
}
