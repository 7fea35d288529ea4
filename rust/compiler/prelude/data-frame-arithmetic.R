# Operators and functions that work on every cell of a data frame.

# The part of an operand that meets column `j` of the data frame `x`.
.frame_operand <- function(operand, j, x) {
  if (is.data.frame(operand)) return(.bare(operand)[[j]])
  if (is.list(operand) || is.factor(operand)) .refuse("A data frame can be combined with a data frame or a vector.")
  if (.set_is_short(operand, 1L) && length(operand) == 1L) return(.bare(operand))
  n <- .frame_height(x)
  if (.rarely(length(operand) == 0L || length(operand) > n * length(.bare(x)))) {
    .leave_to_r("A vector does not fit the data frame that it is combined with.")
  }
  .generate(n, function(i) .at(operand, ((j - 1L) * n + i - 1L) %% length(operand) + 1L))
}

#' @takes factor data.frame
Ops.data.frame <- function(e1, e2) {
  op <- .Generic
  x <- if (is.data.frame(e1)) e1 else e2
  unary <- missing(e2)
  if (!unary && is.data.frame(e1) && is.data.frame(e2) && .count(dim.data.frame(e1) != dim.data.frame(e2)) > 0L) {
    stop(paste0("\u2018", op, "\u2019 only defined for equally-sized data frames"))
  }
  columns <- lapply(seq_along(.frame_vectors(x)), function(j) {
    a <- .frame_operand(e1, j, x)
    if (!unary) .ops_apply(op, a, .frame_operand(e2, j, x)) else if (op == "-") -a else if (op == "!") !a else +a
  })
  if (.ops_is_ordering(op) || op == "==" || op == "!=" || op == "&" || op == "|" || op == "!") {
    return(.frame_bind_columns(columns, x))
  }
  columns <- lapply(columns, function(column) {
    if (is.matrix(column) && !is.null(dimnames(column))) .refuse("A column of this data frame is a matrix.")
    .frame_new_column(if (is.matrix(column)) .bare(column) else column)
  })
  names(columns) <- names(x)
  .frame_build(columns, attr(x, "row.names"))
}

#' @takes any
Math.data.frame <- function(x, ...) {
  f <- .library_function(.Generic)
  for (column in .frame_vectors(x)) {
    if (is.factor(column) || is.character(column)) stop("non-numeric-alike variable(s) in data frame")
  }
  .frame_like(lapply(.frame_items(x), f, ...), x)
}

#' @takes data.frame
is.na.data.frame <- function(x) {
  flags <- .frame_bind_columns(lapply(.frame_vectors(x), function(column) is.na(column)), x)
  .frame_label_matrix_columns(flags, x)
}

# Where R joins the columns of `x` with cbind(), a matrix among them goes by its own label.
.frame_label_matrix_columns <- function(values, x) {
  k <- 0L
  for (column in .bare(x)) {
    k <- k + 1L
    if (is.matrix(column)) {
      if (!is.null(rownames(column)) || length(.bare(x)) == 1L) .refuse("A column of this data frame is a matrix.")
      colnames(values)[k] <- if (is.null(colnames(column))) "" else colnames(column)
    }
  }
  values
}
