# The finer rules of S3 and S4 dispatch.

case("NextMethod passes on what a method assigned, added and left out", {
  size <- function(x, ...) UseMethod("size")
  size.default <- function(x, by = 1, shift = 0, ...) sum(unclass(x)) * by + shift + nargs() / 10
  size.inner <- function(x, by = 100, ...) { x <- unclass(x) * 2; NextMethod("size", shift = 5) }
  size.outer <- function(x, ...) NextMethod() + 1
  gpuSapply(1:3, function(i) {
    x <- structure(c(i, 2), class = c("outer", "inner", "last"))
    c(size(x), size(x, 3), size(by = 2, x = x))
  })
})

case("a method is found for either operand, and .Method says which", {
  Ops.metres <- function(e1, e2) {
    if (nargs() == 1L) return(structure(get(.Generic)(unclass(e1)), class = "metres"))
    value <- get(.Generic)(unclass(e1), unclass(e2))
    if (.Generic %in% c("+", "-", "*", "/")) structure(value, class = "metres", sides = nzchar(.Method)) else value
  }
  gpuLapply(1:2, function(i) {
    m <- structure(c(1.5, 3) * i, class = "metres")
    list(m + 1, 2 * m, m - m, -m, m > 2)
  })
})

case("the Summary group gets na.rm, and replacement methods are found", {
  Summary.bounded <- function(..., na.rm) structure(NextMethod(.Generic), dropped = na.rm, op = .Generic)
  `[<-.bounded` <- function(x, i, value) { value <- pmin(value, attr(x, "top")); NextMethod() }
  `$.record` <- function(x, name) unclass(x)[[name]] * 10
  `$<-.record` <- function(x, name, value) { x <- unclass(x); x[[name]] <- value / 2; structure(x, class = "record") }
  `length<-.bounded` <- function(x, value) structure(rep_len(unclass(x), value), top = 0, class = "bounded")
  gpuLapply(c(2, 9), function(v) {
    x <- structure(c(1, NA, 3), top = 5, class = "bounded")
    x[3] <- v
    r <- structure(list(a = 1), class = "record")
    r$b <- v
    y <- x
    length(y) <- 4
    list(max(x, na.rm = TRUE), sum(x), r$a + r$b, y)
  })
})

case("c, rep, as.numeric, seq_along and lengths reach methods", {
  .S3method("length", "pair", function(x) 2L)
  .S3method("c", "pair", function(...) structure(list(all = unlist(lapply(list(...), function(p) p$all))), class = "pair"))
  .S3method("as.double", "pair", function(x, ...) range(x$all))
  gpuLapply(1:2, function(i) {
    p <- structure(list(all = c(i, 5, 7)), class = "pair")
    list(seq_along(p), lengths(list(p, 1:3)), as.numeric(c(p, p)), NROW(p))
  })
})

case("a generic walks down a tree of objects", {
  value <- function(node, x) UseMethod("value")
  value.leaf <- function(node, x) node$weight * x
  value.split <- function(node, x) if (x < node$at) value(node$left, x) else value(node$right, x)
  leaf <- function(w) structure(list(weight = w), class = "leaf")
  tree <- Reduce(function(tree, k) structure(list(at = k, left = tree, right = leaf(k)), class = "split"), 1:6, leaf(-1))
  gpuSapply(seq(0.5, 7, by = 1), function(x) value(tree, x))
})

case("a method calls its own generic until a number runs out", {
  shrink <- function(x, n) UseMethod("shrink")
  shrink.halving <- function(x, n) if (n == 0) unclass(x) else shrink(structure(unclass(x) / 2, class = "halving"), n - 1)
  gpuSapply(c(0, 3, 9), function(n) shrink(structure(64, class = "halving"), n))
})

case("R's own functions do not see a method that is local to the caller", {
  gpuSapply(1:2, function(i) {
    mean.odd <- function(x, ...) -1
    x <- structure(c(i, 5), class = "odd")
    c(mean(x), sapply(list(x), mean), do.call(mean, list(x)))
  })
})

case("a method for plain numbers is reached through mad and scale", {
  assign("median.numeric", function(x, na.rm = FALSE, ...) min(x), globalenv())
  on.exit(rm("median.numeric", envir = globalenv()))
  gpuSapply(1:3, function(k) c(mad(c(1, 4, 9, 30) * k), median(c(k, 7, 8))))
})

case("the user's generic of a familiar name has none of R's methods", {
  residuals <- function(object, ...) UseMethod("residuals")
  residuals.default <- function(object, ...) 0
  gpuSapply(1:2, function(i) residuals(lm(y ~ x, data.frame(x = 1:4, y = c(1, 3, 2, i)))))
})

case("a subclass of a fit has one method of its own", {
  coef.shrunk <- function(object, ...) NextMethod() * 0.5
  gpuSapply(1:2, function(i) {
    fit <- lm(y ~ x, data.frame(x = 1:5, y = c(1, 3, 2, i, 7)))
    class(fit) <- c("shrunk", class(fit))
    c(coef(fit), coefficients(fit), fitted(fit)[1])
  })
})

case("S4 methods for plain types are selected by signature", {
  where <- new.env()
  methods::setGeneric("blend", function(x, y, ...) standardGeneric("blend"), where = where)
  methods::setMethod("blend", c("numeric", "missing"), function(x, y, ...) mean(x), where = where)
  methods::setMethod("blend", c("numeric", "numeric"), function(x, y, w = 0.5) w * x + (1 - w) * y, where = where)
  methods::setMethod("blend", c("matrix", "ANY"), function(x, y, ...) sum(diag(x)), where = where)
  blend <- where$blend
  gpuSapply(1:3, function(i) c(blend(c(i, 4)), blend(i, 10, w = 0.25), blend(diag(i, 2), "a")))
})

case("a function carries a class and an attribute", {
  weight <- structure(function(u) 1 - u^2, support = 1, class = c("kernel", "function"))
  peak <- function(k) UseMethod("peak")
  peak.kernel <- function(k) k(0) * attr(k, "support")
  gpuSapply(1:2, function(i) {
    own <- structure(function(u) i, class = "flat")
    c(peak(weight), inherits(own, "flat"), own(0))
  })
})

case("arguments are shown, and evaluated among data, by substitute", {
  among <- function(data, expr) eval(substitute(expr), data, parent.frame())
  label <- function(x) setNames(x, deparse(substitute(x)))
  gpuSapply(1:2, function(k) c(label(k + 1), among(list(a = 2:4), sum(a) * k)))
})

case("an option that a twin lacks reaches R's method for a matrix", {
  A <- matrix(c(1, 1, 2, 5, 5, 6, 1, 1, 2), 3, dimnames = list(NULL, c("a", "b", "c")))
  gpuLapply(1:2, function(k) list(subset(A * k, A[, 1] < 2, b:c), k + duplicated(A, MARGIN = 2)))
})

case("the default method of a generic does not treat a matrix by rows", {
  gpuLapply(1:2, function(k) {
    A <- matrix(c(1, 1, k, 5, 5, 6), 3)
    list(unique.default(A), duplicated.default(A), unique(structure(A, class = "tagged")), unique(A))
  })
})

case("rep.int and rep_len reach the methods of rep", {
  rep.padded <- function(x, ...) c(0, rep(unclass(x), ...), 0)
  days <- as.Date("2024-02-28") + 0:1
  g <- factor(c(a = "u", b = "v"))
  gpuLapply(2:3, function(k) {
    x <- structure(c(k, 7), class = "padded")
    list(rep.int(x, k), rep_len(x, k), rep.int(days, k), rep_len(g, k), rep.int(structure(k, class = "other"), 2))
  })
})

case("an S4 generic that dispatches on its dots reaches the function that it masks", {
  place <- new.env()
  invisible(capture.output(suppressMessages(methods::setGeneric("order", signature = "...", where = place))))
  on.exit(methods::removeGeneric("order", where = place))
  order <- place$order
  gpuSapply(1:3, function(k) order(c(2, k, 2), c(3, 2, 1), decreasing = TRUE))
})
