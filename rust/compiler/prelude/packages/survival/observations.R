# From a survival formula and its data to observations and a design. Tested against survival 3.5-3.

.survival_absence <- "The call, formula, terms, levels, contrasts and frame of a survival model are not compiled."

.survival_is_strata <- function(name) startsWith(name, "strata(")

.survival_is_cluster <- function(name) startsWith(name, "cluster(")

# The positions of the variables whose names pass the test.
.survival_places <- function(parts, test) {
  places <- integer()
  for (k in as.list(seq_along(parts$names))) if (test(parts$names[k])) places <- c(places, k)
  places
}

.survival_check_terms <- function(parts) {
  for (name in as.list(parts$names)) {
    for (prefix in list("tt(", "frailty", "pspline(", "ridge(")) {
      if (startsWith(name, prefix)) .refuse("Time-dependent and penalised terms are not compiled.")
    }
    # Versions of the package differ on whether these are special.
    if (startsWith(name, "survival::")) {
      .refuse("A term cannot be written with `survival::`.", "Attach the package, and write strata(x) or cluster(x).")
    }
  }
}

.survival_read <- function(parts, data, readers) {
  response <- .model_read(parts$response, data)
  if (!inherits(response, "Surv")) .refuse("The response of a survival model must be made by Surv().")
  type <- .constant(attr(response, "type"))
  if (type == "mright" || type == "mcounting") .refuse("Models of several states are not compiled.")
  columns <- lapply(parts$variables, function(variable) variable(data))
  weights <- .model_read(readers$weights, data)
  cluster <- .model_read(readers$cluster, data)
  if (!is.null(weights) && (!is.numeric(weights) || !is.null(attributes(unname(weights))))) {
    .refuse("The weights of a survival model must be a plain numeric vector.")
  }
  y <- .linear_matrix(unclass(response))
  dimnames(y) <- dimnames(response)
  .model_check_lengths(c(columns, list(weights, cluster)), c(parts$names, "(weights)", "(cluster)"), nrow(y))
  frame <- list(
    response = y, columns = c(columns, list(cluster)), weights = weights,
    offset = .model_offset(parts, columns, NULL), rows = .model_row_names(data, y, nrow(y))
  )
  subset <- .model_read(readers$subset, data)
  list(
    frame = if (is.null(subset)) frame else .model_subset(frame, subset), type = type,
    inputs = attr(response, "inputAttributes"), fitted = lapply(columns, .model_transformation)
  )
}

# The complete rows of a model, of which there is at least one. `y` is a plain matrix that ends with the status.
.survival_observations <- function(parts, data, readers, action) {
  .survival_check_terms(parts)
  read <- .survival_read(parts, .model_data(data), readers)
  frame <- read$frame
  values <- c(frame$columns, list(frame$response, frame$weights))
  omitted <- NULL
  if (.rarely(.model_gaps(values) > 0L)) {
    complete <- .model_complete_rows(values, action)
    omitted <- .model_omitted(complete, frame$rows, action)
    frame <- .model_select(frame, .keep(seq_along(complete), complete))
  }
  weights <- frame$weights
  is_odd <- length(frame$rows) == 0L | .count(!is.finite(frame$response)) > 0L |
    .count(!is.finite(c(0, frame$offset))) > 0L | .count(!(weights > 0 & weights < Inf)) > 0L
  if (is_odd) .leave_to_r("A survival model has no rows, an infinite value, or a weight that is not positive.")
  count <- length(parts$names)
  parts$fitted <- read$fitted
  list(
    y = frame$response, type = read$type, inputs = read$inputs, columns = frame$columns[seq_len(count)],
    cluster = frame$columns[[count + 1L]], weights = weights, offset = frame$offset, rows = frame$rows,
    omitted = omitted, parts = parts
  )
}

.survival_column <- function(x, j) .generate(nrow(x), function(i) as.double(.at(x, i, j)))

.survival_weights <- function(observed) {
  if (is.null(observed$weights)) .generate(nrow(observed$y), function(i) 1) else as.double(observed$weights)
}

# The response as a fit keeps it.
.survival_kept_response <- function(observed, y) {
  if (!is.null(observed$inputs)) return(.unsupported("The response of a fit is compiled only if it has no names."))
  columns <- lapply(as.list(seq_len(.constant(ncol(y)))), function(j) .survival_column(y, j))
  .survival_response(setNames(columns, colnames(observed$y)), observed$type, rows = observed$rows)
}

# The factor of all strata() terms together, or NULL.
.survival_strata <- function(parts, columns) {
  places <- .survival_places(parts, .survival_is_strata)
  if (length(places) > 0L) .survival_groups(columns[places], NULL)
}

# The parts of a formula without the terms that are only a stratum or a cluster.
.survival_covariates <- function(parts) {
  kept <- integer()
  for (k in as.list(seq_along(parts$terms))) {
    term <- parts$terms[[k]]
    name <- parts$names[abs(term[1L])]
    if (length(term) > 1L || !(.survival_is_strata(name) || .survival_is_cluster(name))) kept <- c(kept, k)
  }
  parts$terms <- parts$terms[kept]
  parts$labels <- parts$labels[kept]
  parts
}

# The design `x`, and the `parts` that predictions need. Levels that do not occur keep their columns.
.survival_design <- function(parts, observed) {
  columns <- lapply(observed$columns, function(column) if (is.character(column)) factor(.bare(column)) else column)
  parts$levels <- lapply(columns, function(column) attr(column, "levels"))
  parts$contrasts <- lapply(columns, function(column) attr(column, "contrasts"))
  design <- .model_design(parts, columns, observed$rows)
  if (.count(!is.finite(design$x)) > 0L) .leave_to_r("A survival model has an infinite predictor.")
  has_levels <- is_coded <- FALSE
  for (column in columns) has_levels <- has_levels || is.factor(column)
  for (term in parts$terms) for (column in columns[abs(term)]) is_coded <- is_coded || .model_is_coded(column)
  list(x = design$x, parts = parts, is_coded = is_coded, has_levels = has_levels)
}

# What a fit that was made here knows beyond its fields.
.survival_kept <- function(object) {
  kept <- attr(object, "survival_parts")
  if (is.null(kept)) .refuse("This needs a survival model that was fitted inside the function.")
  kept
}

# The parts of the formula of a fit, whether it was made inside the function or passed in.
.survival_parts_of <- function(object) {
  if (!is.null(attr(object, "survival_parts"))) return(attr(object, "survival_parts")$parts)
  parts <- .model_parts(object)
  .survival_check_terms(parts)
  .survival_covariates(parts)
}

# The design `x` of a fit on new data, and its variables as `columns`. Strata are read only if they are `needed`.
.survival_new_design <- function(parts, newdata, needs_strata) {
  if (!inherits(newdata, "data.frame")) .refuse("'newdata' must be a data frame here.")
  if (length(parts$offsets) > 0L) .refuse("A survival model with an offset is not compiled for new data.")
  used <- abs(c(0L, unlist(parts$terms)))
  columns <- lapply(as.list(seq_along(parts$names)), function(k) {
    if (.count(used == k) == 0L && !(needs_strata && .survival_is_strata(parts$names[k]))) return(NULL)
    column <- .model_new_column(parts, k, newdata)
    if (!is.null(attr(column, "contrasts"))) .refuse("A factor of 'newdata' has contrasts of its own.")
    if (NROW(column) != nrow(newdata)) .leave_to_r("A variable does not have one value for each row of 'newdata'.")
    .model_coded_as_fitted(parts, k, column)
  })
  list(x = .model_design(parts, columns, .model_row_names(newdata, NULL, nrow(newdata)))$x, columns = columns)
}
