# The body of a foreach loop as a function. In R all its iterations share one frame, which under `%do%` is the
# caller's, so an iteration can see what the last one assigned, and so can the functions and formulas made there.

foreach_task <- function(job, body, columns, n) {
  variables <- names(columns)
  if (!length(columns)) columns <- list(.iteration = seq_len(n))
  assigned <- union(variables, assigned_variables(body))
  sharing <- if (job$name == "%do%") sharing_frame(body, assigned, job$caller)
  # To read any other too early is an error on a device.
  has_value <- function(name) exists(name, job$caller) && !is.function(get(name, job$caller))
  carried <- Filter(has_value, intersect(read_before_assigned(body, variables, sharing$reads), assigned))
  problem <- if (length(carried)) {
    refusal(
      sprintf("The body may read `%s` before it assigns it, so an iteration may depend on the last.", carried[1L]),
      "Return the value and use `.combine`, or work on a copy that has another name."
    )
  } else if (length(sharing$apart)) {
    refusal(sprintf("`%s` reads a variable that the loop assigns.", sharing$apart[1L]), "Pass it as an argument.")
  }
  formals <- stats::setNames(rep(as.list(only_dots), length(columns)), names(columns))
  code <- if (length(sharing$definitions)) as.call(c(quote(`{`), sharing$definitions, body)) else body
  FUN <- if (is.null(problem)) as.function(c(formals, list(code)), job$caller) else in_one_frame(job, body)
  c(columns_task(job, FUN, columns), list(refusal = problem))
}

# For `.fallback = TRUE`.
in_one_frame <- function(job, body) {
  frame <- if (job$name == "%do%") job$caller else new.env(parent = job$caller)
  function(...) eval(body, list2env(list(...), frame))
}

assignment_target <- function(code) {
  while (is.call(code) && length(code) > 1L) code <- code[[2L]]
  if (is.symbol(code) || is.character(code)) as.character(code)
}

own_scopes <- c("function", "local", "quote", "replicate", "with", "within")

assigned_variables <- function(code) {
  if (!is.call(code) || is_call_of(code, own_scopes)) return(NULL)
  own <- if (is_call_of(code, c("<-", "=", "for"))) assignment_target(code[[2L]])
  unique(c(own, unlist(lapply(as.list(code), assigned_variables))))
}

# The names that code may read before it has surely assigned them. Using one of `reads` reads the names listed there.
read_before_assigned <- function(code, sure, reads) {
  found <- character()
  read <- function(names, sure) found <<- union(found, setdiff(c(names, unlist(reads[setdiff(names, sure)])), sure))
  # Each gives what is surely assigned afterwards.
  in_turn <- function(parts, sure) Reduce(function(sure, k) walk(parts[[k]], sure), seq_along(parts), sure)
  walk <- function(code, sure) {
    if (missing(code) || !is.call(code) || is_call_of(code, c("function", "::", ":::"))) {
      if (!missing(code)) read(setdiff(free_names(code, FALSE), ""), sure)
      return(sure)
    }
    parts <- as.list(code)
    switch(callee_name(code),
      "{" = , "(" = , suppressWarnings = , suppressMessages = in_turn(parts[-1L], sure),
      "<-" = , "=" = {
        sure <- walk(parts[[3L]], sure)
        if (is.call(parts[[2L]])) walk(parts[[2L]], sure)
        c(sure, assignment_target(parts[[2L]]))
      },
      "if" = {
        sure <- walk(parts[[2L]], sure)
        intersect(walk(parts[[3L]], sure), if (length(parts) > 3L) walk(parts[[4L]], sure) else sure)
      },
      "for" = {
        sure <- c(walk(parts[[3L]], sure), as.character(parts[[2L]]))
        walk(parts[[4L]], sure)
        sure
      },
      "repeat" = {
        walk(parts[[2L]], sure)
        steps <- if (is_call_of(parts[[2L]], "{")) as.list(parts[[2L]])[-1L] else parts[2L]
        may_leave <- vapply(steps, function(step) any(c("break", "next") %in% all.names(step)), NA)
        in_turn(steps[cumsum(may_leave) == 0], sure)
      },
      "$" = , "@" = walk(parts[[2L]], sure),
      {
        for (k in seq_along(parts)) walk(parts[[k]], sure)
        sure
      }
    )
  }
  walk(code, as.character(sure))
  found
}

# The functions and formulas that the body reaches, and that read what it assigns in the caller's frame: the variables
# that each `reads`, the `definitions` that make them anew in the body's own frame, and those that are made `apart`.
sharing_frame <- function(body, assigned, caller) {
  objects <- reached_code(setdiff(free_names(body, FALSE), assigned), assigned, caller)
  reads <- lapply(objects, function(object) intersect(object$names, c(assigned, names(objects))))
  repeat {
    wider <- lapply(reads, function(names) union(names, unlist(reads[names])))
    if (identical(wider, reads)) break
    reads <- wider
  }
  reads <- Filter(length, lapply(reads, intersect, assigned))
  is_here <- vapply(objects[names(reads)], `[[`, NA, "is_here")
  definitions <- lapply(names(reads)[is_here], function(name) call("<-", as.name(name), objects[[name]]$code))
  list(reads = reads, definitions = definitions, apart = names(reads)[!is_here])
}

# For each such object, its `code`, the `names` in it that lead to the caller's frame, and whether it was made there.
reached_code <- function(wanted, assigned, caller) {
  objects <- list()
  seen <- c("", "...", assigned)
  while (length(wanted <- setdiff(wanted, seen))) {
    name <- wanted[1L]
    seen <- c(seen, name)
    value <- tryCatch(get0(name, caller), error = function(error) NULL)
    is_formula <- inherits(value, "formula")
    if (!is_formula && !is_users_function(value)) next
    code <- if (is_formula) `attributes<-`(value, NULL) else call("function", formals(value), body(value))
    names <- names_reaching(free_names(code, FALSE), environment(value), caller)
    objects[[name]] <- list(code = code, names = names, is_here = identical(environment(value), caller))
    wanted <- c(wanted, names)
  }
  objects
}

# Those of the names that R, looking from `scope`, seeks in `frame`.
names_reaching <- function(names, scope, frame) {
  while (!identical(scope, frame)) {
    if (is.null(scope) || isNamespace(scope) || identical(scope, emptyenv())) return(NULL)
    names <- setdiff(names, names(scope))
    scope <- parent.env(scope)
  }
  names
}
