# Data frames: building, converting and arithmetic.
#
# Integer row names are R's automatic ones, and doubles are other numbers, as a subset of rows has. Among those, NA
# stands for a name that R makes up, such as "1.1" for a repeated row, so that the type does not depend on the data.

#' @takes any
is.data.frame <- function(x) inherits(x, "data.frame")

.frame_items <- function(x) {
  items <- .bare(x)
  names(items) <- names(x)
  items
}

.frame_check_vector <- function(column) {
  if (is.list(column) || !is.null(dim(column))) .refuse("A column of this data frame is a list or a matrix.")
}

.frame_vectors <- function(x) {
  for (column in .bare(x)) .frame_check_vector(column)
  .frame_items(x)
}

#' @makes data.frame
.frame_build <- function(columns, rows, classes = "data.frame") {
  attr(columns, "row.names") <- rows
  class(columns) <- classes
  columns
}

# The columns as a data frame with the class and other attributes of `x`.
.frame_like <- function(columns, x, rows = attr(x, "row.names")) {
  for (name in .attribute_names(x)) {
    if (name != "names" && name != "row.names" && name != "class") attr(columns, name) <- attr(x, name, exact = TRUE)
  }
  .frame_build(columns, rows, oldClass(x))
}

# The row names as R's `attr()` gives and takes them.
.frame_stored_rows <- function(x) {
  rows <- attr(x, "row.names")
  if (!is.double(rows)) return(rows)
  if (.rarely(.count(is.na(rows)) > 0L)) .leave_to_r("The row names that R makes up are read.")
  as.integer(rows)
}

.frame_store_rows <- function(x, rows) {
  if (is.numeric(rows) && .set_is_short(rows, 2L) && length(rows) == 2L && is.na(.at(rows, 1L))) {
    count <- .at(rows, 2L)
    rows <- if (.rarely(count > 0L)) as.double(seq_len(count)) else seq_len(-count)
  } else if (is.integer(rows)) {
    rows <- if (.rarely(length(rows) == 0L)) rows else as.double(rows)
  } else if (!is.character(rows) && !is.null(rows)) {
    stop("row names must be 'character' or 'integer', not '", typeof(rows), "'")
  }
  attr(x, "row.names") <- rows
  x
}

.frame_height <- function(x) length(attr(x, "row.names"))

#' @takes any
dim.data.frame <- function(x) c(.frame_height(x), length(.bare(x)))

.frame_row_labels <- function(x) {
  rows <- attr(x, "row.names")
  if (is.character(rows)) return(rows)
  .quietly(.generate(length(rows), function(k) {
    if (is.na(.at(rows, k))) .unknown_strings(1L) else as.character(as.integer(.at(rows, k)))
  }))
}

#' @takes any
dimnames.data.frame <- function(x) list(.frame_row_labels(x), names(x))

#' @takes any
`dimnames<-.data.frame` <- function(x, value) {
  if (!is.list(value) || length(value) != 2L || is.null(value[[1L]]) || any(lengths(value) != dim(x))) {
    stop("invalid 'dimnames' given for data frame")
  }
  setNames(.frame_set_row_names(x, as.character(value[[1L]])), value[[2L]])
}

#' @generic @takes data.frame
row.names <- function(x) dimnames(x)[[1L]]

#' @generic @takes data.frame
`row.names<-` <- function(x, value) `rownames<-`(x, value)

.frame_set_row_names <- function(x, value) {
  n <- .frame_height(x)
  attr(x, "row.names") <- if (is.null(value)) seq_len(n) else .frame_explicit_rows(value, n)
  x
}

# `column` without names, recycled to `n` rows.
.frame_fill <- function(column, n) {
  if (is.list(column) || length(dim(column)) > 1L || inherits(column, "table")) {
    .refuse("A new column of a data frame must be a vector or a factor.")
  }
  if (is.object(column) && !is.factor(column) && is.null(dim(column))) {
    return(unname(if (.rarely(length(column) != n)) rep(column, length.out = n) else column))
  }
  values <- rep_len(.bare(column), n)
  if (is.factor(column)) .factor_like(values, column) else values
}

.frame_matrix_columns <- function(x, prefix) {
  width <- .constant(dim(x)[2L])
  columns <- lapply(seq_len(width), function(j) .moment_column(x, j))
  labels <- dimnames(x)[[2L]]
  if (!is.null(labels) && .count(.constant(labels) == "") > 0L) .refuse("Name all columns of the matrix, or none.")
  names(columns) <- if (is.null(labels)) paste0(prefix, seq_len(width)) else .constant(labels)
  columns
}

# The named columns and the row names that one argument of `data.frame()` brings. `text` is the argument as written.
.frame_part <- function(x, tag, text) {
  if (inherits(x, "table")) .refuse("A table cannot become a data frame.", "Use `as.vector()` and `names()` on it.")
  if (is.null(x) || (is.list(x) && length(x) == 0L)) return(list(columns = list()))
  if (!is.list(x) && length(dim(x)) != 2L) {
    return(list(columns = setNames(list(x), if (tag == "") text else tag), rows = names(x)))
  }
  if (is.list(x)) {
    if (is.null(names(x))) .refuse("Each column of a data frame needs a name.")
    columns <- .frame_items(x)
    rows <- if (!is.data.frame(x)) names(columns[[1L]]) else if (!.frame_is_automatic(x)) attr(x, "row.names")
  } else {
    columns <- .frame_matrix_columns(x, "")
    rows <- dimnames(x)[[1L]]
  }
  if (length(columns) > 1L && tag != "") {
    names(columns) <- paste0(tag, ".", names(columns))
  } else if (length(columns) == 1L && !is.list(x) && is.null(dimnames(x)[[2L]])) {
    names(columns) <- if (tag == "") text else tag
  }
  list(columns = columns, rows = rows)
}

.frame_is_automatic <- function(x) is.integer(attr(x, "row.names"))

.frame_explicit_rows <- function(rows, n) {
  if (.rarely(length(rows) != n || anyNA(rows) || anyDuplicated(rows) > 0L)) {
    .leave_to_r("The row names of a data frame are not one distinct label for each row.")
  }
  if (is.integer(rows)) as.double(rows) else .factor_labels(rows)
}

#' @takes factor data.frame Date POSIXct difftime ts
data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  if (check.rows || !fix.empty.names) .refuse("`data.frame()` cannot take `check.rows` or `fix.empty.names`.")
  if (...length() == 0L && is.null(row.names)) return(.frame_build(setNames(list(), character(0L)), integer(0L)))
  given <- list(...)
  texts <- .argument_texts(...)
  tags <- .bind_given_tags(given)
  parts <- lapply(seq_along(given), function(k) .frame_part(given[[k]], tags[k], texts[k]))
  columns <- do.call(c, lapply(parts, function(part) part$columns))
  if (length(columns) == 0L) .refuse("A data frame needs a column.")
  for (x in given) if (is.null(x) || (is.list(x) && length(x) == 0L)) .leave_to_r("A data frame has an empty part.")
  if (check.names) names(columns) <- .syntactic_names(names(columns))
  sizes <- .bare(lengths(columns))
  n <- .greatest(sizes)
  if (.count(sizes != n & (sizes == 0L | n %% sizes != 0L)) > 0L) {
    .leave_to_r("The columns of a data frame differ in length.")
  }
  rows <- NULL
  if (missing(row.names)) {
    for (part in parts) {
      if (is.null(rows) && !is.null(part$rows)) {
        unfit <- is.character(part$rows) && (anyDuplicated(part$rows) > 0L || .count(part$rows != "") == 0L)
        if (.rarely(length(part$rows) != n || unfit)) {
          .leave_to_r("The names of a column cannot serve as row names.")
        }
        rows <- part$rows
      }
    }
  } else if (!is.null(row.names)) {
    if (.rarely(n == 1L && (!is.character(row.names) || row.names[1L] %in% names(columns)))) {
      .leave_to_r("The one row name of a data frame may name a column.")
    }
    rows <- .frame_explicit_rows(row.names, n)
  }
  filled <- lapply(columns, function(column) {
    .frame_fill(if (stringsAsFactors && is.character(column)) factor(column) else column, n)
  })
  .frame_build(filled, if (is.null(rows)) seq_len(n) else rows)
}

#' @generic @takes factor data.frame table
as.data.frame <- function(x, row.names = NULL, optional = FALSE, ..., stringsAsFactors = FALSE) {
  if (is.null(x)) return(data.frame())
  if (!is.null(row.names) || optional || ...length() > 0L) .refuse("`as.data.frame()` cannot take these options.")
  if (is.data.frame(x)) return(`oldClass<-`(x, oldClass(x)[match("data.frame", oldClass(x)):length(oldClass(x))]))
  if (inherits(x, "table")) return(.frame_of_table(x))
  if (is.list(x)) return(data.frame(x, stringsAsFactors = stringsAsFactors))
  if (length(dim(x)) != 2L || (stringsAsFactors && is.character(x))) {
    .refuse("`as.data.frame()` needs a list or a matrix.", "Write `data.frame(name = value)`.")
  }
  rows <- dimnames(x)[[1L]]
  n <- dim(x)[1L]
  .frame_build(.frame_matrix_columns(x, "V"), if (is.null(rows)) seq_len(n) else .frame_explicit_rows(rows, n))
}

# The row names as strings, or NULL if they are automatic.
.frame_given_rows <- function(x) if (!.frame_is_automatic(x)) .frame_row_labels(x)

.frame_bind_columns <- function(columns, x, rows = .frame_given_rows(x)) {
  values <- .bare(unlist(lapply(.bare(columns), function(column) .bare(column))))
  dim(values) <- dim.data.frame(x)
  dimnames(values) <- list(rows, names(x))
  values
}

.data_frame_matrix <- function(x) {
  columns <- .frame_vectors(x)
  for (column in columns) {
    if (is.factor(column) || is.character(column)) {
      .refuse("A data frame with strings or factors would become a matrix of strings.", "Select its numeric columns.")
    }
  }
  values <- .frame_bind_columns(columns, x)
  if (.rarely(length(values) == 0L)) .like(logical(0), values) else values
}

#' @takes data.frame
data.matrix <- function(frame, rownames.force = NA) {
  if (!is.data.frame(frame)) return(as.matrix(frame))
  columns <- lapply(.frame_vectors(frame), function(column) {
    if (is.character(column)) factor(column) else if (is.logical(column)) as.integer(column) else column
  })
  if (is.na(rownames.force)) return(.frame_bind_columns(columns, frame))
  .frame_bind_columns(columns, frame, if (rownames.force) dimnames.data.frame(frame)[[1L]])
}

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
is.na.data.frame <- function(x) .frame_bind_columns(lapply(.frame_vectors(x), function(column) is.na(column)), x)
