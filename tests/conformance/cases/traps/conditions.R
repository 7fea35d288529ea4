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

case("a condition made with call. = FALSE has no call", {
  gpuSapply(1:3, function(i) tryCatch(stop("no", call. = FALSE), error = function(e) is.null(conditionCall(e)) + i))
})

case("a handler takes an error whose words are like R's for a missing argument", {
  gpuSapply(1:4, function(i) tryCatch({ stopifnot("value is missing" = i < 3); i }, error = function(e) -1L))
})

case("a handler is not given an error for a list of dimnames that R accepts", may_refuse = TRUE, {
  gpuLapply(1:2, function(i) tryCatch({
    m <- diag(2)
    dimnames(m) <- lapply(seq_len(i), function(k) c("a", "b"))
    m
  }, error = function(e) NA))
})

case("a switch with two defaults is an error even if a case matches", errors = TRUE, {
  gpuSapply(c("a", "b"), function(key) switch(key, a = 1, b = 2, 3, 4))
})
