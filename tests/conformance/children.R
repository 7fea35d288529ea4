# What the generated suites share: their options, and running work in processes that may die.

option <- function(name, default) {
  c(sub("^[^=]*=", "", grep(paste0("^--", name, "="), commandArgs(TRUE), value = TRUE)), default)[1]
}

#' As many of the items as `--sample` asks for, the same ones each time.
sampled <- function(items) {
  set.seed(1)
  items[sort(utils::head(sample(length(items)), as.numeric(option("sample", Inf))))]
}

#' The package's functions, on the device that `--device` names. Only a child may call this, since a driver does not
#' survive a fork.
package_api <- function() {
  if (nzchar(option("device", ""))) gpuapply::setDevice(as.integer(option("device", "")))
  mget(getNamespaceExports("gpuapply"), asNamespace("gpuapply"), inherits = TRUE)
}

seconds_for_a_child <- 600

#' The rows that `judge` gives for the items, `size` to a process. `crashed(item, reason)` gives those of an item that
#' kills or hangs its process.
in_children <- function(items, judge, crashed, size) {
  in_child <- function(items) {
    child <- parallel::mcparallel(judge(items), silent = TRUE)
    rows <- suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = seconds_for_a_child))[[1]]
    if (is.data.frame(rows)) return(rows)
    tools::pskill(child$pid, tools::SIGKILL)
    if (length(items) == 1) return(crashed(items[[1]], toString(rows)))
    do.call(rbind, lapply(seq_along(items), function(k) in_child(items[k])))
  }
  shares <- split(items, ceiling(seq_along(items) / size))
  do.call(rbind, parallel::mclapply(shares, in_child, mc.cores = as.integer(option("jobs", 1)), mc.preschedule = FALSE))
}

#' Writes the rows to `--out`, counts the outcomes, and exits with 1 if any is wrong or crashed.
finish <- function(rows, what, outcomes) {
  if (nzchar(option("out", ""))) utils::write.table(rows, option("out", ""), sep = "\t", row.names = FALSE)
  count <- table(factor(rows$outcome, outcomes))
  cat(sprintf("%d %s: %s\n", nrow(rows), what, toString(paste(count, names(count)))))
  quit(status = as.integer(any(rows$outcome %in% c("wrong", "crashed"))))
}
