# Which attributes outlast an operation.

case("one-dimensional tables and arrays keep their shape where R's do", {
  gpuLapply(1:2, function(k) {
    counts <- table(g = c(1, 1, 2, k))
    means <- tapply(1:4 * k, c("p", "q", "p", "r"), mean)
    renamed <- means
    names(renamed) <- "only"
    list(
      head(sort(counts, decreasing = TRUE), 1), tail(counts, 1), head(means, -1), rep(counts, 2), rep(means, each = 2),
      unique(means), duplicated(counts), split(means, c(1, 2, 1)), renamed
    )
  })
})

case("titles of dimensions outlast products and differences", {
  P <- matrix(c(0.9, 0.2, 0.1, 0.8), 2, dimnames = list(from = c("a", "b"), to = c("a", "b")))
  gpuLapply(1:2, function(k) list(P %*% P * k, crossprod(P), P %*% diag(k, 2), diff(P)))
})

case("other attributes outlast t() and pmax()", {
  gpuLapply(1:2, function(k) {
    standard <- scale(cbind(1:3, c(k, 5, 4)))
    list(t(standard), pmax(structure(1:2, unit = "m"), k), array(k, c(rows = 1L, columns = 2L)))
  })
})

case("only a matrix is differenced by rows", {
  gpuLapply(1:2, function(k) list(diff(array(1:8 * k, c(2, 2, 2))), duplicated(matrix(c(1, k))), xor(NULL, TRUE)))
})

case("a factor takes one subscript", errors = TRUE, {
  gpuLapply(1:2, function(k) factor(1:2)[k, 1])
})

case("a 1 x 1 matrix that is recycled takes the names away", warns = TRUE, {
  gpuLapply(1:2, function(k) crossprod(1:2 * k) * c(a = 1, b = 2))
})

case("a matrix that becomes a list loses its shape", {
  gpuLapply(1:2, function(k) { x <- diag(2); x[k] <- list(1:2); x })
})

case("NULL cannot be assigned into an empty vector", errors = TRUE, {
  gpuLapply(0:1, function(k) { x <- numeric(k); x[1L] <- NULL; x })
})

case("removing a name that is not there adds no names", {
  gpuLapply(1:2, function(k) { x <- list(k); x$absent <- NULL; x["other"] <- NULL; x })
})

case("columns from a matrix without labels are numbered", {
  gpuLapply(1:2, function(k) list(cbind(data.frame(a = 1:2), diag(k, 2)), data.frame(diag(k, 2))))
})

case("an empty vector is its own reverse", {
  gpuLapply(0:1, function(k) list(rev(array(1, k)), rev(structure(numeric(k), unit = "m")), rev(matrix(0, k, 2)), rev(NULL)))
})

case("a sorted one-dimensional array stays one, unless it is of integers that were in order", {
  gpuLapply(1:3, function(k) list(sort(array(c(2, k, 5))), sort(array(c(2L, k, 5L))), sort(array(c(k > 1L, FALSE)))))
})

case("other attributes depend on lengths", {
  gpuLapply(0:2, function(k) {
    x <- structure(numeric(k), unit = "m")
    square <- diag(2)
    length(square) <- 2L * k
    list(x + 1, x * x, pmin(x, 1:2), rep(array(1, k), 2), square)
  })
})
