#!/usr/bin/env Rscript
# Usage: bench/chart.R, from the project's root
# Draws docs/performance.svg from the table of workloads on a GPU in docs/performance.md.

lines <- readLines("docs/performance.md")
first <- grep("^[|] workload .* JAX ", lines)
rows <- strsplit(lines[first:(first + which(lines[-seq_len(first)] == "")[1] - 1)][-2], " *[|] *")
calls <- sapply(rows[-1], function(row) as.numeric(row[4:7]))
colours <- c("#0072B2", "#E69F00", "#009E73", "#999999")

svg("docs/performance.svg", width = 8, height = 4.5, bg = "white")
par(mar = c(4, 9, 2, 1))
heights <- rev(seq_len(ncol(calls)))
matplot(t(calls), heights, type = "n", log = "x", yaxt = "n", xlab = "whole call, ms (log scale)", ylab = "")
abline(h = heights, col = "grey90")
matpoints(t(calls), heights, pch = c(19, 17, 15, 18), col = colours, cex = 1.3)
axis(2, heights, sapply(rows[-1], `[`, 2), las = 1, tick = FALSE)
legend("bottom", rows[[1]][4:7], pch = c(19, 17, 15, 18), col = colours, horiz = TRUE, bty = "n", inset = 1, xpd = TRUE)
invisible(dev.off())
