# gpuize() for base R's loops. The other families use these adapters for their own forms of them.

base_family <- function() {
  list(
    loops = list(
      lapply = adapt_lapply, sapply = adapt_sapply, vapply = adapt_vapply, mapply = adapt_mapply, Map = adapt_map,
      .mapply = adapt_dot_mapply, apply = adapt_apply, replicate = adapt_replicate, tapply = adapt_tapply,
      by = adapt_by, eapply = adapt_eapply, rapply = adapt_rapply, outer = adapt_outer
    ),
    forwards = function(name) if (name == "Map") "mapply"
  )
}

adapt_lapply <- function(job, X, FUN, further) run_job(job, sapply_task(X, function_of(job, "FUN"), FALSE, FALSE))

adapt_sapply <- function(job, X, FUN, further, simplify, USE.NAMES) {
  run_job(job, sapply_task(X, function_of(job, "FUN"), simplify, USE.NAMES))
}

adapt_vapply <- function(job, X, FUN, FUN.VALUE, further, USE.NAMES) {
  # Not every package's form names its result after strings. An empty call tells, and starts nothing.
  if (job$package != "base" && is.character(X) && is.null(names(job$f(character(), identity, "")))) X <- as.list(X)
  run_job(job, vapply_task(X, function_of(job, "FUN"), FUN.VALUE, USE.NAMES))
}

adapt_mapply <- function(job, FUN, further, MoreArgs, SIMPLIFY, USE.NAMES) {
  # Some packages' forms reject an empty argument among others.
  if (any(lengths(further) == 0L) && any(lengths(further) > 0L)) do.call(job$f, c(list, further), quote = TRUE)
  run_job(job, mapply_task(function_of(job, "FUN"), further, MoreArgs, SIMPLIFY, USE.NAMES, job$call))
}

adapt_map <- function(job, f, further, MoreArgs, USE.NAMES) {
  run_job(job, mapply_task(function_of(job, "f"), further, MoreArgs, FALSE, USE.NAMES, job$call))
}

adapt_dot_mapply <- function(job, FUN, dots, MoreArgs) {
  run_job(job, mapply_task(function_of(job, "FUN"), dots, MoreArgs, FALSE, FALSE, job$call))
}

adapt_apply <- function(job, X, MARGIN, FUN, further, simplify = TRUE) {
  run_job(job, apply_task(X, MARGIN, function_of(job, "FUN"), simplify, job$call))
}

adapt_replicate <- function(job, n, expr, simplify) {
  FUN <- eval(call("function", only_dots, code_of(job, "expr")), job$caller)
  run_job(job, replicate_task(n, FUN, simplify, job$call))
}

adapt_tapply <- function(job, X, INDEX, FUN, further, default, simplify) {
  if (is.null(FUN)) stop_argument("Without `FUN`, tapply() has nothing to run on a device.", job$call)
  loop <- function(f) tapply(X, INDEX, f, default = default, simplify = simplify)
  in_two_passes(job, function_of(job, "FUN"), loop, isTRUE(simplify))
}

adapt_by <- function(job, data, INDICES, FUN, further, simplify) {
  loop <- function(f) by(data, INDICES, f, simplify = simplify)
  result <- in_two_passes(job, function_of(job, "FUN"), loop, isTRUE(simplify))
  # The result records how it was asked for, unless one method has handed a matrix on to another.
  made <- attr(result, "call")
  if (!identical(made$data, quote(data))) return(`attr<-`(result, "call", replace(made, "FUN", list(quote(FUN)))))
  if (!is.list(INDICES)) names(dimnames(result)) <- deparse(code_of(job, "INDICES"))[1L]
  asked <- match.call(job$f, job$call, envir = job$caller)
  asked[[1L]] <- as.name(sub("^by", job$name, as.character(made[[1L]])))
  `attr<-`(result, "call", asked)
}

adapt_eapply <- function(job, env, FUN, further, all.names, USE.NAMES) {
  loop <- function(f) eapply(env, f, all.names = all.names, USE.NAMES = USE.NAMES)
  in_two_passes(job, function_of(job, "FUN"), loop, FALSE)
}

adapt_rapply <- function(job, object, f, classes, deflt, how, further) {
  loop <- function(f) rapply(object, f, classes, deflt, how)
  in_two_passes(job, function_of(job, "f"), loop, identical(how[1L], "unlist"))
}
