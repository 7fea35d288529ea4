# Runs programs on a device and in R, many to a kernel.

# One function that holds all the programs. Each has its own place in the result, so that their types stay apart.
# A lone program's result is left bare, which lets it take the dense layouts.
pack <- function(programs) {
  scope <- new.env(parent = globalenv())
  inputs <- lapply(c(names(varying_inputs), names(fixed_inputs)), as.name)
  calls <- lapply(seq_along(programs), function(at) {
    name <- paste0("program", at)
    scope[[name]] <- as_function(programs[[at]], globalenv())
    as.call(c(as.name(name), inputs))
  })
  if_chosen <- function(at) bquote(if (which == .(at)) .(calls[[at]]))
  body <- if (length(calls) == 1L) calls[[1L]] else as.call(c(as.name("list"), lapply(seq_along(calls), if_chosen)))
  packed <- as_function(body, scope)
  formals(packed) <- c(formals(function(which) NULL), formals(packed))
  packed
}

outcome <- function(kind, reason = "", rows = integer()) list(kind = kind, reason = reason, rows = rows)

# The outcome if the program does not even compile, or else NULL. It builds no kernel.
compile_failure <- function(program) {
  scope <- list2env(c(varying_inputs, fixed_inputs, FUN = pack(list(program))), parent = globalenv())
  in_row <- function(name) bquote(.(as.name(name))[[row]])
  inputs <- c(lapply(names(varying_inputs), in_row), lapply(names(fixed_inputs), as.name))
  by_row <- as.function(c(formals(function(row) NULL), as.call(c(quote(FUN), quote(row), inputs))), scope)
  tryCatch(
    {
      gpuapply::compileGPUCode(seq_along(varying_inputs$a), by_row)
      NULL
    },
    gpuapply_unsupported = function(refusal) outcome("refused", conditionMessage(refusal)),
    error = function(error) outcome("wrong", conditionMessage(error))
  )
}

compare_rows <- function(packed, at, rows) {
  # Idle rows of unequal lengths keep sizes out of the kernel, so that one build serves every row.
  call <- call_on_rows(packed, rows, at, idle = if (length(environment(packed)) > 1L) 1:2)
  want <- harness$observe(call, harness$reference_api)
  why_left <- ""
  got <- withCallingHandlers(
    harness$observe(call, list(gpuMapply = gpuapply::gpuMapply)),
    message = function(note) {
      why_left <<- conditionMessage(note)
      invokeRestart("muffleMessage")
    }
  )
  verdict <- harness$verdict(got, want, list(tol = 1e-10, atol = 1e-12, may_refuse = FALSE))
  kind <- if (verdict[1L] != "pass") verdict[1L] else if (gpuapply::gpuLastRun()$elements_in_r > 0) "left" else "right"
  reason <- if (kind == "left") why_left else verdict[2L]
  c(outcome(kind, reason, rows), quiet = is.null(want$error) && !length(want$warnings))
}

# Each row runs alone, since an error or a warning would hide those of other rows; then the quiet ones run together.
compare_program <- function(packed, at, program, rows) {
  rows <- Filter(function(row) is_specified(program, row), rows)
  seen <- list()
  for (row in rows) {
    seen <- c(seen, list(last <- compare_rows(packed, at, row)))
    if (last$kind %in% c("wrong", "refused")) return(last)
  }
  quiet <- rows[vapply(seen, `[[`, NA, "quiet")]
  if (length(quiet) > 1L && is_specified(program, quiet)) seen <- c(seen, list(compare_rows(packed, at, quiet)))
  kinds <- vapply(seen, `[[`, "", "kind")
  if (length(seen)) seen[[which.min(match(kinds, c("wrong", "refused", "left", "right")))]] else outcome("unspecified")
}

# The outcome of each program.
compare_programs <- function(programs, rows = seq_along(varying_inputs$a)) {
  outcomes <- lapply(programs, compile_failure)
  compiled <- which(vapply(outcomes, is.null, NA))
  packed <- pack(programs[compiled])
  for (at in seq_along(compiled)) {
    program <- programs[[compiled[at]]]
    seen <- compare_program(packed, at, program, rows)
    # One program can make the whole kernel fail.
    if (length(compiled) > 1L && (seen$kind == "refused" || grepl("bug in gpuapply|driver", seen$reason))) {
      seen <- compare_program(pack(list(program)), 1L, program, rows)
    }
    outcomes[[compiled[at]]] <- seen
  }
  outcomes
}

# A program that is right must also be so with no pass run, when only the specialiser and the emitter can be at fault.
compare_both_ways <- function(programs) {
  outcomes <- compare_programs(programs)
  ran <- which(vapply(outcomes, `[[`, "", "kind") %in% c("right", "left"))
  for (plain in Map(c, without_passes(compare_programs(programs[ran])), at = ran)) {
    if (plain$kind == "wrong") outcomes[[plain$at]] <- c(plain, unoptimised = TRUE)
  }
  outcomes
}
