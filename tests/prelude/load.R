# Loads the prelude into plain R, over models of the compiler's private primitives.

source("dispatch.R", local = TRUE)

model_generate <- function(n, f) {
  if (n == 0) {
    # The compiler knows the type without running `f`; here a trial call has to tell.
    seed <- get0(".Random.seed", globalenv())
    trial <- tryCatch(suppressWarnings(f(1L)), error = function(e) 0)
    if (!is.null(seed)) assign(".Random.seed", seed, globalenv())
    return(vector(typeof(trial), 0))
  }
  values <- lapply(seq_len(n), f)
  stopifnot(lengths(values) == 1, length(unique(vapply(values, typeof, ""))) == 1)
  unlist(values, use.names = FALSE)
}

model_bare <- function(x) {
  attributes(x) <- NULL
  x
}

model_like <- function(x, y) {
  stopifnot(length(x) == length(unclass(y)))
  attributes(x) <- attributes(y)
  x
}

model_at <- function(x, i, j = NULL) {
  stopifnot(is.integer(i), i >= 1L, is.null(j) || is.integer(j))
  if (is.null(j)) .subset2(x, i) else .subset2(x, i, j)
}

model_elementwise <- function(f, ...) {
  args <- list(...)
  n <- if (any(lengths(args) == 0)) 0L else max(lengths(args))
  cell <- function(x, i) if (length(x)) .subset2(x, (i - 1L) %% length(x) + 1L) else model_bare(x)[1]
  values <- model_generate(n, function(i) do.call(f, lapply(args, cell, i)))
  model_like(values, args[[which(lengths(args) == n)[1]]])
}

model_extreme <- function(pick, sign) {
  function(x) if (length(x)) pick(model_bare(x)) else sign * if (is.integer(x)) .Machine$integer.max else Inf
}

model_exact_add <- function(total, term) {
  rounded <- Re(total) + Re(term)
  taken <- rounded - Re(total)
  complex(real = rounded, imaginary = Im(total) + Im(term) + ((Re(total) - (rounded - taken)) + (Re(term) - taken)))
}

# As `hash_real()` and `hash_bits()` in numbers.cl, with each 32-bit word in a double.
model_hash <- function(x) {
  times <- function(a, b) (a * (b %% 2^16) + (a * (b %/% 2^16)) %% 2^16 * 2^16) %% 2^32
  differ <- function(a, b) bitwXor(a %/% 2^16, b %/% 2^16) * 2^16 + bitwXor(a %% 2^16, b %% 2^16)
  mixed <- function(bits) {
    bits <- times(bits, 0x9E3779B1)
    times(differ(bits, bits %/% 2^15), 0x85EBCA6B) %/% 2
  }
  if (is.na(x) || x == 0) return(0L)
  if (!is.double(x)) return(as.integer(mixed(if (is.character(x)) sum(utf8ToInt(x)) else x %% 2^32)))
  words <- colSums(matrix(as.integer(writeBin(x, raw(), endian = "little")), 4) * 256^(0:3))
  as.integer(mixed(differ(words[1], mixed(words[2]))))
}

model_scan <- function(x, init, f, shown = NULL) {
  states <- Reduce(function(state, value) list(f(state[[1]], value)), model_bare(x), list(init), accumulate = TRUE)
  states <- lapply(states[-1], unlist)
  if (is.null(shown)) c(init[0], unlist(states)) else vapply(states, shown, 0)
}

model_formula <- function(f, columns = NULL, extra = "") {
  parts <- stats::terms(f, data = if (length(columns)) as.data.frame(stats::setNames(as.list(columns), columns)))
  variables <- as.list(attr(parts, "variables"))[-1]
  fixed <- attr(parts, "predvars")
  computed <- if (is.null(fixed)) variables else as.list(fixed)[-1]
  sides <- attr(parts, "response")
  kept <- seq_along(variables) > sides
  labels <- attr(parts, "term.labels")
  term <- function(label) {
    codes <- attr(parts, "factors")[kept, label]
    unname(which(codes > 0) * ifelse(codes[codes > 0] == 2, -1L, 1L))
  }
  reader <- function(expr) function(data) eval(expr, data, environment(f))
  list(
    response = if (sides) reader(computed[[1]]), left = if (sides) deparse1(f[[2]]) else "",
    intercept = attr(parts, "intercept") == 1, variables = lapply(computed[kept], reader),
    names = vapply(variables[kept], deparse1, ""), terms = lapply(labels, term), labels = labels,
    offsets = attr(parts, "offset") - sides, fixed = !is.null(fixed),
    titles = vapply(variables[kept], deparse1, "", backtick = TRUE, control = NULL),
    heads = vapply(variables[kept], function(e) if (is.call(e)) deparse1(e[[1]]) else "", ""),
    rebased = lapply(variables[kept], function(e) reader(if (is.call(e)) `[[<-`(e, 1, quote(`#basis`)) else e)),
    text = deparse1(stats::formula(parts))
  )
}

# The expression that an argument of the calling function was written as.
model_written <- function(name, frame) eval(call("substitute", name), frame)

# Evaluates the code given for the argument `name` of the prelude function that encloses `frame`.
model_among <- function(data, name, frame) {
  while (!exists(as.character(name), frame, inherits = FALSE)) frame <- parent.env(frame)
  code <- do.call(substitute, list(if (identical(name, quote(...))) quote(list(...)) else name, frame))
  eval(code, as.list(data), do.call(parent.frame, list(), envir = frame))
}

model_unsupported <- function(reason) structure(list(reason), class = "prelude_unsupported")

# Who wrote the call of the prelude function that asks.
model_caller <- function() {
  frame <- parent.frame(2)
  # Code under `eval()` belongs to no closure, and here it is a test's.
  running <- Position(function(other) identical(other, frame), sys.frames())
  caller <- if (!is.na(running)) sys.function(running)
  if (typeof(caller) != "closure") return("user")
  if (isTRUE(startsWith(utils::getSrcDirectory(caller), prelude_folder))) return("prelude")
  if (isNamespace(environment(caller))) "package" else "user"
}

primitive_models <- list(
  .generate = model_generate,
  .generate_matrix = function(nrow, ncol, f) {
    nrow <- as.integer(nrow)
    matrix(model_generate(nrow * ncol, function(k) f((k - 1L) %% nrow + 1L, (k - 1L) %/% nrow + 1L)), nrow, ncol)
  },
  .elementwise = model_elementwise,
  .at = model_at,
  `.at<-` = function(x, i, j = NULL, value) {
    stopifnot(typeof(model_at(x, i, j)) == typeof(value))
    if (is.null(j)) x[[i]] <- value else x[[i, j]] <- value
    x
  },
  # R cannot hold doubles as row names, so here they are the strings that they stand for.
  `attr<-` = function(x, which, value) {
    if (which == "row.names" && is.double(value)) value <- ifelse(is.na(value), "<unknown>", as.character(value))
    base::`attr<-`(x, which, if (which == "row.names" && is.logical(value)) character() else value)
  },
  .bare = model_bare,
  .like = model_like,
  .keep = function(x, mask) model_bare(x)[which(mask)],
  .sum = function(x, over = 1) if (over == length(x)) mean(model_bare(x)) else sum(model_bare(x)) / over,
  .plain_sum = function(x) sum(as.double(x)),
  .exact_sum = function(x) Reduce(model_exact_add, model_bare(x), 0i),
  .exact_add = model_exact_add,
  .exact_quotient = function(total, over) (if (is.finite(Re(total))) Re(total) + Im(total) else Re(total)) / over,
  .whole_sum = function(x) c(suppressWarnings(as.integer(sum(as.double(x), na.rm = TRUE))), sum(is.na(x))),
  .product = function(x) prod(as.double(x)),
  .hash = model_hash,
  .is_single = function() FALSE,
  .crew = function() getOption("prelude.crew", "alone"),
  .is_same = identical,
  .by_r = function(.function, ...) NULL,
  .demand = function(n, whole) getOption("prelude.demand", 0L),
  .has_handlers = function() FALSE,
  .is_differentiated = function() FALSE,
  .has_met = function(event, meets) FALSE,
  .padded = function(x, n) x[seq_len(n)],
  .lengthened = function(x, n) x[seq_len(n)],
  .products = function(columns, weights) {
    dot <- function(a, b) sum(a * b * if (is.null(weights)) 1 else weights)
    lapply(seq_along(columns), function(j) vapply(columns[seq_len(j)], dot, 0, columns[[j]]))
  },
  .any_order = function(n) rev(seq_len(n)),
  .lesser = min,
  .greater = max,
  .count = function(mask) sum(mask, na.rm = TRUE),
  .least = model_extreme(min, 1L),
  .greatest = model_extreme(max, -1L),
  .which_least = function(x) c(which.min(model_bare(x)), 0L)[1],
  .which_greatest = function(x) c(which.max(model_bare(x)), 0L)[1],
  .scan = model_scan,
  .with_item = function(x, i, value) replace(x, i, list(value)),
  .common_length = function(items) if (length(unique(lengths(items))) == 1) length(items[[1]]) else -1L,
  .routine = function(f) function(...) suppressWarnings(f(...)),
  .has_method = function(generic, x) any(lengths(lapply(oldClass(x), utils::getS3method, f = generic, TRUE)) > 0),
  .lazy = identity,
  .each = lapply,
  .quietly = suppressWarnings,
  .rarely = identity,
  .stop_as_r = stop,
  .refuse = function(reason, hint = NULL) stop(errorCondition(reason, class = "prelude_refusal")),
  .leave_to_r = function(reason) stop(errorCondition(reason, class = "prelude_left_to_r")),
  .unsupported = model_unsupported,
  .if_possible = function(f) tryCatch(f(), prelude_refusal = function(e) model_unsupported(conditionMessage(e))),
  .caller = model_caller,
  .call_parts = function(call) c(list(model_unsupported("The name of the function called")), as.list(call)[-1]),
  `base::...elt` = function(n) eval(call("...elt", n), parent.frame()),
  .callers_variable = function(name) get(name, parent.frame(2)),
  .written_text = function(x) "<unknown>",
  .written_call = model_unsupported,
  .is_taken_as_real = function() FALSE,
  .worded = function(.function, .n, ...) baseenv()[[.function]](...),
  .say = function(.function, ...) baseenv()[[.function]](...),
  .unknown_strings = function(n) rep("<unknown>", n),
  .constant = identity,
  .is_constant = function(x) FALSE,
  .argument_names = function(...) {
    exprs <- as.list(substitute(list(...)))[-1]
    given <- if (is.null(names(exprs))) character(length(exprs)) else names(exprs)
    symbols <- vapply(exprs, function(e) if (is.symbol(e)) as.character(e) else "", "")
    unname(ifelse(nzchar(given), given, symbols))
  },
  .argument_texts = function(...) unname(vapply(as.list(substitute(list(...)))[-1], function(e) deparse(e)[1], "")),
  .attribute_names = function(x) as.character(names(attributes(x))),
  .syntactic_names = function(x) make.names(x, unique = TRUE),
  .again = function(argument) model_among(NULL, substitute(argument), parent.frame()),
  .among = function(data, ...) model_among(data, sys.call()[[3]], parent.frame()),
  .is_harmless = function(argument, needed) FALSE,
  .format_number = function(x, digits) formatC(x, format = "fg", width = 1, digits = digits),
  .formula = model_formula,
  .formula_variables = function(f, except) {
    variables <- sapply(setdiff(all.vars(f), except), as.name, simplify = FALSE)
    stats::as.formula(call("~", as.call(c(quote(list), variables))), environment(f))
  },
  .without_acting = function(code, reason) code,
  .reader = function(x, f) {
    written <- model_written(substitute(x), parent.frame())
    if (!missing(x)) function(data) eval(written, data, environment(f))
  },
  # Conformance cases test this, since it only reads code.
  .shares_operand = function(f, through) FALSE,
  # Only the compiler knows where an argument was written, so conformance cases test the second evaluation.
  .repeated = identity,
  .stand_in_reason = function(x) if (inherits(x, "prelude_unsupported")) x[[1]] else "",
  .library_name = function(f) {
    caller <- parent.frame()
    is_it <- function(name) identical(f, get(name, caller)) || identical(f, get(name, asNamespace("stats")))
    c(Filter(is_it, c("na.omit", "na.exclude", "na.fail", "na.pass")), "")[1]
  },
  .are_as_made = function(items, maker) {
    identical(items, eval(str2lang(maker), asNamespace("stats"))[names(items)], ignore.environment = TRUE)
  },
  .written_name = function(x) {
    written <- model_written(substitute(x), parent.frame())
    if (is.symbol(written)) as.character(written) else ""
  },
  .option = getOption,
  .r_version = function() 100L * getRversion()[[1, 1]] + getRversion()[[1, 2]],
  .package_version = function(name) sum(c(100L, 1L) * unlist(utils::packageVersion(name))[1:2]),
  .raw = as.raw,
  .raw_bytes = function(x) if (is.raw(x)) as.integer(x),
  .collation_key = function(x) rank(model_bare(x), "keep", "min"),
  .affixed = paste0,
  .is_fixed = function(x) TRUE,
  .log = function(x) suppressWarnings(log(x)),
  .atan2 = atan2,
  .hypot = function(x, y) Mod(complex(real = x, imaginary = y)),
  .fma = function(a, b, c) {
    # Dekker's product gives the rounding error of a * b exactly.
    high <- function(x) x * 134217729 - (x * 134217729 - x)
    product <- a * b
    low_a <- a - high(a)
    low_b <- b - high(b)
    error <- high(a) * high(b) - product + high(a) * low_b + low_a * high(b) + low_a * low_b
    if (is.finite(error)) product + c + error else product + c
  },
  .rint = function(x) round(as.double(x)),
  .erfc = function(x) if (is.na(x) || x <= 0) 2 * pnorm(-x * sqrt(2)) else pgamma(x * x, 0.5, lower.tail = FALSE),
  .ldexp = function(x, e) x * 2^(e %/% 2) * 2^(e - e %/% 2),
  .ilogb = function(x) as.integer(floor(log2(abs(x))) - (2^floor(log2(abs(x))) > abs(x))),
  .complex = function(re, im) complex(real = re, imaginary = im),
  .uniform = function() stats::runif(1),
  .set_seed = function(seed) set.seed(seed, kind = "Mersenne-Twister")
)

prelude_folder <- normalizePath("../../rust/compiler/prelude", "/")

#' The files whose names begin with any of `topics`.
prelude_files <- function(topics = "") {
  files <- list.files(prelude_folder, "[.]R$", recursive = TRUE)
  chosen <- lapply(topics, startsWith, x = files)
  # R's functions would take the place of a renamed file's, and be compared with themselves.
  for (topic in topics[!vapply(chosen, any, NA)]) stop("No file of the prelude begins with \"", topic, "\".")
  file.path(prelude_folder, files[Reduce(`|`, chosen)])
}

#' An environment holding the prelude's files on these `topics`. What they lack comes from R itself.
load_prelude <- function(topics = "") {
  models <- list2env(primitive_models, parent = asNamespace("stats"))
  prelude <- new.env(parent = models)
  models$.library_function <- function(name) get(name, prelude, mode = "function")
  files <- prelude_files(c("constants", topics))
  for (file in files) sys.source(file, prelude, keep.source = TRUE, keep.parse.data = FALSE)
  add_dispatch(prelude, dispatch_tags(files))
  prelude
}
