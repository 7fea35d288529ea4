//! Times the parser on 6,000 lines of typical R: `cargo bench -p gpuapply-syntax`.

use std::hint::black_box;
use std::time::Instant;

const TEN_LINES: &str = r#"# The mean of the values that are left.
trimmed_mean <- function(x, trim = 0.1, na.rm = FALSE, ...) {
  if (!is.numeric(x) || length(trim) != 1L) stop("'x' must be numeric")
  kept <- sort(x[!is.na(x)])[seq(floor(length(x) * trim) + 1, length(x))]
  total <- 0
  for (i in seq_along(kept)) {
    total <- total + kept[[i]] / length(kept)
  }
  list(mean = total, count = length(kept))
}
"#;

fn main() {
    let text = TEN_LINES.repeat(600);
    let mut times: Vec<_> = (0..21)
        .map(|_| {
            let start = Instant::now();
            let _tree = black_box(gpuapply_syntax::parse(&text).expect("the sample is valid"));
            start.elapsed()
        })
        .collect();
    let first = times[0];
    times.sort();
    println!("{} bytes: first {first:.1?}, median {:.1?}, best {:.1?}", text.len(), times[10], times[0]);
}
