# The families and links of generalised linear models.

# `written` is the name that the link was given as, which stands for itself if it is a link's.
.glm_family <- .lazy(function(family, written, link) {
  named <- .glm_is_link(written)
  absent <- .unsupported("The functions of a model's family are not compiled.")
  result <- list(
    family = family, link = if (named) written else link, linkfun = absent, linkinv = absent, variance = absent,
    dev.resids = absent, aic = absent, mu.eta = absent, initialize = absent, validmu = absent, valideta = absent
  )
  if (family == "binomial" || family == "poisson" || family == "Gamma") result$simulate <- absent
  class(result) <- "family"
  result
})

.glm_is_link <- function(name) {
  .count(name == c("identity", "log", "inverse", "sqrt", "logit", "probit", "cloglog")) > 0L
}

binomial <- .lazy(function(link = "logit") .glm_family("binomial", .written_name(link), link))

quasibinomial <- .lazy(function(link = "logit") .glm_family("quasibinomial", .written_name(link), link))

poisson <- .lazy(function(link = "log") .glm_family("poisson", .written_name(link), link))

quasipoisson <- .lazy(function(link = "log") .glm_family("quasipoisson", .written_name(link), link))

gaussian <- .lazy(function(link = "identity") .glm_family("gaussian", .written_name(link), link))

Gamma <- .lazy(function(link = "inverse") .glm_family("Gamma", .written_name(link), link))

.glm_checked_family <- function(family) {
  if (is.character(family)) {
    family <- switch(family,
      binomial = binomial, quasibinomial = quasibinomial, poisson = poisson, quasipoisson = quasipoisson,
      gaussian = gaussian, Gamma = Gamma, NULL
    )
  }
  if (is.function(family)) family <- family()
  if (!inherits(family, "family") || .glm_kind(family) == "" || !.glm_is_link(.constant(family$link))) {
    .refuse("glm() is compiled for the gaussian, Gamma, binomial and poisson families, with their usual links.")
  }
  family
}

# The family whose variance function this one has.
.glm_kind <- function(family) {
  switch(.constant(family$family),
    binomial = , quasibinomial = "binomial", poisson = , quasipoisson = "poisson", gaussian = "gaussian",
    Gamma = "Gamma", ""
  )
}

.glm_has_dispersion <- function(family) family$family != "binomial" && family$family != "poisson"

.glm_predictor <- function(mu, link) {
  .elementwise(function(m) {
    switch(link,
      identity = m, log = .log(m), inverse = 1 / m, sqrt = .quietly(sqrt(m)), logit = .log(m / (1 - m)),
      probit = .qnorm(m, TRUE, FALSE), cloglog = .log(-.log(1 - m))
    )
  }, mu)
}

# The mean for a linear predictor, kept off the edge of its range as R keeps it.
.glm_mean <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    identity = eta, inverse = 1 / eta, sqrt = eta^2, log = pmax(exp(eta), eps),
    cloglog = pmax(pmin(-expm1(-exp(eta)), 1 - eps), eps),
    probit = .elementwise(function(x) {
      edge <- -.qnorm(eps, TRUE, FALSE)
      .pnorm(max(min(x, edge), -edge), TRUE, FALSE)
    }, eta),
    logit = .elementwise(function(x) {
      odds <- if (is.na(x) || abs(x) <= 30) exp(x) else if (x < 0) eps else 1 / eps
      odds / (1 + odds)
    }, eta)
  )
}

.glm_slope <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    identity = .elementwise(function(x) 1, eta), inverse = -1 / eta^2, sqrt = 2 * eta, log = pmax(exp(eta), eps),
    cloglog = pmax(exp(pmin(eta, 700)) * exp(-exp(eta)), eps),
    probit = pmax(exp(-eta^2 / 2) / sqrt(2 * pi), eps),
    logit = .elementwise(function(x) if (.quietly(isTRUE(abs(x) > 30))) eps else exp(x) / (1 + exp(x))^2, eta)
  )
}

.glm_variance <- function(mu, kind) switch(kind, gaussian = 1, poisson = mu, Gamma = mu^2, binomial = mu * (1 - mu))

.glm_is_outside <- function(mu, kind) switch(kind, gaussian = FALSE, binomial = mu <= 0 | mu >= 1, mu <= 0)

# Each observation's share of the deviance.
.glm_deviances <- function(y, mu, prior, kind) {
  gain <- function(y, mu) if (y == 0) 0 else y * .log(y / mu)
  prior * .elementwise(function(y, mu) {
    switch(kind,
      gaussian = (y - mu)^2, poisson = 2 * (gain(y, mu) + mu - y), Gamma = 2 * ((y - mu) / mu - .log(y / mu)),
      binomial = 2 * (gain(y, mu) + gain(1 - y, 1 - mu))
    )
  }, y, mu)
}

# Akaike's criterion, but for the count of coefficients.
.glm_criterion <- function(y, mu, prior, deviance, family) {
  total <- function(term) -2 * .sum(.elementwise(term, y, mu, prior))
  switch(.constant(family$family),
    gaussian = length(y) * (.log(2 * pi * deviance / length(y)) + 1) + 2 - .sum(.elementwise(.log, prior)),
    poisson = total(function(y, mu, w) w * (y * .log(mu) - mu - .lgamma(y + 1))),
    Gamma = {
      dispersion <- deviance / .sum(prior)
      2 + total(function(y, mu, w) w * .dgamma_scalar(y, 1 / dispersion, mu * dispersion, TRUE))
    },
    binomial = total(function(y, mu, trials) {
      hits <- .rint(y * trials)
      ways <- if (trials == 1) 0 else .lgamma(trials + 1) - .lgamma(hits + 1) - .lgamma(trials - hits + 1)
      ways + hits * .log(mu) + (trials - hits) * .quietly(log1p(-mu))
    }),
    NA_real_
  )
}
