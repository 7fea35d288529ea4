# Which errors and warnings a call gives, when there is more than one that it could give.

case("an error in the text of a warning stops the call", errors = TRUE, {
  reasons <- list("too few")
  gpuSapply(1:3, function(i) {
    if (i == 2) warning("skipped: ", reasons[[i]])
    i
  })
})

case("the first of two passes over a vector raises its error first", errors = TRUE, {
  x <- 1:30
  gpuSapply(1:2, function(i) {
    scaled <- sapply(x, function(v) if (v > 25) stop("too large") else v * i)
    sum(sapply(scaled, function(v) if (v < 5) stop("too small") else v))
  })
})

case("a warning from the first pass is given before the second pass fails", {
  x <- 1:30
  capped_sum <- function(i) sum(sapply(sqrt(20 - x * i), function(v) if (v > 4) stop("too large") else v))
  tryCatch(gpuSapply(1:2, capped_sum), warning = function(w) "warning", error = function(e) "error")
})
