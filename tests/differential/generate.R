# Makes programs from the grammar, and the inputs that they run on. A program is the body of a function of the inputs.

pick <- function(choices) choices[[sample.int(length(choices), 1L)]]

block_of <- function(statements) as.call(c(as.name("{"), statements))

# Where code stands: how much deeper it may nest, the names bound around it, and whether `break` is allowed.
place_at <- function(depth) list(depth = depth, bound = character(), in_loop = FALSE)

fill_placeholder <- function(kind, place) {
  statements <- function(count) replicate(count, fill_placeholder("DO", place), simplify = FALSE)
  if (kind == "BLOCK") return(block_of(statements(pick(c(1L, 1L, 2L, 2L, 3L)))))
  if (kind == "BODY") return(block_of(c(statements(1L), fill_placeholder("N", place))))
  if (kind == "JUMP" && place$in_loop && runif(1L) < 0.8) return(call(pick(c("break", "next"))))
  is_leaf <- is.null(rules[[kind]]) || place$depth <= 0 || (!kind %in% c("DO", "OUT") && runif(1L) < 0.25)
  if (is_leaf && !is.null(leaves[[kind]])) {
    usable <- Filter(function(name) kind %in% bound_names[[name]], place$bound)
    return(if (length(usable) && runif(1L) < 0.5) as.name(pick(usable)) else expand(pick(leaves[[kind]]), place))
  }
  rule <- pick(rules[[kind]])
  if (is.call(rule)) place$depth <- place$depth - if (kind %in% c("DO", "LOOP")) 0.5 else 1
  expand(rule, place)
}

expand <- function(template, place) {
  if (is.name(template)) {
    kind <- as.character(template)
    is_placeholder <- kind %in% c(names(leaves), names(rules), "BLOCK", "BODY")
    return(if (is_placeholder) fill_placeholder(kind, place) else template)
  }
  if (!is.call(template)) return(template)
  inner <- place
  head <- if (is.name(template[[1L]])) as.character(template[[1L]]) else ""
  if (head %in% c("for", "while", "repeat", "function", "local")) inner$in_loop <- !head %in% c("function", "local")
  if (head == "for") inner$bound <- union(place$bound, as.character(template[[2L]]))
  if (head == "function") {
    inner$bound <- union(place$bound, names(template[[2L]]))
    return(call("function", as.pairlist(lapply(template[[2L]], expand, place)), expand(template[[3L]], inner)))
  }
  parts <- as.list(template)
  is_body <- seq_along(parts) == length(parts)
  parts[] <- Map(function(part, is_body) expand(part, if (is_body) inner else place), parts, is_body)
  as.call(parts)
}

# Unlike `all.names()`, this looks at the defaults of arguments too.
names_in <- function(code) {
  if (is.name(code)) return(as.character(code))
  if (is.call(code) || is.pairlist(code)) unique(unlist(lapply(as.list(code), names_in)))
}

# The first program from that seed and number whose text matches the regular expression `having`.
generate_program <- function(seed, number, having) {
  set.seed((seed * 1000003 + number) %% .Machine$integer.max, kind = "Mersenne-Twister")
  for (attempt in 1:10000) {
    program <- random_program()
    if (grepl(having, program_text(program))) return(program)
  }
  stop("The grammar makes no program with ", having, ".", call. = FALSE)
}

random_program <- function() {
  body <- replicate(pick(0:4), fill_placeholder("DO", place_at(pick(c(1.5, 2, 2.5)))), simplify = FALSE)
  changed <- intersect(c("s", "t", "n", "v", "y", "x", "w", "u", "g", "r", "q", "o"), names_in(block_of(body)))
  results <- c(list(fill_placeholder("OUT", place_at(if (length(body)) 2 else 4))), lapply(changed, as.name))
  body <- c(body, if (length(results) > 1L) as.call(c(as.name("list"), results)) else results)
  for (name in rev(names(definitions))) {
    if (name %in% names_in(block_of(body))) body <- c(call("<-", as.name(name), pick(definitions[[name]])), body)
  }
  # Through text, so that what is printed is exactly what ran.
  str2lang(program_text(block_of(body)))
}

program_text <- function(program) paste(deparse(program, width.cutoff = 110L), collapse = "\n")

# Each element has its own value of these. The first few are ordinary, so that most programs get to their end.
varying_inputs <- list(
  a = c(1.5, -2, 3, 0.25, 0, 7, NA, NaN, Inf, -0, -3.75, 2147483647.5),
  b = c(2, 0.5, 3, -4, -1, 0, 1, -Inf, 2.5, NA, 1e300, -2147483648),
  i = c(2L, -3L, 1L, 7L, 0L, 3L, 5L, NA, 2147483647L, -2147483647L, -1L, 65536L),
  j = c(3L, 2L, 1L, -2L, 4L, 0L, NA, 1L, 2L, -1L, 2147483646L, 32768L),
  k = c(2L, 3L, 1L, 4L, 0L, 6L, 2L, 1L, 3L, 5L, 0L, 2L),
  p = c(TRUE, FALSE, TRUE, FALSE, FALSE, TRUE, NA, TRUE, FALSE, NA, TRUE, FALSE),
  tag = c("a", "b", "c", "a", "d", "b", "c", "a", NA, "b", "", "c"),
  x = list(
    c(1, -2, 3.5), c(4, 4, 0.5, -1, 2, 8), c(2, 1, 3), seq(-4, 5.5, by = 0.5), 2.5, c(0, -1, 6, 2), c(1, NA, 3),
    c(NaN, 2, -Inf, 0), numeric(), c(Inf, -0, 1), c(NA_real_, NA), c(3, 2, 1)
  ),
  w = list(
    c(3L, 1L, 2L), c(2L, 2L, 5L, -1L, 0L, 1L), 1:4, 20:1, c(0L, 1L), 4L, c(2L, 1L, 7L), c(NA, 1L, 3L),
    c(2147483647L, 1L, -5L), integer(), c(-1L, -2L, -3L), c(1L, NA)
  )
)

# All elements share these. `z` and `tall` have twenty rows, times `scale`.
shared_inputs <- function(scale) {
  z <- c(3, -1, 0.5, 8, 2, 2, -6.25, 0, 1, 12, -3, 4, 5.5, 7, -2, 9, 1, 0.75, -8, 6)
  labels <- list(c("a", "b", "c"), c("b", "c", "d"))
  list(
    u = c(a = 2, b = -1.5, c = 4),
    z = z + rep(seq_len(scale) - 1, each = length(z)) / 4,
    m = matrix(c(2, -1, 0.5, 4, 3, 0, -2.5, 1, 6), 3L, dimnames = labels),
    tied = rep_len(c(0.1, 0.3, 0.2, 0.2, 0.3, 0.1), 4200L),
    tall = matrix(c(seq_len(30L * scale), NA, (2L - 30L * scale):0L), ncol = 3L)
  )
}
