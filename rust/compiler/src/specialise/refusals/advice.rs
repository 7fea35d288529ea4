//! What is refused by name, with the way out.

use crate::specialise::eval::Advice;

/// Functions, what they do that a kernel cannot, and what to write instead.
const ADVICE: &[(&str, &str, &str)] = &[
    ("withRestarts computeRestarts findRestart", "works with restarts", "Use tryCatch() and a class of your own."),
    (
        "str flush.console setTxtProgressBar plot lines points",
        "writes output",
        "Return the values and print them afterwards; `.progress = TRUE` shows progress.",
    ),
    (
        "assign get0 mget exists evalq parse bquote environment new.env sys.function",
        "works on variables or code by name",
        "Use ordinary variables and arguments, or keep the values in a list.",
    ),
    (
        "strsplit substring grepl grep regmatches",
        "works on text that differs between elements",
        "Compute the numbers on the device and the text before or after.",
    ),
    ("attach", "puts the columns of a data frame on the search path", "Use with(), within() or `data$name`."),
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
    (
        "library require source Sys.time Sys.Date Sys.sleep Sys.getenv proc.time system.time options RNGkind",
        "acts on the R session",
        "Move it outside the function.",
    ),
    (
        ".C .Fortran .External2",
        "runs compiled code that exists only on the host",
        "Write this step in R, or compute it before the call.",
    ),
];

pub fn advise(name: &str) -> Option<Advice> {
    let name = name
        .strip_prefix("base::")
        .or(name.strip_prefix("boot::"))
        .or(name.strip_prefix("future.apply::"))
        .unwrap_or(name);
    let (_, does, hint) =
        ADVICE.iter().find(|(names, ..)| names.split_ascii_whitespace().any(|listed| listed == name))?;
    let reason = format!("`{name}` {does}, which cannot be done on a device.");
    Some(Advice { reason, hint })
}
