# Norms and distances.

#' @forces type x
norm <- function(x, type = c("O", "I", "F", "M", "2")) {
  if (!is.character(type)) stop("'type' must be a character string")
  type <- toupper(type[1L])
  if (type != "2" && !is.matrix(x)) stop("'A' must be a numeric matrix")
  a <- .linear_matrix(x)
  largest <- .greatest(c(0, abs(.bare(a))))
  if (type == "2" && .rarely(length(a) == 0L || !is.finite(largest))) .leave_to_r("A matrix is empty or not finite.")
  if (!is.finite(largest) || largest == 0) return(largest)
  switch(type,
    "O" = ,
    "1" = .linear_one_norm(a),
    "I" = .linear_one_norm(t(a)),
    "E" = ,
    "F" = largest * sqrt(.plain_sum((a / largest)^2)),
    "M" = largest,
    "2" = largest * sqrt(.at(.eigen_symmetric(crossprod(a / largest))$values, 1L)),
    .refuse("norm() is compiled for the types \"O\", \"1\", \"I\", \"F\", \"E\", \"M\" and \"2\".")
  )
}

# The distance between two rows. Columns with NA are left out, and a sum is scaled up to make good the loss.
.dist_between <- function(a, first, second, method, p) {
  total <- 0
  used <- 0L
  either <- 0L
  for (j in seq_len(ncol(a))) {
    u <- .at(a, first, j)
    v <- .at(a, second, j)
    term <- switch(method,
      euclidean = (u - v)^2,
      minkowski = abs(u - v)^p,
      canberra = abs(u - v) / (abs(u) + abs(v)),
      binary = as.double((u != 0) != (v != 0)),
      abs(u - v)
    )
    if (!is.na(term)) {
      used <- used + 1L
      if (method == "binary" && (u != 0 || v != 0)) either <- either + 1L
      if (method != "maximum") total <- total + term else if (term > total) total <- term
    }
  }
  if (used == 0L) return(NA_real_)
  if (method == "maximum") return(total)
  if (method == "binary") return(if (either == 0L) 0 else total / either)
  total <- total / (used / ncol(a))
  switch(method, euclidean = .quietly(sqrt(total)), minkowski = total^(1 / p), total)
}

# Where a "dist" object of size `n` has the pair `low` < `high`.
.dist_position <- function(low, high, n) .quietly(as.integer((low - 1) * (n - low / 2)) + high - low)

#' @takes data.frame @makes dist @forces method x diag upper p
dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
  chosen <- pmatch(method, methods)
  if (is.na(chosen)) .refuse("dist() does not know this method.")
  method <- methods[chosen]
  if (inherits(x, "data.frame")) x <- as.matrix(x)
  a <- .linear_matrix(x)
  n <- nrow(a)
  if (method == "minkowski" && (!is.finite(p) || p <= 0)) stop("distance(): invalid p")
  if ((method == "binary" || method == "canberra") && .rarely(.count(is.infinite(a)) > 0L)) {
    .leave_to_r("dist() met an infinite value.")
  }
  result <- numeric(as.integer(n * (n - 1) / 2))
  .quietly(for (i in .any_order(n)) {
    for (j in seq_len(.sure_length(i - 1L))) .at(result, .dist_position(j, i, n)) <- .dist_between(a, i, j, method, p)
  })
  attr(result, "Size") <- n
  attr(result, "Labels") <- .linear_row_names(x)
  attr(result, "Diag") <- diag
  attr(result, "Upper") <- upper
  attr(result, "method") <- method
  if (method == "minkowski") attr(result, "p") <- p
  attr(result, "call") <- .written_call("A \"dist\" object holds its call. Wrap it in c() or as.matrix().")
  class(result) <- "dist"
  result
}

#' @generic @takes data.frame dist @forces m
as.dist <- function(m, diag = FALSE, upper = FALSE) {
  if (inherits(m, "dist")) {
    if (!missing(diag) || !missing(upper)) .refuse("as.dist() cannot change how a \"dist\" object is printed.")
    return(m)
  }
  m <- .matrix_if_frame(m)
  if (!is.matrix(m) || !is.numeric(m)) .refuse("as.dist() is compiled only for a numeric matrix.")
  n <- nrow(m)
  if (ncol(m) != n) .leave_to_r("A matrix of distances is not square.")
  result <- .keep(m, row(m) > col(m))
  attr(result, "Labels") <- if (is.null(rownames(m))) colnames(m) else rownames(m)
  attr(result, "Size") <- n
  attr(result, "call") <- .unsupported("A \"dist\" object holds its call. Wrap it in c() or as.matrix().")
  class(result) <- "dist"
  attr(result, "Diag") <- diag
  attr(result, "Upper") <- upper
  result
}

# For cmdscale(): the matrix less the means of its rows, and then less those of its columns.
.stats_C_DoubleCentre <- function(x) {
  a <- .linear_matrix(x)
  a <- a - rowMeans(a)
  means <- colMeans(a)
  .like(.bare(.generate_matrix(nrow(a), ncol(a), function(i, j) .at(a, i, j) - .at(means, j))), x)
}

.dist_matrix <- function(x) {
  n <- as.integer(attr(x, "Size"))
  values <- as.double(.bare(x))
  if (length(values) != n * (n - 1) / 2) .leave_to_r("The distances do not fit their size.")
  result <- .generate_matrix(n, n, function(i, j) {
    if (i == j) 0 else .at(values, .dist_position(.lesser(i, j), .greater(i, j), n))
  })
  labels <- if (is.null(attr(x, "Labels"))) as.character(seq_len(n)) else attr(x, "Labels")
  dimnames(result) <- list(labels, labels)
  result
}

#' @takes data.frame @forces x center inverted cov
mahalanobis <- function(x, center, cov, inverted = FALSE, ...) {
  if (inherits(x, "data.frame")) x <- as.matrix(x)
  a <- if (is.matrix(x)) .linear_matrix(x) else t(.linear_matrix(x))
  if (!isFALSE(center)) {
    if (.rarely(length(center) != ncol(a))) .leave_to_r("'center' does not have one value for each column.")
    a <- a - .generate_matrix(nrow(a), ncol(a), function(i, j) as.double(.at(center, j)))
  }
  precision <- if (inverted) cov else solve(cov, ...)
  setNames(.bare(rowSums((a %*% precision) * a)), if (is.matrix(x)) rownames(x))
}

cov2cor <- function(V) {
  if (!is.numeric(V) || !is.matrix(V) || nrow(V) != ncol(V)) stop("'V' is not a square numeric matrix")
  n <- nrow(V)
  if (n == 0L && .r_version() < 404L) stop("subscript out of bounds")
  scales <- sqrt(1 / .generate(n, function(i) .at(V, i, i)))
  if (.count(!is.finite(scales)) > 0L) warning("diag(.) had 0 or NA entries; non-finite result is doubtful")
  .like(.bare(.generate_matrix(n, n, function(i, j) {
    if (i == j) 1 else .at(scales, i) * .at(V, i, j) * .at(scales, j)
  })), V)
}
