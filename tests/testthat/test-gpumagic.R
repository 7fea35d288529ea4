# Scripts written for gpuMagic, in its own style.
# nolint start: assignment_linter.

A <- matrix(c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8) / 2, 4)

test_that("gpuMagic's language gives what R gives", {
  needs_device()
  f <- function(ind, A, v, size) {
    total = Scalar()
    out = Matrix(size, 2)
    for (k in 1:size) {
      out[k, 1] = abs(floor(v[k]) - ceiling(v[k] / 2))^2
      out[k, 2] = nrow(A) * ncol(A) + length(v)
    }
    for (value in v) {
      if (value < 0) {
        next
      } else if (value >= 9) {
        break
      } else {
        total = total + value
      }
    }
    for (k in seq(1, 3, by = 2)) total = total + (k <= ind) + (k == ind) + (k != ind) + (k > ind)
    column = subRef(A, , ind)
    product = t_nocpy(A) %*% column + t(subRef(A, ind, ))
    centred = sweep(A, 2, colMeans(A), "-")
    result = matrix(0, 3, 3)
    result[, 1] = product + colSums(centred)
    result[, 2] = sort(rowSums(A) + rowMeans(A))[1:3]
    result[, 3] = total + sum(out) + mean(column) + sum(subRef(v, 1:2))
    result[1, 3] = gpu_cast_int(-2.5) + gpu_cast_float(ind) + isgreater(ind, 1)
    return_nocpy(result)
  }
  v <- c(1.5, -2, 4, 9, 1)
  result <- gpuSapply(1:3, f, size = 2, A, v, .macroParms = c("size", "unknown"))
  expect_identical(gpuLastRun()$elements_in_r, 0)
  expect_equal(result, sapply(1:3, f, size = 2, A, v))
  expect_identical(dim(result), c(9L, 3L))
})

test_that("X may be a matrix, other arguments data frames or logical, and new sizes reuse the kernel", {
  needs_device()
  f <- function(i, d, flags) {
    return(d[i, 2] * flags[i])
  }
  run <- function(n) {
    arguments <- list(matrix(c(4, 2, 3, 1), 2), f, data.frame(a = 1:n, b = n:1 / 2), 1:n %% 2 == 0)
    expect_identical(do.call(gpuSapply, arguments), do.call(sapply, arguments))
  }
  run(20)
  run(30)
  expect_true(gpuLastRun()$cached)
  expect_error(gpuSapply(1:2, f, A), "\"flags\" is missing", class = "gpuapply_runtime_error")
})

test_that("compileGPUCode gives the kernel as printable text", {
  compiled <- compileGPUCode(1:3, function(i, n) return(matrix(i, n, 1)), 2, .macroParms = "n")
  expect_s3_class(compiled$gpu_code, "plainText")
  expect_output(print(compiled$gpu_code), compiled$kernel, fixed = TRUE)
  expect_output(print(compiled$varInfo), "double")
})

test_that("the helpers have their meaning in plain R", {
  expect_identical(subRef(A, 2), A[2, , drop = FALSE])
  expect_identical(subRef(A, , -1), A[, -1])
  expect_identical(subRef(4:6, 2:3), matrix(5:6))
  expect_identical(t_nocpy(A), t(A))
  leaves <- function() {
    for (i in 1:3) return_nocpy(i)
    0
  }
  expect_identical(c(leaves(), compiler::cmpfun(leaves)()), c(1L, 1L))
  expect_identical(Scalar("int", TRUE), 0)
  for (cast in c(gpu_cast_float, gpu_cast_double)) expect_identical(cast(2L), 2)
  for (cast in c(gpu_cast_int, gpu_cast_uint, gpu_cast_long, gpu_cast_ulong)) expect_identical(cast(-2.7), -2)
  expect_identical(list(isgreater(1:2, 1), isgreater("b", "a")), list(0:1, FALSE))
})

test_that("the helpers take a gpuMatrix in plain R", {
  needs_device()
  on_device <- gpuMatrix(A)
  expect_identical(subRef(on_device, 2, ), A[2, , drop = FALSE])
  expect_identical(t_nocpy(on_device), t(A))
})

test_that("the helpers take a row of a data frame", {
  grid <- expand.grid(a = c(0.5, 2), b = 1:3, c = c(-1, 4))
  expect_identical(subRef(grid, 5), grid[5, ])
  expect_identical(t_nocpy(grid[5, ]), t(grid[5, ]))
  needs_device()
  for (f in c(
    function(i) sum(A %*% t_nocpy(grid[i, ])),
    function(i) t_nocpy(subRef(grid, i, ))[, 1],
    function(i) subRef(grid, i)$a * sum(subRef(grid, i, 2:3)),
    function(i) unlist(gpu_cast_int(grid[i, ])) + gpu_cast_double(grid[i, ])
  )) {
    expect_equal(gpuSapply(1:12, f), sapply(1:12, f))
    expect_identical(gpuLastRun()$elements_in_r, 0)
  }
})

test_that("Matrix() is understood where no other is in scope, by R too when it falls back", {
  needs_device()
  skip_if("package:Matrix" %in% search())
  f <- evalq(function(i) length(Matrix(2, 3, "float", shared = TRUE)) + i, globalenv())
  expect_identical(gpuSapply(1:2, f), 7:8)
  refused <- evalq(function(i) sprintf("%d", length(Matrix(i, 3))), globalenv())
  expect_identical(suppressMessages(gpuSapply(1:2, refused, .fallback = TRUE)), c("3", "6"))
  environment(f) <- list2env(list(Matrix = function(...) 0), parent = globalenv())
  expect_identical(gpuSapply(1:2, f), 2:3)
})

explain_body <- function(text) gpuExplain(1:3, eval(str2lang(sprintf("function(i, A) { %s }", text))), A)

test_that("code that relies on a view sharing memory is refused with the rewrite", {
  for (text in c(
    "v = subRef(A, , i); v[1] = 0; return(sum(A))",
    "v = t_nocpy(A); v = v * 2; A[1]",
    "v = gpuapply::subRef(j = i, variable = A); w = t_nocpy(v); if (i > 1) w[1] = 0; A[1]",
    "v = subRef(A, , i); s = 0; for (k in 1:2) { s = s + A[1]; v[1] = 0 }; s",
    "v = subRef(A, , i); for (k in 1:2) { v[1] = 0; if (i > 1) break; A = matrix(0, 4, 3) }; A[1]",
    "v = subRef(A, , i); A[1] = 0; sum(v)",
    "k = 1; v = subRef(A, , k); s = 0; for (k in 1:2) s = s + sum(v); s"
  )) {
    expect_error(explain_body(text), "A[i, j] <- value", fixed = TRUE, class = "gpuapply_unsupported", label = text)
  }
  for (text in c(
    "s = sum(A); v = subRef(A, , i); v[1] = 0; s + sum(v) + nrow(A)",
    "s = 0; for (k in 1:3) { v = subRef(A, , k); s = s + sum(v); A[1] = s }; s",
    "v = subRef(A, , i); if (i > 1) { v[1] = 0; return(sum(v)) }; sum(A)",
    "subRef = function(A, j) A[, j]; v = subRef(A, i); v[1] = 0; sum(A)"
  )) {
    expect_s3_class(explain_body(text), "gpuapply_explanation")
  }
})

test_that("one subscript for a view of a matrix is refused, since it changed its meaning", {
  expect_error(explain_body("sum(subRef(A, i))"), "`A[k]` for elements", fixed = TRUE, class = "gpuapply_unsupported")
  for (text in c("sum(subRef(A, i, ))", "sum(subRef(A, j = i))", "sum(subRef(A[, 1], i))")) {
    expect_s3_class(explain_body(text), "gpuapply_explanation")
  }
})

test_that("raw OpenCL is refused with the way out", {
  for (text in c("r = i; .opencl('r = sqrt(r);'); r", ".opencl(f(i)); 1", ".opencl_printf('hi'); 1")) {
    expect_error(explain_body(text), ".kernel()", fixed = TRUE, class = "gpuapply_unsupported")
  }
})

test_that("the option lists have gpuMagic's fields and defaults", {
  expect_identical(unclass(gpuMagic.getOptions()), list(
    default.float = "double", default.int = "int", default.index.type = "uint", default.thread.num = 64,
    hoist.optimization = FALSE
  ))
  shared <- c(
    "verbose: FALSE", paste0("kernelMsg.", c("compilation", "memory.usage", "thread.num"), ".msg: FALSE"),
    paste0("kernelOption.", c("localThreadNum: auto", "localThreadNumMacro: FALSE", "signature: ", "flag: "))
  )
  expect_identical(capture.output(kernel.getOption()), c(shared, "kernelOption.autoType: TRUE"))
  expect_identical(capture.output(gpuSapply.getOption()), c(
    shared, "kernelOption.autoType: FALSE", "sapplyMsg.R.code.compiler.msg: FALSE",
    "sapplyMsg.timing.R.code.compilation: FALSE", "sapplyOptimization.thread.number: TRUE", "sapplyOption.debugCode: ",
    "sapplyOption.compileEveryTime: FALSE"
  ))
})

test_that("tuning options leave results alone", {
  needs_device()
  options <- gpuSapply.getOption()
  options$kernelOption$localThreadNum <- 3
  options$sapplyOptimization$thread.number <- FALSE
  with_options(default.int = "long", default.index.type = "int", hoist.optimization = TRUE, code = {
    expect_identical(gpuSapply(1:2, sqrt, .options = options), sqrt(1:2))
  })
})

test_that("device information has gpuMagic's fields", {
  needs_device()
  devices <- getDeviceList()
  expect_s3_class(devices, "deviceList")
  expect_identical(names(devices)[1:5], c("id", "platform", "device", "deviceName", "globalMemory"))
  expect_match(devices$globalMemory, "^[0-9.]+ [KMGT]B$")
  expect_output(print(devices), "deviceName")
  info <- getDeviceInfo(1)
  expect_s3_class(info, "options")
  expect_identical(names(info)[1:11], c(
    "id", "platform", "device", "deviceName", "deviceType", "globalMemory", "localMemory", "haslocalMemory",
    "opencl_version", "compute_unit_num", "work_group_size"
  ))
  expect_error(getDeviceInfo(99), class = "gpuapply_argument_error")
})

# nolint end
