test_that("devices can be listed, described and chosen", {
  needs_device()
  devices <- getDeviceList()
  expect_s3_class(devices, "data.frame")
  expect_identical(devices$id, seq_len(nrow(devices)))
  expect_identical(getDeviceInfo(1)$deviceName, devices$deviceName[1])
  default <- getDeviceIndex()
  on.exit(setDevice(default))
  setDevice(c(1, 1))
  expect_identical(getDeviceIndex(), 1L)
  expect_output(getCurDevice(), paste("deviceName:", devices$deviceName[1]), fixed = TRUE)
  for (id in list(0, 1.5, NA, "1", nrow(devices) + 1, integer())) {
    expect_error(setDevice(id), class = "gpuapply_argument_error")
  }
  expect_error(gpuSapply(1, sqrt, .device = 1, loading = 1:2), "one for each device")
})

test_that("loading the package opens no driver", {
  skip_if_not(file.exists("/proc/self/maps"))
  expect_false(in_new_process(any(grepl("libOpenCL", readLines("/proc/self/maps")))))
})

test_that("with no driver, calls say what to install or fall back", {
  seen <- in_new_process(variables = no_drivers(), list(
    error = tryCatch(gpuSapply(1:3, sqrt), error = identity),
    fallback = suppressMessages(gpuSapply(1:3, sqrt, .fallback = TRUE)),
    devices = suppressMessages(getDeviceList()),
    kernel = compileGPUCode(1:3, sqrt)$gpu_code,
    diagnosis = gpuDoctor()
  ))
  expect_s3_class(seen$error, "gpuapply_device_error")
  expect_match(conditionMessage(seen$error), "install")
  expect_identical(seen$fallback, sqrt(1:3))
  expect_identical(nrow(seen$devices), 0L)
  expect_match(seen$kernel, "kernel")
  expect_false(seen$diagnosis$ok)
  expect_output(print(seen$diagnosis), "install")
})

test_that("the doctor tries each device", {
  needs_device()
  diagnosis <- gpuDoctor()
  expect_true(diagnosis$ok)
  expect_identical(diagnosis$devices$deviceName, getDeviceList()$deviceName)
})

test_that("a forked child gets an error, not a hang", {
  needs_device()
  skip_on_os("windows")
  job <- parallel::mcparallel(tryCatch(gpuSapply(1:2, sqrt), error = identity))
  expect_s3_class(parallel::mccollect(job)[[1]], "gpuapply_device_error")
})
