# purrr's maps.

case("maps take functions, formulas and names, and keep names", {
  gpuLapply(0:3, function(n) {
    x <- c(a = 1, b = 4, c = 9)[seq_len(n)]
    records <- purrr::map(1:2, ~ list(id = .x, y = . * n))
    list(
      purrr::map(x, sqrt), purrr::map_dbl(x, function(v, by) v > by, by = 2), purrr::map_int(records, "id"),
      purrr::map_lgl(x, ~ .x > 2), purrr::map_chr(x, ~ if (.x > 2) "high" else "low"), purrr::map_dbl(cars, mean),
      purrr::map2_dbl(x, 10, ~ .x + .y), purrr::map2(1:2, records, function(k, r) k * r$y)
    )
  })
})

case("a result of the wrong length is an error", errors = TRUE, {
  gpuSapply(1:2, function(n) purrr::map_dbl(1:2, ~ seq_len(n)))
})
