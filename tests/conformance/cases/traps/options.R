# The caller's options hold inside FUN too.

case("paste0 writes round numbers in full under a high scipen", {
  old <- options(scipen = 999)
  tryCatch(gpuSapply(1:3, function(i) setNames(c(i, 2 * i), paste0("n", c(1e5, 1e6)))), finally = options(old))
})

case("as.character writes small numbers in full under a high scipen", {
  old <- options(scipen = 999)
  tryCatch(gpuSapply(1:3, function(i) as.character(c(0.01, 0.001, 0.0001))[i]), finally = options(old))
})

case("the names of quantiles have the decimal mark of OutDec", may_refuse = TRUE, {
  old <- options(OutDec = ",")
  tryCatch(gpuSapply(1:3, function(i) quantile(i * 1:10, c(0.025, 0.975))), finally = options(old))
})
