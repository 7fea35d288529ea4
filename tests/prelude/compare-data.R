# Compares the data functions of the prelude with R's own.

source("load.R", local = TRUE)

# The type of an empty `.generate()` comes from a trial call, in which every cell that is read must seem to exist.
load_with_typed_empties <- function() {
  library <- load_prelude()
  state <- new.env()
  state$trials <- 0
  library$.at <- function(x, ...) {
    if (state$trials == 0) model_at(x, ...) else if (length(x)) .subset2(x, 1L) else as.vector(1, typeof(x))
  }
  library$.generate <- function(n, f) {
    if (n > 0) return(model_generate(n, f))
    state$trials <- state$trials + 1
    on.exit(state$trials <- state$trials - 1)
    model_generate(n, f)
  }
  library
}

prelude <- load_with_typed_empties()

# With every length known, the prelude takes its paths for short vectors.
unrolled <- load_with_typed_empties()
unrolled$.is_constant <- function(x) TRUE

plain_message <- function(condition) chartr("\u2018\u2019", "''", conditionMessage(condition))

outcome <- function(expr, env) {
  warnings <- character()
  value <- withCallingHandlers(
    tryCatch(eval(expr, env), error = function(e) list(error = plain_message(e))),
    warning = function(w) {
      warnings <<- union(warnings, plain_message(w))
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warnings = warnings)
}

# As the runtime reads them. R has turned the fractions that stand for copies of a row into text.
spelled_rows <- function(rows) {
  is_copy <- grepl("[.][0-9]{9}", rows)
  numbers <- as.numeric(rows[is_copy])
  earlier <- round(numbers %% 1 * 2^21) - 1
  replace(as.character(rows), is_copy, paste0(floor(numbers), ifelse(earlier > 0, paste0(".", earlier), "")))
}

# A value as nested plain lists, which shows NaN apart from NA, and row names as strings.
spelled_out <- function(x) {
  extras <- attributes(x)
  if (is.data.frame(x)) extras$row.names <- spelled_rows(extras$row.names)
  attributes(x) <- NULL
  list(
    type = typeof(x), values = if (is.list(x)) lapply(x, spelled_out) else x, nan = if (is.double(x)) is.nan(x),
    attributes = lapply(extras[sort(names(extras))], spelled_out)
  )
}

# Takes R's string wherever the prelude has an unknown one.
fill_unknown <- function(ours, theirs) {
  if (length(ours) != length(theirs)) return(ours)
  if (is.character(ours) && is.character(theirs)) ours[ours %in% "<unknown>"] <- theirs[ours %in% "<unknown>"]
  if (is.list(ours) && is.list(theirs)) ours[] <- Map(fill_unknown, ours, theirs)
  ours
}

expect_same_call <- function(ours, theirs, data, tolerance = 1e-13, libraries = list(prelude, unrolled)) {
  expected <- spelled_out(outcome(theirs, list2env(data, parent = globalenv())))
  for (library in libraries) {
    actual <- fill_unknown(spelled_out(outcome(ours, list2env(data, parent = library))), expected)
    same <- identical(actual, expected) || isTRUE(all.equal(actual, expected, tolerance = tolerance))
    testthat::expect(same, if (same) "" else paste(
      deparse1(ours), "with", substr(deparse1(data[intersect(names(data), all.vars(ours))]), 1, 200),
      "\n  gives", substr(deparse1(outcome(ours, list2env(data, parent = library))), 1, 400),
      "\n  R has", substr(deparse1(outcome(theirs, list2env(data, parent = globalenv()))), 1, 400)
    ))
  }
}

#' Each expression has the same value, attributes, warnings and error under the prelude as in R.
expect_as_r <- function(..., libraries = list(prelude, unrolled), tolerance = 1e-13) {
  for (expr in as.list(substitute(list(...)))[-1]) {
    data <- mget(all.vars(expr), parent.frame(), ifnotfound = list(function(name) sum), inherits = TRUE)
    expect_same_call(expr, expr, Filter(Negate(is.function), data), tolerance, libraries)
  }
}

awkward_vectors <- list(
  numeric(), integer(), 2.5, NA_real_, c(3L, NA, 1L, 3L), c(TRUE, NA, FALSE, TRUE), c(a = 2, b = 1, c = 2),
  c(2, NaN, 0, NA, -Inf, -0, Inf, 2, NA), (1:40 * 37L) %% 11L, c(5, 5, 5, 5)
)
