# Calls of the survival package's functions.

if (requireNamespace("survival", quietly = TRUE)) {
  local({
    trial <- data.frame(
      time = c(5, 3, 8, 3, 9, 4), status = c(1, 1, 0, 1, 1, 1), x = contract_data$others, g = contract_data$groups
    )
    contract_data$trial <<- trial
    contract_data$cox_fit <<- survival::coxph(survival::Surv(time, status) ~ x, trial, x = TRUE)
  })
  on_trial <- function(right) list(formula = call("~", quote(survival::Surv(time, status)), right), data = quote(trial))
  written_arguments <- c(written_arguments, list(
    `survival::Surv` = alist(time = numbers, time2 = flags),
    `survival::strata` = alist(counts, shortlabel = FALSE),
    `survival::survdiff` = on_trial(quote(g)),
    `survival::coxph` = on_trial(quote(x)),
    `survival::survreg` = on_trial(quote(x)),
    `survival::cox.zph` = alist(fit = survival::coxph(survival::Surv(time, status) ~ x, trial))
  ))
  viewed_through <- c(viewed_through, alist(
    `survival::survdiff` = .[c("n", "obs", "exp", "var", "chisq")],
    `survival::coxph` = list(.$coefficients, .$var, .$loglik, .$means, names(.)),
    `survival::survreg` = list(signif(c(.$coefficients, .$scale, .$loglik), 5), names(.)),
    `survival::cox.zph` = .$table
  ))
}
