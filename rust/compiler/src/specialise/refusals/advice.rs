//! What is refused by name, with the way out.

use crate::specialise::eval::lists;

/// Functions, what they do that a kernel cannot, and what to write instead.
const ADVICE: &[(&str, &str, &str)] = &[
    (
        "tryCatch try withCallingHandlers signalCondition",
        "handles conditions",
        "Test for the bad case first, as in `if (x > 0) log(x) else NA`, or use suppressWarnings().",
    ),
    (
        "cat print message writeLines str flush.console setTxtProgressBar plot lines points",
        "writes output",
        "Return the values and print them afterwards; `.progress = TRUE` shows progress.",
    ),
    (
        "assign get0 mget exists eval evalq parse quote bquote substitute deparse parent.frame environment new.env \
         sys.call sys.function match.call",
        "works on variables or code by name",
        "Use ordinary variables and arguments, or keep the values in a list.",
    ),
    (
        "strsplit substring gsub sub grepl grep regmatches format formatC toString trimws",
        "works on text",
        "Compute the numbers on the device and the text before or after.",
    ),
    (
        "within attach",
        "changes variables among the columns of a data frame",
        "Use transform(), with() or `data$name <- value`.",
    ),
    ("on.exit", "runs code as the function ends", "Run that code before each return."),
    (
        "read.csv read.table readRDS readLines scan load write write.csv write.table saveRDS save file.path file.exists",
        "works with files",
        "Read the data before the call and pass it in, and write the results afterwards.",
    ),
    (
        "boot mclapply parSapply parLapply future_sapply future_lapply gpuSapply gpuLapply gpuReplicate",
        "runs a loop of its own in R",
        "Use sapply(), lapply() or replicate() inside the function.",
    ),
    ("UseMethod NextMethod standardGeneric", "dispatches on a class", "Call the method that you mean directly."),
    (
        "library require source Sys.time Sys.Date Sys.sleep Sys.getenv proc.time system.time options getOption RNGkind",
        "acts on the R session",
        "Move it outside the function.",
    ),
    (
        ".Call .C .Fortran .External .Internal",
        "runs compiled code that exists only on the host",
        "Write this step in R, or compute it before the call.",
    ),
];

/// Why the function cannot be compiled, and what to write instead.
pub fn advise(name: &str) -> (String, &'static str) {
    match ADVICE.iter().find(|(names, ..)| lists(names, name)) {
        Some((_, does, hint)) => (format!("`{name}` {does}, which cannot be done on a device."), hint),
        None => (
            format!("`{name}` is not among the functions that can be compiled."),
            "Call it outside the function and pass in the result, or write it with those in gpuFunctions().",
        ),
    }
}
