# Lists whose first item is not like the others.

case("simplifying keeps a list that only a later item is", {
  A <- matrix(1:4, 2)
  boxed <- function(j) if (j[1] == 1) 1 else list(2)
  gpuLapply(1:2, function(i) {
    list(sapply(1:2, boxed), mapply(boxed, 1:2), apply(A, 1, boxed), Reduce(\(a, b) list(b), 1:2, accumulate = TRUE),
         sapply(1:2, function(j) if (j == 1) i:(i + 1L) else list(2, "a")))
  })
})

case("tapply, aggregate and combn do not flatten a list that only a later item is", may_refuse = TRUE, {
  boxed <- function(v) if (v[1] == 1) 1 else list(2)
  gpuLapply(1:2, function(i) {
    list(tapply(1:4, c(1, 1, 2, 2), boxed), aggregate(1:4, list(c(1, 1, 2, 2)), boxed), combn(3, 2, boxed))
  })
})

case("combn of results that are factors", may_refuse = TRUE, {
  g <- factor(c("b", "a", "c"))
  gpuLapply(1:2, function(i) combn(3, 2, function(v) g[v[i]]))
})

case("a long list of matrices is bound without its NULLs", {
  M <- matrix(c(2, 1, 5, 3), 2)
  gpuLapply(20:21, function(n) do.call(rbind, lapply(seq_len(n), function(j) if (j %% 3 == 0) M * j)))
})

case("a long list is bound with the labels of later items", {
  M <- matrix(1:4, 2)
  labelled <- matrix(1:6, 2, dimnames = list(c("p", "q"), c("u", "v", "w")))
  gpuLapply(20:21, function(n) {
    bound <- function(bind, first, later) do.call(bind, lapply(seq_len(n), function(j) if (j == 1) first else later))
    list(bound(rbind, c(1, 2), c(a = 1, b = n)), bound(cbind, M, labelled), bound(cbind, labelled, M))
  })
})

case("a long ragged list is bound with the names of its longest named item", {
  gpuLapply(20:21, function(n) {
    do.call(rbind, lapply(seq_len(n), function(j) if (j == 1) c(z = 0) else if (j == 2) 1:2 else c(a = j, b = n)))
  })
})

case("a long list of factors is bound by their codes", {
  g <- factor(c("b", "a", "c"))
  gpuLapply(20:21, function(n) do.call(cbind, lapply(seq_len(n), function(j) g[c(1, j %% 3 + 1)])))
})
