//! The variables of the calls being inlined, with a trail of changes so that a branch can be undone.

use std::cell::Cell as Flag;
use std::rc::Rc;
use std::sync::Arc;

use gpuapply_syntax::{Expr, Name};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::usage::Usage;
use super::value::{Closure, Value};
use crate::inputs::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub usize);

/// Holds one variable, or the value of one promise. Later cells have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub usize);

/// Where a function's free names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Frame(FrameId),
    /// The environment of one of the host's closures.
    Host(Node),
    Prelude,
}

/// The text of a top-level function.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    /// `None` in the prelude, whose text users never see.
    pub text: Option<Arc<str>>,
}

/// An argument that is evaluated when first used.
#[derive(Debug)]
pub struct Promise {
    pub expr: Expr,
    pub frame: FrameId,
    pub cell: Cell,
    pub is_default: bool,
    /// Whether evaluating it again, or earlier, would give the same value and change nothing.
    pub repeatable: Flag<bool>,
    /// Whether a loop has relied on that.
    pub is_used_in_loop: Flag<bool>,
}

impl PartialEq for Promise {
    fn eq(&self, other: &Promise) -> bool {
        self.cell == other.cell
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// It has returned, but a closure still refers to it.
    Kept,
    Gone,
}

pub struct Frame {
    pub parent: Scope,
    pub source: Rc<Source>,
    pub usage: Rc<Usage>,
    /// `None` for `with` and `local`.
    pub closure: Option<Rc<Closure>>,
    /// The frame in which the call was written.
    pub caller: Option<FrameId>,
    pub state: State,
    pub variables: FxHashMap<Name, Cell>,
}

struct Contents {
    value: Value,
    owner: FrameId,
    promise: Option<Rc<Promise>>,
}

pub type Changes = IndexMap<Cell, Value, FxBuildHasher>;

#[derive(Default)]
pub struct Frames {
    frames: Vec<Frame>,
    cells: Vec<Contents>,
    trail: Vec<(Cell, Value)>,
}

impl std::ops::Index<FrameId> for Frames {
    type Output = Frame;

    fn index(&self, frame: FrameId) -> &Frame {
        &self.frames[frame.0]
    }
}

impl std::ops::IndexMut<FrameId> for Frames {
    fn index_mut(&mut self, frame: FrameId) -> &mut Frame {
        &mut self.frames[frame.0]
    }
}

impl Frames {
    pub fn next_id(&self) -> FrameId {
        FrameId(self.frames.len())
    }

    pub fn next_cell(&self) -> Cell {
        Cell(self.cells.len())
    }

    pub fn open(&mut self, parent: Scope, source: Rc<Source>, usage: Rc<Usage>, caller: Option<FrameId>) -> FrameId {
        let variables = FxHashMap::default();
        self.frames.push(Frame { parent, source, usage, closure: None, caller, state: State::Running, variables });
        FrameId(self.frames.len() - 1)
    }

    /// The cell of a frame's variable, made unbound if need be.
    pub fn cell(&mut self, frame: FrameId, name: &Name) -> Cell {
        if let Some(&cell) = self[frame].variables.get(name) {
            return cell;
        }
        let cell = self.next_cell();
        self.cells.push(Contents { value: Value::Unbound, owner: frame, promise: None });
        self[frame].variables.insert(name.clone(), cell);
        cell
    }

    pub fn promise(&mut self, owner: FrameId, expr: Expr, frame: FrameId, is_default: bool) -> Value {
        let (cell, repeatable, is_used_in_loop) = (self.next_cell(), Flag::new(true), Flag::new(false));
        let promise = Rc::new(Promise { expr, frame, cell, is_default, repeatable, is_used_in_loop });
        self.cells.push(Contents { value: Value::Unbound, owner, promise: Some(promise.clone()) });
        Value::Promise(promise)
    }

    pub fn get(&self, cell: Cell) -> &Value {
        &self.cells[cell.0].value
    }

    pub fn set(&mut self, cell: Cell, value: Value) {
        let old = std::mem::replace(&mut self.cells[cell.0].value, value);
        self.trail.push((cell, old));
    }

    pub fn owner(&self, cell: Cell) -> FrameId {
        self.cells[cell.0].owner
    }

    pub fn is_alive(&self, cell: Cell) -> bool {
        self[self.owner(cell)].state != State::Gone
    }

    /// Whether the cell holds the value of a promise that may be forgotten and evaluated again.
    pub fn is_forgettable(&self, cell: Cell) -> bool {
        let contents = &self.cells[cell.0];
        let running = self[contents.owner].state == State::Running;
        running && contents.promise.as_ref().is_some_and(|promise| promise.repeatable.get())
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// The present contents of the live cells that have been set since `mark`.
    pub fn changes(&self, mark: usize) -> Changes {
        let alive = self.trail[mark..].iter().map(|(cell, _)| *cell).filter(|&cell| self.is_alive(cell));
        alive.map(|cell| (cell, self.get(cell).clone())).collect()
    }

    pub fn undo(&mut self, mark: usize) {
        for (cell, old) in self.trail.drain(mark..).rev() {
            self.cells[cell.0].value = old;
        }
    }

    /// Forgets how the cells of calls that are gone were changed since `mark`.
    pub fn prune(&mut self, mark: usize) {
        let mut recent = self.trail.split_off(mark);
        recent.retain(|&(cell, _)| self.is_alive(cell));
        self.trail.append(&mut recent);
    }

    /// What `cell` holds after `changes`, with a promise that has been evaluated replaced by its value.
    pub fn after(&self, changes: &Changes, cell: Cell) -> Value {
        let read = |cell: Cell| changes.get(&cell).unwrap_or_else(|| self.get(cell));
        let owner = &self[self.owner(cell)];
        match read(cell) {
            value if owner.source.text.is_some() && owner.usage.mentions.contains_key("missing") => value.clone(),
            Value::Promise(promise) if !read(promise.cell).alternatives().contains(&Value::Unbound) => {
                read(promise.cell).clone()
            }
            value => value.clone(),
        }
    }
}
