source_of <- function(f) stats::setNames(closure_source(NULL, f), c("text", "names", "values"))

# The function that the text and the spliced values describe.
rebuilt <- function(f) {
  source <- source_of(f)
  eval(str2lang(source$text), list2env(source$values, parent = environment(f)))
}

test_that("ordinary code reads as it was written, without comments", {
  f <- eval(parse(text = "function(x, n = 2L) sapply(x, function(v) v * 0.1 + 1e-8) # note", keep.source = TRUE))
  expect_identical(source_of(f)$text, "function(x, n = 2L) sapply(x, function(v) v * 0.1 + 1e-08)")
  expect_length(source_of(f)$values, 0)
})

test_that("numbers keep every digit", {
  f <- eval(bquote(function() c(.(0.1 + 0.2), .(2^53 + 2), .(2^-1074), 2i, .(1 / 3))))
  expect_match(source_of(f)$text, "c(0.30000000000000004, 9007199254740994, 4.94065645841247e-324, 2i,", fixed = TRUE)
  expect_identical(rebuilt(f)(), f())
})

test_that("spliced values keep their meaning", {
  spliced <- list(-2, -1L, -0, -Inf, 1:3, c(a = 1), matrix(1), 1 - 2i, list(1), factor("a"), sum, function(v) v, y ~ x)
  for (value in spliced) {
    f <- eval(bquote(function(x = .(value)) list(x, .(value))))
    expect_true(identical(source_of(f)$values[[2]], value, num.eq = FALSE))
    expect_identical(rebuilt(f)()[[2]], value)
  }
  expect_identical(rebuilt(eval(bquote(function(x) .(-2)^x)))(2), 4)
})

test_that("made-up names never collide with the user's", {
  f <- eval(bquote(function(.spliced1) c(.spliced1, .(-1), nchar(".spliced__number1_"), .(1 / 3))))
  expect_identical(rebuilt(f)(5), f(5))
})

test_that("constructed calls keep their shape", {
  f <- function(x) NULL
  body(f) <- call("*", call("+", 1, quote(x[, 1])), call("-", quote(if (TRUE) 2 else 3), 1))
  expect_identical(rebuilt(f)(diag(2)), f(diag(2)))
})

test_that("code that does not read back is never compiled as something else", {
  f <- function() NULL
  body(f) <- as.call(list("sum", 1))
  expect_match(attr(source_of(f)$values[[1]], "gpuapply_unusable"), "cannot be written out faithfully")
})
