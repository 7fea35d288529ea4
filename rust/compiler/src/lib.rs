//! Compiles R functions to OpenCL C.
