# Passes move work and checks past each other. What R meets first must still decide.

case("the greatest of many roots sees one whose argument is just below zero", needs_doubles = TRUE, {
  sites <- matrix(runif(400) + 1, 4)
  sites[, 70] <- 0.5
  gpuSapply(1:2, function(i) max(suppressWarnings(sqrt(colSums((sites * i)^2) - 1.00000001))))
})
