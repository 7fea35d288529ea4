# Tests whose samples come from a formula. R evaluates their `data` twice, and uses the second value.

.htest_check_groups <- function(group) {
  if (is.factor(group) && .rarely(anyNA(levels(group)))) .leave_to_r("A group of a test has NA as a level.")
}

# The sides of `response ~ group`. A test that `may_be_alone` also takes `response ~ 1` and `Pair(x, y) ~ 1`.
.htest_variables <- function(formula, data, subset, na.action, may_be_alone = FALSE) {
  parts <- .formula(formula)
  is_alone <- may_be_alone && length(parts$variables) == 0L && parts$intercept
  if (is.null(parts$response) || !(is_alone || (length(parts$variables) == 1L && length(parts$terms) == 1L))) {
    .refuse("This test is compiled for a formula of the form `response ~ group`.")
  }
  columns <- .model_variables(parts, .model_data(data), subset, .model_na_action(na.action, data))
  response <- columns[[1L]]
  if (is_alone && startsWith(parts$left, "Pair(") && is.matrix(response)) {
    return(list(response = .bare(unclass(response)[, 1L]), partner = .bare(unclass(response)[, 2L])))
  }
  for (column in columns) if (.constant(NCOL(column)) != 1L) .refuse("A variable of this test is a matrix.")
  if (!is_alone) .htest_check_groups(columns[[2L]])
  list(response = .htest_numbers(response), group = if (!is_alone) columns[[2L]])
}

# The two samples of `response ~ group`, and the groups' labels where they are known while compiling.
.htest_groups <- function(variables) {
  response <- variables$response
  group <- variables$group
  if (is.character(group)) group <- factor(group)
  labels <- attr(group, "levels")
  code <- as.double(.bare(group))
  complete <- !is.na(response) & !is.na(code)
  seen <- .keep(code, complete)
  first <- .least(seen)
  second <- .greatest(seen)
  if (!(first < second) || .count(seen != first & seen != second) > 0L) {
    stop("grouping factor must have exactly 2 levels")
  }
  list(
    x = .keep(response, complete & code == first), y = .keep(response, complete & code == second),
    labels = if (.is_constant(labels) && length(labels) == 2L) labels
  )
}

# The dots in the formals' names keep an abbreviated option, such as `var = TRUE`, from matching them.
.htest_alone <- function(.variables, .test, ...) {
  if (is.null(.variables$partner)) return(.test(x = .variables$response, ...))
  .test(x = .variables$response, y = .variables$partner, paired = TRUE, ...)
}

.htest_check_pairing <- function(names) {
  if (.r_version() >= 404L && .count(names == "paired") > 0L) .refuse("From R 4.4 on, a formula takes no 'paired'.")
}

t.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_check_pairing(.argument_names(...))
  .t_test_variables(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action, TRUE), ...)
})

.t_test_variables <- function(.variables, ...) {
  if (is.null(.variables$group)) return(.htest_alone(.variables, t.test, ...))
  groups <- .htest_groups(.variables)
  result <- t.test(x = groups$x, y = groups$y, ...)
  if (length(result$estimate) == 2L) {
    labels <- groups$labels
    names(result$estimate) <- if (is.null(labels)) .unknown_strings(2L) else paste("mean in group", labels)
    names(result$null.value) <- if (is.null(labels)) {
      .unknown_strings(1L)
    } else {
      paste("difference in means between group", labels[1L], "and group", labels[2L])
    }
  }
  result
}

wilcox.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_check_pairing(.argument_names(...))
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action, TRUE)
  if (is.null(variables$group)) return(.htest_alone(variables, wilcox.test, ...))
  groups <- .htest_groups(variables)
  wilcox.test(x = groups$x, y = groups$y, ...)
})

var.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  groups <- .htest_groups(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action))
  var.test(x = groups$x, y = groups$y, ...)
})

kruskal.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  if (...length() > 0L) .refuse("kruskal.test() is compiled without further arguments.")
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  kruskal.test(variables$response, variables$group)
})

bartlett.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  if (...length() > 0L) .refuse("bartlett.test() is compiled without further arguments.")
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  bartlett.test(variables$response, variables$group)
})

cor.test.formula <- .lazy(function(formula, data, subset, na.action, ...) {
  .refuse("cor.test() is not compiled for a formula.", "Pass two vectors.")
})

ks.test.formula <- .lazy(function(formula, data, subset, na.action, ...) {
  .refuse("ks.test() is not compiled for a formula.", "Pass two vectors.")
})
