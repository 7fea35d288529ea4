# A matrix that stays on a device. The host copy is a value like any other. `gpuAddress` is an environment, which all
# copies of the object share: it holds the buffer's `pointer`, `device` and `form`.

methods::setClass(
  "gpuMatrix",
  slots = c(data = "ANY", dimension = "integer", type = "character", gpuAddress = "environment", device = "integer")
)

element_bytes <- c(bool = 1, char = 1, half = 2, float = 4, double = 8, int = 4, long = 8, uint = 4, ulong = 8)

gpuMagic.getAvailableType <- function() names(element_bytes)

is_gpu_matrix <- function(x) isS4(x) && inherits(x, "gpuMatrix")

gpuMatrix <- function(data, type = "auto", device = "auto") {
  call <- sys.call()
  check_not_hidden(data, "data", call)
  data <- if (!is.null(data)) with_argument_errors(call, as.matrix(data))
  if (!is_numbers(data)) stop_setting("data", "numbers or logical values, and at least one", call)
  x <- new_gpu_matrix(data, dim(data), type, device, call)
  fill_buffer(x, data, x@device, call)
  x
}

gpuEmptMatrix <- function(row = 1, col = 1, type = "auto", device = "auto") {
  call <- sys.call()
  is_extent <- function(n) is_count(n) && n >= 1 && n <= .Machine$integer.max
  if (!is_extent(row) || !is_extent(col)) stop_argument("`row` and `col` must be positive whole numbers.", call)
  x <- new_gpu_matrix(NULL, c(row, col), type, device, call)
  fill_buffer(x, NULL, x@device, call)
  x
}

is_numbers <- function(x) (is.numeric(x) || is.logical(x)) && !isS4(x) && length(x) > 0 && !hides_numbers(x)

# Whether the cells that R stores are other than the numbers that they stand for, as with the classes of bit64 and bit.
hides_numbers <- function(x) {
  if (!is.object(x)) return(FALSE)
  if (is.data.frame(x)) return(any(vapply(x, hides_numbers, NA)))
  # Its package need not be loaded.
  inherits(x, "integer64") || (is.atomic(x) && is.numeric(x) && !identical(as.double(x), as.double(unclass(x))))
}

check_not_hidden <- function(x, name, call) {
  if (!hides_numbers(x)) return()
  if (is.data.frame(x)) for (k in seq_along(x)) check_not_hidden(x[[k]], paste0(name, "$", names(x)[k]), call)
  text <- "`%s` has the class \"%s\", whose cells are not plain numbers. Convert it first with `as.numeric()`."
  stop_argument(sprintf(text, name, setdiff(class(x), "AsIs")[1L]), call)
}

new_gpu_matrix <- function(data, dimension, type, device, call) {
  if (identical(type, "auto")) type <- state$options$default.float
  check_element_type(type, "type", call)
  methods::new(
    "gpuMatrix",
    data = data, dimension = as.integer(dimension), type = type, gpuAddress = new.env(parent = emptyenv()),
    device = one_device(device, "device", call)
  )
}

check_element_type <- function(type, name, call) {
  if (!is.character(type) || length(type) != 1L || !type %in% names(element_bytes)) {
    stop_setting(name, paste("one of", toString(dQuote(names(element_bytes), FALSE))), call)
  }
}

one_device <- function(id, name, call) {
  if (identical(id, "auto")) return((state$chosen %||% checked(find_devices(), call)$default)[1L])
  if (length(id) != 1L) stop_setting(name, "\"auto\" or one id from `getDeviceList()`", call)
  check_devices(id, NULL, call)
  as.integer(id)
}

upload <- function(x) {
  call <- sys.call()
  check_gpu_matrix(x, call)
  data <- host_copy(x, call)
  if (buffer_status(x) == "live") {
    check_fits(x, data, call)
    write_buffer(buffer_of(x, call), data, x@type, call)
  } else {
    fill_buffer(x, data, x@gpuAddress$device[buffer_status(x) == "lost"], call)
  }
  x
}

download <- function(x) {
  check_gpu_matrix(x, sys.call())
  x@data <- device_contents(x, sys.call())
  x@device <- x@gpuAddress$device
  x
}

getSize <- function(x) {
  check_gpu_matrix(x, sys.call())
  length(x) * element_bytes[[x@type]]
}

check_gpu_matrix <- function(x, call) if (!is_gpu_matrix(x)) stop_setting("x", "a gpuMatrix", call)

host_copy <- function(x, call) {
  x@data %||% stop_argument("This gpuMatrix has no host copy yet. Fetch one with `x <- download(x)`.", call)
}

# These are S3 methods because base R's own functions, such as `nrow()` and `lapply()`, find those.

dim.gpuMatrix <- function(x) x@dimension

dimnames.gpuMatrix <- function(x) dimnames(x@data)

length.gpuMatrix <- function(x) prod(x@dimension)

as.matrix.gpuMatrix <- function(x, ...) host_copy(x, sys.call())

as.vector.gpuMatrix <- function(x, mode = "any") as.vector(host_copy(x, sys.call()), mode %||% "any")

as.list.gpuMatrix <- function(x, ...) as.list(host_copy(x, sys.call()))

`[.gpuMatrix` <- function(x, ...) host_copy(x, sys.call())[...]

`[<-.gpuMatrix` <- function(x, ..., value) {
  data <- host_copy(x, NULL)
  if (!is.numeric(value) && !is.logical(value)) stop_argument("A gpuMatrix can only hold numbers.", NULL)
  check_not_hidden(value, "value", NULL)
  data[...] <- value
  if (length(data) != length(x)) stop_argument("A gpuMatrix cannot grow: the subscript is out of bounds.", NULL)
  x@data <- data
  x
}

print.gpuMatrix <- function(x, ...) {
  place <- switch(buffer_status(x),
    live = sprintf("on device %d", x@gpuAddress$device),
    lost = "whose device was lost",
    absent = "not yet on a device"
  )
  size <- format_bytes(getSize(x))
  writeLines(sprintf("A %d x %d gpuMatrix of %s (%s), %s", nrow(x), ncol(x), x@type, size, place))
  if (is.null(x@data)) {
    writeLines("It has no host copy; download() fetches one.")
  } else {
    corner <- pmin(dim(x), c(10L, 6L))
    writeLines(if (all(corner == dim(x))) "Host copy:" else "Top left corner of the host copy:")
    print(x@data[seq_len(corner[1L]), seq_len(corner[2L]), drop = FALSE], ...)
  }
  invisible(x)
}

methods::setMethod("show", "gpuMatrix", function(object) print.gpuMatrix(object))
