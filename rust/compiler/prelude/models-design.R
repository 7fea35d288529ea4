# From the variables of a model to its design matrix.

# A variable's columns, and what follows its name in their labels. Factors take contrasts unless `full`.
.model_block <- function(column, name, full) {
  if (!.model_is_coded(column)) {
    if (!is.numeric(column) || length(dim(column)) > 2L) .refuse("A model's terms must be numbers, factors or text.")
    if (!is.matrix(column) || (.is_constant(ncol(column)) && ncol(column) == 1L)) {
      return(list(x = .linear_matrix(.bare(column)), name = name))
    }
    suffixes <- if (is.null(colnames(column))) as.character(seq_len(ncol(column))) else colnames(column)
    if (!.is_constant(ncol(column)) && ncol(column) == 1L) .at(suffixes, 1L) <- ""
    return(list(x = .linear_matrix(unclass(column)), name = name, suffixes = suffixes))
  }
  contrasts <- .model_contrasts_of(column)
  if (!.model_knows_contrasts(contrasts) || is.matrix(column)) {
    .refuse(
      "A model is compiled only for factors with R's own contrasts, or with a matrix of them.",
      "Write contrasts(g) <- my_contrasts(3)."
    )
  }
  if (is.character(column)) column <- factor(.bare(column))
  labels <- if (is.logical(column)) c("FALSE", "TRUE") else levels(column)
  codes <- .bare(column) + is.logical(column)
  if (length(labels) < 2L) stop("contrasts can be applied only to factors with 2 or more levels")
  if (!full) return(c(.model_coding(contrasts, codes, labels), list(name = name)))
  x <- .generate_matrix(length(codes), length(labels), function(i, j) as.double(.at(codes, i) == j))
  list(x = x, name = name, suffixes = labels)
}

# The products of each column of `a` with each of `b`; the first varies fastest.
.model_products <- function(a, b) {
  width <- ncol(a)
  .generate_matrix(nrow(a), width * ncol(b), function(i, j) {
    .at(a, i, (j - 1L) %% width + 1L) * .at(b, i, (j - 1L) %/% width + 1L)
  })
}

.model_block_labels <- function(block) {
  is_known <- is.null(block$suffixes) || .is_constant(block$suffixes)
  if (is_known) paste0(block$name, block$suffixes) else .affixed(block$name, block$suffixes, "")
}

# Labels can be made as the element runs for one variable of a term, if each of the others has a single column.
.model_term_labels <- function(blocks, width) {
  if (length(blocks) == 1L) return(.model_block_labels(blocks[[1L]]))
  labels <- varying <- NULL
  before <- after <- ""
  simple <- TRUE
  for (block in blocks) {
    if (is.null(block$suffixes) || .is_constant(block$suffixes)) {
      own <- paste0(block$name, block$suffixes)
      place <- (seq_len(length(labels) * length(own)) - 1L) %/% length(labels) + 1L
      labels <- if (is.null(labels)) own else paste(labels, own[place], sep = ":")
      simple <- simple && length(own) == 1L
      if (is.null(varying)) before <- paste0(before, own[1L], ":") else after <- paste0(after, ":", own[1L])
    } else {
      simple <- simple && is.null(varying)
      varying <- block$suffixes
      before <- paste0(before, block$name)
    }
  }
  simple <- simple && .is_constant(before) && .is_constant(after)
  if (is.null(varying)) labels else if (simple) .affixed(before, varying, after) else .unknown_strings(width)
}

.model_design <- function(parts, columns, rows, is_for_fit = FALSE) {
  n <- length(rows)
  values <- if (parts$intercept) .generate(n, function(i) 1)
  pieces <- if (parts$intercept) list(.linear_matrix(values))
  labels <- if (parts$intercept) "(Intercept)"
  assign <- if (parts$intercept) 0L
  coded <- FALSE
  k <- 0L
  for (term in parts$terms) {
    k <- k + 1L
    x <- NULL
    blocks <- list()
    for (place in as.list(term)) {
      column <- columns[[abs(place)]]
      # Without an intercept, the first factor stands in for it.
      block <- .model_block(column, parts$titles[abs(place)], place < 0L || !(parts$intercept || coded))
      coded <- coded || .model_is_coded(column)
      x <- if (is.null(x)) block$x else .model_products(x, block$x)
      blocks <- c(blocks, list(block))
    }
    values <- c(values, .bare(x))
    pieces <- c(pieces, list(x))
    labels <- c(labels, .model_term_labels(blocks, ncol(x)))
    assign <- c(assign, .generate(ncol(x), function(j) k))
  }
  if (is.null(values)) .refuse("A model without coefficients is not compiled.")
  # An empty side has no labels, and a fit would be compiled for each such form.
  if (is_for_fit && .rarely(n == 0L)) .leave_to_r("A model has no complete rows.")
  if (is_for_fit && .rarely(length(labels) == 0L)) .leave_to_r("A model has no coefficients.")
  dim(values) <- c(n, length(labels))
  dimnames(values) <- list(rows, labels)
  attr(values, "assign") <- assign
  list(x = values, pieces = pieces)
}

# The columns of a design whose width is known. Read from its pieces, they spare it from being put together.
.model_columns <- function(frame) {
  columns <- list()
  for (piece in frame$pieces) columns <- c(columns, .gram_columns(piece))
  columns
}

.model_matrix_of <- function(frame) {
  x <- frame$x
  attr(x, "contrasts") <- .model_contrasts_field(frame)
  x
}

#' @generic @takes data.frame lm
model.matrix <- function(object, data = NULL, contrasts.arg = NULL, ...) {
  .lm_no_extras(...)
  if (!inherits(object, "formula")) {
    if (!is.null(data) || !is.null(contrasts.arg)) .refuse("model.matrix() is compiled for a formula, or a fit alone.")
    return(.model_fitted_matrix(object))
  }
  given <- list(contrasts = contrasts.arg)
  parts <- .formula(object, names(data))
  if (is.null(attr(.model_data(data), "terms"))) {
    return(.model_matrix_of(.model_frame(parts, data, given, .model_na_action(data = data), FALSE)))
  }
  # A model frame holds its variables ready made, and is taken whole.
  ready_made <- function(name) function(data) .model_frame_column(data, name)
  if (!is.null(parts$response)) parts$response <- ready_made(parts$left)
  parts$variables <- lapply(as.list(parts$names), ready_made)
  .model_matrix_of(.model_frame(parts, data, given, "na.pass", FALSE))
}

.model_fitted_matrix <- function(object) {
  x <- attr(object, "formula_parts")$design
  if (is.null(x)) .refuse("model.matrix() is compiled only for a fit that is made in the function.")
  attr(x, "contrasts") <- object$contrasts
  x
}

.model_frame_column <- function(frame, name) {
  column <- unclass(frame)[[name]]
  if (is.null(column)) stop("model frame and formula mismatch in model.matrix()")
  column
}
