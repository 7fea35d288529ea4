# How a model codes its factors.

.model_contrast_names <- c("contr.treatment", "contr.SAS", "contr.sum", "contr.helmert", "contr.poly")

.model_knows_contrasts <- function(contrasts) {
  is.matrix(contrasts) || (is.character(contrasts) && .count(.constant(contrasts)[[1L]] == .model_contrast_names) > 0L)
}

# A name or a matrix.
.model_contrasts_of <- function(column) {
  own <- attr(column, "contrasts")
  if (is.null(own)) .bare(.option("contrasts"))[1L + is.ordered(column)] else own
}

# The orthonormal polynomial of this degree on the points 1 to `count`, by Chebyshev's recurrence.
.model_trend <- .routine(function(level, degree, count) {
  earlier <- step <- 0
  current <- 1 / sqrt(count)
  for (j in seq_len(degree)) {
    following <- (level - (count + 1) / 2) * current - step * earlier
    step <- j / 2 * sqrt((count^2 - j^2) / (4 * j^2 - 1))
    earlier <- current
    current <- following / step
  }
  current
})

# The columns that stand for a factor, and what follows its name in their labels.
.model_coding <- function(contrasts, codes, labels) {
  count <- length(labels)
  numbers <- as.character(seq_len(count - 1L))
  columns <- function(cell) .generate_matrix(length(codes), count - 1L, function(i, j) cell(.at(codes, i), j))
  by_rows <- function(table) .linear_matrix(unname(table)[codes, , drop = FALSE])
  if (is.matrix(contrasts)) {
    if (.rarely(nrow(contrasts) != count)) .leave_to_r("The contrasts of a factor do not fit its levels.")
    own <- colnames(contrasts)
    return(list(x = by_rows(contrasts), suffixes = if (is.null(own)) as.character(seq_len(ncol(contrasts))) else own))
  }
  switch(.constant(contrasts)[[1L]],
    contr.treatment = list(x = columns(function(level, j) as.double(level == j + 1L)), suffixes = labels[-1L]),
    contr.SAS = list(x = columns(function(level, j) as.double(level == j)), suffixes = labels[seq_len(count - 1L)]),
    contr.sum = list(x = columns(function(level, j) as.double(level == j) - (level == count)), suffixes = numbers),
    contr.helmert = list(
      x = columns(function(level, j) (level == j + 1L) * (j + 0) - (level <= j)), suffixes = numbers
    ),
    contr.poly = {
      # R's own polynomials lose digits at high degrees.
      if (.rarely(count > 13L)) .leave_to_r("An ordered factor has over 13 levels.")
      trends <- .generate_matrix(count, count - 1L, function(i, j) .model_trend(i, j, as.double(count)))
      list(x = by_rows(trends), suffixes = c(".L", ".Q", ".C", paste0("^", 4:12))[seq_len(count - 1L)])
    }
  )
}

# The variables with what the argument `contrasts` of a model gives some of them.
.model_with_contrasts <- function(columns, names, given) {
  if (!is.list(given) || is.null(names(given))) .refuse("'contrasts' must be a named list here.")
  for (name in as.list(.constant(names(given)))) {
    k <- .which_greatest(as.integer(names == name))
    column <- if (is.character(columns[[k]])) factor(.bare(columns[[k]])) else columns[[k]]
    if (names[k] != name || !is.factor(column)) .refuse("'contrasts' must name factors of the model.")
    contrasts <- given[[name]]
    is_made <- is.function(contrasts)
    if (is_made) contrasts <- contrasts(nlevels(column))
    if (is.matrix(contrasts)) {
      width <- nlevels(column) - 1L
      if (.rarely(nrow(contrasts) != width + 1L || ncol(contrasts) > width || (is_made && ncol(contrasts) < width))) {
        .leave_to_r("The contrasts of a factor do not fit its levels.")
      }
      dimnames(contrasts) <- list(levels(column), colnames(contrasts))
    }
    attr(column, "contrasts") <- contrasts
    columns[[k]] <- column
  }
  columns
}

# The field `contrasts` or `xlevels` of a fit, from a list with an item or NULL for each variable.
.model_by_variable <- function(parts, items) {
  kept <- .keep(seq_along(items), !vapply(items, is.null, NA))
  setNames(items[kept], parts$names[kept])
}

.model_contrasts_field <- function(frame) if (frame$coded) .model_by_variable(frame$parts, frame$parts$contrasts)

.model_levels_field <- function(frame) {
  if (length(frame$parts$variables) > 0L) .model_by_variable(frame$parts, frame$parts$levels)
}
