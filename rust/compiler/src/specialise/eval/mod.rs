//! Runs R code on abstract values: scopes, promises, argument matching and calls.

mod arguments;
mod blame;
mod calls;
mod dispatch;
mod element;
mod expressions;
mod floats;
mod forcing;
pub mod forms;
mod frames;
mod gpumagic;
mod handling;
mod invariant;
mod items;
mod literals;
mod lookup;
mod methods;
mod options;
mod origins;
mod promises;
mod purity;
mod raw;
mod recursion;
mod routines;
mod settling;
mod statements;
mod table;
mod twins;
mod usage;
mod views;

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use gpuapply_syntax::{Expr, Function};
use rustc_hash::{FxHashMap, FxHashSet};

use self::frames::Frames;
use self::origins::Origins;
use self::promises::Promises;
use self::recursion::Recursion;
use crate::inputs::{Node, Path};
use crate::ir::{For, Var};
use crate::specialise::codegen::{Codegen, Emitter};
use crate::specialise::flow::Flow;
use crate::specialise::import::Importer;
use crate::specialise::value::Value;

pub use self::lookup::shared_write;
pub use self::table::{Advice, Builtins, Invocation, Run, Table};
pub use self::usage::{Usage, assigned_name, call_to, symbol};

/// Built-ins get only its public verbs, and the [`Codegen`] to which it dereferences.
pub struct Evaluator<'i, 'h> {
    code: Codegen,
    importer: Importer<'i, 'h>,
    builtins: &'static Builtins,
    frames: Frames,
    promises: Promises,
    /// The prelude's definitions that have been used.
    prelude: FxHashMap<String, Value>,
    open_routines: Vec<String>,
    recursions: Vec<Recursion>,
    origins: Origins,
    knowledge: Knowledge,
}

/// What outlasts a restart.
#[derive(Default)]
struct Knowledge {
    /// Whether the caller fixed the random streams.
    seeded: bool,
    apart: element::Apart,
    recursive: Vec<Rc<Function>>,
    term_readers: Vec<(Expr, Rc<Function>)>,
    usages: FxHashMap<*const (), Rc<Usage>>,
    events: FxHashSet<String>,
}

impl<'i, 'h> Evaluator<'i, 'h> {
    pub fn new(code: Codegen, importer: Importer<'i, 'h>, builtins: &'static Builtins, seeded: bool) -> Self {
        let (frames, promises, prelude, open_routines, recursions, origins) = Default::default();
        let knowledge = Knowledge { seeded, ..Knowledge::default() };
        Evaluator { code, importer, builtins, frames, promises, prelude, open_routines, recursions, origins, knowledge }
    }

    /// Starts again with what has been learned.
    pub fn restarted(self) -> Self {
        let fresh = Evaluator::new(self.code.restarted(), self.importer.restarted(), self.builtins, false);
        Evaluator { promises: self.promises.restarted(), knowledge: self.knowledge, ..fresh }
    }

    pub fn finish(self) -> (Codegen, Importer<'i, 'h>) {
        (self.code, self.importer)
    }

    pub fn importer(&mut self) -> &mut Importer<'i, 'h> {
        &mut self.importer
    }

    pub fn is_seeded(&self) -> bool {
        self.knowledge.seeded
    }

    /// Whether code that was compiled earlier met the event, which this code `meets` or not.
    pub fn has_met(&mut self, event: String, meets: bool) -> bool {
        if meets { !self.knowledge.events.insert(event) } else { self.knowledge.events.contains(&event) }
    }

    /// The host's object at `path`, which the user calls `name`.
    pub fn import_path(&mut self, path: Path, name: &str) -> Flow<Value> {
        self.importer.import_path(&mut self.code, path, name)
    }

    fn import(&mut self, node: Node, name: &str) -> Flow<Value> {
        self.importer.import(&mut self.code, node, name)
    }

    /// The usage of the code at `address`, which must outlive the compilation.
    fn usage<T>(&mut self, address: &T, analyse: impl FnOnce(&T) -> Usage) -> Rc<Usage> {
        self.knowledge
            .usages
            .entry(std::ptr::from_ref(address).cast())
            .or_insert_with(|| Rc::new(analyse(address)))
            .clone()
    }
}

impl Deref for Evaluator<'_, '_> {
    type Target = Codegen;

    fn deref(&self) -> &Codegen {
        &self.code
    }
}

impl DerefMut for Evaluator<'_, '_> {
    fn deref_mut(&mut self) -> &mut Codegen {
        &mut self.code
    }
}

impl Emitter for Evaluator<'_, '_> {
    fn code(&mut self) -> &mut Codegen {
        &mut self.code
    }

    fn each_pass<T>(&mut self, length: Var, body: &mut dyn FnMut(&mut Self, Var) -> Flow<T>) -> Flow<(For, Option<T>)> {
        self.counted_loop(length, None, body)
    }
}
