# gpuMagic's helpers are the compiler's own definitions, read while the package is installed, so that they mean the
# same in plain R and in compiled code. A checkout has the crates at its top, and a release has them under src.
sys.source(
  file.path(if (dir.exists("rust")) "rust" else "src/rust", "compiler", "prelude", "gpumagic.R"), environment()
)

# Only the primitive itself can leave its caller.
return_nocpy <- .Primitive("return")
