# The types, classes and labels that values get when they are joined or converted.

case("values that are joined with text or a list are converted only once", {
  gpuLapply(1:3, function(i) {
    list(
      c(TRUE, if (i > 2) 2L else 2.5, if (i > 1) "a"), c(if (i > 2) list(1), TRUE, 2L),
      unlist(list(list(TRUE, 100000L, 2.5), "a"))
    )
  })
})

case("do.call joins any number of dates, and of tables", {
  gpuLapply(1:3, function(i) {
    dates <- lapply(seq_len(i), function(k) as.Date("2020-01-01") + k)
    counts <- lapply(seq_len(i), function(k) table(c("a", "b")) * k)
    list(do.call(c, dates), do.call(max, dates), do.call(sum, counts))
  })
})

case("do.call adds any number of time differences by their method", may_refuse = TRUE, {
  gpuLapply(1:3, function(i) do.call(sum, lapply(seq_len(i), function(k) as.difftime(k, units = "mins"))))
})

case("do.call binds any number of series by their method", may_refuse = TRUE, {
  gpuSapply(2:3, function(i) nrow(do.call(cbind, lapply(seq_len(i), function(k) ts(1:2, start = k)))))
})

case("unlist keeps no order among the levels of factors", {
  grades <- factor(c("low", "high"), c("low", "high"), ordered = TRUE)
  gpuLapply(1:2, function(i) unlist(list(grades[i], grades)))
})

case("a sign drops the attributes of logicals, and classes can convert", {
  gpuLapply(1:2, function(i) {
    list(
      -structure(c(a = i > 1), unit = "m"), `class<-`(c(a = i), "double"),
      structure(c(1, i), levels = c("u", "v"), class = "factor")
    )
  })
})

case("odd values are converted to and from text as R does", {
  gpuLapply(1:2, function(i) {
    list(
      is.na(as.character(list(if (i > 1) NA_real_ else 1, NA, NA_character_))), as.logical(" TRUE"),
      bitwShiftL(i, TRUE), typeof(sum)
    )
  })
})

case("dates become numbers as dimnames, and a dimension without a title gets a blank", {
  gpuLapply(1:2, function(i) {
    m <- matrix(i, 2, 1)
    dimnames(m) <- list(day = as.Date("2020-01-01") + 0:1)
    m
  })
})

case("only dim<- takes the names away", {
  gpuLapply(1:2, function(i) {
    x <- c(a = i, b = 2)
    list(`dim<-`(x, 1:2), `attr<-`(x, "dim", 1:2), structure(x, dim = 2:1), structure(x, dim = 2L))
  })
})

case("a colon between factors is their interaction", may_refuse = TRUE, {
  f <- factor(c("a", "b"))
  gpuLapply(1:2, function(i) f[i]:f[1])
})
