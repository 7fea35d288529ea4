# Listing and choosing devices. Nothing touches a driver until one of these is needed.

# The devices, their `names` and the `default` id; or the failure.
find_devices <- function() {
  if (!is.null(state$devices)) return(state$devices)
  configure_drivers()
  found <- .Call(wrap__list_devices)
  if (!is.null(found[["failure"]])) {
    remedies <- c(.Call(wrap__unregistered_drivers), "`gpuDoctor()` tells more, and `.fallback = TRUE` runs in R.")
    found$message <- paste(c(found$message, remedies), collapse = "\n")
    return(found)
  }
  found$names <- vapply(found$devices, `[[`, "", "deviceName")
  state$devices <- found
}

configure_drivers <- function() {
  cache <- tools::R_user_dir("gpuapply", "cache")
  threads <- 0L
  # A check may use two threads, and may leave nothing in the home folder.
  if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) {
    cache <- file.path(tempdir(), "gpuapply")
    threads <- 2L
    settings <- c(
      POCL_MAX_PTHREAD_COUNT = threads, POCL_CPU_MAX_CU_COUNT = threads, POCL_CACHE_DIR = file.path(cache, "pocl"),
      CUDA_CACHE_PATH = file.path(cache, "cuda")
    )
    for (name in names(settings)) if (!nzchar(Sys.getenv(name))) do.call(Sys.setenv, as.list(settings[name]))
  }
  folder <- enc2utf8(path.expand(file.path(cache, "kernels")))
  checked(.Call(wrap__configure_devices, if (validUTF8(folder)) folder else "", threads), NULL)
}

check_devices <- function(ids, loading, call) {
  count <- length(checked(find_devices(), call)$devices)
  if (!is.numeric(ids) || !length(ids) || anyNA(match(ids, seq_len(count))) || anyDuplicated(ids)) {
    stop_argument(sprintf("Device ids must be distinct numbers from 1 to %d; see `getDeviceList()`.", count), call)
  }
  if (!is.null(loading) && length(loading) != length(ids)) {
    stop_argument(sprintf("The weights must be one for each device: %d, not %d.", length(ids), length(loading)), call)
  }
}

mention_unregistered_driver <- function(ids) {
  if (!all(vapply(state$devices$devices[ids], `[[`, "", "deviceType") == "CPU")) return()
  state$looked_for_drivers <- TRUE
  remedies <- .Call(wrap__unregistered_drivers)
  if (length(remedies)) inform_unregistered(remedies)
}

device_table <- function(devices) {
  column <- function(name, type) vapply(devices, `[[`, type, name)
  data.frame(
    id = column("id", 0L), platform = column("platform", 0L), device = column("device", 0L),
    deviceName = column("deviceName", ""), globalMemory = format_bytes(column("globalMemory", 0)),
    deviceType = column("deviceType", ""), doubles = column("doubles", NA)
  )
}

format_bytes <- function(bytes) {
  power <- pmin(floor(log(pmax(bytes, 1), 1024)), 4)
  sprintf("%.2f %s", bytes / 1024^power, c("B", "KB", "MB", "GB", "TB")[power + 1])
}

getDeviceList <- function() {
  found <- find_devices()
  if (identical(found[["failure"]], "device")) {
    inform("gpuapply_no_device", paste("There is no device:", found$message))
    found <- list()
  }
  structure(device_table(checked(found, sys.call())$devices), class = c("deviceList", "data.frame"))
}

getDeviceInfo <- function(i = getDeviceIndex()[1L]) {
  if (length(i) != 1L) stop_argument("`i` must be one device id.", sys.call())
  check_devices(i, NULL, sys.call())
  info <- find_devices()$devices[[i]]
  sizes <- c("globalMemory", "localMemory")
  info[sizes] <- lapply(info[sizes], format_bytes)
  structure(info, class = "options")
}

setDevice <- function(i) {
  if (is.numeric(i)) i <- unique(i)
  check_devices(i, NULL, sys.call())
  state$chosen <- sort(as.integer(i))
  invisible()
}

getDeviceIndex <- function() state$chosen %||% checked(find_devices(), sys.call())$default

getCurDevice <- function() {
  for (id in getDeviceIndex()) print(getDeviceInfo(id))
  invisible()
}
