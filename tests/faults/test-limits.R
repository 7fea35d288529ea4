# The limits that ?gpuSapply states. A process that overflows its stack or hangs fails these too.

test_that("code that is too long, too deep or too large once inlined is refused", {
  seen <- in_child({
    explained <- function(body, scope = globalenv()) attempt(gpuExplain(1:3, function_of_x(body, scope)))
    nested <- function(depth, wrap) Reduce(function(inner, level) wrap(inner), seq_len(depth), quote(x))
    sum_of <- function(terms) nested(terms, function(inner) call("+", inner, 1))
    # Each function calls the one before it, once or twice.
    chain <- function(length, body) {
      last <- function(x) sin(x)
      for (link in seq_len(length)) last <- function_of_x(body, list2env(list(before = last)))
      explained(quote(last(x)), environment())
    }
    twice <- quote(before(x) * before(x + 1))
    list(
      within = list(explained(sum_of(400)), chain(100, quote(before(x) + 1)), chain(8, twice)),
      source = explained(call("{", strrep("a", 2^20), quote(x))),
      nesting = list(
        explained(sum_of(800)), explained(sum_of(20000)), explained(nested(5000, function(inner) call("{", inner))),
        chain(1000, quote(before(x) + 1))
      ),
      inlining = chain(40, twice)
    )
  })
  for (explanation in seen$within) expect_s3_class(explanation, "gpuapply_explanation")
  expect_refusal(seen$source, "longer than")
  for (error in seen$nesting) expect_refusal(error, "nested too deeply")
  expect_refusal(seen$inlining, "too large")
})

test_that("recursion past the device's depth is left to R, and an element past its memory is an error", {
  seen <- in_child({
    depth <- function(n) if (n < 1) 0 else depth(n - 1) + 1
    middle <- function(n) sort(sin(seq_len(n)))[n %/% 2]
    list(
      deep = gpuSapply(c(1, 4000), depth), in_r = gpuLastRun()$elements_in_r,
      endless = attempt(suppressMessages(gpuSapply(c(1, Inf), depth))),
      huge = attempt(gpuSapply(c(3, 2e9), middle)), works = works()
    )
  }, faulty("memory=1000000000"))
  expect_identical(seen[c("deep", "in_r")], list(deep = c(1, 4000), in_r = 0))
  expect_failure_of(seen$endless, "gpuapply_runtime_error", "nested too deeply|stack")
  expect_identical(seen$endless$element, 2L)
  expect_device_error(seen$huge, "one element needs")
  expect_true(seen$works)
})

test_that("names and strings stay text in the source that is shown, and change nothing else", {
  seen <- in_child({
    # The same function, with every name and string made from `word`.
    run <- function(word) {
      names <- paste0(word, c("", "1", "2", "3", "4"))
      parts <- c(lapply(names, as.name), names[5])
      names(parts) <- c("local", "captured", "helper", "field", "unused", "text")
      scope <- list2env(stats::setNames(list(1:40 / 2, function(v) v * 2), names[2:3]), parent = globalenv())
      body <- do.call(substitute, list(env = parts, quote({
        local <- helper(sum(captured[x:20]))
        if (x > 3) stop(text)
        record <- list(a = text, b = local)
        record$field <- x
        record
      })))
      f <- function_of_x(body, scope)
      shown <- unclass(compileGPUCode(1:3, f)$gpu_code)
      list(
        code = gsub("\\n *//[^\n]*|\\b[A-Za-z][A-Za-z0-9_]*_(?=[0-9])|\\bv(?=[0-9])", "", shown, perl = TRUE),
        is_ascii = !grepl("[^ -~\n]|[?][?]", shown),
        same = identical(gpuLapply(1:3, f), lapply(1:3, f)),
        told = startsWith(conditionMessage(attempt(gpuLapply(1:4, f))), names[5])
      )
    }
    lapply(c(
      "plain", "kernel", "status", "*/ } kernel void f() { /*", "\"; #include \"x\"\n#define int\\", "%s%n%%", "`'",
      intToUtf8(c(0xe9, 0x1f600)), ".spliced", "a??/", strrep("n", 5000)
    ), run)
  }, c(LC_ALL = "C.UTF-8"))
  for (run in seen) expect_identical(run, list(code = seen[[1]]$code, is_ascii = TRUE, same = TRUE, told = TRUE))
})
