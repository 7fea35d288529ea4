# One program, so that most tests share a build.
program <- "
kernel void add(gAuto1 *out, gAuto2 *x, gAuto3 *by) { out[get_global_id(0)] = x[get_global_id(0)] + *by; }
kernel void sizes(gAuto1 *out, gAuto2 *x, gAuto3 *by) { out[0] = get_global_size(0); out[1] = get_local_size(0); }
kernel void by_value(gAuto1 *out, gAuto2 *x, int by) { out[0] = by; }
kernel void slow(gAuto1 *out, gAuto2 *x, gAuto3 *by) {
  auto1 sum = 0;
  for (int i = 0; i < *by; i++) sum = sum / 2 + *x;
  *out = sum;
}"

values_of <- function(x) as.vector(download(x))

test_that("a kernel writes into a gpuMatrix, and gets other numbers as buffers", {
  needs_device()
  out <- gpuEmptMatrix(64)
  expect_null(expect_invisible(.kernel(program, "add", list(out, 1:64, 2L))))
  expect_identical(values_of(out), 1:64 + 2)
  .kernel(strsplit(program, "\n")[[1]], "add", list(out, out, TRUE), .device = getDeviceIndex()[1])
  expect_identical(values_of(out), 1:64 + 3)
  expect_error(.kernel(program, "by_value", list(out, 1, 2L)), "Declare a `global` pointer")
})

test_that("a launch is asynchronous, and download waits for it", {
  needs_device()
  out <- gpuEmptMatrix(1)
  .kernel(program, "slow", list(out, 1, 1e7))
  expect_true(getJobStatus(out@device) %in% c("queued", "submitted", "running", "complete"))
  expect_identical(values_of(out), 2)
  expect_identical(getJobStatus(out@device), "complete")
  expect_error(getJobStatus(99), "setDevice", class = "gpuapply_argument_error")
})

test_that("the group size divides the global size, which is the first argument's length by default", {
  needs_device()
  out <- gpuEmptMatrix(128)
  sizes <- function(...) {
    .kernel(program, "sizes", list(out, 0, 0), ...)
    values_of(out)[1:2]
  }
  expect_identical(sizes(), c(128, 64))
  expect_identical(sizes(.globalThreadNum = 24), c(24, 8))
  expect_identical(with_options(default.thread.num = 8, code = sizes()), c(128, 8))
  options <- kernel.getOption()
  options$kernelOption$localThreadNum <- 2^20
  expect_identical(sizes(.globalThreadNum = 8, .options = options), c(8, 8))
})

test_that("macros give each argument's type, the group size and the flags, and local memory is shared by a group", {
  needs_device()
  source <- "kernel void reverse(gAuto1 *x, lAuto2 *shared, gAuto3 *facts, gAuto4 *flags, gAuto5 *half_) {
    size_t i = get_local_id(0);
    shared[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[cl_local_thread_num - 1 - i];
    if (get_global_id(0) == 0) vstore4((auto3_v4)(sizeof(auto2), V, *flags, *half_), 0, facts);
  }"
  options <- kernel.getOption()
  options$kernelOption[c("localThreadNum", "localThreadNumMacro", "flag")] <- list(4, TRUE, "-DV=7")
  options$kernelMsg$insufficient.thread.num.warning <- FALSE
  x <- gpuMatrix(1:8, "int")
  facts <- gpuEmptMatrix(4, type = "float")
  parms <- list(x, list(size = 32, type = "long"), facts, gpuMatrix(TRUE, "bool"), gpuMatrix(300, "half"))
  expect_silent(.kernel(source, "reverse", parms, .options = options))
  expect_identical(values_of(x), c(4:1, 8:5))
  expect_identical(values_of(facts), c(8, 7, 1, 300))
  options$kernelOption$autoType <- FALSE
  expect_error(.kernel(source, "reverse", parms, .options = options), "gAuto1", class = "gpuapply_device_error")
})

test_that("source files may have CRLF, a byte-order mark, Latin-1 comments and any path", {
  needs_device()
  folder <- file.path(tempfile(), strrep("long ", 30), if (l10n_info()[["UTF-8"]]) "donn\u00e9es (\u6838)" else "(1)")
  dir.create(folder, recursive = TRUE)
  file <- file.path(folder, "set.cl")
  out <- gpuEmptMatrix(1)
  for (value in 1:2) {
    text <- sprintf("\r\n#define VALUE \\\r\n %d\r\nkernel void set(gAuto1 *out) { *out = VALUE; }", value)
    writeBin(c(as.raw(c(0xef, 0xbb, 0xbf)), charToRaw("// caf"), as.raw(0xe9), charToRaw(text)), file)
    .kernel(file, "set", list(out))
    expect_equal(values_of(out), value)
  }
  writeBin(iconv(text, "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]], file)
  expect_error(.kernel(file, "set", list(out)), "save it as UTF-8")
  expect_warning(expect_error(.kernel("absent.cl", "set", list(out)), class = "gpuapply_device_error"), "no file")
})

test_that("messages tell of the cache, memory and the launch, and a signature is part of the cache's key", {
  needs_device()
  out <- gpuEmptMatrix(64)
  options <- kernel.getOption()
  said <- function() capture_messages(.kernel(program, "add", list(out, out, 1), .options = options))
  expect_length(said(), 0)
  options$verbose <- TRUE
  expect_match(paste(said(), collapse = ""), "from the cache.*Buffers hold.*64 work-items in groups of 64")
  options$verbose <- FALSE
  options$kernelMsg$compilation.msg <- TRUE
  options$kernelOption$signature <- paste("\n#error", tempfile())
  expect_identical(said(), "The kernel was built.\n")
})

test_that("failures name their cause", {
  needs_device()
  out <- gpuEmptMatrix(1)
  fails <- function(code, text, class) expect_error(code, text, class = paste0("gpuapply_", class, "_error"))
  # NVIDIA's log ignores #line, so it counts the macros that precede the source.
  line <- if (grepl("NVIDIA", getDeviceInfo(getDeviceIndex()[1])$platformName)) "" else ":2:.*"
  broken <- "\nkernel void f(gAuto1 *x) { *x = undeclared; }"
  fails(.kernel(broken, "f", list(out)), paste0(line, "undeclared"), "device")
  fails(.kernel(program, "absent", list(out, 1, 1)), "no kernel named", "device")
  fails(.kernel(program, "add", list(out, 1, 1, 1)), "takes 3 arguments", "device")
  fails(.kernel(program, "add", list(out, 1, list(size = 8, type = "double"))), "must be a buffer", "device")
  fails(.kernel(program, "add", list(out, 1, "a")), "parms\\[\\[3", "argument")
  fails(.kernel(program, "add", list(out, 1, list(size = -1, type = "int"))), "bytes", "argument")
  fails(.kernel(program, "add", list(out, 1, 1), .globalThreadNum = 0), "positive", "argument")
  fails(.kernel(program, "add", list(out, 1, 1), .device = c(1, 1)), "one id", "argument")
  fails(.kernel(program, "add"), "parms", "argument")
  fails(.kernel(NA, "add", list(out)), "src", "argument")
})

test_that("a buffer must hold what its parameter points to", {
  needs_device()
  source <- "
  typedef float real;
  typedef unsigned int2_t;
  typedef struct { float x, y; } point;
  kernel void floats(global float *x) { *x *= 2; }
  kernel void vectors(global float2 *x) { *x *= 2; }
  kernel void aliased(global real *x) { *x *= 2; }
  kernel void counts(global int2_t *x) { *x *= 2; }
  kernel void points(global point *p) { p->x *= 2; }
  kernel void untyped(global void *x) { *(global float *)x *= 2; }
  kernel void sized(global float *x, constant int *n) { *x *= *n; }"
  run <- function(name, type, ...) {
    x <- gpuMatrix(c(3, 4), type)
    .kernel(source, name, list(x, ...), .globalThreadNum = 1)
    values_of(x)[1]
  }
  for (name in c("floats", "vectors", "aliased", "points", "untyped")) expect_identical(run(name, "float"), 6)
  for (name in c("floats", "vectors", "aliased")) for (type in c("double", "int")) {
    expect_error(run(name, type), paste0(type, ".*as float"), class = "gpuapply_argument_error")
  }
  expect_silent(expect_identical(run("counts", "uint"), 6))
  expect_warning(expect_identical(run("counts", "int"), 6L), "as uint")
  expect_error(run("sized", "float", 2L), "parms\\[\\[2.*double.*as int", class = "gpuapply_argument_error")
})

test_that("bytes that are not UTF-8 keep their meaning, and a trigraph cannot swallow a line", {
  needs_device()
  file <- tempfile(fileext = ".cl")
  out <- gpuEmptMatrix(1)
  lines <- c("kernel void f(gAuto1 *x) {", "// s\xfc\xdf/", "*x = (uchar)'\xe9' + 1000 * sizeof(\"\xe91\");", "}")
  writeLines(lines, file, useBytes = TRUE)
  .kernel(file, "f", list(out))
  expect_identical(values_of(out), 3233)
  lines[2] <- "// enough??/ "
  expect_error(.kernel(lines, "f", list(out)), "Line 2.*trigraph", class = "gpuapply_argument_error")
})
