# Finds calls that R accepts for each of its functions, from nothing but their formals.

#' The data that calls refer to by name. They reach a kernel as inputs, so the compiler cannot fold them away.
contract_data <- local({
  numbers <- c(2.5, 0.75, 4, 1.25, 3.5, 0.5)
  others <- c(1.5, 2.25, 0.25, 3, 2, 4.75)
  frame <- data.frame(y = numbers, x = others, g = factor(c("b", "a", "b", "a", "a", "b")))
  list(
    numbers = numbers, others = others, rising = c(0, 1, 2.5, 5), counts = c(3L, 1L, 2L, 2L, 4L, 1L),
    shares = c(0.1, 0.3, 0.05, 0.15, 0.25, 0.15), flags = c(TRUE, FALSE, TRUE, TRUE, FALSE, FALSE),
    words = c("b", "a", "c", "a", "d", "b"), groups = frame$g, square = matrix(c(4, 1, 1, 3), 2),
    tall = matrix(numbers, 3), pair = c(0.25, 3), items = list(1, 2.5), frame = frame, one = 1L, two = 2L, six = 6L,
    half = 0.5, three = 3, fit = stats::lm(y ~ x, frame), glm_fit = stats::glm(y ~ x, stats::Gamma, frame),
    factored = qr(matrix(c(4, 1, 1, 3), 2)), runs = rle(c(1, 1, 2)), crossed = table(frame$g, frame$y > 1)
  )
})

#' The empty argument, in a list.
gap <- unname(as.list(formals(function(x) NULL)))

any_value <- alist(
  numbers, two, half, three, square, tall, counts, groups, flags, words, frame, items, pair, rising, one, six, shares,
  TRUE, "a", y ~ x, y ~ g, fit, glm_fit, factored, runs, crossed
)

#' What to try first for a formal whose name matches.
likely_values <- list(
  "^(FUN|f|fn)$" = alist(function(x, ...) sum(x, ...) - 1, function(x, ...) x - 1, function(x) x > 1, groups),
  "^(n|nn|size|df.?|m|k|times|each|length(.out)?|nrow|ncol|digits|lag|MARGIN|dim)$" = alist(two, six, one),
  "^(p|prob|probs|prob.+|trim|conf.level|level|sig.level)$" = alist(half, shares),
  "^(y|w|weights|table|Y|no|values)$" = alist(others),
  "^(formula)$" = alist(y ~ x, y ~ g),
  "^(data|newdata)$" = alist(frame, numbers),
  "^(object|model|fit)$" = alist(fit, glm_fit),
  "^(g|group|INDEX)$" = alist(groups),
  "^(breaks|vec)$" = alist(rising),
  "^(control)$" = alist(list(maxit = 20)),
  "^(exact|rownames.force|symmetric)$" = alist(FALSE),
  "^(interval)$" = alist(pair),
  "^(sep|collapse|prefix|fmt)$" = alist("%s"),
  "^(shape.?|rate|scale|sd|sdlog|lambda|to|upper|max)$" = alist(three),
  "^(from|lower|min|by)$" = alist(half)
)

#' Plain calls that the search would not find, or that use the dots.
written_arguments <- list(
  acf = alist(x = numbers, plot = FALSE),
  aov = alist(formula = y ~ g, data = frame),
  approxfun = alist(x = numbers, y = others),
  hist = alist(x = numbers, breaks = rising, plot = FALSE),
  aggregate = alist(x = numbers, by = list(groups), FUN = function(x) sum(x)),
  approx = alist(x = numbers, y = others, xout = pair),
  ave = alist(x = numbers, groups),
  chol2inv = alist(x = square),
  chisq.test = alist(x = counts * 10L),
  complex = alist(real = numbers),
  cor = alist(x = numbers, y = others),
  cov = alist(x = numbers, y = others),
  dmultinom = alist(x = counts, prob = shares),
  do.call = alist(what = function(...) sum(...), args = items),
  factor = alist(x = counts),
  ifelse = alist(test = flags, yes = numbers, no = others),
  fisher.test = alist(x = groups, y = flags),
  glm = alist(formula = y ~ x, data = frame),
  lm = alist(formula = y ~ x, data = frame),
  lm.wfit = alist(x = tall, y = numbers[1:3], w = others[1:3]),
  Map = alist(f = function(a, b) a + b, numbers, others),
  mapply = alist(FUN = function(a, b) a + b, numbers, others),
  mcnemar.test = alist(x = groups, y = flags),
  `mode<-` = alist(x = numbers, value = "integer"),
  oneway.test = alist(formula = y ~ g, data = frame),
  prop.test = alist(x = counts * 10L, n = rep(50L, 6)),
  rep = alist(x = pair, times = two),
  seq = alist(from = half, to = three),
  seq.int = alist(from = half, to = three),
  setNames = alist(object = numbers, nm = words),
  `storage.mode<-` = alist(x = numbers, value = "integer"),
  t.test = alist(x = numbers, y = others),
  tapply = alist(X = numbers, INDEX = groups, FUN = function(x) sum(x)),
  wilcox.test = alist(x = numbers, y = others + 0.1)
)

#' How to look at a value, `.`, that cannot be returned whole.
viewed_through <- c(
  lapply(stats::setNames(nm = c("lm", "glm", "aov")), function(name) quote(list(coef(.), residuals(.), deviance(.)))),
  lapply(stats::setNames(nm = c("approxfun", "ecdf", "Negate", "Vectorize")), function(name) quote(.(pair))),
  alist(
    acf = .$acf, ar = .[c("order", "ar", "var.pred", "x.mean")], dist = as.matrix(.), integrate = .$value, svd = .$d,
    hist = .[c("breaks", "counts", "density", "mids")], summary.glm = .[c("coefficients", "dispersion")],
    summary.lm = .[c("coefficients", "sigma", "r.squared")]
  )
)

is_qualified <- function(name) grepl("^[[:alnum:].]+::", name)

callee_of <- function(name) {
  if (is_qualified(name)) as.call(lapply(c("::", strsplit(name, "::")[[1]]), as.name)) else as.name(name)
}

#' R's function, or for a generic its default method, whose formals are the ones that matter.
original_of <- function(name) {
  if (is_qualified(name)) {
    own <- tryCatch(eval(callee_of(name)), error = function(error) NULL)
    home <- asNamespace(sub("::.*", "", name))
    return(get0(paste0(sub(".*::", "", name), ".default"), home, inherits = FALSE, ifnotfound = own))
  }
  own <- get0(name, as.environment("package:stats"), mode = "function")
  method <- if (!is.null(own) && !is.primitive(own)) utils::getS3method(name, "default", TRUE, asNamespace("stats"))
  if (is.null(method)) own else method
}

formals_of <- function(name) {
  f <- original_of(if (name == "aggregate") "aggregate.data.frame" else name)
  if (name == "rep") return(as.list(formals(function(x, times, each, length.out) NULL)))
  if (is.primitive(f)) f <- args(f)
  if (is.null(f)) as.list(formals(function(e1, e2) NULL)) else as.list(formals(f))
}

#' A value to differ from a formal's default, then others.
candidates_for <- function(formal, formals) {
  default <- formals[formal]
  written <- if (!identical(default[[1]], gap[[1]])) default[[1]]
  different <- if (isTRUE(written) || isFALSE(written)) {
    list(!written)
  } else if (is.call(written) && identical(written[[1]], quote(c)) && is.character(written[[2]])) {
    as.list(written)[-(1:2)]
  } else if (is.character(written)) {
    list(written)
  }
  likely <- likely_values[vapply(names(likely_values), grepl, NA, formal)]
  scalars <- if (is.numeric(written) || grepl("tol", formal)) alist(two, half, one)
  unique(c(different, unlist(unname(likely)), scalars, any_value))
}

call_of <- function(name, args) {
  # An operator's text has no place for names.
  call <- as.call(c(callee_of(name), if (grepl("^[-+*/^%=!<>&|:]+$", name)) unname(args) else args))
  view <- viewed_through[[name]]
  if (is.null(view)) call else call("local", call("{", call("<-", quote(.), call), view))
}

#' Whether R evaluates the call without a word.
is_accepted <- function(call) {
  scope <- list2env(contract_data, parent = asNamespace("stats"))
  quiet <- function() !length(utils::capture.output(invisible(eval(call, scope))))
  tryCatch(quiet(), condition = function(condition) FALSE)
}

#' The first accepted choice of values for these formals, trying the likeliest first.
first_accepted <- function(name, formals, chosen, fixed = list()) {
  pools <- lapply(chosen, candidates_for, formals)
  depth <- if (length(chosen) > 3) 3 else c(40, 28, 12)[length(chosen)]
  grid <- expand.grid(lapply(pools, function(pool) seq_len(min(length(pool), depth))))
  for (row in order(rowSums(grid))) {
    args <- c(fixed, stats::setNames(Map(`[[`, pools, grid[row, ]), sub("^[.]{3}$", "", chosen)))
    if (is_accepted(call_of(name, args))) return(args)
  }
}

#' The arguments of a plain call, by name.
base_arguments <- function(name) {
  if (name %in% names(written_arguments)) return(written_arguments[[name]])
  formals <- formals_of(name)
  leading <- max(1, sum(cumprod(vapply(formals, identical, NA, gap[[1]]))))
  required <- if (names(formals)[1] == "...") c("...", "...") else setdiff(names(formals)[seq_len(leading)], "...")
  for (count in rev(seq_len(min(length(required), 5)))) {
    args <- first_accepted(name, formals, required[seq_len(count)])
    if (!is.null(args)) return(args)
  }
  first_accepted(name, formals, utils::head(names(formals), 2))
}

#' Lists of arguments: the plain call, that with each further formal, and that with as many of them as R accepts.
argument_sets <- function(name) {
  base <- base_arguments(name)
  if (is.null(base)) return(list())
  formals <- formals_of(name)
  further <- setdiff(names(formals), c(names(base), "..."))
  singles <- Filter(length, lapply(further, first_accepted, name = name, formals = formals, fixed = base))
  all <- Reduce(function(args, single) {
    more <- c(args, single[length(single)])
    if (is_accepted(call_of(name, more))) more else args
  }, singles, base)
  unique(c(list(base), singles, list(all)))
}

#' The same arguments without their names, with gaps for the formals in between; NULL if one comes after the dots,
#' or if R takes no gap there.
by_position <- function(name, args) {
  places <- match(names(args), names(formals_of(name)))
  if (anyNA(places) || max(places) > match("...", names(formals_of(name)), 99L)) return(NULL)
  if (max(places) > length(places) && is.primitive(original_of(name)) && name != "rep") return(NULL)
  replace(rep(gap, max(places)), places, unname(args))
}

#' The functions that stand for R's, and whose arguments are values.
contract_functions <- function() {
  listed <- gpuapply::gpuFunctions()
  # The search for arguments would have the functions for output write files.
  listed <- listed[!listed$topic %in% c("control", "functions", "gpumagic", "constants", "output"), ]
  is_own <- listed$package %in% c("base", "stats", "utils", "graphics", "methods", "parallel", "gpuapply")
  names <- ifelse(is_own, listed$name, paste0(listed$package, "::", listed$name))
  # Subscripts are syntax, and a method gets only its own class.
  is_syntax_or_method <- grepl("^[[$]|^(Math|Ops|is.na|dim|dimnames(<-)?)[.]", listed$name)
  names <- c(setdiff(names[!is_syntax_or_method], c("gc", "set.seed")), "do.call")
  Filter(function(name) is.function(original_of(name)), names)
}
