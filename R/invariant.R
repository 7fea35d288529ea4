# Calls that no element changes, which R evaluates once for the compiler. These are callbacks, as in R/callbacks.R.

# Beside these, the functions that the compiler has are pure. Drawing, printing and plotting are noticed as they happen.
pure_functions <- list(
  base = c(
    "$", "@", "abbreviate", "agrep", "agrepl", "all.names", "all.vars", "array2DF", "as.Date", "as.difftime",
    "as.hexmode", "as.name", "as.numeric_version", "as.octmode", "as.ordered", "as.POSIXct", "as.POSIXlt", "as.raw",
    "as.symbol", "as.table", "asplit", "basename", "besselI", "besselJ", "besselK", "besselY", "by", "casefold",
    "charmatch", "charToRaw", "chartr", "chol2inv", "crossprod", "cut.Date", "difftime", "dirname", "dQuote", "eigen",
    "encodeString", "endsWith", "file.path", "formalArgs", "formals", "format", "format.Date", "format.pval", "formatC",
    "getOption", "getRversion", "gettext", "gettextf", "gregexpr", "grep", "grepl", "gsub", "iconv", "interaction",
    "interactive", "intToBits", "intToUtf8", "inverse.rle", "isNamespaceLoaded", "ISOdate", "ISOdatetime", "julian",
    "kappa", "La.svd", "labels", "library", "make.names", "make.unique", "merge", "months", "ngettext", "norm",
    "numeric_version", "package_version", "polyroot", "pretty", "prettyNum", "provideDimnames", "qr.X", "quarters",
    "rawToChar", "rcond", "regexec", "regexpr", "regmatches", "require", "requireNamespace", "rev.default", "seq.Date",
    "shQuote", "sQuote", "strftime", "strptime", "strrep", "strsplit", "strtoi", "strtrim", "strwrap", "sub",
    "substring", "suppressPackageStartupMessages", "svd", "Sys.getenv", "Sys.getlocale", "toString", "trimws", "units",
    "utf8ToInt", "weekdays", "within", "zapsmall"
  ),
  utils = c(
    "adist", "as.roman", "compareVersion", "glob2rx", "hasName", "packageVersion", "relist", "stack", "strcapture",
    "type.convert", "unstack"
  ),
  tools = c("file_ext", "file_path_sans_ext", "toTitleCase"),
  methods = c("is", "slot", "slotNames"),
  numDeriv = c("genD", "grad", "hessian", "jacobian"),
  pracma = c(
    "fderiv", "grad", "hessdiag", "hessian", "hessvec", "jacobian", "laplacian", "numderiv", "numdiff", "taylor"
  )
)

is_pure <- function(request, package, name) {
  if (package %in% c("stats", "splines")) return(!grepl("^(read|write)[.]|^[.]", name))
  name %in% pure_functions[[package]]
}

# The outcome, "value", "warning", "error" or "varies", and then the value or the error's message. A call may ask
# more than once, and a worker gets the answers of the process that sent it.
compute_once <- function(request, code, variables, objects, scope) {
  question <- list(code = code, variables = variables, objects = objects, scope = scope)
  for (known in request$computed) if (identical(known$question, question)) return(known$answer)
  # A worker has neither the caller's settings nor all of its variables.
  if (isTRUE(request$is_worker)) return(list("varies", NULL))
  answer <- watch_evaluation(function(varies) {
    eval(str2lang(code), variables_scope(variables, lapply(objects, plain_values), scope, varies))
  })
  request$computed <- c(request$computed, list(list(question = question, answer = answer)))
  answer
}

variables_scope <- function(variables, objects, scope, varies) {
  is_unsteady <- function(object) {
    !is.null(attr(object, "gpuapply_unusable")) ||
      (is.environment(object) && any(vapply(names(object), bindingIsActive, NA, object)))
  }
  if (any(vapply(objects, is_unsteady, NA))) varies()
  inner <- eval(str2lang(variables), list(.objects = objects, .varies = varies), baseenv())
  outer <- parent.env(inner)
  parent.env(outer) <- scope
  outer$library <- unless_it_attaches(library, varies)
  outer$require <- unless_it_attaches(require, varies)
  inner
}

# Asking for a package changes nothing only if it is attached already, or not installed.
unless_it_attaches <- function(attach_package, varies) {
  function(package, ..., character.only = FALSE) {
    name <- if (character.only) package else as.character(substitute(package))
    if (!name %in% .packages() && nzchar(system.file(package = name))) varies()
    attach_package(name, ..., character.only = TRUE)
  }
}

# Runs `evaluate(varies)`, and leaves the session as it was. Calling `varies()` gives up.
watch_evaluation <- function(evaluate) {
  seed <- current_seed()
  if (!is.null(seed)) rm(".Random.seed", envir = globalenv())
  plot_hooks <- getHook("before.plot.new")
  output <- rawConnection(raw(), "w")
  sink(output)
  on.exit({
    sink()
    close(output)
    setHook("before.plot.new", plot_hooks, "replace")
    if (!is.null(current_seed())) rm(".Random.seed", envir = globalenv())
    if (!is.null(seed)) set_current_seed(seed)
  })
  answer <- callCC(function(finish) {
    varies <- function(...) finish(list("varies", NULL))
    setHook("before.plot.new", varies, "replace")
    outcome <- "value"
    note_warning <- function(warning) {
      outcome <<- "warning"
      tryInvokeRestart("muffleWarning")
    }
    tryCatch(
      {
        value <- withCallingHandlers(evaluate(varies), warning = note_warning, message = varies)
        list(outcome, value)
      },
      error = function(error) list("error", conditionMessage(error))
    )
  })
  if (is.null(current_seed()) && !length(rawConnectionValue(output))) answer else list("varies", NULL)
}
