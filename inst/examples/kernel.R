# Runs a kernel that is written by hand, on data that stays on the device between the steps.
library(gpuapply)

source_file <- system.file("examples", "smooth.cl", package = "gpuapply")
heat <- c(1, numeric(99))
before <- gpuMatrix(heat)
after <- gpuMatrix(heat)
for (pair in 1:100) {
  .kernel(source_file, "smooth", list(before, after))
  .kernel(source_file, "smooth", list(after, before))
}
on_device <- as.vector(download(before))

for (step in 1:200) heat[2:99] <- (heat[1:98] + 2 * heat[2:99] + heat[3:100]) / 4
stopifnot(all.equal(on_device, heat))
print(round(on_device[1:10], 3))
