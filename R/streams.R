# Random streams. Each is the six integers of an L'Ecuyer-CMRG state; each element's is one stream after the last's.

# The stream of element 1. Without a seed it comes from R's generator, and advances it.
new_stream <- function(seed) {
  if (is.null(seed)) return(as.integer(stats::runif(6L, 1, .Machine$integer.max)))
  if (is_stream(seed)) return(unclass(seed))
  # Switching generators takes as long as the rest of a small call, and seeds are mostly repeated.
  if (!identical(state$seeded$seed, seed)) state$seeded <- list(seed = seed, stream = seeded_stream(seed))
  state$seeded$stream
}

seeded_stream <- function(seed) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  set.seed(seed, kind = "L'Ecuyer-CMRG")
  parallel::nextRNGSubStream(current_seed())[-1L]
}

as_seed <- function(stream) structure(stream, class = "gpuapply_seed")

is_stream <- function(x) inherits(x, "gpuapply_seed") && is.integer(x) && length(x) == 6L

# The seed for `.seed = TRUE`. As in future.apply, R's generator moves on by two draws, even if no element draws.
drawn_seed <- function() {
  generator <- save_generator()
  if (generator$kinds[1L] != "L'Ecuyer-CMRG" || is.null(generator$seed)) RNGkind("L'Ecuyer-CMRG")
  seed <- as_seed(parallel::nextRNGSubStream(current_seed())[-1L])
  restore_generator(generator)
  sample.int(1L, 2L, replace = TRUE)
  seed
}

current_seed <- function() globalenv()[[".Random.seed"]]

set_current_seed <- function(seed) assign(".Random.seed", seed, envir = globalenv())

save_generator <- function() list(seed = current_seed(), kinds = RNGkind())

restore_generator <- function(generator) {
  if (!is.null(generator$seed)) {
    set_current_seed(generator$seed)
    # R notices the kind only when it next reads the seed, which it never does if the seed is then removed.
    RNGkind()
  } else {
    suppressWarnings(do.call(RNGkind, as.list(generator$kinds)))
    rm(".Random.seed", envir = globalenv())
  }
}

# Makes `stream` the state of R's generator, and keeps the caller's normal and sample kinds.
use_stream <- function(stream) {
  if (is.null(current_seed())) set.seed(0L)
  lecuyer <- 7L
  set_current_seed(c(current_seed()[1L] %/% 100L * 100L + lecuyer, stream))
}

# Calls `loop(run_next)`, where each `run_next(expression)` evaluates on the next element's stream. As on a device,
# R's generator advances only if there is no seed and some element draws.
with_lent_streams <- function(request, loop) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  stream <- request$stream %||% new_stream(request$seed)
  advanced <- save_generator()
  use_stream(stream)
  seed <- current_seed()
  loop(function(expression) {
    set_current_seed(seed)
    on.exit({
      if (!identical(current_seed(), seed)) {
        generator <<- advanced
        request$stream <- stream
      }
      seed <<- parallel::nextRNGStream(seed)
    })
    expression
  })
}

# Evaluates `expression` on one element's stream. R may reach draws that no kernel did, and then R's generator
# advances as it would have for the kernel.
with_own_stream <- function(request, element, sets_seed, expression) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  stream <- .Call(wrap__skip_streams, request$stream %||% new_stream(request$seed), element - 1)
  advanced <- save_generator()
  # `set.seed()` keeps the kind of generator, so code that may call it needs the caller's.
  may_set_seed <- sets_seed || is.null(request$seed %||% request$stream)
  if (may_set_seed) set.seed(if (is.na(stream[1L])) 0L else stream[1L]) else use_stream(stream)
  lent <- current_seed()
  force(expression)
  if (!sets_seed && !identical(current_seed(), lent)) generator <- advanced
  expression
}

# The refusal for drawing under the current `RNGkind()`, if the device would not draw what R does.
kind_refusal <- function(sets_seed) {
  kinds <- RNGkind()
  differs <- kinds != c("Mersenne-Twister", "Inversion", "Rejection") & c(sets_seed, TRUE, TRUE)
  if (any(differs)) {
    refusal(
      sprintf("The function uses random numbers, and the device lacks RNGkind \"%s\".", kinds[differs][1L]),
      "Call `RNGkind(\"default\", \"default\", \"default\")` first."
    )
  }
}

check_generator <- function(outcome) if (isTRUE(outcome$sets_seed)) kind_refusal(TRUE) %||% outcome else outcome

# Whether the function calls `set.seed`, as far as its own text and the compiler can tell.
sets_seed <- function(request, FUN) {
  "set.seed" %in% c(all.names(body(FUN)), all.names(body(request$FUN))) || isTRUE(explain_request(request)$sets_seed)
}
