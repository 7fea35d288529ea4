# Compiled code sees a gpuMatrix as the plain matrix that is on the device, and knows `Matrix()`. When R runs an
# element instead, it must see the same.

plain_values <- function(x) {
  if (!is_gpu_matrix(x)) return(x)
  # Falling back must not need a device.
  if (buffer_status(x) == "absent" && !is.null(x@data) && !is.null(find_devices()[["failure"]])) return(x@data)
  values <- device_contents(x, NULL)
  if (!is.null(dimnames(x))) dimnames(values) <- dimnames(x)
  values
}

# `FUN`, or if it needs one, a stand-in that converts its arguments and what it captures.
for_plain_r <- function(FUN, arguments) {
  # The search forces captured promises, so it is made only where it may find something.
  in_use <- isTRUE(state$has_gpu_matrices) || any(vapply(arguments, is_gpu_matrix, NA))
  if (!in_use && !"Matrix" %in% all.names(body(FUN))) return(FUN)
  memo <- new.env()
  memo$changes <- 0
  memo$depth <- 0L
  stand_in <- to_plain_r(FUN, memo)
  if (memo$changes == 0) stand_in <- FUN
  before <- memo$changes
  to_plain_r(arguments, memo)
  if (memo$changes == before) return(stand_in)
  function(...) do.call(stand_in, to_plain_r(list(...), memo), quote = TRUE)
}

# `memo` counts the changes, and holds each matrix and function that has been converted.
to_plain_r <- function(value, memo) {
  if (typeof(value) == "list") return(list_to_plain_r(value, memo))
  is_function <- is_users_function(value)
  if (!is_function && !is_gpu_matrix(value)) return(value)
  # Once anything has changed, any function may lead to it.
  if (!is_function || memo$changes > 0) memo$changes <- memo$changes + 1
  for (known in memo$known) if (identical(known$from, value)) return(known$to)
  converted <- plain_values(value)
  if (is_function) environment(converted) <- new.env(parent = environment(value))
  memo$known <- c(memo$known, list(list(from = value, to = converted)))
  if (is_function) shadow_captured(converted, memo)
  converted
}

# Compiled code reaches no further either.
deepest_list <- 101L

list_to_plain_r <- function(items, memo) {
  bare <- unclass(items)
  nested <- which(!vapply(bare, is.atomic, NA))
  if (!length(nested) || memo$depth >= deepest_list) return(items)
  memo$depth <- memo$depth + 1L
  on.exit(memo$depth <- memo$depth - 1L)
  bare[nested] <- lapply(bare[nested], to_plain_r, memo)
  `oldClass<-`(bare, oldClass(items))
}

# Fills the function's own, empty environment with converted forms of the variables that it mentions.
shadow_captured <- function(f, memo) {
  shadows <- environment(f)
  mentioned <- unique(c(all.names(body(f)), unlist(lapply(formals(f), all.names))))
  if ("Matrix" %in% mentioned && !exists("Matrix", shadows, mode = "function")) {
    memo$changes <- memo$changes + 1
    shadows$Matrix <- Matrix
  }
  # A variable that it assigns may be read first.
  read <- union(unlist(lapply(c(formals(f), body(f)), free_names, FALSE)), assigned_names(body(f)))
  for (name in setdiff(read, c(names(formals(f)), "...", ""))) {
    value <- tryCatch(get0(name, parent.env(shadows)), error = function(error) NULL)
    before <- memo$changes
    converted <- to_plain_r(value, memo)
    if (memo$changes > before || is.function(value)) assign(name, converted, shadows)
  }
}
