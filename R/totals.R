# Combines the elements' numbers cell by cell, for `.reduce`.

reductions <- c("sum", "mean", "min", "max")

# Each of the results' blocks stands for `count` elements, from its `element` on, whose values have one `kind`, `width`
# and list of `attributes`.
reduced <- function(task, results, call) {
  blocks <- c(results$blocks, Map(block_of_value, results[["values"]], results[["valued"]]))
  blocks <- blocks[order(element_numbers(blocks))]
  template <- task$template
  # As in `vapply()`, a template gives its shape but not its class.
  shape <- attributes(template)[names(attributes(template)) %in% c("names", "dim", "dimnames")]
  if (!length(blocks)) {
    nothing <- if (task$n > 0) NA_real_ else c(sum = 0, mean = NaN, min = Inf, max = -Inf)[[task$reduce]]
    return(`attributes<-`(rep(nothing, length(template %||% 0)), shape))
  }
  first <- blocks[[1L]]
  for (block in blocks) {
    misfit <- misfit_in_total(block, first, template)
    if (!is.null(misfit)) stop_runtime(list(element = block$element, message = misfit), call)
  }
  joined <- function(name) as.double(unlist(lapply(blocks, `[[`, name), use.names = FALSE))
  count <- sum(joined("count"))
  total <- .Call(wrap__reduce_totals, task$reduce, joined("tallies"), joined("cells"), first$width, count)
  `attributes<-`(checked(total, call), if (length(shape)) shape else first$attributes)
}

block_of_value <- function(value, element) {
  kind <- if (typeof(value) %in% number_kinds) typeof(value) else "other"
  cells <- if (kind != "other") unclass(value)
  list(
    element = element, count = 1, kind = kind, width = as.double(length(cells)), attributes = attributes(value),
    cells = as.double(cells)
  )
}

number_kinds <- c("logical", "integer", "double")

misfit_in_total <- function(block, first, template) {
  by_name <- function(attributes) attributes[sort(as.character(names(attributes)))]
  if (block$kind == "other" || !all(block$attributes[["class"]] %in% c("table", "xtabs"))) {
    "`.reduce` needs plain numbers or logicals from every element."
  } else if (!is.null(template) && !fits_template(block, template)) {
    sprintf("The result is %s of length %.0f, which does not fit `FUN.VALUE`.", block$kind, block$width)
  } else if (block$width != first$width) {
    sprintf("`.reduce` needs results of one length, but this has %.0f and the first %.0f.", block$width, first$width)
  } else if (is.null(template) && !identical(by_name(block$attributes), by_name(first$attributes))) {
    "The result has other names or dimensions than the first, so `.reduce` cannot match their cells. Use unname()."
  }
}

fits_template <- function(block, template) {
  block$width == length(template) && match(block$kind, number_kinds) <= match(typeof(template), number_kinds, 0L)
}
