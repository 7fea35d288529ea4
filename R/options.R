# gpuMagic's option lists.

default_options <- list(
  default.float = "double", default.int = "int", default.index.type = "uint", default.thread.num = 64,
  hoist.optimization = FALSE
)

kernel_options <- structure(
  list(
    verbose = FALSE,
    kernelMsg = data.frame(compilation.msg = FALSE, memory.usage.msg = FALSE, thread.num.msg = FALSE),
    kernelOption = data.frame(
      localThreadNum = "auto", localThreadNumMacro = FALSE, signature = "", flag = "", autoType = TRUE
    )
  ),
  class = "options"
)

sapply_options <- local({
  options <- kernel_options
  options$kernelOption$autoType <- FALSE
  options$sapplyMsg <- data.frame(R.code.compiler.msg = FALSE, timing.R.code.compilation = FALSE)
  options$sapplyOptimization <- data.frame(thread.number = TRUE)
  options$sapplyOption <- data.frame(debugCode = "", compileEveryTime = FALSE)
  options
})

kernel.getOption <- function() kernel_options

gpuSapply.getOption <- function() sapply_options

gpuMagic.getOptions <- function(opt = "all") {
  if (identical(opt, "all")) opt <- names(state$options)
  if (!is.character(opt) || !all(opt %in% names(state$options))) {
    stop_argument(sprintf("`opt` must be \"all\" or among %s.", toString(names(state$options))), sys.call())
  }
  structure(state$options[opt], class = "options")
}

gpuMagic.setOptions <- function(...) {
  values <- list(...)
  if (length(values) == 1L && is.list(values[[1L]])) values <- unclass(values[[1L]])
  if (length(values) && (is.null(names(values)) || !all(nzchar(names(values))))) {
    stop_argument("Each option must be named.", sys.call())
  }
  values <- values[names(values) %in% names(default_options)]
  for (name in names(values)) check_option(name, values[[name]], sys.call())
  previous <- gpuMagic.getOptions()
  state$options[names(values)] <- values
  invisible(previous)
}

check_option <- function(name, value, call) {
  integers <- c("char", "int", "long", "uint", "ulong")
  choices <- switch(name,
    default.float = c("double", "float"),
    default.int = integers,
    default.index.type = integers,
    hoist.optimization = c(TRUE, FALSE)
  )
  if (is.null(choices)) {
    if (!is_count(value) || value < 1) stop_argument(sprintf("`%s` must be a positive whole number.", name), call)
  } else if (typeof(value) != typeof(choices) || length(value) != 1L || !value %in% choices) {
    stop_argument(sprintf("`%s` must be one of %s.", name, toString(choices)), call)
  }
}

print.options <- function(x, ...) {
  fields <- unlist(lapply(unclass(x), function(field) lapply(field, as.character)))
  writeLines(paste0(names(fields), ": ", fields, recycle0 = TRUE))
  invisible(x)
}
