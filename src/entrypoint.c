/* Hands registration to the Rust library, which also keeps the linker from dropping it. */

void R_init_gpuapply_extendr(void *dll);

void R_init_gpuapply(void *dll) {
  R_init_gpuapply_extendr(dll);
}
