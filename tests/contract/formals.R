# Holds the formals that the prelude writes to R's own.

#' The formals of each public function in the prelude's files.
twin_formals <- function(folder) {
  files <- list.files(folder, "[.]R$", full.names = TRUE, recursive = TRUE)
  definitions <- unlist(lapply(files, function(file) as.list(parse(file))))
  values <- lapply(definitions, function(definition) {
    value <- definition[[3]]
    if (is.call(value) && identical(value[[1]], quote(.lazy))) value[[2]] else value
  })
  names(values) <- vapply(definitions, function(definition) as.character(definition[[2]]), "")
  is_function <- vapply(values, function(value) is.call(value) && identical(value[[1]], quote(`function`)), NA)
  lapply(values[is_function], function(value) as.list(value[[2]]))
}

#' The value of a default that names no variable, in a list; otherwise NULL.
constant_default <- function(formals, name) {
  if (identical(formals[[name]], gap[[1]]) || length(all.vars(formals[[name]]))) return(NULL)
  tryCatch(list(eval(formals[[name]], asNamespace("stats"))), error = function(error) NULL)
}

#' A twin may stop short of R's last formals, or leave some to its dots, since it then refuses them. It may not move,
#' rename or add one that a call can reach, nor change a default.
formals_difference <- function(own, theirs) {
  up_to_dots <- function(formals) names(formals)[cumsum(names(formals) == "...") == 0]
  placed <- up_to_dots(own)
  reached <- utils::head(placed, if ("..." %in% names(theirs)) Inf else length(theirs))
  if (!identical(reached, names(theirs)[seq_along(reached)])) return(paste("has the formals", toString(names(own))))
  for (name in intersect(names(own), names(theirs))) {
    defaults <- list(constant_default(own, name), constant_default(theirs, name))
    differs <- all(lengths(defaults)) && !identical(defaults[[1]], defaults[[2]])
    if (differs) return(paste("has another default for", name))
  }
  NULL
}

#' The twin of a generic has the formals of the method that it mostly stands for.
twin_difference <- function(name, own) {
  classes <- c("numeric", "matrix", "data.frame", "lm")
  methods <- lapply(classes, utils::getS3method, f = name, optional = TRUE, envir = asNamespace("stats"))
  candidates <- c(list(formals_of(name)), lapply(Filter(is.function, methods), function(f) as.list(formals(f))))
  differences <- lapply(candidates, formals_difference, own = own)
  if (all(lengths(differences))) differences[[1]] else ""
}

#' These have other formals in other versions of R. A call by the other name compiles R's source.
renamed_since <- "is.element"

judge_formals <- function(names, folder) {
  twins <- twin_formals(folder)
  names <- intersect(setdiff(names, renamed_since), names(twins))
  names <- Filter(function(name) !is.primitive(original_of(name)), names)
  reasons <- vapply(names, function(name) twin_difference(name, twins[[name]]), "")
  data.frame(call = names, input = "its formals", outcome = ifelse(nzchar(reasons), "wrong", "pass"), reason = reasons)
}
