# Checks that a hand-written kernel reads each buffer as what it holds.

scalar_types <- c("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double")

# OpenCL has no buffers of `bool`, and a gpuMatrix of "half" holds integers.
opencl_types <- function(types) replace(replace(types, types == "bool", "uchar"), types == "half", "ushort")

# `declared` are the driver's names for the parameters' types, and `held` the element types of the arguments.
# `unalias(name)` gives the scalar type behind a name that the program defines, or NA.
check_parameter_types <- function(declared, held, parms, unalias, call) {
  # The launch tells of a wrong number or kind of arguments.
  if (length(declared) != length(parms)) return()
  for (k in which(endsWith(declared, "*") & !vapply(parms, is_local_memory, NA))) {
    name <- trimws(sub("[*]$", "", declared[k]))
    wanted <- sub("(2|3|4|8|16)$", "", sub("^unsigned ", "u", sub("^atomic_", "", name)))
    if (!wanted %in% scalar_types) wanted <- if (grepl("^\\w+$", name) && name != "void") unalias(name) else NA
    given <- opencl_types(held[k])
    if (is.na(wanted) || wanted == given) next
    text <- sprintf("`parms[[%d]]` holds \"%s\", but the kernel reads it as %s.", k, held[k], wanted)
    advice <- sprintf("Declare the parameter as `gAuto%d *`, or pass a `gpuMatrix()` of the kernel's type.", k)
    if (sub("^u", "", wanted) != sub("^u", "", given)) stop_argument(paste(text, advice), call)
    # Bytes are declared either way, as they were for gpuMagic.
    if (element_bytes[[held[k]]] > 1) warn_gpuapply(paste(text, "They agree only on small positive values."), call)
  }
}

# Only the driver knows what a `typedef` comes to, so a kernel is asked. Minus a half shows both kind and sign.
type_behind <- function(name, program, flags, device, call) {
  is_struct <- grepl(sprintf("([}]|\\b(struct|union)\\s+\\w+)\\s*%s\\s*;", name), program, perl = TRUE)
  if (is_struct) return(NA)
  state$aliases <- state$aliases %||% utils::hashtab()
  key <- list(name, program, flags, device)
  if (is.null(state$aliases[[key]])) state$aliases[[key]] <- probe_type(name, program, flags, device, call)
  state$aliases[[key]]
}

probe_type <- function(name, program, flags, device, call) {
  probe <- paste(
    "kernel void gpuapply_probe(global T *gpuapply_half, global int *gpuapply_size) {",
    "*gpuapply_half = (T)(-1) / (T)(2); *gpuapply_size = sizeof(T) / vec_step(T); }"
  )
  program <- paste0(program, "\n", gsub("T", name, probe, fixed = TRUE), "\n")
  widest_vector <- 128
  buffers <- list(new_buffer(NULL, widest_vector, "char", device, call), new_buffer(NULL, 1, "int", device, call))
  on.exit(for (pointer in buffers) .Call(wrap__free_resident, pointer))
  # It does not build for a type that is no number.
  if (!is.null(.Call(wrap__launch_kernel, device, program, flags, "gpuapply_probe", buffers, c(1, 1)))) return(NA)
  size <- checked(.Call(wrap__read_resident, buffers[[2L]]), call)
  bytes <- checked(.Call(wrap__read_resident, buffers[[1L]]), call)[seq_len(size)]
  whole <- c("char", "short", "int", "long")[log2(size) + 1]
  if (all(bytes == 0L)) whole else if (127L %in% bytes) paste0("u", whole) else c("half", "float", "double")[log2(size)]
}
