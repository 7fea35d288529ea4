# dplyr's helpers for vectors. Tested against dplyr 1.0.10.

`dplyr::between` <- function(x, left, right) {
  if (!is.numeric(x) || is.object(x) || !is.numeric(left) || !is.numeric(right)) {
    .refuse("`between()` can be compiled only for plain numbers.", "Write `x >= left & x <= right`.")
  }
  # Versions of dplyr differ on these.
  if (length(left) != 1L || length(right) != 1L || is.na(left) || is.na(right)) {
    .leave_to_r("A bound of `between()` is not one number.")
  }
  .bare(x) >= .bare(left) & .bare(x) <= .bare(right)
}
