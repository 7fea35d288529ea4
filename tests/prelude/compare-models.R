# Runs the same call on the prelude and on R, and compares all but what the prelude marks as not provided.

source("load.R", local = TRUE)
# R's own ranks and sorts stand in for the prelude's, whose models are slow.
prelude <- load_prelude(
  c("htest", "linear", "models", "solvers", "distribution", "special", "interpolation", "operands")
)
prelude$.known_scalar <- function(x) length(x) == 1L
helpers <- load_prelude(c(
  "factors", "sets", "sorting", "merging", "selection", "cumulative", "tables", "moment", "missing", "binning", "series"
))
for (name in grep("^[.]", names(helpers), value = TRUE)) prelude[[name]] <- helpers[[name]]

# The value `ours`, with its stand-ins filled from what R gave.
fill_gaps <- function(ours, theirs) {
  if (inherits(ours, "prelude_unsupported")) return(theirs)
  if (is.character(ours) && any(grepl("unknown", ours, fixed = TRUE))) return(theirs)
  if (is.list(ours) && is.list(theirs) && length(ours) == length(theirs)) {
    for (i in seq_along(ours)) ours[i] <- list(fill_gaps(ours[[i]], theirs[[i]]))
  }
  if (!is.null(ours)) attr(ours, "formula_parts") <- NULL
  for (name in setdiff(intersect(names(attributes(ours)), names(attributes(theirs))), "dim")) {
    attr(ours, name) <- fill_gaps(attr(ours, name), attr(theirs, name))
  }
  ours
}

model_outcome <- function(call, env) {
  warnings <- character()
  value <- withCallingHandlers(
    tryCatch(eval(call, env), error = function(e) {
      # The estimated condition number is only ever shown by R.
      list(error = sub("number = .*", "", conditionMessage(e)))
    }),
    warning = function(w) {
      warnings <<- union(warnings, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warnings = warnings)
}

kinds <- function(x) if (is.list(x)) lapply(unclass(x), kinds) else list(typeof(x), if (is.double(x)) which(is.nan(x)))

expect_like_r <- function(..., tolerance = 1e-10) {
  caller <- parent.frame()
  public <- list2env(as.list(prelude), parent = caller)
  for (call in as.list(substitute(list(...)))[-1]) {
    theirs <- model_outcome(call, new.env(parent = caller))
    ours <- fill_gaps(model_outcome(call, new.env(parent = public)), theirs)
    label <- deparse1(call)
    testthat::expect_equal(ours, theirs, tolerance = tolerance, label = label)
    testthat::expect_true(identical(kinds(ours), kinds(theirs)), label = paste("types of", label))
  }
}
