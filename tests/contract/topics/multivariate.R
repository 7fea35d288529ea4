# Decompositions, multivariate draws and clustering.

contract_data$distances <- stats::dist(contract_data$numbers)
contract_data$tree <- stats::hclust(contract_data$distances)
contract_data$points <- cbind(contract_data$numbers, contract_data$others)

written_arguments <- c(written_arguments, list(
  as.dist = alist(m = square),
  cutree = alist(tree = tree, k = two),
  hclust = alist(d = distances),
  kmeans = alist(x = points, centers = two),
  `MASS::ginv` = alist(X = tall),
  `mvtnorm::rmvnorm` = alist(n = two, mean = pair, sigma = square),
  princomp = alist(x = points),
  prcomp.formula = alist(formula = ~ x + y, data = frame),
  princomp.formula = alist(formula = ~ x + y, data = frame),
  rWishart = alist(n = two, df = three, Sigma = square)
))

viewed_through <- c(viewed_through, alist(
  as.dist = as.matrix(.), hclust = unclass(.)[-6], La.svd = lapply(., abs), princomp = unclass(.)[1:6],
  prcomp.formula = .$sdev, princomp.formula = .$sdev
))
