# What a call, `.fallback` and the doctor do when OpenCL is missing or broken.

situations <- list(
  "no loader" = list(c(OPENCL_DYLIB_PATH = stand_in("absent.so")), "loader was not found.*ocl-icd"),
  "an old loader" = list(c(OPENCL_DYLIB_PATH = stand_in("old-loader.so")), "lacks the entry point cl.*ocl-icd"),
  "no driver" = list(c(OCL_ICD_VENDORS = stand_in("no-vendors")), "no OpenCL driver is registered.*pocl"),
  "a driver that cannot be loaded" = list(
    c(OCL_ICD_VENDORS = stand_in("broken-vendors")),
    "absent.so, which .*absent.icd names, cannot be loaded.*No such file"
  ),
  "a cache folder that PoCL cannot make" = list(
    c(POCL_CACHE_DIR = stand_in("old-loader.so/pocl")),
    "cannot write to its cache folder .*old-loader.so/pocl.*POCL_CACHE"
  ),
  "no device" = list(c(OCL_ICD_VENDORS = stand_in("empty-vendors")), "offers no device.*visible"),
  "only an unregistered driver" = list(
    c(OCL_ICD_VENDORS = stand_in("no-vendors"), LD_LIBRARY_PATH = stand_in("unregistered")),
    "NVIDIA's OpenCL driver is installed but not registered.*nvidia.icd"
  )
)

for (name in names(situations)) {
  test_that(paste("with", name, "the cause and its remedy are given"), {
    seen <- in_child(variables = situations[[name]][[1]], list(
      error = attempt(gpuSapply(1:3, sqrt)),
      fallback = suppressMessages(gpuSapply(1:3, sqrt, .fallback = TRUE)),
      devices = suppressMessages(getDeviceList()),
      diagnosis = gpuDoctor()
    ))
    pattern <- situations[[name]][[2]]
    expect_device_error(seen$error, pattern)
    expect_identical(seen$fallback, sqrt(1:3))
    expect_identical(nrow(seen$devices), 0L)
    expect_false(seen$diagnosis$ok)
    expect_match(seen$diagnosis$problems, pattern, all = FALSE)
  })
}

test_that("a cache folder that PoCL cannot write to is named", {
  variables <- c(POCL_CACHE_DIR = "/proc", R_USER_CACHE_DIR = "/dev/null")
  seen <- in_child(list(attempt(gpuSapply(1:3, sqrt)), gpuDoctor()), variables)
  expect_device_error(seen[[1]], "cannot write to its cache folder /proc")
  expect_match(seen[[2]]$problems, "cannot write to its cache folder /proc")
})

test_that("the doctor names a driver that cannot be loaded beside one that works", {
  vendors <- tempfile()
  dir.create(vendors)
  file.copy(stand_in("broken-vendors/absent.icd"), vendors)
  writeLines("libpocl.so.2", file.path(vendors, "pocl.icd"))
  diagnosis <- in_child(gpuDoctor(), c(OCL_ICD_VENDORS = vendors))
  expect_true(diagnosis$ok)
  expect_match(diagnosis$problems, "absent.so.*cannot be loaded", all = FALSE)
})

test_that("a GPU that is too old is not the default, and says why it cannot be used", {
  seen <- in_child(variables = c(faulty("old-gpu"), two_devices()), {
    list(default = getDeviceIndex(), works = works(), diagnosis = gpuDoctor(), error = {
      setDevice(1)
      attempt(works())
    })
  })
  expect_identical(seen[c("default", "works")], list(default = 2L, works = TRUE))
  expect_identical(seen$diagnosis$devices$works, c(FALSE, TRUE))
  expect_device_error(seen$error, "older than 1.2")
})

test_that("an unregistered GPU driver is mentioned once when the CPU is used", {
  said <- in_child(variables = c(LD_LIBRARY_PATH = stand_in("unregistered")), {
    lapply(1:2, function(call) tryCatch(works(), gpuapply_unregistered_driver = conditionMessage))
  })
  expect_match(said[[1]], "running on the CPU.*NVIDIA.*not registered")
  expect_true(said[[2]])
})

test_that("the doctor outlives a driver that crashes", {
  diagnoses <- in_child(variables = faulty(), {
    list(attempt_with("crash", gpuDoctor()), attempt_with("crash-launch", gpuDoctor()))
  })
  for (diagnosis in diagnoses) {
    expect_false(diagnosis$ok)
    expect_match(diagnosis$problems[1], "driver crashed.*Reinstall")
  }
})

test_that("the doctor's test kernel finds a device that cannot launch", {
  diagnosis <- in_child(gpuDoctor(), faulty("lose-device"))
  expect_false(any(diagnosis$devices$works))
  expect_match(diagnosis$problems, "stopped responding")
})

test_that("a device without doubles runs integer code, and other code when single precision is asked for", {
  seen <- in_child(variables = faulty("no-doubles"), {
    refused <- attempt(gpuSapply(1:3, sqrt))
    whole <- gpuSapply(c(3L, 16777217L), function(i) sum(rev(1:4) * i) + max(i, 2L))
    gpuMagic.setOptions(default.float = "float")
    # Between them, these bring in every piece of support code.
    depth <- function(n) if (n < 1) 0.5 else depth(n - 1) + 1
    f <- function(x) {
      draw <- runif(1)
      set.seed(3)
      c(mean(sort(x * seq_len(x + 20))), x^1.5, log10(x), Mod(x * 1i), depth(x), draw, runif(1), NA, 0 * Inf)
    }
    set.seed(1)
    list(
      refused = refused, whole = whole, diagnosis = gpuDoctor(), source = compileGPUCode(1:3, f)$gpu_code,
      single = gpuSapply(1:3, f), in_r = gpuLastRun()$elements_in_r, expected = sapply(1:3, f)
    )
  })
  expect_device_error(seen$refused, "no double precision.*default.float")
  expect_identical(seen$whole, c(33L, 184549387L))
  expect_match(seen$diagnosis$problems, "no double precision.*default.float")
  expect_no_match(seen$source, "double", ignore.case = TRUE)
  # Such a constant is a double too.
  code <- gsub("//[^\n]*|/[*][^*]*[*]/|REAL[(][^)]*[)]", "", seen$source)
  expect_no_match(code, "\\b[0-9]+([.][0-9]*|[.0-9]*e-?[0-9]+)[^.0-9ef]")
  expect_identical(seen$in_r, 0)
  expect_equal(seen$single[-6, ], seen$expected[-6, ], tolerance = 1e-5)
  expect_identical(is.nan(seen$single), is.nan(seen$expected))
  expect_true(all(seen$single[6, ] > 0 & seen$single[6, ] < 1))
})

test_that("every schedule builds without doubles", {
  seen <- in_child(variables = faulty("gpu,no-doubles"), {
    gpuMagic.setOptions(default.float = "float")
    A <- matrix(sin(1:1600), 40)
    f <- function(j) A %*% A[, j]
    g <- function(j) mean(A[, j]^2) / sum(exp(A))
    run <- function(schedule, f) {
      Sys.setenv(GPUAPPLY_SCHEDULE = schedule)
      all.equal(gpuSapply(1:40, f), sapply(1:40, f), tolerance = 1e-5)
    }
    list(run("tiled", f), run("team", g), run("lockstep", g), run("prepared", g))
  })
  expect_identical(seen, rep(list(TRUE), 4))
})
