# tryCatch, try, withCallingHandlers, finally and on.exit.

case("tryCatch takes the first clause that matches, and later clauses guard earlier handlers", {
  gpuSapply(-2:3, function(x) {
    tryCatch(
      if (x == 0) stop("zero") else if (x == 3) warning("three") else sqrt(x),
      warning = function(w) if (x == -2) stop("again") else nchar(conditionMessage(w)),
      error = function(e) -nchar(conditionMessage(e))
    )
  })
})

case("what was assigned before an error stays assigned", {
  gpuSapply(c(3, 8, 30), function(n) {
    seen <- numeric(20)
    total <- 0
    tryCatch(for (k in seq_len(25)) {
      total <- total + k
      seen[k %% 20 + 1] <- total
      if (k > n) stop("enough")
    }, error = function(e) total <<- -total)
    c(total, k, sum(seen))
  })
})

case("an error leaves sapply, Reduce and a solver from inside", tol = 1e-6, {
  gpuSapply(c(2, 17, 60), function(limit) {
    checked <- function(v) if (v > limit) stop("too large") else v
    c(
      tryCatch(sum(sapply(1:40, function(k) checked(k)^2)), error = function(e) -1),
      tryCatch(Reduce(function(a, b) checked(a + b), rep(1, 30)), error = function(e) -2),
      tryCatch(optimize(function(v) (checked(v) - 20)^2, c(0, 25))$minimum, error = function(e) -3)
    )
  })
})

case("the stream goes on where R's does after a condition", {
  gpuSapply(1:12, function(i) {
    first <- tryCatch(sum(vapply(1:30, function(k) if (runif(1) < 0.03) stop("rare") else rnorm(1), 0)),
      error = function(e) NA_real_)
    second <- tryCatch(sum(log(rnorm(20, i / 3))), warning = function(w) -1)
    third <- tryCatch(sum(sqrt(rnorm(25, 2))), warning = function(w) -2)
    fourth <- tryCatch(sum(sample(i, 5)), error = function(e) -3L)
    c(first, second, third, fourth, runif(1))
  }, .seed = 3L)
})

case("the library's errors are caught, with R's classes", {
  m <- matrix(1:6, 2)
  gpuLapply(c(1, 3, NA, 7), function(i) {
    list(
      tryCatch(m[1, i], error = function(e) class(e)),
      tryCatch(if (i > 2) "large" else "small", error = function(e) inherits(e, "simpleError")),
      inherits(try(solve(matrix(c(1, 3, 1, if (is.na(i)) 0 else i), 2)), silent = TRUE), "try-error"),
      tryCatch(stopifnot("is small" = i < 5), error = conditionMessage)
    )
  })
})

case("the words of failed tests and searches are R's", tol = 1e-6, {
  gpuLapply(1:4, function(i) {
    x <- c(1, 1, 1, 2)[seq_len(i)]
    y <- c(1, 1, 1, 3)[seq_len(5 - i)]
    list(
      tryCatch(t.test(x)$p.value, error = conditionMessage),
      tryCatch(t.test(x, y)$p.value, error = conditionMessage),
      tryCatch(t.test(x[1], y, var.equal = TRUE)$p.value, error = conditionMessage),
      tryCatch(var.test(x, y)$parameter, error = conditionMessage),
      tryCatch(uniroot(function(v) v - c(NA, 0.5, 3, if (v > 0) NA else 1)[i], c(0, 1))$root, error = conditionMessage)
    )
  })
})

case("classed conditions carry their fields, and can be raised again", {
  gpuSapply(1:5, function(i) {
    inner <- function() {
      tryCatch({
        if (i == 1) stop(errorCondition("first", level = 10 * i, class = "mild"))
        if (i == 2) warning(warningCondition("second", level = 20 * i, class = "mild"))
        if (i == 3) signalCondition(structure(class = c("note", "condition"), list(message = "third", call = NULL)))
        if (i == 4) stop(simpleError("fourth"))
        0
      }, error = function(e) stop(e))
    }
    tryCatch(inner(), mild = function(e) e$level, condition = function(e) nchar(conditionMessage(e)))
  })
})

case("a calling handler sees a warning once for each call that R makes", {
  gpuSapply(c(0, 3, 25), function(shift) {
    x <- seq_len(30) - shift
    count <- function(expr) {
      n <- 0L
      withCallingHandlers(expr, warning = function(w) {
        n <<- n + 1L
        invokeRestart("muffleWarning")
      })
      n
    }
    c(
      count(sqrt(x)), count(sqrt(x[1:3])), count(log(x) + sqrt(x)), count(sapply(x, sqrt)),
      count(for (v in x) log(v)), count(apply(matrix(x, 5), 2, sqrt)), count(qnorm(x / 10)),
      count(as.integer(x[1:3] * 1e9)), count(x + seq_len(shift + 1)), count(seq_len(30) * 100000000L),
      count(ifelse(x > 0, sqrt(x), 0)), count(suppressWarnings(sqrt(x))), count(max(x[x > 20]))
    )
  })
})

case("an argument warns once, under the handlers of the place where it is first used", {
  gpuSapply(c(-1, -2, 4), function(v) {
    twice <- function(x, early) {
      if (early) suppressWarnings(x)
      tryCatch(x, warning = function(w) 99)
    }
    looped <- function(x) {
      total <- 0
      for (k in seq_len(20 + v)) total <- total + tryCatch(x, warning = function(w) return(1))
      total
    }
    c(twice(sqrt(v), v < -1), suppressWarnings(tryCatch(log(v), warning = function(w) 7)), looped(v * 2))
  })
})

case("a calling handler may turn a warning into an error, or let it pass to the next", {
  gpuSapply(c(-1, 0, 1), function(v) {
    trace <- 0
    value <- tryCatch(
      withCallingHandlers(
        withCallingHandlers({
          if (v == 0) warning("own")
          log(v)
        }, warning = function(w) trace <<- trace * 10 + 1),
        warning = function(w) {
          trace <<- trace * 10 + 2
          if (conditionMessage(w) == "own") invokeRestart("muffleWarning") else stop("fatal")
        }
      ),
      error = function(e) trace <<- trace * 10 + 3
    )
    c(value, trace)
  })
})

case("warnings before an error in one call reach their handler", {
  gpuSapply(c(1, -1, -2), function(v) {
    warned <- FALSE
    value <- withCallingHandlers(
      tryCatch(sum(sqrt(c(v, 4)), if (v == -2) stop("late")), error = function(e) -1),
      warning = function(w) {
        warned <<- TRUE
        tryInvokeRestart("muffleWarning")
      }
    )
    c(value, warned)
  })
})

case("finally runs however its expression is left", {
  gpuSapply(1:5, function(i) {
    runs <- 0
    walk <- function() {
      for (k in seq_len(20 + i)) {
        tryCatch({
          if (k %% 2 == 0) next
          if (i == 1 && k == 5) break
          if (i == 2 && k == 7) return(-k)
          if (i == 3 && k == 9) stop("passed on")
          if (i == 4) log(10 - k)
        }, warning = function(w) runs <<- runs + 100, finally = runs <<- runs + 1)
      }
      k
    }
    c(tryCatch(walk(), error = function(e) 0L), runs)
  })
})

case("on.exit replaces, adds and puts first", {
  gpuSapply(1:4, function(i) {
    trace <- 0
    note <- function(digit) trace <<- trace * 10 + digit
    f <- function() {
      on.exit(note(1))
      if (i == 1) return(trace)
      if (i == 2) on.exit(note(2))
      on.exit(if (i == 4) stop("in the clean-up") else note(3), add = TRUE)
      on.exit(note(4), add = TRUE, after = FALSE)
      on.exit(note(5), add = TRUE)
      trace
    }
    c(tryCatch(f(), error = function(e) -1), trace)
  })
})

case("a draw is tried again until it succeeds", {
  gpuSapply(1:6, function(i) {
    tries <- 0L
    repeat {
      tries <- tries + 1L
      root <- try(chol(matrix(c(1, rep(runif(1, 0, 3), 2), 1), 2)), silent = TRUE)
      if (!inherits(root, "try-error")) break
    }
    c(tries, root[2, 2])
  }, .seed = 5L)
})

case("handlers may stand inside a recursive function", {
  depth <- function(n) if (n == 0) 0 else depth(n - 1) + tryCatch(log(n - 3), warning = function(w) 100) * (n != 3)
  gpuSapply(c(1, 2, 6), depth)
})

case("an error of another class passes a handler", errors = TRUE, {
  gpuSapply(1:3, function(i) tryCatch(if (i == 2) stop("plain ", i) else i, special = function(e) 0L))
})

case("a warning that no handler muffles is given", warns = TRUE, {
  gpuSapply(c(1, -1), function(v) {
    seen <- FALSE
    c(withCallingHandlers(tryCatch(sqrt(v), error = function(e) 0), warning = function(w) seen <<- TRUE), seen)
  })
})

case("sequence warns of a size that is too large before it fails", {
  gpuSapply(c(2, -0.5, Inf), function(n) tryCatch(sum(sequence(c(1, n))), warning = function(w) -1L))
})
