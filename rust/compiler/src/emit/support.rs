//! Picks from the support code in `cl/` the definitions that a kernel uses.

use rustc_hash::FxHashSet;

/// The functions of `cl/elementary.cl` for one type of number and of its bits, with a prefix to their names.
pub fn elementary(number: &str, bits: &str, prefix: &str) -> String {
    let cast = |ty: &str| format!("as_{}(", ty.to_lowercase());
    let text = include_str!("cl/elementary.cl").replace("AS_BITS(", &cast(bits)).replace("AS_NUMBER(", &cast(number));
    text.replace("Number", number).replace("Bits", bits).replace("own_", prefix)
}

/// For comments as the emitter writes them: whole lines, and asides within a line.
pub fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let mut parts = line.split(" /* ");
        kept.extend(parts.next());
        kept.extend(parts.filter_map(|part| Some(part.split_once(" */")?.1)));
        kept.push('\n');
    }
    kept
}

pub fn identifiers(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

/// Splits code into its top-level definitions, each with the comments and blank lines before it.
fn definitions(library: &str) -> Vec<&str> {
    let (mut found, mut start, mut end, mut depth) = (Vec::new(), 0, 0, 0);
    for line in library.split_inclusive('\n') {
        end += line.len();
        let code = line.trim();
        if code.is_empty() || code.starts_with("//") {
            continue;
        }
        depth = depth + code.matches('{').count() - code.matches('}').count();
        if depth == 0 && !code.ends_with('\\') {
            found.push(&library[start..end]);
            start = end;
        }
    }
    found
}

/// The names that a definition gives. A pragma gives none, and is always kept.
fn names(code: &str) -> Vec<&str> {
    let code = code.trim_start();
    match identifiers(code).next() {
        Some("pragma") => Vec::new(),
        Some("define") => identifiers(code).skip(1).take(1).collect(),
        Some("typedef") => identifiers(code).next_back().into_iter().collect(),
        Some("enum") => identifiers(code).skip(1).collect(),
        _ => code.split(['(', '[']).next().and_then(|head| identifiers(head).next_back()).into_iter().collect(),
    }
}

/// The definitions in `library` that `kernel` needs, in their order.
pub fn needed_by(kernel: &str, library: &str) -> String {
    let (kernel, all) = (without_comments(kernel), definitions(library));
    let codes: Vec<String> = all.iter().map(|definition| without_comments(definition)).collect();
    let mut unused: Vec<Option<Vec<&str>>> = codes.iter().map(|code| Some(names(code))).collect();
    let (mut wanted, mut has_grown) = (identifiers(&kernel).collect::<FxHashSet<&str>>(), true);
    // A macro may use what is defined after it.
    while std::mem::take(&mut has_grown) {
        for (names, code) in unused.iter_mut().zip(&codes).rev() {
            if names.take_if(|names| names.is_empty() || names.iter().any(|name| wanted.contains(name))).is_some() {
                wanted.extend(identifiers(code));
                has_grown = true;
            }
        }
    }
    all.into_iter().zip(unused).filter(|(_, names)| names.is_none()).map(|(definition, _)| definition).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_reached_is_kept() {
        let library = "#pragma X\n#define A(x) \\\n  b(x)\n// Not c.\nstatic int b(int x) {\n  return x;\n}\n\
                       static int c(void) { return 0; }\ntypedef struct { int c; } D;\nenum { E, F };\n";
        let kept = needed_by("// c\nA(F /* D */);", library);
        assert_eq!(
            kept,
            "#pragma X\n#define A(x) \\\n  b(x)\n// Not c.\nstatic int b(int x) {\n  return x;\n}\nenum { E, F };\n"
        );
    }
}
