# How a vector or list grows when it is assigned to. The compiler calls these with its bare values and its names.

.grown_to <- function(x, names, n) {
  longer <- x[seq_len(n)]
  if (is.null(names)) return(longer)
  .with_names(longer, .generate(n, function(i) if (i <= length(x)) .at(names, i) else ""))
}

# The longer vector, and for names their positions in it. A blank or missing name is always a new one.
.grown_for <- function(x, names, subscript) {
  if (is.logical(subscript)) return(list(.grown_to(x, names, .greater_count(length(x), length(subscript))), NULL))
  wanted <- .bare(subscript)
  if (is.null(names) && .rarely(length(wanted) == 0L)) return(list(x, integer(0L)))
  own <- if (is.null(names)) .generate(length(x), function(i) "") else .bare(names)
  found <- .set_look_up(wanted, own)
  first <- .set_look_up(wanted, wanted)
  first <- .generate(length(wanted), function(i) if (is.na(.at(first, i))) i else .at(first, i))
  is_new <- is.na(found) & first == seq_along(wanted)
  places <- length(x) + .running_count(is_new)
  all <- c(own, .keep(wanted, is_new))
  positions <- .generate(length(wanted), function(i) {
    if (is.na(.at(found, i))) .at(places, .at(first, i)) else .at(found, i)
  })
  list(.with_names(x[seq_along(all)], all), positions)
}
