# What the native code asks of R in the middle of a call. Each function takes the call's request first. They run
# apart from the caller's handlers and must not fail, so they note conditions in the request for later.

# Stands for a variable that has no value to give. `what` completes "`x` is ...".
unusable <- function(request, what) structure(expression(), gpuapply_unusable = what)

# `name` is a list of one symbol.
force_variable <- function(request, name, scope) evaluate_apart(request, name[[1L]], scope)

force_dots <- function(request, scope) {
  # In a frame that was sent to a worker, they are a list already.
  if (is.vector(scope[["..."]])) scope[["..."]] else evaluate_apart(request, as.call(list(list, quote(...))), scope)
}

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

# The request notes each option, in case it has to travel.
option_value <- function(request, name) {
  request$option_names <- union(request$option_names, name)
  getOption(name)
}

# `formula` is a list of one formula.
formula_closure <- function(request, formula) {
  written <- formula[[1L]]
  attributes(written) <- NULL
  scope <- environment(formula[[1L]]) %||% globalenv()
  structure(as.function(list(written), scope), gpuapply_frame = attr(scope, "gpuapply_frame"))
}

# A worker's locale may differ, so it goes by the order that its caller found.
collation_ranks <- function(request, texts) {
  if (isTRUE(request$distribute)) request$collated <- union(request$collated, texts)
  if (is.null(request$collation)) return(rank(texts, ties.method = "min") - 1L)
  ranks <- request$collation$ranks[match(texts, request$collation$texts)]
  if (anyNA(ranks)) {
    request$failure <- refusal("The workers would have to sort strings by themselves.", "Leave `.distribute` out.")
    stop("the run ends here")
  }
  rank(ranks, ties.method = "min") - 1L
}

evaluate_apart <- function(request, expression, scope) {
  notes <- list()
  on.exit(if (length(notes)) request$notes <- c(request$notes, notes))
  note <- function(condition, restart) {
    if (!is_restart_warning(condition)) notes[[length(notes) + 1L]] <<- condition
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

# R gives this for a promise that failed when it was evaluated for the compiler, which the user did not ask for.
is_restart_warning <- function(condition) {
  identical(conditionMessage(condition), gettext("restarting interrupted promise evaluation", domain = "R"))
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

# The text that one of base R's functions makes of each list of arguments, or NULL where it complains.
word_calls <- function(request, name, calls) {
  f <- baseenv()[[name]]
  nothing <- function(condition) NULL
  lapply(calls, function(arguments) tryCatch(do.call(f, arguments), error = nothing, warning = nothing))
}

first_stream <- function(request) {
  request$failure <- if (is.null(request$stream)) kind_refusal(FALSE) else request$stream_refusal
  if (!is.null(request$failure)) return(NULL)
  request$drew <- TRUE
  request$stream <- request$stream %||% new_stream(request$seed)
  if (is.null(request$skipped)) request$stream else .Call(wrap__skip_streams, request$stream, request$skipped)
}

note_chosen_signs <- function(request) {
  if (!isTRUE(request$chose_signs)) request$notes <- c(request$notes, list(chosen_signs_message(request$call)))
  request$chose_signs <- TRUE
}

note_progress <- function(request, finished) {
  if (!is.null(request$lease) && !file.exists(request$lease)) stop("the caller no longer waits for this worker")
  if (request$progress) show_progress(request, finished)
}

note_error <- function(request, error) request$failure <- list(failure = "condition", condition = error)
