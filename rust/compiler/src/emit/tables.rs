//! Constant tables. A device need allow only 8 constant variables and 64 KB in them, so there is one for integers and
//! one for reals, and tables that would crowd those, or that the user may edit, go into a buffer.

use indexmap::IndexMap;

use super::{Emitter, single_precision};
use crate::ir::{Def, Op, Ty, Var};

/// This leaves room for the tables of the library's routines, which cannot reach the buffer.
const MOST_CONSTANT_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Integers,
    Reals,
    Buffer,
}

/// Cells are kept as their bits, because `NA` cannot be written as a constant.
#[derive(Default)]
pub struct Tables {
    starts: IndexMap<(Var, Space), usize>,
    cells: [Vec<u64>; 3],
}

impl Emitter<'_> {
    pub fn table_cell(&mut self, array: Var, index: &str) -> String {
        let is_whole = self.vars.ty(array) == Ty::Ints;
        let constant = if is_whole { Space::Integers } else { Space::Reals };
        let (items, [integers, reals, _]) = (self.vars.operands(array), self.tables.cells.each_ref().map(Vec::len));
        // A complex number takes the most, 16 bytes.
        let fits = 4 * integers + 8 * reals + 16 * items.len() <= MOST_CONSTANT_BYTES;
        let is_constant = self.in_routine
            || self.tables.starts.contains_key(&(array, constant))
            || (fits && !items.iter().any(|&item| self.is_editable(item)));
        let space = if is_constant { constant } else { Space::Buffer };
        let start = self.table_start(array, space);
        let table = ["int_table", "real_table", "tables"][space as usize];
        let cell = if start == 0 { format!("{table}[{index}]") } else { format!("({table} + {start})[{index}]") };
        match (is_whole, is_constant) {
            (true, true) => cell,
            (true, false) => format!("as_int((uint){cell})"),
            (false, _) => format!("FROM_BITS({cell})"),
        }
    }

    /// A choice between two long constants, as a load. NVIDIA would spend four instructions on making both.
    pub fn choice_of_constants(&mut self, op: Op, [condition, yes, no]: [Var; 3]) -> Option<String> {
        let applies = op == Op::Select && self.in_routine && self.target.has_warps && !self.target.single_precision;
        let long = |var: Var| self.vars.as_real(var).filter(|value| applies && value.to_bits() as u32 != 0);
        let pair = [long(no)?.to_bits(), long(yes)?.to_bits()];
        let cells = &mut self.tables.cells[Space::Reals as usize];
        let start = cells.len();
        cells.extend(pair);
        Some(format!("FROM_BITS((real_table + {start})[unseen({})])", self.value(condition)))
    }

    fn table_start(&mut self, array: Var, space: Space) -> usize {
        let (vars, single, cells) = (self.vars, self.target.single_precision, &mut self.tables.cells[space as usize]);
        let bits = |&part: &Var| match *vars.def(part) {
            Def::Real(bits) if single => single_precision(f64::from_bits(bits)).to_bits().into(),
            Def::Real(bits) => bits,
            Def::Int(value) => (value as u32).into(),
            Def::Bool(truth) => truth.into(),
            _ => unreachable!("a table holds constants"),
        };
        *self.tables.starts.entry((array, space)).or_insert_with(|| {
            let start = cells.len();
            for item in vars.operands(array) {
                let is_complex = vars.ty(*item) == Ty::Complex;
                cells.extend(
                    if is_complex { vars.operands(*item) } else { std::slice::from_ref(item) }.iter().map(bits),
                );
            }
            start
        })
    }

    /// Declares the constant tables, and returns the contents of the buffer.
    pub fn declare_tables(&mut self) -> Vec<u8> {
        let ([integers, reals, buffer], single) =
            (std::mem::take(&mut self.tables.cells), self.target.single_precision);
        let integer = |&bits: &u64| if bits == 1 << 31 { "NA_INTEGER".into() } else { (bits as i32).to_string() };
        let real = |bits: &u64| format!("{bits:#x}{}", if single { "U" } else { "UL" });
        let entries: [Vec<String>; 2] = [integers.iter().map(integer).collect(), reals.iter().map(real).collect()];
        for (table, entries) in ["int int_table", "real_bits real_table"].into_iter().zip(entries) {
            if !entries.is_empty() {
                self.line(format!("constant {table}[] = {{{}}};", entries.join(", ")));
            }
        }
        self.as_bytes(&buffer)
    }

    /// Words as a buffer of `real_bits`.
    pub fn as_bytes(&self, words: &[u64]) -> Vec<u8> {
        if self.target.single_precision {
            return words.iter().flat_map(|&bits| (bits as u32).to_ne_bytes()).collect();
        }
        words.iter().flat_map(|bits| bits.to_ne_bytes()).collect()
    }
}
