//! Strings as codes, and the classes and names that they spell.

use rustc_hash::FxHashSet;

use super::Codegen;
use super::generate::Generates;
use crate::ir::{Fact, FoldOp, Op, Ty, Var};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Data, Type, Value, Vector};
use crate::strings::{EMPTY_STRING, PATTERN_SIZE, Pattern, SPELLED_ZERO, StringTable, UNKNOWN_STRING};
use crate::wording::LAST_NOTE;

#[derive(Default)]
pub(super) struct Labels {
    table: StringTable,
    /// The codes of labels that were made from other strings, and from which no more are made.
    derived: FxHashSet<i32>,
    /// Patterns that must be in the table before any string is.
    early_patterns: Vec<Pattern>,
}

impl Labels {
    pub fn restarted(self) -> Labels {
        let table = StringTable::with_patterns(self.early_patterns.clone());
        Labels { table, derived: FxHashSet::default(), early_patterns: self.early_patterns }
    }

    pub fn into_table(self) -> StringTable {
        self.table
    }
}

/// The dimension that a subscript selects from.
#[derive(Clone, Copy)]
pub struct Axis<'v> {
    pub extent: Var,
    pub names: Option<&'v Vector>,
}

/// Where `text` is among `choices`, or else the only choice that it begins.
pub fn partial_match(text: &str, choices: &[Option<String>]) -> Option<usize> {
    let mut begun =
        (0..choices.len()).filter(|&at| choices[at].as_ref().is_some_and(|choice| choice.starts_with(text)));
    let exact = choices.iter().position(|choice| choice.as_deref() == Some(text));
    exact.or(begun.next().filter(|_| begun.next().is_none())).filter(|_| !text.is_empty())
}

impl Codegen {
    pub fn strings(&self) -> &StringTable {
        &self.labels.table
    }

    pub fn strings_mut(&mut self) -> &mut StringTable {
        &mut self.labels.table
    }

    /// The constant that stands for a string.
    pub fn string(&mut self, text: &str) -> Var {
        self.ir.int(self.labels.table.code(Some(text)))
    }

    /// As `string`, or the unknown string for text that could not be worked out.
    pub fn string_or_unknown(&mut self, text: Option<String>) -> Var {
        match text {
            Some(text) => self.string(&text),
            None => self.ir.int(UNKNOWN_STRING),
        }
    }

    /// The code of a string that is made from another, and from which no more are made unless it was there before.
    pub fn derived_code(&mut self, text: &str) -> i32 {
        let known = self.labels.table.texts().count() as i32;
        let code = self.labels.table.code(Some(text));
        self.labels.derived.extend((code >= known).then_some(code));
        code
    }

    /// Counts a string as one that occurs in the data.
    pub fn note_original(&mut self, text: &str) {
        self.labels.derived.remove(&self.labels.table.code(Some(text)));
    }

    /// The codes of the listed strings that were not derived.
    pub fn original_codes(&self) -> impl Iterator<Item = i32> {
        (0..self.labels.table.texts().count() as i32).filter(|code| !self.labels.derived.contains(code))
    }

    /// The code of a spelled number between two pieces of text, if there can be one.
    pub fn number_within(&mut self, pattern: Pattern, spelled: Var) -> Flow<Option<Var>> {
        if self.mode.constants_only {
            return Ok(None);
        }
        let Some(zero) = self.labels.table.add_pattern(&pattern) else { return Ok(None) };
        if self.labels.table.lists_any(&pattern) {
            self.labels.early_patterns.push(pattern);
            return Err(Stop::Restart);
        }
        let above = self.ir.exceeds(spelled, SPELLED_ZERO - 1);
        let below = self.ir.with(Op::Less, spelled, SPELLED_ZERO + PATTERN_SIZE);
        let (fits, number) = (self.ir.and(above, below), self.ir.with(Op::Subtract, spelled, SPELLED_ZERO));
        let (code, unknown) = (self.ir.with(Op::Add, number, zero), self.ir.int(UNKNOWN_STRING));
        Ok(Some(self.ir.select(fits, code, unknown)))
    }

    /// The strings of a vector that lists them as constants; otherwise none.
    pub fn constant_texts(&self, vector: &Vector) -> Vec<String> {
        let Data::Items(codes) = &vector.data else { return Vec::new() };
        let text = |&code: &Var| Some(self.labels.table.text(self.ir.vars.as_int(code)?)?.unwrap_or("NA".into()));
        codes.iter().map(text).collect::<Option<_>>().unwrap_or_default()
    }

    pub fn classes(&self, vector: &Vector) -> Vec<String> {
        vector.vector_attribute("class").map(|classes| self.constant_texts(classes)).unwrap_or_default()
    }

    /// As `oldClass()`.
    pub fn explicit_classes(&self, value: &Value) -> Vec<String> {
        match value {
            Value::Vector(vector) => self.classes(vector),
            Value::Closure(closure) => closure.classes.clone(),
            Value::Formula(formula) => formula.object.clone().map_or_else(|| vec!["formula".into()], |object| object.1),
            _ => Vec::new(),
        }
    }

    pub fn is_factor(&self, value: &Value) -> bool {
        value.as_vector().is_some_and(|vector| self.inherits(vector, "factor"))
    }

    pub fn inherits(&self, vector: &Vector, class: &str) -> bool {
        self.classes(vector).iter().any(|own| own == class)
    }

    /// Whether the string is unknown or noted.
    pub fn is_unread(&mut self, code: Var) -> Var {
        let (above, below) = (self.ir.exceeds(code, LAST_NOTE - 1), self.ir.with(Op::Less, code, EMPTY_STRING));
        self.ir.and(above, below)
    }

    fn may_be_unread(&self, texts: &Vector) -> bool {
        let overlaps = |fact: Fact| fact.low <= Fact::NOTE.high && fact.high >= Fact::NOTE.low;
        match &texts.data {
            Data::Items(codes) => codes.iter().any(|&code| overlaps(self.ir.fact(code))),
            _ => overlaps(self.cell_fact(texts)),
        }
    }

    /// The first position with this name, or `NA`.
    pub fn position_of_name(&mut self, name: Var, axis: Axis) -> Flow<Var> {
        let na = self.na(Type::Integer);
        let Some(names) = axis.names else { return Ok(na) };
        self.observe_string(name)?;
        let is_it = |this: &mut Self, index: Var| {
            let own = this.cell(names, index);
            // Text that cannot be read may be the name, and matters only if no name before it is.
            let (is_same, is_unread) = (this.ir.binary(Op::Equal, own, name), this.is_unread(own));
            Ok(this.ir.or(is_same, is_unread))
        };
        let listed = if let Data::Items(items) = &names.data {
            Some(items.len()).filter(|_| self.ir.vars.is_constant(name))
        } else {
            None
        };
        let found = match listed.or(self.unrolled(axis.extent, &[])) {
            Some(count) => (0..count as i32).rev().try_fold(na, |later, at| {
                let (index, position) = (self.ir.int(at), self.ir.int(at + 1));
                is_it(self, index).map(|here| self.ir.select(here, position, later))
            })?,
            None => {
                let position = self.fold(FoldOp::Least, Ty::Int, axis.extent, &mut |this, index| {
                    let (position, nowhere) = (this.ir.with(Op::Add, index, 1), this.ir.int(i32::MAX));
                    is_it(this, index).map(|here| this.ir.select(here, position, nowhere))
                })?;
                self.ir.refine(position, Fact { low: 1.0, ..Fact::INTEGER });
                let absent = self.ir.with(Op::Equal, position, i32::MAX);
                self.ir.select(absent, na, position)
            }
        };
        if self.may_be_unread(names) {
            let is_absent = self.is_na(found, Type::Integer);
            let (is_present, index) = (self.ir.not(is_absent), self.ir.with(Op::Subtract, found, 1));
            let (own, blank) = (self.cell_if(names, index, is_present), self.ir.int(EMPTY_STRING));
            let own = self.ir.select(is_present, own, blank);
            self.observe_string(own)?;
        }
        let (blank, missing) = (self.ir.with(Op::Equal, name, EMPTY_STRING), self.is_na(name, Type::Character));
        let unmatchable = self.ir.or(blank, missing);
        Ok(self.ir.select(unmatchable, na, found))
    }
}
