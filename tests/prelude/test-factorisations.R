source("compare-models.R", local = TRUE)
set.seed(5)

# Square matrices that are easy to get wrong.
awkward <- function(n) {
  noise <- matrix(rnorm(n * n), n)
  grades <- 10^-(seq_len(n) * 3)
  list(
    noise, noise * 1e-200, noise * 1e200, noise * grades, t(noise * rev(grades)), noise * (runif(n * n) < 0.3),
    tcrossprod(rnorm(n), rnorm(n)), matrix(1, n, n), matrix(0, n, n), diag(n), round(noise), noise * lower.tri(noise),
    1 / outer(1:n, 1:n, "+"), 1 * (abs(outer(1:n, 1:n, "-")) == 1)
  )
}
sizes <- c(1L, 3L, 5L)

expect_small <- function(gap, size = 1) expect_lte(max(Mod(gap)), 1e-12 * size)

leads <- function(vectors) apply(vectors, 2L, function(v) v[Mod(v) >= (1 - 1e-8) * max(Mod(v))][1L])

test_that("a symmetric matrix has R's values, and orthogonal vectors that follow the rule of signs", {
  for (a in unlist(lapply(sizes, awkward), recursive = FALSE)) {
    a <- a + t(a)
    found <- prelude$eigen(a)
    expect_small(found$values - eigen(a)$values, max(abs(a)))
    expect_small(found$vectors %*% (found$values * t(found$vectors)) - a, max(abs(a)))
    expect_small(crossprod(found$vectors) - diag(nrow(a)))
    expect_true(all(leads(found$vectors) > 0))
  }
})

test_that("any other matrix has R's values, and unit vectors that follow the rule of signs", {
  for (a in unlist(lapply(sizes, awkward), recursive = FALSE)) {
    found <- tryCatch(prelude$eigen(a, FALSE), prelude_left_to_r = conditionMessage)
    if (is.character(found)) {
      expect_match(found, "same modulus|is repeated")
      next
    }
    size <- max(abs(a))
    # A defective matrix magnifies rounding, in R too.
    is_sound <- rcond(eigen(a, FALSE)$vectors) > 1e-3
    if (is_sound) expect_small(found$values - eigen(a, FALSE)$values, 1e3 * size)
    if (is_sound) expect_gt(rcond(found$vectors), 1e-6)
    # So does balancing a graded one.
    residual <- function(parts) max(Mod(a %*% parts$vectors - t(parts$values * t(parts$vectors))))
    expect_lte(residual(found), 1e-12 * size + 100 * residual(eigen(a, FALSE)))
    expect_small(colSums(Mod(found$vectors)^2) - 1)
    expect_true(all(Re(leads(found$vectors)) > 0 & Im(leads(found$vectors)) == 0))
  }
  chain <- diag(-0.3, 5) + 0.3 * (row(diag(5)) == col(diag(5)) + 1)
  expect_identical(prelude$eigen(chain)$values, eigen(chain)$values)
  expect_error(prelude$eigen(diag(4)[c(2:4, 1), ]), "same modulus", class = "prelude_left_to_r")
})

test_that("a repeated value is left to R where rounding can make it complex", {
  turn <- matrix(c(2, 1, 0.3, -1, 0.7, 1, 0.4, 0.1, 3), 3)
  defective <- turn %*% rbind(c(2, 1, 0), c(0, 2, 0), c(0, 0, 0.5)) %*% solve(turn)
  for (a in list(defective, outer(1:4, c(0.3, 1, 2, 0.7)), rbind(c(1.4, -0.49), c(1, 0)))) {
    expect_error(prelude$eigen(a), "is repeated", class = "prelude_left_to_r")
  }
  mixing <- diag(0.6, 4) + 0.4 * outer(rep(1, 4), 1:4 / 10)
  expect_equal(prelude$eigen(mixing)$values, eigen(mixing)$values)
})

test_that("singular values are R's, with orthogonal vectors that follow the rule of signs", {
  for (square in unlist(lapply(sizes, awkward), recursive = FALSE)) {
    part <- square[, seq_len(ceiling(ncol(square) / 2)), drop = FALSE]
    for (a in list(square, part, t(part))) {
      found <- prelude$svd(a, nrow(a), ncol(a))
      expect_small(found$d - svd(a)$d, max(abs(a)))
      expect_small(found$u %*% diag(found$d, nrow(a), ncol(a)) %*% t(found$v) - a, max(abs(a)))
      expect_small(c(crossprod(found$u) - diag(nrow(a)), crossprod(found$v) - diag(ncol(a))))
      expect_true(all(leads(found$v) > 0))
    }
  }
})

test_that("the numbers of singular vectors are R's", {
  a <- matrix(rnorm(12), 4)
  sized <- function(parts) lapply(parts, abs)
  for (nu in c(0, 2, 9)) for (nv in c(0, 1, 9)) expect_like_r(sized(svd(a, nu, nv)), sized(La.svd(t(a), nu, nv)))
  expect_like_r(svd(a * NA), svd(a[0, ]), La.svd(a[, 0]), svd(0)$d)
})
