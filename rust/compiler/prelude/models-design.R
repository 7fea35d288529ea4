# From a formula and its data to a design matrix.

#' @takes any @makes AsIs
I <- function(x) {
  if (!identical(oldClass(x)[1L], "AsIs")) class(x) <- c("AsIs", attr(x, "class"))
  x
}

offset <- function(object) object

as.formula <- function(object, env) {
  if (!missing(env) || !inherits(object, "formula")) {
    .refuse("A formula cannot be made from text on a device.", "Make it outside the function and pass it in.")
  }
  object
}

.model_data <- function(data) {
  if (!is.null(data) && !is.list(data)) .refuse("'data' must be a data frame or a list here.")
  data
}

# The value of an argument such as `weights`, from what `.reader()` made of it.
.model_read <- function(reader, data) if (is.function(reader)) reader(data) else reader

# `given` is the name that the argument `na.action` was written as, or NULL.
.model_omits_missing <- function(given) {
  if (!is.null(given) && given != "na.omit") .refuse("'na.action' is compiled only as na.omit.")
  option <- if (is.null(given)) .option("na.action") else given
  is.character(option) && option == "na.omit"
}

.model_is_coded <- function(column) is.factor(column) || is.character(column) || is.logical(column)

.model_rows_of <- function(column, rows) if (is.matrix(column)) unclass(column)[rows, , drop = FALSE] else column[rows]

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

.model_check_lengths <- function(columns, labels, n) {
  k <- 0L
  for (column in columns) {
    k <- k + 1L
    if (!is.null(column) && NROW(column) != n) stop("variable lengths differ (found for '", labels[k], "')")
  }
}

.model_offset <- function(parts, columns, given) {
  total <- .bare(given)
  for (k in as.list(parts$offsets)) total <- .bare(columns[[k]]) + if (is.null(total)) 0L else total
  total
}

# A frame holds the `response`, `columns`, `weights`, `offset` and `rows` of a model.
.model_select <- function(frame, rows) {
  select <- function(column) if (!is.null(column)) .model_rows_of(column, rows)
  list(
    response = select(frame$response), columns = lapply(frame$columns, select), weights = select(frame$weights),
    offset = select(frame$offset), rows = frame$rows[rows]
  )
}

.model_subset <- function(frame, subset) {
  if (is.character(subset)) .refuse("'subset' is compiled for positions and logical values.")
  positions <- seq_along(frame$rows)[.bare(subset)]
  if (.rarely(anyNA(positions))) .leave_to_r("The subset of a model names rows that do not exist.")
  chosen <- .model_select(frame, positions)
  seen <- .table_count(positions, length(frame$rows))
  if (.count(seen > 1L) > 0L) chosen$rows <- .unknown_strings(length(positions))
  chosen
}

.model_used_levels <- function(column) {
  if (is.character(column)) return(factor(.bare(column)))
  if (is.factor(column) && .rarely(.count(.table_count(.bare(column), nlevels(column)) == 0L) > 0L)) {
    return(.factor_drop_unused(column))
  }
  column
}

# The frame without the rows that hold NA. `readers` may have a `subset`, `weights` and an `offset`.
.model_frame <- function(parts, data, readers, omits_missing, drop_levels = TRUE) {
  response <- .model_read(parts$response, data)
  columns <- lapply(parts$variables, function(variable) variable(data))
  parts$fitted <- lapply(columns, .model_transformation)
  n <- NROW(if (!is.null(response)) response else if (length(columns) > 0L) columns[[1L]] else data)
  weights <- .bare(.model_read(readers$weights, data))
  offset <- .model_read(readers$offset, data)
  .model_check_lengths(c(columns, list(weights, offset)), c(parts$names, "(weights)", "(offset)"), n)
  frame <- list(
    response = response, columns = columns, weights = weights, offset = .model_offset(parts, columns, offset),
    rows = .model_row_names(data, response, n)
  )
  subset <- .model_read(readers$subset, data)
  if (!is.null(subset)) frame <- .model_subset(frame, subset)
  values <- c(frame$columns, list(frame$response, frame$weights, frame$offset))
  gaps <- 0L
  for (column in values) if (!is.null(column)) gaps <- gaps + (.count(is.na(.bare(column))) > 0L)
  omitted <- NULL
  if (.rarely(gaps > 0L)) {
    if (!omits_missing) .leave_to_r("A model met NA, and options(\"na.action\") is not \"na.omit\".")
    complete <- TRUE
    for (column in values) if (!is.null(column)) complete <- complete & .missing_complete(unclass(column))
    omitted <- setNames(which(!complete), frame$rows[!complete])
    class(omitted) <- "omit"
    frame <- .model_select(frame, .keep(seq_along(complete), complete))
  }
  if (drop_levels) frame$columns <- lapply(frame$columns, .model_used_levels)
  parts$levels <- lapply(frame$columns, function(column) attr(column, "levels"))
  parts$given_offset <- readers$offset
  design <- .model_design(parts, frame$columns, frame$rows)
  list(
    x = design$x, coded = design$coded, response = frame$response, weights = frame$weights, offset = frame$offset,
    rows = frame$rows, omitted = omitted, parts = parts
  )
}

# A variable's columns, and what follows its name in their labels. Factors take treatment contrasts unless `full`.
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
  contrasts <- .option("contrasts")
  usual <- is.character(contrasts) && contrasts[[1L]] == "contr.treatment" && is.null(attr(column, "contrasts"))
  if (!usual || is.ordered(column) || is.matrix(column)) {
    .refuse("A model is compiled only for unordered factors with treatment contrasts.", "See options(\"contrasts\").")
  }
  if (is.character(column)) column <- factor(.bare(column))
  labels <- if (is.logical(column)) c("FALSE", "TRUE") else levels(column)
  codes <- .bare(column) + is.logical(column)
  if (length(labels) < 2L) stop("contrasts can be applied only to factors with 2 or more levels")
  skipped <- if (full) 0L else 1L
  x <- .generate_matrix(length(codes), length(labels) - skipped, function(i, j) as.double(.at(codes, i) == j + skipped))
  list(x = x, name = name, suffixes = if (full) labels else labels[-1L])
}

# The products of each column of `a` with each of `b`; the first varies fastest.
.model_products <- function(a, b) {
  width <- ncol(a)
  .generate_matrix(nrow(a), width * ncol(b), function(i, j) {
    .at(a, i, (j - 1L) %% width + 1L) * .at(b, i, (j - 1L) %/% width + 1L)
  })
}

# Labels can be made as the element runs for one variable of a term, if each of the others has a single column.
.model_term_labels <- function(blocks, width) {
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
  if (is.null(varying)) labels else if (simple) .affixed(before, varying, after) else .unknown_strings(width)
}

.model_design <- function(parts, columns, rows) {
  n <- length(rows)
  values <- if (parts$intercept) .generate(n, function(i) 1)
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
      block <- .model_block(column, parts$names[abs(place)], place < 0L || !(parts$intercept || coded))
      coded <- coded || .model_is_coded(column)
      x <- if (is.null(x)) block$x else .model_products(x, block$x)
      blocks <- c(blocks, list(block))
    }
    values <- c(values, .bare(x))
    labels <- c(labels, .model_term_labels(blocks, ncol(x)))
    assign <- c(assign, .generate(ncol(x), function(j) k))
  }
  if (is.null(values)) .refuse("A model without coefficients is not compiled.")
  dim(values) <- c(n, length(labels))
  dimnames(values) <- list(rows, labels)
  attr(values, "assign") <- assign
  list(x = values, coded = coded)
}

.model_matrix_of <- function(frame) {
  x <- frame$x
  if (frame$coded) attr(x, "contrasts") <- .unsupported("The contrasts of a model are not compiled.")
  x
}

#' @generic @takes data.frame lm
model.matrix <- function(object, data = NULL, ...) {
  .lm_no_extras(...)
  if (!inherits(object, "formula")) .refuse("model.matrix() is compiled for a formula.")
  parts <- .formula(object, names(data))
  .model_matrix_of(.model_frame(parts, .model_data(data), list(), .model_omits_missing(NULL), FALSE))
}

# What poly() or scale() learned from the data, which predictions must use again.
.model_transformation <- function(column) {
  list(coefs = attr(column, "coefs"), center = attr(column, "scaled:center"), scale = attr(column, "scaled:scale"))
}

.model_new_column <- function(parts, k, data) {
  fitted <- parts$fitted[[k]]
  name <- parts$names[k]
  scope <- as.list(data)
  if (startsWith(name, "poly(") && !is.null(fitted$coefs)) {
    scope$poly <- function(...) poly(..., coefs = fitted$coefs)
  } else if (startsWith(name, "scale(") && !is.null(fitted)) {
    option <- function(value) if (is.null(value)) FALSE else value
    scope$scale <- function(x, ...) scale(x, option(fitted$center), option(fitted$scale))
  }
  column <- parts$variables[[k]](scope)
  learned <- .model_transformation(column)
  if (length(scope) == length(data) && !(is.null(learned$coefs) && is.null(learned$center) && is.null(learned$scale))) {
    .refuse("predict() cannot repeat this use of poly() or scale() on new data.")
  }
  known <- parts$levels[[k]]
  if (is.null(known) == (is.factor(column) || is.character(column))) {
    .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  }
  if (is.null(known)) return(column)
  codes <- match(column, known)
  if (.count(is.na(codes) & !is.na(.set_plain(column))) > 0L) stop("factor has new levels")
  .factor_build(codes, known, is.ordered(column))
}

# The parts of a model's formula, whether it was fitted inside the function or passed in.
.model_parts <- function(object) {
  parts <- attr(object, "formula_parts")
  if (!is.null(parts)) return(parts)
  parts <- .formula(object$terms)
  for (kind in object$contrasts) {
    if (!is.character(kind) || kind != "contr.treatment") .refuse("A model is compiled only with treatment contrasts.")
  }
  if (!is.null(object$model[["(offset)"]]) || (!is.null(object$offset) && is.null(object$model))) {
    .refuse("A model that is passed in must have its offset in its formula.")
  }
  parts$levels <- lapply(parts$names, function(name) object$xlevels[[name]])
  parts
}

.model_new_design <- function(object, newdata) {
  parts <- .model_parts(object)
  data <- .model_data(newdata)
  columns <- list()
  for (k in as.list(seq_along(parts$names))) columns <- c(columns, list(.model_new_column(parts, k, data)))
  if (length(columns) == 0L && !inherits(data, "data.frame")) .refuse("'newdata' must be a data frame here.")
  n <- if (length(columns) > 0L) NROW(columns[[1L]]) else nrow(data)
  offset <- .model_read(parts$given_offset, data)
  .model_check_lengths(c(columns, list(offset)), c(parts$names, "(offset)"), n)
  x <- .model_design(parts, columns, .model_row_names(data, NULL, n))$x
  labels <- names(object$coefficients)
  differs <- ncol(x) != length(labels) || (.is_constant(colnames(x)) && .count(colnames(x) != labels) > 0L)
  if (.rarely(differs)) .leave_to_r("A variable of 'newdata' differs in type from the one that was fitted.")
  if (.r_version() >= 403L && .rarely(object$rank < ncol(x))) .leave_to_r("A rank-deficient fit is to predict.")
  if (object$rank < ncol(x)) warning("prediction from a rank-deficient fit may be misleading")
  list(x = x, offset = .model_offset(parts, columns, offset))
}

# Orthogonal polynomials by Forsythe's three-term recurrence, whose constants are found here unless they are given.
.poly_orthogonal <- function(x, degree, coefs) {
  n <- length(x)
  alpha <- if (is.null(coefs)) numeric(degree) else as.double(coefs$alpha)
  norm2 <- if (is.null(coefs)) c(1, n, numeric(degree)) else as.double(coefs$norm2)
  if (length(alpha) < degree || length(norm2) < degree + 2L) .leave_to_r("poly() has too few coefficients.")
  basis <- .generate_matrix(n, degree, function(i, j) 0)
  earlier <- numeric(n)
  current <- earlier + 1
  for (j in seq_len(degree)) {
    if (is.null(coefs)) .at(alpha, j) <- .sum(x * current^2) / .at(norm2, j + 1L)
    following <- (x - .at(alpha, j)) * current - .at(norm2, j + 1L) / .at(norm2, j) * earlier
    earlier <- current
    current <- following
    if (is.null(coefs)) .at(norm2, j + 2L) <- .sum(current^2)
    size <- .quietly(sqrt(.at(norm2, j + 2L)))
    for (i in seq_len(n)) .at(basis, i, j) <- .at(current, i) / size
  }
  attr(basis, "coefs") <- list(alpha = alpha, norm2 = norm2)
  basis
}

#' @makes poly
poly <- function(x, ..., degree = 1, coefs = NULL, raw = FALSE, simple = FALSE) {
  if (...length() == 1L) degree <- ..1
  if (...length() > 1L || !.known_scalar(degree) || !is.numeric(x) || !is.null(dim(x))) {
    .refuse("poly() is compiled for one numeric vector.")
  }
  if (degree < 1) stop("'degree' must be at least 1")
  count <- as.integer(degree)
  values <- as.double(x)
  if (raw) {
    basis <- .generate_matrix(length(x), count, function(i, j) .at(values, i)^j)
  } else {
    if (is.null(coefs) && anyNA(x)) stop("missing values are not allowed in 'poly'")
    if (is.null(coefs) && degree >= length(unique(values))) stop("'degree' must be less than number of unique points")
    # R's own basis loses digits, and then its rank, at high degrees.
    if (.rarely(count > 12L)) .leave_to_r("poly() has a degree above 12.")
    basis <- .poly_orthogonal(values, count, coefs)
  }
  dimnames(basis) <- list(if (raw) names(x), as.character(seq_len(count)))
  if (simple) return(basis)
  attr(basis, "degree") <- seq_len(count)
  class(basis) <- c("poly", "matrix")
  basis
}
