# Decompositions, multivariate draws and clustering: options, accessors and odd input.

case("eigenvectors of a large matrix rebuild it, from its lower triangle alone", tol = 1e-9, atol = 1e-11, {
  A <- matrix(rnorm(24 * 24), 24)
  gpuSapply(c(0, 1, 1e-150, 1e150), function(size) {
    e <- eigen(A * size, symmetric = TRUE)
    c(e$values, e$vectors %*% (e$values * t(e$vectors))) / max(size, 1e-300)
  })
})

case("the roots of a companion matrix are real for some elements and complex for others", tol = 1e-9, {
  gpuLapply(c(-0.7, -0.05, 0.1, 0.3), function(phi) {
    e <- eigen(rbind(c(0.9, phi, -0.01), cbind(diag(2), 0)), symmetric = FALSE)
    list(e$values, Mod(e$vectors), e$vectors[1, ] / e$vectors[2, ])
  })
})

case("a discriminant direction, a stationary distribution and a chain with equal rates", tol = 1e-8, {
  W <- cov(iris[1:50, 1:4])
  matrices <- list(
    solve(W) %*% tcrossprod(c(1, -0.5, 2, 1)), t(prop.table(W, 1)), diag(-2, 4) + 2 * (row(W) == col(W) + 1)
  )
  gpuSapply(lapply(matrices, unname), function(A) {
    e <- eigen(A, symmetric = FALSE)
    c(Re(e$values[1]), Re(e$vectors[, 1]) / sum(Re(e$vectors[, 1])))
  })
})

case("the greatest root of a MANOVA, whose other roots rounding may make complex", tol = 1e-8, {
  gpuSapply(1:8, function(i) {
    E <- crossprod(matrix(rnorm(60), 12))
    roots <- eigen(solve(E) %*% tcrossprod(rnorm(5)), only.values = TRUE)[["values"]]
    c(max(Re(roots)), Re(sum(roots / (1 + roots))), Mod(roots[1]))
  }, .seed = 1)
})

case("eigen of a matrix with a missing value", errors = TRUE, {
  gpuSapply(c(1, NA), function(r) eigen(diag(3) + r)$values)
})

case("singular vectors of tall, wide and deficient matrices, in any number", tol = 1e-9, atol = 1e-11, {
  A <- matrix(rnorm(20 * 30), 20)
  A[, 2] <- A[, 1]
  gpuLapply(c(1, 3, 20, 30), function(p) {
    s <- La.svd(A[, 1:p, drop = FALSE], nu = 20)
    list(s$d, dim(s$u), crossprod(s$u), s$u[, seq_along(s$d), drop = FALSE] %*% (s$d * s$vt))
  })
})

case("R factors a shared matrix, whatever number of vectors an element wants", {
  A <- matrix(rnorm(40), 8)
  gpuLapply(0:3, function(k) list(svd(A, nu = k, nv = 2), svd(A, nu = 8)$u, eigen(A[1:5, ]), prcomp(A, rank. = k + 1)$x))
})

case("R factors a covariance matrix that loops and conditions fill", tol = 1e-9, {
  shared <- toeplitz(c(1, 0.5, 0.25, 0))
  study <- function(i, p, rho, kind) {
    Sigma <- matrix(0, p, p)
    for (i in 1:p) for (j in 1:p) Sigma[i, j] <- rho^abs(i - j)
    if (kind == "banded") Sigma[abs(row(Sigma) - col(Sigma)) > 1] <- 0
    shared[1, 4] <- shared[4, 1] <- rho / 2
    c(MASS::mvrnorm(2, numeric(p), Sigma), MASS::mvrnorm(1, 1:4, shared))
  }
  gpuSapply(1:3, study, p = 18, rho = 0.4, kind = "banded", .seed = 42L)
})

case("a matrix that only some elements change is not taken for a shared one", tol = 1e-9, {
  gpuSapply(1:4, function(i) {
    S <- toeplitz(c(3, 1, 0.5))
    if (i > 2) S[1, 1] <- 5
    for (k in seq_len(i)) S[2, 2] <- S[2, 2] + 1
    U <- diag(3)
    for (k in 1:3) U[k, k] <- 1 + runif(1)
    c(eigen(S)$values, abs(eigen(S)$vectors), svd(U)$d)
  }, .seed = 42L)
})

case("a matrix that a loop changes is factored anew in each pass", tol = 1e-9, {
  start <- toeplitz(c(3, 1, 0.5))
  gpuSapply(c(1, 20), function(n) {
    S <- start
    total <- 0
    for (k in seq_len(n)) {
      S[1, 1] <- S[1, 1] + 1
      total <- total + abs(eigen(S, TRUE)$vectors[1, 1])
    }
    total
  })
})

case("mvrnorm with an exact sample covariance, and with none that is valid", tol = 1e-8, atol = 1e-10, {
  gpuLapply(c(0.3, -0.9), function(rho) {
    Sigma <- diag(1 - rho, 3) + rho
    tryCatch(cov(MASS::mvrnorm(20, c(a = 1, b = 2, c = 3), Sigma, empirical = TRUE)), error = function(e) NA)
  }, .seed = 42L)
})

case("rmvnorm by each method, rmvt and dmvt", tol = 1e-8, atol = 1e-10, {
  gpuLapply(c(0, 0.5), function(rho) {
    sigma <- rho^abs(outer(1:4, 1:4, "-"))
    list(
      mvtnorm::rmvnorm(3, c(a = 1, b = 2, c = 3, d = 4), sigma, pre0.9_9994 = TRUE),
      mvtnorm::rmvnorm(2, sigma = sigma, method = "chol"), mvtnorm::rmvnorm(2, 1:3),
      mvtnorm::dmvt(mvtnorm::rmvt(3, sigma, df = 4, delta = 1:4), sigma = sigma, df = 4)
    )
  }, .seed = 42L)
})

case("rmvnorm warns of an indefinite matrix", warns = TRUE, tol = 1e-8, {
  gpuSapply(c(0.2, -0.9), function(rho) mvtnorm::rmvnorm(1, sigma = diag(1 - rho, 3) + rho), .seed = 42L)
})

case("a pivoted Cholesky factor, Wishart draws, and the inverse of a wide matrix of rank two", tol = 1e-8, {
  X <- as.matrix(iris[, 1:4])
  gpuLapply(1:2, function(k) {
    S <- cov(X[-k, ])
    list(chol(S, pivot = TRUE), rWishart(k, 3.5 + k, S), MASS::ginv(rbind(X[k, ], X[9, ], X[k, ] + X[9, ])))
  }, .seed = 42L)
})

case("rWishart with too few degrees of freedom", errors = TRUE, {
  gpuSapply(3:1, function(df) rWishart(1, df, diag(3)), .seed = 42L)
})

case("prcomp by formula, with its summary and predictions", tol = 1e-8, {
  gpuLapply(1:2, function(i) {
    pca <- prcomp(~ Murder + log(Assault) + Rape, USArrests[-i, ], scale. = TRUE, rank. = 2)
    other <- prcomp(USArrests[-i, ], center = FALSE, tol = 0.03)
    list(summary(pca)$importance, pca$center, abs(pca$x), abs(predict(other, USArrests[i, ])))
  })
})

case("princomp fixes its own signs", tol = 1e-8, {
  gpuLapply(1:2, function(i) {
    pca <- princomp(USArrests[-i, ], cor = TRUE)
    list(unclass(pca)[1:6], predict(pca, USArrests[i, ]), princomp(~ mpg + wt + qsec, mtcars, subset = hp > 60 * i)$sdev)
  })
})

case("classical scaling and canonical correlations", tol = 1e-8, atol = 1e-10, {
  X <- as.matrix(LifeCycleSavings[1:20, ])
  gpuLapply(1:2, function(i) list(abs(cmdscale(dist(X[-i, ]))), cancor(X[-i, 2:3], X[-i, -(2:3)])$cor))
})

case("an elbow plot: k-means from random starts, on tied data", {
  gpuLapply(1:5, function(k) list(kmeans(round(USArrests / 20), k, nstart = 1 + 3 * (k %% 2)), runif(1)), .seed = 42L)
})

case("Lloyd's and MacQueen's k-means, cut short", warns = TRUE, {
  x <- faithful$waiting
  gpuLapply(c(1, 30), function(most) {
    list(kmeans(x, 4, most, algorithm = "Lloyd"), fitted(kmeans(x, c(50, 55, 60), most, algorithm = "MacQueen")))
  }, .seed = 42L)
})

case("k-means with more centres than distinct points", errors = TRUE, {
  gpuSapply(2:4, function(k) kmeans(rep(1:3, 8), k)$size, .seed = 42L)
})

case("trees of tied distances, and their cuts", {
  X <- round(as.matrix(USArrests[1:24, ]) / 30)
  gpuLapply(1:3, function(i) {
    d <- dist(X[-i, ], "manhattan")
    ward <- hclust(d, "ward.D2")
    list(
      unclass(ward)[-6], hclust(d, "centroid", members = 1 + 1:23 %% 3)$merge, cutree(ward, 2:4),
      cutree(hclust(d, "single"), h = i / 2)
    )
  })
})

case("variables clustered by their correlations, and a shared tree cut for each element", {
  X <- as.matrix(mtcars)
  gpuLapply(1:3, function(i) list(cutree(hclust(as.dist(1 - cor(X[-i, ]))), 3), cutree(hclust(dist(X)), i)))
})

case("a tree of missing distances", errors = TRUE, {
  gpuSapply(c(1, NA), function(x) hclust(dist(c(x, 2, 4)))$height)
})

case("correlations and covariances of many columns", {
  X <- matrix(rnorm(40 * 21), 40)
  X[3, 2] <- NA
  gpuLapply(1:3, function(i) list(cor(X[-i, ]), cov(X[-i, -1]), cov(X[-i, 1:11], X[-i, 10:21])))
})

case("eigen of a complex matrix", may_refuse = TRUE, {
  gpuSapply(1:2, function(k) eigen(matrix(c(k, 1i, -1i, 2), 2))$values)
})

case("distances and trees come back whole", {
  gpuLapply(1:2, function(i) list(dist(trees[1:5, ] * i), hclust(dist(trees[1:6, ]^i), "average")))
})

case("as.dist has the call of its method", may_refuse = TRUE, {
  gpuLapply(1:2, function(i) as.dist(1 - cor(trees^i)))
})
