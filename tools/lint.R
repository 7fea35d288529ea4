# Usage: Rscript tools/lint.R FILE...
# Lints R files with the settings in .lintr, on two cores, and fails if anything is found.
options(lintr.linter_file = normalizePath(".lintr"))

describe <- function(file) {
  found <- as.data.frame(lintr::lint(file))
  sprintf("%s:%d:%d: [%s] %s", file, found$line_number, found$column_number, found$linter, found$message)
}

found <- unlist(parallel::mclapply(commandArgs(TRUE), describe, mc.cores = 2L))
writeLines(found)
quit(status = as.integer(length(found) > 0L))
