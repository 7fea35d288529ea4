# Arguments reach FUN as they would through the base twin, and what R does around the kernel changes no answer.

# A name that the entry point has too

case("loading reaches a function that has that argument", {
  premium <- function(claim, loading = 0) claim * (1 + loading)
  list(gpuSapply(1:4, premium, loading = 0.25), gpuVapply(1:4, premium, 0, loading = 0.25))
})

case("loading reaches a function through its dots, and by a part of a name", {
  premium <- function(claim, loading = 0) claim * (1 + loading)
  list(
    gpuSapply(1:4, function(claim, ...) premium(claim, ...), loading = 0.25),
    gpuApply(diag(2), 1, function(scores, loadings = 1) sum(scores * loadings), loading = c(0.5, 0.7))
  )
})

case("gpuMapply loops over loading, and takes names from it if it comes first", {
  gpuMapply(function(score, loading) score * loading, loading = c(a = 0.5, b = 0.7), score = c(u = 1, v = 2))
})

# Dots that are code

case("subset and transform read the column, not the caller's variable", {
  x <- c(5, 0, 0)
  frames <- list(data.frame(x = c(0, 2, 3)), data.frame(x = c(4, 1, 7)))
  list(gpuLapply(frames, subset, x > 1), gpuLapply(frames, transform, y = 2 * x, z = 1))
})

case("with reads the items, and base R's variables", {
  left <- right <- pi <- 0
  gpuSapply(list(list(left = 1, right = 2), list(left = 3, right = 5)), with, left * right + pi)
})

case("subset evaluates its condition as usual for plain vectors", {
  keep <- c(TRUE, FALSE, TRUE)
  gpuLapply(list(c(1, 2, 3), c(4, 5, 6)), subset, keep)
})

case("replicate draws afresh each time", {
  gpuSapply(c(3, 3), replicate, runif(1), .seed = 42L)
})

case("code stays code through the dots of a function", may_refuse = TRUE, {
  x <- c(5, 0, 0)
  frames <- list(data.frame(x = c(0, 2, 3)), data.frame(x = c(4, 1, 7)))
  gpuLapply(frames, function(d, ...) transform(d, ...), y = 2 * x)
})

case("code stays code through a function that is passed on", may_refuse = TRUE, {
  x <- c(5, 0, 0)
  keep <- subset
  gpuLapply(list(list(data.frame(x = c(0, 2, 3)))), function(frames, ...) lapply(frames, keep, ...), x > 1)
})

case("a function of the user's may run its argument many times", may_refuse = TRUE, {
  twice <- function(i, draw) c(eval(substitute(draw), parent.frame()), eval(substitute(draw), parent.frame()))
  gpuSapply(1:2, twice, runif(1), .seed = 1L)
})

case("code finds the index of lapply before a variable of that name", may_refuse = TRUE, {
  a <- i <- 10
  gpuSapply(list(list(a = 1), list(a = 2)), with, a * i)
})

case("the dollar does not see the name that is passed to it", may_refuse = TRUE, {
  gpuSapply(list(list(a = 1), list(a = 2)), "$", "a")
})

case("a subscript for a data.table chooses rows, and reads its columns", may_refuse = TRUE, {
  x <- c(5, 0, 0)
  tables <- list(data.table::data.table(x = c(0, 2, 3), y = 1:3, z = 4:6))
  lapply(c(gpuLapply(tables, "[", x > 1), gpuLapply(tables, "[", 2)), as.data.frame)
})

case("cbind names a column after the variable that was passed", {
  weight <- c(2, 4)
  list(gpuLapply(1:2, cbind, weight), gpuLapply(1:2, function(i, ...) rbind(i, ...), -weight, weight, last = -weight))
})

# The text of a warning

case("an error in the text of a warning is raised for an element after the first that warns", errors = TRUE, {
  reasons <- list("too few", "too many")
  gpuSapply(1:4, function(i) {
    warning("skipped: ", reasons[[i]])
    i
  })
})

case("the text of a suppressed warning can fail, inside a function that only words it", errors = TRUE, {
  sizes <- c(1.5, 2)
  gpuSapply(1:3, function(i) {
    suppressWarnings(warning("size ", format(sizes[[i]], nsmall = 2)))
    i
  })
})

case("a misspelt variable in the text of a warning stops the call", errors = TRUE, {
  gpuSapply(1:3, function(size) {
    if (size < 2) warning("the size is only ", sise)
    size
  })
})

case("a draw in the text of a warning advances the stream", {
  gpuSapply(1:3, .seed = 1L, function(i) {
    suppressWarnings(warning("unlucky: ", runif(1)))
    runif(1)
  })
})

# Inputs

case("a sequence that was changed in place has its new values", {
  d <- data.frame(id = 1:20)
  gpuSapply(d$id, function(id) 2L * id)
  data.table::set(d, 3L, "id", 100L)
  list(gpuSapply(d$id, function(id) 2L * id), gpuSapply(1:2, function(i) sum(d$id * i)))
})

case("gpuApply treats the names of row names as apply does", {
  A <- matrix(1:6, 2, dimnames = list(c(a = "A", b = "B"), NULL))
  list(gpuApply(A, 1, sum), gpuApply(A, 1, range))
})
