//! What the crate compiles with no R behind it.

use gpuapply::{Error, ErrorKind, Script};

/// A call of each function that a release could compile, after the function's name and a tab.
const RELEASED: &str = include_str!("released.tsv");

fn compile(code: &str) -> Result<String, Error> {
    let text = format!(
        "f <- function(i) {{
           x <- c(0.5, 0.25, 0.75, 0.125, 0.625, 0.375) / i; y <- c(3, 1, 4, 1, 5, 9) + i; p <- 0.5 / i; k <- i + 1L
           m <- matrix(c(4, 1, 1, 3) + i, 2); g <- factor(c('a', 'b', 'a', 'b', 'a', 'b'))
           d <- data.frame(x, y, g); l <- list(a = i, b = p)
           value <- {code}
           if (is.atomic(value)) value else length(value)
         }}"
    );
    Script::parse(&text)?.call("f").each(1..=20).opencl_c()
}

#[test]
fn every_function_of_a_release_still_compiles() {
    let calls = RELEASED.lines().map(|line| line.split_once('\t').unwrap());
    let lost: Vec<String> =
        calls.filter_map(|(name, call)| compile(call).err().map(|error| format!("{name}: {error}"))).collect();
    assert!(lost.is_empty(), "{}", lost.join("\n\n"));
}

#[test]
fn a_script_dispatches_among_its_own_methods() {
    let code = "{ area <- function(s) UseMethod('area'); area.disc <- function(s) 7.25 * s$a; \
                area.default <- function(s) cat('never'); area(structure(l, class = 'disc')) }";
    assert!(compile(code).unwrap().contains("7.25"));
}

#[test]
fn what_needs_r_is_refused() {
    for code in [
        "zapsmall(x)",
        "MASS::huber(x)$mu",
        "grepl('^x', names(d))",
        "mean(structure(y, class = 'Date'))",
        "structure(y, class = 'difftime', units = 'days') * structure(y, class = 'difftime', units = 'days')",
    ] {
        assert_eq!(compile(code).map_err(|error| error.kind()).err(), Some(ErrorKind::Unsupported), "{code}");
    }
}
