# Conditions. The compiler has `tryCatch` and `withCallingHandlers`.

try <- .lazy(function(expr, silent = FALSE, outFile) {
  tryCatch(expr, error = function(e) {
    if (!silent) .leave_to_r("`try` has an error to print. With `silent = TRUE` a device goes on by itself.")
    structure(.unknown_strings(1L), class = "try-error", condition = e)
  })
})

# The text that `stop` and `warning` make of their arguments.
.joined_parts <- function(parts) {
  texts <- character()
  for (part in parts) texts <- c(texts, as.character(part))
  paste(texts, collapse = "")
}
