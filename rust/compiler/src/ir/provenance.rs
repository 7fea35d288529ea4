//! Where in the user's code each variable was made, and what R calls it. Only what is shown to people depends on this.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Var;
use crate::refusal::Location;

/// A byte in one of the user's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    function: u32,
    offset: u32,
}

#[derive(Clone, Copy, Debug)]
struct Naming {
    name: u32,
    is_users: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Where the variables that are made from now on come from.
    pub here: Option<Spot>,
    /// Each function's name and text.
    functions: Vec<(String, Arc<str>)>,
    names: IndexSet<String, FxBuildHasher>,
    entries: Vec<(Option<Spot>, Option<Naming>)>,
}

impl Provenance {
    pub(super) fn add_variable(&mut self) {
        self.entries.push((self.here, None));
    }

    pub fn spot(&mut self, function: &str, text: &Arc<str>, offset: u32) -> Spot {
        let known = self.functions.iter().position(|(_, known)| Arc::ptr_eq(known, text));
        let function = known.unwrap_or_else(|| {
            self.functions.push((function.into(), text.clone()));
            self.functions.len() - 1
        });
        Spot { function: function as u32, offset }
    }

    pub fn spot_of(&self, var: Var) -> Option<Spot> {
        self.entries[var.0 as usize].0
    }

    pub fn location(&self, Spot { function, offset }: Spot) -> Location {
        let (function, source) = self.functions[function as usize].clone();
        Location { function, source, span: offset as usize..offset as usize }
    }

    pub fn name_of(&self, var: Var) -> Option<&str> {
        self.entries[var.0 as usize].1.map(|naming| &*self.names[naming.name as usize])
    }

    /// A variable keeps its first name, except that one of the user's replaces one of the library's.
    pub fn name(&mut self, var: Var, name: &str, is_users: bool) {
        let naming = &mut self.entries[var.0 as usize].1;
        if naming.is_none_or(|old| is_users && !old.is_users) {
            let name = self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0);
            *naming = Some(Naming { name: name as u32, is_users });
        }
    }

    /// Gives `heir` the name of `var`, on the same terms.
    pub fn pass_name(&mut self, var: Var, heir: Var) {
        let (given, own) = (self.entries[var.0 as usize].1, &mut self.entries[heir.0 as usize].1);
        if given.is_some_and(|given| own.is_none_or(|own| given.is_users && !own.is_users)) {
            *own = given;
        }
    }
}
