test_that("options can be read, set and put back", {
  before <- gpuMagic.getOptions()
  on.exit(gpuMagic.setOptions(before))
  gpuMagic.setOptions(default.float = "float", unknown = 1)
  expect_identical(unclass(gpuMagic.getOptions("default.float")), list(default.float = "float"))
  expect_output(print(gpuMagic.getOptions()), "default.thread.num: 64")
  expect_error(gpuMagic.setOptions(default.thread.num = 32, default.float = 1), class = "gpuapply_argument_error")
  expect_identical(gpuMagic.getOptions()$default.thread.num, 64)
  gpuMagic.setOptions(before)
  expect_identical(gpuMagic.getOptions(), before)
})

test_that(".options takes a script's edits, and refuses what would change the kernel", {
  needs_device()
  options <- gpuSapply.getOption()
  options$kernelMsg$insufficient.thread.num.warning <- FALSE
  expect_silent(gpuSapply(1:2, sqrt, .options = options, .macroParms = "x"))
  options$kernelMsg$compilation.msg <- TRUE
  expect_message(gpuSapply(1:2, sqrt, .options = options), "cache")
  options$sapplyOption$compileEveryTime <- TRUE
  expect_message(gpuSapply(1:2, sqrt, .options = options), "Compiling took")
  options$sapplyOption$debugCode <- "kernel void f() {}"
  expect_error(gpuSapply(1:2, sqrt, .options = options), "debugCode", class = "gpuapply_unsupported")
})
