//! The kernel's inputs, and values that must be known while compiling, for which inputs are compiled in.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Codegen;
use super::trial::Trials;
use crate::inputs::{Input, Node, SHORT};
use crate::ir::{Def, Fact, NA_INTEGER, Ty, Var, VarSet};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Type, Value, Vector};

const LONGEST_LISTED: usize = 10_000;

/// The kernel's arguments.
#[derive(Default)]
pub(super) struct Inputs {
    /// Each with the host objects that would make it a constant if they were compiled in.
    listed: IndexMap<Input, Vec<Node>, FxBuildHasher>,
    pinned: FxHashSet<Node>,
    loose: BTreeSet<usize>,
}

impl Inputs {
    pub fn new(loose: BTreeSet<usize>) -> Inputs {
        Inputs { loose, ..Inputs::default() }
    }

    pub fn restarted(self) -> Inputs {
        Inputs { pinned: self.pinned, ..Inputs::new(self.loose) }
    }

    pub fn get(&self, number: usize) -> Input {
        *self.listed.get_index(number).expect("inputs are numbered as they are listed").0
    }

    pub fn into_list(self) -> Vec<Input> {
        self.listed.into_keys().collect()
    }
}

impl Codegen {
    /// The variable for an argument of the kernel, which comes from `pinnable` if that may be compiled in.
    pub fn input(&mut self, input: Input, pinnable: Option<Node>, ty: Ty, fact: Fact) -> Var {
        let entry = self.inputs.listed.entry(input);
        let number = entry.index();
        entry.or_default().extend(pinnable);
        self.ir.vars.global(ty, Def::Input(number), fact)
    }

    /// The argument for a small size or literal, if it is one that the user keeps changing.
    pub fn loose_number(&mut self, value: f64) -> Option<Var> {
        let number = self.inputs.loose.iter().copied().find(|&number| number as f64 == value)?;
        Some(self.input(Input::Loose(number), None, Ty::Int, Fact::between(2.0, SHORT as f64)))
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.inputs.listed.keys().copied()
    }

    /// Whether the object's values must be compiled in.
    pub fn is_pinned(&self, node: Node) -> bool {
        self.inputs.pinned.contains(&node)
    }

    /// Arranges for the inputs behind `var` to be compiled in. `false` if it depends on anything else.
    fn pin(&mut self, var: Var) -> bool {
        if self.mode.constants_only {
            return false;
        }
        let (mut open, mut nodes, mut seen) = (vec![var], Vec::new(), VarSet::default());
        while let Some(var) = open.pop() {
            match *self.ir.vars.def(var) {
                _ if self.ir.vars.is_constant(var) || !seen.insert(var) => {}
                Def::Op(..) | Def::Pack(_) => open.extend(self.ir.vars.operands(var)),
                Def::Input(number) if !matches!(self.inputs.get(number), Input::Length(_) | Input::Column(..)) => {
                    nodes.extend(&self.inputs.listed[number]);
                }
                _ => return false,
            }
        }
        nodes.into_iter().fold(false, |any, node| self.inputs.pinned.insert(node) | any)
    }

    pub fn is_constant(&self, vector: &Vector) -> bool {
        vector.is_constant(&self.ir.vars)
    }

    pub fn known_length(&self, vector: &Vector) -> Option<usize> {
        // A length can be negative in code that a broken assumption keeps from running.
        self.ir.known_int(vector.length).and_then(|length| length.try_into().ok())
    }

    /// The known length of a vector whose cells the compiler must take one by one.
    pub fn listed_length(&self, vector: &Vector) -> Flow<Option<usize>> {
        match self.known_length(vector) {
            Some(length) if length > LONGEST_LISTED => {
                self.refuse(format!("At most {LONGEST_LISTED} values can be compiled here, not {length}."), None)
            }
            length => Ok(length),
        }
    }

    /// The vector with constant cells; inputs that it depends on are compiled in.
    pub fn known(&mut self, vector: &Vector) -> Flow<Vec<Var>> {
        let cells = match self.listed_length(vector)? {
            Some(length) => (0..length).map(|at| self.cell_at(vector, at)).collect(),
            None => vec![vector.length],
        };
        let unknown: Vec<Var> = cells.iter().copied().filter(|&cell| !self.ir.vars.is_constant(cell)).collect();
        if unknown.is_empty() {
            Ok(cells)
        } else if unknown.into_iter().fold(false, |pinned, cell| self.pin(cell) | pinned) {
            Err(Stop::Restart)
        } else {
            self.refuse(
                "A value here must be known before the function runs, but it is computed as each element runs.",
                Some("Compute it outside the function and pass it in, or write it as a constant."),
            )
        }
    }

    /// Strings, or `NULL`, as constants.
    pub fn known_texts(&mut self, value: &Value) -> Flow<Vec<Option<String>>> {
        if value.as_vector().is_some_and(|vector| vector.ty != Type::Character) {
            return self.refuse("Text is needed here.", None);
        }
        self.known_as_texts(value)
    }

    /// Any atomic values as constant strings.
    pub fn known_as_texts(&mut self, value: &Value) -> Flow<Vec<Option<String>>> {
        let vector = self.atomic(value)?;
        let mut texts = Vec::new();
        for cell in self.known(&vector)? {
            let code = self.coerce_cell(cell, vector.ty, Type::Character)?;
            match self.ir.vars.as_int(code).and_then(|code| self.strings().text(code)) {
                Some(text) => texts.push(text),
                None => return self.refuse("This text cannot be worked out on a device.", None),
            }
        }
        Ok(texts)
    }

    /// The strings, if they are or can be made constants.
    pub fn texts_if_known(&mut self, value: &Value) -> Flow<Option<Vec<Option<String>>>> {
        Ok(self.trial(|this| this.known_as_texts(value))?.kept())
    }

    pub fn known_text(&mut self, value: &Value) -> Flow<String> {
        match &self.known_texts(value)?[..] {
            [Some(text)] => Ok(text.clone()),
            _ => self.refuse("A single string is needed here.", None),
        }
    }

    pub fn known_flag(&mut self, value: &Value, default: bool) -> Flow<bool> {
        if *value == Value::Missing {
            return Ok(default);
        }
        let cell = self.single_as(value, Type::Logical)?;
        let vector = self.items(Type::Logical, vec![cell]);
        let known = self.known(&vector)?;
        match self.ir.vars.as_int(known[0]) {
            Some(NA_INTEGER) => self.refuse("TRUE or FALSE is needed here.", None),
            flag => Ok(flag != Some(0)),
        }
    }
}
