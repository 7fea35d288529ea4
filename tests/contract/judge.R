# Compares many calls with R, several to a kernel.

#' A function of `i` whose `i`th item is the value of the `i`th call.
packed <- function(calls, scope) {
  items <- Map(function(call, k) bquote(if (i == .(k)) .(call)), calls, seq_along(calls))
  eval(call("function", formals(function(i) NULL), as.call(c(quote(list), unname(items)))), scope)
}

is_compiled <- function(call, scope) {
  f <- eval(call("function", formals(function(i) NULL), call), scope)
  !inherits(tryCatch(gpuapply::gpuExplain(1L, f), error = identity), "gpuapply_unsupported")
}

#' One row for each call and input. The `inputs` have one form.
judge_calls <- function(calls, inputs, api, harness) {
  scope <- list2env(c(contract_data, input = unname(inputs[1])), parent = globalenv())
  compiled <- vapply(calls, is_compiled, NA, scope)
  f <- packed(calls[compiled], scope)
  rows <- lapply(names(inputs), function(kind) {
    scope$input <- inputs[[kind]]
    verdicts <- matrix(c("refused", ""), 2, length(calls))
    verdicts[, compiled] <- vapply(seq_len(sum(compiled)), function(k) judge_one(f, k, api, harness), c("", ""))
    data.frame(call = vapply(calls, deparse1, ""), input = kind, outcome = verdicts[1, ], reason = verdicts[2, ])
  })
  do.call(rbind, rows)
}

judge_one <- function(f, k, api, harness) {
  block <- bquote(suppressMessages(gpuLapply(.(k), .(f), .seed = 1L))[[1]][[.(k)]])
  want <- harness$observe(block, harness$reference_api)
  got <- harness$observe(block, api)
  verdict <- harness$verdict(got, want, list(tol = 1e-8, atol = 1e-10, may_refuse = FALSE))
  is_left <- verdict[1] == "pass" && is.null(got$error) && api$gpuLastRun()$elements_in_r > 0
  if (is_left) c("in_r", "") else c(verdict[1], substr(gsub("\\s+", " ", verdict[2]), 1, 160))
}
