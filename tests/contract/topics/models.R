# Models, their tables, and the tests of tables.

contract_data <- c(contract_data, list(
  dispersed = data.frame(y = c(0, 9, 1, 14, 2, 30, 0, 7), x = c(1, 2, 3, 4, 5, 6, 7, 8)),
  design = cbind(one = 1, x = contract_data$others)
))

written_arguments[c("glm.fit", "ptukey", "qtukey", "TukeyHSD", "splines::ns", "splines::bs")] <- list(
  alist(x = design, y = numbers), alist(q = numbers, nmeans = three, df = six),
  alist(p = shares + 0.5, nmeans = three, df = six), alist(x = aov(y ~ g, frame)),
  alist(x = numbers), alist(x = numbers)
)
written_arguments[c("MASS::glm.nb", "MASS::rlm", "MASS::negative.binomial")] <- list(
  alist(formula = y ~ x, data = dispersed), alist(x = design, y = numbers), alist(theta = three)
)

viewed_through[c("glm.fit", "MASS::glm.nb", "MASS::rlm", "MASS::negative.binomial", "inverse.gaussian")] <- alist(
  .[c("coefficients", "residuals", "deviance", "null.deviance", "aic")],
  signif(c(coef(.), .$theta), 5), .[c("coefficients", "residuals", "s", "w")], .[c("family", "link")],
  .[c("family", "link")]
)
