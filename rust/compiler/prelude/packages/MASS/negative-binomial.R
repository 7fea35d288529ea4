# Negative binomial regression, after Venables and Ripley (2002), section 7.4. Tested against MASS 7.3-58.2.

.negbin_family <- .lazy(function(theta, written, link) {
  family <- .glm_family("negbin", .glm_count_links, written, link)
  if (!is.numeric(theta) || !.known_scalar(theta) || is.object(theta)) .refuse("'theta' must be one number.")
  family$dispersion <- NULL
  family$family <- .if_possible(function() paste0("Negative Binomial(", format(round(theta, 4)), ")"))
  attr(family, "theta") <- as.double(theta)
  family
})

#' @open link @single theta
`MASS::negative.binomial` <- .lazy(function(theta = stop("'theta' must be specified"), link = "log") {
  family <- .negbin_family(theta, .written_name(link), link)
  if (.rarely(!isTRUE(theta > 0 && theta < Inf))) .leave_to_r("'theta' is not positive and finite.")
  family
})

# The likeliest `theta` for these means and its standard `error`, by Newton's method from the estimate by moments.
.negbin_theta <- function(y, mu, w, control) {
  theta <- .sum(w) / .sum(w * (y / mu - 1)^2)
  information <- step <- 1
  steps <- 0L
  .quietly(while (abs(step) > .Machine$double.eps^0.25 && steps < control$maxit) {
    theta <- abs(theta)
    slopes <- .elementwise(.digamma_scalar, theta + y) - .digamma_scalar(theta)
    bends <- .elementwise(.trigamma_scalar, theta + y) - .trigamma_scalar(theta)
    information <- .sum(w * (2 / (mu + theta) - 1 / theta - (y + theta) / (mu + theta)^2 - bends))
    step <- .sum(w * (slopes - log1p(mu / theta) + (mu - y) / (mu + theta))) / information
    theta <- theta + step
    steps <- steps + 1L
  })
  # Without overdispersion the likelihood is flat, and where R stops depends on its rounding.
  is_settled <- steps + 1L < control$maxit && theta > 0 && information * control$epsilon > 1e-14 * sqrt(length(y))
  if (.rarely(!isTRUE(is_settled))) .leave_to_r("The counts of glm.nb() show too little overdispersion to find theta.")
  list(theta = theta, error = .quietly(sqrt(1 / information)))
}

# The coefficients and theta are fitted in turn. The first fit is Poisson's, unless there is a theta to start from.
.negbin_alternate <- function(frame, family, control, start) {
  .refuse_derivative("glm.nb()")
  observed <- .glm_observations(frame, poisson())
  y <- as.double(observed$y)
  w <- as.double(observed$prior)
  offset <- if (is.null(frame$offset)) 0 else frame$offset
  eta <- start
  if (is.null(eta)) eta <- .glm_first_predictor(y, w, if (attr(family, "theta") == Inf) poisson() else family)
  mu <- y
  likelihood <- 0
  round <- 0L
  repeat {
    found <- .glm_iterate(frame, y, w, offset, family, control, eta)
    estimate <- .negbin_theta(y, if (round == 0L) found$mu else mu, w, control)
    eta <- found$eta
    mu <- found$mu
    before <- likelihood
    likelihood <- .sum(w * .elementwise(function(y, mu) .glm_negbin_density(y, mu, estimate$theta), y, mu))
    change <- abs(likelihood - before) / sqrt(2 * max(1, found$step$df.residual)) +
      abs(estimate$theta - attr(family, "theta"))
    if (round > 0L && change <= control$epsilon) break
    round <- round + 1L
    if (.rarely(round >= control$maxit || .least(mu) < 1e-14)) .leave_to_r("glm.nb() did not settle.")
    attr(family, "theta") <- estimate$theta
  }
  c(found, estimate, list(observed = observed, likelihood = likelihood, last_theta = attr(family, "theta")))
}

#' @takes data.frame @makes negbin @open link
`MASS::glm.nb` <- .lazy(function(formula, data = NULL, weights, subset, na.action, start = NULL, ...,
                                 control = glm.control(...), model = TRUE, x = FALSE, y = TRUE, contrasts = NULL,
                                 init.theta, link = log) {
  .glm_check_dots(.argument_names(...))
  family <- .negbin_family(if (missing(init.theta)) Inf else init.theta, .written_name(link), link)
  if (!missing(init.theta) && .rarely(!isTRUE(init.theta > 0 && init.theta < Inf))) {
    .leave_to_r("'init.theta' is not positive and finite.")
  }
  readers <- list(
    subset = if (!missing(subset)) .reader(subset, formula),
    weights = if (!missing(weights)) .reader(weights, formula), contrasts = contrasts
  )
  action <- .model_na_action(na.action, .model_data(data))
  frame <- .model_frame(.formula(formula, names(data)), data, readers, action)
  if (is.null(control$epsilon) || is.null(control$maxit) || !isFALSE(control$trace)) {
    .refuse("The 'control' of glm.nb() must come from glm.control().")
  }
  found <- .negbin_alternate(frame, family, control, .glm_given_predictor(frame, family, start))
  fit <- .glm_fields(frame, found, .negbin_family(found$last_theta, "", family$link), control, frame$parts$intercept)
  fit$aic <- 2 * (fit$rank + 1 - found$likelihood)
  fit$iter <- .unsupported("The last count of iterations in glm.nb() depends on rounding.")
  if (!y) fit$y <- NULL
  absent <- .unsupported(.model_absence)
  fit$call <- fit$terms <- absent
  if (model) fit$model <- absent
  fit$na.action <- frame$omitted
  if (x) fit$x <- .model_matrix_of(frame)
  fit <- c(fit, list(theta = found$theta, SE.theta = found$error, twologlik = 2 * found$likelihood))
  fit$contrasts <- .model_contrasts_field(frame)
  fit$xlevels <- .model_levels_field(frame)
  fit <- c(fit, list(method = "glm.fit", control = control))
  fit$offset <- frame$offset
  fit <- .lm_marked(fit, frame$parts, found$triangle)
  class(fit) <- c("negbin", "glm", "lm")
  fit
})

#' @takes negbin
`MASS::anova.negbin` <- function(object, ..., test = "Chisq") {
  if (...length() == 0L) {
    warning("tests made without re-estimating 'theta'")
    return(.anova_sequential(object, .anova_test(test, TRUE), 1))
  }
  if (!identical(test, "Chisq")) .refuse("Negative binomial models are compared only by \"Chisq\".")
  fits <- unname(list(object, ...))
  for (fit in fits) if (!inherits(fit, "negbin")) stop("not all objects are of class \"negbin\"")
  parts <- lapply(fits, .model_parts)
  for (own in parts) if (own$left != parts[[1L]]$left) .refuse("anova() needs models of one response.")
  df <- vapply(fits, function(fit) fit$df.residual, 0L)
  ranking <- order(-df)
  twice <- vapply(fits, function(fit) fit$twologlik, 0)[ranking]
  steps <- c(NA, -diff(df[ranking]))
  gains <- c(NA, diff(twice))
  later <- seq_along(fits)[-1L]
  right_side <- function(own) substr(own$text, nchar(own$left) + 4L, nchar(own$text))
  table <- list(
    Model = .if_possible(function() vapply(parts, right_side, "")[ranking]),
    theta = vapply(fits, function(fit) fit$theta, 0)[ranking], "Resid. df" = df[ranking], "   2 x log-lik." = twice,
    Test = c("", paste(later - 1L, "vs", later)), "   df" = steps, "LR stat." = gains,
    "Pr(Chi)" = 1 - pchisq(gains, steps)
  )
  attr(table, "row.names") <- seq_along(fits)
  class(table) <- c("Anova", "data.frame")
  response <- paste("Response:", parts[[1L]]$left)
  attr(table, "heading") <- c("Likelihood ratio tests of Negative Binomial Models\n", response)
  table
}
