# The device buffers behind gpuMatrix objects. The native side is rust/bindings/src/resident.rs.

# "live", "lost" with its device, or "absent" because the object came from another process.
buffer_status <- function(x) .Call(wrap__resident_status, x@gpuAddress$pointer)

# `values` is NULL for zeros.
new_buffer <- function(values, length, type, device, call) {
  allocate <- function() .Call(wrap__allocate_resident, device, type, as.double(length))
  pointer <- allocate()
  if (is.list(pointer)) {
    # Garbage may hold the memory that is lacking.
    gc()
    pointer <- checked(allocate(), call)
  }
  if (!is.null(values)) write_buffer(pointer, values, type, call)
  pointer
}

write_buffer <- function(pointer, values, type, call) {
  misfits <- checked(.Call(wrap__write_resident, pointer, values), call)
  if (misfits > 0) warn_misfits(misfits, type, call)
}

# Gives `x` and its copies a new buffer. With no `device`, that is its own if that is chosen, or else the first.
fill_buffer <- function(x, values, device, call) {
  if (!is.null(values)) check_fits(x, values, call)
  if (!length(device)) device <- if (x@device %in% state$chosen) x@device else one_device("auto", "device", call)
  collect_garbage_for(getSize(x))
  shared <- x@gpuAddress
  shared$pointer <- new_buffer(values, length(x), x@type, device, call)
  shared$device <- device
  shared$form <- list(length(x), x@type)
  state$has_gpu_matrices <- TRUE
}

check_fits <- function(x, values, call) {
  if (!is_numbers(values) || length(values) != length(x)) stop_edited_slots(call)
}

# R collects garbage as its own memory fills, and does not know what its garbage holds on a device.
collect_garbage_for <- function(bytes) {
  state$bytes_since_collection <- sum(state$bytes_since_collection, bytes)
  if (state$bytes_since_collection < 2^30) return()
  gc()
  state$bytes_since_collection <- 0
}

# The buffer's pointer. An object from another process gets a new buffer, on `device` if that is given.
buffer_of <- function(x, call, device = NULL) {
  status <- buffer_status(x)
  if (status == "lost") {
    stop_device("This gpuMatrix's device was lost, and its values too. `upload()` sends the host copy again.", call)
  }
  if (status == "absent") {
    values <- x@gpuAddress$in_transit %||% x@data %||% stop_device(paste(
      "This gpuMatrix was saved without a host copy, so its values are gone.",
      "Run `x <- download(x)` before saving it."
    ), call)
    fill_buffer(x, values, device, call)
  }
  if (!identical(x@gpuAddress$form, list(length(x), x@type))) stop_edited_slots(call)
  x@gpuAddress$pointer
}

device_contents <- function(x, call) {
  values <- checked(.Call(wrap__read_resident, buffer_of(x, call)), call)
  checked(.Call(wrap__set_attributes, values, list(dim = dim(x))), call)
  values
}

# Evaluates `code` so that a process that is sent these matrices finds the values that are on the device here.
with_contents_in_transit <- function(matrices, call, code) {
  on.exit(for (x in matrices) assign("in_transit", NULL, x@gpuAddress))
  for (x in matrices) {
    values <- device_contents(x, call)
    shared <- x@gpuAddress
    if (!identical(as.double(x@data), as.double(values))) shared$in_transit <- values
  }
  code
}

gpuMagic.getMemUsage <- function() {
  for (id in getDeviceIndex()) {
    used <- checked(.Call(wrap__bytes_in_use, id), sys.call())
    info <- find_devices()$devices[[id]]
    sizes <- format_bytes(c(used, info$globalMemory))
    inform("gpuapply_memory", sprintf("Device %d (%s): %s used of %s", id, info$deviceName, sizes[1L], sizes[2L]))
  }
  invisible()
}
