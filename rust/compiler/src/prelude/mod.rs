//! Finds definitions in the library that is written in R. Each is parsed when it is first needed.

mod traits;

use std::cell::RefCell;
use std::sync::LazyLock;

use gpuapply_syntax::{Expr, ExprKind, parse};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use self::traits::{Dispatching, Forcing, Purity, Traits};

/// Each file's topic and text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

struct Definition {
    topic: &'static str,
    text: &'static str,
    traits: Traits,
}

static DEFINITIONS: LazyLock<IndexMap<&'static str, Definition>> = LazyLock::new(|| {
    let mut definitions = IndexMap::new();
    for &(topic, file) in FILES {
        let mut end = file.len();
        for (start, name) in definition_starts(file).into_iter().rev() {
            let tags = file[..start].split_inclusive('\n').rev().take_while(|line| line.starts_with("#' "));
            let traits = Traits::parse(&file[start - tags.map(str::len).sum::<usize>()..start]);
            definitions.insert(name, Definition { topic, text: &file[start..end], traits });
            end = start;
        }
    }
    definitions
});

thread_local! {
    static PARSED: RefCell<FxHashMap<&'static str, Expr>> = RefCell::default();
}

/// The offsets and names of the lines that begin `name <-`.
fn definition_starts(file: &str) -> Vec<(usize, &str)> {
    let mut offset = 0;
    let mut starts = Vec::new();
    for line in file.split_inclusive('\n') {
        let may_define = line.starts_with(|first: char| first.is_alphabetic() || first == '.' || first == '`');
        if let Some((name, _)) = line.split_once(" <-").filter(|_| may_define) {
            starts.push((offset, name.trim_matches('`')));
        }
        offset += line.len();
    }
    starts
}

pub fn defines(name: &str) -> bool {
    DEFINITIONS.contains_key(name)
}

pub fn traits(name: &str) -> Option<&'static Traits> {
    DEFINITIONS.get(name).map(|definition| &definition.traits)
}

/// Whether the definition of `function` names `other`.
pub fn mentions(function: &str, other: &str) -> bool {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '.' && letter != '_';
    DEFINITIONS.get(function).is_some_and(|definition| definition.text.split(is_separator).any(|word| word == other))
}

pub fn all_traits() -> impl Iterator<Item = (&'static str, &'static Traits)> {
    DEFINITIONS.iter().map(|(&name, definition)| (name, &definition.traits))
}

/// The right side of `name`'s definition.
pub fn definition(name: &str) -> Option<Expr> {
    let (&name, definition) = DEFINITIONS.get_key_value(name)?;
    PARSED.with_borrow_mut(|parsed| {
        if !parsed.contains_key(name) {
            let ExprKind::Call(assignment) = parse(definition.text).ok()?.into_iter().next()?.kind else { return None };
            parsed.insert(name, assignment.args.get(1)?.value.clone()?);
        }
        parsed.get(name).cloned()
    })
}

/// Whether users reach a definition by this very name.
pub fn is_public(name: &str) -> bool {
    let is_qualified = name.contains("::") && !name.starts_with(':');
    name == "...length" || !(name.starts_with(['.', '#']) || is_qualified)
}

/// The names and topics of the definitions that users can reach. Those of a package are named `package::name`.
pub fn public_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_reached =
        |name: &str| is_public(name.split_once("::").filter(|_| !is_public(name)).map_or(name, |(_, bare)| bare));
    DEFINITIONS.iter().filter(move |(name, _)| is_reached(name)).map(|(&name, definition)| (name, definition.topic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_statement_is_indexed_once_and_parses() {
        let mut statements = 0;
        for (topic, file) in FILES {
            let parsed = parse(file).unwrap_or_else(|error| panic!("{topic}: {error}"));
            assert_eq!(parsed.len(), definition_starts(file).len(), "{topic}");
            for (_, name) in definition_starts(file) {
                assert_eq!(DEFINITIONS[name].topic, *topic, "{name} is defined twice");
                assert!(definition(name).is_some(), "{name}");
            }
            statements += parsed.len();
        }
        assert_eq!(statements, DEFINITIONS.len());
    }
}
