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

test_that("the doctor outlives a driver that crashes", {
  needs_device()
  variables <- no_drivers()
  folder <- variables[["OCL_ICD_VENDORS"]]
  files <- file.path(folder, c("crash.c", "crash.so", "crash.icd"))
  writeLines(c("#include <stdlib.h>", "__attribute__((constructor)) static void crash(void) { abort(); }"), files[1])
  skip_if(system2("cc", c("-shared -fPIC -o", shQuote(files[2:1]))) != 0, "there is no C compiler")
  writeLines(files[2], files[3])
  expect_match(in_new_process(gpuDoctor(), variables)$problems[1], "driver crashed")
})

test_that("an unregistered GPU driver is mentioned once", {
  needs_device()
  skip_on_os(c("windows", "mac"))
  skip_if(any(getDeviceList()$deviceType != "CPU"))
  folder <- tempfile()
  dir.create(folder)
  file.create(file.path(folder, "libnvidia-opencl.so.1"))
  said <- in_new_process(variables = c(LD_LIBRARY_PATH = paste0(folder, ":", Sys.getenv("LD_LIBRARY_PATH"))), {
    lapply(1:2, function(attempt) testthat::capture_messages(gpuSapply(1:2, sqrt)))
  })
  expect_match(said[[1]], "NVIDIA.*not registered")
  expect_length(said[[2]], 0)
})

test_that("a forked child gets an error, not a hang", {
  needs_device()
  skip_on_os("windows")
  job <- parallel::mcparallel(tryCatch(gpuSapply(1:2, sqrt), error = identity))
  expect_s3_class(parallel::mccollect(job)[[1]], "gpuapply_device_error")
})
