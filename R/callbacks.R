# What the native code asks of R in the middle of a call. Each function takes the call's request first. They run
# apart from the caller's handlers and must not fail, so they note conditions in the request for later.

# Stands for a variable that has no value to give. `what` completes "`x` is ...".
unusable <- function(request, what) structure(expression(), gpuapply_unusable = what)

# `name` is a list of one symbol.
force_variable <- function(request, name, scope) evaluate_apart(request, name[[1L]], scope)

force_dots <- function(request, scope) evaluate_apart(request, as.call(list(list, quote(...))), scope)

# Doubles tell the compiler that row numbers are not automatic.
row_numbers <- function(request, frame) {
  rows <- attr(frame, "row.names")
  if (.row_names_info(frame) > 0L) as.double(rows) else rows
}

package_value <- function(request, package, name, exported) {
  tryCatch(
    list(if (exported) getExportedValue(package, name) else get(name, asNamespace(package), inherits = FALSE)),
    error = function(error) list()
  )
}

r_version <- function(request) 100L * as.integer(R.version$major) + as.integer(sub("[.].*", "", R.version$minor))

option_value <- function(request, name) getOption(name)

# `formula` is a list of one formula.
formula_closure <- function(request, formula) {
  written <- formula[[1L]]
  attributes(written) <- NULL
  scope <- environment(formula[[1L]]) %||% globalenv()
  structure(as.function(list(written), scope), gpuapply_frame = attr(scope, "gpuapply_frame"))
}

collation_ranks <- function(request, texts) rank(texts, ties.method = "min") - 1L

evaluate_apart <- function(request, expression, scope) {
  note <- function(condition, restart) {
    request$notes <- c(request$notes, list(condition))
    tryInvokeRestart(restart)
  }
  tryCatch(
    withCallingHandlers(
      eval(expression, scope),
      warning = function(warning) note(warning, "muffleWarning"),
      message = function(message) note(message, "muffleMessage")
    ),
    error = function(error) {
      unusable(request, sprintf("an argument that cannot be evaluated (%s)", conditionMessage(error)))
    }
  )
}

pass_on_notes <- function(request) {
  notes <- request$notes
  request$notes <- NULL
  for (note in notes) if (inherits(note, "warning")) warning(note) else message(note)
}

# The buffer and the attributes that compiled code sees. The request notes each matrix, in case it has to travel.
gpu_matrix_parts <- function(request, x) {
  if (!is_gpu_matrix(x)) return(NULL)
  request$gpu_matrices <- c(request$gpu_matrices, list(x))
  pointer <- tryCatch(suppressWarnings(buffer_of(x, request$call, request$devices[1L])), error = identity)
  if (inherits(pointer, "error")) return(list(NULL, conditionMessage(pointer)))
  list(pointer, c(list(dim = dim(x)), if (!is.null(dimnames(x))) list(dimnames = dimnames(x))))
}

native_symbol <- function(request, name) {
  native <- iconv(name, "UTF-8", "")
  as.name(if (is.na(native)) rawToChar(charToRaw(name)) else native)
}

package_of <- function(request, scope) sub("^package:", "", environmentName(scope))

# The name of a primitive, or of the function in its own namespace that a closure is a copy of.
builtin_name <- function(request, f) {
  if (is.primitive(f)) return(sub("^[^\"]*\"(.*)\"[)]$", "\\1", deparse(f)))
  home <- environment(f)
  Find(function(name) identical(home[[name]], f), setdiff(sort(names(home), decreasing = TRUE), ".Last.value"))
}

first_stream <- function(request) {
  request$failure <- if (is.null(request$stream)) kind_refusal(FALSE) else request$stream_refusal
  if (!is.null(request$failure)) return(NULL)
  request$drew <- TRUE
  request$stream <- request$stream %||% new_stream(request$seed)
  if (is.null(request$skipped)) request$stream else .Call(wrap__skip_streams, request$stream, request$skipped)
}

note_progress <- function(request, finished) if (request$progress) show_progress(request, finished)

note_error <- function(request, error) request$failure <- list(failure = "condition", condition = error)
