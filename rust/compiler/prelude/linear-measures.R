# Eigenvalues, norms and distances.

# The eigenvalues, largest first, of the symmetric matrix in the lower triangle of `x`, by Jacobi's rotations.
.eigen_values <- function(x) {
  n <- nrow(x)
  a <- .generate_matrix(n, n, function(i, j) if (i >= j) .at(x, i, j) else .at(x, j, i))
  negligible <- (if (.is_single()) 1e-10 else 1e-19) * .greatest(abs(.bare(a)))
  rotated <- TRUE
  while (rotated) {
    rotated <- FALSE
    for (q in seq_len(n)) {
      for (p in seq_len(q - 1L)) {
        off <- .at(a, p, q)
        if (abs(off) <= negligible) next
        rotated <- TRUE
        ratio <- (.at(a, q, q) / 2 - .at(a, p, p) / 2) / off
        tangent <- (if (ratio < 0) -1 else 1) / (abs(ratio) + .hypot(ratio, 1))
        cosine <- 1 / .hypot(tangent, 1)
        for (k in seq_len(n)) {
          if (k == p || k == q) next
          first <- cosine * (.at(a, k, p) - tangent * .at(a, k, q))
          second <- cosine * (.at(a, k, q) + tangent * .at(a, k, p))
          .at(a, k, p) <- first
          .at(a, p, k) <- first
          .at(a, k, q) <- second
          .at(a, q, k) <- second
        }
        .at(a, p, p) <- .at(a, p, p) - tangent * off
        .at(a, q, q) <- .at(a, q, q) + tangent * off
        .at(a, p, q) <- 0
        .at(a, q, p) <- 0
      }
    }
  }
  values <- numeric(n)
  for (k in seq_len(n)) {
    place <- k
    while (place > 1L && .at(values, place - 1L) < .at(a, k, k)) {
      .at(values, place) <- .at(values, place - 1L)
      place <- place - 1L
    }
    .at(values, place) <- .at(a, k, k)
  }
  values
}

# The eigenvectors of a symmetric 2 by 2 matrix, with the signs of LAPACK's closed form.
.eigen_pair <- function(first, off, second) {
  gap <- first - second
  lead <- gap + (if (gap >= 0) 1 else -1) * .hypot(gap, 2 * off)
  slope <- if (abs(lead) > abs(2 * off)) c(-2 * off / lead, 1) else c(1, if (off == 0) 0 else -lead / (2 * off))
  unit <- slope / .hypot(slope[1L], slope[2L])
  turn <- function(v) c(-v[2L], v[1L])
  positive <- first + second >= 0
  if (positive == (gap >= 0)) unit <- turn(unit)
  vectors <- if (positive) c(unit, turn(unit)) else c(turn(unit), unit)
  dim(vectors) <- c(2L, 2L)
  vectors
}

#' @forces x symmetric only.values
eigen <- function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  a <- .linear_matrix(x)
  if (nrow(a) == 0L) stop("0 x 0 matrix")
  if (nrow(a) != ncol(a)) stop("non-square matrix in 'eigen'")
  if (.count(!is.finite(a)) > 0L) stop("infinite or missing values in 'x'")
  if (missing(symmetric)) {
    if (.rarely(.count(abs(a - t(a)) > 100 * .Machine$double.eps * abs(a)) > 0L)) {
      .leave_to_r("eigen() is compiled only for symmetric matrices.")
    }
  } else if (!symmetric) {
    .refuse("eigen() is compiled only for symmetric matrices.")
  }
  values <- .eigen_values(a)
  if (only.values) return(list(values = values, vectors = NULL))
  vectors <- if (.is_constant(nrow(a)) && nrow(a) <= 2L) {
    if (nrow(a) == 1L) .linear_identity(1L) else .eigen_pair(.at(a, 1L, 1L), .at(a, 2L, 1L), .at(a, 2L, 2L))
  } else {
    .unsupported("Eigenvectors are compiled only up to 2 by 2: beyond that, their signs depend on R's LAPACK.")
  }
  result <- list(values = values, vectors = vectors)
  class(result) <- "eigen"
  result
}

# Hestenes's rotations make the columns orthogonal; their lengths are then the singular values.
.singular_values <- function(a) {
  size <- .greatest(c(.Machine$double.xmin, abs(.bare(a))))
  a <- a / size
  product <- function(a, p, q) .plain_sum(.moment_column(a, p) * .moment_column(a, q))
  .quietly(for (sweep in seq_len(60L)) {
    rotated <- FALSE
    for (q in seq_len(ncol(a))) {
      for (p in seq_len(q - 1L)) {
        off <- product(a, p, q)
        first <- product(a, p, p)
        second <- product(a, q, q)
        if (off * off <= .within_reach(1e-15)^2 * first * second || first * second < 1e-70) next
        rotated <- TRUE
        ratio <- (second - first) / (2 * off)
        tangent <- (if (ratio < 0) -1 else 1) / (abs(ratio) + .hypot(ratio, 1))
        cosine <- 1 / .hypot(tangent, 1)
        for (i in seq_len(nrow(a))) {
          cell <- .at(a, i, p)
          .at(a, i, p) <- cosine * (cell - tangent * .at(a, i, q))
          .at(a, i, q) <- cosine * (.at(a, i, q) + tangent * cell)
        }
      }
    }
    if (!rotated) break
  })
  sorted <- .sort_merge(.generate(ncol(a), function(j) .quietly(sqrt(product(a, j, j)))), function(u, v) u > v)
  .generate(.least(dim(a)), function(j) size * .at(sorted, j))
}

#' @single nu nv
svd <- function(x, nu = 1L, nv = 1L, LINPACK = FALSE) {
  a <- .linear_matrix(.matrix_if_frame(x))
  if (.count(!is.finite(a)) > 0L) stop("infinite or missing values in 'x'")
  if (length(a) == 0L) stop("a dimension is zero")
  absent <- .unsupported("Singular vectors are not compiled, as their signs depend on R's LAPACK.")
  result <- list(d = .singular_values(a))
  if (.constant(nu) > 0) result$u <- absent
  if (.constant(nv) > 0) result$v <- absent
  result
}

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
    "2" = largest * sqrt(.at(.eigen_values(crossprod(a / largest)), 1L)),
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
  filled <- 0L
  for (j in seq_len(n)) {
    for (i in .linear_span(j + 1L, n)) {
      filled <- filled + 1L
      .at(result, filled) <- .dist_between(a, i, j, method, p)
    }
  }
  attr(result, "Size") <- n
  attr(result, "Labels") <- .linear_row_names(x)
  attr(result, "Diag") <- diag
  attr(result, "Upper") <- upper
  attr(result, "method") <- method
  if (method == "minkowski") attr(result, "p") <- p
  attr(result, "call") <- .unsupported("A \"dist\" object holds its call. Wrap it in c() or as.matrix().")
  class(result) <- "dist"
  result
}

.dist_matrix <- function(x) {
  n <- as.integer(attr(x, "Size"))
  values <- as.double(.bare(x))
  result <- .generate_matrix(n, n, function(i, j) {
    low <- if (i < j) i else j
    if (i == j) 0 else .at(values, as.integer((low - 1) * (n - low / 2) + abs(i - j)))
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
  scales <- sqrt(1 / .generate(n, function(i) .at(V, i, i)))
  if (.count(!is.finite(scales)) > 0L) warning("diag(.) had 0 or NA entries; non-finite result is doubtful")
  .like(.bare(.generate_matrix(n, n, function(i, j) {
    if (i == j) 1 else .at(scales, i) * .at(V, i, j) * .at(scales, j)
  })), V)
}
