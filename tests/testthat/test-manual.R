test_that("the manual's pages are installed, and can be shown by the start of their names", {
  expect_true(all(c("language", "library", "random", "installation") %in% gpuManual()$page))
  before <- options(pager = function(files, ...) writeLines(readLines(files)))
  on.exit(options(before))
  expect_output(gpuManual("rand"), "^# Random numbers")
  for (page in list("no such page", NA, 1, c("language", "library"))) {
    expect_error(gpuManual(page), "\"language\"", class = "gpuapply_argument_error")
  }
})

test_that("a refusal points to the manual", {
  needs_device()
  expect_error(gpuSapply(1:2, function(i) readLines(paste0("f", i))), "gpuManual(\"language\")", fixed = TRUE)
})
