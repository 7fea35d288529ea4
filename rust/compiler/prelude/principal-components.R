# princomp(), and the formula forms of it and of prcomp(), whose default method compiles from its source.

# The numeric columns that a one-sided formula names, and the rows that were left out for NA.
.components_frame <- function(formula, data, subset, action) {
  parts <- .formula(formula, names(data))
  if (!is.null(parts$response)) stop("response not allowed in formula")
  if (action == "na.exclude") .refuse("Principal components are not compiled with na.exclude.", "Use na.omit.")
  frame <- .model_frame(parts, data, list(subset = subset), action)
  if (frame$coded) stop("PCA applies only to numerical variables")
  x <- .model_matrix_of(frame)
  list(x = x[, seq_len(ncol(x) - parts$intercept) + parts$intercept, drop = FALSE], omitted = frame$omitted)
}

.components_call <- function() .unsupported("Principal components hold their call. Return the fields that you need.")

prcomp.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .components_frame(formula, data, if (!missing(subset)) .reader(subset, formula), action)
  result <- prcomp(frame$x, ...)
  result$call <- .components_call()
  result$na.action <- frame$omitted
  result
})

princomp.formula <- .lazy(function(formula, data = NULL, subset, na.action, ...) {
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .components_frame(formula, data, if (!missing(subset)) .reader(subset, formula), action)
  result <- princomp(frame$x, ...)
  result$na.action <- frame$omitted
  result
})

#' @generic @takes data.frame @forces x
princomp <- function(x, cor = FALSE, scores = TRUE, covmat = NULL, subset, fix_sign = TRUE, ...) {
  if (!is.null(covmat) || ...length() > 0L) .refuse("princomp() is not compiled with 'covmat'.", "Use eigen().")
  known <- if (!fix_sign) .by_r("stats::princomp", x, cor, scores, subset = subset, fix_sign = FALSE)
  if (!is.null(known)) return(known)
  if (length(dim(x)) == 1L) .leave_to_r("princomp() got an array of one dimension.")
  x <- as.matrix(.matrix_if_frame(x))
  if (!missing(subset)) x <- x[subset, , drop = FALSE]
  a <- .linear_matrix(x)
  n <- nrow(a)
  if (n < ncol(a)) stop("'princomp' can only be used with more units than variables")
  if (.count(!is.finite(a)) > 0L) stop("'x' must contain finite values only")
  if (n < 2L || ncol(a) == 0L) .leave_to_r("princomp() got one row, or no column.")
  centre <- .moment_by_column(a, .moment_mean)
  a <- .generate_matrix(n, ncol(a), function(i, j) .at(a, i, j) - .at(centre, j))
  scales <- .moment_by_column(a, function(column) if (cor) .quietly(sqrt(.sum(column^2, n))) else 1)
  if (.count(scales == 0) > 0L) .leave_to_r("A variable is constant, so rounding decides whether it can be scaled.")
  a <- .scaled_columns(a, 1 / scales)
  found <- .eigen_symmetric(crossprod(a) / n)
  if (.least(found$values) < -4 * .epsilon() * .at(found$values, 1L)) .leave_to_r("A variance came out below zero.")
  signs <- if (fix_sign) ifelse(found$vectors[1L, ] < 0, -1, 1) else .column_signs(found$vectors)
  labels <- paste0("Comp.", seq_len(ncol(a)))
  loadings <- .scaled_columns(found$vectors, signs)
  points <- if (scores) .with_dimnames(a %*% loadings, rownames(x), labels)
  dimnames(loadings) <- list(colnames(x), labels)
  class(loadings) <- "loadings"
  result <- list(
    sdev = .with_names(.quietly(sqrt(pmax(found$values, 0))), labels), loadings = loadings,
    center = .with_names(centre, colnames(x)), scale = .with_names(scales, colnames(x)), n.obs = n, scores = points,
    call = .components_call()
  )
  class(result) <- "princomp"
  result
}
