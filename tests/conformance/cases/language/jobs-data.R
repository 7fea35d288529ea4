# Whole jobs on data frames and factors, written as loosely as people write them.

case("nearest neighbours on iris, leaving one row out", {
  knn = function(i, k) {
    train = iris[-i, ]
    d = sqrt(colSums((t(train[, 1:4]) - unlist(iris[i, 1:4]))^2))
    votes = table(train$Species[order(d)[1:k]])
    names(which.max(votes))
  }
  gpuSapply(seq(1, 150, by = 7), knn, k = 5)
})

case("a row of a parameter grid comes back with its estimates", {
  grid = expand.grid(n = c(10, 25), dist = c("norm", "exp"))
  gpuLapply(1:nrow(grid), function(i) {
    p = grid[i, ]
    x = switch(as.character(p$dist), norm = rnorm(p$n), exp = rexp(p$n))
    cbind(p, est = mean(x), se = sd(x) / sqrt(length(x)))
  }, .seed = 42L)
})

case("a data frame of results grows row by row", {
  gpuLapply(c(2, 5), function(last) {
    res = data.frame()
    for (n in 1:last) res = rbind(res, data.frame(n = n, kind = if (n %% 2 == 0) "even" else "odd", root = sqrt(n)))
    res
  })
})

case("rows are appended by position and stacked by do.call", {
  gpuLapply(2:3, function(k) {
    log = data.frame(step = numeric(0), value = numeric(0))
    for (j in 1:k) log[nrow(log) + 1, ] = c(j, k^j)
    list(log, do.call(rbind, lapply(1:k, function(j) data.frame(j, "j squared" = j^2, j / k))))
  })
})

case("subset and transform on mtcars", {
  gpuLapply(c(4, 6), function(cylinders) {
    cars = subset(mtcars, cyl == cylinders & mpg > 19, select = c(mpg, hp:wt))
    round(transform(cars, ratio = hp / wt), 1)
  })
})

case("group means by a column of strings", {
  d = data.frame(y = rnorm(40), site = sample(c("north", "East", "south"), 40, TRUE))
  gpuLapply(1:2, function(power) {
    list(tapply(d$y^power, d$site, mean), aggregate(y^power ~ site, d, max), split(d$y, d$site)$north[power])
  })
})

case("missing values of airquality, month by month", {
  gpuSapply(5:9, function(m) {
    part = airquality[airquality$Month == m, 1:3]
    filled = ifelse(is.na(part$Wind), 0, part$Wind)
    c(colSums(is.na(part)), ozone = mean(part$Ozone, na.rm = T), complete = nrow(na.omit(part)), wind = sum(filled))
  })
})

case("distances between rows of a data frame", {
  gpuSapply(c(1, 51, 101), function(i) {
    gap = iris[i, 1:4] - iris[150, 1:4]
    c(sum(abs(gap)), sqrt(sum(gap^2)), max(gap), as.numeric(log(iris[i, 1:2])))
  })
})

case("rows that were picked keep their numbers in a matrix", {
  d = data.frame(a = 1:8 / 2, b = 8:1)
  first = head(d, 3)
  result = gpuLapply(1:2, function(i) list(as.matrix(first) * i, as.matrix(d)[i, ], d[1:3, ], data.frame(v = 1:3 * i)))
  list(result, lapply(result[[1]][3:4], as.matrix))
})

case("a bootstrap of rows compares two groups", {
  gpuReplicate(6, {
    b = ToothGrowth[sample(1:nrow(ToothGrowth), replace = T), ]
    with(b, mean(len[supp == "OJ"]) - mean(len[supp == "VC"]))
  }, .seed = 42L)
})

case("a change point in the Nile", {
  gpuSapply(20:35, function(k) {
    before = Nile[1:k]
    after = Nile[(k + 1):length(Nile)]
    (sum((before - mean(before))^2) + sum((after - mean(after))^2)) / var(Nile)
  })
})

case("a list of data frames is summarised", {
  gpuSapply(split(mtcars, mtcars$cyl), function(d) {
    numbers = d[sapply(d, is.numeric)]
    c(n = nrow(d), sapply(numbers[, c("mpg", "wt")], median), r = cor(d$mpg, d$wt))
  })
})

case("factors are picked, combined and counted", {
  gpuLapply(1:2, function(i) {
    f = relevel(gl(3, 2, labels = c("lo", "mid", "hi")), "hi")
    both = c(f[1:(i + 1)], factor("new"))
    list(both, as.data.frame(table(both)), sapply(1:(i + 1), function(k) f[2 * k]))
  })
})

case("records are bound into a matrix of lists", {
  d = data.frame(id = 1:3, name = c("b", "c", "a"), note = NA)
  gpuLapply(1:2, function(i) {
    d[, "note"] = NULL
    records = do.call(rbind, lapply(1:3, function(j) list(id = j, score = i / j)))
    list(d, records, max(d$name[1:i]), replicate(17, list(a = i, b = 2L))[, 3])
  })
})
