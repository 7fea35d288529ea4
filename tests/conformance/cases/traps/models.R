# What a model is given beside its formula and the values of its data.

# Labels

case("the coefficient of a column with a space in its name has backticks", {
  d <- data.frame(y = rnorm(8), `dose mg` = rnorm(8), check.names = FALSE)
  gpuSapply(1:2, function(i) coef(lm(y ~ `dose mg`, data = d[-i, ])))
})

case("a dot stands for columns with their backticks", {
  d <- data.frame(y = rnorm(8), `2019` = rnorm(8), check.names = FALSE)
  gpuSapply(1:2, function(i) coef(lm(y ~ ., data = d[-i, ]))["`2019`"])
})

case("an integer in a term is labelled without its L", {
  x <- runif(8)
  y <- rnorm(8)
  gpuSapply(1:2, function(i) coef(lm(i * y ~ I(x^2L))))
})

# A family that has been edited

case("glm uses a family's own variance", may_refuse = TRUE, {
  d <- data.frame(x = rnorm(20), y = rpois(20, 3))
  family <- quasipoisson()
  family$variance <- function(mu) mu^2
  gpuSapply(1:2, function(i) coef(glm(y ~ x, family, d[-i, ])))
})

case("predict uses the inverse link that a fit holds", {
  fit <- glm(y ~ x, poisson, data.frame(x = rnorm(20), y = rpois(20, 3)))
  fit$family$linkinv <- function(eta) 100 * exp(eta)
  gpuSapply(1:2, function(i) predict(fit, data.frame(x = i), type = "response"))
})

# Data that say what to do about NA

case("lm pads its residuals when the data ask for na.exclude", {
  d <- data.frame(x = rnorm(8), y = c(NA, rnorm(7)))
  attr(d, "na.action") <- "na.exclude"
  gpuSapply(1:2, function(i) residuals(lm(i * y ~ x, d)))
})

case("t.test fails on NA when the data ask for na.fail", errors = TRUE, {
  d <- data.frame(g = gl(2, 4), y = c(NA, rnorm(7)))
  attr(d, "na.action") <- "na.fail"
  gpuSapply(1:2, function(i) t.test(i * y ~ g, d)$p.value)
})

# A factor with contrasts of its own

case("a factor keeps its contrasts when rows are left out", {
  d <- data.frame(g = gl(3, 3), y = rnorm(9))
  contrasts(d$g) <- contr.sum(3)
  gpuSapply(1:2, function(i) unname(coef(lm(y ~ g, d[-i, ]))))
})

# Terms say more than the formula that they were made from

case("model.matrix scales new data as the terms of a fit say", {
  d <- data.frame(y = rnorm(9), x = rnorm(9))
  fit <- lm(y ~ scale(x), d)
  design <- delete.response(terms(fit))
  gpuSapply(1:2, function(i) c(model.matrix(design, d[i + 1:4, ]) %*% coef(fit)))
})

case("lm follows terms that keep their order", may_refuse = TRUE, {
  d <- data.frame(y = rnorm(9), x = rnorm(9), z = rnorm(9), u = rnorm(9))
  model <- terms(y ~ x:z + u, keep.order = TRUE)
  gpuSapply(1:2, function(i) coef(lm(model, d[-i, ]))[[2]])
})

# Fits that are passed in

case("predict without new data uses coefficients that have been replaced", {
  fit <- lm(y ~ x, data.frame(x = rnorm(10), y = rnorm(10)))
  gpuSapply(c(0, 0.5), function(slope) {
    fit$coefficients[2] <- slope
    predict(fit)
  })
})

case("BIC of a glm counts observations as R does when a weight is zero", {
  d <- data.frame(x = rnorm(10), y = rpois(10, 3), w = c(0, 0, rep(1, 8)))
  fit <- glm(y ~ x, poisson, d, weights = w)
  gpuSapply(1:2, function(k) BIC(fit) + k)
})

case("the name of a family finds the user's own function first", {
  d <- data.frame(x = rnorm(30), y = rbinom(30, 1, 0.5))
  binomial <- function() stats::binomial("probit")
  gpuSapply(1:2, function(i) coef(glm(y ~ x, "binomial", d[-i, ])))
})

case("residuals use the functions that a fit's family holds", {
  fit <- glm(y ~ x, poisson, data.frame(x = rnorm(8), y = rpois(8, 3)))
  fit$family$variance <- function(mu) mu^2
  fit$family$dev.resids <- function(y, mu, wt) wt * (y - mu)^2
  gpuSapply(1:2, function(i) i * c(residuals(fit), residuals(fit, "pearson")))
})

case("glm does not take a link for its label", may_refuse = TRUE, {
  d <- data.frame(x = rnorm(30), y = rbinom(30, 1, 0.5))
  gpuSapply(1:2, function(i) {
    family <- binomial()
    family$link <- "probit"
    coef(glm(y ~ x, family, d[-i, ]))
  })
})

case("a stock family compiles, however it was made", tol = 1e-8, {
  d <- data.frame(x = rnorm(30), y = rbinom(30, 1, 0.5))
  family <- binomial(make.link("probit"))
  gpuSapply(1:2, function(i) coef(glm(y ~ x, family, d[-i, ])))
})

case("predict repeats the bases of a fit that is passed in", {
  d <- data.frame(y = rnorm(12), x = rnorm(12), z = rnorm(12))
  fit <- lm(y ~ poly(x, 2) + scale(z), d)
  gpuSapply(1:2, function(i) predict(fit, data.frame(x = i + 0:3, z = i * 1:4)))
})

case("predict keeps the knots of a spline", may_refuse = TRUE, {
  d <- data.frame(y = rnorm(12), x = runif(12))
  fit <- lm(y ~ splines::ns(x, 2), d)
  new <- data.frame(x = c(0.2, 0.3, 0.7))
  gpuSapply(1:2, function(i) {
    fit$coefficients[2] <- i
    predict(fit, new)
  })
})

case("terms without their intercept are followed", may_refuse = TRUE, {
  d <- data.frame(x = rnorm(5))
  model <- terms(~x)
  attr(model, "intercept") <- 0L
  gpuSapply(1:2, function(i) sum(model.matrix(model, d[-i, , drop = FALSE])))
})

case("terms know their class", {
  model <- terms(y ~ x)
  gpuSapply(1:2, function(i) i + inherits(model, "terms"))
})

case("model.matrix takes the variables of a model frame as they are", {
  frame <- model.frame(y ~ log(x), data.frame(y = rnorm(6), x = runif(6)))
  gpuSapply(1:2, function(i) model.matrix(y ~ log(x), frame[-i, ])[, 2])
})

case("predict uses the contrasts that a factor was fitted with", {
  d <- data.frame(g = gl(3, 3), y = rnorm(9))
  contrasts(d$g) <- contr.helmert(3)
  fit <- lm(y ~ g, d)
  gpuSapply(1:2, function(i) {
    new <- data.frame(g = factor(c("3", "1"))[i])
    c(predict(fit, new), predict(lm(y ~ g, d[-i, ]), new), coef(lm(y ~ rep(g, 1), d[-i, ])))
  })
})

case("predict uses replaced coefficients, whatever the contrasts", {
  fit <- lm(y ~ g, data.frame(g = gl(3, 3, ordered = TRUE), y = rnorm(9)), weights = 1:9)
  gpuSapply(1:2, function(i) {
    fit$coefficients[2] <- i
    predict(fit)
  })
})

case("predict uses replaced coefficients of a fit made in the function", {
  d <- data.frame(x = rnorm(8), y = rnorm(8))
  gpuSapply(1:2, function(i) {
    fit <- lm(y ~ x, d[-i, ])
    fit$coefficients[2] <- 0
    predict(fit)
  })
})

case("nobs and sigma count the residuals, not the degrees of freedom", {
  fit <- lm(y ~ x, data.frame(x = rnorm(10), y = rnorm(10)))
  gpuSapply(3:4, function(df) {
    fit$df.residual <- df
    c(nobs(fit), sigma(fit), BIC(fit))
  })
})

case("the option na.action pads predictions", {
  d <- data.frame(x = rnorm(8), y = c(rnorm(6), NA, 1))
  old <- options(na.action = na.exclude)
  tryCatch(gpuSapply(1:2, function(i) predict(lm(i * y ~ x, d))), finally = options(old))
})

case("a function of the user's called na.omit is not R's", may_refuse = TRUE, {
  d <- data.frame(x = rnorm(8), y = c(NA, rnorm(7)))
  na.omit <- function(frame) replace(frame, is.na(frame), 0)
  gpuSapply(1:2, function(i) coef(lm(i * y ~ x, d, na.action = na.omit)))
})

case("what no element changes is factored by R, to the last digit", tol = 0, atol = 0, {
  hilbert <- 1 / (outer(1:9, 1:9, "+") - 1)
  x <- sqrt(1:10)
  gpuLapply(1:2, function(i) list(qr(hilbert, tol = 1e-10), poly(x, 3), poly(cbind(x, 10:1), degree = 2), i))
})
