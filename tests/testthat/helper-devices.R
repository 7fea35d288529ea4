# The project's own CI sets GPUAPPLY_REQUIRE_DEVICE, because a skip there would hide a fault.
needs_device <- function() {
  if (nrow(suppressMessages(gpuapply::getDeviceList())) > 0L) return(invisible())
  if (nzchar(Sys.getenv("GPUAPPLY_REQUIRE_DEVICE"))) stop("there is no OpenCL device")
  testthat::skip("there is no OpenCL device")
}

# The value of `code` in a new R process that has the package attached and these environment variables.
in_new_process <- function(code, variables = character()) {
  files <- tempfile(c("script", "value", "output"))
  on.exit(unlink(files))
  save <- bquote(saveRDS(local(.(substitute(code))), .(files[2])))
  writeLines(c(deparse(bquote(.libPaths(.(.libPaths())))), "library(gpuapply)", deparse(save)), files[1])
  variables <- c(variables, R_TESTS = "")
  before <- Sys.getenv(names(variables), NA, names = TRUE)
  on.exit(add = TRUE, {
    Sys.unsetenv(names(before))
    if (!all(is.na(before))) do.call(Sys.setenv, as.list(before[!is.na(before)]))
  })
  do.call(Sys.setenv, as.list(variables))
  system2(file.path(R.home("bin"), "Rscript"), shQuote(files[1]), stdout = files[3], stderr = files[3], timeout = 300)
  if (!file.exists(files[2])) stop(paste(readLines(files[3]), collapse = "\n"), call. = FALSE)
  readRDS(files[2])
}

# Makes the loader on Linux find no driver.
no_drivers <- function() {
  testthat::skip_on_os(c("windows", "mac"))
  folder <- tempfile()
  dir.create(folder)
  c(OCL_ICD_VENDORS = paste0(folder, "/"), OCL_ICD_FILENAMES = "")
}

# PoCL then offers its CPU device twice.
two_devices <- function() {
  needs_device()
  devices <- gpuapply::getDeviceList()
  pocl <- vapply(devices$id, function(id) grepl("Portable", gpuapply::getDeviceInfo(id)$platformName), NA)
  testthat::skip_if_not(any(pocl), "PoCL is not installed")
  # Its driver was renamed in version 4.
  is_old <- any(startsWith(devices$deviceName[pocl], "pthread"))
  c(POCL_DEVICES = if (is_old) "pthread pthread" else "cpu cpu")
}

with_options <- function(..., code) {
  before <- gpuMagic.setOptions(...)
  on.exit(gpuMagic.setOptions(before))
  code
}

# Always 1. If `is_left`, R must compute the element, since two numbers differ but are written alike.
one_from_r <- function(is_left) nlevels(factor(c(0.3, if (is_left) 0.1 + 0.2 else 0.3)))
