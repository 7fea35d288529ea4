//! Keeps the results of functions that are not inlined out of registers. NVIDIA's assembler (12.0 to 13.1 at least) may
//! drop such a result and compute it again later, from a register that another call has overwritten by then.

use super::support::identifiers;

/// `source`, with each function that stays apart storing its result through a pointer. Its callers are unchanged.
pub fn through_memory(source: &str) -> String {
    source.split_inclusive('\n').map(|line| wrapped(line).unwrap_or_else(|| line.into())).collect()
}

/// What replaces the first line of such a function.
fn wrapped(line: &str) -> Option<String> {
    let (head, rest) = line.strip_prefix("APART ")?.split_once('(')?;
    let ((ty, name), (parameters, body)) = (head.rsplit_once(' ')?, rest.split_once(')')?);
    let declared = || parameters.split(',').filter(|&parameter| parameter != "void").map(str::trim);
    let names = || declared().filter_map(|parameter| identifiers(parameter).next_back());
    let arguments = names().collect::<Vec<_>>().join(", ");
    let more_parameters: String = declared().flat_map(|parameter| [", ", parameter]).collect();
    let more_arguments: String = names().flat_map(|name| [", ", name]).collect();
    (ty != "void").then(|| {
        format!(
            "static inline {ty} {name}_body({parameters});\n\
             APART void {name}_apart({ty}* stored{more_parameters}) {{ *stored = {name}_body({arguments}); }}\n\
             static inline {ty} {name}({parameters}) {{ {ty} stored; {name}_apart(&stored{more_arguments}); return stored; }}\n\
             static inline {ty} {name}_body({parameters}){body}"
        )
    })
}
