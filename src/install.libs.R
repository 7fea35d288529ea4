# R runs this in place of installing the library itself.
libs <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(libs, recursive = TRUE, showWarnings = FALSE)
stopifnot(file.copy(Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds")), libs, overwrite = TRUE))

# A checkout has the manual's pages in docs, and a release has them in inst/manual.
manual <- file.path(R_PACKAGE_DIR, "manual")
dir.create(manual, showWarnings = FALSE)
stopifnot(file.copy(Sys.glob(file.path("..", "docs", "*.md")), manual, overwrite = TRUE))
