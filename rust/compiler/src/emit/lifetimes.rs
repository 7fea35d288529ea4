//! Clang ends the lifetimes of a block's variables on every jump out of it, by way of a switch. NVIDIA's optimiser
//! leaves those switches in, at a third of a short loop's instructions. Variables that follow a label have no such end.

/// `code`, with a label at the start of each block inside a function.
pub fn with_labels(code: &str) -> String {
    let label = |(number, line): (usize, &str)| {
        let opens_block = line.starts_with(' ') && line.ends_with('{');
        if opens_block { format!("{line} block{number}:;\n") } else { format!("{line}\n") }
    };
    code.lines().enumerate().map(label).collect()
}
