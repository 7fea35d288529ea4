# gpuize() for outer(). R calls FUN once, on whole vectors, and nothing says that it treats their cells apart. So that
# call is one element, whose vector operations the device shares out. Only what Vectorize() made is known to be a loop.

adapt_outer <- function(job, X, Y, FUN, further) {
  if (identical(FUN, "*")) {
    # R has its own complaints about this case.
    if (length(further)) do.call(outer, c(list(1, 1, "*"), further), quote = TRUE)
    f <- function(x, y) 1 * as.vector(x) * as.vector(y)
  } else {
    f <- function_of(job, "FUN")
  }
  outer(X, Y, function(x, y) {
    if (is_vectorized(f)) return(run_job(job, vectorized_task(job, f, c(list(x, y), further))))
    refuse_options(job, c(".on_error", ".reduce"), "to outer() unless `FUN` comes from Vectorize()")
    run_job(job, columns_task(job, f, list(list(x), list(y)), further))[[1L]]
  })
}

is_vectorized <- function(f) typeof(f) == "closure" && identical(body(f), body(Vectorize(function(x) x)))

vectorized_task <- function(job, f, arguments) {
  made <- mget(c("FUN", "vectorize.args", "SIMPLIFY", "USE.NAMES"), environment(f), inherits = TRUE)
  matched <- as.list(with_argument_errors(job$call, match.call(f, as.call(c(quote(FUN), arguments)))))[-1L]
  varies <- (names(matched) %||% character(length(matched))) %in% made$vectorize.args
  mapply_task(made$FUN, matched[varies], matched[!varies], made$SIMPLIFY, made$USE.NAMES, job$call)
}
