# Dates, times, series and kinds of data frame.

case("dates are sorted, compared, averaged and made from numbers", {
  days <- as.Date("2023-03-01") + c(40, 3, 17, 3, 90, 61)
  gpuLapply(2:4, function(k) {
    some <- days[seq_len(k + 2)] + k
    list(sort(some), unique(some), range(some), mean(some), rev(some), some >= as.Date("2023-04-01"),
         pmin(some, days[3]), which.max(some), c(some[1], days[1]), rep(some[1], 2), some %in% days,
         ifelse(some > days[3], 1, 0), median(some), as.Date(k, origin = "2020-01-01"), order(some))
  })
})

case("each element is a date", {
  gpuSapply(as.Date("2024-02-27") + 0:3, function(day) as.numeric(day - as.Date("2024-01-01")))
})

case("times are subtracted and shifted", {
  stamps <- as.POSIXct("2021-06-01 08:00", tz = "UTC") + c(0, 1800, 9000, 100000)
  gpuLapply(2:4, function(k) {
    gap <- difftime(stamps[k], stamps[1], units = "mins")
    list(gap * 2, stamps[k] + 60, as.numeric(gap, units = "hours"), stamps[k] > stamps[2], max(stamps[1:k]))
  })
})

case("rows are filtered by a date column, which comes back", {
  d <- data.frame(day = as.Date("2022-01-01") + 0:9 * 10, y = c(4, 2, 7, 1, 9, 3, 8, 5, 6, 0))
  gpuLapply(c(15, 45), function(width) {
    early <- d[d$day <= min(d$day) + width, ]
    early$due <- early$day + 30
    list(early, data.frame(first = early$day[1], total = sum(early$y)), with(early, day[which.max(y)]))
  })
})

case("a series is made, lagged and combined inside FUN", {
  gpuLapply(1:2, function(i) {
    x <- ts(c(3, 1, 4, 1, 5, 9, 2, 6) * i, start = c(2000, 2), frequency = 4)
    list(x * 2, x > 3, x - stats::lag(x, -1), start(x), var(x), median(x), x[2:3], c(time(x)))
  })
})

case("columns of awkward kinds are not read", {
  d <- data.frame(a = c(1, 5, 2, 8), b = 4:1, tag = c("w", "x", "y", "z"), day = Sys.Date() + 1:4)
  d$parts <- list(1, "a", sum, NULL)
  d$when <- as.POSIXlt("2020-01-01", tz = "UTC") + 1:4
  d$bytes <- as.raw(1:4)
  d$grid <- diag(4)
  rows <- gpuSapply(1:3, function(k) { s <- d[-k, ]; s$a[1] <- 0; s[2, "b"] <- 9L; sum(s$a * s$b) })
  by_name <- gpuSapply(c("a", "b"), function(name) c(quantile(d[[name]], 0.3), var(d[, name]), d[[name]][2]))
  by_number <- gpuSapply(1:2, function(j) d[[j]])
  list(rows, by_name, by_number)
})

case("a subclass of data.frame keeps its class and attributes", {
  d <- structure(data.frame(x = c(2, 4, 6, 8), g = c(1, 1, 2, 2)), unit = "kg", class = c("survey", "data.frame"))
  total <- function(d) UseMethod("total")
  total.survey <- function(d) sum(d$x)
  gpuLapply(1:2, function(k) {
    s <- d[d$g == k, ]
    s$z <- s$x * k
    list(s, total(s), d["x"], head(d, k), subset(d, x > 2 * k), colMeans(d), sapply(split(d, d$g), function(part) total(part)), d[[2, "x"]])
  })
})

case("a data frame is put together by hand", {
  gpuLapply(2:3, function(k) {
    d <- structure(list(a = 1:3 * k, b = c(0.5, 1, 2)), class = "data.frame", row.names = c(NA, -3L))
    list(d, nrow(d), attr(d, "row.names"), log(d, 2), sqrt(d))
  })
})

case("a tibble is changed, split and fitted", tol = 1e-8, {
  d <- tibble::tibble(x = c(1, 2, 4, 7, 9, 12), g = c(1, 2, 1, 2, 1, 2), y = c(2, 3, 7, 9, 15, 18))
  gpuLapply(1:2, function(k) {
    d$w <- d$x^k
    s <- d[d$g == k, c("x", "w")]
    list(s, d[2, 1], d[["y"]], coef(lm(y ~ w, d)), cor(d)[1, ], as.data.frame(s), subset(d, x > k), head(d, 2),
         sapply(split(d, d$g), nrow), colSums(d))
  })
})

case("rows of a data.table are chosen by number and by a condition", {
  dt <- data.table::data.table(g = c(1, 2, 1, 2, 2), v = c(3, 1, 4, 1, 5))
  gpuSapply(1:2, function(k) {
    rows <- c(k, 5)
    c(sum(dt[g == k]$v), dt[rows, ]$v, ncol(dt), nrow(dt[-k]))
  })
})

case("a subclass that structure() makes has explicit row names, and as.data.frame() drops the class", {
  gpuLapply(1:2, function(i) {
    d <- structure(data.frame(u = c(3, 1, 4) + i, v = c(1, 5, 2)), class = c("mine", "data.frame"))
    by_hand <- structure(list(u = c(i, 2, 7)), row.names = 1:3, class = "data.frame")
    list(rowSums(d), rowSums(by_hand), as.data.frame(NULL), d > 2, as.data.frame(d), d[2:3, ], class(I(I(i))))
  })
})

case("dates go through native code as their numbers, and keep their class elsewhere", {
  days <- as.Date("2024-02-27") + c(3, 1, 4)
  gpuLapply(1:2, function(i) {
    list(var(days + i), pmin.int(days + i), `levels<-`(days, days + i), nzchar(c(a = i)), complete.cases(days + i, NULL))
  })
})
