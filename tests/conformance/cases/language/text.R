# Text made from computed numbers, and output.

case("paste words doubles, gaps and whole numbers as R does", {
  gpuSapply(c(0.5, 1e5, -1 / 3, NA, NaN, Inf, 3, 1e-20), function(v) c(paste0("a", v, "b"), paste(v, v > 1), v))
})

case("sprintf takes widths, flags and every kind of number", {
  gpuSapply(c(2.345, NA, -Inf, 1e6), function(v) {
    sprintf("%6.2f%%|%-8s|%+.1e|%03d|%g|%5s|%x", v, v, v, 7L, v, c("a", NA)[1L + is.na(v)], is.finite(v) + 254L)
  })
})

case("a vector is formatted as a whole, and keeps its names and dimensions", {
  gpuLapply(c(0.5, 1234.5, NA), function(v) {
    list(
      format(c(a = v, b = 10 * v), nsmall = 2, big.mark = ","), format(matrix(v * 1:20, 4), digits = 3),
      formatC(c(z = v), format = "f", digits = 1, width = 9), prettyNum(v * 1000, big.mark = ","),
      format.pval(c(v, 1) / 1e6, digits = 2, eps = 1e-5), format(v > 1, width = 6), format(complex(real = v))
    )
  })
})

case("text of any length is collapsed, and grows in a loop", {
  gpuSapply(c(0, 1, 3, 40), function(n) {
    grown <- ""
    for (k in seq_len(n)) grown <- paste(grown, k / 4)
    c(grown, paste(round(sqrt(seq_len(n)), 2), collapse = ", "), toString(seq_len(n) / 8))
  })
})

case("an empty vector among the parts adds nothing", {
  gpuLapply(0:2, function(n) paste("a", seq_len(n) / 4, "b"))
})

case("format drops attributes that are not structural", may_refuse = TRUE, {
  gpuLapply(1:2, function(i) format(structure(i / 2, tag = i)))
})

case("noted text is the argument of more text", {
  gpuSapply(c(0.25, 1.5, NA), function(v) {
    c(sub("^0", "", as.character(v)), trimws(format(v, width = 12)), gsub(".", ",", sprintf("%.2f", v), fixed = TRUE))
  })
})

case("noted text serves as names, and in lists of lists", {
  x <- rnorm(300)
  gpuLapply(1:3, function(n) {
    lapply(seq_len(n), function(k) setNames(sum(x[seq_len(100 * k)]), sprintf("mean %.3f", mean(x * k))))
  })
})

case("text is made for each of many values in an element", {
  x <- round(runif(200), 3)
  gpuSapply(1:20, function(i) sprintf("%.1f of %s", x * i, round(sum(x) / i, 2)))
})

case("a handler returns the text of a computed error", {
  gpuSapply(c(0.5, 2.25), function(v) tryCatch(if (v > 1) stop("too large: ", v) else "fine", error = conditionMessage))
})

case("noted text that is compared gives R's answer", may_refuse = TRUE, {
  gpuSapply(c(0.3, 0.1 + 0.2), function(v) sprintf("%.1f", v) == "0.3")
})

case("a name is found before others that are not known", {
  gpuSapply(c(0.5, 1.5), function(v) setNames(c(v, 2 * v), c("a", sprintf("%.1f", v)))[["a"]])
})

case("a test names its data as it was written", {
  x <- rnorm(12)
  gpuLapply(1:2, function(i) list(t.test(x + i, x[-1] * 2), t.test(x * i), var.test(x, x * i), shapiro.test(x^i)))
})

case("a few elements each fit a model of their own", tol = 1e-8, {
  list(
    gpuSapply(c("wt", "hp"), function(v) coef(lm(as.formula(paste("mpg ~", v)), mtcars))),
    gpuLapply(list("wt", c("hp", "qsec")), function(v) coef(lm(reformulate(v, "mpg"), mtcars))),
    gpuMapply(function(f, k) coef(lm(f, mtcars[-k, ])), list(mpg ~ wt, qsec ~ hp + wt), 1:4)
  )
})

case("output comes in the order of the elements", {
  x <- round(runif(200), 3)
  capture.output(gpuSapply(1:20, function(i) {
    cat("step", i, i / 3, sum(x * i), "\n")
    for (k in seq_len(i %% 3)) writeLines(sprintf("  %d: %.2f", k, k / i))
    if (i == 7) print(data.frame(i, f = factor("a"), z = x[1:2]))
    if (i == 9) print(table(x[1:9] > 0.5))
    print(c(a = i))
  }))
})

case("output stops at the error", {
  capture.output(invisible(try(silent = TRUE, gpuSapply(1:50, function(i) {
    cat("before", i, "\n")
    if (i == 3) stop("three")
    cat("after", i, "\n")
  }))))
})

case("integers of any size as text", {
  gpuLapply(c(.Machine$integer.max, -2000000000L, 7L, NA), function(i) list(as.character(i), paste(i, "of", c(i, 1L))))
})
