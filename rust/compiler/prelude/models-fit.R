# Least-squares fits, and the design matrix of a formula.

I <- function(x) {
  class(x) <- c("AsIs", attr(x, "class"))
  x
}

# A term's columns and their names. Factors take R's default treatment contrasts.
.model_term <- function(value, label, intercept) {
  if (is.logical(value) && !is.matrix(value) && intercept) {
    return(list(values = as.double(.bare(value)), labels = paste0(label, "TRUE")))
  }
  if (class(value)[1L] == "factor" && intercept && is.null(attr(value, "contrasts"))) {
    levels <- .constant(attr(value, "levels"))
    if (length(levels) < 2L) stop("contrasts can be applied only to factors with 2 or more levels")
    marks <- .generate_matrix(length(value), length(levels) - 1L, function(i, j) as.double(.at(value, i) == j + 1L))
    return(list(values = .bare(marks), labels = paste0(label, levels[-1L])))
  }
  if (!is.numeric(value) || length(dim(value)) > 2L) {
    .refuse("A model's terms must be numeric or, beside an intercept, logical or unordered factors.")
  }
  width <- .constant(NCOL(value))
  if (width > 1L) label <- paste0(label, if (is.null(colnames(value))) seq_len(width) else .constant(colnames(value)))
  list(values = as.double(.bare(value)), labels = label)
}

.model_design <- function(parts, columns, n) {
  values <- if (parts$intercept) .generate(n, function(i) 1)
  labels <- if (parts$intercept) "(Intercept)"
  assign <- if (parts$intercept) 0L
  coded <- FALSE
  k <- 0L
  for (column in columns) {
    k <- k + 1L
    if (NROW(column) != n) stop(paste0("variable lengths differ (found for '", parts$labels[k], "')"))
    term <- .model_term(column, parts$labels[k], parts$intercept)
    coded <- coded || !is.numeric(column)
    values <- c(values, term$values)
    labels <- c(labels, term$labels)
    assign <- c(assign, rep(k, length(term$labels)))
  }
  if (is.null(values)) .refuse("A model without coefficients is not compiled.")
  dim(values) <- c(n, length(labels))
  list(x = values, labels = labels, assign = assign, coded = coded)
}

.model_row_names <- function(data, response, n) {
  if (inherits(data, "data.frame")) {
    if (.rarely(nrow(data) != n)) .leave_to_r("The variables of a model do not have one value for each row of data.")
    rownames(data)
  } else if (is.null(.linear_row_names(response))) {
    as.character(seq_len(n))
  } else {
    labels <- .linear_row_names(response)
    if (anyDuplicated(labels) > 0L) .unknown_strings(n) else labels
  }
}

# The response, design matrix and weights of a formula, without the rows that hold NA.
.model_frame <- function(parts, data, weights) {
  response <- parts$response(data)
  if (!(is.numeric(response) || is.logical(response)) || NCOL(response) != 1L) {
    .refuse("A model is compiled only for one numeric response.")
  }
  n <- length(response)
  columns <- lapply(parts$terms, function(term) term(data))
  design <- .model_design(parts, columns, n)
  x <- design$x
  y <- as.double(.bare(response))
  rows <- .model_row_names(data, response, n)
  weights <- if (!is.null(weights)) .bare(weights)
  if (!is.null(weights) && length(weights) != n) stop("variable lengths differ (found for '(weights)')")
  omitted <- NULL
  complete <- TRUE
  if (.rarely(anyNA(x) || anyNA(y) || anyNA(weights))) {
    complete <- !is.na(y) & rowSums(is.na(x)) == 0
    if (!is.null(weights)) complete <- complete & !is.na(weights)
    omitted <- setNames(which(!complete), rows[!complete])
    class(omitted) <- "omit"
    x <- x[complete, , drop = FALSE]
    y <- y[complete]
    rows <- rows[complete]
    weights <- weights[complete]
  }
  for (column in columns) {
    if (inherits(column, "factor")) {
      counts <- tabulate(.bare(column)[complete], length(attr(column, "levels")))
      if (.rarely(.least(counts) == 0L)) .leave_to_r("A level of a model's factor has no observations.")
    }
  }
  parts$levels <- lapply(columns, function(column) attr(column, "levels"))
  dimnames(x) <- list(rows, design$labels)
  attr(x, "assign") <- design$assign
  list(x = x, y = setNames(y, rows), weights = weights, omitted = omitted, coded = design$coded, parts = parts)
}

.lm_least_squares <- function(x, y, root_weights, tol, singular.ok) {
  if (!is.matrix(x)) stop("'x' must be a matrix")
  if (NCOL(y) != 1L) .refuse("A model is compiled only for one numeric response.")
  a <- .linear_matrix(x)
  right <- .linear_matrix(y)
  n <- nrow(a)
  p <- ncol(a)
  if (n == 0L) stop("0 (non-NA) cases")
  if (.rarely(p == 0L)) .leave_to_r("A model has no coefficients.")
  if (nrow(right) != n) stop("incompatible dimensions")
  if (!is.null(root_weights)) {
    a <- a * root_weights
    right <- right * root_weights
  }
  if (.count(!is.finite(a)) > 0L) stop("NA/NaN/Inf in 'x'")
  if (.count(!is.finite(right)) > 0L) stop("NA/NaN/Inf in 'y'")
  factors <- .qr_factor(a, tol)
  # Full rank is the rule, and with it the sizes downstream stay known.
  rank <- if (.rarely(factors$rank < p)) factors$rank else p
  if (!singular.ok && rank < p) stop("singular fit encountered")
  qr <- list(qr = .qr_labelled(factors, x), qraux = factors$qraux, pivot = factors$pivot, tol = tol, rank = rank)
  class(qr) <- "qr"
  effects <- .qr_reflect(factors, right, TRUE)
  labels <- if (is.null(colnames(x))) paste0("x", seq_len(.constant(p))) else colnames(x)
  residuals <- .bare(.qr_project(factors, effects, FALSE))
  if (!is.null(root_weights)) residuals <- residuals / root_weights
  list(
    coefficients = setNames(.bare(.qr_coefficients(factors, effects)), labels),
    residuals = setNames(residuals, .linear_row_names(y)),
    effects = setNames(.bare(effects), .generate(n, function(i) if (i <= rank) .at(labels, .at(qr$pivot, i)) else "")),
    rank = rank, fitted.values = setNames(.bare(y) - residuals, .linear_row_names(y)), assign = attr(x, "assign"),
    qr = qr, df.residual = n - rank
  )
}

.lm_check_options <- function(has_offset, method, extra) {
  if (has_offset) .refuse("'offset' is not compiled.", "Subtract it from the response.")
  if (method != "qr" || extra > 0L) .refuse("A linear model is compiled only with its documented arguments.")
}

lm.fit <- function(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  .lm_least_squares(x, y, NULL, tol, singular.ok)
}

lm.wfit <- function(x, y, w, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .lm_check_options(!is.null(offset), method, ...length())
  if (!is.null(names(w)) || !is.null(dim(w))) .refuse("Weights must be a plain vector here.")
  if (length(w) != NROW(x)) stop("incompatible dimensions")
  if (.count(is.na(w) | w < 0) > 0L) stop("missing or negative weights not allowed")
  if (.rarely(.count(w == 0) > 0L)) .leave_to_r("A model has a weight of zero.")
  fit <- .lm_least_squares(x, y, sqrt(w), tol, singular.ok)
  list(
    coefficients = fit$coefficients, residuals = fit$residuals, fitted.values = fit$fitted.values,
    effects = fit$effects, weights = w, rank = fit$rank, assign = fit$assign, qr = fit$qr, df.residual = fit$df.residual
  )
}

# Lazy, so that an argument which R would look up in `data` is refused before it is looked up elsewhere.
lm <- .lazy(function(formula, data, subset, weights, na.action, method = "qr", model = TRUE, x = FALSE, y = FALSE,
                     qr = TRUE, singular.ok = TRUE, contrasts = NULL, offset, ...) {
  if (!missing(data) && !missing(weights)) {
    .refuse("lm() is not compiled with both 'data' and 'weights'.", "Name the columns in full, as in d$y ~ d$x.")
  }
  .lm_check_options(!missing(offset), method, !is.null(contrasts))
  data <- .htest_frame(if (!missing(data)) data, !missing(subset) || !missing(na.action))
  frame <- .model_frame(.formula(formula), data, if (!missing(weights)) weights)
  fit <- if (is.null(frame$weights)) {
    lm.fit(frame$x, frame$y, singular.ok = singular.ok, ...)
  } else {
    lm.wfit(frame$x, frame$y, frame$weights, singular.ok = singular.ok, ...)
  }
  if (frame$coded) attr(fit$qr$qr, "contrasts") <- .unsupported("The contrasts of a model are not compiled.")
  fit$na.action <- frame$omitted
  absent <- .unsupported("The call, terms, levels, contrasts and frame of a model are not compiled.")
  if (frame$coded) fit$contrasts <- absent
  if (length(frame$parts$terms) > 0L) fit$xlevels <- absent
  fit$call <- absent
  fit$terms <- absent
  if (model) fit$model <- absent
  if (x) fit$x <- if (frame$coded) absent else frame$x
  if (y) fit$y <- frame$y
  if (!qr) fit$qr <- NULL
  attr(fit, "formula_parts") <- frame$parts
  class(fit) <- "lm"
  fit
})
