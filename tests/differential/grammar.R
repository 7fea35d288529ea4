# The programs that can be generated. An upper-case name is a placeholder for one of its own leaves or rules, and a
# rule that is listed twice is twice as likely. Every variable always holds a value of its placeholder's kind.
#
#   D, I, L  a double, an integer and a logical scalar     N  any numeric scalar      CH  a string
#   K        a small count     J  a small index, mostly valid     S  any subscript    C   a condition, rarely NA
#   V        a numeric vector  LV a logical vector         M  a matrix                R   a record   Q  a list
#   A3       an array          FRAME a data frame         GROUPS six labels
#   OBJ      a vector with a class    TIED  a long vector of a few decimals     DRAWN a random vector
#   SPREADS  many sums of terms that are not negative
#   RISKY    a scalar that may well fail or warn    HANDLED  one under a handler    GUARDED  a statement under one
#   RECURSED the value of a recursive function    AROUND  its body    DEEPER  its call of itself
#   Z        a complex scalar  ANY anything    DO a statement     OUT a result, which alone may round otherwise than R

leaves <- list(
  D = expression(a, a, a, b, b, b, 0, 1, 2, -1, 0.5, -2.5, 3, 10, a, b, a, b, ODD),
  ODD = expression(NA_real_, NaN, Inf, -Inf, -0, 2147483648, 0.1),
  I = expression(i, i, i, j, j, k, k, n, 0L, 1L, 2L, -1L, 3L, 7L, -4L, i, j, ODDI),
  ODDI = expression(NA_integer_, 2147483647L, -2147483647L, 46341L, 1073741824L),
  L = expression(p, p, p, p, TRUE, FALSE, p, TRUE, FALSE, NA),
  N = expression(D, D, D, I, I, I, L, s, s, t, t),
  K = expression(k, k, k, k, 0L, 1L, 2L, 3L, 2, 4, 5L),
  J = expression(1L, 2L, 3L, 1, 2, k, k + 1L, k %% 3L + 1L, k %% 2 + 1),
  C = expression(k > 2L, k %% 2L == 0L, k != 1, isTRUE(p), is.na(a), length(x) > 3L, k < 5L, p, a > 0, i < j),
  CH = expression("a", "b", "c", "a", "b", "d", tag),
  V = expression(x, x, w, w, u, z, v, v, v, y, y, 1:3, c(a, b), c(i, j, k)),
  LV = expression(x > 0, w < 2L, c(TRUE, FALSE), is.na(v), c(p, TRUE, FALSE), z > a),
  S = expression(J, J, -1L, 2:3, CH),
  M = expression(m, g, g, tall),
  R = expression(r),
  Q = expression(q),
  A3 = expression(array(1:12, c(2L, 3L, 2L))),
  FRAME = expression(data.frame(left = c(a, b, 1), right = c(i, j, k))),
  GROUPS = expression(c(1L, 2L, k, 1L, 2L, 2L)),
  Z = expression(1i, 2 - 0.5i, complex(real = a, imaginary = k)),
  ANY = expression(N, N, V, V, M, o, o, NULL),
  OBJ = expression(graded(x), tagged(u), tagged(w), graded(z)),
  TIED = expression(tied),
  SPREADS = expression(colSums((t(tall) - a)^2), vapply(z, function(e) sum(abs(z - e - b)), 0)),
  DRAWN = expression(runif(4L), sample(4L), sample(c(0.5, 2, 2, 7))),
  NV = expression(s, t),
  VV = expression(v, v, y, x, w, u),
  DO = expression(NV <- N, VV <- V, VV[J] <- N, n <- n + 1L),
  RISKY = expression(sqrt(a), x[[k]], i * j),
  DEEPER = expression(again(h - 1L, ev), again(h - 1L, ev[-1L]), again(h - 1L, rev(ev) + h), again(h - 2L, x)),
  JUMP = expression(return(N), return(V)),
  OUT = expression(N, V)
)

rules <- list(
  D = expression(
    D + N, N - D, D * N, N / N, -D, abs(D), floor(D), ceiling(D), trunc(D), round(D), sqrt(abs(D)), sqrt(D), N^2,
    as.numeric(N), N %% 3, N %/% 2, N %% D, N %/% D, max(D, N), min(N, D), sign(D), mean(V), if (C) D else D, Re(Z)
  ),
  I = expression(
    I + I, I - I, I * I, -I, I %% I, I %/% I, I %% 3L, I %/% 2L, abs(I), as.integer(N), length(V), sum(LV), L + L,
    max(I, I), min(I, I), if (C) I else I, nrow(M), ncol(M), length(Q), bitwAnd(I, I), bitwXor(I, I), K + 1L,
    match(N, V), length(ANY), which.max(V)[1L], NROW(ANY), bitwShiftR(I, K), I + 1L, I - 1L, I * 2L, I %% 2L,
    K - 3L, nlevels(factor(V)), nrow(FRAME), findInterval(N, sort(V))
  ),
  L = expression(
    N < N, N <= N, N > N, N >= N, N == N, N != N, I < I, I >= I, I == I, !L, L & L, L | L, L && L, L || L, xor(L, L),
    is.na(N), is.nan(N), is.finite(N), any(LV), all(LV), any(LV, na.rm = TRUE), as.logical(N), N %in% V, anyNA(V),
    is.null(ANY), is.integer(ANY), is.double(N), is.matrix(ANY), identical(N, N), identical(V, V), CH == CH, !N
  ),
  N = expression(
    D, D, D, D, I, I, I, I, L, L, N + N, N - N, N * N, -N, abs(N), V[J][1L], V[[J]], V[I][1L], sum(V), max(V), min(V),
    sum(V, na.rm = TRUE), max(V, N, na.rm = TRUE), M[J, J][1L], M[[J, J]], R$first, R[["first"]], Q[[J]][1L],
    if (C) N else N, if (C) N else N, ifelse(L, N, N), switch(CH, a = N, b = , c = N, N), c(switch(J, N, N), N)[1L],
    (function(e) N)(N), (function(e, f = e + N) if (C) f else e)(N), either(C, N, N), twice(N), bump(N), descend(K, N),
    (NV <- N), Reduce(function(e, f) N, V, N), do.call(max, list(N, N)), total(N, V), median(V), u[CH], DRAW,
    twice(bump(N)), either(C, NV <- N, N), adder(N)(N), local(BODY), fold(V), (if (C) min else max)(N, N), later(),
    defaulted(C), defaulted(C, N), first_of(C, NV, NV <- N), A3[J, J, J][1L], FRAME$right[J][1L],
    c(which.min(V), 0L)[1L], Position(function(e) C, V), c(Find(function(e) C, V), N)[1L], sum(M), max(M), sum(Q[[J]]),
    with(R, first + N), nchar(CH), sum(diag(M)), anyDuplicated(V), as.integer(GROUPS)[J][1L], sum(table(V) > 1L),
    size_of(OBJ), size_of(OBJ, N), size_of(V), length(OBJ), unclass(median(OBJ)), sum(tied > mean(tied)),
    (function(ev) sum(ev < mean(ev)))(TIED), sum(cumsum(TIED) == 0), length(unique(TIED)), round(DRAW, sample(3L, 1L)),
    c(which.min(SPREADS), 0L)[1L], c(which.max(SPREADS), 0L)[1L], min(SPREADS), max(SPREADS),
    HANDLED, HANDLED, HANDLED, RECURSED, RECURSED
  ),
  RECURSED = expression(local({
    again <- function(h, ev) if (is.null(ev) || h < 1L) N else AROUND
    eh <- K %% 4L
    ev <- V
    again(eh, ev)
  })),
  AROUND = expression(
    N - DEEPER * N, max(V, DEEPER, V), sum(c(V, DEEPER) * V), if (C) DEEPER else N + DEEPER,
    c(DEEPER, DEEPER, N)[J][1L], sum(vapply(1:2, function(e) as.numeric(N + DEEPER), 0)),
    Reduce(function(e, f) e - DEEPER + f, head(V, 2L), N),
    c(which.min(V), which.max(V), DEEPER)[J][1L], tryCatch(RISKY, error = function(problem) N) + DEEPER,
    (function(e) sum(vapply(1:2, function(f) as.numeric(DRAW + e), 0)))(DEEPER), c(bump(N), DEEPER, s)[J][1L]
  ),
  HANDLED = expression(
    tryCatch(RISKY, error = function(problem) N), tryCatch(RISKY, warning = function(problem) N),
    tryCatch(RISKY, warning = function(problem) RISKY, error = function(problem) N), tryCatch(RISKY, finally = NV <- N),
    tryCatch(RISKY, odd = function(problem) problem$size, condition = function(problem) inherits(problem, "error")),
    counted(RISKY), counted(RISKY), inherits(try(RISKY, silent = TRUE), "try-error"), guarded(RISKY, N),
    withCallingHandlers(RISKY, warning = function(problem) bump(1L)), closing(RISKY), suppressWarnings(HANDLED)
  ),
  RISKY = expression(
    N, N, HANDLED, HANDLED, V[[J]], sum(sqrt(V)), log(N), I * I, sum(V + V), max(V), if (L) N else N, RISKY + RISKY,
    if (C) stop("halted at ", K) else N, if (C) stop(errorCondition("odd", size = N, class = "odd")) else N,
    c(if (C) length(warning("noted")), N)[1L], sum(vapply(V, function(e) as.numeric(RISKY), 0)), local(BODY),
    twice(RISKY), either(C, RISKY, RISKY), DRAW + RISKY, ifelse(L, RISKY, N)
  ),
  GUARDED = expression(
    tryCatch(BLOCK, error = function(problem) bump(N)), try(BLOCK, silent = TRUE), guarded(BLOCK, N),
    tryCatch(BLOCK, condition = function(problem) NULL, finally = n <- n + 1L), counted(BLOCK)
  ),
  OBJ = expression(graded(V), tagged(V), OBJ[S], OBJ + N, N * OBJ, rev(OBJ), if (C) OBJ else OBJ, head(OBJ, K)),
  TIED = expression(tied * K, tied - 0.2, rev(TIED), tied[tied > 0.1], tied * 0 + 0.7, abs(TIED), -TIED),
  SPREADS = expression(
    vapply(z, function(e) sum((c(e, N, N) - N)^2), 0), vapply(V, function(e) sum(abs(z - e)), 0), sqrt(SPREADS),
    SPREADS + N, 2 * SPREADS, SPREADS - z[1L]
  ),
  DRAWN = expression(
    replace(DRAWN, sample(4L, 2L), runif(2L)), findInterval(DRAWN, sort(DRAWN)), pmax(DRAWN, DRAWN), DRAWN - DRAWN,
    rep(DRAWN, each = sample(2L, 1L), length.out = 3L + sample(1L)), head(append(DRAWN, DRAW, sample(3L, 1L)), 4L),
    sort(DRAWN, decreasing = runif(1) < 0.5), match(table = DRAWN, x = DRAWN), ifelse(DRAWN > 1, DRAWN, DRAW),
    mapply(function(e, f, ev) e - f * ev, DRAWN, DRAWN, MoreArgs = list(ev = DRAW)), order(DRAWN, DRAWN),
    c(matrix(ncol = sample(2L, 1L), data = DRAWN)), seq(by = DRAW, from = DRAW, length.out = 4L), DRAWN[sample(4L)]
  ),
  DRAW = expression(runif(1), sample(5L, 1L), sample.int(K + 1L, 1L), rbinom(1, K, 0.5), rpois(1, 2), runif(1) < 0.5),
  K = expression(length(V) %% 5L, abs(I) %% 4L, min(K, K), K + 1L, K %/% 2L, if (C) K else K, sum(u > N), K, K),
  J = expression(K, K + 1L, K - 1L, length(V), I %% 3L + 1L, I %% 5L - 1L, if (C) J else J, K / 2 + 1, J, J, J),
  C = expression(
    isTRUE(L), isTRUE(L), L, K > K, K == K, K <= J, !C, C && C, C || C, !is.na(s) && s > N, is.na(t) || t <= N,
    length(V) > K, !is.na(i) && i >= I, I > I, N < N, is.null(o), N, C & C, C | C
  ),
  CH = expression(
    if (C) CH else CH, c("a", "b", "c")[J][1L], names(u)[[J]], typeof(N), CH, CH, paste0("b", K), SPELLED
  ),
  SPELLED = expression(as.character(1e5), paste0("n", 0.0001), paste(2.5, 1e6), as.character(K * 2L)),
  V = expression(
    V + N, N - V, V * N, V / N, v + v, x * x, z - rev(z), V + V, V * V, -V, abs(V), V %% 3L, V %/% I, V^2, floor(V),
    c(V, N), c(N, V), c(V, V), c(N, N), c(a = N, b = N), c(N, N, N), K:K, J:J, seq_len(K), seq_along(V), numeric(K),
    integer(K), rep(N, K), rep(V, times = K), rep(V, each = 2L), rep_len(V, K), seq(N, by = 2, length.out = K),
    V[S], V[S], V[S], V[S], V[S], V[S], M[J, ], M[, J], M[S], c(M[S, S]), as.vector(M), diag(M), M[cbind(J, J)],
    rev(V), sort(V), sort(V, decreasing = TRUE), order(V), rank(V), unique(V), which(LV), cumsum(as.integer(V)),
    cummax(V), cummin(V), diff(V), head(V, J), tail(V, J), range(V), pmin(V, N), pmax(V, V), ifelse(LV, V, N), LV, LV,
    as.integer(V), as.numeric(V), unname(V), if (C) V else V, if (C) V else N, R$rest, unlist(Q), unlist(R),
    vapply(V, function(e) as.numeric(N), 0), c(N, unlist(sapply(V, function(e) N))), append(V, N, K), lengths(Q),
    replace(V, S, N), setdiff(V, V), match(V, V), tabulate(K:K, 4L), apply(M, 1L, max), apply(M, 2L, function(ev) N),
    dim(M), rowSums(M > N), poke(V, J), either(C, V, V), (function(ev) V)(V), c(N, Filter(function(e) C, V)),
    runif(K), sample(K), sample(z, K, replace = TRUE), setNames(c(N, N), c(CH, CH)), (VV <- V), c(N, o), spread(K),
    c(A3[S, J, ]), A3[J, , J], apply(A3, 3L, min), c(table(V)), as.integer(factor(V)), FRAME$left, z[w],
    rle(unname(V))$lengths, tall[, J], tall[J, ], z[z > N], mapply(function(e, f) N, 1:3, N),
    intersect(V, V), rep(V, length.out = K), c(N, unlist(lapply(V, function(e, f) N, N))), union(V, V), rowSums(M > 0),
    vapply(V, function(e, ev) sum(ev, e, 0), 0, ev = V), c(N, Reduce(function(e, f) N, V, accumulate = TRUE)), sign(V),
    c(tapply(1:6, GROUPS, max)), c(N, unlist(split(V, LV))), ave(1:6, GROUPS, FUN = cummax), V[!is.na(V)], round(V),
    sort(V, na.last = TRUE), order(V, decreasing = TRUE), rank(V, ties.method = "min"), rep(V, seq_along(V) %% 3L),
    as.integer(cut(V, c(-5, 0, 2, 9))), diff(V, lag = 2L), cumsum(LV), ifelse(LV, V, V), ifelse(L, V, N),
    seq(J, J), seq_len(K) * N, c(replicate(K + 1L, N)), rev(sort(unique(V))), pmin(V, V, na.rm = TRUE), which(M > N),
    max.col(M), c(rowsum(1:6 * N, GROUPS)), c(marginSums(M, 2L)), c(toeplitz(head(V, 3L))),
    M[lower.tri(M)], findInterval(V, 0:3), V %/% V, range(V, na.rm = TRUE), unlist(Map(function(e, f) N, 1:2, N)),
    DRAWN, DRAWN, DRAWN, unclass(OBJ), unclass(OBJ), c(unclass(OBJ) > N)
  ),
  LV = expression(
    V > N, V <= N, V == N, V != V, is.na(V), !LV, LV & LV, LV | L, V %in% V, duplicated(V), is.finite(V), c(L, L),
    logical(K), as.logical(V), LV[S]
  ),
  S = expression(
    J, J, J, -J, J:J, -(J:J), c(J, J), c(J, J, J), -c(J, J), LV, LV, L, seq_len(K), which(LV), CH, c(CH, CH), 0L,
    NA_integer_, c(J, NA), integer(), order(V), -seq_len(K), w %% 4L
  ),
  M = expression(
    matrix(N, K, K), matrix(V, 2L, 3L), matrix(z, 4L), matrix(N, 3L, 3L), matrix(z, ncol = 5L, byrow = TRUE), t(M),
    M + N, M * N, g - g, M * M, M > N, -M, M[S, S, drop = FALSE], M[, S, drop = FALSE], M[S, , drop = FALSE],
    cbind(V, V, deparse.level = 0), rbind(M, N, deparse.level = 0), cbind(a = N, b = V), outer(V, V, "-"), diag(K),
    if (C) M else M, abs(M), is.na(M), ifelse(M > N, M, N), row(M), unname(M), upper.tri(M), pmax(M, N),
    do.call(rbind, list(V, V)), sapply(1:2, function(h) c(N, N)), sweep(M, 2L, N), outer(V, V, function(ev, f) ev > f),
    apply(M, c(1L, 2L), function(e) N), cbind(M, M), rbind(a = V, b = V), col(M), as.matrix(FRAME), matrix(V), t(V)
  ),
  A3 = expression(array(V, c(2L, 3L, 2L)), array(z, c(2L, 2L, 5L)), aperm(A3), A3 * N),
  GROUPS = expression(factor(rep_len(V, 6L)), rep_len(LV, 6L), c(CH, CH, CH, "a", "b", "a")),
  FRAME = expression(
    data.frame(left = z, right = N), data.frame(left = 1:3, right = 3:1), FRAME[which(LV), ],
    rbind(FRAME, FRAME), subset(FRAME, left > N), transform(FRAME, left = left * N), head(FRAME, J),
    if (C) FRAME else FRAME
  ),
  R = expression(list(first = N, rest = V), list(first = N, rest = V), if (C) R else R, R[c("first", "rest")]),
  Q = expression(
    list(N, V), list(V, V, N), lapply(V, function(e) N), lapply(seq_len(K), function(h) V), as.list(V), Q[S], c(Q, Q),
    c(Q, list(V)), rev(Q), lapply(Q, function(ev) V), Map(function(e, f) N, V, N), if (C) Q else Q, list(),
    Filter(function(ev) C, Q), unname(split(V, LV)), head(Q, J), append(Q, list(N), K), rep(list(V), K)
  ),
  Z = expression(Z + N, Z * Z, Z - Z, -Z, Conj(Z), as.complex(D)),
  ANY = expression(N, N, V, V, V, M, M, LV, R, Q, CH, Z, if (C) ANY, if (C) ANY else ANY, M[S, S], names(V), dim(ANY)),
  DO = expression(
    NV <- N, NV <- N, NV <- N, s <- s + N, t <- t * N, a <- D, i <- I, j <- j + I, n <- n + I, n <- n - 1L, p <- L,
    VV <- V, VV <- V, VV <- VV, v <- c(v, N), y <- y + N, v <- v[S], v <- rev(v), y <- v, g <- M, o <- ANY,
    VV[J] <- N, VV[J] <- N, VV[J] <- N, VV[[J]] <- N, VV[S] <- N, VV[S] <- N, VV[S] <- V, v[J] <- v[J] + N,
    v[length(v) + 1L] <- N, v[] <- N, v[seq_along(v)] <- rev(v), v[c(1L, 2L)] <- v[c(2L, 1L)], y[y > N] <- N,
    g[J, J] <- N, g[J, ] <- N, g[, J] <- g[, J] * N, g[S, S] <- N, g[S] <- N, g[J, ] <- g[J, ], g[] <- t(g),
    r$first <- N, r$rest <- V, r$rest[J] <- N, r[["rest"]][S] <- N, r$extra <- ANY, r <- R, q <- Q, q[[J]] <- V,
    q[[length(q) + 1L]] <- V, q[[J]][J] <- N, q[[J]] <- NULL, q[S] <- list(N), names(v) <- NULL, length(v) <- K,
    names(v)[J] <- CH, dim(g) <- rev(dim(g)), bump(N), store(J, N), if (C) BLOCK, if (C) BLOCK, if (C) BLOCK,
    if (C) BLOCK else BLOCK, if (C) BLOCK else BLOCK, if (C) BLOCK else BLOCK, if (C) JUMP, if (C) JUMP, if (C) JUMP,
    LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, LOOP, switch(CH, a = BLOCK, b = BLOCK), SIGNAL,
    if (C || k < 9L) BLOCK else stop("unreached"), later <- function() N, later <- adder_of(NV), GUARDED, GUARDED,
    diag(g) <- N, g[cbind(J, J)] <- N, g[, J] <- V, g <- rbind(g, N, deparse.level = 0), is.na(v) <- J, q[[J]] <- ANY,
    colnames(g) <- NULL, rownames(g) <- rep_len(CH, nrow(g)), dimnames(g) <- dimnames(M), attr(v, "tag") <- N,
    names(q) <- rep_len(c("a", "b"), length(q)), storage.mode(v) <- "double", dim(v) <- length(v), r[CH] <- list(N)
  ),
  SIGNAL = expression(
    if (C && C) stop("halted"), if (C) warning("noted"), stopifnot(C || C), suppressWarnings(DO),
    if (length(V) < K) stop("short")
  ),
  LOOP = expression(
    for (h in seq_len(K)) BLOCK, for (h in seq_along(V)) BLOCK, for (h in J:J) BLOCK, for (h in 1:3) BLOCK,
    for (e in V) BLOCK, for (ev in Q) BLOCK, for (h in seq_along(v)) v[h] <- N, for (h in 1:20) BLOCK,
    while ((fuel <- fuel - 1L) > 0L && C) BLOCK,
    repeat {
      fuel <- fuel - 1L
      if (fuel < K || is.na(fuel)) break
      BLOCK
    }
  ),
  OUT = expression(
    ANY, ANY, ANY, ANY, ANY, N, V, exp(N), log(V), sin(N %% 7), N^N, cumsum(V), prod(V), var(V), colSums(M),
    rowMeans(M), M %*% t(M), crossprod(V), round(V, 1L), quantile(V, 0.25, na.rm = TRUE), pnorm(N), rnorm(K),
    paste(N, "of", V), sprintf("%7.2f", V), format(V, nsmall = 1L), paste(V, collapse = "+"),
    tanh(V), Z / Z, OBJ, cor(DRAWN, DRAWN), weighted.mean(w = DRAWN, x = DRAWN), var(TIED), quantile(z, 0.025),
    prod(Z, Z, Z), cumprod(c(Z, Z, Z))
  )
)

# What the arguments of generated functions and loops stand for.
bound_names <- list(e = "N", f = "N", h = c("J", "K", "I"), ev = "V")

# A program starts by defining those of these that it uses. Each may use only the ones before it.
definitions <- list(
  fuel = expression(6L),
  n = expression(0L, 1L, k),
  s = expression(0, 0L, a, i, FALSE),
  t = expression(1, 1L, b, j),
  v = expression(x, w, u, z, numeric(3), integer(k), c(a, b, 1), 1:5, numeric(20), c(i, j)),
  y = expression(v, x, z, seq_len(k), u * 2, logical(4)),
  g = expression(m, matrix(0, 3, 3), matrix(1:6, 2), tall, matrix(a, k + 1L, 3L)),
  o = expression(NULL, NULL, a),
  r = expression(list(first = a, rest = v), list(first = 0L, rest = x)),
  q = expression(list(), list(a, x), list(v, v, v), lapply(seq_len(k), function(h) h * u)),
  tagged = expression({
    Ops.tagged <- function(e1, e2) structure(-unclass(NextMethod()), class = "tagged") # nolint: object_name_linter.
    length.tagged <- function(x) 2L
    function(value) structure(value, class = c("tagged", "score"))
  }),
  either = expression(function(test, yes, no) if (test) yes else no),
  twice = expression(function(value) value + value),
  total = expression(function(...) sum(..., ...length())),
  adder = expression(function(first) function(second) first + second),
  adder_of = expression(function(value) function() value + 1L),
  later = expression(function() k),
  defaulted = expression(function(test, value = k) if (test && !is.na(value) && missing(value)) value else -value),
  first_of = expression(function(test, first, second) c(if (test) first, second, first)[[2L]]),
  bump = expression(function(by) s <<- s + by, function(by) (t <<- by) * 2L),
  guarded = expression(function(risky, otherwise) tryCatch(risky, error = function(problem) otherwise)),
  counted = expression(function(risky) {
    count <- 0L
    note <- function(problem) {
      count <<- count + 1L
      invokeRestart("muffleWarning")
    }
    withCallingHandlers(risky, warning = note)
    count
  }),
  closing = expression(function(risky) {
    on.exit(s <<- s + 1L)
    risky
  }),
  store = expression(function(at, value) v[at] <<- value),
  poke = expression(function(cells, at) `[<-`(cells, at, 9L)),
  descend = expression(
    function(depth, acc) if (depth <= 0L) acc else descend(depth - 1L, acc + depth),
    function(depth, acc) if (depth < 2) acc else descend(depth - 1, acc) - descend(depth - 2, 1L)
  ),
  fold = expression(function(cells) if (length(cells) == 0L) 0L else cells[[1L]] - fold(cells[-1L])),
  spread = expression(function(depth) if (depth < 1L) integer() else c(spread(depth - 1L), depth, spread(depth - 2L)))
)
