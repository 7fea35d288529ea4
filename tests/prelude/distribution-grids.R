# Arguments on which the distribution and special functions are compared with R's, in plain R or on a device.
#
# A sweep is a list: the function's `name`, a data frame of `arguments`, and the constant `options` to call it with.

# Beyond these sizes R itself is less accurate than 1e-9.
shapes <- c(1e-8, 1e-3, 0.05, 0.5, 1, 2.5, 9.5, 10, 47, 1e3, 1e5, 1e7)
freedoms <- c(0.1, 0.7, 1, 2, 3, 7.5, 30, 250, 1e4, 3e5, 1e6)
chances <- c(1e-9, 1e-3, 0.1, 0.5, 0.73, 0.999)
locations <- c(0, -3.5, 200)
scales <- c(1e-3, 1, 2.5, 1e4)

distribution_parameters <- list(
  norm = list(mean = locations, sd = scales),
  lnorm = list(meanlog = c(0, -3.5, 20), sdlog = c(1e-2, 1, 2.5)),
  logis = list(location = locations, scale = scales),
  cauchy = list(location = locations, scale = scales),
  exp = list(rate = scales),
  weibull = list(shape = c(0.2, 1, 3.5, 40), scale = scales),
  unif = list(min = c(0, -3.5), max = scales),
  gamma = list(shape = shapes, scale = scales),
  chisq = list(df = freedoms),
  beta = list(shape1 = shapes, shape2 = shapes),
  t = list(df = freedoms),
  f = list(df1 = freedoms, df2 = freedoms),
  binom = list(size = c(1, 5, 20, 333, 1e4, 1e7, 1e10), prob = chances),
  pois = list(lambda = shapes),
  geom = list(prob = chances),
  nbinom = list(size = c(1e-3, 0.5, 1, 12, 1e3, 1e6), prob = chances[-1]),
  nbinom = list(size = c(1e-3, 0.5, 1, 12, 1e3, 1e6), mu = c(1e-3, 0.8, 30, 500)),
  hyper = list(m = c(1, 10, 333, 1e5), n = c(7, 60, 2e4), k = c(1, 8, 55, 1e4))
)

distribution_options <- function(kind) {
  if (kind == "d") return(list(list(log = FALSE), list(log = TRUE)))
  Map(list, lower.tail = c(TRUE, FALSE, TRUE, FALSE), log.p = c(FALSE, FALSE, TRUE, TRUE))
}

# Sweeps of each family's d, p and q function, on the rows that `arguments(family, parameters, kind, options)` gives.
distribution_sweeps <- function(arguments) {
  sweeps <- list()
  for (i in seq_along(distribution_parameters)) {
    family <- names(distribution_parameters)[i]
    for (kind in c("d", "p", "q")) {
      for (options in distribution_options(kind)) {
        rows <- arguments(family, distribution_parameters[[i]], kind, options)
        names(rows)[1] <- c(d = "x", p = "q", q = "p")[[kind]]
        sweeps <- c(sweeps, list(list(name = paste0(kind, family), arguments = rows, options = options)))
      }
    }
  }
  sweeps
}

#' `n` random rows for each function and option, from the middle of each distribution out to tails of 1e-250.
accuracy_sweeps <- function(n) {
  distribution_sweeps(function(family, parameters, kind, options) {
    rows <- as.data.frame(lapply(parameters, sample, n, replace = TRUE))
    if (family == "hyper") rows$k <- pmin(rows$k, rows$m + rows$n - 1)
    tail <- 0.5 * 10^-(runif(n) * sample(c(0.3, 2, 12, 250), n, replace = TRUE))
    upper <- runif(n) < 0.5
    if (kind == "q") {
      p <- if (options$log.p) ifelse(upper, log1p(-tail), log(tail)) else ifelse(upper & tail > 1e-9, 1 - tail, tail)
      return(cbind(p, rows))
    }
    quantiles <- function(lower) suppressWarnings(do.call(paste0("q", family), c(list(tail), rows, lower.tail = lower)))
    x <- ifelse(upper, quantiles(FALSE), quantiles(TRUE))
    cbind(x = ifelse(is.finite(x) & abs(x) > 1e-280 & abs(x) < 1e280, x, 1), rows)
  })
}

# Degenerate arguments for which R 4.2 gives NaN or a wrong number, and which the prelude leaves to it.
is_r_accident <- function(name, rows) {
  x <- rows[[1]]
  accident <- switch(name,
    pexp = rows$rate == -Inf,
    pgamma = rows$shape == Inf,
    pchisq = rows$df == Inf,
    pbeta = x >= 1 & (rows$shape2 == 0 | rows$shape1 == Inf),
    df = x == Inf,
    dnbinom = rows$size == Inf | rows$size == 0 & rows[[3]] == 0,
    qnbinom = rows$size == Inf | rows[[3]] == Inf,
    dhyper = rows$k == Inf,
    logical(length(x))
  )
  accident %in% TRUE
}

#' Every combination of boundary, invalid and missing values, or `n` of them at random.
edge_sweeps <- function(n = Inf) {
  distribution_sweeps(function(family, parameters, kind, options) {
    first <- c(-Inf, -1, -0.3, 0, 0.3, 1, 2, Inf, NA, NaN)
    rows <- expand.grid(c(list(first), lapply(parameters, function(...) c(-Inf, -1, 0, 0.4, 1, 3, Inf, NA, NaN))))
    rows <- rows[!is_r_accident(paste0(kind, family), rows), ]
    rows[sort(sample(nrow(rows), min(n, nrow(rows)))), ]
  })
}

special_sweeps <- function(n) {
  sweep_of <- function(names, arguments) lapply(names, function(name) list(name = name, arguments = arguments))
  edges <- c(-Inf, -3, -1, -0.5, 0, 0.5, 1, 2, 3, 35, 171, 172, Inf, NA, NaN)
  wide <- function() 10^(runif(n, -1, 1) * sample(c(1, 3, 12), n, replace = TRUE))
  tops <- c(sample(-60:400, n, replace = TRUE), runif(n, -80, 80), round(wide()))
  c(
    sweep_of(
      c("gamma", "lgamma", "digamma", "trigamma", "factorial", "lfactorial"),
      data.frame(x = c(edges, wide(), runif(n, -30, 30), runif(n, -160, 170)))
    ),
    sweep_of(c("beta", "lbeta"), rbind(expand.grid(a = edges, b = edges), data.frame(a = wide(), b = wide()))),
    sweep_of(
      c("choose", "lchoose"),
      rbind(expand.grid(n = edges, k = edges), data.frame(n = tops, k = sample(0:70, 3 * n, replace = TRUE)))
    )
  )
}

#' The relative error of each value: 0 where they agree or both are about to underflow, and Inf for NA against NaN.
sweep_errors <- function(actual, expected) {
  errors <- abs(actual - expected) / pmax(abs(expected), 1e-290)
  errors[is.na(errors)] <- Inf
  errors[which(actual == expected | is.na(actual) & is.na(expected) & is.nan(actual) == is.nan(expected))] <- 0
  errors
}

#' Which `actual` values of a sweep are within `tolerance` of R's.
#'
#' R's own quantile searches can be far out in the tails, so a quantile also passes if R's p function confirms it.
#' lgamma() and log densities pass through zero, where they are accurate only absolutely.
sweep_agrees <- function(sweep, actual, tolerance = 1e-9) {
  in_r <- function(name, arguments, options = sweep$options) suppressWarnings(do.call(name, c(arguments, options)))
  expected <- in_r(sweep$name, sweep$arguments)
  agrees <- sweep_errors(actual, expected) <= tolerance
  crosses_zero <- sweep$name %in% c("lgamma", "lfactorial") || isTRUE(sweep$options[["log"]])
  if (crosses_zero) agrees[which(abs(actual - expected) < 1e-13)] <- TRUE
  if (!startsWith(sweep$name, "q") || all(agrees)) return(agrees)
  is_count <- sweep$name %in% c("qbinom", "qpois", "qgeom", "qnbinom", "qhyper")
  parameters <- sweep$arguments[-1]
  if (sweep$name == "qf") {
    # R stops just short of overflowing.
    agrees[which(actual == Inf & expected > 1e295)] <- TRUE
    # qf() takes the larger degrees of freedom as infinite past 4e5, and pf() does not.
    parameters$df2[parameters$df2 > 4e5 & parameters$df2 >= parameters$df1] <- Inf
    parameters$df1[parameters$df1 > 4e5 & parameters$df1 > parameters$df2] <- Inf
  }
  p <- sweep$arguments$p
  excess <- function(q) {
    tail <- function(...) in_r(sub("q", "p", sweep$name), c(list(q), parameters), ...)
    other_tail <- tail(list(lower.tail = !sweep$options$lower.tail))
    ifelse(p > 0.5, 1 - p - other_tail, tail() - p)
  }
  margin <- pmax(abs(actual) * tolerance, 1e-290)
  before <- excess(if (is_count) actual - 1 else actual - margin)
  after <- excess(if (is_count) actual else actual + margin)
  agrees | (sign(before) != sign(after)) %in% TRUE
}
