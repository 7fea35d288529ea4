# Whole simulations and numerical methods, as courses set them.

case("a gambler's path grows until ruin or the goal", {
  gamble = function(stake, goal = 8, p = .5) {
    path = stake
    while (tail(path, 1) > 0 & tail(path, 1) < goal) path = c(path, path[length(path)] + sample(c(-1, 1), 1, prob = c(1 - p, p)))
    list(won = path[length(path)] == goal, steps = length(path) - 1, path = path)
  }
  gpuLapply(2:5, gamble, .seed = 42L)
})

case("an epidemic fills a matrix with named columns", {
  parms = list(N = 1000, gamma = .1, days = 30)
  gpuSapply(c(low = .15, high = .4), function(beta) {
    out = matrix(NA, parms$days, 3)
    colnames(out) = c("S", "I", "R")
    out[1, ] = c(parms$N - 1, 1, 0)
    for (t in 2:nrow(out)) {
      now = as.list(out[t - 1, ])
      out[t, ] = with(c(now, parms), c(S - beta * S * I / N, I + beta * S * I / N - gamma * I, R + gamma * I))
    }
    c(peak = max(out[, "I"]), day = which.max(out[, "I"]), out[nrow(out), ])
  })
})

case("a queue of waiting customers grows and shrinks", {
  gpuSapply(c(.5, .9), function(rate) {
    queue = c(); waits = NULL
    for (t in 1:60) {
      if (runif(1) < rate) queue = append(queue, t)
      if (length(queue) > 0 && runif(1) < .7) {
        waits = c(waits, t - queue[1])
        queue = queue[-1]
      }
    }
    c(mean(waits), length(queue))
  }, .seed = 42L)
})

case("the host opens a door", {
  play = function(strategy) {
    doors = 1:3
    car = sample(doors, 1); pick = sample(doors, 1)
    closed = setdiff(doors, c(car, pick))
    shown = closed[sample(length(closed), 1)]
    if (strategy == "switch") pick = doors[-c(pick, shown)]
    pick == car
  }
  gpuSapply(c("stay", "switch"), function(s) mean(replicate(40, play(s))), .seed = 42L)
})

case("Newton's method keeps a list of its steps", {
  newton = function(f, df, x0, tol = 1e-9, ...) {
    steps = list()
    repeat {
      x1 = x0 - f(x0, ...) / df(x0)
      steps[[length(steps) + 1]] = list(x = x1, change = abs(x1 - x0))
      if (abs(x1 - x0) < tol) break
      x0 = x1
    }
    list(root = x1, trace = sapply(steps, "[[", "x"), first = steps[[c(1, 1)]])
  }
  gpuLapply(c(2, 50), function(a) newton(function(x, a) x^2 - a, function(x) 2 * x, a, a = a))
})

case("k-means from several starts", {
  X = as.matrix(iris[, 1:4])
  gpuSapply(1:2, function(start) {
    centres = X[c(start, 60, 120), ]
    for (iter in 1:20) {
      cluster = apply(X, 1, function(row) which.min(rowSums(sweep(centres, 2, row)^2)))
      old = centres
      for (k in 1:nrow(centres)) centres[k, ] = colMeans(X[cluster == k, , drop = F])
      if (all(old == centres)) break
    }
    rm(old)
    c(iter, tabulate(cluster))
  })
})

case("a sampler counts its acceptances in a closure", {
  y = rnorm(20, 1)
  gpuSapply(c(.1, 1), function(step) {
    accepted = 0
    loglik = function(mu) sum(dnorm(y, mu, log = T))
    move = function(mu, ...) {
      proposal = mu + rnorm(1, sd = step)
      if (log(runif(1)) > loglik(proposal) - loglik(mu)) return(mu)
      accepted <<- accepted + 1
      proposal
    }
    chain = Reduce(move, 1:50, 0, accumulate = T)
    c(rate = accepted / 50, mean = mean(chain[-(1:10)]))
  }, .seed = 42L)
})

case("cross-validation binds the errors of its folds", {
  X = cbind(1, as.matrix(mtcars[, c("wt", "hp")])); y = mtcars$mpg
  folds = rep(1:4, length.out = nrow(X))
  gpuSapply(10^(-1:1), function(lambda) {
    errors = NULL
    for (k in unique(folds)) {
      test = which(folds == k)
      beta = solve(t(X[-test, ]) %*% X[-test, ] + lambda * diag(ncol(X)), t(X[-test, ]) %*% y[-test])
      e = y[test] - X[test, ] %*% beta
      errors = rbind(errors, c(mse = mean(e^2), mae = mean(abs(e))))
    }
    apply(errors, 2, mean)
  })
})

case("an exact permutation test tries every split", {
  y = c(4.2, 5.1, 3.3, 6.8, 7.4, 5.9, 8.1)
  gpuLapply(2:3, function(m) {
    gaps = combn(length(y), m, function(first) mean(y[-first]) - mean(y[first]))
    list(p = mean(abs(gaps) >= abs(gaps[1])), splits = combn(m + 2, m))
  })
})
