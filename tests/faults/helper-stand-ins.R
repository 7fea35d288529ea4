# These tests make each fault really happen, in a process of its own. They need Linux and PoCL.
source(file.path("..", "testthat", "helper-devices.R"), local = TRUE)

stand_ins <- tempfile("stand-ins")
stopifnot(system2(file.path("..", "stand-ins", "build"), shQuote(stand_ins)) == 0)

stand_in <- function(name) file.path(stand_ins, name)

# The environment for PoCL behind the faulty loader; tests/stand-ins/README.md lists the faults.
faulty <- function(faults = "") c(OPENCL_DYLIB_PATH = stand_in("faulty-loader.so"), STAND_IN_FAULTS = faults)

# The same for Oclgrind as a GPU. PoCL has no local memory of its own, and so is given no teams with barriers.
faulty_with_teams <- function(faults = "") {
  driver <- Sys.getenv("OCLGRIND_DRIVER", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
  c(faulty(paste0("gpu,", faults)), OCL_ICD_VENDORS = driver, OCLGRIND_BUILD_OPTIONS = "-fno-inline")
}

pedantic <- function() c(OPENCL_DYLIB_PATH = stand_in("pedantic-loader.so"), R_USER_CACHE_DIR = "/dev/null")

two_threads <- c(POCL_MAX_PTHREAD_COUNT = "2", POCL_CPU_MAX_CU_COUNT = "2")

# The value of `code` in a new R process that has the functions of child.R. One driver thread is enough.
in_child <- function(code, variables = character()) {
  script <- bquote({
    source(.(normalizePath("child.R")))
    .(substitute(code))
  })
  settings <- c(POCL_MAX_PTHREAD_COUNT = "1", POCL_CPU_MAX_CU_COUNT = "1", POCL_SIGFPE_HANDLER = "0")
  # A draft that is replaced would add to the builds and launches that tests count.
  settings[["GPUAPPLY_BUILD"]] <- "optimised"
  do.call(in_new_process, list(script, replace(settings, names(variables), variables)))
}

expect_failure_of <- function(error, class, pattern) {
  testthat::expect_s3_class(error, class)
  testthat::expect_s3_class(error, "gpuapply_error")
  testthat::expect_match(conditionMessage(error), pattern)
}

expect_device_error <- function(error, pattern) expect_failure_of(error, "gpuapply_device_error", pattern)

expect_refusal <- function(error, pattern) expect_failure_of(error, "gpuapply_unsupported", pattern)
