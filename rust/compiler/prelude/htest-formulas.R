# Tests whose samples come from a formula. R evaluates their `data` twice, and uses the second value.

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
    return(list(response = .bare(unclass(response)[, 1L]), partner = .bare(unclass(response)[, 2L]), left = parts$left))
  }
  for (column in columns) if (.constant(NCOL(column)) != 1L) .refuse("A variable of this test is a matrix.")
  if (!is_alone) .factor_check_levels(columns[[2L]])
  group <- if (!is_alone) columns[[2L]]
  list(response = .htest_numbers(response), group = group, left = parts$left, right = parts$names)
}

# The two samples of `response ~ group`.
.htest_groups <- function(variables) {
  response <- variables$response
  group <- variables$group
  if (is.character(group)) group <- factor(group)
  code <- as.double(.bare(group))
  complete <- !is.na(response) & !is.na(code)
  seen <- .keep(code, complete)
  first <- .least(seen)
  second <- .greatest(seen)
  if (!(first < second) || .count(seen != first & seen != second) > 0L) {
    stop("grouping factor must have exactly 2 levels")
  }
  list(x = .keep(response, complete & code == first), y = .keep(response, complete & code == second))
}

# The labels of those two groups.
.htest_labels <- function(variables) {
  group <- variables$group
  if (is.character(group)) group <- factor(group)
  labels <- attr(group, "levels")
  if (.is_constant(labels) && length(labels) == 2L) return(labels)
  seen <- .keep(.bare(group) + 0L, !is.na(variables$response) & !is.na(.bare(group)))
  ends <- c(.least(seen), .greatest(seen))
  if (is.logical(group)) c("FALSE", "TRUE") else if (is.null(labels)) as.character(ends) else .values_at(labels, ends)
}

.htest_named <- function(result, variables, link = " by ") {
  result$data.name <- paste(c(variables$left, variables$right), collapse = link)
  result
}

# The dots in the formals' names keep an abbreviated option, such as `var = TRUE`, from matching them.
.htest_of_samples <- function(.variables, .test, ...) {
  result <- if (!is.null(.variables$group)) {
    groups <- .htest_groups(.variables)
    .test(x = groups$x, y = groups$y, ...)
  } else if (is.null(.variables$partner)) {
    .test(x = .variables$response, ...)
  } else {
    .test(x = .variables$response, y = .variables$partner, paired = TRUE, ...)
  }
  .htest_named(result, .variables)
}

.htest_check_pairing <- function(names) {
  if (.r_version() >= 404L && .count(names == "paired") > 0L) .refuse("From R 4.4 on, a formula takes no 'paired'.")
}

t.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_check_pairing(.argument_names(...))
  .t_test_variables(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action, TRUE), ...)
})

.t_test_variables <- function(.variables, ...) {
  result <- .htest_of_samples(.variables, t.test, ...)
  if (length(result$estimate) == 2L) {
    labels <- .htest_labels(.variables)
    names(result$estimate) <- paste("mean in group", labels)
    names(result$null.value) <- paste("difference in means between group", labels[1L], "and group", labels[2L])
  }
  result
}

wilcox.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_check_pairing(.argument_names(...))
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action, TRUE)
  .htest_of_samples(variables, wilcox.test, ...)
})

var.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_of_samples(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action), var.test, ...)
})

mood.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  .htest_of_samples(variables, stats::mood.test, ...)
})

ansari.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  .htest_of_samples(variables, stats::ansari.test, ...)
})

ks.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  result <- .htest_of_samples(variables, ks.test, ...)
  if (result$alternative != "two-sided") .refuse("ks.test() of a formula is compiled only for two sides.")
  result$data <- .unsupported("The data of ks.test() are not kept for a formula. Return the fields that you need.")
  result$response <- variables$left
  result$groups <- .htest_labels(variables)
  result
})

.htest_of_groups <- function(.variables, .test, ...) {
  .lm_no_extras(...)
  .htest_named(.test(.variables$response, .variables$group), .variables)
}

kruskal.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_of_groups(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action), kruskal.test, ...)
})

bartlett.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  .htest_of_groups(.htest_variables(formula, .repeated(data), .reader(subset, formula), na.action), bartlett.test, ...)
})

fligner.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  variables <- .htest_variables(formula, .repeated(data), .reader(subset, formula), na.action)
  .htest_of_groups(variables, stats::fligner.test, ...)
})

cor.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  parts <- .formula(formula)
  if (!is.null(parts$response) || length(parts$variables) != 2L) .refuse("cor.test() takes a formula like `~ u + v`.")
  given <- .model_data(.repeated(data))
  labels <- parts$names
  parts$response <- parts$variables[[1L]]
  parts$variables <- parts$variables[2L]
  parts$names <- labels[2L]
  columns <- .model_variables(parts, given, .reader(subset, formula), .model_na_action(na.action, given))
  .htest_named(cor.test(x = columns[[1L]], y = columns[[2L]], ...), list(left = labels), " and ")
})

# The test of `response ~ group | block`.
.htest_of_blocks <- function(.formula_given, .data, .subset, .action, .test, ...) {
  .lm_no_extras(...)
  parts <- .formula(.formula_given, NULL, "|")
  if (is.null(parts$response) || length(parts$variables) != 2L) .refuse("This test takes a formula like `y ~ a | b`.")
  columns <- .model_variables(parts, .model_data(.data), .subset, .action)
  if (.rarely(.model_gaps(columns) > 0L)) .leave_to_r("A design in blocks holds NA.")
  .htest_named(.test(columns[[1L]], columns[[2L]], columns[[3L]]), list(left = c(parts$left, parts$names)), " and ")
}

friedman.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  given <- .repeated(data)
  action <- .model_na_action(na.action, given)
  .htest_of_blocks(formula, given, .reader(subset, formula), action, stats::friedman.test, ...)
})

quade.test.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  given <- .repeated(data)
  action <- .model_na_action(na.action, given)
  .htest_of_blocks(formula, given, .reader(subset, formula), action, stats::quade.test, ...)
})
