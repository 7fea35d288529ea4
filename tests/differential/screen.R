# Finds the inputs on which a program has one right answer. R does not say whether NA or NaN comes of combining the
# two, its sums depend on the platform's long double, and its complex infinities on the C compiler. A program may also
# grow without bound.

# The program's own handlers may catch the error, so it is noted too.
noted <- new.env()
unspecified <- function() {
  noted$unspecified <- TRUE
  stop("R has no one answer")
}

mixes_missing <- function(values) any(is.nan(values)) && any(is.na(values) & !is.nan(values))

is_ill_conditioned <- function(values) {
  sizes <- abs(values[is.finite(values) & values != 0])
  infinite <- any(is.infinite(values)) && anyNA(values)
  infinite || (length(sizes) > 1L && (max(sizes) > 1e100 || max(sizes) > 1e10 * min(sizes)))
}

# A version of the function called `name` that first shows `objects_to` the numbers among its arguments.
watched <- function(name, objects_to) {
  original <- get(name)
  function(...) {
    numbers <- Filter(function(argument) is.numeric(argument) || is.logical(argument), list(...))
    is_infinite_complex <- function(argument) is.complex(argument) && !all(is.finite(argument))
    if (any(vapply(list(...), is_infinite_complex, NA))) unspecified()
    if (objects_to(as.double(unlist(numbers, use.names = FALSE)))) unspecified()
    original(...)
  }
}

# What R 4.2 makes of a negative subscript of a matrix in `[[` differs from one run to the next.
watched_extract <- function(x, ...) {
  is_negative <- function(subscript) is.numeric(subscript) && any(subscript < 0, na.rm = TRUE)
  if (...length() > 1L && any(vapply(list(...), is_negative, NA))) unspecified()
  x[[...]]
}

# R 4.2 reads past the end of one sorted integer, and so at times finds it twice.
watched_any_duplicated <- function(x) if (is.integer(x) && length(x) == 1L) unspecified() else anyDuplicated(x)

# A vector that grows to 20 cells or more gets spare room. If it is made an array and grows into that room, R before 4.6
# leaves it a `dim` that no longer fits. Watching copies the vector, so its length has to stand for it.
watched_replacement <- function(name) {
  original <- get(name)
  function(x, ...) {
    replaced <- original(x, ...)
    if (length(replaced) > max(length(x), 19L) && getRversion() < "4.6") {
      if (is.array(x) && length(x) %in% noted$grown_to) unspecified()
      noted$grown_to <- union(noted$grown_to, length(replaced))
    }
    replaced
  }
}

watchers <- local({
  watch <- function(names, objects_to) sapply(names, watched, objects_to, simplify = FALSE)
  is_huge <- function(values) any(is.finite(values) & abs(values) > 2^52)
  sums <- c("sum", "mean", "cumsum", "prod", "var", "colSums", "rowMeans", "%*%", "crossprod")
  list2env(parent = globalenv(), c(
    list("[[" = watched_extract, anyDuplicated = watched_any_duplicated),
    sapply(c("[<-", "[[<-"), watched_replacement),
    watch(c("+", "-", "*", "/", "^", "diff", "outer", "cummax", "cummin", "complex"), mixes_missing),
    watch(c("%%", "%/%"), function(values) mixes_missing(values) || is_huge(values)),
    watch(sums, function(values) mixes_missing(values) || is_ill_conditioned(values)),
    watch(c("c", "rep", "append"), function(values) length(values) > 100L * length(fixed_inputs$z))
  ))
})

as_function <- function(program, scope) {
  inputs <- c(names(varying_inputs), names(fixed_inputs))
  as.function(c(stats::setNames(rep(as.list(formals(function(input) NULL)), length(inputs)), inputs), program), scope)
}

# The call of `FUN` on some rows of the inputs. With `which`, that comes first, and is zero for the `idle` rows.
call_on_rows <- function(FUN, rows, which = NULL, idle = integer()) {
  chosen <- if (!is.null(which)) list(which = c(rep(which, length(rows)), integer(length(idle))))
  varying <- c(chosen, lapply(varying_inputs, `[`, c(rows, idle)))
  as.call(c(quote(gpuMapply), FUN, varying, list(MoreArgs = fixed_inputs, .seed = rows[1L])))
}

is_specified <- function(program, rows) {
  setTimeLimit(cpu = 1)
  on.exit(setTimeLimit())
  noted$unspecified <- FALSE
  noted$grown_to <- integer()
  started <- proc.time()[[1L]]
  error <- harness$observe(call_on_rows(as_function(program, watchers), rows), harness$reference_api)$error
  exhausted <- !is.null(error) && grepl("time limit|memory|allocate|stack|too deeply", conditionMessage(error))
  !noted$unspecified && !exhausted && proc.time()[[1L]] - started < 0.9
}
