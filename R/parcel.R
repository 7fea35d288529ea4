# What a worker is sent. R would write a vector once for each name that it has, and with a closure all that its
# enclosing frames hold. Here each object is written once, and a frame has only what the compiler found in it.

# `parts` is a named list of lists of objects. `explained` tells which environments were searched.
pack_parcel <- function(parts, explained) {
  searched <- Filter(function(search) is_frame(search$scope), explained$searched)
  numbers <- utils::hashtab("address")
  for (k in seq_along(searched)) utils::sethash(numbers, searched[[k]]$scope, as.character(k))

  objects <- list()
  places <- utils::hashtab("address")
  place_of <- function(object) {
    if (is.null(utils::gethash(places, object))) {
      objects[length(objects) + 1L] <<- list(object)
      utils::sethash(places, object, length(objects))
    }
    utils::gethash(places, object)
  }
  parts <- lapply(parts, vapply, place_of, 0L)
  frames <- lapply(searched, function(search) {
    scope <- search$scope
    found <- stats::setNames(vapply(search$values, place_of, 0L), vapply(search$symbols, as.character, ""))
    list(parent = parent.env(scope), attributes = attributes(scope), names = names(scope), found = found)
  })
  contents <- list(objects = objects, parts = parts, frames = frames)
  # The newer format writes `1:n` as its two ends, even if its cells have been changed since.
  version <- if (explained$has_changed_sequence) 2L else 3L
  bytes <- serialize(contents, NULL, version = version, refhook = function(scope) utils::gethash(numbers, scope))
  list(bytes = bytes, frames = length(frames))
}

# Others travel by name, or, as with an S4 generic's tables, are read by R itself.
is_frame <- function(scope) {
  !nzchar(environmentName(scope)) && !exists(".MTable", scope, inherits = FALSE)
}

# The `parts` that were packed.
unpack_parcel <- function(parcel) {
  scopes <- replicate(parcel$frames, new.env(parent = emptyenv()))
  contents <- unserialize(parcel$bytes, refhook = function(number) scopes[[as.integer(number)]])
  objects_at <- function(places) stats::setNames(contents$objects[places], names(places))
  # Leaving the name out would let a search go on to some other variable.
  left_behind <- unusable(NULL, "a variable that was not sent to the workers")
  for (k in seq_along(scopes)) {
    frame <- contents$frames[[k]]
    scope <- scopes[[k]]
    for (name in frame$names) assign(name, left_behind, scope)
    list2env(objects_at(frame$found), scope)
    parent.env(scope) <- frame$parent
    attributes(scope) <- frame$attributes
  }
  lapply(contents$parts, objects_at)
}
