#!/usr/bin/env Rscript
# Usage: logic.R [COUNT [FIRST]], for COUNT functions from number FIRST on.
# Compares generated functions of three-valued logic with R, on every combination of their inputs. Their results are
# short vectors of terms that share operands, which is what a CPU driver packs into vector registers.

library(gpuapply)

truths <- c(TRUE, FALSE, NA)
inputs <- expand.grid(a = truths, b = truths, p = truths, x = c(-1, 0, 2, NA))

pick <- function(choices) choices[[sample.int(length(choices), 1L)]]

# In a form, S stands for a single logical and L for a logical vector.
vector_forms <- expression(
  !L, L & L, L | L, xor(L, L), L == L, L != L, !L == L, L < L, L >= L, is.na(L), ifelse(L, L, L), rev(L), S
)
single_forms <- expression(
  !S, S & S, S | S, S && S, S || S, xor(S, S), S == S, is.na(S), isTRUE(S), isFALSE(S), any(L), all(L),
  if (isTRUE(S)) S else S
)
table_forms <- expression(
  !S, S & k, S | k, xor(S, k), S == k, S != k, !S == k, !S != k, S < k, S >= k, !S > k, ifelse(S == k, L, L)
)
# These keep only the lowest bit of a widened logical.
integer_forms <- expression(L * L, (L + L) %% 2L, bitwAnd(+L, +L), bitwAnd(L + L, 1L), pmin(+L, +L))

# Replaces the placeholders in a form, down to `depth`, and then by one of `leaves`.
fill <- function(form, depth, leaves) {
  if (is.call(form)) return(as.call(c(form[[1L]], lapply(as.list(form)[-1L], fill, depth, leaves))))
  if (!as.character(form) %in% names(leaves)) return(form)
  if (depth == 0L || runif(1L) < 0.3) return(pick(leaves[[as.character(form)]]))
  fill(pick(if (form == "S") single_forms else vector_forms), depth - 1L, leaves)
}

generate <- function(number) {
  set.seed(number)
  # Every other function is a truth table: one input against constants, with hardly any nesting.
  is_table <- number %% 2L == 0L
  width <- if (is_table) 3L else pick(c(2L, 3L, 4L, 8L))
  singles <- if (is_table) expression(a) else sample(expression(a, b, p, x > 0, x == 0), pick(1:3))
  constant <- as.call(c(quote(c), rep_len(sample(truths), width)))
  mixed <- as.call(c(quote(c), sample(c(singles, singles, truths), width, replace = TRUE)))
  leaves <- list(S = singles, L = c(singles, quote(k), if (!is_table) quote(v)))
  forms <- if (is_table) table_forms else c(vector_forms, if (runif(1L) < 0.5) integer_forms)
  terms <- replicate(pick(2:6), fill(pick(forms), pick(if (is_table) c(0L, 0L, 0L, 1L) else 0:2), leaves), FALSE)
  as.function(c(alist(a = , b = , p = , x = ), bquote(splice = TRUE, { # nolint: spaces_inside_linter.
    k <- .(constant)
    v <- .(mixed)
    c(..(terms))
  })), globalenv())
}

is_right <- function(number) {
  f <- generate(number)
  on_device <- do.call(gpuMapply, c(f, inputs))
  right <- identical(on_device, do.call(mapply, c(f, inputs))) && gpuLastRun()$elements_in_r == 0
  if (!right) writeLines(c(sprintf("wrong: logic.R 1 %d", number), deparse(f, width.cutoff = 100L), ""))
  right
}

numbers <- c(40L, 1L)
numbers[seq_along(commandArgs(TRUE))] <- as.integer(commandArgs(TRUE))
right <- vapply(numbers[2L] - 1L + seq_len(numbers[1L]), is_right, NA)
cat(sprintf("%d functions: %d right, %d wrong\n", length(right), sum(right), sum(!right)))
quit(status = as.integer(!all(right)))
