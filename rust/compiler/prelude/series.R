# Lagged views of a series.

acf <- function(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE, na.action,
                demean = TRUE, ...) {
  type <- match.arg(type)
  if (plot) .refuse("`acf()` cannot draw on the device.", "Pass `plot = FALSE`.")
  if (type == "partial" || !missing(na.action) || !is.null(dim(x)) || !is.null(attr(x, "tsp"))) {
    .refuse("`acf()` takes one plain vector, without `na.action` or `type = \"partial\"`.")
  }
  if (!is.numeric(x)) stop("'x' must be numeric")
  values <- as.double(x)
  n <- length(values)
  if (n == 0L) stop("'ts' object must have one or more observations")
  if (.moment_has_na(values)) stop("missing values in object")
  last <- min(if (is.null(lag.max)) floor(10 * log10(n)) else lag.max, n - 1)
  if (is.na(last) || last < 0) stop("'lag.max' must be at least 0")
  count <- as.integer(last) + 1L
  centred <- if (demean) values - .moment_mean(values) else values
  estimates <- .generate(count, function(k) {
    .plain_sum(.generate(n - k + 1L, function(i) .at(centred, i + k - 1L) * .at(centred, i))) / n
  })
  if (type == "correlation") {
    spread <- sqrt(.at(estimates, 1L))
    estimates <- if (n == 1L) .generate(count, function(k) 1) else pmax(pmin(estimates / (spread * spread), 1), -1)
  }
  lags <- seq_len(count) - 1
  dim(estimates) <- c(count, 1L, 1L)
  dim(lags) <- c(count, 1L, 1L)
  result <- list(acf = estimates, type = type, n.used = n, lag = lags, series = .unknown_strings(1L), snames = NULL)
  class(result) <- "acf"
  result
}

embed <- function(x, dimension = 1) {
  if (is.list(x) || is.factor(x) || (!is.null(dim(x)) && length(dim(x)) != 2L)) {
    .refuse("`embed()` needs a vector or a matrix.")
  }
  n <- NROW(x)
  series <- NCOL(x)
  if (dimension < 1 || dimension > n) stop("wrong embedding dimension")
  if (.rarely(dimension != floor(dimension))) .leave_to_r("The dimension of `embed()` is not a whole number.")
  lags <- as.integer(dimension)
  values <- if (is.null(dim(x))) x else as.double(x)
  .generate_matrix(n - lags + 1L, lags * series, function(i, j) {
    .at(values, ((j - 1L) %% series) * n + i + lags - 1L - (j - 1L) %/% series)
  })
}
