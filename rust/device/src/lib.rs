//! OpenCL device discovery, buffers, builds and launches.
