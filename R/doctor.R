# Says why a device is missing or unfit. The probe runs in another process, because a faulty driver can crash.

seconds_for_probe <- 120

gpuDoctor <- function() {
  probe <- probe_apart()
  checks <- probe$checks
  devices <- device_table(lapply(checks, `[[`, "info"))
  devices$works <- vapply(checks, function(check) is.null(check$problem), NA)
  problems <- c(character(), probe$findings, unlist(lapply(checks, `[[`, "problem")))
  structure(list(ok = any(devices$works), devices = devices, problems = problems), class = "gpuapply_diagnosis")
}

probe_apart <- function() {
  files <- tempfile(c("script", "answer", "output"))
  on.exit(unlink(files))
  writeLines(c(
    "paths <- commandArgs(TRUE)",
    "loadNamespace('gpuapply', lib.loc = paths[1])$save_probe(paths[2])"
  ), files[1L])
  library <- dirname(getNamespaceInfo(topenv(), "path"))
  # Under R CMD check this names a start-up file, by a path that holds only in the folder of the tests.
  startup <- Sys.getenv("R_TESTS")
  Sys.unsetenv("R_TESTS")
  on.exit(if (nzchar(startup)) Sys.setenv(R_TESTS = startup), add = TRUE)
  status <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(c(files[1L], library, files[2L]))),
    stdout = files[3L], stderr = files[3L], timeout = seconds_for_probe
  ))
  if (file.exists(files[2L])) return(checked(readRDS(files[2L]), NULL))
  list(findings = c(crash_finding(status, readLines(files[3L], warn = FALSE)), .Call(wrap__unregistered_drivers)))
}

save_probe <- function(file) {
  configure_drivers()
  probe <- .Call(wrap__probe_devices)
  saveRDS(probe, file)
}

crash_finding <- function(status, output) {
  timed_out <- 124L
  what <- if (status == timed_out) "hung" else sprintf("crashed (exit status %d)", status)
  remedy <- switch(Sys.info()[["sysname"]],
    Windows = "Reinstall or update your graphics card's driver.",
    Darwin = "Update macOS, which provides the driver.",
    paste(
      "Reinstall or update it. To find which it is, set OCL_ICD_VENDORS to each file in /etc/OpenCL/vendors in turn,",
      "and run `gpuDoctor()` again."
    )
  )
  said <- utils::head(output[nzchar(trimws(output))], 5L)
  paste(c(sprintf("an OpenCL driver %s when it was probed. %s", what, remedy), said), collapse = "\n")
}

print.gpuapply_diagnosis <- function(x, ...) {
  if (nrow(x$devices)) print(x$devices[c("id", "deviceName", "deviceType", "doubles", "works")], row.names = FALSE)
  writeLines(sprintf("Problem: %s", x$problems))
  writeLines(if (x$ok) "gpuapply can run here." else "gpuapply has no device to run on.")
  if (!x$ok || length(x$problems)) writeLines("`gpuManual(\"installation\")` has the drivers for each system.")
  invisible(x)
}
