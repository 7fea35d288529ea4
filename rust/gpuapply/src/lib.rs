//! Runs ordinary R functions on any OpenCL GPU or CPU.
