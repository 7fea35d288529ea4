# A model of how the compiler chooses methods. R's own operators and subscripts need none: they find the prelude's
# methods in the scope of the call. Plain data goes straight to the default, as no method is for an implicit class.

#' For each definition in `files`, its tag for dispatch, such as "internal Math", or else "".
dispatch_tags <- function(files) {
  lines <- unlist(lapply(files, readLines))
  is_tag <- startsWith(lines, "#' ")
  starts <- grep("^[[:alpha:].`].* <-", lines)
  tags <- vapply(starts, function(start) {
    first <- start
    while (first > 1 && is_tag[first - 1]) first <- first - 1
    text <- paste(substring(lines[seq(first, length.out = start - first)], 4), collapse = " ")
    paste(grep("^(generic|internal|alias)\\b", trimws(strsplit(text, "@")[[1]][-1]), value = TRUE), collapse = " ")
  }, "")
  stats::setNames(tags, gsub("`", "", sub(" <-.*", "", lines[starts])))
}

# The prelude's method for the first of `classes` that has one. The generic's own definition stands in for R's methods.
find_method <- function(prelude, generics, classes) {
  for (class in classes) {
    for (generic in generics) {
      method <- prelude[[paste0(generic, ".", class)]]
      if (!is.null(method) || !is.null(utils::getS3method(generic, class, optional = TRUE))) return(method)
    }
  }
}

# A function of a call's arguments that lists those whose classes choose the method.
operand_reader <- function(formal, group) {
  if (identical(group, "bind")) return(list)
  if (formal == "...") return(function(...) if (...length() > 0) list(..1))
  reader <- function(x, ...) NULL
  names(formals(reader))[1] <- formal
  # Where no argument matches the formal, R takes the first.
  body(reader) <- bquote(if (!missing(.(as.name(formal)))) list(.(as.name(formal))) else if (...length()) list(..1))
  reader
}

# The arguments are handed on as dots, which keeps their code, their gaps and their number.
model_generic <- function(prelude, name, is_internal, group) {
  default <- prelude[[name]]
  operands <- operand_reader(names(formals(default))[1], group)
  generics <- c(name, setdiff(group, "bind"))
  force(is_internal)
  function(...) {
    for (operand in Filter(is.object, operands(...))) {
      method <- find_method(prelude, generics, c(class(operand), if (!is_internal) "default"))
      if (is.null(method)) next
      environment(method) <- list2env(list(.Generic = name), parent = environment(method))
      return(method(...))
    }
    default(...)
  }
}

#' Makes each generic in `prelude` look for a method first.
add_dispatch <- function(prelude, tags) {
  words <- strsplit(tags[nzchar(tags)], " +")
  is_alias <- vapply(words, `[`, "", 1) == "alias"
  for (name in names(words)[!is_alias]) {
    group <- words[[name]][-1]
    # Most generics have no method to find, and the tests call them often.
    if (any(outer(names(tags), paste0(c(name, group), "."), startsWith))) {
      prelude[[name]] <- model_generic(prelude, name, words[[name]][1] == "internal", group)
    }
  }
  for (name in names(words)[is_alias]) prelude[[name]] <- prelude[[words[[name]][2]]]
}
