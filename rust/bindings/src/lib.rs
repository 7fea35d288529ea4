//! Connects R objects to gpuapply.
