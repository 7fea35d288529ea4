# The families and links of generalised linear models.

.glm_functions <- c(
  "linkfun", "linkinv", "variance", "dev.resids", "aic", "mu.eta", "initialize", "validmu", "valideta"
)

# The R code that makes a family.
.glm_maker <- function(family, link) paste0(family, "(\"", link, "\")")

# Each function has a stand-in of its own, so that it shows when one has been replaced.
.glm_absence <- function(maker, field) paste0("`", maker, "$", field, "` is not compiled.")

# `written` is the name that the link was given as, which stands for itself if it is one of the family's `usual` ones.
.glm_family <- .lazy(function(family, usual, written, link) {
  name <- if (.count(written == usual) > 0L) written else link
  if (!is.character(name) || length(name) != 1L) .refuse("A link is compiled only by its name.")
  name <- .constant(.bare(name))
  if (!.glm_is_link(name)) stop("\u2018", name, "\u2019 link not recognised")
  maker <- .glm_maker(family, name)
  fields <- c(.glm_functions, if (family != "gaussian" && !startsWith(family, "quasi")) "simulate")
  functions <- lapply(as.list(fields), function(field) .unsupported(.glm_absence(maker, field)))
  result <- c(list(family = family, link = name), setNames(functions, fields))
  if (.r_version() >= 403L) result$dispersion <- if (.glm_has_dispersion(result)) NA_real_ else 1
  class(result) <- "family"
  result
})

.glm_is_link <- function(name) {
  .count(name == c("identity", "log", "inverse", "sqrt", "logit", "probit", "cloglog", "cauchit", "1/mu^2")) > 0L
}

.glm_share_links <- c("logit", "probit", "cloglog", "cauchit", "log")
.glm_count_links <- c("log", "identity", "sqrt")
.glm_size_links <- c("inverse", "log", "identity")

#' @open link
binomial <- .lazy(function(link = "logit") .glm_family("binomial", .glm_share_links, .written_name(link), link))

#' @open link
quasibinomial <- .lazy(function(link = "logit") {
  .glm_family("quasibinomial", .glm_share_links, .written_name(link), link)
})

#' @open link
poisson <- .lazy(function(link = "log") .glm_family("poisson", .glm_count_links, .written_name(link), link))

#' @open link
quasipoisson <- .lazy(function(link = "log") .glm_family("quasipoisson", .glm_count_links, .written_name(link), link))

#' @open link
gaussian <- .lazy(function(link = "identity") .glm_family("gaussian", .glm_size_links, .written_name(link), link))

#' @open link
Gamma <- .lazy(function(link = "inverse") .glm_family("Gamma", .glm_size_links, .written_name(link), link))

#' @open link
inverse.gaussian <- .lazy(function(link = "1/mu^2") {
  .glm_family("inverse.gaussian", .glm_size_links, .written_name(link), link)
})

# A negative binomial family that is made here has its `theta` as an attribute, since its name is not known in time.
.glm_name <- function(family) if (is.null(attr(family, "theta"))) .constant(family$family) else "negbin"

.glm_checked_family <- function(family) {
  if (!inherits(family, "family")) .refuse("A family object is needed here.")
  fixed <- if (.r_version() >= 403L && !is.null(family$dispersion)) .constant(family$dispersion) else NA
  if (!is.na(fixed) && (fixed != 1 || .glm_has_dispersion(family))) {
    .refuse("A family with a dispersion of its own is not compiled.")
  }
  family
}

# Whether these functions of a checked family are the ones that its name and link imply.
.glm_is_stock <- function(family, fields) {
  if (.glm_kind(family) == "" || !.glm_is_link(.constant(family$link))) return(FALSE)
  maker <- .glm_maker(.glm_name(family), .constant(family$link))
  functions <- unclass(family)[fields]
  is_ours <- TRUE
  for (field in as.list(fields)) {
    is_ours <- is_ours && .stand_in_reason(functions[[field]]) == .glm_absence(maker, field)
  }
  is_ours || .are_as_made(functions, maker)
}

# The argument `family` of glm().
.glm_given_family <- function(family) {
  if (is.character(family)) family <- match.fun(family)
  family <- .glm_checked_family(if (is.function(family)) family() else family)
  if (!.glm_is_stock(family, .glm_functions)) {
    .refuse("glm() is compiled for R's own families and links, but for quasi(), as long as they are not edited.")
  }
  family
}

# The family whose variance function this one has.
.glm_kind <- function(family) {
  switch(.glm_name(family),
    binomial = , quasibinomial = "binomial", poisson = , quasipoisson = "poisson", gaussian = "gaussian",
    Gamma = "Gamma", inverse.gaussian = "inverse.gaussian", negbin = "negbin", ""
  )
}

.glm_has_dispersion <- function(family) .glm_name(family) != "binomial" && .glm_name(family) != "poisson"

.glm_predictor <- function(mu, link) {
  .elementwise(function(m) {
    switch(link,
      identity = m, log = .log(m), inverse = 1 / m, sqrt = .quietly(sqrt(m)), logit = .log(m / (1 - m)),
      probit = .qnorm(m, TRUE, FALSE), cloglog = .log(-.log(1 - m)), cauchit = tan(pi * (m - 0.5)), "1/mu^2" = 1 / m^2
    )
  }, mu)
}

# The mean for a linear predictor, kept off the edge of its range as R keeps it.
.glm_mean <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    identity = eta, inverse = 1 / eta, sqrt = eta^2, log = pmax(exp(eta), eps), "1/mu^2" = 1 / .quietly(sqrt(eta)),
    cauchit = .elementwise(function(x) {
      edge <- 1 / (pi * eps)
      .pcauchy_scalar(max(min(x, edge), -edge), 0, 1, TRUE, FALSE)
    }, eta),
    cloglog = pmax(pmin(-expm1(-exp(eta)), 1 - eps), eps),
    probit = .elementwise(function(x) {
      edge <- -.qnorm(eps, TRUE, FALSE)
      .pnorm(max(min(x, edge), -edge), TRUE, FALSE)
    }, eta),
    logit = .elementwise(function(x) {
      odds <- exp(x)
      if (isTRUE(abs(x) > 30)) odds <- if (isTRUE(x < 0)) eps else 1 / eps
      odds / (1 + odds)
    }, eta)
  )
}

.glm_slope <- function(eta, link) {
  eps <- .Machine$double.eps
  switch(link,
    identity = .elementwise(function(x) 1, eta), inverse = -1 / eta^2, sqrt = 2 * eta, log = pmax(exp(eta), eps),
    cloglog = pmax(exp(pmin(eta, 700)) * exp(-exp(eta)), eps),
    probit = pmax(exp(-eta^2 / 2) / sqrt(2 * pi), eps), cauchit = pmax(1 / (pi * (1 + eta^2)), eps),
    "1/mu^2" = -1 / (2 * eta^1.5),
    logit = .elementwise(function(x) {
      slope <- exp(x) / (1 + exp(x))^2
      if (isTRUE(abs(x) > 30)) eps else slope
    }, eta)
  )
}

.glm_variance <- function(mu, family) {
  switch(.glm_kind(family),
    gaussian = 1, poisson = mu, Gamma = mu^2, binomial = mu * (1 - mu), inverse.gaussian = mu^3,
    negbin = mu + mu^2 / attr(family, "theta")
  )
}

.glm_is_outside <- function(mu, kind) switch(kind, gaussian = FALSE, binomial = mu <= 0 | mu >= 1, mu <= 0)

# Each observation's share of the deviance. An infinite `theta` makes the negative binomial Poisson's.
.glm_deviances <- function(y, mu, prior, family) {
  gain <- function(y, mu) if (y == 0) 0 else y * .log(y / mu)
  theta <- attr(family, "theta")
  prior * .quietly(.elementwise(function(y, mu) {
    switch(.glm_kind(family),
      gaussian = (y - mu)^2, poisson = 2 * (gain(y, mu) + mu - y), Gamma = 2 * ((y - mu) / mu - .log(y / mu)),
      binomial = 2 * if (y == 0 | y == 1) -.log(if (y == 1) mu else 1 - mu) else gain(y, mu) + gain(1 - y, 1 - mu),
      inverse.gaussian = (y - mu)^2 / (y * mu^2),
      negbin = 2 * (y * .log(max(y, 1) / mu) - if (theta == Inf) y - mu else gain(y + theta, mu + theta))
    )
  }, y, mu))
}

.glm_negbin_density <- function(y, mu, theta) {
  .lgamma(theta + y) - .lgamma(theta) - .lgamma(y + 1) + theta * .log(theta) + y * .log(mu + (y == 0)) -
    (theta + y) * .log(theta + mu)
}

# Akaike's criterion, but for the count of coefficients.
.glm_criterion <- function(y, mu, prior, deviance, family) {
  total <- function(term) -2 * .sum(.elementwise(term, y, mu, prior))
  switch(.glm_name(family),
    negbin = total(function(y, mu, w) w * .glm_negbin_density(y, mu, attr(family, "theta"))),
    inverse.gaussian = .sum(prior) * (.log(2 * pi * deviance / .sum(prior)) + 1) + 2 - 1.5 * total(function(y, mu, w) {
      w * .log(y)
    }),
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
