# Subscripts at the edges of what R allows.

case("a negative subscript of [[ picks the other of two", {
  gpuSapply(c(-1, -2, 1), function(k) c(c(10, 20)[[k]], list(1, 2)[[k]]))
})

case("a zero subscript of [[ is an error", errors = TRUE, {
  gpuSapply(1:0, function(k) c(10, 20)[[k]])
})

case("a row of a matrix subscript with a zero is dropped, and one with NA gives NA", {
  A <- matrix(1:6, 2)
  gpuLapply(c(1, 0, NA), function(k) A[cbind(c(k, 2), c(3, 1))])
})

case("names that are known only when running are added in order", {
  keys <- c("a", "b", "c", "d")
  gpuLapply(1:3, function(i) {
    x <- c(b = 1)
    x[keys[c(i, 4, i)]] <- c(5, 6, 7)
    x
  })
})

case("a mask that is longer than its vector makes it grow", {
  gpuLapply(1:4, function(i) {
    x <- c(1, 2)
    x[seq_len(i) > 2] <- 9
    x
  })
})

case("removing an item far past the end of a list pads it", {
  gpuLapply(c(1, 3, 5), function(i) {
    x <- list(1, 2)
    x[i] <- NULL
    x
  })
})

case("thousands of strings are matched, looked up and counted", {
  keys <- sprintf("id%06d", sample(5000))
  values <- setNames(as.double(seq_along(keys)), rev(keys))
  gpuSapply(1:2, function(i) c(match(rev(keys)[-i], keys)[7], values[keys[-i]][[9]], length(unique(keys[-i]))))
})

case("a matrix subscript may not pass the end of an array of one dimension", errors = TRUE, {
  counts <- array(1:3)
  gpuSapply(3:4, function(i) counts[cbind(i)])
})
