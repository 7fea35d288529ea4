# Data frames: building and converting.
#
# Integer row names are R's automatic ones, and doubles are other numbers, as a subset of rows has, or else
# the names that data-frame-row-names.R describes.

#' @takes any
is.data.frame <- function(x) inherits(x, "data.frame")

.frame_items <- function(x) {
  items <- .bare(x)
  names(items) <- names(x)
  items
}

# A one-dimensional array, or a matrix of one column such as scale() gives, counts as a vector.
.frame_check_vector <- function(column) {
  is_wide <- length(dim(column)) > 2L || (is.matrix(column) && !(.is_constant(ncol(column)) && ncol(column) == 1L))
  if (is.list(column) || is_wide) .refuse("A column of this data frame is a list or a matrix.")
}

.frame_vectors <- function(x) {
  for (column in .bare(x)) .frame_check_vector(column)
  .frame_items(x)
}

# Where columns share a name, R renames some, or takes them by position.
.frame_check_names <- function(columns) {
  labels <- names(columns)
  firsts <- if (.is_constant(labels)) .set_scan(labels, labels) else .set_first(labels)
  if (.rarely(.count(firsts != seq_along(labels)) > 0L)) .leave_to_r("Two columns of a data frame have the same name.")
}

#' @makes data.frame
.frame_build <- function(columns, rows, classes = "data.frame") {
  attr(columns, "row.names") <- rows
  class(columns) <- classes
  columns
}

# The columns with those attributes of `x` that not every data frame has.
.frame_with_extras <- function(columns, x) {
  for (name in .attribute_names(x)) {
    if (name != "names" && name != "row.names" && name != "class") attr(columns, name) <- attr(x, name, exact = TRUE)
  }
  columns
}

# The columns as a data frame with the class and other attributes of `x`.
.frame_like <- function(columns, x, rows = attr(x, "row.names")) {
  .frame_build(.frame_with_extras(columns, x), rows, oldClass(x))
}

# The row names as R's `attr()` gives and takes them.
.frame_stored_rows <- function(x) {
  rows <- attr(x, "row.names")
  if (!is.double(rows)) return(rows)
  if (.rarely(.count(.frame_is_text(rows)) > 0L)) .leave_to_r("The row names that R makes up are read.")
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
  label <- if (is.integer(rows)) as.character else .frame_row_label
  .quietly(.generate(length(rows), function(k) label(.at(rows, k))))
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

# Whether `x` has attributes beside its names, or beside those of a plain factor.
.frame_is_marked <- function(x) {
  usual <- if (identical(oldClass(x), "factor") || identical(oldClass(x), c("ordered", "factor"))) c("levels", "class")
  for (name in .attribute_names(x)) if (.count(name == c("names", usual)) == 0L) return(TRUE)
  FALSE
}

# `column` without names, recycled to `n` rows. One that is long enough keeps its other attributes.
.frame_fill <- function(column, n) {
  if (is.list(column) || length(dim(column)) > 2L) .refuse("A new column of a data frame must be a vector or a factor.")
  if (!.frame_is_marked(column)) {
    values <- rep_len(.bare(column), n)
    return(if (is.factor(column)) .factor_like(values, column) else values)
  }
  if (.rarely(NROW(column) != n)) {
    if (is.matrix(column)) .leave_to_r("A matrix does not fit the data frame that it is put in.")
    column <- rep(column, length.out = n)
  }
  if (!is.null(names(column))) names(column) <- NULL
  column
}

.frame_matrix_columns <- function(x, prefix) {
  width <- .constant(dim(x)[2L])
  columns <- lapply(seq_len(width), function(j) .moment_column(x, j))
  labels <- dimnames(x)[[2L]]
  if (!is.null(labels) && .count(.constant(labels) == "") > 0L) .refuse("Name all columns of the matrix, or none.")
  names(columns) <- if (is.null(labels)) paste0(prefix, seq_len(width)) else .constant(labels)
  columns
}

# A vector as `data.frame()` stores it. Only I() protects its names and its shape.
.frame_new_column <- function(x) {
  if (is.list(x) || length(dim(x)) > 1L || inherits(x, "table")) .refuse("A new column must be a vector or a factor.")
  if (inherits(x, "AsIs")) return(x)
  is_known <- inherits(x, c("factor", "Date", "POSIXct", "difftime", "ts"))
  if (is.object(x) && !is_known && !.has_method("as.data.frame", x)) .refuse("This class cannot become a column.")
  if (!is.null(dim(x)) && !is.object(x)) .bare(x) else unname(x)
}

# The named columns and the row names that one argument of `data.frame()` brings. `text` is the argument as written.
.frame_part <- function(x, tag, text) {
  if (inherits(x, "table")) .refuse("A table cannot become a data frame.", "Use `as.vector()` and `names()` on it.")
  if (is.null(x) || (is.list(x) && length(x) == 0L)) return(list(columns = list()))
  if (!is.list(x) && length(dim(x)) != 2L) {
    if (tag == "" && inherits(x, "AsIs") && startsWith(text, "I(")) text <- substr(text, 3L, nchar(text) - 1L)
    return(list(columns = setNames(list(.frame_new_column(x)), if (tag == "") text else tag), rows = names(x)))
  }
  if (inherits(x, "AsIs")) .refuse("A list or a matrix cannot be kept as one column of a new data frame.")
  if (is.list(x)) {
    if (is.null(names(x))) .refuse("Each column of a data frame needs a name.")
    if (!is.data.frame(x) && .rarely(.count(names(x) == "") > 0L)) .leave_to_r("A column of a data frame has no name.")
    columns <- if (is.data.frame(x)) .frame_items(x) else lapply(.frame_items(x), .frame_new_column)
    rows <- if (is.data.frame(x) && !.frame_is_automatic(x)) attr(x, "row.names")
    if (!is.data.frame(x)) for (item in .bare(x)) if (is.null(rows)) rows <- names(item)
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

.frame_strings_as_factor <- function(x) if (is.character(x) && !inherits(x, "AsIs")) factor(x) else x

.frame_is_automatic <- function(x) is.integer(attr(x, "row.names"))

.frame_explicit_rows <- function(rows, n) {
  if (.rarely(length(rows) != n || anyNA(rows) || anyDuplicated(rows) > 0L)) {
    .leave_to_r("The row names of a data frame are not one distinct label for each row.")
  }
  if (is.integer(rows)) as.double(rows) else .factor_labels(rows)
}

#' @takes factor data.frame Date POSIXct difftime ts deSolve
#' @forces check.rows row.names ... fix.empty.names check.names
data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  if (check.rows || !fix.empty.names) .refuse("`data.frame()` cannot take `check.rows` or `fix.empty.names`.")
  if (...length() == 0L && is.null(row.names)) return(.frame_build(setNames(list(), character(0L)), integer(0L)))
  given <- list(...)
  texts <- .argument_texts(...)
  tags <- .bind_given_tags(given)
  parts <- lapply(seq_along(given), function(k) {
    part <- .frame_part(given[[k]], tags[k], texts[k])
    # The strings of a data frame stay strings.
    if (stringsAsFactors && !is.data.frame(given[[k]])) part$columns <- lapply(part$columns, .frame_strings_as_factor)
    part
  })
  columns <- do.call(c, lapply(parts, function(part) part$columns))
  if (length(columns) == 0L) .refuse("A data frame needs a column.")
  for (x in given) if (is.null(x) || (is.list(x) && length(x) == 0L)) .leave_to_r("A data frame has an empty part.")
  if (check.names) names(columns) <- .syntactic_names(names(columns))
  for (column in columns) .frame_check_vector(column)
  sizes <- .bare(lengths(columns))
  n <- .greatest(sizes)
  if (.count(sizes != n & (sizes == 0L | n %% sizes != 0L)) > 0L) {
    .leave_to_r("The columns of a data frame differ in length.")
  }
  rows <- NULL
  if (missing(row.names)) {
    for (part in parts) {
      if (is.null(rows) && !is.null(part$rows)) {
        unfit <- is.character(part$rows) &&
          (anyDuplicated(part$rows) > 0L || .count(part$rows != "") == 0L || anyNA(part$rows))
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
    is_repeatable <- !.frame_is_marked(column) || is.factor(column) || inherits(column, c("Date", "POSIXct"))
    if (is_repeatable) return(.frame_fill(column, n))
    if (.rarely(length(column) != n)) .leave_to_r("A column with attributes is too short for its data frame.")
    column
  })
  .frame_build(filled, if (is.null(rows)) seq_len(n) else rows)
}

#' @generic @takes factor data.frame table
as.data.frame <- function(x, row.names = NULL, optional = FALSE, ..., stringsAsFactors = FALSE) {
  if (is.null(x)) return(data.frame())
  if (!is.null(row.names) || optional || ...length() > 0L) .refuse("`as.data.frame()` cannot take these options.")
  if (is.data.frame(x)) return(`oldClass<-`(x, oldClass(x)[match("data.frame", oldClass(x)):length(oldClass(x))]))
  if (inherits(x, "table")) return(.frame_of_table(x, missing(stringsAsFactors) || stringsAsFactors))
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

#' @takes data.frame @forces frame
data.matrix <- function(frame, rownames.force = NA) {
  if (!is.data.frame(frame)) return(as.matrix(frame))
  columns <- lapply(.frame_vectors(frame), function(column) {
    if (is.character(column)) factor(column) else if (is.logical(column)) as.integer(column) else column
  })
  if (is.na(rownames.force)) return(.frame_bind_columns(columns, frame))
  .frame_bind_columns(columns, frame, if (rownames.force) dimnames.data.frame(frame)[[1L]])
}
