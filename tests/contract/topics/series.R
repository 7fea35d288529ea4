# Time series, smoothers and matrixStats.

contract_data$wave <- c(2.4, 1.8, 2.9, 3.4, 2.2, 1.5, 2.6, 3.1, 3.3, 1.9, 1.2, 2.1, 2.8, 2.5, 3.6, 2.3, 1.7, 2, 3, 2.7)
contract_data$autoregression <- stats::ar(contract_data$wave, FALSE, 2)
contract_data$arima_fit <- stats::arima(contract_data$wave, c(1, 0, 0))

written_arguments <- c(written_arguments, list(
  ar.ols = alist(x = wave, order.max = two),
  arima = alist(x = wave, order = c(1, 0, 0)),
  arima.sim = alist(model = list(ar = half), n = six),
  ARMAacf = alist(ar = half, ma = pair),
  ARMAtoMA = alist(ar = half, lag.max = six),
  ccf = alist(x = numbers, y = others, plot = FALSE),
  filter = alist(x = numbers, filter = pair),
  lowess = alist(x = numbers, y = others),
  packBits = alist(x = rep_len(flags, 32), type = "integer"),
  pacf = alist(x = numbers, plot = FALSE),
  predict.ar = alist(object = autoregression, newdata = numbers),
  predict.Arima = alist(object = arima_fit),
  runmed = alist(x = numbers, k = three),
  spline = alist(x = numbers, y = others),
  splinefun = alist(x = numbers, y = others)
))

viewed_through <- c(
  viewed_through,
  lapply(stats::setNames(nm = c("ar.yw", "ar.burg", "ar.ols")), function(name) viewed_through$ar),
  # The search for a fit stops at a tolerance.
  alist(arima = round(c(.$coef, .$loglik), 2), ccf = .$acf, pacf = .$acf, density = .[c("x", "y", "bw", "n")]),
  alist(splinefun = .(pair), intToBits = as.integer(.), as.raw = as.integer(.))
)

# R itself crashes if the `n.cond` of arima() is not finite, and never returns from `nextn(Inf)`.
input_calls <- local({
  every_call <- input_calls
  function(name, sets) {
    calls <- every_call(name, Filter(function(args) name != "arima" || is.null(args$n.cond), sets))
    if (name == "nextn") calls[-1] else calls
  }
})
